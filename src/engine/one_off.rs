//! Work on one bug that calls no model: controls, given patches, a prompt, revalidation.

use std::thread;

use anyhow::{Context, Result, bail};

use super::judge::Round;
use super::open_bug::{OpenBug, Opened};
use super::{Note, Shift};
use crate::config::UsageError;
use crate::patch::Patch;
use crate::record::{BugId, Origin, Receipt, Reply, RungRecord, Runner, Stage, TrialKey};
use crate::store::{Lock, paths};
use crate::{process, text};

/// A patch from outside any trial. It takes its arm's next free sample, at round 1.
pub struct Submission {
    pub arm: String,
    pub origin: Origin,
    pub bytes: Vec<u8>,
}

fn lock(shift: &Shift, bug: &BugId) -> Result<Lock> {
    let mut has_told = false;
    loop {
        if let Some(lock) = shift.folder().lock_bug(bug)? {
            return Ok(lock);
        }
        if !std::mem::replace(&mut has_told, true) {
            shift.tell(Note::Waiting(bug));
        }
        shift.check_stop()?;
        thread::sleep(process::TICK);
    }
}

fn with_bug<T>(shift: &Shift, bug: &BugId, work: impl FnOnce(&OpenBug) -> Result<T>) -> Result<T> {
    let _lock = lock(shift, bug)?;
    match OpenBug::open(shift, bug, false)? {
        Opened::Ready(open) => work(&open),
        Opened::Unreproducible(reason) => bail!("{bug} is unreproducible here: {reason}"),
    }
}

/// Whether the bug's controls pass. An error goes on record, and counts as no.
pub fn controls(shift: &Shift, bug: &BugId, afresh: bool) -> Result<bool> {
    shift.check_stop()?;
    let _lock = lock(shift, bug)?;
    match OpenBug::open(shift, bug, afresh) {
        Ok(opened) => Ok(matches!(opened, Opened::Ready(_))),
        Err(error) => shift.fail(bug, None, error).map(|()| false),
    }
}

/// Runs patches up the ladder, in order. The shift's listener hears of each receipt. `submissions`
/// is called once the bug is locked.
pub fn submit<I: IntoIterator<Item = Submission>>(
    shift: &Shift,
    bug: &BugId,
    may_reuse: bool,
    submissions: impl FnOnce() -> Result<I>,
) -> Result<()> {
    with_bug(shift, bug, |open| {
        submissions()?.into_iter().try_for_each(|submission| {
            shift.check_stop()?;
            open.take(shift, &submission, may_reuse)?;
            shift.refresh_results()
        })
    })
}

impl OpenBug {
    pub(super) fn take(&self, shift: &Shift, submission: &Submission, may_reuse: bool) -> Result<Receipt> {
        let Submission { arm, origin, bytes } = submission;
        let bug = &self.record.bug_id;
        let trial = TrialKey { bug_id: bug.clone(), arm: arm.clone(), sample: self.next_sample(shift, arm)? };
        let key = trial.round(1, 1);
        let work = shift.pulse.begin(bug, Some(&key), Stage::Queued);
        let reply = Reply::written(text::decode(bytes).into_owned(), *origin);
        shift.folder().write_json(&paths::reply(&key), &reply)?;
        self.decide(shift, Round { receipt: Receipt::blank(&key, *origin), reply: &reply, bytes, may_reuse }, &work)
    }

    /// Samples have no gaps, so the first free one is found in few looks however many there are.
    fn next_sample(&self, shift: &Shift, arm: &str) -> Result<u32> {
        let is_taken = |sample: u32| {
            let trial = TrialKey { bug_id: self.record.bug_id.clone(), arm: arm.to_owned(), sample };
            shift.folder().path(&paths::receipt(&trial.round(1, 1))).exists()
        };
        let (mut taken, mut free) =
            (0, (0..31).map(|power| 1 << power).find(|&sample| !is_taken(sample)).context("too many samples")?);
        while free - taken > 1 {
            let middle = taken + (free - taken) / 2;
            *(if is_taken(middle) { &mut taken } else { &mut free }) = middle;
        }
        Ok(free)
    }
}

/// The first prompt of an arm.
pub fn prompt_for(shift: &Shift, bug: &BugId, arm: &str) -> Result<String> {
    let arms = &shift.experiment.plan.settings.arms;
    if !arms.iter().any(|known| known == arm) {
        bail!(UsageError(format!("`{arm}` is not among `arms`, which are {}", arms.join(", "))));
    }
    with_bug(shift, bug, |open| {
        let prompter = open.prompter(shift)?;
        match prompter.unavailable(arm) {
            Some(reason) => bail!("{arm} is unavailable for {bug}: {reason}"),
            None => Ok(prompter.first(arm)?.text),
        }
    })
}

/// Runs the stored patch of each of a bug's receipts on `plain`, reusing nothing and writing
/// nothing into the folder. `each` gets the rungs that it climbed this time.
pub fn revalidate(
    experiment: &super::Experiment,
    bug: &BugId,
    receipts: &[Receipt],
    each: &mut dyn FnMut(&Receipt, &[RungRecord]),
) -> Result<()> {
    let (checkout, oracle) = experiment.subject.checkout(bug)?;
    let pristine = checkout.pristine();
    let mut ladder = crate::ladder::Ladder::prepare(checkout.into(), &oracle, false, &mut |_| ())?;
    if let Some(reason) = &ladder.baseline.unreproducible {
        bail!("{bug} is unreproducible here: {reason}");
    }
    for receipt in receipts.iter().filter(|receipt| !receipt.rungs.is_empty()) {
        let path = receipt.patch_file.as_deref().with_context(|| format!("{} names no patch", receipt.key()))?;
        let diff = experiment.folder.read(path)?.with_context(|| format!("{path} is missing"))?;
        let patch = Patch::from_canonical(&diff, |file| std::fs::read(pristine.join(file)).ok())?;
        let outcome = ladder.climb_on(Runner::Plain, &patch, &mut |_| ())?;
        each(receipt, &outcome.rungs.into_iter().map(|climbed| climbed.record).collect::<Vec<_>>());
    }
    Ok(())
}
