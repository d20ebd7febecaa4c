//! `[refute]`: the search for counterexamples to plausible patches.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RefuteSettings {
    /// Has a run refute its plausible patches whenever a workspace is idle.
    pub during_run: bool,
    /// The CPU time of one patch's search.
    pub seconds: f64,
    /// Another tries other inputs.
    pub seed: u64,
}

impl RefuteSettings {
    pub fn is_default(&self) -> bool {
        *self == Self::default()
    }
}

impl Default for RefuteSettings {
    fn default() -> Self {
        Self { during_run: false, seconds: 10.0, seed: 1 }
    }
}
