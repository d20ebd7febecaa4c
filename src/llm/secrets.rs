//! Keys and headers: read from the environment, and kept out of all that a provider hands back.

use std::env;

use anyhow::{Result, bail};

use crate::config::{HeaderPart, ModelSettings, Provider, UsageError, header_parts};

const MASK: &str = "[key]";
/// Anything shorter is a placeholder for a local server, such as `EMPTY`, which Java code may hold by right.
const SHORTEST_IN_REPLY: usize = 12;
const SHORTEST_IN_ERROR: usize = 4;

/// What a model's requests carry to be let in.
#[derive(Default)]
pub struct Credentials {
    pub key: Option<String>,
    /// The user's headers, with their variables filled in.
    pub headers: Vec<(String, String)>,
    /// The values of those variables.
    header_secrets: Vec<String>,
}

impl Credentials {
    /// `variable` looks a name up in the environment.
    pub fn read(settings: &ModelSettings, variable: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        if settings.provider == Provider::Replay {
            return Ok(Self::default());
        }
        let key = key_variable(settings).map(|name| read_key(name, variable)).transpose()?;

        let mut headers = Vec::new();
        let mut header_secrets = Vec::new();
        for (header, template) in &settings.headers {
            let mut value = String::new();
            for part in header_parts(template) {
                match part {
                    HeaderPart::Text(text) => value.push_str(text),
                    HeaderPart::Variable(name) => {
                        let secret = read_secret(name, variable, &format!("the header `{header}`"))?;
                        value.push_str(&secret);
                        header_secrets.push(secret);
                    }
                }
            }
            headers.push((header.clone(), value));
        }
        Ok(Self { key, headers, header_secrets })
    }
}

/// A provider's usual variable goes only to that provider's own host.
fn key_variable(settings: &ModelSettings) -> Option<&str> {
    let profile = settings.provider.profile();
    let is_own_host = settings.base_url.as_ref().is_none_or(|url| host(url) == host(profile.base_url));
    let usual = profile.key_variable.filter(|_| is_own_host);
    settings.api_key_env.as_deref().or(usual).filter(|name| !name.is_empty())
}

fn host(url: &str) -> Option<&str> {
    url.split('/').nth(2)
}

fn read_key(name: &str, variable: &dyn Fn(&str) -> Option<String>) -> Result<String> {
    let key = read_secret(name, variable, "`api_key_env`")?;
    if !key.chars().all(|c| c.is_ascii_graphic()) {
        bail!(UsageError(format!("the key in {name} holds a space or an unusual character. Copy it again")));
    }
    Ok(key)
}

fn read_secret(name: &str, variable: &dyn Fn(&str) -> Option<String>, setting: &str) -> Result<String> {
    let secret = variable(name).unwrap_or_default().trim().to_owned();
    if secret.is_empty() {
        bail!(UsageError(format!(
            "the environment variable {name} is not set. Put the model's key in it (`export {name}=…`), \
             or name another in {setting}"
        )));
    }
    Ok(secret)
}

pub struct Secrets {
    in_replies: Vec<String>,
    /// Errors need not stay exact, so short keys and whole headers go too.
    in_errors: Vec<String>,
}

impl Secrets {
    pub fn new(credentials: &Credentials) -> Self {
        let own = || credentials.key.iter().chain(&credentials.header_secrets).cloned();
        let headers = credentials.headers.iter().map(|(_, value)| value.clone());
        Self {
            in_replies: own().chain(other_keys()).filter(|secret| secret.len() >= SHORTEST_IN_REPLY).collect(),
            in_errors: own().chain(headers).filter(|secret| secret.len() >= SHORTEST_IN_ERROR).collect(),
        }
    }

    pub fn are_in(&self, text: &str) -> bool {
        self.in_replies.iter().any(|secret| text.contains(secret))
    }

    pub fn hide(&self, text: &str) -> String {
        mask(text, &self.in_replies)
    }

    /// Also hides the ends of a key that a provider has half masked.
    pub fn hide_in_error(&self, text: &str) -> String {
        let text = mask(&self.hide(text), &self.in_errors);
        let words = text.split_whitespace().map(|word| if word.contains("****") { MASK } else { word });
        words.collect::<Vec<_>>().join(" ")
    }

    /// How much of `text` can be shown now: its end may be the start of a key that is still arriving.
    pub fn safe_length(&self, text: &str) -> usize {
        let longest = self.in_replies.iter().map(String::len).max().unwrap_or(0);
        let starts_key =
            |&at: &usize| text.get(at..).is_some_and(|end| self.in_replies.iter().any(|key| key.starts_with(end)));
        (text.len().saturating_sub(longest)..text.len()).find(starts_key).unwrap_or(text.len())
    }
}

/// Whatever else in the environment looks like a key: a `command` reads its own.
fn other_keys() -> impl Iterator<Item = String> {
    let is_secret = |name: &str| ["_KEY", "_TOKEN", "_SECRET", "_PASSWORD"].iter().any(|end| name.ends_with(end));
    let secrets = env::vars_os().filter(move |(name, _)| is_secret(&name.to_string_lossy()));
    secrets.filter_map(|(_, value)| Some(value.to_str()?.trim().to_owned()))
}

fn mask(text: &str, secrets: &[String]) -> String {
    secrets.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
}
