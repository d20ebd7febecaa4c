//! The report as Markdown, CSV and JSON.

use anyhow::Result;
use serde_json::{Map, Value, json};
use unicode_width::UnicodeWidthStr;

use super::Report;
use super::table::Table;
use crate::record::FORMAT;
use crate::text::{neutralise, spreadsheet_safe};

/// Leaves an underscore inside a word as it is, where it means nothing.
fn escape(text: &str) -> String {
    let chars: Vec<char> = text.chars().collect();
    let is_word = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(|c| c.is_alphanumeric());
    let mut escaped = String::new();
    for (at, &c) in chars.iter().enumerate() {
        let starts_link =
            (c == ':' && chars.get(at + 1) == Some(&'/')) || (c == '.' && chars[..at].ends_with(&['w'; 3]));
        let is_emphasis = c == '_' && !(is_word(at.checked_sub(1)) && is_word(Some(at + 1)));
        if "\\`*[]<>|&~$".contains(c) || starts_link || is_emphasis {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// With its columns lined up, so that it reads well in a terminal too.
fn markdown_table(table: &Table) -> String {
    let mut rows = vec![table.columns.iter().map(|column| escape(&column.heading)).collect::<Vec<_>>()];
    rows.extend(table.rows.iter().map(|row| row.iter().map(|cell| escape(&cell.to_string())).collect()));
    let width = |at: usize| rows.iter().map(|row| row[at].width()).max().unwrap_or(0).clamp(3, 60);
    let widths: Vec<usize> = (0..table.columns.len()).map(width).collect();
    let rule = |(at, width): (usize, &usize)| "-".repeat(width - 1) + if table.is_text(at) { "-" } else { ":" };
    rows.insert(1, widths.iter().enumerate().map(rule).collect());
    let padded = |(at, cell): (usize, &String)| {
        let gap = " ".repeat(widths[at].saturating_sub(cell.width()));
        if table.is_text(at) { format!(" {cell}{gap} |") } else { format!(" {gap}{cell} |") }
    };
    rows.iter().map(|row| format!("|{}\n", row.iter().enumerate().map(padded).collect::<String>())).collect()
}

pub(super) fn markdown(report: &Report, tables: &[&Table]) -> String {
    let section = |table: &&Table| {
        let notes: String = table.notes.iter().map(|note| escape(note) + "\n").collect();
        match table.rows.is_empty() {
            true => format!("## {}\n\nNone.\n{notes}", escape(&table.title)),
            false => {
                format!(
                    "## {}\n\n{}\n{}\n{notes}",
                    escape(&table.title),
                    markdown_table(table),
                    escape(&report.caption())
                )
            }
        }
    };
    tables.iter().map(section).collect::<Vec<_>>().join("\n")
}

/// One rectangle, which any reader of CSV takes: `table` says whose row it is, and the other
/// tables' columns are empty.
pub(super) fn csv(report: &Report, tables: &[&Table]) -> Result<String> {
    let rows: Vec<_> =
        tables.iter().flat_map(|table| table.rows.iter().map(|row| (table.name, table.fields(row)))).collect();
    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in rows.iter().flat_map(|(_, fields)| fields) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let safe = |text: &str| spreadsheet_safe(&neutralise(text)).into_owned();
    let setting = report.setting.fields();
    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record([&["table"][..], &keys, &setting.each_ref().map(|(key, _)| *key), &["provisional"]].concat())?;
    for (name, fields) in &rows {
        let cell = |key: &&str| match fields.iter().find(|(own, _)| own == key) {
            Some((_, Value::String(text))) => safe(text),
            Some((_, Value::Null)) | None => String::new(),
            Some((_, number)) => number.to_string(),
        };
        let record = [(*name).to_owned()].into_iter().chain(keys.iter().map(cell));
        let record = record.chain(setting.iter().map(|(_, value)| safe(value)));
        sheet.write_record(record.chain([report.comparison.provisional.to_string()]))?;
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

pub(super) fn json(report: &Report, tables: &[&Table]) -> Result<String> {
    let table = |table: &&Table| {
        let rows: Vec<Map<_, _>> = table.rows.iter().map(|row| table.fields(row).into_iter().collect()).collect();
        (table.name.to_owned(), json!({ "title": table.title, "rows": rows, "notes": table.notes }))
    };
    let tables: Map<_, _> = tables.iter().map(table).collect();
    let mut whole = json!({ "format": FORMAT, "provisional": report.comparison.provisional, "tables": tables });
    for (key, value) in report.setting.fields() {
        whole[key] = value.into();
    }
    Ok(serde_json::to_string_pretty(&whole)? + "\n")
}
