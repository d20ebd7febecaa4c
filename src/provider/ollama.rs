//! Ollama's own chat API, which, unlike its `/v1`, can be told not to cut a prompt.

use serde_json::{Value, json};

use super::answer::{Answer, label};
use super::api::{Api, Profile, Request, join, list, plain_message, string};
use super::calls::{function_piece, function_tools};
use super::fault::Fault;
use crate::record::{Message, ToolCall};

pub struct Ollama;

impl Api for Ollama {
    fn profile(&self) -> Profile {
        // Ollama's own default context is too small for a prompt, and a large one takes the user's memory.
        Profile {
            base_url: "http://localhost:11434",
            output_tokens: 16_384,
            prompt_tokens: Some(24_576),
            ..Profile::LOCAL
        }
    }

    fn address(&self, base_url: &str) -> String {
        join(base_url.strip_suffix("/v1").or(base_url.strip_suffix("/api")).unwrap_or(base_url), "/api/chat")
    }

    fn body(&self, request: &Request) -> Value {
        let mut options = json!({"num_ctx": request.context_window, "num_predict": request.output_tokens});
        if let Some(temperature) = request.temperature {
            options["temperature"] = json!(temperature);
        }
        if let Some(seed) = request.seed {
            options["seed"] = json!(seed);
        }
        json!({
            "model": request.model,
            "messages": request.messages.iter().map(wire_message).collect::<Value>(),
            "tools": function_tools(request.tools),
            "stream": true,
            // Otherwise a full context silently loses its start: before the reply, and during it.
            "truncate": false,
            "shift": false,
            "options": options,
        })
    }

    fn read(&self, event: &Value, answer: &mut Answer) -> Result<(), Fault> {
        answer.add_reasoning(string(&event["message"]["thinking"]));
        answer.add_text(string(&event["message"]["content"]))?;
        // Each call arrives whole.
        list(&event["message"]["tool_calls"]).iter().for_each(|call| answer.calls.start(function_piece(call)));
        if event["done"] == true {
            answer.items_for_calls = vec![json!({"thinking": answer.reasoning})];
            answer.served_model = label(&event["model"]);
            answer.usage.input = event["prompt_eval_count"].as_u64();
            answer.usage.output = event["eval_count"].as_u64();
            answer.stop(&event["done_reason"])?;
            answer.end();
        }
        Ok(())
    }
}

fn wire_message(message: &Message) -> Value {
    let mut wire = plain_message(message);
    if let Some(answered) = &message.answers {
        wire["tool_name"] = json!(answered.tool);
        wire["tool_call_id"] = json!(answered.call_id);
    }
    if !message.calls.is_empty() {
        wire["tool_calls"] = message.calls.iter().map(wire_call).collect();
        wire["thinking"] = json!(message.items.first().map_or("", |item| string(&item["thinking"])));
    }
    wire
}

fn wire_call(call: &ToolCall) -> Value {
    json!({"id": call.id, "function": {"name": call.name, "arguments": call.input().unwrap_or_default()}})
}
