//! Why a round got no reply.

/// None of these is the model's failure.
#[derive(Debug)]
pub enum Refused {
    /// The trial has reached a limit of its own, which ends it.
    TrialLimit(String),
    /// No call can go on until the user acts: a limit of the run, a bad key, a spent quota.
    Pause(String),
    Error(anyhow::Error),
}

impl From<anyhow::Error> for Refused {
    fn from(error: anyhow::Error) -> Self {
        Self::Error(error)
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "the prompt does not fit the model even without its older rounds: {0}. \
     Give the model a larger context, or lower `context_tokens` or `max_output_tokens`"
)]
pub struct TooLong(pub String);
