//! Arms that are agents: a model with tools, or an external program.

use std::time::Duration;

use super::model::ModelSettings;
use super::settings::{ArmSettings, Settings};

const DEFAULT_MAX_STEPS: u32 = 30;
const DEFAULT_AGENT_TIMEOUT: f64 = 1800.0;

/// What proposes an arm's patches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SolverKind {
    Chat,
    Tools,
    External,
}

impl ArmSettings {
    pub fn solver(&self) -> SolverKind {
        match (&self.agent, &self.tools) {
            (Some(_), _) => SolverKind::External,
            (None, Some(_)) => SolverKind::Tools,
            (None, None) => SolverKind::Chat,
        }
    }

    pub fn step_limit(&self) -> u32 {
        self.max_steps.unwrap_or(DEFAULT_MAX_STEPS)
    }

    pub fn time_limit(&self) -> Duration {
        Duration::from_secs_f64(self.agent_timeout.unwrap_or(DEFAULT_AGENT_TIMEOUT))
    }

    /// Whether it is an external agent that runs in the sandbox.
    pub fn is_sandboxed(&self) -> bool {
        self.agent.is_some() && self.agent_sandbox != Some(false)
    }
}

impl Settings {
    pub fn solver_of(&self, arm: &str) -> SolverKind {
        self.arm.get(arm).map_or(SolverKind::Chat, ArmSettings::solver)
    }

    /// The model that patchdeck itself calls for an arm.
    pub fn called_model(&self, arm: &str) -> Option<&ModelSettings> {
        self.model_of(arm).filter(|_| self.solver_of(arm) != SolverKind::External)
    }

    /// An arm with neither a model nor an agent has no trials.
    pub fn has_trials(&self, arm: &str) -> bool {
        self.model_of(arm).is_some() || self.solver_of(arm) == SolverKind::External
    }

    /// Code that a sandboxed agent wrote must not get out through its tests.
    pub fn confines_builds(&self) -> bool {
        self.validation.sandbox || self.arms.iter().filter_map(|arm| self.arm.get(arm)).any(ArmSettings::is_sandboxed)
    }
}
