//! From a reply to its receipt.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use jiff::Timestamp;

use super::Shift;
use super::open_bug::{OpenBug, write_logs, write_patch};
use super::pulse::Work;
use crate::config::PatchFormat;
use crate::ladder::Ladder;
use crate::patch::{self, Options, Patch};
use crate::record::{
    AUTOMATIC_REVIEWER, ApplyStatus, BugRecord, FORMAT, Origin, Receipt, Reply, Review, ReviewStatus, RoundKey, Rung,
    Stage, Status, Verdict, Versions, status_of,
};
use crate::store::{Folder, paths};
use crate::text;

const EMPTY_PATCH: &str = "The patch changes nothing, so the tests fail as before.";

/// A bug's ladder, and the outcomes that it need not find again.
pub struct Judge {
    pub ladder: Ladder,
    /// By `result_hash`.
    judged: HashMap<String, RoundKey>,
    versions: Versions,
}

impl Judge {
    pub fn new(ladder: Ladder, bug: &BugRecord, earlier: &[Receipt]) -> Self {
        let mut judge = Self { ladder, judged: HashMap::new(), versions: bug.versions.clone() };
        earlier.iter().for_each(|receipt| judge.remember(receipt));
        judge
    }

    fn remember(&mut self, receipt: &Receipt) {
        let is_reusable = receipt.apply_status == ApplyStatus::Applied
            && receipt.duplicate_of.is_none()
            && receipt.versions == self.versions
            && !matches!(receipt.stopped_at(), Some((_, Status::Timeout)));
        if let Some(hash) = receipt.result_hash.clone().filter(|_| is_reusable) {
            self.judged.insert(hash, receipt.key());
        }
    }
}

/// A round whose reply is in the folder.
pub struct Round<'a> {
    /// Filled in as far as the prompt goes.
    pub receipt: Receipt,
    pub reply: &'a Reply,
    /// What to read the patch from: the reply's text, or the bytes of the file that it came from.
    pub bytes: &'a [u8],
    pub may_reuse: bool,
}

impl OpenBug {
    /// Applies the reply, climbs the ladder and commits the receipt.
    pub fn decide(&self, shift: &Shift, round: Round, work: &Work) -> Result<Receipt> {
        let Round { mut receipt, reply, bytes, may_reuse } = round;
        let (folder, settings, key) = (shift.folder(), &shift.experiment.plan.settings, receipt.key());
        let began = Instant::now();
        work.set_stage(Stage::Queued);
        describe_reply(&mut receipt, reply, folder)?;
        receipt.fault_location = settings.fault_location;
        receipt.versions = self.record.versions.clone();
        receipt.environment_failures.clone_from(&self.record.environment_failures);

        let options =
            Options { truncated: reply.truncated, methods: settings.prompt.patch_format == PatchFormat::Method };
        let reading = patch::apply(&self.checkout.tree, bytes, options)?;
        receipt.rationale = reading.rationale;
        let patch = match reading.result {
            Ok(patch) => {
                describe_patch(&mut receipt, &patch, folder)?;
                Some(patch).filter(|patch| !patch.is_empty() || receipt.origin == Origin::Manual)
            }
            Err(refusal) => {
                (receipt.apply_status, receipt.failure_summary) = (refusal.status, refusal.message);
                None
            }
        };
        receipt.times.apply_ms = began.elapsed().as_millis() as u64;

        let Some(patch) = patch else { return commit(shift, receipt) };
        // Held until the receipt is written, so that a twin of this patch finds it.
        let mut judge = self.judge();
        let began = Instant::now();
        match receipt.result_hash.as_ref().and_then(|hash| judge.judged.get(hash)).filter(|_| may_reuse) {
            Some(twin) => {
                let earlier = folder.receipt(twin)?;
                (receipt.rungs, receipt.failure_summary, receipt.runner_note) =
                    (earlier.rungs, earlier.failure_summary, earlier.runner_note);
                receipt.duplicate_of = Some(twin.clone());
            }
            None => {
                let outcome = judge.ladder.climb(&patch, &mut |step| work.follow(step))?;
                receipt.rungs = write_logs(folder, &key.bug_id, &key.stem(), &outcome.rungs)?;
                (receipt.failure_summary, receipt.runner_note) = (outcome.summary, outcome.runner_note);
            }
        }
        receipt.times.ladder_ms = began.elapsed().as_millis() as u64;
        [receipt.compile_status, receipt.triggering_status, receipt.relevant_status, receipt.full_status] =
            Rung::ALL.map(|rung| status_of(&receipt.rungs, rung));
        receipt.plausible = receipt.full_status == Status::Pass && !patch.is_empty();
        if receipt.plausible {
            receipt.correct_review_status = ReviewStatus::Queued;
            self.mark_if_developers(&receipt, folder)?;
        } else if receipt.failure_summary.is_empty() {
            receipt.failure_summary = EMPTY_PATCH.into();
        }
        let receipt = commit(shift, receipt)?;
        judge.remember(&receipt);
        Ok(receipt)
    }

