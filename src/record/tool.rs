//! A tool as a model is told of it, a call of it, and its result.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: String,
    /// A JSON schema.
    pub parameters: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be JSON.
    pub arguments: String,
    /// What the provider attached to the call and wants back, such as a signature.
    #[serde(default, skip_serializing_if = "Value::is_null")]
    pub extra: Value,
}

impl ToolCall {
    /// No arguments at all are an empty object.
    pub fn input(&self) -> serde_json::Result<Map<String, Value>> {
        if self.arguments.trim().is_empty() { Ok(Map::new()) } else { serde_json::from_str(&self.arguments) }
    }

    /// The arguments as later requests hold them. A server refuses a conversation with broken JSON in it.
    pub fn sound_arguments(&self) -> &str {
        if self.input().is_ok_and(|input| !input.is_empty()) { &self.arguments } else { "{}" }
    }
}

/// Which call a message answers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answered {
    pub call_id: String,
    pub tool: String,
    pub is_error: bool,
}
