//! The filter of the manifest and the review queue, such as `lang plausible`: every word must hold.

use std::collections::HashMap;

use serde::de::DeserializeOwned;

use crate::board::{Board, Bug, Trial, TrialState};
use crate::record::{BugId, ReviewStatus};
use crate::report::Comparison;
use crate::review::{Candidate, Reviews};

enum Test {
    NamePart(String),
    Bug(BugId),
    Plausible,
    Refuted,
    Failed,
    /// The one arm that fixed each such bug.
    Only(HashMap<BugId, String>),
    State(TrialState),
    Review(ReviewStatus),
}

impl Test {
    fn parse(word: &str, board: &Board) -> Self {
        let bug = || board.bugs.iter().find(|bug| bug.id.as_str().eq_ignore_ascii_case(word));
        match word {
            "plausible" => Self::Plausible,
            "refuted" => Self::Refuted,
            "failed" => Self::Failed,
            "only" => Self::Only(Comparison::of(board).only_one.into_iter().collect()),
            _ => (spelled(word).map(Self::State))
                .or_else(|| spelled(word).map(Self::Review))
                .or_else(|| bug().map(|bug| Self::Bug(bug.id.clone())))
                .unwrap_or_else(|| Self::NamePart(word.to_owned())),
        }
    }
}

/// The variant of an enum of words that is spelled so.
fn spelled<T: DeserializeOwned>(word: &str) -> Option<T> {
    serde_json::from_value(word.into()).ok()
}

pub struct Filter<'a> {
    board: &'a Board,
    reviews: &'a Reviews,
    reviewer: &'a str,
    /// The tests look at these arms alone, if there are any.
    arms: Vec<&'a str>,
    required: Vec<Test>,
    forbidden: Vec<Test>,
}

impl<'a> Filter<'a> {
    pub fn new(text: &str, board: &'a Board, reviews: &'a Reviews, reviewer: &'a str) -> Self {
        let mut filter =
            Self { board, reviews, reviewer, arms: Vec::new(), required: Vec::new(), forbidden: Vec::new() };
        for word in text.to_lowercase().split_whitespace().filter(|word| *word != "-") {
            if let Some(word) = word.strip_prefix('-') {
                filter.forbidden.push(Test::parse(word, board));
            } else if let Some(arm) = board.arms.iter().find(|arm| arm.eq_ignore_ascii_case(word)) {
                filter.arms.push(arm);
            } else {
                filter.required.push(Test::parse(word, board));
            }
        }
        filter
    }

    pub fn names_an_arm(&self) -> bool {
        !self.arms.is_empty()
    }

    fn is_empty(&self) -> bool {
        self.arms.is_empty() && self.required.is_empty() && self.forbidden.is_empty()
    }

    pub fn keeps_bug(&self, bug: &Bug) -> bool {
        self.is_empty() || self.keeps(bug, bug.trials.iter(), |_| true)
    }

    /// The words look at the trials that gave this patch, and at its review.
    pub fn keeps_candidate(&self, candidate: &Candidate) -> bool {
        let keeps_in = |bug: &Bug| {
            let trials = candidate.rounds.iter().filter_map(|key| bug.trial(&key.arm, key.sample));
            self.keeps(bug, trials, |hash| hash == candidate.tokens_hash)
        };
        self.is_empty() || self.board.bug(&candidate.bug_id).is_some_and(keeps_in)
    }

    /// `is_meant` says of a hash of tokens whether that patch's review counts.
    fn keeps<'t>(&self, bug: &Bug, trials: impl Iterator<Item = &'t Trial>, is_meant: impl Fn(&str) -> bool) -> bool {
        let trials: Vec<&Trial> =
            trials.filter(|trial| self.arms.is_empty() || self.arms.contains(&trial.arm.as_str())).collect();
        let any_trial = |holds: &dyn Fn(&Trial) -> bool| trials.iter().any(|trial| holds(trial));

        let any_patch = |holds: &dyn Fn(&str) -> bool| {
            let rounds = trials.iter().flat_map(|trial| &trial.rounds);
            rounds.filter_map(|round| round.tokens_hash.as_deref()).any(|hash| is_meant(hash) && holds(hash))
        };

        let holds = |test: &Test| match test {
            Test::NamePart(part) => bug.id.as_str().to_lowercase().contains(part),
            Test::Bug(id) => *id == bug.id,
            Test::Plausible => any_trial(&Trial::is_plausible),
            Test::Failed => any_trial(&|trial| trial.state == TrialState::Finished && !trial.is_plausible()),
            Test::Only(fixers) => any_trial(&|trial| fixers.get(&bug.id) == Some(&trial.arm)),
            Test::State(state) => any_trial(&|trial| self.board.state(bug, trial) == *state),
            Test::Review(status) => any_patch(&|hash| self.reviews.status_for(self.reviewer, &bug.id, hash) == *status),
            Test::Refuted => any_patch(&|hash| self.board.refutations.counterexample(&bug.id, hash).is_some()),
        };
        (self.arms.is_empty() || !trials.is_empty())
            && self.required.iter().all(holds)
            && !self.forbidden.iter().any(holds)
    }
}
