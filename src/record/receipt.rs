//! The receipt of one round.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    AgentRun, ApplyStatus, BugId, Call, PromptSection, ReviewStatus, RoundKey, Rung, RungRecord, Runner, Status, TestId,
};

words! {
    /// Who wrote a round's patch.
    Origin {
        Model = "model",
        Scripted = "scripted",
        Replay = "replay",
        Edited = "edited",
        Manual = "manual",
        Imported = "imported",
    }
}

words! {
    /// What the model is told of the developer's fix.
    #[derive(Default)]
    FaultLocation { #[default] None = "none", Class = "class", Method = "method", Line = "line" }
}

/// What went into a round, and what came of it. Paths are relative to the experiment folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Receipt {
    pub format: u32,
    pub bug_id: BugId,
    pub arm: String,
    pub round: u32,
    pub sample: u32,
    pub attempt: u32,
    pub origin: Origin,
    /// As sent; null where not sent. So are `temperature` and `seed`.
    pub model: Option<String>,
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub prompt_file: Option<String>,
    pub prompt_hash: Option<String>,
    pub reply_file: Option<String>,
    pub reply_hash: Option<String>,
    /// Only in an agent's round. So are `trajectory_hash` and `agent`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trajectory_file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trajectory_hash: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<AgentRun>,
    pub patch_file: Option<String>,
    pub patch_hash: Option<String>,
    /// The provider's count; null where unknown. So is `output_tokens`.
    pub input_tokens: Option<u64>,
    pub output_tokens: Option<u64>,
    /// From the prices in the settings; null without them, or without the counts.
    pub cost_usd: Option<f64>,
    pub changed_files: Vec<String>,
    /// Lines added plus lines removed.
    pub changed_lines: u32,
    pub apply_status: ApplyStatus,
    pub compile_status: Status,
    pub triggering_status: Status,
    pub relevant_status: Status,
    pub full_status: Status,
    /// All that the model learns of the failure; empty when plausible.
    pub failure_summary: String,
    /// The full rung passed. It says nothing about being correct.
    pub plausible: bool,
    /// `queued` or `not_applicable` in the file; the verdict, once there is one, everywhere else.
    pub correct_review_status: ReviewStatus,
    /// What the reply said beside its patch.
    pub rationale: String,
    /// What had to be forgiven to apply the patch.
    pub repairs: Vec<String>,
    /// SHA-256 over the paths and bytes of the changed files.
    pub result_hash: Option<String>,
    /// Likewise over their Java tokens. It keys reviews.
    pub tokens_hash: Option<String>,
    /// The round with the same resulting bytes, whose outcome this one reuses.
    pub duplicate_of: Option<RoundKey>,
    /// SHA-256 over the classes that the patch changes, line numbers aside. Null unless `warm` compiled it.
    #[serde(default)]
    pub bytecode_hash: Option<String>,
    /// The plausible round with the same `bytecode_hash`, whose relevant and full rungs this one reuses.
    #[serde(default)]
    pub same_bytecode_as: Option<RoundKey>,
    pub rungs: Vec<RungRecord>,
    /// Why `plain` stood in for `warm`.
    pub runner_note: Option<String>,
    /// The excused tests: they fail on the fixed version too, and count against no patch.
    pub environment_failures: Vec<TestId>,
    /// The excused tests that run a line which this patch changed. They might have caught it.
    #[serde(default)]
    pub excused_covering: Vec<TestId>,
    /// Tests that failed in one run of this patch and passed in another.
    #[serde(default)]
    pub flaky_tests: Vec<TestId>,
    /// A hash of all that the outcome depends on besides the patch. Null in receipts of release 1.
    #[serde(default)]
    pub fingerprint: Option<String>,
    pub fault_location: FaultLocation,
    pub prompt_sections: Vec<PromptSection>,
    /// How many of the oldest rounds were left out of the conversation to make it fit.
    pub dropped_rounds: u32,
    /// Whether the prompt held every existing method that the developer changed. Never shown to the model.
    pub fix_in_prompt: Option<bool>,
    /// The best Ochiai rank of a method that the developer changed. Never shown to the model.
    pub fix_ochiai_rank: Option<u32>,
    /// The model saw the project under other names. Its prompt and its reply have those, and its patch the real ones.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub disguised: bool,
    /// The new names, messages and comments of the developer's fix that the patch has, and that the model was never shown.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recalled: Vec<String>,
    pub call: Option<Call>,
    pub times: Times,
    pub versions: Versions,
    #[schemars(with = "String", extend("format" = "date-time"))]
    pub finished_at: Timestamp,
}

