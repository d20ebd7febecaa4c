//! Each agent's round as one document in Harbor's Agent Trajectory Interchange Format.

use anyhow::Result;
use serde_json::{Value, json};

use super::package::Package;
use crate::record::{Message, Receipt, Reply, Role, Step, ToolStep, Trajectory};
use crate::store::{Folder, paths};

/// 1.8 only adds audio, and has fewer readers.
const VERSION: &str = "ATIF-v1.7";

/// `copy` is the package itself, whose records hold no key.
pub fn add(package: &Package, copy: &Folder) -> Result<()> {
    for bug in copy.bugs_with_receipts()? {
        for receipt in copy.receipts(&bug)?.iter().filter(|receipt| receipt.trajectory_file.is_some()) {
            let key = receipt.key();
            let opening: Vec<Message> = copy.read_json(&paths::prompt(&key))?.unwrap_or_default();
            let document = document(receipt, &opening, &copy.trajectory(&key)?);
            package.write(&format!("trajectories/{bug}/{}.json", key.stem()), format!("{document:#}\n").as_bytes())?;
        }
    }
    Ok(())
}

fn document(receipt: &Receipt, opening: &[Message], trajectory: &Trajectory) -> Value {
    let mut steps: Vec<Value> = opening.iter().map(opening_step).collect();
    // A model's call and the results of its tool calls are one step.
    let has_replies = trajectory.replies().next().is_some();
    let is_result = |_: &Step, next: &Step| has_replies && matches!(next, Step::Tool(_));
    steps.extend(trajectory.0.chunk_by(is_result).map(agent_step));
    for (id, step) in (1..).zip(&mut steps) {
        step["step_id"] = json!(id);
    }

    let cached = receipt.call.as_ref().and_then(|call| call.cached_tokens);
    without_nulls(json!({
        "schema_version": VERSION,
        "session_id": format!("{}/{}", receipt.bug_id, receipt.key().stem()),
        "agent": without_nulls(json!({"name": receipt.arm, "version": receipt.versions.patchdeck, "model_name": receipt.model})),
        "final_metrics": without_nulls(json!({
            "total_prompt_tokens": receipt.input_tokens,
            "total_completion_tokens": receipt.output_tokens,
            "total_cached_tokens": cached,
            "total_cost_usd": receipt.cost_usd,
            "total_steps": steps.len(),
        })),
        "steps": steps,
        "extra": {"receipt": paths::receipt(&receipt.key()), "plausible": receipt.plausible, "agent": receipt.agent},
    }))
}

fn opening_step(message: &Message) -> Value {
    json!({"source": if message.role == Role::Assistant { "agent" } else { "user" }, "message": message.content})
}

/// A reply with the results of its calls, or else one step of an external agent.
fn agent_step(steps: &[Step]) -> Value {
    let mut step = match &steps[0] {
        Step::Model(reply) => reply_step(reply),
        Step::Tool(_) => json!({"source": "agent", "message": ""}),
        Step::Output { text } => json!({"source": "agent", "message": text}),
    };
    let tools: Vec<&ToolStep> =
        steps.iter().filter_map(|it| if let Step::Tool(tool) = it { Some(tool) } else { None }).collect();
    if !tools.is_empty() {
        step["tool_calls"] = tools.iter().map(|tool| call(tool)).collect();
        let results = tools.iter().map(|tool| json!({"source_call_id": tool.call.id, "content": tool.result}));
        step["observation"] = json!({"results": results.collect::<Value>()});
    }
    step
}

fn reply_step(reply: &Reply) -> Value {
    let call = reply.call.clone().unwrap_or_default();
    without_nulls(json!({
        "source": "agent",
        "message": reply.text,
        "model_name": reply.model,
        "reasoning_content": Some(&reply.reasoning).filter(|text| !text.is_empty()),
        "metrics": without_nulls(json!({
            "prompt_tokens": reply.input_tokens,
            "completion_tokens": reply.output_tokens,
            "cached_tokens": call.cached_tokens,
            "cost_usd": call.reported_cost_usd,
            "extra": call.cache_write_tokens.map(|tokens| json!({"cache_write_tokens": tokens})),
        })),
    }))
}

fn call(tool: &ToolStep) -> Value {
    json!({"tool_call_id": tool.call.id, "function_name": tool.call.name, "arguments": tool.call.input().unwrap_or_default()})
}

fn without_nulls(mut object: Value) -> Value {
    if let Some(fields) = object.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    object
}
