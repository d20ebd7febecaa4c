//! Why a reply gives no patch.

use crate::record::ApplyStatus;

/// The message tells the model what to send instead.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    pub status: ApplyStatus,
    pub message: String,
}

impl Refusal {
    pub(super) fn rejected(message: impl Into<String>) -> Self {
        Self { status: ApplyStatus::Rejected, message: message.into() }
    }

    pub(super) fn forbidden(message: impl Into<String>) -> Self {
        Self { status: ApplyStatus::Forbidden, message: message.into() }
    }

    pub(super) fn truncated(sign: &str) -> Self {
        let message = format!("The reply is cut off: {sign}. Send the whole patch again, and keep the reply short.");
        Self { status: ApplyStatus::Truncated, message }
    }

    pub(super) fn over_limit(limit: usize, things: &str) -> Self {
        Self::rejected(format!("The patch has more than the limit of {limit} {things}."))
    }
}
