//! `[model]`: whom to call, and how.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use crate::provider::Provider;
use crate::provider::Usage;
use crate::record::Day;

/// The default allowance of an experiment that records none, and the floor when a server refuses a larger default.
pub const LEAST_DEFAULT_OUTPUT_TOKENS: u64 = 8192;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    pub provider: Provider,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    /// More headers for the request. `${NAME}` in a value stands for that environment variable.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, String>,
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub command: Option<Vec<String>>,
    pub replies: Option<PathBuf>,
    /// The most that one reply may hold, reasoning included.
    pub max_output_tokens: Option<u64>,
    /// Written by patchdeck: the default of `max_output_tokens` with which the experiment started.
    pub default_output_tokens: Option<u64>,
    /// The tokens that the model can hold, prompt and reply together.
    pub context_window: Option<u64>,
    /// The last day of its training data. Reports set the bugs that were fixed later apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub training_cutoff: Option<Day>,
    /// Dollars for a million tokens, as are the other prices.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// For input that is read from the provider's cache. The default is `input_price`.
    pub cached_input_price: Option<f64>,
    /// For input that is written to the provider's cache. The default is `input_price`.
    pub cache_write_price: Option<f64>,
    /// Seconds that one try may take.
    pub timeout: Option<f64>,
    /// Seconds that a server may stay silent.
    pub idle_timeout: Option<f64>,
    /// How often a call is tried again after a transient error.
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
        self.concurrency.unwrap_or(self.provider.profile().concurrency) as usize
    }

    /// Whether both call one model on one server, however they sample it.
    pub fn is_same_model(&self, other: &Self) -> bool {
        self.server() == other.server() && self.name == other.name && self.command == other.command
    }

    /// The address of its server, or of its provider's.
    pub fn server(&self) -> &str {
        let url = self.base_url.as_deref().unwrap_or(self.provider.profile().base_url);
        url.trim_end_matches('/').trim_end_matches("/v1")
    }

    /// `max_output_tokens`, or its default, which leaves most of a small window to the prompt.
    pub fn output_limit(&self) -> u64 {
        let default = self.default_output_tokens.unwrap_or(LEAST_DEFAULT_OUTPUT_TOKENS);
        let fitted = self.context_window.map_or(default, |window| default.min(window / 4));
        self.max_output_tokens.unwrap_or(fitted)
    }

    /// `context_window`, or its default for a server that must be told one.
    pub fn window(&self) -> Option<u64> {
        self.context_window.or_else(|| Some(self.provider.profile().prompt_tokens? + self.output_limit()))
    }

    /// What a call cost: by the provider's own word, or else by the prices. A server that does not count says 0.
    pub fn dollars(&self, usage: &Usage) -> Option<f64> {
        usage.dollars.filter(|&dollars| dollars > 0.0).or_else(|| self.priced(usage)).or(usage.dollars)
    }

    /// The most that a call of this size can cost, whatever the cache does. `None` without prices.
    pub fn most_dollars(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        let of_cache = [self.cached_input_price, self.cache_write_price].into_iter().flatten();
        let dearest = of_cache.fold(self.input_price?, f64::max);
        Some((input_tokens as f64 * dearest + output_tokens as f64 * self.output_price?) / 1e6)
    }

    fn priced(&self, usage: &Usage) -> Option<f64> {
        let input_price = self.input_price?;
        let parts = [
            (usage.uncached()?, input_price),
            (usage.cached.unwrap_or(0), self.cached_input_price.unwrap_or(input_price)),
            (usage.cache_writes.unwrap_or(0), self.cache_write_price.unwrap_or(input_price)),
            (usage.output?, self.output_price?),
        ];
        Some(parts.into_iter().map(|(tokens, price)| tokens as f64 * price).sum::<f64>() / 1e6)
    }
}

/// A piece of a header's value.
#[derive(Debug, PartialEq)]
pub enum HeaderPart<'a> {
    Text(&'a str),
    /// The name in `${NAME}`.
    Variable(&'a str),
}

pub fn header_parts(mut value: &str) -> Vec<HeaderPart<'_>> {
    let mut parts = Vec::new();
    while let Some((text, rest)) = value.split_once("${")
        && let Some((name, rest)) = rest.split_once('}')
    {
        parts.extend([HeaderPart::Text(text), HeaderPart::Variable(name)]);
        value = rest;
    }
    parts.push(HeaderPart::Text(value));
    parts
}
