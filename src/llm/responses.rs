//! OpenAI's Responses API, the only one that some models have.

use serde_json::{Value, json};

use super::http::{Api, join_v1};
use super::{Answer, Fault};
use crate::record::Message;

pub struct Responses;

impl Api for Responses {
    fn address(&self, base: Option<&str>) -> String {
        join_v1(base.unwrap_or("https://api.openai.com"), "/responses")
    }

    fn body(&self, _host: &str, messages: &[Message], answer: &Answer) -> Value {
        json!({
            "model": answer.settings.name,
            "input": messages,
            "stream": true,
            "store": false,
            "temperature": answer.settings.temperature,
            "max_output_tokens": answer.settings.output_limit(),
        })
    }

    fn take(&self, event: &Value, answer: &mut Answer) -> Result<bool, Fault> {
        match event["type"].as_str().unwrap_or_default() {
            "response.output_text.delta" | "response.refusal.delta" => {
                answer.add_text(event["delta"].as_str().unwrap_or_default())?;
            }
            "response.reasoning_text.delta" | "response.reasoning_summary_text.delta" => {
                answer.add_reasoning(&event["delta"])
            }
            "response.failed" => return Err(Fault::of_provider(None, &event["response"])),
            "response.completed" => return finish(&event["response"], true, answer),
            "response.incomplete" => return finish(&event["response"], false, answer),
            "" if event["status"] == "completed" || event["status"] == "incomplete" => {
                return finish(event, event["status"] == "completed", answer);
            }
            _ => {}
        }
        Ok(false)
    }
}

fn finish(response: &Value, is_complete: bool, answer: &mut Answer) -> Result<bool, Fault> {
    if answer.reply.text.is_empty() {
        let messages = response["output"].as_array().into_iter().flatten().filter(|item| item["type"] == "message");
        for part in messages.filter_map(|message| message["content"].as_array()).flatten() {
            answer.add_text(part["text"].as_str().or(part["refusal"].as_str()).unwrap_or_default())?;
        }
    }
    let usage = &response["usage"];
    answer.reply.input_tokens = usage["input_tokens"].as_u64();
    answer.reply.output_tokens = usage["output_tokens"].as_u64();
    answer.call.cached_tokens = usage["input_tokens_details"]["cached_tokens"].as_u64();
    answer.call.reasoning_tokens = usage["output_tokens_details"]["reasoning_tokens"].as_u64();
    answer.call.served_model = answer.label(&response["model"]);
    let used = response["temperature"].as_f64();
    if answer.reply.temperature.zip(used).is_some_and(|(sent, used)| (sent - used).abs() > 1e-4) {
        answer.call.ignored.push("temperature".into());
    }
    answer.reply.truncated = !is_complete;
    answer.stop(if is_complete { &response["status"] } else { &response["incomplete_details"]["reason"] })?;
    Ok(true)
}
