//! What was said to a model, and what it answered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{AgentRun, Answered, Origin, ToolCall};

words! {
    Role { User = "user", Assistant = "assistant", Tool = "tool" }
}

/// A round's `prompt_file` is a JSON list of these: every message sent, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
    /// An earlier reply in its provider's own shape. See [`Reply::items`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Value>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    /// Only in a tool's result.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub answers: Option<Answered>,
}

impl Message {
    pub fn user(content: impl Into<String>) -> Self {
        Self { role: Role::User, content: content.into(), items: Vec::new(), calls: Vec::new(), answers: None }
    }

    pub fn assistant(content: impl Into<String>) -> Self {
        Self { role: Role::Assistant, ..Self::user(content) }
    }
}

/// A conversation as one text, for a program: the first prompt as it is, and each later message under a heading.
pub fn transcript(messages: &[Message]) -> String {
    let headed = messages.iter().enumerate().map(|(at, message)| match (at, message.role) {
        (0, _) => message.content.clone(),
        (_, Role::Assistant) => format!("\n\n=== Your reply ===\n\n{}", message.content),
        (_, Role::User | Role::Tool) => format!("\n\n=== Feedback ===\n\n{}", message.content),
    });
    headed.collect()
}

/// A round's `reply_file`. It is saved before it is validated, so it holds all that the receipt
/// needs to know of the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
    /// What the model thought before it answered.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reasoning: String,
    /// The reply in the provider's own shape, with its encrypted reasoning, where later rounds must send that back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<Value>,
    /// The tools that it calls.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    pub origin: Origin,
    /// As sent; `None` where not sent. So are `temperature` and `seed`.
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// The provider cut the reply off.
    pub truncated: bool,
    pub millis: u64,
    pub call: Option<Call>,
    /// Where this stands for all the steps of an agent's round.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentRun>,
}

impl Reply {
    /// A patch that reached patchdeck by another way than a call.
    pub fn written(text: String, origin: Origin) -> Self {
        Self {
            text,
            reasoning: String::new(),
            items: Vec::new(),
            calls: Vec::new(),
            origin,
            model: None,
            temperature: None,
            seed: None,
            input_tokens: None,
            output_tokens: None,
            truncated: false,
            millis: 0,
            call: None,
            agent: None,
        }
    }

    /// Moves a `<think>` section that opens the text into the reasoning. Any less clear case stays as it is.
    pub fn with_thoughts_apart(self) -> Self {
        let split = self.text.trim_start().strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
        let is_clear = |answer: &str| !answer.trim().is_empty() && !answer.contains("</think>");
        let Some((thoughts, answer)) = split.filter(|(_, answer)| is_clear(answer)) else { return self };
        let text = answer.trim_start().to_owned();
        let reasoning = format!("{}{}", self.reasoning, thoughts.trim());
        Self { text, reasoning, items: Vec::new(), ..self }
    }
}

/// How the provider answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Call {
    pub provider: String,
    pub finish_reason: Option<String>,
    /// The model that the provider says it ran.
    pub served_model: Option<String>,
    /// The provider to which a router passed the call.
    pub served_by: Option<String>,
    pub fingerprint: Option<String>,
    /// What the settings asked for. The receipt's own `temperature` and `seed` are what was sent.
    pub requested_temperature: Option<f64>,
    pub requested_seed: Option<u64>,
    /// As sent.
    pub max_output_tokens: Option<u64>,
    /// Settings that were sent, and that the provider is known not to have honoured.
    pub ignored: Vec<String>,
    /// The part of `input_tokens` that was read from the provider's cache.
    pub cached_tokens: Option<u64>,
    /// The part of `input_tokens` that was written to it.
    pub cache_write_tokens: Option<u64>,
    /// A part of `output_tokens`.
    pub reasoning_tokens: Option<u64>,
    /// What the provider says that the call cost.
    pub reported_cost_usd: Option<f64>,
    /// Tries that failed before this one.
    pub failed_tries: u32,
    /// In a replay: whether the earlier experiment sent the same messages.
    pub same_prompt: Option<bool>,
}
