//! A reply while it arrives.

use std::time::Duration;

use serde_json::Value;

use super::{Bill, Fault, FaultKind, OnProgress, Progress, Secrets};
use crate::config::ModelSettings;
use crate::record::{Call, Origin, Reply};
use crate::text::clip;

/// The size limit of a reply: about a million tokens.
pub const MAX_REPLY_MIB: usize = 4;

pub struct Answer<'a> {
    pub settings: &'a ModelSettings,
    /// This round's seed, for a provider that takes one.
    pub seed: Option<u64>,
    pub reply: Reply,
    pub call: Call,
    /// The provider has said that the reply is at its end.
    pub is_whole: bool,
    pub has_reasoned: bool,
    /// For a provider that counts its input in parts: fresh, written to its cache, and read from it.
    pub input_parts: [Option<u64>; 3],
    secrets: &'a Secrets,
    progress: OnProgress<'a>,
    unshown: String,
}

impl<'a> Answer<'a> {
    pub fn new(settings: &'a ModelSettings, seed: Option<u64>, secrets: &'a Secrets, progress: OnProgress<'a>) -> Self {
        let call = Call {
            provider: settings.provider.to_string(),
            requested_temperature: settings.temperature,
            requested_seed: settings.seed,
            ..Call::default()
        };
        let reply = Reply { model: settings.name.clone(), ..Reply::written(String::new(), Origin::Model) };
        Self {
            settings,
            seed,
            reply,
            call,
            is_whole: false,
            has_reasoned: false,
            input_parts: [None; 3],
            secrets,
            progress,
            unshown: String::new(),
        }
    }

    pub fn show(&mut self, text: &str) {
        self.unshown = self.secrets.hide(&(std::mem::take(&mut self.unshown) + text));
        let shown: String = self.unshown.drain(..self.secrets.settled(&self.unshown)).collect();
        if !shown.is_empty() {
            (self.progress)(Progress::Text(shown));
        }
    }

    pub fn add_text(&mut self, text: &str) -> Result<(), Fault> {
        if self.reply.text.len() + text.len() > MAX_REPLY_MIB << 20 {
            let message = format!("the reply is larger than the limit of {MAX_REPLY_MIB} MiB");
            return Err(Fault::new(FaultKind::Failed, message).billed());
        }
        self.reply.text.push_str(text);
        self.show(text);
        Ok(())
    }

    /// Reasoning is shown, but is no part of the reply: it may hold drafts of the patch.
    pub fn add_reasoning(&mut self, value: &Value) {
        if let Some(text) = value.as_str().filter(|text| !text.is_empty()) {
            self.has_reasoned = true;
            self.show(text);
        }
    }

    /// A name that the provider gives, made fit for a receipt.
    pub fn label(&self, value: &Value) -> Option<String> {
        value.as_str().filter(|text| !text.is_empty()).map(|text| clip(&self.secrets.hide(text), 200).into_owned())
    }

    /// Takes the provider's reason for stopping. One that is not known here is recorded, and believed.
    pub fn stop(&mut self, reason: &Value) -> Result<(), Fault> {
        let Some(reason) = self.label(reason) else { return Ok(()) };
        let fault = |kind| Err(Fault::new(kind, format!("the provider stopped the reply: {reason}")).billed());
        match reason.to_lowercase().as_str() {
            "length" | "max_tokens" | "max_output_tokens" | "model_length" | "pause_turn" => {
                self.reply.truncated = true
            }
            "model_context_window_exceeded" => return fault(FaultKind::Overflow),
            "error" | "abort" | "insufficient_system_resource" | "load" | "unload" => {
                return fault(FaultKind::Passing(None));
            }
            other if other.starts_with("content_filter") => return fault(FaultKind::Failed),
            _ => {}
        }
        self.call.finish_reason = Some(reason);
        Ok(())
    }

    /// Whether it was the prompt's length, and not the reply's, that got the reply cut off.
    fn filled_the_window(&self) -> bool {
        let Reply { input_tokens: Some(input), output_tokens: Some(output), truncated: true, .. } = self.reply else {
            return false;
        };
        let is_full = |window: u64| input.saturating_add(output) >= window.saturating_sub(8);
        output < self.settings.output_limit() && self.settings.window().is_some_and(is_full)
    }

    /// The reply, or the fault with no key in it.
    pub fn conclude(mut self, ended: Result<(), Fault>, took: Duration) -> Result<Reply, Fault> {
        let fault = match ended {
            Ok(()) if self.filled_the_window() => {
                Some(Fault::new(FaultKind::Overflow, "the context filled up before the reply's end").billed())
            }
            Ok(()) if self.is_whole => None,
            Ok(()) => Some(Fault::lost("the stream ended before the reply did")),
            // Only the usage was still to come.
            Err(fault) if self.is_whole && fault.is_lost => None,
            Err(fault) => Some(fault),
        };
        if let Some(mut fault) = fault {
            fault.message = clip(&self.secrets.hide_in_error(&fault.message), 700).into_owned();
            if self.has_reasoned || !self.reply.text.is_empty() {
                fault.bill = Bill::Unknown;
            }
            return Err(fault);
        }
        if !self.unshown.is_empty() {
            (self.progress)(Progress::Text(self.unshown));
        }
        // Servers that do not count say 0.
        let known = |count: Option<u64>| count.filter(|&count| count > 0);
        self.reply.input_tokens = known(self.reply.input_tokens);
        self.reply.output_tokens = known(self.reply.output_tokens);
        self.reply.text = self.secrets.hide(&self.reply.text);
        Ok(Reply { millis: took.as_millis() as u64, call: Some(self.call), ..self.reply })
    }
}
