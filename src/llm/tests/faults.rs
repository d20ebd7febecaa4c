//! Tries that fail, and what each kind of failure leads to.

use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use jiff::Timestamp;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use serde_json::json;

use super::support::{ask, model_from, outcome_of};
use crate::llm::loopback::{HTTP_PROVIDERS, INPUT_TOKENS, ModelServer, OUTPUT_TOKENS, Response};
use crate::provider::FaultKind::{Failed, Fatal, Interrupted, Overflow, RateLimit, Transient};
use crate::provider::{Charge, Fault};

async fn fault_of(response: Response, provider: &str, more: &str) -> Fault {
    outcome_of(response, provider, more).await.unwrap_err()
}

#[tokio::test]
async fn each_provider_takes_a_broken_try_for_a_transient_error_and_never_for_a_reply() {
    let half = || "half a patch".to_owned();
    let cases = [
        (Response::Silence, "idle_timeout = 0.2", Charge::Unknown, "idle_timeout"),
        (Response::Stall(half()), "idle_timeout = 0.2", Charge::Unknown, "idle_timeout"),
        (Response::KeepAlive, "timeout = 0.2", Charge::Unknown, "`timeout`"),
        (Response::Cut(half()), "", Charge::Unknown, "broke"),
        (Response::Unfinished(half()), "", Charge::Unknown, "ended before"),
        (Response::ErrorInside(half()), "", Charge::Unknown, "overloaded"),
        (Response::error(200, "overloaded"), "", Charge::Unknown, "overloaded"),
        (Response::Raw(200, Vec::new(), "<html>Sign in</html>".into()), "", Charge::Unknown, "not JSON"),
        (Response::error(429, "slow down"), "", Charge::Nothing, "rate limit"),
        (Response::error(529, "overloaded"), "", Charge::Nothing, "529"),
    ];
    join_all(HTTP_PROVIDERS.map(async |provider| {
        for (response, more, charge, says) in &cases {
            let fault = fault_of(response.clone(), provider, more).await;
            assert!(matches!(fault.kind, Transient | RateLimit | Interrupted), "{provider} {response:?}: {fault:?}");
            assert!(fault.charge == *charge && fault.message.contains(says), "{provider} {response:?}: {fault:?}");
            assert_eq!(fault.retry_after, None);
        }
    }))
    .await;
}

#[tokio::test]
async fn a_reply_that_the_context_cut_off_is_not_the_models_doing() {
    let half = || Response::Truncated("half".into());
    let window = format!("context_window = {}\n", INPUT_TOKENS + OUTPUT_TOKENS);
    assert_eq!(fault_of(half(), "ollama", &window).await.kind, Overflow);
    let at_its_own_limit = format!("{window}max_output_tokens = {OUTPUT_TOKENS}");
    assert!(outcome_of(half(), "ollama", &at_its_own_limit).await.unwrap().truncated);
}

#[tokio::test]
async fn a_routers_stop_does_not_hide_a_refusal() {
    let choice = json!({"message": {"content": "half"}, "finish_reason": "stop", "native_finish_reason": "refusal"});
    assert_eq!(fault_of(Response::json(200, json!({"choices": [choice]})), "openai", "").await.kind, Failed);
}

