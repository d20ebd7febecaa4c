//! From one try to the next, and from one round to the next.

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::support::{Bench, call, key};
use crate::engine::calls::Conversation;
use crate::engine::calls::{Refused, as_earlier_answer};
use crate::llm::Progress;
use crate::llm::loopback::{HTTP_PROVIDERS, ModelServer, Response};
use crate::record::{Message, Reply};
use crate::store::paths;

#[tokio::test]
async fn each_provider_gets_through_faults_and_pays_the_worst_case_for_a_lost_try() {
    join_all(HTTP_PROVIDERS.map(async |provider| {
        let script =
            [Response::Cut("half".into()), Response::busy(429, "0"), Response::busy(529, "0"), Response::text("whole")];
        let server = ModelServer::sequence(script);
        let bench = Bench::new(&(server.settings(provider) + "max_output_tokens = 100"));
        let mut waits = 0;
        let mut count = |progress| waits += u32::from(matches!(progress, Progress::Backoff { .. }));
        let messages = Conversation::new(vec![Message::user("four")]);
        let reply = bench.engine("a").call(&key(1, 1), messages, &mut count).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.call.as_ref().unwrap().failed_tries, waits), ("whole", 3, 3));
        assert_eq!(bench.folder.read_json(&paths::reply(&key(1, 1))).unwrap(), Some(reply));
        assert_eq!(bench.spent_tokens(), [120, 0, 0, 1280]);
    }))
    .await;
}

#[tokio::test]
async fn tries_run_out_and_a_bad_key_pauses() {
    let server =
        ModelServer::sequence([Response::busy(503, "0"), Response::busy(503, "0"), Response::error(401, "no")]);
    let bench = Bench::new(&(server.settings("openai") + "retries = 1"));
    assert!(matches!(call(&bench.engine("a"), 1, 1).await, Err(Refused::Error(_))));
    assert!(matches!(call(&bench.engine("a"), 1, 1).await, Err(Refused::Pause(_))));
    assert_eq!(bench.folder.read(&paths::reply(&key(1, 1))).unwrap(), None);
}

#[tokio::test]
async fn an_overflow_drops_the_oldest_rounds_and_the_prompt_file_shows_it() {
    let server = ModelServer::start(|request| match request.messages()[..] {
        ["1", "4", "5"] | ["1", _, _, _, _, ..] => Response::error(400, "maximum context length"),
        _ => Response::text("x"),
    });
    let bench = Bench::new(&server.settings("openai"));
    call(&bench.engine("a"), 1, 4).await.unwrap();
    let saved: Vec<Message> = bench.folder.read_json(&paths::prompt(&key(1, 4))).unwrap().unwrap();
    assert_eq!(saved.iter().map(|message| message.content.as_str()).collect::<String>(), "167");
    let refused = call(&bench.engine("a"), 1, 3).await;
    assert!(matches!(refused, Err(Refused::Error(error)) if error.to_string().contains("does not fit")));
}

#[tokio::test]
async fn a_refusal_is_an_error_with_no_reply_and_costs_what_it_used() {
    let server = ModelServer::sequence([Response::events([
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 50}}}),
        json!({"type": "content_block_delta", "delta": {"type": "text_delta", "text": "Half a"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}, "usage": {"output_tokens": 3}}),
        json!({"type": "message_stop"}),
    ])]);
    let bench = Bench::new(&server.settings("anthropic"));
    let refused = call(&bench.engine("a"), 1, 1).await;
    assert!(matches!(refused, Err(Refused::Error(error)) if error.to_string().contains("refusal")));
    assert_eq!(bench.folder.read(&paths::reply(&key(1, 1))).unwrap(), None);
    assert_eq!(bench.spent_tokens(), [53]);
}

/// What a second round sends between its two prompts, after a first reply with these items.
async fn sent_back(items: &[Value]) -> Vec<Value> {
    let done = items.iter().map(|item| json!({"type": "response.output_item.done", "item": item}));
    let completed = json!({"type": "response.completed", "response": {"status": "completed"}});
    let server = ModelServer::sequence([Response::events(done.chain([completed]))]);
    let bench = Bench::new(&server.settings("openai_responses"));
    let caller = bench.engine("a");
    call(&caller, 1, 1).await.unwrap();

    let saved: Reply = bench.folder.read_json(&paths::reply(&key(1, 1))).unwrap().unwrap();
    let messages = vec![Message::user("prompt"), as_earlier_answer(&saved), Message::user("feedback")];
    caller.call(&key(1, 2), Conversation::new(messages), &mut |_| {}).await.unwrap();
    let input = server.requests()[1].body["input"].as_array().unwrap().clone();
    input[1..input.len() - 1].to_vec()
}

#[tokio::test]
async fn responses_gets_its_reasoning_and_phases_back_unchanged() {
    let message = |phase| json!({"type": "message", "id": "m", "phase": phase, "content": [{"text": phase}]});
    let reasoning = json!({"type": "reasoning", "id": "r", "summary": [], "encrypted_content": "sealed"});
    let items = [reasoning.clone(), message("commentary"), message("final_answer")];
    assert_eq!(sent_back(&items).await, items);

    // The server would refuse reasoning that it has not sealed, or that leads to no message.
    let unsealed = [json!({"type": "reasoning", "id": "r"}), message("final_answer")];
    let plain = json!({"role": "assistant", "content": "final_answer", "phase": "final_answer"});
    assert_eq!(sent_back(&unsealed).await, [plain]);
    assert_eq!(sent_back(&[reasoning]).await, [json!({"role": "assistant", "content": "(no reply)"})]);
}
