//! Takes keys and local paths out of what goes into a replication package.

use std::path::PathBuf;

use anyhow::Result;
use regex::bytes::{self, Regex as BytesRegex};
use regex::{Regex, escape};
use serde_json::Value;

pub const HIDDEN: &str = "…";
/// Servers that need no key are given stand-ins such as `none`, which are no secret.
const SHORTEST_KEY: usize = 12;
/// How the name of a setting ends if its value is a secret.
const SECRET_NAMES: [&str; 5] = ["key", "token", "secret", "password", "authorization"];

/// What must not leave this machine.
pub struct Private {
    pub keys: Vec<String>,
    pub folders: Vec<PathBuf>,
}

pub struct Redactor {
    keys: BytesRegex,
    /// A folder, and then the character after it.
    folders: BytesRegex,
    /// What a JSON file holds, if a key or a folder is in any of its strings.
    in_json: BytesRegex,
    homes: Regex,
    paths: Regex,
}

impl Redactor {
    pub fn new(private: &Private) -> Result<Self> {
        let keys: Vec<String> = private.keys.iter().filter(|key| key.len() >= SHORTEST_KEY).cloned().collect();
        // `/root` or `/tmp` says nothing of anyone, and may well be a test's data.
        let telling = private.folders.iter().filter(|folder| folder.is_absolute() && folder.components().count() > 2);
        let folders: Vec<String> =
            telling.map(|folder| folder.components().collect::<PathBuf>().to_string_lossy().into_owned()).collect();

        let mut in_json: Vec<String> = keys.iter().chain(&folders).map(|text| as_in_json(text)).collect();
        // With these, JSON can spell the same text in other ways.
        in_json.extend([r"\u", r"\/"].map(String::from));

        Ok(Self {
            keys: BytesRegex::new(&any_of(keys))?,
            folders: BytesRegex::new(&format!(r"(?:{})([^\w-]|$)", any_of(folders)))?,
            in_json: BytesRegex::new(&any_of(in_json))?,
            homes: Regex::new(r"(^|[^\w.])/(?:home|Users)/[\w.-]+")?,
            paths: Regex::new(r#"(^|[\s'"`(=])(?:/[^\s/'"`]+)+/"#)?,
        })
    }

    pub fn has_key(&self, bytes: &[u8]) -> bool {
        self.keys.is_match(bytes)
    }

    pub fn has_folder(&self, bytes: &[u8]) -> bool {
        self.folders.is_match(bytes)
    }

    /// False only where [`Self::json`] would leave this file as it is, which spares parsing it.
    pub fn may_change_json(&self, file: &[u8]) -> bool {
        self.in_json.is_match(file)
    }

    /// Hides what is known to be private, and nothing else.
    fn text(&self, text: &str) -> String {
        let text = self.keys.replace_all(text.as_bytes(), bytes::NoExpand(HIDDEN.as_bytes()));
        let text = self.folders.replace_all(&text, format!("{HIDDEN}$1").as_bytes());
        String::from_utf8_lossy(&text).into_owned()
    }

    /// A log may come from another machine, with other home folders.
    pub fn log(&self, text: &str) -> String {
        self.homes.replace_all(&self.text(text), format!("${{1}}{HIDDEN}")).into_owned()
    }

    /// In an engine's own message, every absolute path is a local one.
    pub fn message(&self, text: &str) -> String {
        self.paths.replace_all(&self.log(text), format!("${{1}}{HIDDEN}/")).into_owned()
    }

    pub fn json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.text(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.json(item)),
            Value::Object(fields) => fields.values_mut().for_each(|item| self.json(item)),
            Value::Null | Value::Bool(_) | Value::Number(_) => {}
        }
    }
}

/// A pattern for the longest of these texts that is there. Of none, it matches nothing.
fn any_of(mut texts: Vec<String>) -> String {
    if texts.is_empty() {
        // Anchored, so that the search gives up at the first byte.
        return r"\A[^\s\S]".to_owned();
    }
    texts.sort_by_key(|text| std::cmp::Reverse(text.len()));
    texts.iter().map(|text| escape(text)).collect::<Vec<_>>().join("|")
}

/// As it stands between the quotes of a JSON string.
fn as_in_json(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].to_owned()
}

/// Hides the values of a model's `extra` fields that are named like a key.
pub fn hide_named_secrets(fields: &mut serde_json::Map<String, Value>) {
    for (name, value) in fields {
        let name = name.to_lowercase();
        match value {
            Value::String(text) if SECRET_NAMES.iter().any(|end| name.ends_with(end)) => *text = HIDDEN.into(),
            Value::Object(inner) => hide_named_secrets(inner),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_found_however_json_spells_it() {
        let private = Private { keys: vec![r#"pass"word\0123"#.into()], folders: vec!["/data/zoë".into()] };
        let redactor = Redactor::new(&private).unwrap();
        for file in [r#""pass\"word\\0123/x""#, r#""/data/zoë/x""#, r#""/data/zo\u00eb/x""#, r#""\/data\/zoë\/x""#] {
            let mut value: Value = serde_json::from_str(file).unwrap();
            redactor.json(&mut value);
            assert!(redactor.may_change_json(file.as_bytes()) && value == "…/x", "{file}");
        }
        assert!(!redactor.may_change_json(br#""/data/other\n""#));
    }

    #[test]
    fn with_nothing_private_nothing_is_hidden() {
        let redactor = Redactor::new(&Private { keys: vec!["none".into()], folders: vec!["/tmp".into()] }).unwrap();
        assert_eq!(redactor.log("none in /tmp/x"), "none in /tmp/x");
    }
}
