//! The manifest's filter, such as `lang plausible`: a bug stays if every word holds for it.

use std::collections::HashMap;

use crate::board::{Board, Trial, TrialState};
use crate::record::{BugId, ReviewStatus};
use crate::report::Comparison;
use crate::review::Reviews;

pub const HELP: [(&str, &str); 7] = [
    ("lang, lang-1", "part of a bug's name; a whole name matches that bug alone"),
    ("plausible, failed", "a trial is plausible, or finished without being so"),
    ("error, running, …", "a trial's state: also pending, finished, limit, unavailable, unreproducible"),
    ("queued, correct, …", "a patch's review: also incorrect, unsure, disputed"),
    ("only", "all arms have finished, and only one is plausible"),
    ("ochiai", "an arm's name: the other words then look at that arm alone"),
    ("-word", "the word must not hold"),
];

enum Test {
    Name(String),
    Bug(usize),
    Plausible,
    Failed,
    /// The one arm that fixed each such bug.
    Only(HashMap<BugId, String>),
    State(TrialState),
    Review(ReviewStatus),
}

pub struct Filter<'a> {
    board: &'a Board,
    reviews: &'a Reviews,
    reviewer: &'a str,
    arms: Vec<&'a str>,
    /// Each with whether it must hold.
    tests: Vec<(Test, bool)>,
}

impl<'a> Filter<'a> {
    pub fn new(text: &str, board: &'a Board, reviews: &'a Reviews, reviewer: &'a str) -> Self {
        let mut filter = Self { board, reviews, reviewer, arms: Vec::new(), tests: Vec::new() };
        for word in text.to_lowercase().split_whitespace().filter(|word| *word != "-") {
            let (word, wanted) = word.strip_prefix('-').map_or((word, true), |word| (word, false));
            if let Some(arm) = board.arms.iter().find(|arm| wanted && arm.eq_ignore_ascii_case(word)) {
                filter.arms.push(arm);
                continue;
            }
            let value = || serde_json::Value::from(word);
            let bug = || board.bugs.iter().position(|bug| bug.id.as_str().eq_ignore_ascii_case(word));
            let test = match word {
                "plausible" => Test::Plausible,
                "failed" => Test::Failed,
                "only" => Test::Only(Comparison::of(board).only_one.into_iter().collect()),
                _ => (serde_json::from_value(value()).map(Test::State).ok())
                    .or_else(|| serde_json::from_value(value()).map(Test::Review).ok())
                    .or_else(|| bug().map(Test::Bug))
                    .unwrap_or_else(|| Test::Name(word.to_owned())),
            };
            filter.tests.push((test, wanted));
        }
        filter
    }

    /// `at` is the bug's position on the board.
    pub fn keeps(&self, at: usize) -> bool {
        let bug = &self.board.bugs[at];
        let trials =
            || bug.trials.iter().filter(|trial| self.arms.is_empty() || self.arms.contains(&trial.arm.as_str()));
        let holds = |test: &Test| match test {
            Test::Name(part) => bug.id.as_str().to_lowercase().contains(part),
            Test::Bug(position) => *position == at,
            Test::Plausible => trials().any(Trial::is_plausible),
            Test::Failed => trials().any(|trial| trial.state == TrialState::Finished && !trial.is_plausible()),
            Test::Only(fixers) => fixers.get(&bug.id).is_some_and(|arm| trials().any(|trial| trial.arm == *arm)),
            Test::State(state) => trials().any(|trial| self.board.state(bug, trial) == *state),
            Test::Review(status) => {
                let mut hashes =
                    trials().flat_map(|trial| &trial.rounds).filter_map(|round| round.tokens_hash.as_ref());
                hashes.any(|hash| self.reviews.status_for(self.reviewer, &bug.id, hash) == *status)
            }
        };
        (self.arms.is_empty() || trials().next().is_some())
            && self.tests.iter().all(|(test, wanted)| holds(test) == *wanted)
    }
}
