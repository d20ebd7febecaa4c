//! The report as Markdown, lined up so that it reads well in a terminal too.

use unicode_width::UnicodeWidthStr;

use crate::report::build::Report;
use crate::report::tables::{Table, one_line};

/// Cells are not padded to more than this.
const MAX_PADDED_WIDTH: usize = 60;

/// Opens with the answer: the first table, and one sentence. The setting is said once.
pub fn document(report: &Report, tables: &[&Table]) -> String {
    let mut blocks = Vec::new();
    if let Some(first) = tables.first() {
        blocks.extend([heading(first), grid(first)]);
    }
    blocks.push(lines([&report.answer]));
    blocks.push(lines([&report.caption()].into_iter().chain(&report.warnings)));
    blocks.extend(tables.first().map(|first| lines(&first.notes)));

    for table in tables.iter().skip(1) {
        blocks.extend([heading(table), grid(table), lines(&table.notes)]);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n")
}

pub fn table(report: &Report, table: &Table) -> String {
    let body =
        if table.rows.is_empty() { "None.\n".to_owned() } else { grid(table) + "\n" + &lines([&report.caption()]) };
    format!("{}\n{body}{}", heading(table), lines(&table.notes))
}

fn heading(table: &Table) -> String {
    format!("## {}\n", escape(&table.title))
}

fn lines<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    texts.into_iter().map(|text| escape(&one_line(text)) + "\n").collect()
}

fn grid(table: &Table) -> String {
    let headings: Vec<String> = table.columns.iter().map(|column| escape(&column.heading)).collect();
    let escaped = |at: usize| table.texts(at).iter().map(|text| escape(text)).collect();
    let body: Vec<Vec<String>> = (0..table.rows.len()).map(escaped).collect();

    let width = |at: usize| body.iter().chain([&headings]).map(|row| row[at].width()).max().unwrap_or(0);
    let widths: Vec<usize> = (0..headings.len()).map(|at| width(at).clamp(3, MAX_PADDED_WIDTH)).collect();
    let dashes = |(at, width): (usize, &usize)| "-".repeat(width - 1) + if table.is_text(at) { "-" } else { ":" };
    let rule: Vec<String> = widths.iter().enumerate().map(dashes).collect();

    let padded = |(at, cell): (usize, &String)| {
        let gap = " ".repeat(widths[at].saturating_sub(cell.width()));
        if table.is_text(at) { format!(" {cell}{gap} |") } else { format!(" {gap}{cell} |") }
    };
    let line = |row: &Vec<String>| format!("|{}\n", row.iter().enumerate().map(padded).collect::<String>());
    [&headings, &rule].into_iter().chain(&body).map(line).collect()
}

/// Leaves an underscore inside a word as it is, where it means nothing.
fn escape(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let ends_scheme = c == ':' && chars.get(at + 1) == Some(&'/');
        let ends_www = c == '.' && chars[..at].ends_with(&['w'; 3]);
        let is_emphasis = c == '_' && !(is_word(at.checked_sub(1)) && is_word(Some(at + 1)));
        if "\\`*[]<>|&~$".contains(c) || ends_scheme || ends_www || is_emphasis {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
