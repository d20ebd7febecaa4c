//! `[model]`: whom to call, and how.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::words;

words! {
    Provider {
        Openai = "openai",
        OpenaiResponses = "openai_responses",
        Anthropic = "anthropic",
        Ollama = "ollama",
        Command = "command",
        Replay = "replay",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    pub provider: Provider,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub command: Option<Vec<String>>,
    pub replies: Option<PathBuf>,
    /// The most that one reply may hold, reasoning included.
    pub max_output_tokens: Option<u64>,
    /// The tokens that the model can hold, prompt and reply together.
    pub context_window: Option<u64>,
    /// Dollars for a million tokens. So is `output_price`.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// Seconds that one try may take.
    pub timeout: Option<f64>,
    /// Seconds that a server may stay silent.
    pub idle_timeout: Option<f64>,
    /// How often a call is tried again after a passing failure.
    pub retries: Option<u32>,
    /// How many calls may be in flight at once.
    pub concurrency: Option<u32>,
    /// More fields for the request's body.
    #[serde(default)]
    pub extra: serde_json::Map<String, serde_json::Value>,
}

impl ModelSettings {
    /// `concurrency`, or its default.
    pub fn calls_at_once(&self) -> usize {
        self.concurrency.unwrap_or(4) as usize
    }

    /// `max_output_tokens`, or its default, which leaves most of a small window to the prompt.
    pub fn output_limit(&self) -> u64 {
        self.max_output_tokens.unwrap_or_else(|| self.context_window.map_or(8192, |window| (window / 4).min(8192)))
    }

    /// `context_window`. Ollama must always be told one, since its own default is too small for a prompt.
    pub fn window(&self) -> Option<u64> {
        self.context_window.or((self.provider == Provider::Ollama).then(|| 24_576 + self.output_limit()))
    }

    /// `None` without prices.
    pub fn dollars(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        Some((input_tokens as f64 * self.input_price? + output_tokens as f64 * self.output_price?) / 1e6)
    }
}
