//! Whole replies: their text, reasoning and usage.

use serde_json::{Value, json};

use super::support::{KEY, ask, ask_with, model, outcome_of};
use crate::llm::loopback::{HTTP_PROVIDERS, INPUT_TOKENS, ModelServer, OUTPUT_TOKENS, Response};
use crate::provider::FaultKind;

#[tokio::test]
async fn each_provider_streams_a_reply_with_its_usage_and_its_reasoning_apart() {
    let text = "Here is the patch, naïve as it is:\n\n```diff\n-a\r\n+b\n```";
    for provider in HTTP_PROVIDERS {
        let server = ModelServer::sequence([Response::text(text), Response::Truncated(text.into())]);
        let model = model(&server, provider, "temperature = 0.5\nseed = 1");
        let (reply, shown) = ask_with(&model, "fix it").await;
        let reply = reply.unwrap();

        assert_eq!(shown.concat(), format!("Let me see. {text}"), "{provider}");
        assert_eq!(reply.text, text, "{provider}");
        assert_eq!(reply.reasoning, "Let me see. ", "{provider}");
        assert_eq!(reply.input_tokens, Some(INPUT_TOKENS), "{provider}");
        assert_eq!(reply.output_tokens, Some(OUTPUT_TOKENS), "{provider}");
        assert_eq!(reply.temperature, Some(0.5), "{provider}");
        assert_eq!(reply.seed.is_some(), matches!(provider, "openai" | "ollama"), "{provider}");
        assert_eq!(reply.call.unwrap().served_model.as_deref(), Some("served"), "{provider}");
        assert!(!reply.truncated && ask(&model).await.unwrap().truncated, "{provider}");
    }
}

#[tokio::test]
async fn a_think_section_joins_the_reasoning_unless_the_reply_ends_in_it() {
    let reply = outcome_of(Response::text("<think>\nA draft.\n</think>\n\nThe patch."), "ollama", "").await.unwrap();
    assert_eq!(reply.text, "The patch.");
    assert_eq!(reply.reasoning, "Let me see. A draft.");

    let unclosed = outcome_of(Response::Truncated("<think>A draft".into()), "ollama", "").await.unwrap();
    assert_eq!(unclosed.text, "<think>A draft");
}

#[tokio::test]
async fn sending_and_keep_alives_show_as_empty_text() {
    let pieces = async |response| {
        let server = ModelServer::sequence([response]);
        ask_with(&model(&server, "openai", "timeout = 1"), "").await.1
    };
    let (silent, alive) = tokio::join!(pieces(Response::Silence), pieces(Response::KeepAlive));
    assert_eq!(silent, [""]);
    assert!(alive.len() > 2 && alive.concat().is_empty(), "{alive:?}");
}

#[tokio::test]
async fn commentary_is_no_part_of_the_answer() {
    let message = |phase, text| json!({"type": "message", "phase": phase, "content": [{"text": text}]});
    let items = [message("commentary", "A draft."), message("final_answer", "The patch.")];
    let delta = |text| json!({"type": "response.output_text.delta", "delta": text});
    let streamed = Response::events([
        json!({"type": "response.output_item.added", "item": message("commentary", "")}),
        delta("A draft."),
        json!({"type": "response.output_item.added", "item": message("final_answer", "")}),
        delta("The patch."),
        json!({"type": "response.completed", "response": {"status": "completed"}}),
    ]);
    let told_late = Response::events([
        delta("A draft."),
        json!({"type": "response.output_item.done", "item": items[0]}),
        delta("The patch."),
        json!({"type": "response.output_item.done", "item": items[1]}),
        json!({"type": "response.completed", "response": {"status": "completed"}}),
    ]);
    let not_streamed = Response::json(200, json!({"status": "completed", "output": items}));

    for response in [streamed, told_late, not_streamed] {
        let reply = outcome_of(response.clone(), "openai_responses", "").await.unwrap();
        assert_eq!([reply.text, reply.reasoning], ["The patch.", "A draft."], "{response:?}");
    }
}

#[tokio::test]
async fn the_oddities_of_compatible_servers() {
    let chat = async |finish: &str, usage: Value| {
        let body = json!({"choices": [{"message": {"content": "x"}, "finish_reason": finish}], "usage": usage,
            "provider": "Some Cloud", "system_fingerprint": "fp_ollama"});
        let server = ModelServer::sequence([Response::Raw(200, Vec::new(), format!("\n\n{body:#}"))]);
        ask_with(&model(&server, "openai", ""), &"long ".repeat(4000)).await.0
    };
    let reply =
        chat("stop", json!({"prompt_tokens": 5000, "completion_tokens": 2, "total_tokens": 5050})).await.unwrap();
    assert_eq!(reply.output_tokens, Some(50));
    assert_eq!(reply.call.unwrap().served_by.as_deref(), Some("Some Cloud"));

    for usage in [Value::Null, json!({"prompt_tokens": 0, "completion_tokens": 0})] {
        let reply = chat("a_new_reason", usage).await.unwrap();
        assert_eq!([reply.input_tokens, reply.output_tokens], [None, None]);
    }
    assert_eq!(chat("stop", json!({"prompt_tokens": 2048})).await.unwrap_err().kind, FaultKind::Fatal);
    assert_eq!(chat("content_filter", Value::Null).await.unwrap_err().kind, FaultKind::Failed);
    assert_eq!(chat("insufficient_system_resource", Value::Null).await.unwrap_err().kind, FaultKind::Transient);
}

#[tokio::test]
async fn a_key_that_the_server_repeats_goes_no_further() {
    let item = json!({"type": "reasoning", "summary": [{"text": format!("I saw {KEY}")}]});
    let server = ModelServer::sequence([
        Response::text(format!("You sent {KEY}, as always")),
        Response::json(200, json!({"status": "completed", "output": [item]})),
        Response::error(401, &format!("Incorrect key {KEY}, or sk-0123*********mnop")),
    ]);
    let model = model(&server, "openai_responses", "");

    let (reply, shown) = ask_with(&model, "").await;
    assert_eq!(reply.unwrap().text, "You sent [key], as always");
    assert_eq!(shown.concat(), "Let me see. You sent [key], as always");

    let saved = serde_json::to_string(&ask(&model).await.unwrap()).unwrap();
    assert!(saved.contains("I saw [key]") && !saved.contains(KEY), "{saved}");

    let fault = ask(&model).await.unwrap_err();
    assert!(fault.kind == FaultKind::Fatal && !fault.message.contains("sk-"), "{fault:?}");
}
