//! Ollama's own chat API, which, unlike its `/v1`, can be told not to cut a prompt.

use serde_json::{Value, json};

use super::answer::{Answer, label};
use super::api::{Api, Profile, Request, join, string};
use super::fault::Fault;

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
            "messages": request.plain_messages(),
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
        if event["done"] == true {
            answer.served_model = label(&event["model"]);
            answer.usage.input = event["prompt_eval_count"].as_u64();
            answer.usage.output = event["eval_count"].as_u64();
            answer.stop(&event["done_reason"])?;
            answer.end();
        }
        Ok(())
    }
}
