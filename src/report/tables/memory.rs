//! Three checks of whether a model remembers its bugs: by their dates, by the words of its patches, and by a disguise.

use super::receipts::BugReceipts;
use super::table::{Cell, Table};
use crate::config::Settings;
use crate::record::{BugId, Day};
use crate::report::study::{Arm, Best, BugRow, Study, Tally};
use crate::stats;

const PERIODS: [&str; 3] = ["before", "after", "undated"];

type IsFixed = fn(Best) -> bool;
const MEASURES: [(&str, IsFixed); 2] = [("plausible", Best::is_plausible), ("correct", Best::is_correct)];

/// What one bug's records say.
pub struct BugMemory {
    bug: BugId,
    date: Option<Day>,
    /// The place of an arm, and the wording in its plausible patches that it was never shown.
    recalled: Vec<(usize, Vec<String>)>,
}

impl BugMemory {
    pub fn of(study: &Study, bug: &BugRow, receipts: &BugReceipts) -> Self {
        let of_arm = |(at, _): (usize, &Arm)| {
            let counted = bug.entries[at].iter().flat_map(|entry| receipts.counted_for(entry));
            let mut marks: Vec<String> = counted.filter(|it| it.plausible).flat_map(|it| it.recalled.clone()).collect();
            marks.sort();
            marks.dedup();
            (!marks.is_empty()).then_some((at, marks))
        };
        let date = receipts.records.iter().find_map(|record| record.date);
        Self { bug: bug.id.clone(), date, recalled: study.model_arms().filter_map(of_arm).collect() }
    }
}

/// Those of the three tables that have something to say.
pub fn tables(study: &Study, bugs: &[BugMemory]) -> Vec<Table> {
    [cutoff(study, bugs), recalled(study, bugs), disguise(study)]
        .into_iter()
        .filter(|table| !table.rows.is_empty())
        .collect()
}

fn settings_of<'a>(study: &Study<'a>, arm: &Arm) -> Option<&'a Settings> {
    study.boards[*arm.experiments.first()?].settings.as_deref()
}

fn cutoff(study: &Study, bugs: &[BugMemory]) -> Table {
    let shared = study.shared_bugs();
    let date_of = |row: &BugRow| bugs.iter().find(|bug| bug.bug == *row.id)?.date;
    let mut rows = Vec::new();
    for (at, arm) in study.model_arms() {
        let Some(cutoff) = settings_of(study, arm).and_then(|it| it.model_of(&arm.own_name)?.training_cutoff) else {
            continue;
        };
        let period_of =
            |row: &BugRow| date_of(row).map_or("undated", |date| if date <= cutoff { "before" } else { "after" });
        for period in PERIODS {
            let tally: Tally =
                shared.iter().filter(|(row, _)| period_of(row) == period).map(|(_, best)| best[at]).collect();
            let cells = vec![
                Cell::text(cutoff),
                Cell::text(period),
                Cell::Count(tally.tried),
                Cell::Count(tally.plausible),
                Cell::share(tally.plausible, tally.tried),
                Cell::Range(tally.correct, tally.correct_at_most()),
            ];
            rows.extend((tally.tried > 0 || period != "undated").then_some((arm, cells)));
        }
    }
    let columns = [
        ("training_cutoff", "cut-off"),
        ("fixed", "fixed"),
        ("bugs", "bugs"),
        ("plausible", "plausible"),
        ("plausible_share", "share"),
        ("correct", "correct"),
    ];
    study
        .arm_table("cutoff", "Before and after the training cut-off", &columns, rows)
        .on_shared_bugs(shared.len())
        .note("Later bugs may also be harder or easier, and the code around a new fix may be old.")
}

fn recalled(study: &Study, bugs: &[BugMemory]) -> Table {
    let mut rows = Vec::new();
    for BugMemory { bug, recalled, .. } in bugs {
        let row = |(at, marks): &(usize, Vec<String>)| {
            vec![Cell::text(bug), study.arm_cell(&study.arms[*at]), Cell::Text(marks.join("; "))]
        };
        rows.extend(recalled.iter().map(row));
    }
    let columns = [("bug_id", "bug"), ("arm", "arm"), ("wording", "wording")];
    Table::new("recalled", "Plausible patches that may be recalled", &columns, rows).note(
        "Each has a new name, message or comment of the developer's fix that the model was never shown. \
         A patch that is not listed may be remembered too.",
    )
}

fn disguise(study: &Study) -> Table {
    let shared = study.shared_bugs();
    let count = |holds: &dyn Fn(&[Best]) -> bool| shared.iter().filter(|(_, best)| holds(best)).count();
    let mut rows = Vec::new();
    for [plain, disguised] in twins(study) {
        let are_reviewed = count(&|best| best[plain] == Best::Open || best[disguised] == Best::Open) == 0;
        for (measure, is_fixed) in MEASURES.into_iter().take(1 + usize::from(are_reviewed)) {
            let only = |a: usize, b: usize| count(&|best| is_fixed(best[a]) && !is_fixed(best[b]));
            rows.push(vec![
                Cell::text(measure),
                study.arm_cell(&study.arms[plain]),
                study.arm_cell(&study.arms[disguised]),
                Cell::Count(count(&|best| is_fixed(best[plain]) && is_fixed(best[disguised]))),
                Cell::Count(only(plain, disguised)),
                Cell::Count(only(disguised, plain)),
                Cell::P(stats::mcnemar(only(plain, disguised), only(disguised, plain))),
            ]);
        }
    }
    let columns = [
        ("measure", "measure"),
        ("arm_a", "plain"),
        ("arm_b", "disguised"),
        ("both", "both"),
        ("only_a", "only plain"),
        ("only_b", "only disguised"),
        ("p", "p"),
    ];
    Table::new("disguise", "With and without a disguise", &columns, rows).on_shared_bugs(shared.len()).note(
        "Exact McNemar tests, uncorrected. Other names also carry less meaning, so a loss shows memory only where \
         bugs from after the cut-off lose less.",
    )
}

/// The places of each plain arm and of the one that differs from it by a disguise alone.
fn twins(study: &Study) -> Vec<[usize; 2]> {
    let describe = |(at, arm): (usize, &Arm)| {
        let settings = settings_of(study, arm)?;
        Some((at, settings.is_disguised(&arm.own_name), settings.apart_from_disguise(&arm.own_name)))
    };
    let (disguised, plain): (Vec<_>, Vec<_>) =
        study.model_arms().filter_map(describe).partition(|(_, is_disguised, _)| *is_disguised);
    let twin_of = |(at, _, terms): &(usize, bool, _)| Some([plain.iter().find(|(.., other)| other == terms)?.0, *at]);
    disguised.iter().filter_map(twin_of).collect()
}
