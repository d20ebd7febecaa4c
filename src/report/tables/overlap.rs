//! How far the arms fix the same bugs, and which only one of them fixes.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::table::{Cell, Table};
use crate::report::study::Study;
use crate::report::study::counting::Best;
use crate::text::count;

pub struct Overlap {
    /// For each shared bug, the result of each arm. Empty where there is no other arm to overlap with.
    results: Vec<Vec<Best>>,
}

/// The bugs for which exactly these arms have a plausible patch.
pub struct Combination {
    /// The arms' places.
    pub arms: Vec<usize>,
    pub bugs: usize,
}

impl Overlap {
    pub fn of(study: &Study) -> Self {
        let shared = study.shared_bugs().into_iter().filter(|_| study.arms.len() > 1);
        Self { results: shared.map(|(_, results)| results).collect() }
    }

    /// Single arms first, and then the largest first.
    pub fn combinations(&self) -> Vec<Combination> {
        let mut counts: BTreeMap<Vec<usize>, usize> = BTreeMap::new();
        for results in &self.results {
            let fixers: Vec<usize> = (0..results.len()).filter(|&at| results[at].is_plausible()).collect();
            if !fixers.is_empty() {
                *counts.entry(fixers).or_default() += 1;
            }
        }
        let mut combinations: Vec<_> = counts.into_iter().map(|(arms, bugs)| Combination { arms, bugs }).collect();
        combinations.sort_by_key(|combination| (combination.arms.len() > 1, Reverse(combination.bugs)));
        combinations
    }

    pub fn table(&self, study: &Study) -> Table {
        let columns = [
            ("plausible", "plausible"),
            ("only_plausible", "only this one"),
            ("correct", "correct"),
            ("only_correct", "only this one"),
        ];
        let cells = |arm: usize| {
            // A bug is surely this arm's alone once no other may be correct, and may be so until another is.
            let surely_alone = self.alone(arm, Best::is_correct, Best::may_be_correct);
            let maybe_alone = self.alone(arm, Best::may_be_correct, Best::is_correct);
            vec![
                Cell::Count(self.fixed(arm, Best::is_plausible)),
                Cell::Count(self.alone(arm, Best::is_plausible, Best::is_plausible)),
                Cell::Range(self.fixed(arm, Best::is_correct), self.fixed(arm, Best::may_be_correct)),
                Cell::Range(surely_alone, maybe_alone),
            ]
        };
        let arms = study.arms.iter().enumerate().filter(|_| !self.results.is_empty());
        let rows = arms.map(|(at, arm)| (arm, cells(at)));

        let by_any = self.results.iter().filter(|results| results.iter().any(|best| best.is_plausible())).count();
        let by_all = self.results.iter().filter(|results| results.iter().all(|best| best.is_plausible())).count();
        let title = format!("Overlap, on {}", count(self.results.len(), "bug"));
        study
            .arm_table("overlap", title, &columns, rows)
            .note(format!("Bugs with a plausible patch from at least one row: {by_any}; from every row: {by_all}."))
    }

    fn fixed(&self, arm: usize, is_fixed: fn(Best) -> bool) -> usize {
        self.results.iter().filter(|results| is_fixed(results[arm])).count()
    }

    /// The bugs that this arm fixed by one measure, and no other arm by another.
    fn alone(&self, arm: usize, own: fn(Best) -> bool, others: fn(Best) -> bool) -> usize {
        let has_rival = |results: &[Best]| results.iter().enumerate().any(|(at, best)| at != arm && others(*best));
        self.results.iter().filter(|results| own(results[arm]) && !has_rival(results)).count()
    }
}
