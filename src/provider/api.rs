//! The trait that each provider's wire format implements.

use serde_json::{Value, json};

use super::answer::Answer;
use super::fault::Fault;
use crate::record::{Message, ToolSpec};

pub trait Api: Sync {
    fn profile(&self) -> Profile;

    /// The request's address. `base_url` has no query, and no slash at its end.
    fn address(&self, base_url: &str) -> String;

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        key.map(|key| ("authorization", format!("Bearer {key}"))).into_iter().collect()
    }

    /// The request's body. Fields that are null are left out.
    fn body(&self, request: &Request) -> Value;

    /// Adds one event of the reply to `answer`, and calls [`Answer::end`] if it is the last.
    fn read(&self, event: &Value, answer: &mut Answer) -> Result<(), Fault>;

    /// Checks a whole reply for signs that the request was not honoured.
    fn audit(&self, _request: &Request, _answer: &mut Answer) -> Result<(), Fault> {
        Ok(())
    }
}

/// A provider's defaults and bounds.
#[derive(Clone, Copy)]
pub struct Profile {
    pub base_url: &'static str,
    /// The environment variable that usually holds the key.
    pub key_variable: Option<&'static str>,
    /// The default of `max_output_tokens`.
    pub output_tokens: u64,
    /// For a server that must be told a context's size: the default room for the prompt.
    pub prompt_tokens: Option<u64>,
    pub max_temperature: f64,
    pub concurrency: u32,
}

impl Profile {
    /// For a model that runs on the user's machine.
    pub const LOCAL: Self = Self {
        base_url: "",
        key_variable: None,
        output_tokens: 8192,
        prompt_tokens: None,
        max_temperature: 2.0,
        concurrency: 2,
    };

    /// For a server that takes several calls at once.
    pub const fn hosted(base_url: &'static str, key_variable: &'static str) -> Self {
        Self { base_url, key_variable: Some(key_variable), output_tokens: 32_000, concurrency: 4, ..Self::LOCAL }
    }
}

/// What one try asks for.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub host: &'a str,
    pub model: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSpec],
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub output_tokens: u64,
    pub context_window: Option<u64>,
}

pub fn plain_message(message: &Message) -> Value {
    json!({"role": message.role, "content": message.content})
}

/// The items of a JSON list; none where the value is no list.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A JSON string; empty where the value is no string.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// `base` with `path` at its end, once.
pub fn join(base: &str, path: &str) -> String {
    format!("{}{path}", base.strip_suffix(path).unwrap_or(base))
}

/// As [`join`], for the APIs whose base is `/v1` where it has no path of its own.
pub fn join_v1(base: &str, path: &str) -> String {
    if base.matches('/').count() == 2 { format!("{base}/v1{path}") } else { join(base, path) }
}

/// Adds a piece of text to a field of `object`, if the piece is text.
pub fn append(object: &mut Value, field: &str, piece: &Value) {
    match (&mut object[field], piece.as_str()) {
        (Value::String(text), Some(piece)) => text.push_str(piece),
        (absent, Some(piece)) => *absent = json!(piece),
        (_, None) => {}
    }
}
