//! What weakens an outcome: tests that were excused, and tests that were flaky.

use crate::record::{Receipt, TestId};
use crate::text;
use crate::tui::doc::Row;
use crate::tui::style::Ink;

/// So many names are listed in a warning; the receipt pane has them all.
const MOST_NAMES: usize = 20;

fn names(tests: &[TestId]) -> String {
    let listed: Vec<&str> = tests.iter().take(MOST_NAMES).map(TestId::short).collect();
    match tests.len() - listed.len() {
        0 => listed.join(", "),
        more => format!("{}, and {more} more", listed.join(", ")),
    }
}

/// What a reader of this outcome must not miss.
pub fn warnings(receipt: &Receipt) -> Vec<Row> {
    let mut warnings = Vec::new();
    if !receipt.excused_covering.is_empty() {
        let tests = text::count(receipt.excused_covering.len(), "excused test");
        warnings.push(format!("The changed lines are run by {tests}: {}", names(&receipt.excused_covering)));
    }
    if !receipt.flaky_tests.is_empty() {
        let label = if receipt.plausible { "Flaky" } else { "Flaky, so no clean pass" };
        warnings.push(format!("{label}. Failed in some runs only: {}", names(&receipt.flaky_tests)));
    }
    warnings.into_iter().map(|warning| Row::of(warning, Ink::Warn)).collect()
}

/// The number and the names of the excused tests, if there are any.
pub fn excused(tests: &[TestId]) -> Option<Row> {
    let count = Row::of(format!("{} excused", text::count(tests.len(), "test")), Ink::Warn);
    (!tests.is_empty()).then(|| count.with(", failing on the fix too: ", Ink::Dim).with(names(tests), Ink::Text))
}

/// The outcome in a few words, such as `plausible, 2 excused` or `full fail, flaky`.
pub fn outcome(receipt: &Receipt) -> String {
    let mut words = vec![receipt.outcome()];
    if !receipt.flaky_tests.is_empty() {
        words.push("flaky".to_owned());
    }
    if !receipt.environment_failures.is_empty() {
        words.push(format!("{} excused", receipt.environment_failures.len()));
    }
    words.join(", ")
}
