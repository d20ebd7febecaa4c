//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::http::{Api, join};
use super::{Answer, Fault};
use crate::record::Message;

pub struct Messages;

impl Api for Messages {
    fn address(&self, base: Option<&str>) -> String {
        let base = base.unwrap_or("https://api.anthropic.com");
        join(base.strip_suffix("/v1").unwrap_or(base), "/v1/messages")
    }

    fn headers(&self, key: Option<&str>) -> Vec<(&'static str, String)> {
        let key = key.map(|key| ("x-api-key", key.to_owned()));
        key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]).collect()
    }

    fn body(&self, _host: &str, messages: &[Message], answer: &Answer) -> Value {
        json!({
            "model": answer.settings.name,
            "messages": messages,
            "stream": true,
            "temperature": answer.settings.temperature,
            "max_tokens": answer.settings.output_limit(),
        })
    }

    fn take(&self, event: &Value, answer: &mut Answer) -> Result<bool, Fault> {
        match event["type"].as_str().unwrap_or_default() {
            "message_start" => {
                answer.call.served_model = answer.label(&event["message"]["model"]);
                count_input(&event["message"]["usage"], answer);
            }
            "content_block_start" => take_block(&event["content_block"], answer)?,
            "content_block_delta" => take_block(&event["delta"], answer)?,
            "message_delta" => finish(&event["usage"], &event["delta"]["stop_reason"], answer)?,
            "message_stop" => return Ok(true),
            // From a gateway that does not stream.
            "message" => {
                answer.call.served_model = answer.label(&event["model"]);
                event["content"].as_array().into_iter().flatten().try_for_each(|block| take_block(block, answer))?;
                finish(&event["usage"], &event["stop_reason"], answer)?;
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }
}

fn take_block(block: &Value, answer: &mut Answer) -> Result<(), Fault> {
    answer.add_reasoning(&block["thinking"]);
    let is_text = block["type"] == "text" || block["type"] == "text_delta";
    answer.add_text(block["text"].as_str().filter(|_| is_text).unwrap_or_default())
}

fn finish(usage: &Value, reason: &Value, answer: &mut Answer) -> Result<(), Fault> {
    count_input(usage, answer);
    answer.reply.output_tokens = usage["output_tokens"].as_u64().or(answer.reply.output_tokens);
    answer.stop(reason)
}

/// The input is the sum of three counts. Each is cumulative, and an event may carry only some.
fn count_input(usage: &Value, answer: &mut Answer) {
    let names = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    for (part, name) in answer.input_parts.iter_mut().zip(names) {
        *part = usage[name].as_u64().or(*part);
    }
    answer.reply.input_tokens = answer.input_parts.into_iter().flatten().reduce(u64::saturating_add);
    answer.call.cached_tokens = answer.input_parts[2];
}
