//! Takes keys and local paths out of what goes into a replication package.

use std::path::PathBuf;

use anyhow::Result;
use regex::{Regex, escape};
use serde_json::Value;

const HIDDEN: &str = "…";
/// Servers that need no key are given stand-ins such as `none`, which are no secret.
const SHORTEST_KEY: usize = 12;

/// What must not leave this machine.
pub struct Private {
    pub keys: Vec<String>,
    pub folders: Vec<PathBuf>,
}

pub(super) struct Redactor {
    keys: Vec<String>,
    folders: Option<Regex>,
    homes: Regex,
    paths: Regex,
}

impl Redactor {
    pub fn new(private: &Private) -> Result<Self> {
        // `/root` or `/tmp` says nothing of anyone, and may well be a test's data.
        let telling = private.folders.iter().filter(|folder| folder.is_absolute() && folder.components().count() > 2);
        let mut folders: Vec<String> =
            telling.map(|folder| escape(&folder.components().collect::<PathBuf>().to_string_lossy())).collect();
        folders.sort_by_key(|folder| std::cmp::Reverse(folder.len()));
        let any_folder = (!folders.is_empty()).then(|| Regex::new(&format!(r"(?:{})([^\w-]|$)", folders.join("|"))));
        Ok(Self {
            keys: private.keys.iter().filter(|key| key.len() >= SHORTEST_KEY).cloned().collect(),
            folders: any_folder.transpose()?,
            homes: Regex::new(r"(^|[^\w.])/(?:home|Users)/[\w.-]+")?,
            paths: Regex::new(r#"(^|[\s'"`(=])(?:/[^\s/'"`]+)+/"#)?,
        })
    }

    pub fn has_key(&self, text: &str) -> bool {
        self.keys.iter().any(|key| text.contains(key))
    }

    pub fn has_folder(&self, text: &str) -> bool {
        self.folders.as_ref().is_some_and(|folders| folders.is_match(text))
    }

    /// Hides what is known to be private, and nothing else.
    pub fn text(&self, text: &str) -> String {
        let text = self.keys.iter().fold(text.to_owned(), |text, key| text.replace(key, HIDDEN));
        match &self.folders {
            Some(folders) => folders.replace_all(&text, format!("{HIDDEN}$1")).into_owned(),
            None => text,
        }
    }

    /// A log may come from another machine, with other home folders.
    pub fn log(&self, text: &str) -> String {
        self.homes.replace_all(&self.text(text), format!("${{1}}{HIDDEN}")).into_owned()
    }

    /// In an engine's own message, every absolute path is a local one.
    pub fn message(&self, text: &str) -> String {
        self.paths.replace_all(&self.log(text), format!("${{1}}{HIDDEN}/")).into_owned()
    }

    /// Whether anything in it had to be hidden.
    pub fn json(&self, value: &mut Value) -> bool {
        match value {
            Value::String(text) if self.has_key(text) || self.has_folder(text) => {
                *text = self.text(text);
                true
            }
            Value::Array(items) => items.iter_mut().map(|item| usize::from(self.json(item))).sum::<usize>() > 0,
            Value::Object(fields) => fields.values_mut().map(|item| usize::from(self.json(item))).sum::<usize>() > 0,
            _ => false,
        }
    }
}

/// Hides the values of a model's `extra` fields that are named like a key.
pub(super) fn hide_named_secrets(fields: &mut serde_json::Map<String, Value>) {
    for (name, value) in fields {
        let name = name.to_lowercase();
        let is_secret = ["key", "token", "secret", "password", "authorization"].iter().any(|end| name.ends_with(end));
        match value {
            Value::String(text) if is_secret => *text = HIDDEN.into(),
            Value::Object(inner) => hide_named_secrets(inner),
            _ => {}
        }
    }
}
