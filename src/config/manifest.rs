//! `manifest.csv`, as people save it.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, bail};

use super::bugs::Names;
use super::{Catalog, UsageError, text_file};
use crate::record::BugId;

pub const MANIFEST_FILE: &str = "manifest.csv";

const SHAPE: &str = "It needs a column `bug_id` (Lang-1), or the two columns `project,bug_id` (Lang,1)";
/// Headings by their letters alone, the surest first.
const BUG_HEADINGS: [&str; 7] = ["bugid", "bugids", "bug", "bugs", "bid", "bugnumber", "id"];
const PROJECT_HEADINGS: [&str; 4] = ["project", "projectid", "pid", "projectname"];
const MAX_TITLE_ROWS: usize = 20;
const MAX_PROBLEMS: usize = 10;

/// The bugs of an experiment, in the manifest's order.
pub fn manifest(dir: &Path, catalog: &Catalog) -> Result<Vec<BugId>> {
    let text = text_file::read(&dir.join(MANIFEST_FILE), SHAPE)?;
    let names = Names::new(catalog);
    // The right delimiter finds a heading, and failing that the most bugs.
    let tables = [b'|', b'\t', b';', b','].map(|delimiter| Table::read(&text, delimiter, &names));
    let best = tables.into_iter().flatten().max_by_key(|table| (table.has_heading, table.readable));
    let Some(table) = best else { bail!(UsageError(format!("{MANIFEST_FILE} names no bug. {SHAPE}"))) };
    if !table.problems.is_empty() {
        bail!(UsageError(table.problems.join("\n")));
    }
    if table.bugs.is_empty() {
        bail!(UsageError(format!("{MANIFEST_FILE} has no row under its heading. Add one for each bug")));
    }
    Ok(table.bugs)
}

struct Row {
    /// As a spreadsheet or an editor counts, blank rows included.
    number: usize,
    cells: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
struct Columns {
    project: Option<usize>,
    bug: usize,
}

impl Row {
    fn heading(&self) -> Option<Columns> {
        let letters = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let cells: Vec<String> = self.cells.iter().map(letters).collect();
        let column = |names: &[&str]| names.iter().find_map(|name| cells.iter().position(|cell| cell == name));
        Some(Columns { project: column(&PROJECT_HEADINGS), bug: column(&BUG_HEADINGS)? })
    }

    fn swallows_rows(&self) -> bool {
        self.cells.last().is_some_and(|cell| cell.ends_with(END))
    }

    /// Where a row without a heading above it has its bug.
    fn guess_columns(&self, names: &Names) -> Option<Columns> {
        let first = self.cells.iter().position(|cell| !cell.is_empty())?;
        if names.has_project(&self.cells[first]) && self.cells.len() > first + 1 {
            return Some(Columns { project: Some(first), bug: first + 1 });
        }
        names.resembles_bug(&self.cells[first]).then_some(Columns { project: None, bug: first })
    }

    fn bug(&self, columns: Columns, names: &Names) -> Result<BugId, String> {
        let cell = |column: usize| self.cells.get(column).map_or("", String::as_str);
        let project = columns.project.map_or("", cell);
        let bug = cell(columns.bug);
        let is_number = bug.starts_with(|c: char| c.is_ascii_digit());
        match (project, bug) {
            (_, "") => Err("the bug_id is empty. Fill it in, or remove the row".to_owned()),
            ("", _) if is_number && !names.resembles_bug(bug) => Err(format!("the bug has no project. {SHAPE}")),
            ("", _) => names.find(bug),
            _ if is_number => names.find(&format!("{project}-{bug}")),
            _ => match names.find(bug)? {
                found if names.has_project(project) && !found.project().eq_ignore_ascii_case(project) => {
                    Err(format!("{found} is not a bug of the project {project}. Correct one of the two"))
                }
                found => Ok(found),
            },
        }
    }
}

struct Table {
    has_heading: bool,
    /// The rows in which a bug was found, whatever else is wrong with them.
    readable: usize,
    bugs: Vec<BugId>,
    rows_of_bugs: HashMap<BugId, usize>,
    problems: Vec<String>,
}

/// Where in a file the bugs are.
#[derive(Clone, Copy)]
struct Layout {
    /// How many rows come before the first bug.
    rows_above: usize,
    columns: Columns,
    /// How many cells the heading has, if there is one.
    heading_width: Option<usize>,
}

impl Layout {
    fn find(top: &[Row], names: &Names) -> Option<Self> {
        let first_bug = top.iter().position(|row| row.heading().is_none() && row.guess_columns(names).is_some());
        let above = &top[..first_bug.unwrap_or(top.len())];
        // A title such as "Bugs" reads as a heading too, so the last one before the first bug counts.
        let under_heading = above.iter().enumerate().rev().find_map(|(at, row)| {
            Some(Self { rows_above: at + 1, columns: row.heading()?, heading_width: Some(row.cells.len()) })
        });
        under_heading.or_else(|| Some(Self::without_heading(above, top[first_bug?].guess_columns(names)?)))
    }

