//! The scripted steps of a round with tools, in TOML.

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::record::{Origin, Reply, ToolCall};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Script {
    step: Vec<ScriptedStep>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ScriptedStep {
    #[serde(default)]
    text: String,
    tool: Option<String>,
    #[serde(default)]
    arguments: serde_json::Map<String, serde_json::Value>,
}

/// The reply that follows `earlier` others.
pub fn reply(script: &str, earlier: usize) -> Result<Reply> {
    let script: Script = toml::from_str(script)?;
    let number = earlier + 1;
    let step = script.step.into_iter().nth(earlier).with_context(|| format!("it has no step {number}; add one"))?;

    let arguments = serde_json::to_string(&step.arguments)?;
    let call =
        step.tool.map(|name| ToolCall { id: format!("call{number:05}"), name, arguments, ..ToolCall::default() });
    Ok(Reply { calls: Vec::from_iter(call), ..Reply::written(step.text, Origin::Scripted) })
}
