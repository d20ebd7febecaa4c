//! The little that the board keeps of a receipt.

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::Deserialize;

use crate::record::{ApplyStatus, BugId, FORMAT, Origin, RoundKey, Status};
use crate::store::{Folder, paths};

/// A round's outcome, as coarse as a table needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The reply held no patch that could climb the ladder.
    NotApplied,
    Failed,
    Timeout,
    Plausible,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub attempt: u32,
    pub round: u32,
    pub origin: Origin,
    pub outcome: Outcome,
    /// Kept for plausible rounds only.
    pub tokens_hash: Option<Box<str>>,
    /// Input and output; `None` where the provider gave no count.
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    /// An agent's own test runs, and one for the ladder if the patch climbed it.
    pub test_runs: u32,
    pub finished_at: Timestamp,
}

impl Round {
    pub(super) fn read(folder: &Folder, key: &RoundKey) -> Result<Self> {
        let path = paths::receipt(key);
        let fields: ReceiptFields = folder.read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        ensure!(fields.format <= FORMAT, "{path} has format {}: upgrade patchdeck to read it", fields.format);
        ensure!(fields.is_of(key), "{path} is damaged: it holds the receipt of another round");

        Ok(Self {
            attempt: fields.attempt,
            round: fields.round,
            origin: fields.origin,
            outcome: fields.outcome(),
            test_runs: fields.agent.map_or(0, |agent| agent.test_runs)
                + u32::from(fields.compile_status != Status::Skipped),
            tokens: fields.input_tokens.zip(fields.output_tokens).map(|(input, output)| input.saturating_add(output)),
            tokens_hash: fields.tokens_hash.filter(|_| fields.plausible),
            dollars: fields.cost_usd,
            finished_at: fields.finished_at,
        })
    }
}

/// The fields of a receipt that the board reads. Skipping the rest halves the time to load.
#[derive(Deserialize)]
struct ReceiptFields {
    format: u32,
    bug_id: BugId,
    arm: String,
    sample: u32,
    attempt: u32,
    round: u32,
    origin: Origin,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cost_usd: Option<f64>,
    compile_status: Status,
    triggering_status: Status,
    relevant_status: Status,
    full_status: Status,
    apply_status: ApplyStatus,
    plausible: bool,
    tokens_hash: Option<Box<str>>,
    agent: Option<AgentFields>,
    finished_at: Timestamp,
}

#[derive(Clone, Copy, Deserialize)]
struct AgentFields {
    test_runs: u32,
}

impl ReceiptFields {
    fn is_of(&self, key: &RoundKey) -> bool {
        self.bug_id == key.bug_id
            && self.arm == key.arm
            && self.sample == key.sample
            && self.attempt == key.attempt
            && self.round == key.round
    }

    fn outcome(&self) -> Outcome {
        let rungs = [self.compile_status, self.triggering_status, self.relevant_status, self.full_status];
        if self.plausible {
            Outcome::Plausible
        } else if rungs.contains(&Status::Timeout) {
            Outcome::Timeout
        } else if self.apply_status == ApplyStatus::Applied || rungs.contains(&Status::Fail) {
            Outcome::Failed
        } else {
            Outcome::NotApplied
        }
    }
}
