//! What counts for an arm. Every table, and the cockpit's comparison, goes by these rules.

use crate::board::{Board, Bug, Outcome, Round, Trial, TrialState};
use crate::record::{Origin, Receipt, ReviewStatus};

/// The best that some rounds did for a bug, worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Best {
    NotPlausible,
    Incorrect,
    Unsure,
    /// Waits for a verdict, or for a tie-break.
    Open,
    Correct,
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
    pub(super) fn add(&mut self, best: Best) {
        self.tried += 1;
        self.plausible += usize::from(best != Best::NotPlausible);
        self.correct += usize::from(best == Best::Correct);
        self.incorrect += usize::from(best == Best::Incorrect);
        self.unsure += usize::from(best == Best::Unsure);
        self.open += usize::from(best == Best::Open);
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

/// The arms that the settings name, and that call a model.
pub(super) fn arms(board: &Board) -> Vec<&str> {
    let settings = board.settings.iter();
    settings.flat_map(|s| s.arms.iter().filter(|arm| s.model_of(arm).is_some())).map(String::as_str).collect()
}

/// A trial's first attempt, up to the first round in which a person had a hand.
pub(super) fn counted(trial: &Trial) -> &[Round] {
    let counts = |round: &&Round| {
        trial.planned && round.attempt == 1 && matches!(round.origin, Origin::Model | Origin::Scripted | Origin::Replay)
    };
    &trial.rounds[..trial.rounds.iter().take_while(counts).count()]
}

/// Whether the receipt is of one of the [`counted`] rounds.
pub(super) fn counts(bug: &Bug, receipt: &Receipt) -> bool {
    let rounds = bug.trial(&receipt.arm, receipt.sample).map_or(&[][..], counted);
    rounds.iter().any(|round| (round.attempt, round.round) == (receipt.attempt, receipt.round))
}

/// Whether no more counted rounds will come. An edit ends them as a miss: were the trial left out
/// instead, editing a hopeless one would improve its arm.
pub(super) fn has_ended(board: &Board, trial: &Trial) -> bool {
    let max_rounds = board.settings.as_ref().map_or(0, |settings| settings.max_rounds);
    // Not the trial's state, which is that of its latest attempt.
    let is_over =
        counted(trial).last().is_some_and(|last| last.outcome == Outcome::Plausible || last.round >= max_rounds);
    let was_taken_over = counted(trial).len() < trial.rounds.len();
    trial.planned && (is_over || was_taken_over || trial.state == TrialState::Limit)
}

pub(super) fn best_of<'a>(board: &Board, bug: &Bug, rounds: impl IntoIterator<Item = &'a Round>) -> Best {
    let plausible = rounds.into_iter().filter(|round| round.outcome == Outcome::Plausible);
    let verdicts = plausible.map(|round| match round.tokens_hash.as_ref().map(|h| board.reviews.status(&bug.id, h)) {
        Some(ReviewStatus::Correct) => Best::Correct,
        Some(ReviewStatus::Incorrect) => Best::Incorrect,
        Some(ReviewStatus::Unsure) => Best::Unsure,
        _ => Best::Open,
    });
    verdicts.max().unwrap_or(Best::NotPlausible)
}

pub(super) fn samples<'a>(bug: &'a Bug, arm: &str) -> impl Iterator<Item = &'a Trial> + Clone + use<'a> {
    bug.arm(arm).iter().filter(|trial| trial.planned)
}

/// `None` until each of the arm's samples of the bug has ended.
pub(super) fn result(board: &Board, bug: &Bug, arm: &str) -> Option<Best> {
    let trials = samples(bug, arm);
    let is_finished = trials.clone().next().is_some() && trials.clone().all(|trial| has_ended(board, trial));
    is_finished.then(|| best_of(board, bug, trials.flat_map(counted)))
}

/// The bugs that every arm finished, each with the arms' results.
pub(super) fn shared_bugs(board: &Board) -> Vec<(&Bug, Vec<Best>)> {
    let arms = arms(board);
    let results = |bug: &Bug| arms.iter().map(|arm| result(board, bug, arm)).collect::<Option<Vec<Best>>>();
    board.bugs.iter().filter(|_| !arms.is_empty()).filter_map(|bug| Some((bug.as_ref(), results(bug)?))).collect()
}
