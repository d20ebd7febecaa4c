//! The report as LaTeX, with booktabs. It compiles with pdfLaTeX and the default fonts.

use crate::report::build::Report;
use crate::report::tables::{Cell, Table, one_line};

const PREAMBLE: &str = "\\documentclass{article}\n\\usepackage[margin=15mm]{geometry}\n\
    \\usepackage{booktabs,longtable}\n\\begin{document}\n\n";
/// A table with more lines than this breaks across pages, and so cannot float.
const FLOAT_LINES: usize = 45;
/// A column with longer text than this wraps.
const WRAP_CHARS: usize = 45;

pub fn document(report: &Report, tables: &[&Table]) -> String {
    let caption = report.caption();
    // A long table overprints the floats that are still waiting for a page.
    let render = |table: &&Table| {
        if is_long(table) {
            format!("\\clearpage\n{}", long_table(table, &caption))
        } else {
            float(table, &caption, "[!ht]")
        }
    };
    let opening = [&report.answer].into_iter().chain(&report.warnings).map(|text| escape(&one_line(text)) + "\n");
    let body: Vec<String> = opening.chain(tables.iter().map(render)).collect();
    format!("{PREAMBLE}{}\n\\end{{document}}\n", body.join("\n"))
}

/// To `\input`.
pub fn table(report: &Report, table: &Table) -> String {
    if is_long(table) { long_table(table, &report.caption()) } else { float(table, &report.caption(), "") }
}

fn length(cell: &Cell) -> usize {
    cell.to_string().chars().count()
}

fn is_long(table: &Table) -> bool {
    let lines = |row: &Vec<Cell>| 1 + row.iter().map(length).max().unwrap_or(0) / WRAP_CHARS;
    table.rows.iter().map(lines).sum::<usize>() > FLOAT_LINES
}

fn float(table: &Table, caption: &str, placement: &str) -> String {
    let Parts { title, columns, head, body, notes } = Parts::of(table, caption);
    format!(
        "\\begin{{table}}{placement}\n\\centering\\small\n{title}\n\\smallskip\n\\begin{{tabular}}{{{columns}}}\n\
         {head}{body}\\bottomrule\n\\end{{tabular}}\n{notes}\\end{{table}}\n"
    )
}

fn long_table(table: &Table, caption: &str) -> String {
    let Parts { title, columns, head, body, notes } = Parts::of(table, caption);
    format!(
        "{{\\small\n\\begin{{longtable}}{{{columns}}}\n{title} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n\
         {body}\\bottomrule\n\\end{{longtable}}\n{notes}}}\n"
    )
}

/// What a float and a long table have in common, as LaTeX.
struct Parts {
    title: String,
    columns: String,
    head: String,
    body: String,
    notes: String,
}

impl Parts {
    fn of(table: &Table, caption: &str) -> Self {
        let headings = table.columns.iter().enumerate().map(|(at, column)| {
            if table.is_text(at) { escape(&column.heading) } else { number_heading(&column.heading) }
        });
        let notes = format!("\\par\\smallskip{{\\footnotesize {}\\par}}\n", escape(&table.notes.join(" ")));
        Self {
            title: format!("\\caption{{{}. {}}}\\label{{tab:{}}}", escape(&table.title), escape(caption), table.name),
            columns: (0..table.columns.len()).map(|at| alignment(table, at)).collect(),
            head: format!("\\toprule\n{}\\midrule\n", line(headings)),
            body: body(table),
            notes: if table.notes.is_empty() { String::new() } else { notes },
        }
    }
}

fn alignment(table: &Table, column: usize) -> &'static str {
    if !table.is_text(column) {
        "r"
    } else if table.rows.iter().any(|row| length(&row[column]) > WRAP_CHARS) {
        "p{0.5\\linewidth}"
    } else {
        "l"
    }
}

fn body(table: &Table) -> String {
    if table.rows.is_empty() {
        return format!("\\multicolumn{{{}}}{{l}}{{None.}} \\\\\n", table.columns.len());
    }
    let row = |at: usize| {
        let rule = if table.starts_group(at) { "\\midrule\n" } else { "" };
        format!("{rule}{}", line(table.texts(at).iter().map(|text| escape(text))))
    };
    (0..table.rows.len()).map(row).collect()
}

fn line(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

/// A heading of several words takes two lines, so that its column stays narrow.
fn number_heading(text: &str) -> String {
    match text.rsplit_once(' ').filter(|_| text.len() > 8) {
        Some((first, last)) => format!("\\shortstack[r]{{{}\\strut\\\\{}\\strut}}", escape(first), escape(last)),
        None => escape(text),
    }
}

/// A character that the default fonts lack is given by its code.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', c]),
            '\\' => escaped.push_str("\\textbackslash{}"),
            '~' => escaped.push_str("\\textasciitilde{}"),
            '^' => escaped.push_str("\\textasciicircum{}"),
            '<' => escaped.push_str("\\textless{}"),
            '>' => escaped.push_str("\\textgreater{}"),
            '|' => escaped.push_str("\\textbar{}"),
            '/' => escaped.push_str("/\\allowbreak{}"),
            '–' => escaped.push_str("--"),
            '…' => escaped.push_str("\\dots{}"),
            // These would join the `\\` of the row above, or form a ligature.
            '[' | '*' | '`' => escaped.extend(['{', c, '}']),
            '-' if escaped.ends_with('-') => escaped.push_str("{}-"),
            ' '..='~' => escaped.push(c),
            'À'..='ÿ' if !"ÐðÞþ×÷".contains(c) => escaped.push(c),
            _ => escaped.push_str(&format!("{{[}}U+{:04X}]", u32::from(c))),
        }
    }
    escaped
}
