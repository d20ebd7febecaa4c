//! Spending, in the three units that have limits.

use std::iter::Sum;
use std::ops::Add;

use crate::config::{Limits, ModelSettings};
use crate::provider::Usage;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub calls: u64,
    pub tokens: u64,
    pub dollars: f64,
}

impl Amount {
    /// The least that counts as a call.
    pub const ONE_CALL: Self = Self { calls: 1, tokens: 1, dollars: 0.0 };

    /// One call. Without tokens it is none: the provider turned it away.
    pub fn of_call(tokens: u64, dollars: f64) -> Self {
        Self { calls: u64::from(tokens > 0), tokens, dollars }
    }

    pub fn times(self, factor: u64) -> Self {
        Self {
            calls: self.calls.saturating_mul(factor),
            tokens: self.tokens.saturating_mul(factor),
            dollars: self.dollars * factor as f64,
        }
    }

    /// The first limit of the run that this reaches, in words.
    pub fn run_limit_reached(self, limits: &Limits) -> Option<String> {
        self.first_reached(limits.calls, limits.tokens, limits.dollars)
    }

    /// The first limit of a trial that this reaches, in words.
    pub fn trial_limit_reached(self, limits: &Limits) -> Option<String> {
        let limit = self.first_reached(limits.trial_calls, limits.trial_tokens, limits.trial_dollars)?;
        Some(format!("trial_{limit}"))
    }

    fn first_reached(self, calls: Option<u64>, tokens: Option<u64>, dollars: Option<f64>) -> Option<String> {
        if let Some(limit) = calls.filter(|&limit| self.calls >= limit) {
            return Some(format!("calls = {limit} in [limits] ({} used)", self.calls));
        }
        if let Some(limit) = tokens.filter(|&limit| self.tokens >= limit) {
            return Some(format!("tokens = {limit} in [limits] ({} used)", self.tokens));
        }
        let limit = dollars.filter(|&limit| self.dollars + 1e-9 >= limit)?;
        Some(format!("dollars = {limit} in [limits] (${:.2} used)", self.dollars))
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            calls: self.calls.saturating_add(other.calls),
            tokens: self.tokens.saturating_add(other.tokens),
            dollars: self.dollars + other.dollars,
        }
    }
}

impl Sum for Amount {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::default(), Add::add)
    }
}

/// What one call to a model can cost, and what it did.
pub struct CallCost<'a> {
    model: &'a ModelSettings,
    most_input: u64,
}

impl<'a> CallCost<'a> {
    /// No tokenizer makes more than one token of a byte.
    pub fn new(model: &'a ModelSettings, prompt_bytes: u64) -> Self {
        Self { model, most_input: model.window().map_or(prompt_bytes, |window| prompt_bytes.min(window)) }
    }

    pub fn worst(&self) -> Amount {
        self.actual(&Usage::default())
    }

    /// What the provider has not counted is taken at its worst.
    pub fn actual(&self, usage: &Usage) -> Amount {
        let input = usage.input.unwrap_or(self.most_input);
        let output = usage.output.unwrap_or(self.model.output_limit());
        let dollars = self.model.dollars(usage).or_else(|| self.model.most_dollars(input, output));
        Amount::of_call(input.saturating_add(output), dollars.unwrap_or(0.0))
    }
}