/// Milliseconds per stage. Each rung's own time is in `rungs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Times {
    pub model_ms: u64,
    pub apply_ms: u64,
    pub ladder_ms: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Versions {
    pub patchdeck: String,
    pub defects4j: Option<String>,
    pub jdk: String,
}

impl Receipt {
    /// The receipt of a round in which nothing has happened yet.
    #[cfg(test)]
    pub fn blank(key: &RoundKey, origin: Origin) -> Self {
        Self {
            format: super::FORMAT,
            bug_id: key.bug_id.clone(),
            arm: key.arm.clone(),
            round: key.round,
            sample: key.sample,
            attempt: key.attempt,
            origin,
            model: None,
            temperature: None,
            seed: None,
            prompt_file: None,
            prompt_hash: None,
            reply_file: None,
            reply_hash: None,
            trajectory_file: None,
            trajectory_hash: None,
            agent: None,
            patch_file: None,
            patch_hash: None,
            input_tokens: None,
            output_tokens: None,
            cost_usd: None,
            changed_files: Vec::new(),
            changed_lines: 0,
            apply_status: ApplyStatus::NoPatch,
            compile_status: Status::Skipped,
            triggering_status: Status::Skipped,
            relevant_status: Status::Skipped,
            full_status: Status::Skipped,
            failure_summary: String::new(),
            plausible: false,
            correct_review_status: ReviewStatus::NotApplicable,
            rationale: String::new(),
            repairs: Vec::new(),
            result_hash: None,
            tokens_hash: None,
            duplicate_of: None,
            bytecode_hash: None,
            same_bytecode_as: None,
            rungs: Vec::new(),
            runner_note: None,
            environment_failures: Vec::new(),
            excused_covering: Vec::new(),
            flaky_tests: Vec::new(),
            fingerprint: None,
            fault_location: FaultLocation::None,
            prompt_sections: Vec::new(),
            dropped_rounds: 0,
            fix_in_prompt: None,
            fix_ochiai_rank: None,
            disguised: false,
            recalled: Vec::new(),
            call: None,
            times: Times::default(),
            versions: Versions::default(),
            finished_at: Timestamp::UNIX_EPOCH,
        }
    }

    pub fn key(&self) -> RoundKey {
        RoundKey {
            bug_id: self.bug_id.clone(),
            arm: self.arm.clone(),
            sample: self.sample,
            attempt: self.attempt,
            round: self.round,
        }
    }

    pub fn status(&self, rung: Rung) -> Status {
        match rung {
            Rung::Compile => self.compile_status,
            Rung::Trigger => self.triggering_status,
            Rung::Relevant => self.relevant_status,
            Rung::Full => self.full_status,
        }
    }

    /// The rung that failed or timed out, if one did.
    pub fn stopped_at(&self) -> Option<(Rung, Status)> {
        let mut rungs = Rung::ALL.into_iter().map(|rung| (rung, self.status(rung)));
        rungs.find(|(_, status)| matches!(status, Status::Fail | Status::Timeout))
    }

    /// Whether it is plausible by the warm runner's word, and not by that of the project's own suite.
    pub fn is_plausible_on_warm(&self) -> bool {
        self.plausible && self.rungs.last().is_some_and(|full| full.runner == Runner::Warm)
    }

    /// The outcome in a few words: `plausible`, `trigger fail`, `forbidden`.
    pub fn outcome(&self) -> String {
        match self.stopped_at() {
            Some((rung, status)) => format!("{rung} {status}"),
            None if self.plausible => "plausible".to_owned(),
            None => self.apply_status.to_string(),
        }
    }
}
