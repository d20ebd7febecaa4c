//! Whether a trial has ended. The engine, the cockpit and the report all ask here.

/// How far a trial's latest attempt has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AttemptProgress {
    /// How many of its rounds have a receipt.
    pub rounds: u32,
    pub is_plausible: bool,
    /// The last thing that the event logs say of it is that it reached a limit of its own.
    pub reached_limit: bool,
}

/// Why a trial has ended. A retry then opens its next attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrialEnd {
    Plausible,
    OutOfRounds,
    Limit,
}

impl AttemptProgress {
    /// `None` while the attempt has a round to come. An error ends no trial.
    pub fn end(self, max_rounds: u32) -> Option<TrialEnd> {
        if self.is_plausible {
            Some(TrialEnd::Plausible)
        } else if self.rounds >= max_rounds {
            Some(TrialEnd::OutOfRounds)
        } else {
            self.reached_limit.then_some(TrialEnd::Limit)
        }
    }
}
