//! OpenAI's Chat Completions, and the many servers that speak it.

use serde_json::{Value, json};

use super::http::{Api, join_v1};
use super::{Answer, Fault, FaultKind};
use crate::record::Message;

pub struct Chat;

impl Api for Chat {
    fn address(&self, base: Option<&str>) -> String {
        join_v1(base.unwrap_or("https://api.openai.com"), "/chat/completions")
    }

    fn body(&self, host: &str, messages: &[Message], answer: &Answer) -> Value {
        let settings = answer.settings;
        // Other servers ignore the new name, and would then reply without end.
        let is_openai = host.ends_with("api.openai.com") || host.ends_with(".openai.azure.com");
        let mut body = json!({
            "model": settings.name,
            "messages": messages,
            "stream": true,
            "stream_options": {"include_usage": true},
            "temperature": settings.temperature,
            "seed": answer.seed.filter(|_| host != "generativelanguage.googleapis.com"),
            if is_openai { "max_completion_tokens" } else { "max_tokens" }: settings.output_limit(),
        });
        if host.ends_with("openrouter.ai") {
            // Otherwise a route may ignore the sampling settings, or cut the prompt's middle out.
            body["provider"] = json!({"require_parameters": true, "allow_fallbacks": false});
            body["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
        }
        body
    }

    fn take(&self, event: &Value, answer: &mut Answer) -> Result<bool, Fault> {
        answer.call.served_model = answer.label(&event["model"]).or(answer.call.served_model.take());
        answer.call.served_by = answer.label(&event["provider"]).or(answer.call.served_by.take());
        answer.call.fingerprint = answer.label(&event["system_fingerprint"]).or(answer.call.fingerprint.take());
        let usage = &event["usage"];
        if usage.is_object() {
            let input = usage["prompt_tokens"].as_u64();
            // Gemini leaves its thinking out of `completion_tokens`, but not out of the total.
            let rest = usage["total_tokens"].as_u64().zip(input).map(|(total, input)| total.saturating_sub(input));
            answer.reply.input_tokens = input;
            answer.reply.output_tokens = usage["completion_tokens"].as_u64().max(rest);
            answer.call.cached_tokens = usage["prompt_tokens_details"]["cached_tokens"].as_u64();
            answer.call.reasoning_tokens = usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
            answer.call.reported_cost_usd = usage["cost"].as_f64();
        }
        let choice = &event["choices"][0];
        if !choice["error"].is_null() {
            return Err(Fault::of_provider(None, choice));
        }
        let part = if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] };
        answer.add_reasoning(if part["reasoning"].is_string() {
            &part["reasoning"]
        } else {
            &part["reasoning_content"]
        });
        let pieces = part["content"].as_array().into_iter().flatten().map(|piece| &piece["text"]);
        for text in pieces.chain([&part["content"], &part["refusal"]]).filter_map(Value::as_str) {
            answer.add_text(text)?;
        }
        answer.stop(&choice["finish_reason"])?;
        // The stream goes on after the finish reason: the usage follows.
        answer.is_whole = answer.call.finish_reason.is_some();
        Ok(false)
    }

    fn audit(&self, host: &str, messages: &[Message], answer: &mut Answer) -> Result<(), Fault> {
        if host.ends_with("deepseek.com") && answer.has_reasoned && answer.reply.temperature.is_some() {
            answer.call.ignored.push("temperature".into());
        }
        // Ollama's `/v1` cuts a long prompt without a word. Too few tokens for the bytes sent give it away.
        let bytes: usize = messages.iter().map(|message| message.content.len()).sum();
        let was_cut =
            bytes > 12_000 && answer.reply.input_tokens.is_some_and(|tokens| (1..bytes as u64 / 6).contains(&tokens));
        if was_cut && answer.call.fingerprint.as_deref() == Some("fp_ollama") {
            let message =
                "Ollama cut the prompt to fit its context. Use provider = \"ollama\", which sets the context's size";
            return Err(Fault::new(FaultKind::Fatal, message));
        }
        Ok(())
    }
}
