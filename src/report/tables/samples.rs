//! The tables across an arm's samples: pass@k, as a mean and for each bug.

use super::table::{Cell, Table};
use crate::report::study::counting::Tally;
use crate::report::study::{Entry, Study};
use crate::stats;
use crate::text::count;

const USUAL_KS: [usize; 8] = [1, 2, 3, 5, 10, 20, 50, 100];

pub fn pass_at_k(study: &Study) -> Table {
    let shared = study.shared_bugs();
    let mut rows = Vec::new();
    for (at, arm) in study.model_arms() {
        let entries = shared.iter().filter_map(|(bug, _)| bug.entries[at].as_ref());
        let bugs: Vec<Tally> = entries.map(Entry::sample_tally).collect();
        rows.extend(ks(study).into_iter().map(|k| (arm, pass_cells(&bugs, k))));
    }

    let columns = [("k", "k"), ("pass_plausible", "plausible"), ("pass_correct", "correct")];
    study
        .arm_table("pass_at_k", format!("Mean pass@k over {}", count(shared.len(), "bug")), &columns, rows)
        .on_shared_bugs(shared.len())
        .note("A sample is one whole trial, with all its rounds. Rounds are not samples, since each hears of the last.")
}

pub fn by_bug(study: &Study) -> Table {
    let ks = ks(study);
    let mut rows = Vec::new();
    for bug in &study.bugs {
        for (at, arm) in study.model_arms() {
            let Some(tally) = bug.entries[at].as_ref().map(Entry::sample_tally) else { continue };
            let samples = vec![
                Cell::text(bug.id),
                study.arm_cell(arm),
                Cell::Count(tally.tried),
                Cell::Count(tally.plausible),
                Cell::Range(tally.correct, tally.correct_at_most()),
            ];
            rows.extend(ks.iter().map(|&k| [samples.clone(), pass_cells(&[tally], k)].concat()));
        }
    }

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
    Table::new("bugs", "Samples and pass@k by bug", &columns, rows)
        .per_bug()
        .note("Samples that have ended. pass@k is undefined where there are fewer than k.")
}

/// The usual values of k, up to the number of samples.
fn ks(study: &Study) -> Vec<usize> {
    let first_arm = study.model_arms().next();
    let settings = first_arm.and_then(|(_, arm)| study.boards[arm.experiments[0]].settings.as_ref());
    let samples = settings.map_or(1, |settings| settings.samples as usize);
    USUAL_KS.into_iter().filter(|k| *k < samples).chain([samples]).collect()
}

/// k, and the means of pass@k for plausible and for correct.
fn pass_cells(bugs: &[Tally], k: usize) -> Vec<Cell> {
    let mean = |successes: fn(&Tally) -> usize| {
        let sum: Option<f64> = bugs.iter().map(|bug| stats::pass_at_k(bug.tried, successes(bug), k)).sum();
        sum.filter(|_| !bugs.is_empty()).map(|sum| sum / bugs.len() as f64)
    };
    let correct = mean(|bug| bug.correct).zip(mean(Tally::correct_at_most));
    vec![Cell::Count(k), Cell::Share(mean(|bug| bug.plausible)), Cell::ShareRange(correct)]
}
