//! The shape of `experiment.toml`. Relative paths in it start at the experiment folder.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{FaultLocation, Runner, TestId, words};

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
    pub subject: SubjectSettings,
    pub prompt: PromptSettings,
    pub validation: ValidationSettings,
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
            subject: SubjectSettings::default(),
            prompt: PromptSettings::default(),
            validation: ValidationSettings::default(),
            limits: Limits::default(),
            arm: BTreeMap::new(),
        }
    }
}

impl Settings {
    /// The model that an arm calls.
    pub fn model_of(&self, arm: &str) -> Option<&ModelSettings> {
        self.arm.get(arm).and_then(|own| own.model.as_ref()).or(self.model.as_ref())
    }

    /// Whether an arm's later rounds hear of its earlier ones.
    pub fn has_feedback(&self, arm: &str) -> bool {
        self.arm.get(arm).and_then(|own| own.feedback).unwrap_or(true)
    }
}

words! {
    Provider {
        Openai = "openai",
        OpenaiResponses = "openai_responses",
        Anthropic = "anthropic",
        Ollama = "ollama",
        Command = "command",
        Replay = "replay",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ModelSettings {
    pub provider: Provider,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key_env: Option<String>,
    pub temperature: Option<f64>,
    pub seed: Option<u64>,
    pub command: Option<Vec<String>>,
    pub replies: Option<PathBuf>,
    /// The most that one reply may hold, reasoning included.
    pub max_output_tokens: Option<u64>,
    /// The tokens that the model can hold, prompt and reply together.
    pub context_window: Option<u64>,
    /// Dollars for a million tokens. So is `output_price`.
    pub input_price: Option<f64>,
    pub output_price: Option<f64>,
    /// Seconds that one try may take.
    pub timeout: Option<f64>,
    /// Seconds that a server may stay silent.
    pub idle_timeout: Option<f64>,
    /// How often a call is tried again after a passing failure.
    pub retries: Option<u32>,
    /// More fields for the request's body.
    #[serde(default)]
    pub extra: serde_json::Map<String, serde_json::Value>,
}

impl ModelSettings {
    /// `max_output_tokens`, or its default, which leaves most of a small window to the prompt.
    pub fn output_limit(&self) -> u64 {
        self.max_output_tokens.unwrap_or_else(|| self.context_window.map_or(8192, |window| (window / 4).min(8192)))
    }

    /// `context_window`. Ollama must always be told one, since its own default is too small for a prompt.
    pub fn window(&self) -> Option<u64> {
        self.context_window.or((self.provider == Provider::Ollama).then(|| 24_576 + self.output_limit()))
    }

    /// `None` without prices.
    pub fn dollars(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        Some((input_tokens as f64 * self.input_price? + output_tokens as f64 * self.output_price?) / 1e6)
    }
}

words! {
    #[derive(Default)]
    SubjectKind { #[default] Defects4j = "defects4j", Local = "local" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SubjectSettings {
    pub kind: SubjectKind,
    /// Where Defects4J is installed. The default is the `defects4j` on PATH.
    pub home: Option<PathBuf>,
    pub java_home: Option<PathBuf>,
    /// A local project's folder. `sources`, `tests` and `classpath` start there.
    pub root: Option<PathBuf>,
    pub sources: Vec<String>,
    pub tests: Vec<String>,
    pub classpath: Vec<PathBuf>,
    /// javac's `-source` and `-target`.
    pub source_level: Option<String>,
    pub encoding: String,
    /// A local project's bugs, by name.
    pub bugs: BTreeMap<String, LocalBug>,
}

impl Default for SubjectSettings {
    fn default() -> Self {
        Self {
            kind: SubjectKind::Defects4j,
            home: None,
            java_home: None,
            root: None,
            sources: vec!["src/main/java".into()],
            tests: vec!["src/test/java".into()],
            classpath: Vec::new(),
            source_level: None,
            encoding: "UTF-8".into(),
            bugs: BTreeMap::new(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LocalBug {
    /// `pkg.Class::method` of each test that the bug fails.
    pub triggers: Vec<TestId>,
    /// The test classes of the relevant rung. The default is the triggers' classes.
    pub relevant: Option<Vec<String>>,
    /// This bug's own copy of the project.
    pub root: Option<PathBuf>,
    /// A diff that puts the bug into a sound project. Its reverse is the default `fix`.
    pub inject: Option<PathBuf>,
    /// The developer's fix, as a diff against the buggy version.
    pub fix: Option<PathBuf>,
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
}

impl Default for PromptSettings {
    fn default() -> Self {
        Self {
            template: None,
            context_tokens: 8000,
            guidance_tokens: 4000,
            patch_format: PatchFormat::Diff,
            show_bug_id: true,
        }
    }
}

words! {
    /// A part of an arm's guidance. Each is also a template variable.
    Guidance { Ochiai = "ochiai", Advice = "advice", Progress = "progress", RuntimeValues = "runtime_values" }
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
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ValidationSettings {
    pub runner: Runner,
    /// A command to put before every build and test, such as a sandbox.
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
            wrap: Vec::new(),
            timeout_factor: 5.0,
            min_timeout: 30.0,
            setup_timeout: 3600.0,
            heap: "1g".into(),
        }
    }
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
