//! Writing a bug's record, a patch and a rung's log into the experiment folder.

use std::collections::BTreeSet;

use anyhow::Result;

use super::context::EngineContext;
use super::notice::Notice;
use crate::jvm::TIME_ZONE;
use crate::ladder::{self, Climbed, ControlRun, Judge};
use crate::patch::Patch;
use crate::record::{BugId, BugRecord, Control, ControlKind, Environment, EventKind, FORMAT, Rung, RungRecord, Runner};
use crate::store::{Folder, paths};
use crate::subject::{Checkout, NoTriggers, Oracle, Unbuildable};
use crate::text;

/// The record of a bug that does not compile, or has no trigger. Any other `error` is the machine's, and is returned.
pub fn without_checkout(context: &EngineContext, bug: &BugId, error: anyhow::Error) -> Result<BugRecord> {
    let log = paths::log(bug, "control.empty.plain", Rung::Compile);
    let reason = match error.downcast_ref::<Unbuildable>() {
        Some(unbuildable) => {
            if context.role.writes_to_folder() {
                context.folder().write(&log, unbuildable.log.as_bytes())?;
            }
            format!("{error}; see {log}")
        }
        None => error.downcast::<NoTriggers>()?.to_string(),
    };
    let record = BugRecord {
        format: FORMAT,
        bug_id: bug.clone(),
        unreproducible: Some(reason),
        triggers: Vec::new(),
        trigger_files: Vec::new(),
        report_url: None,
        date: None,
        left_out_tests: Vec::new(),
        controls: Vec::new(),
        environment_failures: Vec::new(),
        runner: Runner::Plain,
        runner_note: None,
        full_note: None,
        fix_tokens_hash: None,
        environment: environment(context, None),
        versions: context.experiment.subject.versions(),
    };
    if context.role.writes_to_folder() {
        write_record(context, &record)?;
    }
    Ok(record)
}

/// The record of a bug whose controls have run. `judge` is an error where it is unreproducible.
pub fn bug(
    context: &EngineContext,
    checkout: &Checkout,
    oracle: &Oracle,
    runs: &[ControlRun],
    judge: Result<&Judge, &String>,
) -> Result<BugRecord> {
    let facts = &checkout.facts;
    let expectations = judge.ok().map(|judge| &judge.expectations);
    let mut seen = BTreeSet::new();
    let trigger_files = facts.triggers.iter().filter_map(|trigger| checkout.source_of(trigger.class()));
    let record = BugRecord {
        format: FORMAT,
        bug_id: checkout.bug.clone(),
        unreproducible: judge.err().cloned(),
        triggers: facts.triggers.clone(),
        trigger_files: trigger_files.filter(|path| seen.insert(path.clone())).collect(),
        report_url: facts.report_url.clone(),
        date: context.settings().subject.bugs.get(checkout.bug.as_str()).and_then(|own| own.date).or(facts.date),
        left_out_tests: facts.project.left_out_tests.clone(),
        controls: runs.iter().map(|run| control(&checkout.bug, run)).collect(),
        environment_failures: expectations.map(|it| it.excused()).unwrap_or_default(),
        runner: expectations.map_or(Runner::Plain, |it| it.runner()),
        runner_note: expectations.and_then(|it| it.runner_note()),
        full_note: expectations.and_then(|it| it.full_note()),
        fix_tokens_hash: oracle.fix.as_ref().map(Patch::tokens_hash),
        environment: environment(context, judge.ok()),
        versions: context.experiment.subject.versions(),
    };
    if context.role.writes_to_folder() {
        write_named_files(context.folder(), &record, checkout, oracle, runs)?;
        write_record(context, &record)?;
    }
    Ok(record)
}

/// Writes a patch's diff, with the originals that a reader needs. Returns the diff's hash.
pub fn patch(folder: &Folder, bug: &BugId, path: &str, patch: &Patch) -> Result<String> {
    for change in &patch.changes {
        if let Some(before) = &change.before {
            folder.write_if_changed(&paths::original(bug, &change.path), before)?;
        }
    }
    let diff = patch.diff();
    folder.write_if_changed(path, &diff)?;
    Ok(text::sha256(diff))
}

/// Writes each rung's log, and returns the rungs' records, which name them. `stem` is a round's, or a control's.
pub fn logs(folder: &Folder, bug: &BugId, stem: &str, rungs: &[Climbed]) -> Result<Vec<RungRecord>> {
    let records = naming_logs(bug, stem, rungs);
    for (record, rung) in records.iter().zip(rungs) {
        if let Some(path) = &record.log_file {
            folder.write_log(path, &rung.log)?;
        }
    }
    Ok(records)
}

fn naming_logs(bug: &BugId, stem: &str, rungs: &[Climbed]) -> Vec<RungRecord> {
    let named = |Climbed { record, log }: &Climbed| RungRecord {
        log_file: (!log.is_empty()).then(|| paths::log(bug, stem, record.rung)),
        ..record.clone()
    };
    rungs.iter().map(named).collect()
}

fn stem_of(run: &ControlRun) -> String {
    format!("control.{}.{}", run.kind, run.runner)
}

fn control(bug: &BugId, run: &ControlRun) -> Control {
    Control {
        kind: run.kind,
        runner: run.runner,
        rungs: naming_logs(bug, &stem_of(run), &run.outcome.rungs),
        failure_summary: run.outcome.summary.clone(),
        as_expected: run.as_expected,
        patch_file: match run.kind {
            ControlKind::Empty => None,
            ControlKind::Broken => Some(paths::broken(bug)),
            ControlKind::Fix => Some(paths::fix(bug)),
        },
    }
}

fn environment(context: &EngineContext, judge: Option<&Judge>) -> Environment {
    let tools = &context.experiment.subject.tools;
    Environment {
        locale: tools.locale.into(),
        time_zone: TIME_ZONE.into(),
        heap: tools.validation.heap.clone(),
        timeouts_ms: Rung::ALL.map(|rung| judge.map_or(0, |judge| judge.timeouts.of(rung).as_millis() as u64)),
    }
}

fn write_named_files(
    folder: &Folder,
    record: &BugRecord,
    checkout: &Checkout,
    oracle: &Oracle,
    runs: &[ControlRun],
) -> Result<()> {
    let bug = &record.bug_id;
    for path in &record.trigger_files {
        folder.write_if_changed(&paths::original(bug, path), &checkout.original(path)?)?;
    }
    patch(folder, bug, &paths::broken(bug), &ladder::broken_patch(checkout, oracle)?)?;
    if let Some(fix) = &oracle.fix {
        patch(folder, bug, &paths::fix(bug), fix)?;
    }
    runs.iter().try_for_each(|run| logs(folder, bug, &stem_of(run), &run.outcome.rungs).map(drop))
}

fn write_record(context: &EngineContext, record: &BugRecord) -> Result<()> {
    let bug = &record.bug_id;
    tracing::info!(%bug, runner = %record.runner, note = record.runner_note, unreproducible = record.unreproducible, "prepared");
    context.folder().write_json(&paths::bug(bug), record)?;
    context.events.append(EventKind::Prepared { bug_id: bug.clone() })?;
    (context.tell)(Notice::Prepared(record));
    Ok(())
}
