//! A provider's error message, and the kind of fault that it stands for.

use serde_json::Value;

use super::fault::{Fault, FaultKind};

const OVERFLOW: &[&str] = &[
    "exceed_context_size",
    "context_length_exceeded",
    "maximum context length",
    "exceeds the context",
    "exceed context limit",
    "available context size",
    "prompt is too long",
    "input token count",
    "maximum model length",
    "request too large",
    "request_too_large",
];
const NO_CREDIT: &[&str] =
    &["insufficient_quota", "credit_balance", "credit balance", "billing_error", "spend_limit", "billing_hard_limit"];
const SPEND_CAP: &[&str] = &["api usage limit", "spend limit", "spending limit", "spend cap", "spending cap"];
const DAILY_QUOTA: &[&str] = &["perday", "per_day", "per-day"];
const BAD_KEY: &[&str] =
    &["invalid_api_key", "authentication_error", "api key not valid", "valid api key", "permission_error"];
const MODERATION: &[&str] = &["moderation", "flagged", "content_filter", "content_policy", "invalid_prompt"];
const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "requires --jinja",
    "enable-auto-tool-choice",
    "function tools with reasoning",
    "support tool use",
];
const OUTPUT_LIMIT: &[&str] = &["max_tokens", "max_completion_tokens", "max_output_tokens"];
/// These are said of a request's fields and never of its prompt, so every call would fail alike.
const BAD_FIELD: &[&str] = &[
    "unsupported parameter",
    "unsupported_parameter",
    "unsupported_value",
    "unknown parameter",
    "unknown_parameter",
    "unknown field",
    "unknown name",
    "unrecognized request argument",
    "extra inputs are not permitted",
    "not supported",
    "does not support",
];
const NOT_TAKEN: &[&str] = &[
    "unsupported",
    "not support",
    "deprecated",
    "unknown",
    "unrecognized",
    "not permitted",
    "not allowed",
    "unexpected",
];

pub struct Rejection {
    /// `None` for an error inside a 200.
    status: Option<u16>,
    /// The status, or else the code that the error gives itself.
    code: Option<u64>,
    error: Value,
    message: String,
    /// The whole error in lower case.
    searched: String,
}

impl Rejection {
    pub fn new(status: Option<u16>, body: &Value) -> Self {
        // Gemini wraps the error in a list, Ollama gives a bare string, and older vLLM has no `error` key.
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
        let message = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        let own_code = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        Self {
            status,
            code: status.map(u64::from).or(own_code),
            error: error.clone(),
            message: message.map_or_else(|| error.to_string(), str::to_owned),
            searched: error.to_string().to_lowercase(),
        }
    }

    /// The error that an event of a stream holds, if it is one.
    pub fn in_event(event: &Value) -> Option<Self> {
        let inner = event.get(0).unwrap_or(event);
        let is_error = !inner["error"].is_null() || inner["type"] == "error" || inner["object"] == "error";
        is_error.then(|| Self::new(None, event))
    }

    pub fn fault(&self) -> Fault {
        let (kind, meaning) = self.classify();
        self.fault_as(kind, meaning)
    }

    /// As [`Self::fault`], for a request that held these fields of the user's `extra`.
    pub fn fault_with_extra(&self, extra: &serde_json::Map<String, Value>) -> Fault {
        let fault = self.fault();
        let may_be_extra = self.is_bad_request() && fault.kind != FaultKind::Overflow && !self.has(MODERATION);
        match extra.iter().find(|(name, value)| may_be_extra && self.names_field(name, value)) {
            Some((name, _)) => {
                self.fault_as(FaultKind::Fatal, &format!("the provider refused a setting. Check `{name}` in `extra`"))
            }
            None => fault,
        }
    }

    /// Whether the server does not take what `sign` names at all, as opposed to its value being wrong.
    pub fn does_not_take(&self, sign: &str) -> bool {
        self.is_bad_request() && self.has(NOT_TAKEN) && self.has(&[sign])
    }

    /// Whether a router has the model, but no route that takes all of the request's fields.
    pub fn has_no_route(&self) -> bool {
        self.code == Some(404) && self.has(&["no endpoints found that"])
    }

    /// Whether a request for fewer than these output tokens may get through.
    pub fn blames_output_limit(&self, tokens: u64) -> bool {
        let names_limit = self.has(OUTPUT_LIMIT) || self.has(&[&tokens.to_string()]);
        // A limit on tokens per minute counts the tokens that a request may use.
        let is_over_rate = self.has(&["request too large"]) && self.has(&["tokens per min"]);
        (self.is_bad_request() && names_limit) || is_over_rate
    }

    pub fn is_overflow(&self) -> bool {
        self.has(OVERFLOW) && (self.code != Some(429) || self.has(&["request too large"]))
    }

