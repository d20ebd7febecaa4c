//! What the controls found out about a bug: `bugs/<bug>/bug.json`.

use serde::{Deserialize, Serialize};

use super::{BugId, Day, RungRecord, Runner, TestId, Versions};

words! {
    /// The patches whose outcome is known beforehand.
    ControlKind { Empty = "empty", Broken = "broken", Fix = "fix" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BugRecord {
    pub format: u32,
    pub bug_id: BugId,
    /// Why no patch can be judged on this bug here, if none can.
    pub unreproducible: Option<String>,
    pub triggers: Vec<TestId>,
    /// The sources of the triggers, kept under `originals`.
    pub trigger_files: Vec<String>,
    pub report_url: Option<String>,
    /// When the developer fixed it, if that is known.
    #[serde(default)]
    pub date: Option<Day>,
    /// The sources of tests that do not compile here, and so are no part of its suite.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out_tests: Vec<String>,
    /// In the order empty, broken, fix; on `plain`, then on `warm`.
    pub controls: Vec<Control>,
    pub environment_failures: Vec<TestId>,
    /// The runner that this bug's patches use, and why where it is not the one asked for.
    pub runner: Runner,
    pub runner_note: Option<String>,
    /// Why the full rung stays on `plain` under `full = "warm"`, though the other rungs are warm.
    #[serde(default)]
    pub full_note: Option<String>,
    /// The `tokens_hash` of the developer's fix; null where no fix is known.
    pub fix_tokens_hash: Option<String>,
    pub environment: Environment,
    pub versions: Versions,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Control {
    pub kind: ControlKind,
    pub runner: Runner,
    pub rungs: Vec<RungRecord>,
    pub failure_summary: String,
    pub as_expected: bool,
    /// Relative to the experiment folder; null for the empty patch.
    pub patch_file: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Environment {
    pub locale: String,
    pub time_zone: String,
    pub heap: String,
    /// Per rung, in the ladder's order.
    pub timeouts_ms: [u64; 4],
}
