//! What a call has to show while it runs.

use jiff::Timestamp;

#[derive(Clone, Debug, PartialEq)]
pub enum Progress {
    /// More of the reply, or of the reasoning before it. It is empty when a try is sent, and when
    /// bytes arrive that hold no text.
    Text(String),
    /// The call has not been sent yet. This says what it waits for.
    Waiting(String),
    /// The call waits before its next try. The text so far is void.
    Backoff { until: Timestamp, reason: String },
}

pub type OnProgress<'a> = &'a mut (dyn FnMut(Progress) + Send);
