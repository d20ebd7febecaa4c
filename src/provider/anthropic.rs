//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::answer::{Answer, label};
use super::api::{Api, Profile, Request, append, join, list, plain_message, string};
use super::calls::{Piece, arguments_text, declared, items_with_calls};
use super::fault::Fault;
use super::usage::Usage;
use crate::record::{Message, ToolCall};

pub struct Messages;

impl Api for Messages {
    fn profile(&self) -> Profile {
        let hosted = Profile::hosted("https://api.anthropic.com", "ANTHROPIC_API_KEY");
        Profile { output_tokens: 64_000, max_temperature: 1.0, ..hosted }
    }

    fn address(&self, base_url: &str) -> String {
        join(base_url.strip_suffix("/v1").unwrap_or(base_url), "/v1/messages")
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]).collect()
    }

    fn body(&self, request: &Request) -> Value {
        json!({
            "model": request.model,
            "messages": wire_messages(request.messages),
            "tools": declared(request.tools, |tool| {
                json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters})
            }),
            "stream": true,
            "temperature": request.temperature,
            "max_tokens": request.output_tokens,
            // Caches the conversation to its end, which is where the next round's starts.
            "cache_control": {"type": "ephemeral"},
        })
    }

    fn read(&self, event: &Value, answer: &mut Answer) -> Result<(), Fault> {
        match string(&event["type"]) {
            "message_start" => {
                answer.served_model = label(&event["message"]["model"]);
                answer.usage = with_input(answer.usage, &event["message"]["usage"]);
            }
            "content_block_start" => start_block(&event["content_block"], answer)?,
            "content_block_delta" => add_to_block(&event["delta"], answer)?,
            "message_delta" => finish(&event["usage"], &event["delta"]["stop_reason"], answer)?,
            "message_stop" => answer.end(),
            // From a gateway that does not stream.
            "message" => {
                answer.served_model = label(&event["model"]);
                list(&event["content"]).iter().try_for_each(|block| start_block(block, answer))?;
                finish(&event["usage"], &event["stop_reason"], answer)?;
                answer.end();
            }
            _ => {}
        }
        Ok(())
    }
}

/// The results of one reply's calls share a message.
fn wire_messages(messages: &[Message]) -> Value {
    let turns = messages.chunk_by(|a, b| a.answers.is_some() && b.answers.is_some());
    let wire_turn = |turn: &[Message]| match turn {
        [message] if !message.calls.is_empty() => json!({"role": "assistant", "content": blocks_with_calls(message)}),
        [message] if message.answers.is_none() => plain_message(message),
        results => json!({"role": "user", "content": results.iter().filter_map(result_block).collect::<Value>()}),
    };
    turns.map(wire_turn).collect()
}

/// The blocks as they came, since a signature covers them.
fn blocks_with_calls(message: &Message) -> Vec<Value> {
    let mut blocks =
        items_with_calls(message, "tool_use", |block, call| *block = call_block(call)).unwrap_or_else(|| {
            let text = json!({"type": "text", "text": message.content});
            [text].into_iter().chain(message.calls.iter().map(call_block)).collect()
        });
    // The server refuses the empty text that it may itself have sent.
    blocks.retain(|block| block["type"] != "text" || !string(&block["text"]).trim().is_empty());
    blocks
}

fn call_block(call: &ToolCall) -> Value {
    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input().unwrap_or_default()})
}

fn result_block(message: &Message) -> Option<Value> {
    let answered = message.answers.as_ref()?;
    Some(json!({
        "type": "tool_result",
        "tool_use_id": answered.call_id,
        "content": message.content,
        "is_error": answered.is_error,
    }))
}

fn start_block(block: &Value, answer: &mut Answer) -> Result<(), Fault> {
    if block["type"] == "tool_use" {
        // In a stream, the input starts as an empty object, and its text follows.
        let arguments = if block["input"] == json!({}) { String::new() } else { arguments_text(&block["input"]) };
        answer.calls.start(Piece {
            id: string(&block["id"]),
            name: string(&block["name"]),
            arguments,
            ..Piece::default()
        });
    }
    answer.items_for_calls.extend(block.is_object().then(|| block.clone()));
    read_block(block, answer)
}

/// Blocks arrive one after another.
fn add_to_block(delta: &Value, answer: &mut Answer) -> Result<(), Fault> {
    if let Some(arguments) = label(&delta["partial_json"]) {
        return answer.add_to_call(Piece { arguments, ..Piece::default() });
    }
    let fields = ["text", "thinking", "signature"].into_iter().filter(|field| delta[field].is_string());
    if let Some(block) = answer.items_for_calls.last_mut() {
        fields.for_each(|field| append(block, field, &delta[field]));
    }
    read_block(delta, answer)
}

fn read_block(block: &Value, answer: &mut Answer) -> Result<(), Fault> {
    answer.add_reasoning(string(&block["thinking"]));
    match string(&block["type"]) {
        "text" | "text_delta" => answer.add_text(string(&block["text"])),
        _ => Ok(()),
    }
}

fn finish(counts: &Value, reason: &Value, answer: &mut Answer) -> Result<(), Fault> {
    let output = counts["output_tokens"].as_u64().or(answer.usage.output);
    answer.usage = Usage { output, ..with_input(answer.usage, counts) };
    answer.stop(reason)
}

/// The input is the sum of three counts. Each is cumulative, and an event may carry only some.
fn with_input(known: Usage, counts: &Value) -> Usage {
    let uncached = counts["input_tokens"].as_u64().or(known.uncached());
    let cached = counts["cache_read_input_tokens"].as_u64().or(known.cached);
    let cache_writes = counts["cache_creation_input_tokens"].as_u64().or(known.cache_writes);
    let input = [uncached, cached, cache_writes].into_iter().flatten().reduce(u64::saturating_add);
    Usage { input, cached, cache_writes, ..known }
}
