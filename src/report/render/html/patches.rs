//! What the page shows of each bug: the developer's fix, and every round.

use anyhow::{Context, Result};
use minijinja::{Value, context};

use crate::board::Bug;
use crate::record::{BugId, Origin, Receipt, TestId};
use crate::report::study::{Experiment, counting};
use crate::store::paths;
use crate::text::{count, decode};

/// The values of `bug.html`; `None` for a bug that has no round.
pub fn of_bug(experiments: &[Experiment], id: &BugId) -> Result<Option<Value>> {
    let mut rounds = Vec::new();
    let mut plausible = 0;
    let mut fix = None;
    for experiment in experiments {
        let Some(bug) = experiment.board.bug(id) else { continue };
        let prefix = if experiments.len() > 1 { format!("{}: ", experiment.name) } else { String::new() };
        for receipt in experiment.folder.receipts(id)? {
            plausible += usize::from(receipt.plausible);
            rounds.push(round(experiment, bug, &receipt, &prefix)?);
        }
        fix = fix.or(experiment.folder.read(&paths::fix(id))?);
    }

    let summary = format!("{}, {plausible} plausible", count(rounds.len(), "round"));
    Ok((!rounds.is_empty())
        .then(|| context! { id => id.as_str(), summary, fix => fix.as_deref().map(diff_lines), rounds }))
}

/// `prefix` goes before the round's name.
fn round(experiment: &Experiment, bug: &Bug, receipt: &Receipt, prefix: &str) -> Result<Value> {
    let attempt = if receipt.attempt > 1 { format!(", attempt {}", receipt.attempt) } else { String::new() };
    let name = format!("{prefix}{}, sample {}{attempt}, round {}", receipt.arm, receipt.sample, receipt.round);

    let read_patch = |_| {
        let path = paths::patch(&receipt.key());
        experiment.folder.read(&path)?.with_context(|| format!("{path} is missing; see `patchdeck verify`"))
    };
    let patch = receipt.patch_file.as_ref().map(read_patch).transpose()?;

    let reviews = &experiment.board.reviews;
    let hash = receipt.tokens_hash.iter().filter(|_| receipt.plausible);
    let verdicts = hash.flat_map(|hash| reviews.standing(&bug.id, hash)).map(|review| review.summary());
    let names = |tests: &[TestId]| tests.iter().map(TestId::to_string).collect::<Value>();

    Ok(context! {
        name,
        outcome => receipt.outcome(),
        is_plausible => receipt.plausible,
        review => reviews.status_of(receipt).as_str(),
        origin => receipt.origin.as_str(),
        counts => receipt.origin == Origin::Imported || counting::counts(bug, receipt),
        excused_covering => names(&receipt.excused_covering),
        flaky_tests => names(&receipt.flaky_tests),
        rationale => receipt.rationale.as_str(),
        patch => patch.as_deref().map(diff_lines),
        failure_summary => receipt.failure_summary.as_str(),
        verdicts => verdicts.collect::<Value>(),
    })
}

/// Each line's kind and text.
fn diff_lines(diff: &[u8]) -> Value {
    let mut lines = Vec::new();
    let mut is_in_hunk = false;
    for line in decode(diff).lines() {
        if line.starts_with("diff ") {
            is_in_hunk = false;
            continue;
        }
        is_in_hunk |= line.starts_with("@@");
        let kind = match line.chars().next() {
            Some('+') if is_in_hunk => "added",
            Some('-') if is_in_hunk => "removed",
            Some(' ') => "context",
            _ => "header",
        };
        lines.push(Value::from_iter([kind, line].map(Value::from)));
    }
    Value::from(lines)
}
