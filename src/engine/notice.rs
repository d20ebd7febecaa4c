//! What an engine tells the command that started it.

use jiff::Timestamp;

use crate::record::{BugId, BugRecord, HaltCause, Receipt, Refutation, RoundKey, RungRecord};

pub type Listener<'a> = &'a (dyn Fn(Notice) + Sync);

pub enum Notice<'a> {
    /// `reason` follows "waiting for".
    Waiting {
        bug: &'a BugId,
        reason: &'a str,
    },
    Preparing(&'a BugId),
    Prepared(&'a BugRecord),
    /// A call waits before its next try.
    Backoff {
        key: &'a RoundKey,
        until: Timestamp,
        reason: &'a str,
    },
    /// A round of a trial, or a patch from the user's editor, has its receipt.
    Committed(&'a Receipt),
    /// A given patch has its receipt. `position` is its place among its bug's.
    Judged {
        position: usize,
        receipt: &'a Receipt,
    },
    /// The patch of this round has climbed again.
    Revalidated {
        key: &'a RoundKey,
        rungs: &'a [RungRecord],
    },
    /// The search for a counterexample to this round's patch has ended, with one or without.
    Searched {
        key: &'a RoundKey,
        refutation: &'a Refutation,
    },
    /// A trial has no more rounds to come in this run.
    TrialOver,
    /// `subject` is a bug or a trial.
    Halted {
        subject: String,
        cause: HaltCause,
        message: &'a str,
    },
    Paused,
}