    /// The one verdict that needs no reviewer: the patch has the very tokens of the developer's fix.
    fn mark_if_developers(&self, receipt: &Receipt, folder: &Folder) -> Result<()> {
        let Some(hash) = self.record.fix_tokens_hash.as_ref().filter(|hash| receipt.tokens_hash.as_ref() == Some(hash))
        else {
            return Ok(());
        };
        if folder.reviews()?.standing(&receipt.bug_id, hash).iter().any(|review| review.automatic) {
            return Ok(());
        }
        folder.publish_review(&Review {
            format: FORMAT,
            bug_id: receipt.bug_id.clone(),
            tokens_hash: hash.clone(),
            reviewer: AUTOMATIC_REVIEWER.into(),
            verdict: Some(Verdict::Correct),
            blind: true,
            automatic: true,
            tie_break: false,
            reasons: Vec::new(),
            note: "Its Java tokens equal those of the developer's fix.".into(),
            at: Timestamp::now(),
        })
    }
}

fn commit(shift: &Shift, mut receipt: Receipt) -> Result<Receipt> {
    receipt.finished_at = Timestamp::now();
    shift.commit(&receipt)?;
    Ok(receipt)
}

fn describe_reply(receipt: &mut Receipt, reply: &Reply, folder: &Folder) -> Result<()> {
    let hashed =
        |path: String| -> Result<_> { Ok(folder.read(&path)?.map(|bytes| (path, text::sha256(bytes))).unzip()) };
    (receipt.prompt_file, receipt.prompt_hash) = hashed(paths::prompt(&receipt.key()))?;
    (receipt.reply_file, receipt.reply_hash) = hashed(paths::reply(&receipt.key()))?;
    (receipt.model, receipt.temperature, receipt.seed) = (reply.model.clone(), reply.temperature, reply.seed);
    (receipt.input_tokens, receipt.output_tokens) = (reply.input_tokens, reply.output_tokens);
    (receipt.call, receipt.times.model_ms) = (reply.call.clone(), reply.millis);
    Ok(())
}

fn describe_patch(receipt: &mut Receipt, patch: &Patch, folder: &Folder) -> Result<()> {
    let path = paths::patch(&receipt.key());
    receipt.patch_hash = Some(write_patch(folder, &receipt.bug_id, &path, patch)?);
    receipt.patch_file = Some(path);
    receipt.changed_files = patch.changes.iter().map(|change| change.path.clone()).collect();
    receipt.changed_lines = patch.changed_lines();
    receipt.repairs.clone_from(&patch.repairs);
    (receipt.result_hash, receipt.tokens_hash) = (Some(patch.result_hash()), Some(patch.tokens_hash()));
    (receipt.apply_status, receipt.failure_summary) =
        if patch.is_empty() { (ApplyStatus::Empty, EMPTY_PATCH.into()) } else { (ApplyStatus::Applied, String::new()) };
    Ok(())
}
