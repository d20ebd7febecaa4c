//! Each provider against a loopback server, and the two that need none.

use std::fs;

use serde_json::{Value, json};

use super::http::Api;
use super::loopback::{HTTP_PROVIDERS, INPUT_TOKENS, ModelServer, OUTPUT_TOKENS, Response};
use super::*;
use crate::record::{BugId, Origin};

const KEY: &str = "sk-0123456789abcdefghijklmnop";

fn settings(text: &str) -> ModelSettings {
    crate::config::parse(text).unwrap().model.unwrap()
}

fn model(server: &ModelServer, provider: &str, more: &str) -> Model {
    Model::with_key(&settings(&(server.settings(provider) + more)), Path::new("."), Some(KEY.into())).unwrap()
}

fn round(arm: &str, sample: u32, attempt: u32, round: u32) -> RoundKey {
    RoundKey { bug_id: BugId::new("Lang-1"), arm: arm.into(), sample, attempt, round }
}

/// The outcome, and all that was shown on the way.
async fn ask_with(model: &Model, prompt: &str) -> (Result<Reply, Fault>, String) {
    let mut shown = String::new();
    let mut show = |progress| {
        if let Progress::Text(text) = progress {
            shown.push_str(&text);
        }
    };
    let messages = [Message::user(prompt)];
    (model.ask(&round("vanilla", 1, 1, 1), &messages, &mut show).await, shown)
}

async fn ask(model: &Model) -> Result<Reply, Fault> {
    ask_with(model, "mend it").await.0
}

fn ok(body: impl ToString) -> Response {
    Response::Raw(200, Vec::new(), body.to_string())
}

#[tokio::test]
async fn each_provider_streams_a_reply_with_its_usage_and_without_its_reasoning() {
    let text = "Here is the patch, naïve as it is:\n\n```diff\n-a\r\n+b\n```";
    for provider in HTTP_PROVIDERS {
        let server = ModelServer::sequence([Response::text(text), Response::Truncated(text.into())]);
        let model =
            model(&server, provider, "temperature = 0.5\nseed = 1\nmax_output_tokens = 77\nextra.options.top_k = 3");
        let (reply, shown) = ask_with(&model, "mend it").await;
        let reply = reply.unwrap();
        assert_eq!(
            (reply.text.as_str(), reply.truncated, shown),
            (text, false, format!("Let me see. {text}")),
            "{provider}"
        );
        assert_eq!((reply.input_tokens, reply.output_tokens), (Some(INPUT_TOKENS), Some(OUTPUT_TOKENS)), "{provider}");
        assert_eq!(
            (reply.temperature, reply.seed.is_some()),
            (Some(0.5), matches!(provider, "openai" | "ollama")),
            "{provider}"
        );
        assert_eq!(reply.call.unwrap().served_model.as_deref(), Some("served"));
        assert!(ask(&model).await.unwrap().truncated, "{provider}");

        let request = &server.requests()[0];
        assert_eq!((request.messages(), &request.body["options"]["top_k"]), (vec!["mend it"], &json!(3)));
        let (limit, header) = match provider {
            "openai" => ("/max_tokens", "authorization"),
            "openai_responses" => ("/max_output_tokens", "authorization"),
            "anthropic" => ("/max_tokens", "x-api-key"),
            _ => ("/options/num_predict", "authorization"),
        };
        assert_eq!(request.body.pointer(limit), Some(&json!(77)));
        assert!(request.headers[header].ends_with(KEY));
        assert_eq!(request.headers.contains_key("anthropic-version"), provider == "anthropic");
        assert_eq!(
            request.body["truncate"] == false && request.body["options"]["num_ctx"].is_u64(),
            provider == "ollama"
        );
    }
}

#[tokio::test]
async fn each_provider_takes_a_broken_try_for_a_passing_fault_and_never_for_a_reply() {
    let half = || "half a patch".to_owned();
    for provider in HTTP_PROVIDERS {
        for (response, more, wait, bill, says) in [
            (Response::Silence, "idle_timeout = 0.2", None, Bill::Unknown, "idle_timeout"),
            (Response::Stall(half()), "idle_timeout = 0.2", None, Bill::Unknown, "idle_timeout"),
            (Response::KeepAlive, "timeout = 0.2", None, Bill::Unknown, "`timeout`"),
            (Response::Cut(half()), "", None, Bill::Unknown, "broke"),
            (Response::Unfinished(half()), "", None, Bill::Unknown, "ended before"),
            (Response::ErrorInside(half()), "", None, Bill::Unknown, "overloaded"),
            (ok(json!({"error": {"message": "overloaded"}})), "", None, Bill::Unknown, "overloaded"),
            (ok("<html>Sign in</html>"), "", None, Bill::Unknown, "not JSON"),
            (Response::busy(429, "7"), "", Some(Duration::from_secs(7)), Bill::Nothing, "rate limit"),
            (Response::error(529, "overloaded"), "", None, Bill::Nothing, "529"),
        ] {
            let server = ModelServer::sequence([response.clone()]);
            let fault = ask(&model(&server, provider, more)).await.unwrap_err();
            assert_eq!((fault.kind, fault.bill), (FaultKind::Passing(wait), bill), "{provider} {response:?}");
            assert!(fault.message.contains(says), "{provider} {response:?}: {fault:?}");
        }
    }
}

