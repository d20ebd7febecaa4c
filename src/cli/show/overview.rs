//! A bug's controls and excused tests, and a line for each of its rounds.

use std::fmt::Write;

use anyhow::Result;

use super::round::headline;
use crate::board::{Board, Bug};
use crate::cli::selector::Selector;
use crate::record::{BugRecord, Receipt, RungRecord, Status};
use crate::store::Folder;
use crate::text::count;

/// `receipts` are those that the selector names.
pub fn of_bug(folder: &Folder, board: &Board, bug: &Bug, selector: &Selector, receipts: &[Receipt]) -> Result<String> {
    let mut out = String::new();
    if let Some(record) = folder.bug(&bug.id)?.filter(|_| selector.arm.is_none()) {
        write_controls(&mut out, &record)?;
    }
    if let Some((state, why)) = bug.trouble() {
        writeln!(out, "{} {state}: {why}", bug.id)?;
    }

    let width = receipts.iter().map(|receipt| receipt.key().to_string().len()).max().unwrap_or(0);
    for trial in bug.trials.iter().filter(|trial| selector.matches_trial(&bug.key(trial))) {
        let why = trial.halt.as_ref().map(|halt| format!(": {}", halt.message)).unwrap_or_default();
        writeln!(out, "{} {}{why}", bug.key(trial), board.state(bug, trial))?;
        for receipt in receipts.iter().filter(|receipt| receipt.arm == trial.arm && receipt.sample == trial.sample) {
            writeln!(out, "  {:<width$}  {:<9} {}", receipt.key().to_string(), receipt.origin, headline(receipt))?;
        }
    }

    if out.is_empty() {
        writeln!(out, "{selector} has no rounds yet")?;
    }
    Ok(out)
}

fn write_controls(out: &mut String, record: &BugRecord) -> std::fmt::Result {
    let note = record.runner_note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
    writeln!(out, "{} on the {} runner{note}", record.bug_id, record.runner)?;
    for trigger in &record.triggers {
        writeln!(out, "  trigger  {trigger}")?;
    }
    for control in &record.controls {
        let expected = if control.as_expected { "as expected" } else { "NOT as expected" };
        writeln!(out, "  control  {:<7}{:<6}{}, {expected}", control.kind, control.runner, outcome(&control.rungs))?;
    }

    if !record.environment_failures.is_empty() {
        let tests = count(record.environment_failures.len(), "test");
        writeln!(out, "  excused  {tests}, failing on the fixed version too:")?;
    }
    record.environment_failures.iter().try_for_each(|test| writeln!(out, "           {test}"))
}

fn outcome(rungs: &[RungRecord]) -> String {
    let stopped = rungs.iter().find(|record| matches!(record.status, Status::Fail | Status::Timeout));
    stopped.map_or("passes".to_owned(), |record| format!("{} {}", record.rung, record.status))
}
