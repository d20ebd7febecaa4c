//! The tables of bugs fixed: by arm, project and bug, between arms, and across samples.

use std::collections::BTreeSet;

use super::comparison::{Comparison, Pair};
use super::counting::{self, Tally};
use super::table::{Cell, Table};
use crate::board::{Board, Bug};
use crate::stats;
use crate::text::count;

pub(super) const VERDICT_COLUMNS: [(&str, &str); 5] = [
    ("plausible", "plausible"),
    ("correct", "correct"),
    ("incorrect", "incorrect"),
    ("unsure", "unsure"),
    ("not_reviewed", "not yet reviewed"),
];

pub(super) fn verdict_cells(tally: &Tally) -> [Cell; 5] {
    let [plausible, incorrect, unsure, open] =
        [tally.plausible, tally.incorrect, tally.unsure, tally.open].map(Cell::Count);
    [plausible, Cell::Range(tally.correct, tally.correct_at_most()), incorrect, unsure, open]
}

fn score_cells<'a>(board: &Board, arm: &str, bugs: impl Iterator<Item = &'a Bug>) -> Vec<Cell> {
    let planned = bugs.filter(|bug| counting::samples(bug, arm).next().is_some());
    let results: Vec<_> = planned.map(|bug| counting::result(board, bug, arm)).collect();
    let tally: Tally = results.iter().flatten().copied().collect();
    let mut cells = vec![Cell::text(arm), Cell::Count(tally.tried)];
    cells.extend(verdict_cells(&tally));
    cells.push(Cell::Count(results.len() - tally.tried));
    cells
}

fn score_columns(first: &[(&'static str, &'static str)]) -> Vec<(&'static str, &'static str)> {
    [first, &[("arm", "arm"), ("tried", "tried")], &VERDICT_COLUMNS, &[("not_finished", "not finished")]].concat()
}

pub(super) fn by_arm(board: &Board) -> Table {
    let mut table = Table::new("arms", "Bugs by arm", &score_columns(&[]));
    let row = |arm| score_cells(board, arm, board.bugs.iter().map(AsRef::as_ref));
    table.rows = counting::arms(board).into_iter().map(row).collect();
    table
        .note("Plausible means only that the tests pass. A bug counts under the best verdict on its patches.")
        .note("Correct ranges from the bugs judged so to those not ruled out. A disputed patch is not yet reviewed.")
}

pub(super) fn by_project(board: &Board) -> Table {
    let mut table = Table::new("projects", "Bugs by project", &score_columns(&[("project", "project")]));
    let planned = board.bugs.iter().filter(|bug| bug.trials.iter().any(|trial| trial.planned));
    for project in planned.map(|bug| bug.id.project()).collect::<BTreeSet<_>>() {
        for arm in counting::arms(board) {
            let bugs = board.bugs.iter().map(AsRef::as_ref).filter(|bug: &&Bug| bug.id.project() == project);
            table.rows.push([vec![Cell::text(project)], score_cells(board, arm, bugs)].concat());
        }
    }
    table
}

pub(super) fn shared(comparison: &Comparison) -> Table {
    let columns = [
        ("arm", "arm"),
        ("bugs", "bugs"),
        ("plausible", "plausible"),
        ("plausible_share", "share"),
        ("plausible_wilson", "95% interval"),
        ("correct", "correct"),
        ("correct_share", "share"),
        ("correct_wilson", "95% interval"),
    ];
    let title = format!("Arms on the {} that all of them finished", count(comparison.bugs, "bug"));
    let mut table = Table::new("shares", title, &columns);
    for (arm, tally) in &comparison.arms {
        let (bugs, least, most) = (tally.tried, tally.correct, tally.correct_at_most());
        let interval = stats::wilson(least, bugs).zip(stats::wilson(most, bugs)).map(|(low, high)| (low.0, high.1));
        table.rows.push(vec![
            Cell::text(arm),
            Cell::Count(bugs),
            Cell::Count(tally.plausible),
            Cell::share(tally.plausible, bugs),
            Cell::ShareRange(stats::wilson(tally.plausible, bugs)),
            Cell::Range(least, most),
            Cell::ShareRange((bugs > 0).then(|| (least as f64 / bugs as f64, most as f64 / bugs as f64))),
            Cell::ShareRange(interval),
        ]);
    }
    table.note("Wilson intervals. Where correct is a range, its interval spans those of both ends.")
}

