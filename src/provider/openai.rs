//! OpenAI's Chat Completions, and the many servers that speak it.

use serde_json::{Value, json};

use super::answer::{Answer, is_filter, label};
use super::api::{Api, Profile, Request, append, join_v1, list, plain_message, string};
use super::calls::{function_piece, function_tools};
use super::fault::{Fault, FaultKind};
use super::rejection::Rejection;
use super::usage::Usage;
use crate::record::{Message, ToolCall};

pub struct ChatCompletions;

impl Api for ChatCompletions {
    fn profile(&self) -> Profile {
        Profile::hosted("https://api.openai.com", "OPENAI_API_KEY")
    }

    fn address(&self, base_url: &str) -> String {
        join_v1(base_url, "/chat/completions")
    }

    fn body(&self, request: &Request) -> Value {
        let host = request.host;
        // Other servers ignore the new name, and would then reply without end.
        let is_openai = host.ends_with("api.openai.com") || host.ends_with(".openai.azure.com");
        let limit_name = if is_openai { "max_completion_tokens" } else { "max_tokens" };
        let mut body = json!({
            "model": request.model,
            "messages": request.messages.iter().map(|message| wire_message(message, host)).collect::<Value>(),
            "tools": function_tools(request.tools),
            "stream": true,
            "stream_options": {"include_usage": true},
            "temperature": request.temperature,
            "seed": request.seed.filter(|_| host != "generativelanguage.googleapis.com"),
            limit_name: request.output_tokens,
        });
        if host.ends_with("openrouter.ai") {
            add_openrouter_fields(&mut body, request);
        }
        body
    }

    fn read(&self, event: &Value, answer: &mut Answer) -> Result<(), Fault> {
        answer.served_model = label(&event["model"]).or(answer.served_model.take());
        answer.served_by = label(&event["provider"]).or(answer.served_by.take());
        answer.fingerprint = label(&event["system_fingerprint"]).or(answer.fingerprint.take());
        if event["usage"].is_object() {
            answer.usage = usage(&event["usage"]);
        }

        let choice = &event["choices"][0];
        if let Some(rejection) = Rejection::in_event(choice) {
            return Err(rejection.fault());
        }
        read_message(if choice["delta"].is_object() { &choice["delta"] } else { &choice["message"] }, answer)?;

        // A router may call a classifier's verdict an ordinary stop.
        let native = &choice["native_finish_reason"];
        answer.stop(if is_filter(&string(native).to_lowercase()) { native } else { &choice["finish_reason"] })?;
        // The stream goes on after the finish reason: the usage follows.
        answer.is_whole = answer.finish_reason.is_some();
        Ok(())
    }

    fn audit(&self, request: &Request, answer: &mut Answer) -> Result<(), Fault> {
        answer.ignores_temperature = request.host.ends_with("deepseek.com") && !answer.reasoning.is_empty();

        // Ollama's `/v1` cuts a long prompt without a word. Too few tokens for the bytes sent give it away.
        let bytes: u64 = request.messages.iter().map(|message| message.content.len() as u64).sum();
        let was_cut = bytes > 12_000 && answer.usage.input.is_some_and(|tokens| (1..bytes / 6).contains(&tokens));
        if was_cut && answer.fingerprint.as_deref() == Some("fp_ollama") {
            let message =
                "Ollama cut the prompt to fit its context. Use provider = \"ollama\", which sets the context's size";
            return Err(Fault::new(FaultKind::Fatal, message));
        }
        Ok(())
    }
}

fn add_openrouter_fields(body: &mut Value, request: &Request) {
    // Otherwise a route may ignore the sampling settings, or cut the prompt's middle out.
    body["provider"] = json!({"require_parameters": true, "allow_fallbacks": false});
    body["plugins"] = json!([{"id": "context-compression", "enabled": false}]);
    if request.model.starts_with("anthropic/") {
        body["cache_control"] = json!({"type": "ephemeral"});
    }
}

fn read_message(message: &Value, answer: &mut Answer) -> Result<(), Fault> {
    let reasoning = label(&message["reasoning"]).or_else(|| label(&message["reasoning_content"]));
    answer.add_reasoning(&reasoning.unwrap_or_else(|| detailed_reasoning(message)));
    keep_reasoning(message, answer);
    for call in list(&message["tool_calls"]) {
        answer.add_to_call(function_piece(call))?;
    }
    for part in list(&message["content"]) {
        list(&part["thinking"]).iter().for_each(|thought| answer.add_reasoning(string(&thought["text"])));
        answer.add_text(string(&part["text"]))?;
    }
    answer.add_text(string(&message["content"]))?;
    answer.add_text(string(&message["refusal"]))
}

