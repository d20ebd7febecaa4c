//! The short calls with which `patchdeck doctor` tries a model.

use std::path::Path;

use anyhow::{Result, anyhow, bail};
use serde_json::json;

use crate::config::{ModelSettings, Provider};
use crate::llm::Model;
use crate::record::{BugId, Message, Reply, Step, ToolOutcome, ToolSpec, ToolStep, Trajectory, TrialKey};
use crate::text::clip;

const FROM_FOLDER: &str = "replies come from a folder";

pub fn try_model(settings: &ModelSettings, dir: &Path) -> Result<String> {
    let model = impatient(settings, dir)?;
    if settings.provider == Provider::Replay {
        return Ok(FROM_FOLDER.into());
    }
    let reply = ask(&model, &[Message::user("Reply with the one word: ready")], &[])?;
    let ignored = reply.call.is_some_and(|call| !call.ignored.is_empty());
    let remarks = [
        (reply.input_tokens.is_none(), "\nit reports no usage, so limits count each call at its worst case"),
        (settings.temperature.is_some() && (reply.temperature.is_none() || ignored), "\nit takes no temperature"),
        (settings.seed.is_some() && reply.seed.is_none(), "\nit takes no seed"),
    ];
    let remarks: String = remarks.into_iter().filter_map(|(holds, remark)| holds.then_some(remark)).collect();
    Ok(format!("{} answered in {:.1} s{remarks}", name_of(settings), reply.millis as f64 / 1000.0))
}

/// The model must call a tool, and its server must take the result.
pub fn try_tools(settings: &ModelSettings, dir: &Path) -> Result<String> {
    let model = impatient(settings, dir)?;
    if settings.provider == Provider::Replay {
        return Ok(FROM_FOLDER.into());
    }
    let parameters = json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    let tools = [ToolSpec { name: "read", description: "Read a file.".into(), parameters }];
    let prompt = Message::user("Read the file note.txt with your tool, and tell me its one word.");

    let reply = ask(&model, std::slice::from_ref(&prompt), &tools)?;
    if reply.calls.is_empty() {
        bail!(
            "{} called no tool, and wrote: {}\nIts server may need a template or a parser for tool calls",
            name_of(settings),
            clip(reply.text.trim(), 200)
        );
    }
    let result = |call| Step::Tool(ToolStep { call, result: "ready".into(), outcome: ToolOutcome::Done, millis: 0 });
    let results = reply.calls.clone().into_iter().map(result);
    let steps = Trajectory([Step::Model(Box::new(reply))].into_iter().chain(results).collect());
    ask(&model, &Vec::from_iter([prompt].into_iter().chain(steps.messages())), &tools)?;
    Ok(format!("{} called a tool, and took its result", name_of(settings)))
}

fn impatient(settings: &ModelSettings, dir: &Path) -> Result<Model> {
    let timeout = Some(settings.timeout.map_or(120.0, |own| own.min(120.0)));
    Model::new(&ModelSettings { timeout, ..settings.clone() }, dir)
}

fn ask(model: &Model, messages: &[Message], tools: &[ToolSpec]) -> Result<Reply> {
    let key = TrialKey { bug_id: BugId::new("doctor"), arm: String::new(), sample: 1 }.round(1, 1);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let reply = runtime.block_on(model.ask(&key, messages, tools, &mut |_| {}));
    reply.map_err(|fault| anyhow!("{}: {}", name_of(model.settings()), fault.message))
}

fn name_of(settings: &ModelSettings) -> &str {
    settings.name.as_deref().unwrap_or(settings.provider.as_str())
}