pub(super) fn pairs(comparison: &Comparison) -> Table {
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
    let mut table = Table::new("pairs", format!("Arm against arm, on {}", count(comparison.bugs, "bug")), &columns);
    for (measure, pairs) in [("plausible", &comparison.plausible), ("correct", &comparison.correct)] {
        table.rows.extend(pairs.iter().map(|pair @ Pair { arms: [a, b], only, .. }| {
            let mut row = Vec::from([measure, a, b].map(Cell::text));
            row.extend(only.map(Cell::Count));
            row.extend([Cell::P(pair.p), Cell::P(pair.p_holm), Cell::Text(pair.conclusion())]);
            row
        }));
    }
    table.notes.extend(comparison.warning());
    let correct = match comparison.correct.len() < comparison.plausible.len() {
        true => "Correct is not tested while reviews are open.",
        false => "Unsure counts as not correct.",
    };
    table
        .note("Exact two-sided McNemar tests at the 5% level, with the bug as the unit and Holm's correction within each measure.")
        .note(correct)
}

pub(super) fn only_one(comparison: &Comparison) -> Table {
    let columns = [("bug_id", "bug"), ("arm", "arm")];
    let mut table = Table::new("only_one", "Bugs with a plausible patch from one arm only", &columns);
    table.rows = comparison.only_one.iter().map(|(bug, arm)| vec![Cell::text(bug), Cell::text(arm)]).collect();
    Table { is_per_bug: true, ..table }
}

/// The usual values of k, up to the number of samples.
fn ks(board: &Board) -> Vec<usize> {
    let samples = board.settings.as_ref().map_or(1, |settings| settings.samples as usize);
    [1, 2, 3, 5, 10, 20, 50, 100].into_iter().filter(|k| *k < samples).chain([samples]).collect()
}

/// The samples of a bug that have ended.
fn sample_tally(board: &Board, bug: &Bug, arm: &str) -> Tally {
    let ended = counting::samples(bug, arm).filter(|trial| counting::has_ended(board, trial));
    ended.map(|trial| counting::best_of(board, bug, counting::counted(trial))).collect()
}

/// The means of pass@k for plausible and for correct.
fn pass_cells(bugs: &[Tally], k: usize) -> [Cell; 2] {
    let mean = |successes: fn(&Tally) -> usize| {
        let sum: Option<f64> = bugs.iter().map(|bug| stats::pass_at_k(bug.tried, successes(bug), k)).sum();
        sum.filter(|_| !bugs.is_empty()).map(|sum| sum / bugs.len() as f64)
    };
    [
        Cell::Share(mean(|bug| bug.plausible)),
        Cell::ShareRange(mean(|bug| bug.correct).zip(mean(Tally::correct_at_most))),
    ]
}

pub(super) fn pass_at_k(board: &Board) -> Table {
    let shared = counting::shared_bugs(board);
    let columns = [("arm", "arm"), ("k", "k"), ("pass_plausible", "plausible"), ("pass_correct", "correct")];
    let mut table = Table::new("pass_at_k", format!("Mean pass@k over {}", count(shared.len(), "bug")), &columns);
    for arm in counting::arms(board) {
        let bugs: Vec<Tally> = shared.iter().map(|(bug, _)| sample_tally(board, bug, arm)).collect();
        let row = |k| [[Cell::text(arm), Cell::Count(k)], pass_cells(&bugs, k)].concat();
        table.rows.extend(ks(board).into_iter().map(row));
    }
    table
        .note("A sample is one whole trial, with all its rounds. Rounds are not samples, since each hears of the last.")
}

pub(super) fn by_bug(board: &Board) -> Table {
    let columns = [
        ("bug_id", "bug"),
        ("arm", "arm"),
        ("samples", "samples"),
        ("plausible", "plausible"),
        ("correct", "correct"),
        ("k", "k"),
        ("pass_plausible", "pass@k plausible"),
        ("pass_correct", "pass@k correct"),
    ];
    let mut table = Table::new("bugs", "Samples and pass@k by bug", &columns);
    let (arms, ks) = (counting::arms(board), ks(board));
    for bug in board.bugs.iter() {
        for arm in arms.iter().filter(|arm| counting::samples(bug, arm).next().is_some()) {
            let tally = sample_tally(board, bug, arm);
            let [plausible, correct, ..] = verdict_cells(&tally);
            let first = [Cell::text(&bug.id), Cell::text(arm), Cell::Count(tally.tried), plausible, correct];
            table.rows.extend(ks.iter().map(|&k| [&first[..], &[Cell::Count(k)], &pass_cells(&[tally], k)].concat()));
        }
    }
    Table { is_per_bug: true, ..table }
        .note("Samples that have ended. pass@k is undefined where there are fewer than k.")
}
