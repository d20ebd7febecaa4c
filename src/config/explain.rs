//! Turns the TOML parser's errors into the user's words.

use serde_json::Value;

use super::settings::Settings;
use crate::text::{clip, closest};

/// What the parser says that it expected, and what to tell the user.
const EXPECTED: [(&str, &str); 8] = [
    ("expected u32", "expected a whole number, 0 or more, without quotes"),
    ("expected u64", "expected a whole number, 0 or more, without quotes"),
    ("expected usize", "expected a whole number, 0 or more, without quotes"),
    ("expected f64", "expected a number, without quotes"),
    ("expected a boolean", "expected true or false"),
    ("expected a sequence", "expected a list, such as [\"a\", \"b\"]"),
    ("expected struct", "expected a table"),
    ("expected a map", "expected a table"),
];

/// `text` is the file's.
pub fn explain(error: &toml::de::Error, text: &str) -> String {
    let message = error.message().trim();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = clip(quoted.next().unwrap_or_default(), 60);
    let known: Vec<&str> = quoted.collect();

    if message.starts_with("unknown variant") {
        format!("unknown value `{word}`; {}", suggestion(&word, &known))
    } else if message.starts_with("unknown field") {
        unknown_setting(&word, &known)
    } else if message.starts_with("missing field") {
        format!("this table needs `{word}`")
    } else {
        wrong_value(message, line_of(error, text))
    }
}

fn suggestion(word: &str, known: &[&str]) -> String {
    match closest(word, known.iter().copied()) {
        Some(guess) => format!("did you mean `{guess}`?"),
        None => format!("choose from {}", known.join(", ")),
    }
}

fn unknown_setting(name: &str, known: &[&str]) -> String {
    match name {
        "api_key" | "key" | "token" => {
            "a key never goes in a file. Put it in an environment variable, and name that in `api_key_env`".into()
        }
        "max_tokens" => "unknown setting `max_tokens`; did you mean `max_output_tokens`, in [model]?".into(),
        _ => match home_of(name) {
            Some(home) => format!("`{name}` does not belong here, but {home}"),
            None => format!("unknown setting `{name}`; {}", suggestion(name, known)),
        },
    }
}

/// Where a setting of this name belongs.
fn home_of(name: &str) -> Option<String> {
    let sample: Settings = toml::from_str("model = { provider = 'openai', headers.a = '' }").ok()?;
    let top = serde_json::to_value(sample).ok()?;
    if let Some(value) = top.get(name) {
        return Some(match value {
            Value::Object(_) if name == "model" => "is a table: write [model], and under it `name = \"…\"`".to_owned(),
            Value::Object(_) => format!("is a table of its own: [{name}]"),
            _ => "at the top of the file, above the first [table]".to_owned(),
        });
    }
    let tables = top.as_object()?.iter().filter(|(_, table)| table.get(name).is_some());
    let homes: Vec<String> = tables.map(|(table, _)| format!("[{table}]")).collect();
    (!homes.is_empty()).then(|| format!("in {}", homes.join(" or ")))
}

fn line_of<'a>(error: &toml::de::Error, text: &'a str) -> &'a str {
    let start = error.span().and_then(|span| text.get(..span.start)?.rfind('\n')).map_or(0, |at| at + 1);
    text.get(start..).and_then(|rest| rest.lines().next()).unwrap_or_default()
}

fn wrong_value(message: &str, line: &str) -> String {
    if line.starts_with("```") {
        return "this line is a Markdown fence, as pasted text has. Remove it, and the one that closes it".into();
    }
    let is_syntax = !message.starts_with("invalid type");
    if is_syntax && line.contains(['\u{a0}', '\u{200b}', '“', '”', '‘', '’']) {
        return "this line has a curly quotation mark or an unusual space, as pasted text does. Type it again".into();
    }
    let setting = line.split_once('=').map(|(name, _)| format!("`{}`: ", clip(name.trim(), 60)));
    let message = EXPECTED.iter().find(|(theirs, _)| message.contains(theirs)).map_or(message, |(_, ours)| ours);
    format!("{}{}", setting.unwrap_or_default(), clip(message, 300))
}
