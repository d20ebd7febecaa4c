//! What a failed try means: wait, shorten the conversation, give the trial up, or pause the run.

use std::time::Duration;

use super::usage::Usage;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub charge: Charge,
    /// How long the provider asks us to wait.
    pub retry_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// The provider failed, and may not next time.
    Transient,
    /// The provider has too many calls. Fewer at once may get through.
    RateLimit,
    /// The connection broke or timed out.
    Interrupted,
    /// The conversation does not fit the model's context.
    Overflow,
    /// An error of this trial.
    Failed,
    /// No call can succeed until the user acts.
    Fatal,
}

impl FaultKind {
    pub fn is_worth_retrying(self) -> bool {
        matches!(self, Self::Transient | Self::RateLimit | Self::Interrupted)
    }
}

/// What a failed try may have cost.
#[derive(Clone, Debug, PartialEq)]
pub enum Charge {
    Nothing,
    Reported(Box<Usage>),
    Unknown,
}

impl Fault {
    /// A fault before the model began to work.
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), charge: Charge::Nothing, retry_after: None }
    }

    /// A fault after the model may have begun to work.
    pub fn midway(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { charge: Charge::Unknown, ..Self::new(kind, message) }
    }

    pub fn interrupted(message: impl Into<String>) -> Self {
        Self::midway(FaultKind::Interrupted, message)
    }
}