    fn without_heading(above: &[Row], columns: Columns) -> Self {
        // A row that ends in a number, just above the first bug, is a misspelt bug and no title.
        let is_bug = |row: &Row| row.cells.get(columns.bug).is_some_and(|cell| looks_numbered(cell));
        let rows_above = above.iter().rposition(|row| !is_bug(row)).map_or(0, |title| title + 1);
        Self { rows_above, columns, heading_width: None }
    }
}

impl Table {
    fn read(text: &str, delimiter: u8, names: &Names) -> Option<Self> {
        let mut rows = rows(text, delimiter);
        let top: Vec<Row> = rows.by_ref().take(MAX_TITLE_ROWS).collect();
        let layout = Layout::find(&top, names)?;

        let has_heading = layout.heading_width.is_some();
        let mut table =
            Self { has_heading, readable: 0, bugs: Vec::new(), rows_of_bugs: HashMap::new(), problems: Vec::new() };
        for row in top.into_iter().skip(layout.rows_above).chain(rows) {
            let Err(problem) = table.add(&row, layout, names) else { continue };
            if table.problems.len() == MAX_PROBLEMS {
                table.problems.push("and more after that".to_owned());
                break;
            }
            table.problems.push(format!("{MANIFEST_FILE}, row {}: {problem}", row.number));
        }
        Some(table)
    }

    /// Adds the row's bug, or says what is wrong with the row.
    fn add(&mut self, row: &Row, layout: Layout, names: &Names) -> Result<(), String> {
        let columns = layout.columns;
        let bug = row.bug(columns, names);
        self.readable += usize::from(bug.is_ok());
        if row.cells.get(columns.bug).is_some_and(|cell| cell.contains('\n')) || row.swallows_rows() {
            return Err("a quotation mark opens here and does not close. Close it, or remove it".into());
        }
        if bug.is_err() && row.heading() == Some(columns) {
            return Ok(());
        }

        let bug = bug?;
        let width = layout.heading_width.unwrap_or(columns.bug + 1);
        if row.cells.iter().skip(width).any(|cell| names.resembles_bug(cell)) {
            return Err("this row names several bugs. Give each a row of its own".into());
        }
        if let Some(first) = self.rows_of_bugs.get(&bug) {
            return Err(format!(
                "{bug} is already in row {first}. Remove one; for more tries at a bug, raise `samples`"
            ));
        }
        self.rows_of_bugs.insert(bug.clone(), row.number);
        self.bugs.push(bug);
        Ok(())
    }
}

/// Put after the last line. It shows up inside a cell only if that cell's quotation mark never closes.
const END: &str = "#\0";

fn looks_numbered(cell: &str) -> bool {
    cell.ends_with(|c: char| c.is_ascii_digit()) && !cell.contains(' ')
}

/// The rows that are neither blank nor comments.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let input = std::io::Read::chain(text.as_bytes(), std::io::Cursor::new(format!("\n{END}")));
    let reader = csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(input);
    reader.into_records().map_while(Result::ok).filter_map(move |record| {
        // A record's position is that of the blank lines before it.
        let position = record.position()?;
        let blank = text.bytes().skip(position.byte() as usize).take_while(|&byte| byte == b'\n').count();
        let unseen = |c: char| c.is_whitespace() || matches!(c, '\u{200b}' | '\u{feff}' | '"');
        let cells: Vec<String> = record.iter().map(|cell| cell.trim_matches(unseen).to_owned()).collect();
        let row = Row { number: position.line() as usize + blank, cells };
        let first = row.cells.iter().find(|cell| !cell.is_empty())?;
        let is_comment =
            first.starts_with("```") || (first.starts_with('#') && (first != "#" || row.heading().is_none()));
        (!is_comment).then_some(row)
    })
}

