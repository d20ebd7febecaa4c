//! `[validation]`: how patches are built and tested.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::Runner;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ValidationSettings {
    pub runner: Runner,
    /// What runs the full rung: the project's own command, or the warm runner on the test classes that can be affected.
    pub full: Runner,
    /// Confines every build and test with bubblewrap.
    pub sandbox: bool,
    /// A command to put before every build and test, such as a sandbox of the user's own.
    pub wrap: Vec<String>,
    /// A rung may take this many times as long as it did in the controls.
    pub timeout_factor: f64,
    /// The floor of a test rung's timeout, in seconds.
    pub min_timeout: f64,
    /// The timeout, in seconds, of runs that have nothing to scale from: checkouts and controls.
    pub setup_timeout: f64,
    /// The JVMs' `-Xmx`.
    pub heap: String,
}

impl ValidationSettings {
    /// `heap` in MiB. Loading has checked its form.
    pub fn heap_mib(&self) -> u64 {
        let size: u64 = self.heap.trim_end_matches(char::is_alphabetic).parse().unwrap_or_default();
        if self.heap.ends_with(['g', 'G']) { size.saturating_mul(1024) } else { size }
    }
}

impl Default for ValidationSettings {
    fn default() -> Self {
        Self {
            runner: Runner::Warm,
            full: Runner::Plain,
            sandbox: false,
            wrap: Vec::new(),
            timeout_factor: 5.0,
            min_timeout: 30.0,
            setup_timeout: 3600.0,
            heap: "1g".into(),
        }
    }
}