#[tokio::test]
async fn a_reply_that_the_context_cut_off_is_not_the_models_doing() {
    let server = ModelServer::sequence([Response::Truncated("half".into())]);
    let window = format!("context_window = {}\n", INPUT_TOKENS + OUTPUT_TOKENS);
    assert_eq!(ask(&model(&server, "ollama", &window)).await.unwrap_err().kind, FaultKind::Overflow);
    let at_its_own_limit = format!("{window}max_output_tokens = {OUTPUT_TOKENS}");
    assert!(ask(&model(&server, "ollama", &at_its_own_limit)).await.unwrap().truncated);
}

#[tokio::test]
async fn headers_decide_whether_and_when_to_try_again() {
    let kind = async |status, headers: &[(&'static str, &str)]| {
        let headers = headers.iter().map(|&(name, value)| (name, value.to_owned())).collect();
        ask(&model(&ModelServer::sequence([Response::Raw(status, headers, String::new())]), "openai", ""))
            .await
            .unwrap_err()
            .kind
    };
    let both = [("retry-after", "9"), ("retry-after-ms", "250")];
    assert_eq!(kind(429, &both).await, FaultKind::Passing(Some(Duration::from_millis(250))));
    assert_eq!(kind(429, &[("retry-after", "-1")]).await, FaultKind::Passing(None));
    assert_eq!(kind(429, &[("retry-after", "86400")]).await, FaultKind::Fatal);
    assert_eq!(kind(500, &[("x-should-retry", "false")]).await, FaultKind::Failed);
    assert_eq!(kind(400, &[("x-should-retry", "true")]).await, FaultKind::Passing(None));
    let date = (Timestamp::now() + Duration::from_secs(1000)).strftime("%a, %d %b %Y %T GMT").to_string();
    let dated = kind(503, &[("retry-after", &date)]).await;
    assert!(matches!(dated, FaultKind::Passing(Some(wait)) if (500..=1000).contains(&wait.as_secs())), "{dated:?}");
    let elsewhere = ModelServer::sequence([Response::text("x")]);
    assert_eq!(kind(307, &[("location", &format!("{}/chat/completions", elsewhere.url()))]).await, FaultKind::Fatal);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_setting_that_the_model_does_not_take_is_left_out_on_record() {
    let server = ModelServer::start(|request| match &request.body {
        body if body.get("max_tokens").is_some() => {
            Response::error(400, "Unsupported: max_tokens. Use max_completion_tokens")
        }
        body if body.get("temperature").is_some() => Response::error(400, "Unsupported value: 'temperature'"),
        body if body.get("seed").is_some() => {
            Response::Raw(400, vec![], r#"[{"error":{"message":"Unknown name \"seed\""}}]"#.into())
        }
        _ => Response::text("x"),
    });
    let model = model(&server, "openai", "temperature = 0.5\nseed = 3");
    let reply = ask(&model).await.unwrap();
    let call = reply.call.unwrap();
    assert_eq!(
        (reply.temperature, reply.seed, call.requested_temperature, call.requested_seed),
        (None, None, Some(0.5), Some(3))
    );
    ask(&model).await.unwrap();
    assert_eq!(server.requests().len(), 5);
    assert_eq!(server.requests()[4].body["max_completion_tokens"], 8192);
}

#[tokio::test]
async fn the_oddities_of_compatible_servers() {
    let chat = async |finish: &str, usage: Value| {
        let body = json!({"choices": [{"message": {"content": "x"}, "finish_reason": finish}], "usage": usage,
            "provider": "Some Cloud", "system_fingerprint": "fp_ollama"});
        ask_with(&model(&ModelServer::sequence([ok(format!("\n\n{body:#}"))]), "openai", ""), &"long ".repeat(4000))
            .await
            .0
    };
    let reply =
        chat("stop", json!({"prompt_tokens": 5000, "completion_tokens": 2, "total_tokens": 5050})).await.unwrap();
    assert_eq!((reply.output_tokens, reply.call.unwrap().served_by), (Some(50), Some("Some Cloud".into())));
    for usage in [Value::Null, json!({"prompt_tokens": 0, "completion_tokens": 0})] {
        let reply = chat("a_new_reason", usage).await.unwrap();
        assert_eq!((reply.input_tokens, reply.output_tokens), (None, None));
    }
    assert_eq!(chat("stop", json!({"prompt_tokens": 2048})).await.unwrap_err().kind, FaultKind::Fatal);
    assert_eq!(chat("content_filter", Value::Null).await.unwrap_err().kind, FaultKind::Failed);
    assert_eq!(chat("insufficient_system_resource", Value::Null).await.unwrap_err().kind, FaultKind::Passing(None));
}

#[test]
fn known_hosts_get_what_they_need() {
    let (settings, secrets) = (settings("model = { provider = 'openai', name = 'm' }"), Secrets::new(None));
    let mut ignore = |_| {};
    let mut answer = Answer::new(&settings, Some(1), &secrets, &mut ignore);
    let body = |host| openai::Chat.body(host, &[], &answer);
    assert_eq!(
        (&body("api.openai.com")["max_completion_tokens"], body("api.openai.com").get("max_tokens")),
        (&json!(8192), None)
    );
    assert_eq!(body("generativelanguage.googleapis.com")["seed"], Value::Null);
    assert_eq!(body("openrouter.ai")["provider"]["require_parameters"], true);
    assert_eq!(openai::Chat.address(Some("https://host/v1beta/openai")), "https://host/v1beta/openai/chat/completions");
    (answer.has_reasoned, answer.reply.temperature) = (true, Some(0.5));
    openai::Chat.audit("api.deepseek.com", &[], &mut answer).unwrap();
    assert_eq!(answer.call.ignored, ["temperature"]);
}

#[tokio::test]
async fn a_key_that_the_server_repeats_goes_no_further() {
    let server = ModelServer::sequence([
        Response::text(format!("You sent {KEY}, as always")),
        Response::error(401, &format!("Incorrect key {KEY}, or sk-0123*********mnop")),
    ]);
    let model = model(&server, "openai", "");
    let (reply, shown) = ask_with(&model, "").await;
    assert_eq!(
        (reply.unwrap().text, shown),
        ("You sent [key], as always".into(), "Let me see. You sent [key], as always".into())
    );
    let fault = ask(&model).await.unwrap_err();
    assert!(fault.kind == FaultKind::Fatal && !fault.message.contains("sk-"), "{fault:?}");
}

#[test]
fn seeds_differ_by_sample_attempt_and_round_but_not_by_arm() {
    let seeds = [(1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)].map(|(s, a, r)| derive_seed(1, &round("a", s, a, r)));
    assert_eq!(std::collections::BTreeSet::from(seeds).len(), 4);
    assert_eq!(derive_seed(1, &round("b", 1, 1, 1)), seeds[0]);
    assert_ne!(derive_seed(2, &round("a", 1, 1, 1)), seeds[0]);
}

#[tokio::test]
async fn a_command_gets_the_prompt_in_an_empty_folder() {
    let run = async |script: &str, more: &str| {
        let text = format!("[model]\nprovider = 'command'\ncommand = ['sh', '-c', '{script}']\n{more}");
        ask_with(&Model::new(&settings(&text), Path::new(".")).unwrap(), &"é".repeat(100_000)).await.0
    };
    assert_eq!(run("ls -A; cat", "").await.unwrap().text, "é".repeat(100_000));
    assert_eq!(run("sleep 600 & echo early", "").await.unwrap().text, "early\n");
    assert!(run("echo half; echo sorry >&2; exit 3", "").await.unwrap_err().message.ends_with("3: sorry"));
    assert!(run("sleep 600", "timeout = 0.2").await.unwrap_err().message.contains("`timeout`"));
    assert!(run("yes", "").await.unwrap_err().message.contains("limit of 4 MiB"));
}

#[tokio::test]
async fn scripted_replies_prefer_the_arms_own() {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir_all(dir.path().join("r/Lang-1/vanilla")).unwrap();
    let model = Model::new(&settings("model = { provider = 'replay', replies = 'r' }"), dir.path()).unwrap();
    assert!(ask(&model).await.unwrap_err().message.contains("Lang-1/1.md"));
    for name in ["r/Lang-1/1.md", "r/Lang-1/vanilla/1.md"] {
        fs::write(dir.path().join(name), name).unwrap();
        assert_eq!(ask(&model).await.unwrap(), Reply::written(name.into(), Origin::Scripted));
    }
}