#[cfg(test)]
mod tests {
    use super::super::bugs::tests::catalog;
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> Result<String, String> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(MANIFEST_FILE), bytes).unwrap();
        let bugs = manifest(dir.path(), &catalog()).map_err(|error| error.downcast::<UsageError>().unwrap().0)?;
        Ok(bugs.iter().map(BugId::as_str).collect::<Vec<_>>().join(" "))
    }

    #[test]
    fn every_way_of_saving_gives_the_same_bugs() {
        for text in [
            "bug_id\nLang-1\nCli-5\n",
            "\u{feff}Bug ID\r\nlang_1\r\n\r\nCLI 5",
            "bug_id\rLang-1b\rCli-5b\r",
            "project,bug_id\nLang,1.0\nCli,5.0\n",
            "sep=;\nProject;Bug_ID;note\nLang;1,0;a, b, c\n;;\nCli;5;\"two\nlines\"\n",
            "Bugs\t\t\n\nid\tbug_id\tproject\n7\t1\tLang\n8\t5\tCli\n",
            "Our bugs, autumn 2026\n#,bug_id\n1,Lang-1\n# Lang-3 is slow\n2,Cli-5\n",
            "project, bug_id\nLang, \"Lang-1\"\nproject, bug_id\nCli, Cli-5\n",
            "Lang-1\nCli-5\n",
            "```csv\nbug_id\nLang-1\nCli-5\n```\n",
            "Pilot study\nLang,1\nCli,5\n",
        ] {
            assert_eq!(read(text).as_deref(), Ok("Lang-1 Cli-5"), "{text}");
            for unit in [u16::to_le_bytes, u16::to_be_bytes] {
                let utf16: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
                assert_eq!(read(utf16).as_deref(), Ok("Lang-1 Cli-5"), "{text}");
            }
        }
        let utf32: Vec<u8> = "\u{feff}Lang-1".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
        assert_eq!(read(utf32).as_deref(), Ok("Lang-1"));
        assert_eq!(read(b"bug_id,note\nLang-1,caf\xe9\n").as_deref(), Ok("Lang-1"));
    }

    #[test]
    fn a_wrong_row_is_named_and_never_skipped() {
        for (text, expected) in [
            ("bug_id\n\nLnag-1\n", "row 3: unknown bug `Lnag-1`; did you mean Lang-1?"),
            ("Lnag-1\nCli-5\n", "row 1: unknown bug"),
            ("bug_id\r\nLang-1\r\nLang-2\r\n", "row 3: Lang-2 is deprecated"),
            ("bug_id\nLang-1\n\n\nlang 1\n", "row 5: Lang-1 is already in row 2"),
            ("project,bug_id\nLang,\n", "row 2: the bug_id is empty"),
            ("project,bug_id\nCli,Lang-1\n", "row 2: Lang-1 is not a bug of the project Cli"),
            ("bug_id\nLang-1,Cli-5\n", "row 2: this row names several"),
            ("Lang-1;Cli-5\n", "row 1: this row names several"),
            ("bug_id\n1\n", "row 2: the bug has no project"),
            ("bug_id,note\nLang-1,\"open\nCli-5,x\n", "row 2: a quotation mark"),
            ("bug_id\n", "no row under its heading"),
            ("", "names no bug"),
            ("PK\x03\x04", "workbook"),
        ] {
            let error = read(text).unwrap_err();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }

    #[test]
    fn a_huge_manifest_is_refused() {
        assert!(read("Lang-1\n".repeat(1_300_000)).unwrap_err().contains("limit of 8 MiB"));
    }
}
