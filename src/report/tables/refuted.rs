//! How many plausible patches have a counterexample. That is counted apart from verdicts, and changes no score.

use std::collections::BTreeMap;

use super::receipts::BugReceipts;
use super::table::{Cell, Table};
use crate::record::{Finding, ReviewStatus};
use crate::report::study::{BugRow, Study};

/// A distinct plausible patch of an arm, from the rounds that count.
pub struct Suspect {
    /// The place of its arm.
    arm: usize,
    was_searched: bool,
    is_refuted: bool,
    status: ReviewStatus,
}

impl Suspect {
    pub fn all_of(study: &Study, bug: &BugRow, receipts: &BugReceipts) -> Vec<Self> {
        let mut suspects = BTreeMap::new();
        for (arm, entry) in bug.entries.iter().enumerate() {
            let plausible = entry.iter().flat_map(|entry| receipts.counted_for(entry)).filter(|it| it.plausible);
            for hash in plausible.filter_map(|receipt| receipt.tokens_hash.as_ref()) {
                suspects.insert((arm, hash), Self::new(study, bug, arm, hash));
            }
        }
        suspects.into_values().collect()
    }

    /// A search in any of the report's experiments holds for all, as a verdict does.
    fn new(study: &Study, bug: &BugRow, arm: usize, hash: &str) -> Self {
        let mut searches = study.boards.iter().filter_map(|board| board.refutations.of(bug.id, hash));
        Self {
            arm,
            is_refuted: searches.clone().any(|search| search.counterexample().is_some()),
            was_searched: searches.any(|it| !matches!(it.finding, Finding::NoKnownFix | Finding::Error { .. })),
            status: study.boards[0].reviews.status(bug.id, hash),
        }
    }
}

/// It has no rows until a patch has been searched.
pub fn table(study: &Study, suspects: &[Suspect]) -> Table {
    let columns = [
        ("plausible_patches", "plausible patches"),
        ("searched", "searched"),
        ("refuted", "refuted"),
        ("refuted_judged_incorrect", "of those, judged incorrect"),
        ("refuted_judged_correct", "judged correct"),
    ];
    let row = |arm: usize| {
        let count = |holds: fn(&Suspect) -> bool| suspects.iter().filter(|it| it.arm == arm && holds(it)).count();
        [
            count(|_| true),
            count(|it| it.was_searched),
            count(|it| it.is_refuted),
            count(|it| it.is_refuted && it.status == ReviewStatus::Incorrect),
            count(|it| it.is_refuted && it.status == ReviewStatus::Correct),
        ]
    };
    let arms = study.arms.iter().enumerate().filter(|_| suspects.iter().any(|it| it.was_searched));
    let rows = arms.map(|(at, arm)| (arm, row(at).map(Cell::Count).into()));
    study
        .arm_table("refuted", "Patches with a counterexample", &columns, rows)
        .note("A counterexample is a test that the developer's fix passes and the patch fails.")
        .note("It is evidence, and no verdict: it changes no other table. Finding none proves nothing.")
}