    fn classify(&self) -> (FaultKind, &'static str) {
        use FaultKind::{Failed, Fatal, Overflow, RateLimit, Transient};
        match self.code {
            _ if self.is_overflow() => (Overflow, "the prompt is too long for the model"),
            _ if self.has(NO_CREDIT) || self.code == Some(402) => {
                (Fatal, "the quota is spent. Add credit, then resume")
            }
            _ if self.has(SPEND_CAP) => (Fatal, "the account's spending cap is reached. Raise it, then resume"),
            Some(429) if self.has(DAILY_QUOTA) => (Fatal, "the day's quota is spent. Resume when it is renewed"),
            Some(400 | 403) if self.has(MODERATION) => (Failed, "the provider refused the prompt"),
            _ if self.has(BAD_KEY) || matches!(self.code, Some(401 | 403)) => {
                (Fatal, "the provider refused the key. Correct it in the environment, and run again")
            }
            _ if self.has(NO_TOOLS) => (
                Fatal,
                "this model or server takes no tools. Turn its tool calling on, or try provider = \"openai_responses\"",
            ),
            _ if self.has_no_route() => {
                (Fatal, "no route to this model takes all of the request's fields. Check `extra`, or pin another route")
            }
            Some(404 | 405) => (Fatal, "no such model or address. Check `name`, `base_url` and `provider`"),
            Some(300..=399) => (Fatal, "the server redirects, and a key is never sent on. Correct `base_url`"),
            Some(413) => (Overflow, "the prompt is too long for the server"),
            Some(429) => (RateLimit, "rate limit"),
            Some(503 | 529) => (RateLimit, "the provider is overloaded"),
            Some(408 | 409 | 500..=599) => (Transient, "the provider failed"),
            Some(400 | 422) if self.has(OUTPUT_LIMIT) || self.has(&["temperature"]) => {
                (Fatal, "the provider refused a setting. Check `max_output_tokens` and `temperature`")
            }
            Some(400 | 422) if self.has(BAD_FIELD) => {
                (Fatal, "the provider refused a setting. Check `name`, `provider` and `extra`")
            }
            Some(400..=499) => (Failed, "the provider refused the request"),
            _ if self.has(&["invalid_request", "invalid_prompt"]) => (Failed, "the provider refused the request"),
            _ if self.has(&["rate_limit", "overloaded_error"]) => (RateLimit, "the provider is overloaded"),
            _ => (Transient, "the provider failed"),
        }
    }

    fn fault_as(&self, kind: FaultKind, meaning: &str) -> Fault {
        let message = match self.status {
            Some(status) => format!("{meaning} (HTTP {status}: {})", self.message),
            None => format!("{meaning} ({})", self.message),
        };
        // After a 200, or behind a gateway that gave up waiting, the model may have been at work.
        let was_at_work = kind.is_worth_retrying() && matches!(self.status, None | Some(504 | 524));
        if was_at_work { Fault::midway(kind, message) } else { Fault::new(kind, message) }
    }

    /// Whether the error names this field or, where that is no everyday word, one inside it.
    fn names_field(&self, name: &str, value: &Value) -> bool {
        // A router passes its provider's error on in `metadata.raw`.
        let details = [&self.error["param"], &self.error["metadata"]["raw"]].into_iter().filter_map(Value::as_str);
        let texts = details.chain([self.message.as_str()]);
        let mut words = texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_'));
        words.any(|word| word == name || (word.contains('_') && value.get(word).is_some()))
    }

    fn is_bad_request(&self) -> bool {
        matches!(self.code, Some(400 | 422))
    }

    fn has(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.searched.contains(mark))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::FaultKind::*;
    use super::*;

    #[test]
    fn each_providers_errors_are_understood() {
        for (status, body, kind) in [
            (Some(429), json!({"error": {"type": "insufficient_quota", "code": "some_limit", "message": "m"}}), Fatal),
            (Some(429), json!([{"error": {"code": 429, "message": "You exceeded your current quota"}}]), RateLimit),
            (Some(429), json!({"error": {"message": "input token count per minute exceeded"}}), RateLimit),
            (Some(400), json!([{"error": {"message": "API key not valid."}}]), Fatal),
            (Some(400), json!({"error": {"message": "Your credit balance is too low"}}), Fatal),
            (Some(500), json!({"error": {"code": 500, "type": "exceed_context_size_error"}}), Overflow),
            (Some(400), json!({"object": "error", "message": "This model's maximum context length is 9"}), Overflow),
            (Some(400), json!({"error": "the input length exceeds the context length"}), Overflow),
            (Some(400), json!({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}), Overflow),
            (Some(400), json!({"error": {"message": "max_tokens is too large"}}), Fatal),
            (Some(400), json!({"error": {"message": "Function tools are not supported for this model"}}), Fatal),
            (Some(400), json!({"error": {"message": "flagged"}}), Failed),
            (Some(404), json!({"error": "model 'x' not found"}), Fatal),
            (Some(502), json!("<html>Bad gateway</html>"), Transient),
            (None, json!({"error": {"code": "402", "message": "m"}}), Fatal),
            (None, json!({"error": {"code": "server_error", "message": "m"}}), Transient),
            (None, json!({"type": "error", "error": {"type": "overloaded_error"}}), RateLimit),
        ] {
            assert_eq!(Rejection::new(status, &body).fault().kind, kind, "{body}");
        }
    }
}
