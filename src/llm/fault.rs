//! What a failed try means: wait, shorten the conversation, give the trial up, or pause the run.

use std::time::Duration;

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub kind: FaultKind,
    pub message: String,
    pub bill: Bill,
    /// The connection broke or timed out, as opposed to the provider saying no.
    pub(super) is_lost: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FaultKind {
    /// Worth another try, after the time that the provider asks for, if it does.
    Passing(Option<Duration>),
    /// The conversation does not fit the model's context.
    Overflow,
    /// An error of this trial.
    Failed,
    /// No call can succeed until the user acts.
    Fatal,
}

/// What a failed try may have cost.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bill {
    Nothing,
    Unknown,
}

const OVERFLOW: [&str; 11] = [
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
const NO_CREDIT: [&str; 6] =
    ["insufficient_quota", "credit_balance", "credit balance", "billing_error", "spend_limit", "billing_hard_limit"];
const BAD_KEY: [&str; 5] =
    ["invalid_api_key", "authentication_error", "api key not valid", "valid api key", "permission_error"];

impl Fault {
    pub(super) fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), bill: Bill::Nothing, is_lost: false }
    }

    pub(super) fn lost(message: impl Into<String>) -> Self {
        Self { is_lost: true, ..Self::new(FaultKind::Passing(None), message).billed() }
    }

    pub(super) fn billed(self) -> Self {
        Self { bill: Bill::Unknown, ..self }
    }

    /// Reads a provider's error. `status` is `None` for one inside a 200.
    pub(super) fn of_provider(status: Option<u16>, body: &Value) -> Self {
        // Gemini wraps the error in a list, Ollama gives a bare string, and older vLLM has no `error` key.
        let body = body.get(0).unwrap_or(body);
        let error = body.get("error").filter(|error| !error.is_null()).unwrap_or(body);
        let said = [error, &error["message"], &error["detail"]].into_iter().find_map(Value::as_str);
        let said = said.map_or_else(|| error.to_string(), str::to_owned);
        let all = error.to_string().to_lowercase();
        let has = |marks: &[&str]| marks.iter().any(|mark| all.contains(mark));
        let inner = error["code"].as_u64().or_else(|| error["code"].as_str()?.parse().ok());
        let code = status.map(u64::from).or(inner);
        let (kind, meaning) = match code {
            _ if has(&OVERFLOW) && (code != Some(429) || has(&["request too large"])) => {
                (FaultKind::Overflow, "the prompt is too long for the model")
            }
            _ if has(&NO_CREDIT) || code == Some(402) => {
                (FaultKind::Fatal, "the quota is spent. Add credit, then resume")
            }
            Some(403) if has(&["moderation", "flagged"]) => (FaultKind::Failed, "the provider refused the prompt"),
            _ if has(&BAD_KEY) || matches!(code, Some(401 | 403)) => {
                (FaultKind::Fatal, "the provider refused the key. Mend it in the environment, and run again")
            }
            Some(404 | 405) => (FaultKind::Fatal, "no such model or address. Check `name`, `base_url` and `provider`"),
            Some(300..=399) => (FaultKind::Fatal, "the server redirects, and a key is never sent on. Mend `base_url`"),
            Some(413) => (FaultKind::Overflow, "the prompt is too long for the server"),
            Some(429) => (FaultKind::Passing(None), "rate limit"),
            Some(408 | 409 | 500..=599) => (FaultKind::Passing(None), "the provider failed"),
            Some(400 | 422) if has(&["max_tokens", "max_completion_tokens", "max_output_tokens", "temperature"]) => {
                (FaultKind::Fatal, "the provider refused a setting. Check `max_output_tokens` and `temperature`")
            }
            Some(400..=499) => (FaultKind::Failed, "the provider refused the request"),
            _ if has(&["invalid_request", "invalid_prompt"]) => (FaultKind::Failed, "the provider refused the request"),
            _ => (FaultKind::Passing(None), "the provider failed"),
        };
        let fault = match status {
            Some(status) => Self::new(kind, format!("{meaning} (HTTP {status}: {said})")),
            None => Self::new(kind, format!("{meaning} ({said})")),
        };
        // After a 200, or behind a gateway that gave up waiting, the model may have been at work.
        let was_at_work = matches!(kind, FaultKind::Passing(_)) && matches!(status, None | Some(504 | 524));
        if was_at_work { fault.billed() } else { fault }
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
            (Some(429), json!([{"error": {"code": 429, "message": "You exceeded your current quota"}}]), Passing(None)),
            (Some(429), json!({"error": {"message": "input token count per minute exceeded"}}), Passing(None)),
            (Some(400), json!([{"error": {"message": "API key not valid."}}]), Fatal),
            (Some(400), json!({"error": {"message": "Your credit balance is too low"}}), Fatal),
            (Some(500), json!({"error": {"code": 500, "type": "exceed_context_size_error"}}), Overflow),
            (Some(400), json!({"object": "error", "message": "This model's maximum context length is 9"}), Overflow),
            (Some(400), json!({"error": "the input length exceeds the context length"}), Overflow),
            (Some(400), json!({"error": {"message": "prompt is too long: 9 tokens > 8 maximum"}}), Overflow),
            (Some(400), json!({"error": {"message": "max_tokens is too large"}}), Fatal),
            (Some(400), json!({"error": {"message": "flagged"}}), Failed),
            (Some(404), json!({"error": "model 'x' not found"}), Fatal),
            (Some(502), json!("<html>Bad gateway</html>"), Passing(None)),
            (None, json!({"error": {"code": "402", "message": "m"}}), Fatal),
            (None, json!({"error": {"code": "server_error", "message": "m"}}), Passing(None)),
            (None, json!({"type": "error", "error": {"type": "overloaded_error"}}), Passing(None)),
        ] {
            assert_eq!(Fault::of_provider(status, &body).kind, kind, "{body}");
        }
    }
}
