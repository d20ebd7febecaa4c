//! The report as LaTeX, with booktabs. It compiles with pdfLaTeX and the default fonts.

use super::Report;
use super::table::{Cell, Table};

const PREAMBLE: &str = "\\documentclass{article}\n\\usepackage[margin=15mm]{geometry}\n\
    \\usepackage{booktabs,longtable}\n\\begin{document}\n\n";
/// A table with more lines than this breaks across pages, and so cannot float.
const FLOAT_LINES: usize = 45;
/// A column with longer text than this wraps.
const WRAP_CHARS: usize = 45;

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

/// A heading of several words takes two lines, so that the table stays narrow.
fn heading(text: &str, is_text: bool) -> String {
    match text.rsplit_once(' ').filter(|_| !is_text && text.len() > 8) {
        Some((first, last)) => format!("\\shortstack[r]{{{}\\strut\\\\{}\\strut}}", escape(first), escape(last)),
        None => escape(text),
    }
}

fn table(table: &Table, caption: &str, placement: &str) -> String {
    let length = |cell: &Cell| cell.to_string().chars().count();
    let alignment = |at: usize| match table.is_text(at) {
        true if table.rows.iter().any(|row| length(&row[at]) > WRAP_CHARS) => "p{0.5\\linewidth}",
        true => "l",
        false => "r",
    };
    let columns: String = (0..table.columns.len()).map(alignment).collect();
    let line = |cells: Vec<String>| cells.join(" & ") + " \\\\\n";
    let head = table.columns.iter().enumerate().map(|(at, column)| heading(&column.heading, table.is_text(at)));
    let head = format!("\\toprule\n{}\\midrule\n", line(head.collect()));
    let mut body: String =
        table.rows.iter().map(|row| line(row.iter().map(|cell| escape(&cell.to_string())).collect())).collect();
    if body.is_empty() {
        body = format!("\\multicolumn{{{}}}{{l}}{{None.}} \\\\\n", table.columns.len());
    }
    let title = format!("\\caption{{{}. {}}}\\label{{tab:{}}}", escape(&table.title), escape(caption), table.name);
    let notes = match table.notes.join(" ") {
        notes if notes.is_empty() => notes,
        notes => format!("\\par\\smallskip{{\\footnotesize {}\\par}}\n", escape(&notes)),
    };
    let lines: usize = table.rows.iter().map(|row| 1 + row.iter().map(length).max().unwrap_or(0) / WRAP_CHARS).sum();
    if lines > FLOAT_LINES {
        return format!(
            "{{\\small\n\\begin{{longtable}}{{{columns}}}\n{title} \\\\\n{head}\\endfirsthead\n{head}\\endhead\n\
             {body}\\bottomrule\n\\end{{longtable}}\n{notes}}}\n"
        );
    }
    format!(
        "\\begin{{table}}{placement}\n\\centering\\small\n{title}\n\\smallskip\n\\begin{{tabular}}{{{columns}}}\n\
         {head}{body}\\bottomrule\n\\end{{tabular}}\n{notes}\\end{{table}}\n"
    )
}

/// A whole document, or else tables to `\input`.
pub(super) fn render(report: &Report, tables: &[&Table], is_document: bool) -> String {
    let caption = report.caption();
    let render = |one: &&Table| {
        let text = table(one, &caption, if is_document { "[!ht]" } else { "" });
        // A long table overprints the floats that are still waiting for a page.
        if is_document && text.contains("\\begin{longtable}") { format!("\\clearpage\n{text}") } else { text }
    };
    let body = tables.iter().map(render).collect::<Vec<_>>().join("\n");
    if is_document { format!("{PREAMBLE}{body}\n\\end{{document}}\n") } else { body }
}
