//! What was said to a model, and what it answered.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Origin;

words! {
    Role { User = "user", Assistant = "assistant" }
}

/// A round's `prompt_file` is a JSON list of these: every message sent, in order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
}

/// A round's `reply_file`. It is saved before it is validated, so it holds all that the receipt
/// needs to know of the call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub text: String,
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
}

impl Reply {
    /// A patch that reached patchdeck by another way than a call.
    pub fn written(text: String, origin: Origin) -> Self {
        Self {
            text,
            origin,
            model: None,
            temperature: None,
            seed: None,
            input_tokens: None,
            output_tokens: None,
            truncated: false,
            millis: 0,
            call: None,
        }
    }
}

/// How the provider answered.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Call {
    pub provider: String,
    pub finish_reason: Option<String>,
    /// The model that the provider says it ran.
    pub served_model: Option<String>,
}
