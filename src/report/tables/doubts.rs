//! Where the tests leave an outcome in doubt: those that are excused, and those that are flaky.

use std::collections::BTreeSet;

use super::receipts::BugReceipts;
use super::table::{Cell, Table};
use crate::record::{BugId, Receipt, RoundKey, TestId};
use crate::report::study::{BugRow, Study};
use crate::text::count;

/// The tests of one bug that fail on the fixed version too, and so count against no patch.
pub struct Excused {
    bug: BugId,
    tests: BTreeSet<TestId>,
    /// Those of them that run a line which a plausible patch changed.
    covering: BTreeSet<TestId>,
    /// How many distinct plausible patches have such a line.
    covered_patches: usize,
}

impl Excused {
    /// `None` where no test is excused.
    pub fn of(bug: &BugRow, receipts: &BugReceipts) -> Option<Self> {
        let by_controls = receipts.records.iter().flat_map(|record| &record.environment_failures);
        let by_rounds = receipts.all().flat_map(|(_, receipt)| &receipt.environment_failures);
        let tests: BTreeSet<&TestId> = by_controls.chain(by_rounds).collect();

        let all = receipts.all().map(|(_, receipt)| receipt);
        let covered: Vec<&Receipt> = all.filter(|one| one.plausible && !one.excused_covering.is_empty()).collect();
        (!tests.is_empty()).then(|| Self {
            bug: bug.id.clone(),
            tests: tests.into_iter().cloned().collect(),
            covering: covered.iter().flat_map(|receipt| receipt.excused_covering.clone()).collect(),
            covered_patches: covered.iter().map(|receipt| &receipt.tokens_hash).collect::<BTreeSet<_>>().len(),
        })
    }
}

pub fn excused_table(bugs: &[Excused]) -> Table {
    let columns =
        [("bug_id", "bug"), ("excused", "excused"), ("covered_patches", "patches in doubt"), ("tests", "tests")];
    let row = |excused: &Excused| {
        // The tests that matter come first, since a long cell is cut off.
        let covering = excused.covering.iter().map(|test| format!("{test} (!)"));
        let others = excused.tests.difference(&excused.covering).map(TestId::to_string);
        vec![
            Cell::text(&excused.bug),
            Cell::Count(excused.tests.len()),
            Cell::Count(excused.covered_patches),
            Cell::Text(covering.chain(others).collect::<Vec<_>>().join(", ")),
        ]
    };
    Table::new("excused", "Excused tests", &columns, bugs.iter().map(row).collect())
        .note("They fail on the developer's fix too, and count against no patch.")
        .note("A plausible patch is in doubt if such a test, marked (!), runs a line that it changed.")
}

/// A round that is not plausible, and in which some tests failed in some runs only.
pub struct FlakyRound {
    /// With the arm as the report calls it.
    key: RoundKey,
    tests: Vec<TestId>,
}

pub fn is_lost_to_flakiness(receipt: &Receipt) -> bool {
    !receipt.plausible && !receipt.flaky_tests.is_empty()
}

impl FlakyRound {
    pub fn all_of(study: &Study, receipts: &BugReceipts) -> Vec<Self> {
        let round = |(experiment, receipt): (usize, &Receipt)| Self {
            key: RoundKey { arm: study.arm_name(experiment, &receipt.arm), ..receipt.key() },
            tests: receipt.flaky_tests.clone(),
        };
        receipts.all().filter(|(_, receipt)| is_lost_to_flakiness(receipt)).map(round).collect()
    }
}

pub fn flaky_table(rounds: &[FlakyRound]) -> Table {
    let columns = [
        ("bug_id", "bug"),
        ("arm", "arm"),
        ("sample", "sample"),
        ("attempt", "attempt"),
        ("round", "round"),
        ("tests", "flaky tests"),
    ];
    let row = |FlakyRound { key, tests }: &FlakyRound| {
        let mut row = vec![Cell::text(&key.bug_id), Cell::text(&key.arm)];
        row.extend([key.sample, key.attempt, key.round].map(|number| Cell::Count(number as usize)));
        row.push(Cell::Text(tests.iter().map(TestId::as_str).collect::<Vec<_>>().join(", ")));
        row
    };
    Table::new("flaky", "Rounds lost with flaky tests", &columns, rounds.iter().map(row).collect())
        .note("These tests failed in some runs of the patch only.")
        .note("The round is not plausible, perhaps through no fault of the model.")
}

/// What a reader must know at once.
pub fn warnings(excused: &[Excused], flaky: &[FlakyRound]) -> Vec<String> {
    let mut warnings = Vec::new();
    if !excused.is_empty() {
        let tests = excused.iter().map(|bug| bug.tests.len()).sum();
        let doubt = match excused.iter().map(|bug| bug.covered_patches).sum() {
            0 => String::new(),
            1 => " Warning: 1 plausible patch changes a line that such a test runs.".to_owned(),
            patches => format!(" Warning: {patches} plausible patches change a line that such a test runs."),
        };
        warnings.push(format!("Excused: {} of {}.{doubt}", count(tests, "test"), count(excused.len(), "bug")));
    }
    if !flaky.is_empty() {
        let rounds = count(flaky.len(), "round");
        warnings
            .push(format!("Flaky: {rounds} failed tests in some runs only, perhaps through no fault of the model."));
    }
    warnings
}