#[tokio::test]
async fn headers_decide_whether_and_when_to_try_again() {
    let fault = async |status, headers: &[(&'static str, &str)]| {
        let headers = headers.iter().map(|&(name, value)| (name, value.to_owned())).collect();
        fault_of(Response::Raw(status, headers, String::new()), "openai", "").await
    };
    let both = [("retry-after", "9"), ("retry-after-ms", "250")];
    assert_eq!(fault(429, &both).await.retry_after, Some(Duration::from_millis(250)));
    assert_eq!(fault(429, &both[..1]).await.retry_after, Some(Duration::from_secs(9)));
    assert_eq!(fault(429, &[("retry-after", "-1")]).await.retry_after, None);
    assert_eq!(fault(429, &[("retry-after", "86400")]).await.kind, Fatal);
    assert_eq!(fault(500, &[("x-should-retry", "false")]).await.kind, Failed);
    assert_eq!(fault(400, &[("x-should-retry", "true")]).await.kind, Transient);

    let date = (Timestamp::now() + Duration::from_secs(1000)).strftime("%a, %d %b %Y %T GMT").to_string();
    let wait = fault(503, &[("retry-after", &date)]).await.retry_after.unwrap();
    assert!((500..=1000).contains(&wait.as_secs()), "{wait:?}");

    let elsewhere = ModelServer::sequence([Response::text("x")]);
    assert_eq!(fault(307, &[("location", &format!("{}/chat/completions", elsewhere.url()))]).await.kind, Fatal);
    assert!(elsewhere.requests().is_empty());
}

#[tokio::test]
async fn a_spending_cap_and_a_daily_quota_pause_but_a_minutes_quota_does_not() {
    let cap = json!({"type": "error", "error": {"type": "invalid_request_error",
        "message": "You have reached your specified API usage limits."}});
    let fault = fault_of(Response::json(400, cap), "anthropic", "").await;
    assert!(fault.kind == Fatal && fault.message.contains("spending cap"), "{fault:?}");

    for (quota, kind) in [("RequestsPerDayPerProject", Fatal), ("RequestsPerMinutePerProject", RateLimit)] {
        let details = json!([{"violations": [{"quotaId": quota}]}]);
        let body = json!([{"error": {"code": 429, "message": "You exceeded your current quota", "details": details}}]);
        assert_eq!(fault_of(Response::json(429, body), "openai", "").await.kind, kind, "{quota}");
    }
}

#[tokio::test]
async fn a_refused_extra_field_pauses_but_a_refused_prompt_does_not() {
    let extra = "extra = { reasoning = { budget_tokens = 1 }, top_k = 0 }";
    for (error, blamed) in [
        (json!({"message": "top_k must be at least 1"}), Some("top_k")),
        (json!({"message": "Invalid value.", "param": "reasoning.effort"}), Some("reasoning")),
        (json!({"message": "budget_tokens: too small"}), Some("reasoning")),
        (json!({"detail": [{"loc": ["body", "top_k"], "msg": "bad"}]}), Some("top_k")),
        (json!({"message": "This prompt asks for hidden reasoning", "code": "invalid_prompt"}), None),
        (json!({"message": "messages.0 is empty"}), None),
    ] {
        let fault = fault_of(Response::json(400, json!({"error": error})), "openai", extra).await;
        match blamed {
            Some(field) => {
                assert!(fault.kind == Fatal && fault.message.contains(&format!("`{field}` in `extra`")), "{fault:?}")
            }
            None => assert_eq!(fault.kind, Failed, "{error}"),
        }
    }
}

#[tokio::test]
async fn a_bad_certificate_pauses() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let model = model_from(&format!("model = {{ provider = 'openai', name = 'm', base_url = 'https://{address}' }}"));
    let mut connection = rustls::ServerConnection::new(self_signed()).unwrap();
    std::thread::spawn(move || connection.complete_io(&mut listener.accept()?.0));

    let fault = ask(&model.unwrap()).await.unwrap_err();
    assert!(fault.kind == Fatal && fault.message.contains("is not trusted"), "{fault:?}");
}

/// A client turns the certificate down before it checks the key, so any key will do.
fn self_signed() -> Arc<rustls::ServerConfig> {
    let certificate = CertificateDer::from_pem_slice(include_bytes!("self-signed.crt")).unwrap();
    let ed25519_header = b"\x30\x2e\x02\x01\x00\x30\x05\x06\x03\x2b\x65\x70\x04\x22\x04\x20";
    let key = PrivatePkcs8KeyDer::from([&ed25519_header[..], &[1; 32]].concat());
    let key = rustls::crypto::ring::sign::any_eddsa_type(&key).unwrap();
    let resolver = SingleCertAndKey::from(CertifiedKey::new(vec![certificate], key));
    let crypto = Arc::clone(rustls::crypto::CryptoProvider::get_default().unwrap());
    let config = rustls::ServerConfig::builder_with_provider(crypto).with_safe_default_protocol_versions().unwrap();
    Arc::new(config.with_no_client_auth().with_cert_resolver(Arc::new(resolver)))
}
