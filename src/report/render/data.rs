//! The report for programs: CSV and JSON.

use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::record::FORMAT;
use crate::report::build::Report;
use crate::report::tables::Table;
use crate::text::{neutralise, spreadsheet_safe};

/// Whether release 1 had no such table. These come last, so that the others keep their places in a sheet.
pub fn is_added_table(name: &str) -> bool {
    ["summary", "overlap", "flaky", "excused", "cutoff", "recalled", "disguise", "refuted"].contains(&name)
}

/// One rectangle, which any reader of CSV takes: `table` says whose row it is, and the other
/// tables' columns are empty.
pub fn csv(report: &Report, tables: &[&Table]) -> Result<String> {
    let mut tables = tables.to_vec();
    tables.sort_by_key(|table| is_added_table(table.name));
    let mut rows = Vec::new();
    for table in tables {
        rows.extend(table.rows.iter().map(|row| (table.name, table.fields(row))));
    }

    let mut keys: Vec<&str> = Vec::new();
    for (key, _) in rows.iter().flat_map(|(_, fields)| fields) {
        if !keys.contains(&key.as_str()) {
            keys.push(key);
        }
    }
    let (common_keys, common_values): (Vec<&str>, Vec<Value>) = common_fields(report).into_iter().unzip();

    let mut sheet = csv::Writer::from_writer(Vec::new());
    sheet.write_record([&["table"][..], &keys, &common_keys].concat())?;
    for (name, fields) in &rows {
        let value = |key: &&str| fields.iter().find(|(own, _)| own == key).map_or(&Value::Null, |(_, value)| value);
        sheet.write_field(name)?;
        sheet.write_record(keys.iter().map(value).chain(&common_values).map(cell))?;
    }
    Ok(String::from_utf8(sheet.into_inner()?)?)
}

pub fn json(report: &Report, tables: &[&Table]) -> Result<String> {
    let table = |table: &&Table| {
        let rows: Vec<Map<_, _>> = table.rows.iter().map(|row| table.fields(row).into_iter().collect()).collect();
        (table.name.to_owned(), json!({ "title": table.title, "rows": rows, "notes": table.notes }))
    };
    let tables: Map<_, _> = tables.iter().map(table).collect();

    let mut whole = json!({ "format": FORMAT, "tables": tables });
    for (key, value) in common_fields(report) {
        whole[key] = value;
    }
    Ok(serde_json::to_string_pretty(&whole)? + "\n")
}

/// What holds for every table.
fn common_fields(report: &Report) -> Vec<(&'static str, Value)> {
    let mut fields: Vec<_> = report.setting.fields().into_iter().map(|(key, value)| (key, json!(value))).collect();
    fields.push(("provisional", json!(report.comparison.provisional)));
    fields.extend(report.bug_set.as_ref().map(|words| ("bug_set", json!(words))));
    fields
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => spreadsheet_safe(&neutralise(text)).into_owned(),
        other => other.to_string(),
    }
}
