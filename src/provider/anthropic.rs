//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::answer::{Answer, label};
use super::api::{Api, Profile, Request, join, list, string};
use super::fault::Fault;
use super::usage::Usage;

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
            "messages": request.plain_messages(),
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
            "content_block_start" => read_block(&event["content_block"], answer)?,
            "content_block_delta" => read_block(&event["delta"], answer)?,
            "message_delta" => finish(&event["usage"], &event["delta"]["stop_reason"], answer)?,
            "message_stop" => answer.end(),
            // From a gateway that does not stream.
            "message" => {
                answer.served_model = label(&event["model"]);
                list(&event["content"]).iter().try_for_each(|block| read_block(block, answer))?;
                finish(&event["usage"], &event["stop_reason"], answer)?;
                answer.end();
            }
            _ => {}
        }
        Ok(())
    }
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
