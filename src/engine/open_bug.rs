//! A bug that this engine has locked, checked out and put through its controls.

use std::fs;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;

use super::judge::Judge;
use super::prompter::Prompter;
use super::{Note, Shift};
use crate::ladder::{self, Baseline, Climbed, Ladder};
use crate::patch::Patch;
use crate::record::{
    BugId, BugRecord, Control, ControlKind, Environment, EventKind, FORMAT, Rung, RungRecord, Runner, Stage,
};
use crate::store::{Folder, paths};
use crate::subject::{Checkout, Oracle, Unbuildable};

pub struct OpenBug {
    pub record: BugRecord,
    pub checkout: Arc<Checkout>,
    oracle: Oracle,
    judge: Mutex<Judge>,
}

pub enum Opened {
    Ready(Box<OpenBug>),
    /// With the reason.
    Unreproducible(String),
}

impl OpenBug {
    /// The caller holds the bug's lock. `afresh` runs the controls even where the cache has them.
    pub fn open(shift: &Shift, bug: &BugId, afresh: bool) -> Result<Opened> {
        let (folder, subject) = (shift.folder(), &shift.experiment.subject);
        shift.tell(Note::Preparing(bug));
        shift.events.append(EventKind::Started { bug_id: bug.clone(), trial: None })?;
        let work = shift.pulse.begin(bug, None, Stage::Checkout);
        let mut record = blank_record(shift, bug);
        let (checkout, oracle) = match subject.checkout(bug) {
            Ok((checkout, oracle)) => (Arc::new(checkout), oracle),
            Err(error) => {
                let unbuildable = error.downcast::<Unbuildable>()?;
                let log = paths::log(bug, "control.empty.plain", Rung::Compile);
                folder.write(&log, unbuildable.log.as_bytes())?;
                let reason = format!("{unbuildable}; see {log}");
                record.unreproducible = Some(reason.clone());
                return publish(shift, &record).map(|()| Opened::Unreproducible(reason));
            }
        };
        let ladder = Ladder::prepare(Arc::clone(&checkout), &oracle, afresh, &mut |step| work.follow(step))?;
        record.environment.timeouts_ms = ladder.timeouts().map(|limit| limit.as_millis() as u64);
        describe(&mut record, folder, &checkout, &oracle, &ladder.baseline)?;
        publish(shift, &record)?;
        if let Some(reason) = record.unreproducible {
            return Ok(Opened::Unreproducible(reason));
        }
        let judge = Mutex::new(Judge::new(ladder, &record, &folder.receipts(bug)?));
        Ok(Opened::Ready(Box::new(Self { record, checkout, oracle, judge })))
    }

    /// Waits for the bug's one ladder.
    pub fn judge(&self) -> MutexGuard<'_, Judge> {
        self.judge.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn close_if_idle(&self) {
        if let Ok(mut judge) = self.judge.try_lock() {
            judge.ladder.close_if_idle();
        }
    }

    /// Gathers what the prompts are made of.
    pub fn prompter(&self, shift: &Shift) -> Result<Prompter> {
        let _work = shift.pulse.begin(&self.record.bug_id, None, Stage::Context);
        let ladder = &mut self.judge().ladder;
        ladder.lend_warm_folder();
        let Baseline { trigger_failures, failure_summary, .. } = &*ladder.baseline;
        let (plan, timeout) = (&shift.experiment.plan, ladder.timeouts()[Rung::Trigger as usize]);
        let prompter = Prompter::prepare(
            plan,
            shift.folder(),
            &self.checkout,
            &self.oracle,
            trigger_failures,
            failure_summary,
            timeout,
        )?;
        shift.events.append(EventKind::Prepared { bug_id: self.record.bug_id.clone() })?;
        Ok(prompter)
    }
}