/// Gathers the reasoning in the fields that it came in, as one item.
fn keep_reasoning(message: &Value, answer: &mut Answer) {
    answer.items_for_calls.resize(1, json!({}));
    let kept = &mut answer.items_for_calls[0];
    for field in ["reasoning", "reasoning_content"].into_iter().filter(|field| message[field].is_string()) {
        append(kept, field, &message[field]);
    }
    for detail in list(&message["reasoning_details"]) {
        match &mut kept["reasoning_details"] {
            Value::Array(details) => details.push(detail.clone()),
            absent => *absent = json!([detail]),
        }
    }
}

fn wire_message(message: &Message, host: &str) -> Value {
    let mut wire = plain_message(message);
    if let Some(answered) = &message.answers {
        wire["tool_call_id"] = json!(answered.call_id);
    }
    if message.calls.is_empty() {
        return wire;
    }

    wire["tool_calls"] = message.calls.iter().map(wire_call).collect();
    if host.ends_with("deepseek.com") {
        // It wants the field even where there was no reasoning.
        wire["reasoning_content"] = json!("");
    }
    for (field, reasoning) in message.items.iter().filter_map(Value::as_object).flatten() {
        wire[field] = reasoning.clone();
    }
    wire
}

fn wire_call(call: &ToolCall) -> Value {
    let function = json!({"name": call.name, "arguments": call.sound_arguments()});
    let mut wire = json!({"id": call.id, "type": "function", "function": function});
    if !call.extra.is_null() {
        wire["extra_content"] = call.extra.clone();
    }
    wire
}

/// OpenRouter's form, which most of its routes send as plain text too.
fn detailed_reasoning(message: &Value) -> String {
    let details = list(&message["reasoning_details"]).iter();
    details.flat_map(|detail| [string(&detail["text"]), string(&detail["summary"])]).collect()
}

fn usage(counts: &Value) -> Usage {
    let input = counts["prompt_tokens"].as_u64();
    let of_input = &counts["prompt_tokens_details"];
    // Gemini leaves its thinking out of `completion_tokens`, but not out of the total.
    let rest = counts["total_tokens"].as_u64().zip(input).map(|(total, input)| total.saturating_sub(input));
    // With the user's own key behind a router, `cost` is the router's fee alone.
    let upstream = counts["cost_details"]["upstream_inference_cost"].as_f64().filter(|_| counts["is_byok"] == true);
    Usage {
        input,
        output: counts["completion_tokens"].as_u64().max(rest),
        cached: of_input["cached_tokens"].as_u64().or(counts["prompt_cache_hit_tokens"].as_u64()),
        cache_writes: of_input["cache_write_tokens"].as_u64(),
        reasoning: counts["completion_tokens_details"]["reasoning_tokens"].as_u64(),
        dollars: counts["cost"].as_f64().map(|cost| cost + upstream.unwrap_or(0.0)).filter(|&cost| cost >= 0.0),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request<'a>(host: &'a str, model: &'a str) -> Request<'a> {
        Request {
            host,
            model,
            messages: &[],
            tools: &[],
            temperature: None,
            seed: Some(1),
            output_tokens: 9,
            context_window: None,
        }
    }

    #[test]
    fn known_hosts_get_what_they_need() {
        let body = |host, model| ChatCompletions.body(&request(host, model));
        assert_eq!(body("api.openai.com", "m")["max_completion_tokens"], 9);
        assert_eq!(body("api.openai.com", "m").get("max_tokens"), None);
        assert_eq!(body("generativelanguage.googleapis.com", "m")["seed"], Value::Null);
        assert_eq!(body("openrouter.ai", "m")["provider"]["require_parameters"], true);
        assert_eq!(body("openrouter.ai", "m").get("cache_control"), None);
        assert_eq!(body("openrouter.ai", "anthropic/m")["cache_control"]["type"], "ephemeral");
        assert_eq!(
            ChatCompletions.address("https://host/v1beta/openai"),
            "https://host/v1beta/openai/chat/completions"
        );
    }

    #[test]
    fn deepseek_ignores_the_temperature_while_it_thinks() {
        let mut answer = Answer::default();
        answer.add_reasoning("Hm.");
        ChatCompletions.audit(&request("api.deepseek.com", "m"), &mut answer).unwrap();
        assert!(answer.ignores_temperature);
    }
}
