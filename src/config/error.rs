//! The error that is the user's to correct.

/// Wrong usage or settings, as opposed to a job that could not be done. It ends in exit code 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);
