//! A reply while it arrives.

use serde_json::Value;

use super::calls::{Calls, Piece};
use super::fault::{Charge, Fault, FaultKind};
use super::usage::Usage;

/// The size limit of a reply, and of its reasoning: about a million tokens each.
pub const MAX_REPLY_MIB: usize = 4;

#[derive(Default)]
pub struct Answer {
    pub text: String,
    /// No part of the text, since it may hold drafts of the patch.
    pub reasoning: String,
    /// The reply in the provider's own shape, for a provider that wants it back in later rounds.
    pub items: Vec<Value>,
    /// Likewise, for a provider that wants it back only with tool calls.
    pub items_for_calls: Vec<Value>,
    pub calls: Calls,
    pub usage: Usage,
    pub served_model: Option<String>,
    pub served_by: Option<String>,
    pub fingerprint: Option<String>,
    pub finish_reason: Option<String>,
    /// The temperature that the provider says it used.
    pub temperature: Option<f64>,
    /// The provider is known to have used none.
    pub ignores_temperature: bool,
    pub is_truncated: bool,
    /// The text is at its end, though the usage may still follow.
    pub is_whole: bool,
    /// The text that now arrives is a remark on the way to the answer.
    pub is_commentary: bool,
    has_ended: bool,
    unshown: String,
}

impl Answer {
    pub fn add_text(&mut self, text: &str) -> Result<(), Fault> {
        if self.text.len() + text.len() > MAX_REPLY_MIB << 20 {
            return Err(Self::too_large());
        }
        self.text.push_str(text);
        self.unshown.push_str(text);
        Ok(())
    }

    pub fn add_to_call(&mut self, piece: Piece) -> Result<(), Fault> {
        self.calls.add(piece);
        if self.calls.bytes() > MAX_REPLY_MIB << 20 { Err(Self::too_large()) } else { Ok(()) }
    }

    /// Reasoning past the size limit is shown, but not kept.
    pub fn add_reasoning(&mut self, text: &str) {
        let room = (MAX_REPLY_MIB << 20).saturating_sub(self.reasoning.len());
        if text.len() <= room {
            self.reasoning.push_str(text);
        }
        self.unshown.push_str(text);
    }

    /// The text and reasoning that have arrived since the last time.
    pub fn take_unshown(&mut self) -> String {
        std::mem::take(&mut self.unshown)
    }

    /// Takes the provider's reason for stopping. One that is not known here is recorded, and believed.
    pub fn stop(&mut self, reason: &Value) -> Result<(), Fault> {
        let Some(reason) = label(reason) else { return Ok(()) };
        let fault = |kind| Fault::midway(kind, format!("the provider stopped the reply: {reason}"));
        match reason.to_lowercase().as_str() {
            "length" | "max_tokens" | "max_output_tokens" | "model_length" | "pause_turn" => self.is_truncated = true,
            "model_context_window_exceeded" => return Err(fault(FaultKind::Overflow)),
            "error" | "abort" | "insufficient_system_resource" | "load" | "unload" => {
                return Err(fault(FaultKind::Transient));
            }
            other if is_filter(other) => {
                return Err(Fault {
                    charge: Charge::Reported(Box::new(self.usage.without_zeros())),
                    ..fault(FaultKind::Failed)
                });
            }
            _ => {}
        }
        self.finish_reason = Some(reason);
        Ok(())
    }

    /// Says that no more events follow.
    pub fn end(&mut self) {
        self.is_whole = true;
        self.has_ended = true;
    }

    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    pub fn too_large() -> Fault {
        Fault::midway(FaultKind::Failed, format!("the reply is larger than the limit of {MAX_REPLY_MIB} MiB"))
    }
}

/// Whether a classifier stopped the reply. What came before is then not the model's answer.
pub fn is_filter(reason: &str) -> bool {
    reason.starts_with("content_filter") || ["refusal", "safety", "recitation", "prohibited_content"].contains(&reason)
}

/// A name that the provider gives, unless it is empty.
pub fn label(value: &Value) -> Option<String> {
    value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
}
