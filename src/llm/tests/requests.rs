//! What is sent, and what is given up for a server that refuses it.

use std::collections::BTreeSet;

use serde_json::json;

use super::support::{KEY, ask, model, model_from, round};
use crate::llm::loopback::{HTTP_PROVIDERS, ModelServer, Response};
use crate::llm::model::derive_seed;
use crate::provider::FaultKind;

const NO_ROUTE: &str = "No endpoints found that can handle the requested parameters.";

#[tokio::test]
async fn each_provider_gets_its_own_fields_and_headers() {
    for provider in HTTP_PROVIDERS {
        let server = ModelServer::sequence([Response::text("x")]);
        ask(&model(&server, provider, "max_output_tokens = 77\nextra.options.top_k = 3")).await.unwrap();
        let request = &server.requests()[0];
        let body = &request.body;

        let (limit, header) = match provider {
            "openai" => ("/max_tokens", "authorization"),
            "openai_responses" => ("/max_output_tokens", "authorization"),
            "anthropic" => ("/max_tokens", "x-api-key"),
            _ => ("/options/num_predict", "authorization"),
        };
        assert_eq!(request.messages(), ["fix it"]);
        assert_eq!(body["options"]["top_k"], 3);
        assert_eq!(body.pointer(limit), Some(&json!(77)));
        assert!(request.headers[header].ends_with(KEY));

        assert_eq!(request.headers.contains_key("anthropic-version"), provider == "anthropic");
        assert_eq!(body["cache_control"]["type"] == "ephemeral", provider == "anthropic");
        let never_cuts = body["truncate"] == false && body["shift"] == false && body["options"]["num_ctx"].is_u64();
        assert_eq!(never_cuts, provider == "ollama");
    }
}

#[tokio::test]
async fn the_users_headers_are_sent_and_never_repeated() {
    let server = ModelServer::sequence([
        Response::text(format!("You sent {KEY}")),
        Response::error(400, &format!("no team night-owls for {KEY}")),
    ]);
    let settings = |variable| {
        format!("{}headers = {{ api-key = '${{{variable}}}', X-Team = 'night-owls' }}", server.settings("openai"))
    };
    let model = model_from(&settings("TEST_KEY")).unwrap();
    assert_eq!(ask(&model).await.unwrap().text, "You sent [key]");
    assert!(ask(&model).await.unwrap_err().message.contains("no team [key] for [key]"));

    let headers = &server.requests()[0].headers;
    assert_eq!([&headers["api-key"], &headers["x-team"]], [KEY, "night-owls"]);
    assert!(!headers.contains_key("authorization"));

    let error = model_from(&settings("UNSET")).err().unwrap().to_string();
    assert!(error.contains("UNSET is not set") && error.contains("the header `api-key`"), "{error}");
}

#[tokio::test]
async fn a_setting_that_the_model_does_not_take_is_left_out_on_record() {
    let server = ModelServer::start(|request| match &request.body {
        body if body.get("max_tokens").is_some() => {
            Response::error(400, "Unsupported: max_tokens. Use max_completion_tokens")
        }
        body if body.get("temperature").is_some() => Response::error(400, "Unsupported value: 'temperature'"),
        body if body.get("seed").is_some() => {
            Response::json(400, json!([{"error": {"message": "Unknown name \"seed\""}}]))
        }
        _ => Response::text("x"),
    });
    let model = model(&server, "openai", "temperature = 0.5\nseed = 3");
    let reply = ask(&model).await.unwrap();
    let call = reply.call.unwrap();
    assert_eq!([reply.temperature, call.requested_temperature], [None, Some(0.5)]);
    assert_eq!([reply.seed, call.requested_seed], [None, Some(3)]);

    ask(&model).await.unwrap();
    assert_eq!(server.requests().len(), 5);
    assert_eq!(server.requests()[4].body["max_completion_tokens"], 32_000);
}

#[tokio::test]
async fn a_server_without_a_cache_or_encrypted_reasoning_still_answers() {
    for (provider, field, refusal) in [
        ("anthropic", "cache_control", "cache_control: Extra inputs are not permitted"),
        ("openai_responses", "include", "Encrypted content is not supported with this model."),
    ] {
        let server = ModelServer::start(move |request| match request.body.get(field) {
            Some(_) => Response::error(400, refusal),
            None => Response::text("x"),
        });
        ask(&model(&server, provider, "")).await.unwrap();
        assert_eq!(server.requests().len(), 2, "{provider}");
    }
}

#[tokio::test]
async fn a_router_loses_only_the_field_that_no_route_takes() {
    for field in ["seed", "temperature", "verbosity"] {
        let server = ModelServer::start(move |request| match request.body.get(field) {
            Some(_) => Response::error(404, NO_ROUTE),
            None => Response::text("x"),
        });
        match ask(&model(&server, "openai", "temperature = 0.5\nseed = 3\nextra.verbosity = 'low'")).await {
            Ok(reply) => {
                assert_eq!(
                    [reply.seed.is_none(), reply.temperature.is_none()],
                    [field == "seed", field == "temperature"]
                );
                assert_ne!(field, "verbosity");
            }
            Err(fault) => {
                assert_eq!(field, "verbosity");
                assert!(fault.kind == FaultKind::Fatal && fault.message.starts_with("no route"), "{fault:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_default_allowance_shrinks_to_what_the_model_gives_but_a_chosen_one_pauses() {
    let server = ModelServer::start(|request| match request.body["max_tokens"].as_u64().unwrap() {
        tokens @ 20_000.. => Response::error(400, &format!("max_tokens: {tokens} is more than this model allows")),
        _ => Response::text("x"),
    });
    let by_default = model(&server, "anthropic", "");
    for _ in 0..2 {
        assert_eq!(ask(&by_default).await.unwrap().call.unwrap().max_output_tokens, Some(16_000));
    }
    let asked: Vec<_> = server.requests().iter().map(|request| request.body["max_tokens"].clone()).collect();
    assert_eq!(asked, [64_000, 32_000, 16_000, 16_000]);

    let chosen = model(&server, "anthropic", "max_output_tokens = 64000");
    assert_eq!(ask(&chosen).await.unwrap_err().kind, FaultKind::Fatal);
}

#[tokio::test]
async fn a_long_prompt_shrinks_the_default_allowance_for_itself_alone() {
    let overflow = Response::error(400, "maximum context length is 32768; you requested 32000 in the completion");
    let server = ModelServer::sequence([overflow, Response::text("x")]);
    let model = model(&server, "openai", "");
    for tokens in [16_000, 32_000] {
        assert_eq!(ask(&model).await.unwrap().call.unwrap().max_output_tokens, Some(tokens));
    }
}

#[test]
fn seeds_differ_by_sample_attempt_and_round_but_not_by_arm() {
    let seeds = [(1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)].map(|(s, a, r)| derive_seed(1, &round("a", s, a, r)));
    assert_eq!(BTreeSet::from(seeds).len(), 4);
    assert_eq!(derive_seed(1, &round("b", 1, 1, 1)), seeds[0]);
    assert_ne!(derive_seed(2, &round("a", 1, 1, 1)), seeds[0]);
}
