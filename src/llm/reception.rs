//! The receiving end of one try: it shows the answer as it grows, and ends in a reply or a fault without keys.

use std::time::Instant;

use serde_json::Value;

use super::progress::{OnProgress, Progress};
use super::secrets::Secrets;
use crate::config::ModelSettings;
use crate::provider::{Answer, Charge, Fault, FaultKind};
use crate::record::{Call, Message, Origin, Reply, ToolCall};
use crate::text::clip;

/// The settings that a request really held.
#[derive(Clone, Copy, Default)]
pub struct Sent {
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub output_tokens: Option<u64>,
}

pub struct Reception<'a> {
    pub answer: Answer,
    pub sent: Sent,
    settings: &'a ModelSettings,
    secrets: &'a Secrets,
    progress: OnProgress<'a>,
    /// Text that is not shown yet, since it may be the start of a key.
    held_back: String,
    started: Instant,
}

impl<'a> Reception<'a> {
    pub fn new(settings: &'a ModelSettings, secrets: &'a Secrets, progress: OnProgress<'a>) -> Self {
        Self {
            answer: Answer::default(),
            sent: Sent::default(),
            settings,
            secrets,
            progress,
            held_back: String::new(),
            started: Instant::now(),
        }
    }

    /// Tells that bytes have arrived, with the text that they have added to the answer, if any.
    pub fn report(&mut self) {
        let text = self.answer.take_unshown();
        self.show(&text);
    }

    pub fn show(&mut self, text: &str) {
        let mut shown = self.secrets.hide(&format!("{}{text}", self.held_back));
        self.held_back = shown.split_off(self.secrets.safe_length(&shown));
        (self.progress)(Progress::Text(shown));
    }

    /// `sent` are the messages that it answers.
    pub fn conclude(mut self, ended: Result<(), Fault>, sent: &[Message]) -> Result<Reply, Fault> {
        if let Some(fault) = self.fault_of(ended) {
            return Err(self.finish_fault(fault));
        }
        let rest = std::mem::take(&mut self.held_back);
        (self.progress)(Progress::Text(rest));
        Ok(self.reply(sent).with_thoughts_apart())
    }

    fn fault_of(&self, ended: Result<(), Fault>) -> Option<Fault> {
        match ended {
            Ok(()) if self.filled_the_window() => {
                Some(Fault::midway(FaultKind::Overflow, "the context filled up before the reply's end"))
            }
            Ok(()) if self.answer.is_whole => None,
            Ok(()) => Some(Fault::interrupted("the stream ended before the reply did")),
            // Only the usage was still to come.
            Err(fault) if self.answer.is_whole && fault.kind == FaultKind::Interrupted => None,
            Err(fault) => Some(fault),
        }
    }

    /// Whether it was the prompt's length, and not the reply's, that got the reply cut off.
    fn filled_the_window(&self) -> bool {
        let usage = self.answer.usage;
        let Some((input, output)) = usage.input.zip(usage.output) else { return false };
        let is_full = |window: u64| input.saturating_add(output) >= window.saturating_sub(8);
        let had_tokens_left = self.sent.output_tokens.is_some_and(|limit| output < limit);
        self.answer.is_truncated && had_tokens_left && self.settings.window().is_some_and(is_full)
    }

    fn finish_fault(&self, fault: Fault) -> Fault {
        let has_begun =
            !self.answer.text.is_empty() || !self.answer.reasoning.is_empty() || !self.answer.calls.is_empty();
        let charge = if has_begun && fault.charge == Charge::Nothing { Charge::Unknown } else { fault.charge };
        let message = clip(&self.secrets.hide_in_error(&fault.message), 700).into_owned();
        Fault { message, charge, ..fault }
    }

    /// None of a reply that was cut off, whose last call may look whole and not be.
    fn calls(&self, sent: &[Message]) -> Vec<ToolCall> {
        let calls = if self.answer.is_truncated { Vec::new() } else { self.answer.calls.whole(sent) };
        calls.into_iter().map(|call| ToolCall { arguments: self.secrets.hide(&call.arguments), ..call }).collect()
    }

    fn reply(&self, sent: &[Message]) -> Reply {
        let usage = self.answer.usage.without_zeros();
        let calls = self.calls(sent);
        let mut items = self.answer.items.clone();
        if !calls.is_empty() {
            items.extend_from_slice(&self.answer.items_for_calls);
        }
        // An item with a key in it cannot be saved, nor sent back changed.
        let is_clean = !self.secrets.are_in(&Value::from(items.clone()).to_string());
        Reply {
            text: self.secrets.hide(&self.answer.text),
            reasoning: self.secrets.hide(&self.answer.reasoning),
            items: if is_clean { items } else { Vec::new() },
            calls,
            origin: Origin::Model,
            model: self.settings.name.clone(),
            temperature: self.sent.temperature,
            seed: self.sent.seed,
            input_tokens: usage.input,
            output_tokens: usage.output,
            truncated: self.answer.is_truncated,
            millis: self.started.elapsed().as_millis() as u64,
            call: Some(self.call()),
            agent: None,
        }
    }

    fn call(&self) -> Call {
        let answer = &self.answer;
        let label = |name: &Option<String>| name.as_ref().map(|name| clip(&self.secrets.hide(name), 200).into_owned());
        Call {
            provider: self.settings.provider.to_string(),
            finish_reason: label(&answer.finish_reason),
            served_model: label(&answer.served_model),
            served_by: label(&answer.served_by),
            fingerprint: label(&answer.fingerprint),
            requested_temperature: self.settings.temperature,
            requested_seed: self.settings.seed,
            max_output_tokens: self.sent.output_tokens,
            ignored: Vec::from_iter(self.was_temperature_ignored().then(|| "temperature".into())),
            cached_tokens: answer.usage.cached,
            cache_write_tokens: answer.usage.cache_writes,
            reasoning_tokens: answer.usage.reasoning,
            reported_cost_usd: answer.usage.dollars,
            failed_tries: 0,
            same_prompt: None,
        }
    }

    fn was_temperature_ignored(&self) -> bool {
        let Some(sent) = self.sent.temperature else { return false };
        self.answer.ignores_temperature || self.answer.temperature.is_some_and(|used| (sent - used).abs() > 1e-4)
    }
}
