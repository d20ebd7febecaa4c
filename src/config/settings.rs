//! The shape of `experiment.toml`. Relative paths in it start at the experiment folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use super::model::ModelSettings;
use super::refute::RefuteSettings;
use super::subject::SubjectSettings;
use super::validation::ValidationSettings;
use crate::guidance::Guidance;
use crate::record::{FaultLocation, Network, words};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub arms: Vec<String>,
    pub max_rounds: u32,
    pub samples: u32,
    pub fault_location: FaultLocation,
    /// A command to run when the run pauses itself or ends.
    pub notify: Vec<String>,
    pub model: Option<ModelSettings>,
    /// Further models. Each takes from `[model]` the keys that it leaves out. Every arm runs on each, as `ARM+NAME`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(schema_with = "further_models_schema")]
    pub models: BTreeMap<String, ModelSettings>,
    pub subject: SubjectSettings,
    pub prompt: PromptSettings,
    pub validation: ValidationSettings,
    #[serde(skip_serializing_if = "RefuteSettings::is_default")]
    pub refute: RefuteSettings,
    pub limits: Limits,
    /// The user's own arms.
    pub arm: BTreeMap<String, ArmSettings>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            arms: ["vanilla", "ochiai", "diagnostic_advice"].map(String::from).into(),
            max_rounds: 5,
            samples: 1,
            fault_location: FaultLocation::None,
            notify: Vec::new(),
            model: None,
            models: BTreeMap::new(),
            subject: SubjectSettings::default(),
            prompt: PromptSettings::default(),
            validation: ValidationSettings::default(),
            refute: RefuteSettings::default(),
            limits: Limits::default(),
            arm: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// The model that an arm calls. An external agent chooses its own, so only its arm can say which that is.
    pub fn model_of(&self, arm: &str) -> Option<&ModelSettings> {
        let own = self.arm.get(arm);
        let main = self.model.as_ref().filter(|_| own.is_none_or(|own| own.agent.is_none()));
        own.and_then(|own| own.model.as_ref()).or(main)
    }

    /// Every model that the settings describe, whether or not an arm calls it.
    pub fn all_models(&self) -> impl Iterator<Item = &ModelSettings> {
        let of_arms = self.arm.values().filter_map(|arm| arm.model.as_ref());
        self.model.iter().chain(self.models.values()).chain(of_arms)
    }

    pub fn all_models_mut(&mut self) -> impl Iterator<Item = &mut ModelSettings> {
        let of_arms = self.arm.values_mut().filter_map(|arm| arm.model.as_mut());
        self.model.iter_mut().chain(self.models.values_mut()).chain(of_arms)
    }

    /// Whether an arm's later rounds hear of its earlier ones.
    pub fn has_feedback(&self, arm: &str) -> bool {
        self.arm.get(arm).and_then(|own| own.feedback).unwrap_or(true)
    }
}

/// As `[model]`, but no key is required.
fn further_models_schema(generator: &mut SchemaGenerator) -> Schema {
    let mut model = ModelSettings::json_schema(generator);
    model.remove("required");
    json_schema!({"type": "object", "additionalProperties": model})
}

words! {
    /// What the model is asked to return.
    #[derive(Default)]
    PatchFormat { #[default] Diff = "diff", Method = "method" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct PromptSettings {
    pub template: Option<PathBuf>,
    pub context_tokens: usize,
    pub guidance_tokens: usize,
    pub patch_format: PatchFormat,
    pub show_bug_id: bool,
    /// Whether the code that a model reads has its comments.
    pub comments: bool,
    /// How prompts are made. The default is the one with which the experiment started, or else the latest.
    pub edition: Option<u32>,
    /// Whether a model sees the project under other names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disguise: Option<bool>,
    /// Another gives other names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disguise_seed: Option<u64>,
}

impl Default for PromptSettings {
    fn default() -> Self {
        Self {
            template: None,
            context_tokens: 8000,
            guidance_tokens: 4000,
            patch_format: PatchFormat::Diff,
            show_bug_id: true,
            comments: true,
            edition: None,
            disguise: None,
            disguise_seed: None,
        }
    }
}

words! {
    /// Every arm with tools can also `submit`.
    Tool { Read = "read", Grep = "grep", RunTest = "run_test" }
}

words! {
    /// How an external agent tells what it has used.
    #[derive(Default)]
    UsageFormat {
        #[default]
        Patchdeck = "patchdeck",
        MiniSweAgent = "mini-swe-agent",
        Aider = "aider",
        ClaudeCode = "claude-code",
        Codex = "codex",
    }
}

/// A user's own arm, or changes to a built-in one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ArmSettings {
    pub template: Option<PathBuf>,
    /// The default is a built-in arm's own parts, or else those that the arm's template names.
    pub guidance: Option<Vec<Guidance>>,
    pub model: Option<ModelSettings>,
    pub context_tokens: Option<usize>,
    pub feedback: Option<bool>,
    /// The default is that of `[prompt]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disguise: Option<bool>,
    /// What the model may call before it submits a patch.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tools: Option<Vec<Tool>>,
    /// The most calls of the model in one round with tools.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
    /// The command of an external agent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<Vec<String>>,
    /// Seconds that the agent may take for a round.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_timeout: Option<f64>,
    /// The agent's environment: `NAME` passes a variable on, and `NAME=value` sets one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_env: Option<Vec<String>>,
    /// Files and folders that the agent may read, such as its installation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_paths: Option<Vec<PathBuf>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_network: Option<Network>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_usage: Option<UsageFormat>,
    /// `false` runs the agent with the user's rights, so that it could read the developer's fix.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_sandbox: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub tokens: Option<u64>,
    pub calls: Option<u64>,
    pub dollars: Option<f64>,
    pub trial_tokens: Option<u64>,
    pub trial_calls: Option<u64>,
    pub trial_dollars: Option<f64>,
}
