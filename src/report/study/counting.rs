//! What counts for an arm. Every table, and the cockpit's comparison, goes by these rules.

use crate::board::{Bug, Outcome, Round, Trial, TrialState};
use crate::record::{AttemptProgress, BugId, Origin, Receipt, ReviewStatus};
use crate::review::Reviews;

/// The best that some rounds did for a bug, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Best {
    NotPlausible,
    Incorrect,
    Unsure,
    /// Waits for a verdict, or for a tie-break.
    Open,
    Correct,
}

impl Best {
    pub fn of<'a>(rounds: impl IntoIterator<Item = &'a Round>, bug: &BugId, reviews: &Reviews) -> Self {
        let verdict = |round: &Round| match round.tokens_hash.as_ref().map(|hash| reviews.status(bug, hash)) {
            Some(ReviewStatus::Correct) => Self::Correct,
            Some(ReviewStatus::Incorrect) => Self::Incorrect,
            Some(ReviewStatus::Unsure) => Self::Unsure,
            _ => Self::Open,
        };
        let plausible = rounds.into_iter().filter(|round| round.outcome == Outcome::Plausible);
        plausible.map(verdict).max().unwrap_or(Self::NotPlausible)
    }

    pub fn is_plausible(self) -> bool {
        self != Self::NotPlausible
    }

    /// Plausible, and not judged incorrect.
    pub fn may_be_correct(self) -> bool {
        self > Self::Incorrect
    }

    pub fn is_correct(self) -> bool {
        self == Self::Correct
    }
}

/// Bugs, or samples, by the best of their patches. The last four add up to `plausible`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub tried: usize,
    pub plausible: usize,
    pub correct: usize,
    pub incorrect: usize,
    pub unsure: usize,
    /// Not yet reviewed, or disputed.
    pub open: usize,
}

impl Tally {
    pub fn add(&mut self, best: Best) {
        self.tried += 1;
        self.plausible += usize::from(best.is_plausible());
        match best {
            Best::NotPlausible => {}
            Best::Incorrect => self.incorrect += 1,
            Best::Unsure => self.unsure += 1,
            Best::Open => self.open += 1,
            Best::Correct => self.correct += 1,
        }
    }

    /// The top of the range of `correct`.
    pub fn correct_at_most(&self) -> usize {
        self.plausible - self.incorrect
    }
}

impl FromIterator<Best> for Tally {
    fn from_iter<I: IntoIterator<Item = Best>>(results: I) -> Self {
        let mut tally = Self::default();
        results.into_iter().for_each(|best| tally.add(best));
        tally
    }
}

/// A planned trial's first attempt, up to the first round in which a person had a hand.
pub fn counted(trial: &Trial) -> &[Round] {
    let counts = |round: &&Round| {
        trial.planned && round.attempt == 1 && matches!(round.origin, Origin::Model | Origin::Scripted | Origin::Replay)
    };
    &trial.rounds[..trial.rounds.iter().take_while(counts).count()]
}

/// Whether the receipt is of one of the [`counted`] rounds.
pub fn counts(bug: &Bug, receipt: &Receipt) -> bool {
    let rounds = bug.trial(&receipt.arm, receipt.sample).map_or(&[][..], counted);
    rounds.iter().any(|round| round.attempt == receipt.attempt && round.round == receipt.round)
}

/// Whether no more counted rounds will come. An edit ends them as a miss: were the trial left out
/// instead, editing a hopeless one would improve its arm.
pub fn has_ended(trial: &Trial, max_rounds: u32) -> bool {
    let rounds = counted(trial);
    let first_attempt = AttemptProgress {
        rounds: rounds.last().map_or(0, |last| last.round),
        is_plausible: rounds.last().is_some_and(|last| last.outcome == Outcome::Plausible),
        reached_limit: trial.state == TrialState::Limit,
    };
    let was_taken_over = rounds.len() < trial.rounds.len();
    was_taken_over || first_attempt.end(max_rounds).is_some()
}
