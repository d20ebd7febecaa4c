//! What a receipt says of the round of an agent: a model with tools, or an external program.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::count;

words! {
    /// Why an agent's round ended.
    AgentEnding {
        /// It handed in a patch, or said that it was done.
        Finished = "finished",
        MaxSteps = "max_steps",
        /// A limit of the trial, or an external agent's own.
        Limit = "limit",
        ContextFull = "context_full",
        /// The model wrote a tool call as text, which points at the server's template or parser.
        CallAsText = "call_as_text",
        /// An external agent failed after it had changed the sources.
        Crashed = "crashed",
        /// An external agent ran out of time after it had changed the sources.
        Timeout = "timeout",
    }
}

impl AgentEnding {
    pub const ALL: [Self; 7] = [
        Self::Finished,
        Self::MaxSteps,
        Self::Limit,
        Self::ContextFull,
        Self::CallAsText,
        Self::Crashed,
        Self::Timeout,
    ];
}

words! {
    /// What an external agent can reach.
    #[derive(Default)]
    Network { #[default] Open = "open", Model = "model", None = "none" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AgentRun {
    pub ending: AgentEnding,
    /// Its calls of the model; null where an external agent does not tell. So is `tool_calls`.
    pub steps: Option<u32>,
    pub tool_calls: Option<u32>,
    /// How often it had a patch compiled and tested, not counting the ladder.
    pub test_runs: u32,
    /// Null for a model with tools.
    pub external: Option<ExternalRun>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExternalRun {
    /// Without the sandbox, the agent could have read the developer's fix.
    pub sandboxed: bool,
    pub network: Network,
    /// Null after a timeout.
    pub exit_code: Option<i32>,
    /// What it changed outside the main sources, which is no part of the patch.
    pub dropped_files: Vec<String>,
}

impl AgentRun {
    /// Such as `finished: 4 steps, 5 tool calls, 1 test run`.
    pub fn summary(&self) -> String {
        let counts = [(self.steps, "step"), (self.tool_calls, "tool call"), (Some(self.test_runs), "test run")];
        let known = counts.into_iter().filter_map(|(number, noun)| Some(count(number? as usize, noun)));
        let network = self.external.iter().map(|external| format!("network {}", external.network));
        format!("{}: {}", self.ending, known.chain(network).collect::<Vec<_>>().join(", "))
    }

    /// What a reader of the round must not overlook.
    pub fn warnings(&self) -> Vec<String> {
        let dropped = self.external.iter().map(|it| &it.dropped_files).filter(|files| !files.is_empty());
        let dropped = dropped.map(|files| format!("Dropped, as no main source: {}", files.join(", ")));
        let unconfined =
            self.is_unconfined().then(|| "No sandbox: the agent could read the developer's fix.".to_owned());
        unconfined.into_iter().chain(dropped).collect()
    }

    pub fn is_unconfined(&self) -> bool {
        self.external.as_ref().is_some_and(|external| !external.sandboxed)
    }
}
