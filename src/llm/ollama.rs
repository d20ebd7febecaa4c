//! Ollama's own chat API, which, unlike its `/v1`, can be told not to cut a prompt.

use serde_json::{Value, json};

use super::http::{Api, join};
use super::{Answer, Fault};
use crate::record::Message;

pub struct Ollama;

impl Api for Ollama {
    fn address(&self, base: Option<&str>) -> String {
        let base = base.unwrap_or("http://localhost:11434");
        join(base.strip_suffix("/v1").or(base.strip_suffix("/api")).unwrap_or(base), "/api/chat")
    }

    fn body(&self, _host: &str, messages: &[Message], answer: &Answer) -> Value {
        let settings = answer.settings;
        let mut options = json!({"num_ctx": settings.window(), "num_predict": settings.output_limit()});
        if let Some(temperature) = settings.temperature {
            options["temperature"] = json!(temperature);
        }
        if let Some(seed) = answer.seed {
            options["seed"] = json!(seed);
        }
        json!({"model": settings.name, "messages": messages, "stream": true, "truncate": false, "options": options})
    }

    fn take(&self, event: &Value, answer: &mut Answer) -> Result<bool, Fault> {
        answer.add_reasoning(&event["message"]["thinking"]);
        answer.add_text(event["message"]["content"].as_str().unwrap_or_default())?;
        if event["done"] != true {
            return Ok(false);
        }
        answer.call.served_model = answer.label(&event["model"]);
        answer.reply.input_tokens = event["prompt_eval_count"].as_u64();
        answer.reply.output_tokens = event["eval_count"].as_u64();
        answer.stop(&event["done_reason"])?;
        Ok(true)
    }
}
