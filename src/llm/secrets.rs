//! Keys: read from the environment, and kept out of all that a provider hands back.

use std::env;

use anyhow::{Result, bail};

use crate::config::{ModelSettings, Provider, UsageError};

const MASK: &str = "[key]";
/// Anything shorter is a placeholder for a local server, such as `EMPTY`, which Java code may hold by right.
const SHORTEST: usize = 12;

/// The model's key. A provider's usual variable goes only to that provider's own address.
pub fn key(settings: &ModelSettings) -> Result<Option<String>> {
    let is_home = |home| settings.base_url.as_ref().is_none_or(|url| url.split('/').nth(2) == Some(home));
    let name = match (settings.api_key_env.as_deref(), settings.provider) {
        (Some(""), _) | (_, Provider::Replay) => return Ok(None),
        (Some(name), _) => name,
        (None, Provider::Openai | Provider::OpenaiResponses) if is_home("api.openai.com") => "OPENAI_API_KEY",
        (None, Provider::Anthropic) if is_home("api.anthropic.com") => "ANTHROPIC_API_KEY",
        _ => return Ok(None),
    };
    let key = env::var_os(name).unwrap_or_default().to_string_lossy().trim().to_owned();
    if key.is_empty() {
        bail!(UsageError(format!(
            "the environment variable {name} is not set. Put the model's key in it (`export {name}=…`), \
             or name another in `api_key_env`"
        )));
    }
    if !key.chars().all(|c| c.is_ascii_graphic()) {
        bail!(UsageError(format!("the key in {name} holds a space or an unusual character. Copy it again")));
    }
    Ok(Some(key))
}

pub struct Secrets {
    key: Option<String>,
    /// The key, and whatever else in the environment looks like one: a `command` reads its own.
    long: Vec<String>,
}

impl Secrets {
    pub fn new(key: Option<String>) -> Self {
        let is_secret = |name: &str| ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|end| name.ends_with(end));
        let others = env::vars_os().filter(|(name, _)| is_secret(&name.to_string_lossy()));
        let others = others.filter_map(|(_, value)| Some(value.to_str()?.trim().to_owned()));
        Self { long: key.iter().cloned().chain(others).filter(|value| value.len() >= SHORTEST).collect(), key }
    }

    pub fn hide(&self, text: &str) -> String {
        self.long.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    /// Errors need not stay exact, so short keys go too, as do the ends of a key that a provider half masks.
    pub fn hide_in_error(&self, text: &str) -> String {
        let text = self.hide(text);
        let text = self.key.iter().filter(|key| key.len() >= 4).fold(text, |text, key| text.replace(key, MASK));
        text.split_whitespace()
            .map(|word| if word.contains("****") { MASK } else { word })
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// How much of `text` can be shown now: its end may be the start of a key that is still arriving.
    pub fn settled(&self, text: &str) -> usize {
        let longest = self.long.iter().map(String::len).max().unwrap_or(0);
        let starts_key =
            |&at: &usize| text.get(at..).is_some_and(|end| self.long.iter().any(|key| key.starts_with(end)));
        (text.len().saturating_sub(longest)..text.len()).find(starts_key).unwrap_or(text.len())
    }
}
