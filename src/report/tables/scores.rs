//! The tables of bugs fixed: by arm, by project, and as shares.

use std::collections::BTreeMap;

use super::table::{Cell, Table};
use crate::report::study::counting::Tally;
use crate::report::study::{BugRow, Comparison, Study};
use crate::stats;
use crate::text::count;

pub const VERDICT_COLUMNS: [(&str, &str); 5] = [
    ("plausible", "plausible"),
    ("correct", "correct"),
    ("incorrect", "incorrect"),
    ("unsure", "unsure"),
    ("not_reviewed", "not yet reviewed"),
];

pub fn verdict_cells(tally: &Tally) -> [Cell; 5] {
    [
        Cell::Count(tally.plausible),
        Cell::Range(tally.correct, tally.correct_at_most()),
        Cell::Count(tally.incorrect),
        Cell::Count(tally.unsure),
        Cell::Count(tally.open),
    ]
}

fn score_columns() -> Vec<(&'static str, &'static str)> {
    [&[("tried", "tried")][..], &VERDICT_COLUMNS, &[("not_finished", "not finished")]].concat()
}

/// How the arm at this place did on those of the bugs that it is meant to try.
fn score_cells<'a>(arm: usize, bugs: impl IntoIterator<Item = &'a BugRow<'a>>) -> Vec<Cell> {
    let results: Vec<_> = bugs.into_iter().filter_map(|bug| Some(bug.entries[arm].as_ref()?.result)).collect();
    let tally: Tally = results.iter().flatten().copied().collect();
    let not_finished = results.len() - tally.tried;
    [&[Cell::Count(tally.tried)][..], &verdict_cells(&tally), &[Cell::Count(not_finished)]].concat()
}

pub fn by_arm(study: &Study) -> Table {
    let rows = study.arms.iter().enumerate().map(|(at, arm)| (arm, score_cells(at, &study.bugs)));
    study
        .arm_table("arms", "Bugs by arm", &score_columns(), rows)
        .note("Plausible means only that the tests pass. A bug counts under the best verdict on its patches.")
        .note("Correct ranges from the bugs judged so to those not ruled out. A disputed patch is not yet reviewed.")
        .note_if_any(study.tools_note())
}

pub fn by_project(study: &Study) -> Table {
    let mut projects: BTreeMap<&str, Vec<&BugRow>> = BTreeMap::new();
    for bug in study.bugs.iter().filter(|bug| bug.entries.iter().any(Option::is_some)) {
        projects.entry(bug.id.project()).or_default().push(bug);
    }

    let mut rows = Vec::new();
    for (project, bugs) in projects {
        for (at, arm) in study.arms.iter().enumerate() {
            let names = vec![Cell::text(project), study.arm_cell(arm)];
            rows.push([names, score_cells(at, bugs.iter().copied())].concat());
        }
    }
    let columns = [vec![("project", "project"), ("arm", "arm")], score_columns()].concat();
    Table::new("projects", "Bugs by project", &columns, rows)
}

pub fn shares(study: &Study, comparison: &Comparison) -> Table {
    let columns = [
        ("bugs", "bugs"),
        ("plausible", "plausible"),
        ("plausible_share", "share"),
        ("plausible_wilson", "95% interval"),
        ("correct", "correct"),
        ("correct_share", "share"),
        ("correct_wilson", "95% interval"),
    ];
    let rows = study.arms.iter().zip(comparison.arms.iter().map(|(_, tally)| share_cells(tally)));
    let title = format!("Arms on the {} that all of them finished", count(comparison.bugs, "bug"));
    study
        .arm_table("shares", title, &columns, rows)
        .on_shared_bugs(comparison.bugs)
        .note("Wilson intervals. Where correct is a range, its interval spans those of both ends.")
}

fn share_cells(tally: &Tally) -> Vec<Cell> {
    let bugs = tally.tried;
    let least = tally.correct;
    let most = tally.correct_at_most();
    let lowest = stats::wilson(least, bugs).map(|(low, _)| low);
    let highest = stats::wilson(most, bugs).map(|(_, high)| high);
    vec![
        Cell::Count(bugs),
        Cell::Count(tally.plausible),
        Cell::share(tally.plausible, bugs),
        Cell::ShareRange(stats::wilson(tally.plausible, bugs)),
        Cell::Range(least, most),
        Cell::ShareRange((bugs > 0).then(|| (least as f64 / bugs as f64, most as f64 / bugs as f64))),
        Cell::ShareRange(lowest.zip(highest)),
    ]
}
