//! The lines of `events/<engine>.jsonl`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BugId, RoundKey, TrialKey};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub at: Timestamp,
    #[serde(flatten)]
    pub kind: EventKind,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum EventKind {
    /// Work began on a trial, or on a bug's set-up. It lifts an earlier `Halted` of the same.
    Started { bug_id: BugId, trial: Option<TrialKey> },
    /// The files under `bugs/<bug>` were written.
    Prepared { bug_id: BugId },
    /// A receipt was written.
    Committed { key: RoundKey },
    /// A trial, or a whole bug, cannot go on. This is never the model's failure.
    Halted { bug_id: BugId, trial: Option<TrialKey>, cause: HaltCause, message: String },
    /// A call is about to be made. It counts at this worst case until `Spent` follows.
    Reserved {
        call: String,
        key: RoundKey,
        /// How many of the round's calls were answered before it.
        #[serde(default, skip_serializing_if = "is_zero")]
        step: u32,
        tokens: u64,
        dollars: f64,
    },
    Spent {
        call: String,
        key: RoundKey,
        #[serde(default, skip_serializing_if = "is_zero")]
        step: u32,
        /// The calls that an external agent made beyond its first.
        #[serde(default, skip_serializing_if = "is_zero")]
        further_calls: u32,
        tokens: u64,
        dollars: f64,
    },
    /// The run paused itself.
    Paused { reason: String },
}

fn is_zero(number: &u32) -> bool {
    *number == 0
}

words! {
    HaltCause {
        /// A machine, network or provider failed. A retry resumes the same attempt.
        Error = "error",
        /// The trial reached one of its limits, which ends it.
        Limit = "limit",
        /// The arm needs what this bug cannot give, such as coverage.
        Unavailable = "unavailable",
    }
}
