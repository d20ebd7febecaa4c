//! The tables that set arm against arm.

use super::table::{Cell, Table};
use crate::report::study::{Comparison, Pair, Study};
use crate::text::count;

/// `named` is how many pairs the user chose; 0 where all are tested.
pub fn table(study: &Study, comparison: &Comparison, named: usize) -> Table {
    let columns = [
        ("measure", "measure"),
        ("arm_a", "arm A"),
        ("arm_b", "arm B"),
        ("only_a", "only A"),
        ("only_b", "only B"),
        ("p", "p"),
        ("p_holm", "p (Holm)"),
        ("conclusion", "conclusion"),
    ];
    let row = |measure: &str, pair: &Pair| {
        let mut row = vec![Cell::text(measure)];
        row.extend(pair.arms.iter().map(|arm| study.arm_cell_named(arm)));
        row.extend(pair.only.map(Cell::Count));
        row.extend([Cell::P(pair.p), Cell::P(pair.p_holm), Cell::Text(pair.conclusion())]);
        row
    };
    let plausible = comparison.plausible.iter().map(|pair| row("plausible", pair));
    let correct = comparison.correct.iter().map(|pair| row("correct", pair));

    let on_correct = if comparison.correct.len() < comparison.plausible.len() {
        "Correct is not tested while reviews are open."
    } else {
        "Unsure counts as not correct."
    };
    let title = format!("Arm against arm, on {}", count(comparison.bugs, "bug"));
    Table::new("pairs", title, &columns, plausible.chain(correct).collect())
        .on_shared_bugs(comparison.bugs)
        .note_if_any(comparison.warning())
        .note(
            "Exact two-sided McNemar tests at the 5% level, with the bug as the unit and Holm's correction within \
             each measure.",
        )
        .note_if_any((named > 0).then(|| format!("The correction covers only the {} named.", count(named, "pair"))))
        .note(on_correct)
}

pub fn only_one(study: &Study, comparison: &Comparison) -> Table {
    let rows = comparison.only_one.iter().map(|(bug, arm)| vec![Cell::text(bug), study.arm_cell_named(arm)]);
    let columns = [("bug_id", "bug"), ("arm", "arm")];
    Table::new("only_one", "Bugs with a plausible patch from one arm only", &columns, rows.collect()).per_bug()
}
