//! Reads patches from JSON: rows with `bug_id` and `patch`, or SWE-bench's predictions.
//!
//! They come one to a line, in an array, or in an object with the instance ids as keys.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde_json::Value;

use super::bug_names::BugNames;
use super::row::{Entry, Label, Row, as_name};

const MAX_FILE_GIB: u64 = 1;

pub fn read(path: &Path, bugs: &BugNames) -> io::Result<Vec<Entry>> {
    let bytes = read_within_limit(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    let file_name = path.file_stem().unwrap_or_default().to_string_lossy();

    let to_row = |value: Value| {
        if is_malformed && value.to_string().contains(char::REPLACEMENT_CHARACTER) {
            return Err("it is not UTF-8. Save the file as UTF-8".to_owned());
        }
        row(&value, &file_name, bugs)
    };
    let items = items(&text).map_err(io::Error::other)?;
    Ok(items.into_iter().map(|item| Entry { place: item.place, row: item.value.and_then(to_row) }).collect())
}

fn read_within_limit(path: &Path) -> io::Result<Vec<u8>> {
    let limit = MAX_FILE_GIB << 30;
    let too_large = || io::Error::other(format!("it is larger than the limit of {MAX_FILE_GIB} GiB. Split it"));
    let file = File::open(path)?;
    if file.metadata()?.len() > limit {
        return Err(too_large());
    }

    // A pipe has no length.
    let mut bytes = Vec::new();
    if file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// The JSON of one row.
struct Item {
    place: String,
    value: Result<Value, String>,
}

fn items(text: &str) -> Result<Vec<Item>, String> {
    const EXPECTED: &str = "Give objects with `bug_id` and `patch`, or with `instance_id` and `model_patch`, \
                            or the folder that holds the diffs";
    let first_line = text.trim_start().lines().next().unwrap_or_default().trim_end();
    let is_other = ["[", "diff ", "--- "].iter().any(|start| first_line.starts_with(start)) || first_line == "{";
    match serde_json::from_str(text) {
        Ok(Value::Array(rows)) if rows.iter().any(has_patch) => {
            Ok(rows.into_iter().zip(1..).map(|(row, n)| Item { place: format!("item {n}"), value: Ok(row) }).collect())
        }
        Ok(row) if has_patch(&row) => Ok(vec![Item { place: "line 1".to_owned(), value: Ok(row) }]),
        Ok(Value::Object(rows)) if rows.values().any(has_patch) => Ok(rows.into_iter().map(keyed).collect()),
        Ok(_) if is_other => Err(format!("it is not JSON Lines, nor a list of patches. {EXPECTED}")),
        Err(error) if is_other => Err(format!("it is not JSON Lines, nor JSON ({error}). {EXPECTED}")),
        _ => Ok(lines(text)),
    }
}

fn has_patch(row: &Value) -> bool {
    row.get("patch").or(row.get("model_patch")).is_some()
}

fn keyed((id, mut row): (String, Value)) -> Item {
    if let Some(fields) = row.as_object_mut() {
        fields.entry("instance_id").or_insert(id.as_str().into());
    }
    Item { place: format!("`{id}`"), value: Ok(row) }
}

fn lines(text: &str) -> Vec<Item> {
    let item = |(line, number): (&str, usize)| {
        // Files that were joined with `cat` each bring their byte-order mark.
        let line = line.trim_start_matches('\u{feff}').trim();
        let describe =
            |error: serde_json::Error| format!("it is not JSON: {error}").replace(" at line 1 column ", " at column ");
        let parse = || Item { place: format!("line {number}"), value: serde_json::from_str(line).map_err(describe) };
        (!line.is_empty()).then(parse)
    };
    let ending = if text.contains('\n') { '\n' } else { '\r' };
    text.split(ending).zip(1..).filter_map(item).collect()
}

fn row(fields: &Value, file_name: &str, bugs: &BugNames) -> Result<Row, String> {
    let bug = match (text_field(fields, "bug_id")?, fields["instance_id"].as_str()) {
        (Some(bug), _) => bug.to_owned(),
        (None, Some(instance)) => bug_of_instance(instance, bugs),
        (None, None) => return Err("it has no `bug_id`, nor an `instance_id`".to_owned()),
    };
    let model = || fields["model_name_or_path"].as_str().map(|name| as_name(name.trim()));
    let tool = text_field(fields, "tool")?.map(str::to_owned).or_else(model);
    Ok(Row { bug, tool, patch: patch(fields)?.into(), label: label(fields, file_name) })
}

/// Such as Lang-7 for `apache__commons-lang-7`. An id that names no one bug stays, for the message about it.
fn bug_of_instance(instance: &str, bugs: &BugNames) -> String {
    match bugs.all_in(instance)[..] {
        [bug] => bug.to_string(),
        _ => instance.to_owned(),
    }
}

/// Beside an `instance_id`, `patch` is SWE-bench's name for the developer's fix, and never the tool's.
fn patch(fields: &Value) -> Result<&str, String> {
    if fields["bug_id"].is_string() && fields.get("patch").is_some() {
        return text_field(fields, "patch")?.ok_or("its `patch` is null".to_owned());
    }
    if fields.get("model_patch").is_none() {
        let wanted = if fields["bug_id"].is_string() { "patch" } else { "model_patch" };
        return Err(format!("it has no `{wanted}`"));
    }
    // Null stands for an attempt that gave no patch, which counts against the tool.
    Ok(text_field(fields, "model_patch")?.unwrap_or_default())
}

fn label(fields: &Value, file_name: &str) -> Option<Label> {
    let word = match &fields["label"] {
        Value::Null => return None,
        Value::String(word) => word.trim().to_owned(),
        other => other.to_string(),
    };
    let source = fields["source"].as_str().filter(|source| !source.trim().is_empty()).unwrap_or(file_name);
    (!word.is_empty()).then(|| Label { word, source: as_name(source.trim()) })
}

fn text_field<'a>(fields: &'a Value, name: &str) -> Result<Option<&'a str>, String> {
    match &fields[name] {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        _ => Err(format!("its `{name}` is not a string")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Catalog;
    use crate::record::BugId;

    fn rows(bytes: impl AsRef<[u8]>) -> Vec<Result<String, String>> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        let catalog = Catalog { active: vec![BugId::new("Lang-7")], deprecated: Vec::new() };
        let describe = |row: Row| format!("{} {} {}", row.bug, row.tool.unwrap(), crate::text::decode(&row.patch));
        read(file.path(), &BugNames::new(&catalog)).unwrap().into_iter().map(|entry| entry.row.map(describe)).collect()
    }

    #[test]
    fn predictions_come_in_lines_an_array_or_an_object() {
        let fields = r#""model_name_or_path": "org/m", "model_patch": "é", "patch": "the fix""#;
        let row = format!(r#"{{"instance_id": "apache__commons-lang-7", {fields}}}"#);
        for text in [format!("{row}\n"), format!("[\n{row}\n]"), format!("{{\n\"Lang_7\": {{{fields}}}\n}}")] {
            let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(rows(&text), [Ok("Lang-7 org__m é".to_owned())], "{text}");
            assert_eq!(rows(utf16), rows(&text));
        }
    }

    #[test]
    fn a_null_prediction_is_an_empty_patch_and_an_instance_is_none() {
        let null = r#"{"instance_id": "Lang-7", "model_name_or_path": "m", "model_patch": null}"#;
        let instance = r#"{"instance_id": "Lang-7", "patch": "the fix"}"#;
        let expected = [Ok("Lang-7 m ".to_owned()), Err("it has no `model_patch`".to_owned())];
        assert_eq!(rows(format!("{null}\n{instance}\n")), expected);
    }

    #[test]
    fn bytes_that_are_not_utf8_spoil_only_their_row() {
        let row = |patch: &[u8]| [br#"{"bug_id": "Lang-7", "tool": "t", "patch": ""#, patch, b"\"}\n"].concat();
        let read = rows([row(b"\xe9"), row(b"e")].concat());
        assert!(read[0].as_ref().is_err_and(|why| why.contains("UTF-8")) && read[1].is_ok(), "{read:?}");
    }
}