fn blank_record(shift: &Shift, bug: &BugId) -> BugRecord {
    let tools = &shift.experiment.subject.tools;
    BugRecord {
        format: FORMAT,
        bug_id: bug.clone(),
        unreproducible: None,
        triggers: Vec::new(),
        trigger_files: Vec::new(),
        report_url: None,
        controls: Vec::new(),
        environment_failures: Vec::new(),
        runner: Runner::Plain,
        runner_note: None,
        fix_tokens_hash: None,
        environment: Environment {
            locale: tools.locale.into(),
            time_zone: crate::jvm::TIME_ZONE.into(),
            heap: tools.validation.heap.clone(),
            timeouts_ms: [0; 4],
        },
        versions: shift.experiment.subject.versions(),
    }
}

/// Fills the record in, and writes the files that it names.
fn describe(
    record: &mut BugRecord,
    folder: &Folder,
    checkout: &Checkout,
    oracle: &Oracle,
    baseline: &Baseline,
) -> Result<()> {
    let bug = &checkout.bug;
    record.unreproducible.clone_from(&baseline.unreproducible);
    record.triggers.clone_from(&checkout.facts.triggers);
    record.report_url.clone_from(&checkout.facts.report_url);
    record.environment_failures = baseline.standard.environment_failures.iter().cloned().collect();
    (record.runner, record.runner_note) = (baseline.runner, baseline.runner_note.clone());
    record.fix_tokens_hash = oracle.fix.as_ref().map(Patch::tokens_hash);
    for path in record.triggers.iter().filter_map(|trigger| checkout.source_of(trigger.class())) {
        if !record.trigger_files.contains(&path) {
            folder.write_if_changed(&paths::original(bug, &path), &fs::read(checkout.pristine().join(&path))?)?;
            record.trigger_files.push(path);
        }
    }
    write_patch(folder, bug, &paths::broken(bug), &ladder::broken_patch(checkout, oracle)?)?;
    if let Some(fix) = &oracle.fix {
        write_patch(folder, bug, &paths::fix(bug), fix)?;
    }
    for run in &baseline.controls {
        record.controls.push(Control {
            kind: run.kind,
            runner: run.runner,
            rungs: write_logs(folder, bug, &format!("control.{}.{}", run.kind, run.runner), &run.outcome.rungs)?,
            failure_summary: run.outcome.summary.clone(),
            as_expected: run.as_expected,
            patch_file: match run.kind {
                ControlKind::Empty => None,
                ControlKind::Broken => Some(paths::broken(bug)),
                ControlKind::Fix => Some(paths::fix(bug)),
            },
        });
    }
    Ok(())
}

fn publish(shift: &Shift, record: &BugRecord) -> Result<()> {
    shift.folder().write_json(&paths::bug(&record.bug_id), record)?;
    shift.events.append(EventKind::Prepared { bug_id: record.bug_id.clone() })?;
    shift.tell(Note::Prepared(record));
    Ok(())
}

/// Writes a patch's diff, with the originals that a reader needs. Returns the diff's hash.
pub fn write_patch(folder: &Folder, bug: &BugId, path: &str, patch: &Patch) -> Result<String> {
    for change in &patch.changes {
        if let Some(before) = &change.before {
            folder.write_if_changed(&paths::original(bug, &change.path), before)?;
        }
    }
    let diff = patch.diff();
    folder.write_if_changed(path, &diff)?;
    Ok(crate::text::sha256(diff))
}

/// Writes each rung's log, and returns the rungs' records, which name them.
pub fn write_logs(folder: &Folder, bug: &BugId, stem: &str, rungs: &[Climbed]) -> Result<Vec<RungRecord>> {
    let write = |Climbed { record, log }: &Climbed| {
        let log_file = (!log.is_empty()).then(|| paths::log(bug, stem, record.rung));
        log_file.iter().try_for_each(|path| folder.write_log(path, log))?;
        Ok(RungRecord { log_file, ..record.clone() })
    };
    rungs.iter().map(write).collect()
}
