//! What a request gives up for a server that refuses it: optional fields, and part of a default allowance.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::config::LEAST_DEFAULT_OUTPUT_TOKENS;
use crate::provider::Rejection;

/// Each field that a request can do without, and the word by which a server refuses it.
const OPTIONAL: [(&str, &str); 7] = [
    ("max_tokens", "max_completion_tokens"),
    ("stream_options", "stream_options"),
    ("cache_control", "cache_control"),
    ("include", "encrypted"),
    ("include", "include"),
    ("seed", "seed"),
    ("temperature", "temperature"),
];
/// A router does not say which of these no route takes.
const ROUTED: [&str; 3] = ["seed", "temperature", "cache_control"];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Concessions {
    dropped: BTreeSet<&'static str>,
    /// The model gives no more output tokens than this.
    model_limit: Option<u64>,
    /// This prompt leaves room for no more output tokens than this.
    prompt_limit: Option<u64>,
}

impl Concessions {
    pub fn output_tokens(&self, wanted: u64) -> u64 {
        [self.model_limit, self.prompt_limit].into_iter().flatten().fold(wanted, u64::min)
    }

    /// Leaves out the dropped fields, and null ones.
    pub fn apply(&self, body: &mut Value) {
        let Some(fields) = body.as_object_mut() else { return };
        if self.dropped.contains("max_tokens")
            && let Some(limit) = fields.remove("max_tokens")
        {
            fields.insert("max_completion_tokens".into(), limit);
        }
        fields.retain(|name, value| !value.is_null() && !self.dropped.contains(name.as_str()));
    }

    /// What to try after `rejection` of `body`. `default_tokens` is the allowance, unless the user chose it.
    pub fn after(&self, rejection: &Rejection, body: &Value, default_tokens: Option<u64>) -> Vec<Self> {
        let can_drop = |field: &str| body.get(field).is_some() && !self.dropped.contains(field);
        if rejection.has_no_route() {
            return ROUTED.into_iter().filter(|field| can_drop(field)).map(|field| self.without(field)).collect();
        }
        match OPTIONAL.into_iter().find(|(field, sign)| can_drop(field) && rejection.does_not_take(sign)) {
            Some((field, _)) => vec![self.without(field)],
            None => Vec::from_iter(default_tokens.and_then(|tokens| self.with_fewer_tokens(rejection, tokens))),
        }
    }

    /// Takes over from a request that got through all that holds for any prompt.
    pub fn learn(&mut self, accepted: &Self) {
        self.dropped.extend(&accepted.dropped);
        self.model_limit = accepted.model_limit.or(self.model_limit);
    }

    fn without(&self, field: &'static str) -> Self {
        let dropped = self.dropped.iter().copied().chain([field]).collect();
        Self { dropped, ..self.clone() }
    }

    fn with_fewer_tokens(&self, rejection: &Rejection, wanted: u64) -> Option<Self> {
        let sent = self.output_tokens(wanted);
        if sent <= LEAST_DEFAULT_OUTPUT_TOKENS || !rejection.blames_output_limit(sent) {
            return None;
        }
        let fewer = Some((sent / 2).max(LEAST_DEFAULT_OUTPUT_TOKENS));
        Some(match rejection.is_overflow() {
            true => Self { prompt_limit: fewer, ..self.clone() },
            false => Self { model_limit: fewer, ..self.clone() },
        })
    }
}
