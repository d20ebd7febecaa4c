//! Making a round's receipt from its parts.

use std::time::Duration;

use anyhow::Result;
use jiff::Timestamp;

use super::prepare::PreparedBug;
use super::publish;
use super::solver::Proposal;
use crate::config::Settings;
use crate::patch::{Patch, Reading};
use crate::record::{
    ApplyStatus, FORMAT, Receipt, ReviewStatus, RoundKey, Rung, RungRecord, Status, TestId, Times, status_of,
};
use crate::store::{Folder, paths};
use crate::text;

const EMPTY_PATCH: &str = "The patch changes nothing, so the tests fail as before.";

/// What the ladder made of a patch, now or for a twin.
#[derive(Default)]
pub struct Judgement {
    pub rungs: Vec<RungRecord>,
    pub summary: String,
    pub runner_note: Option<String>,
    pub flaky_tests: Vec<TestId>,
    pub duplicate_of: Option<RoundKey>,
    pub bytecode_hash: Option<String>,
    pub same_bytecode_as: Option<RoundKey>,
    pub took: Duration,
}

/// A reply that was read for its patch.
pub struct Applied {
    pub reading: Reading,
    /// Of the patch's diff, which is in the folder.
    patch_hash: Option<String>,
    pub result_hash: Option<String>,
    took: Duration,
}

impl Applied {
    pub fn write(folder: &Folder, key: &RoundKey, reading: Reading, took: Duration) -> Result<Self> {
        let patch = reading.result.as_ref().ok();
        let patch_hash =
            patch.map(|patch| publish::patch(folder, &key.bug_id, &paths::patch(key), patch)).transpose()?;
        Ok(Self { patch_hash, result_hash: patch.map(Patch::result_hash), reading, took })
    }
}

pub fn assemble(
    folder: &Folder,
    settings: &Settings,
    bug: &PreparedBug,
    key: &RoundKey,
    proposal: Proposal,
    applied: &Applied,
    judgement: Judgement,
) -> Result<Receipt> {
    let Proposal { reply, prompt, .. } = proposal;
    let (prompt_file, prompt_hash) = hashed(folder, paths::prompt(key))?.unzip();
    let (reply_file, reply_hash) = hashed(folder, paths::reply(key))?.unzip();
    let (trajectory_file, trajectory_hash) = hashed(folder, paths::trajectory(key))?.unzip();

    let patch = applied.reading.result.as_ref().ok();
    let status = |rung| status_of(&judgement.rungs, rung);
    let plausible = status(Rung::Full) == Status::Pass && patch.is_some_and(|patch| !patch.is_empty());
    let (apply_status, failure_summary) = match &applied.reading.result {
        Err(refusal) => (refusal.status, refusal.message.clone()),
        Ok(patch) if !patch.is_empty() => (ApplyStatus::Applied, judgement.summary),
        Ok(_) if judgement.summary.is_empty() => (ApplyStatus::Empty, EMPTY_PATCH.into()),
        Ok(_) => (ApplyStatus::Empty, judgement.summary),
    };

    Ok(Receipt {
        format: FORMAT,
        bug_id: key.bug_id.clone(),
        arm: key.arm.clone(),
        round: key.round,
        sample: key.sample,
        attempt: key.attempt,
        origin: proposal.origin,
        model: reply.model,
        temperature: reply.temperature,
        seed: reply.seed,
        prompt_file,
        prompt_hash,
        reply_file,
        reply_hash,
        trajectory_file,
        trajectory_hash,
        agent: reply.agent,
        patch_file: patch.map(|_| paths::patch(key)),
        patch_hash: applied.patch_hash.clone(),
        input_tokens: reply.input_tokens,
        output_tokens: reply.output_tokens,
        cost_usd: proposal.cost_usd,
        changed_files: patch.iter().flat_map(|patch| &patch.changes).map(|change| change.path.clone()).collect(),
        changed_lines: patch.map_or(0, Patch::changed_lines),
        apply_status,
        compile_status: status(Rung::Compile),
        triggering_status: status(Rung::Trigger),
        relevant_status: status(Rung::Relevant),
        full_status: status(Rung::Full),
        failure_summary,
        plausible,
        correct_review_status: if plausible { ReviewStatus::Queued } else { ReviewStatus::NotApplicable },
        rationale: applied.reading.rationale.clone(),
        repairs: patch.map(|patch| patch.repairs.clone()).unwrap_or_default(),
        result_hash: applied.result_hash.clone(),
        tokens_hash: patch.map(Patch::tokens_hash),
        duplicate_of: judgement.duplicate_of,
        bytecode_hash: judgement.bytecode_hash,
        same_bytecode_as: judgement.same_bytecode_as,
        rungs: judgement.rungs,
        runner_note: judgement.runner_note,
        environment_failures: bug.record.environment_failures.clone(),
        excused_covering: patch.map(|patch| bug.excused_coverage.covering(patch)).unwrap_or_default(),
        flaky_tests: judgement.flaky_tests,
        fingerprint: Some(bug.fingerprint.clone()),
        fault_location: settings.fault_location,
        prompt_sections: prompt.sections,
        dropped_rounds: prompt.dropped_rounds,
        fix_in_prompt: prompt.fix_in_prompt,
        fix_ochiai_rank: prompt.fix_ochiai_rank,
        disguised: prompt.is_disguised,
        recalled: patch.map(|patch| bug.recalled(patch, &prompt.conversation)).unwrap_or_default(),
        call: reply.call,
        times: Times {
            model_ms: reply.millis,
            apply_ms: applied.took.as_millis() as u64,
            ladder_ms: judgement.took.as_millis() as u64,
        },
        versions: bug.record.versions.clone(),
        finished_at: Timestamp::now(),
    })
}

/// The path and the hash of a file, if it is there.
fn hashed(folder: &Folder, path: String) -> Result<Option<(String, String)>> {
    Ok(folder.read(&path)?.map(|bytes| (path, text::sha256(bytes))))
}
