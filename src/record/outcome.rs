//! Where the ladder stopped a patch, and how.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

words! {
    /// A step of the ladder.
    Rung { Compile = "compile", Trigger = "trigger", Relevant = "relevant", Full = "full" }
}

impl Rung {
    pub const ALL: [Self; 4] = [Self::Compile, Self::Trigger, Self::Relevant, Self::Full];
}

words! {
    Status { Pass = "pass", Fail = "fail", Timeout = "timeout", Skipped = "skipped" }
}

words! {
    /// What builds and tests a patch.
    Runner { Warm = "warm", Plain = "plain" }
}

words! {
    /// What came of looking for a patch in a reply.
    ApplyStatus {
        Applied = "applied",
        Empty = "empty",
        NoPatch = "no_patch",
        Truncated = "truncated",
        Rejected = "rejected",
        Forbidden = "forbidden",
    }
}

/// A rung that was climbed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RungRecord {
    pub rung: Rung,
    pub status: Status,
    pub runner: Runner,
    pub millis: u64,
    pub tests_run: u32,
    /// Not counting the environment's failures.
    pub tests_failed: u32,
    /// Relative to the experiment folder; null where the rung had nothing to say.
    pub log_file: Option<String>,
}

/// The status of `rung` among the rungs that were climbed.
pub fn status_of(rungs: &[RungRecord], rung: Rung) -> Status {
    rungs.iter().find(|record| record.rung == rung).map_or(Status::Skipped, |record| record.status)
}
