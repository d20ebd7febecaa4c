//! One trial on the board: its rounds, and the state that they leave it in.

use super::round::{Outcome, Round};
use crate::record::{AttemptProgress, HaltCause, Origin, TrialEnd, words};

words! {
    TrialState {
        Pending = "pending",
        Running = "running",
        /// Its latest attempt has a plausible round, or has used all its rounds.
        Finished = "finished",
        Error = "error",
        Limit = "limit",
        Unavailable = "unavailable",
        Unreproducible = "unreproducible",
    }
}

impl From<HaltCause> for TrialState {
    fn from(cause: HaltCause) -> Self {
        match cause {
            HaltCause::Error => Self::Error,
            HaltCause::Limit => Self::Limit,
            HaltCause::Unavailable => Self::Unavailable,
        }
    }
}

/// Why a trial, or a bug's preparation, could not go on.
#[derive(Clone, Debug, PartialEq)]
pub struct Halt {
    pub cause: HaltCause,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub arm: String,
    pub sample: u32,
    /// Whether the settings ask for it, as opposed to a hand-written or imported patch.
    pub planned: bool,
    /// By attempt, then round.
    pub rounds: Vec<Round>,
    pub halt: Option<Halt>,
    /// Never `Running`, which only `Board::state` can tell.
    pub state: TrialState,
}

impl Trial {
    pub(super) fn new(arm: &str, sample: u32) -> Self {
        Self { arm: arm.to_owned(), sample, planned: false, rounds: Vec::new(), halt: None, state: TrialState::Pending }
    }

    /// The rounds of the latest attempt.
    pub fn latest(&self) -> &[Round] {
        let attempt = self.rounds.last().map_or(1, |round| round.attempt);
        &self.rounds[self.rounds.partition_point(|round| round.attempt < attempt)..]
    }

    pub fn is_plausible(&self) -> bool {
        self.rounds.iter().any(|round| round.outcome == Outcome::Plausible)
    }

    /// Plausible at the first attempt, with no help from a person: what counts for its arm.
    pub fn is_plausible_unaided(&self) -> bool {
        let mut unaided = self.rounds.iter().take_while(|round| round.attempt == 1 && round.origin != Origin::Edited);
        unaided.any(|round| round.outcome == Outcome::Plausible)
    }

    /// How far its latest attempt has come.
    pub fn progress(&self) -> AttemptProgress {
        let last = self.rounds.last();
        AttemptProgress {
            rounds: last.map_or(0, |round| round.round),
            is_plausible: last.is_some_and(|round| round.outcome == Outcome::Plausible),
            reached_limit: self.halt.as_ref().is_some_and(|halt| halt.cause == HaltCause::Limit),
        }
    }

    /// The state that its own rounds and events give it; `None` while it has a round to come.
    pub(super) fn own_state(&self, max_rounds: u32) -> Option<TrialState> {
        // A retry that fails before its first receipt is an error, though the attempt before it has ended.
        if let Some(halt) = self.halt.as_ref().filter(|halt| halt.cause != HaltCause::Limit) {
            return Some(halt.cause.into());
        }
        let allowed_rounds = if self.planned { max_rounds } else { 1 };
        self.progress().end(allowed_rounds).map(|end| match end {
            TrialEnd::Plausible | TrialEnd::OutOfRounds => TrialState::Finished,
            TrialEnd::Limit => TrialState::Limit,
        })
    }
}
