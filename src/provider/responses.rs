//! OpenAI's Responses API, the only one that some models have.
//!
//! A reply is a list of items: reasoning, and messages whose `phase` is commentary or the final answer.
//! The server stores nothing, so later rounds send the items back.

use serde_json::{Value, json};

use super::answer::{Answer, MAX_REPLY_MIB, label};
use super::api::{Api, Profile, Request, join_v1, list, plain_message, string};
use super::calls::{Piece, arguments_text, declared, items_with_calls};
use super::fault::Fault;
use super::rejection::Rejection;
use super::usage::Usage;
use crate::record::{Message, ToolCall, ToolSpec};

/// Far more than any reply has.
const MAX_ITEMS: usize = 1000;

pub struct Responses;

impl Api for Responses {
    fn profile(&self) -> Profile {
        Profile { output_tokens: 64_000, ..Profile::hosted("https://api.openai.com", "OPENAI_API_KEY") }
    }

    fn address(&self, base_url: &str) -> String {
        join_v1(base_url, "/responses")
    }

    fn body(&self, request: &Request) -> Value {
        json!({
            "model": request.model,
            "input": request.messages.iter().flat_map(input_items).collect::<Vec<_>>(),
            "tools": declared(request.tools, |tool| {
                // Strict tools may have no optional arguments.
                let ToolSpec { name, description, parameters } = tool;
                json!({"type": "function", "name": name, "description": description, "parameters": parameters, "strict": false})
            }),
            "stream": true,
            "store": false,
            "include": ["reasoning.encrypted_content"],
            "temperature": request.temperature,
            "max_output_tokens": request.output_tokens,
        })
    }

    fn read(&self, event: &Value, answer: &mut Answer) -> Result<(), Fault> {
        let delta = string(&event["delta"]);
        match string(&event["type"]) {
            "response.output_item.added" => answer.is_commentary = is_commentary(&event["item"]),
            "response.output_text.delta" if answer.is_commentary => answer.add_reasoning(delta),
            "response.output_text.delta" | "response.refusal.delta" => answer.add_text(delta)?,
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => answer.add_reasoning(delta),
            "response.output_item.done" if answer.items.len() == MAX_ITEMS => return Err(Answer::too_large()),
            "response.output_item.done" => answer.items.push(event["item"].clone()),
            "response.failed" => return Err(Rejection::new(None, &event["response"]).fault()),
            "response.completed" => complete(&event["response"], answer)?,
            "response.incomplete" => cut_off(&event["response"], answer)?,
            // From a gateway that does not stream.
            "" if event["status"] == "completed" => complete(event, answer)?,
            "" if event["status"] == "incomplete" => cut_off(event, answer)?,
            _ => {}
        }
        Ok(())
    }
}

/// An earlier message as the server takes it back.
fn input_items(message: &Message) -> Vec<Value> {
    if let Some(answered) = &message.answers {
        return vec![json!({"type": "function_call_output", "call_id": answered.call_id, "output": message.content})];
    }
    let mend = |item: &mut Value, call: &ToolCall| {
        item["call_id"] = json!(call.id);
        item["arguments"] = json!(call.sound_arguments());
    };
    // The server refuses reasoning that it cannot decrypt, or that nothing follows.
    let is_readable = |item: &Value| item["type"] != "reasoning" || item["encrypted_content"].is_string();
    let is_sound = |items: &Vec<Value>| {
        items.last().is_some_and(|last| is_message(last) || is_call(last)) && items.iter().all(is_readable)
    };
    items_with_calls(message, "function_call", mend).filter(is_sound).unwrap_or_else(|| without_reasoning(message))
}

fn without_reasoning(message: &Message) -> Vec<Value> {
    let items = &message.items;
    // Without its reasoning, a message must not carry its id.
    let mut plain = plain_message(message);
    if let Some(phase) = items.iter().rfind(|item| is_answer(item)).and_then(|item| label(&item["phase"])) {
        plain["phase"] = json!(phase);
    }
    let call_item = |call: &ToolCall| json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.sound_arguments()});
    let text = Some(plain).filter(|_| !message.content.is_empty());
    text.into_iter().chain(message.calls.iter().map(call_item)).collect()
}

fn complete(response: &Value, answer: &mut Answer) -> Result<(), Fault> {
    finish(response, answer)?;
    answer.stop(&response["status"])
}

fn cut_off(response: &Value, answer: &mut Answer) -> Result<(), Fault> {
    finish(response, answer)?;
    answer.is_truncated = true;
    answer.stop(&response["incomplete_details"]["reason"])
}

fn finish(response: &Value, answer: &mut Answer) -> Result<(), Fault> {
    if answer.items.len() < list(&response["output"]).len() {
        answer.items = list(&response["output"]).to_vec();
    }
    read_items(answer)?;
    answer.usage = usage(&response["usage"]);
    answer.served_model = label(&response["model"]);
    answer.temperature = response["temperature"].as_f64();
    answer.end();
    Ok(())
}

/// Whole items have the last word over the deltas, which may not have told a message's phase.
fn read_items(answer: &mut Answer) -> Result<(), Fault> {
    let text = text_of(answer.items.iter().filter(|item| is_answer(item)));
    let reasoning = text_of(answer.items.iter().filter(|item| !is_answer(item)));
    if text.len().max(reasoning.len()) > MAX_REPLY_MIB << 20 {
        return Err(Answer::too_large());
    }
    if !text_of(answer.items.iter().filter(|item| is_message(item))).is_empty() {
        answer.text = text;
    }
    if reasoning.len() > answer.reasoning.len() {
        answer.reasoning = reasoning;
    }

    answer.calls.clear();
    for item in answer.items.iter().filter(|item| is_call(item)) {
        let arguments = arguments_text(&item["arguments"]);
        answer.calls.start(Piece {
            id: string(&item["call_id"]),
            name: string(&item["name"]),
            arguments,
            ..Piece::default()
        });
    }
    Ok(())
}

/// A paragraph for each part of a summary, and for each item's content.
fn text_of<'a>(items: impl Iterator<Item = &'a Value>) -> String {
    let text = |part: &Value| part["text"].as_str().unwrap_or(string(&part["refusal"])).to_owned();
    let mut paragraphs = Vec::new();
    for item in items {
        paragraphs.extend(list(&item["summary"]).iter().map(text));
        paragraphs.push(list(&item["content"]).iter().map(text).collect());
    }
    paragraphs.retain(|paragraph| !paragraph.is_empty());
    paragraphs.join("\n\n")
}

fn is_message(item: &Value) -> bool {
    item["type"] == "message"
}

fn is_call(item: &Value) -> bool {
    item["type"] == "function_call"
}

fn is_commentary(item: &Value) -> bool {
    item["phase"] == "commentary"
}

fn is_answer(item: &Value) -> bool {
    is_message(item) && !is_commentary(item)
}

fn usage(counts: &Value) -> Usage {
    Usage {
        input: counts["input_tokens"].as_u64(),
        output: counts["output_tokens"].as_u64(),
        cached: counts["input_tokens_details"]["cached_tokens"].as_u64(),
        cache_writes: counts["input_tokens_details"]["cache_write_tokens"].as_u64(),
        reasoning: counts["output_tokens_details"]["reasoning_tokens"].as_u64(),
        dollars: counts["cost"].as_f64().filter(|&cost| cost >= 0.0),
    }
}
