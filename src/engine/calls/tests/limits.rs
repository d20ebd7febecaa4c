//! What calls cost, and the limits on spending.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use super::support::{Bench, call, key};
use crate::engine::calls::{Refused, worst_case};
use crate::llm::loopback::{ModelServer, Response};
use crate::record::EventKind;
use crate::store::EventLog;

#[tokio::test]
async fn the_cache_has_its_own_prices_and_a_providers_own_cost_comes_first() {
    let chat = |usage| json!({"choices": [{"message": {"content": "x"}, "finish_reason": "stop"}], "usage": usage});
    let parts = json!({"cached_tokens": 200, "cache_write_tokens": 100});
    let counted = chat(json!({"prompt_tokens": 1200, "completion_tokens": 80, "prompt_tokens_details": parts}));
    let responses = json!({"status": "completed",
        "usage": {"input_tokens": 1200, "output_tokens": 80, "input_tokens_details": parts}});
    let billed = chat(json!({"prompt_tokens": 1200, "completion_tokens": 80, "cost": 0.5}));
    let prices = "input_price = 2\noutput_price = 10\ncached_input_price = 0.5\ncache_write_price = 4";
    let by_prices = (900.0 * 2.0 + 200.0 * 0.5 + 100.0 * 4.0 + 80.0 * 10.0) / 1e6;

    for (provider, response, prices, dollars) in [
        ("anthropic", Response::text("x"), prices, by_prices),
        ("openai", Response::json(200, counted), prices, by_prices),
        ("openai_responses", Response::json(200, responses), prices, by_prices),
        ("openai", Response::json(200, billed.clone()), prices, 0.5),
        ("openai", Response::json(200, billed), "", 0.5),
    ] {
        let server = ModelServer::sequence([response]);
        let bench = Bench::new(&(server.settings(provider) + prices));
        let caller = bench.engine("a");
        let reply = call(&caller, 1, 1).await.unwrap();
        assert_eq!(caller.cost("vanilla", &reply), Some(dollars), "{provider}");
        assert_eq!(bench.spent(), [(1280, dollars)], "{provider}");
    }
}

#[tokio::test]
async fn each_limit_of_the_run_holds_across_engines_and_is_used_in_full() {
    for limit in ["calls = 3", "tokens = 3000", "dollars = 0.003"] {
        let server = ModelServer::sequence([Response::Slow("x".into(), Duration::from_millis(30))]);
        let bench =
            Bench::new(&format!("{}input_price = 1\noutput_price = 1\n[limits]\n{limit}", server.settings("openai")));
        let engines = [bench.engine("a"), bench.engine("b")];
        let outcomes = join_all((1..=8).map(|sample| call(&engines[sample as usize % 2], sample, 1))).await;
        assert_eq!(outcomes.iter().filter(|outcome| matches!(outcome, Err(Refused::Pause(_)))).count(), 5, "{limit}");
        assert_eq!(server.requests().len(), 3, "{limit}");
    }
}

#[tokio::test]
async fn a_dead_engines_call_counts_at_its_worst_case() {
    let server = ModelServer::sequence([Response::text("x")]);
    let bench = Bench::new(&(server.settings("openai") + "[limits]\ntokens = 5000"));
    let reserved = EventKind::Reserved { call: "dead-1".into(), key: key(1, 1), step: 0, tokens: 9000, dollars: 0.0 };
    EventLog::new(&bench.folder, "dead").append(reserved).unwrap();
    assert!(matches!(call(&bench.engine("a"), 1, 1).await, Err(Refused::Pause(why)) if why.contains("9000 used")));
}

#[tokio::test]
async fn a_trials_limit_ends_it_unless_faults_used_it_up() {
    let server = ModelServer::sequence([Response::text("x"), Response::text("x"), Response::Cut("x".into())]);
    let bench = Bench::new(&(server.settings("openai") + "[limits]\ntrial_calls = 1"));
    let caller = bench.engine("a");
    call(&caller, 1, 1).await.unwrap();
    assert!(matches!(call(&caller, 1, 2).await, Err(Refused::TrialLimit(_))));
    call(&caller, 2, 1).await.unwrap();
    assert!(
        matches!(call(&caller, 3, 1).await, Err(Refused::Error(error)) if error.to_string().contains("lost midway"))
    );
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn the_worst_case_follows_the_settings() {
    let settings = "max_rounds = 2\nsamples = 10\n[model]\nprovider = 'ollama'\nname = 'm'\ncontext_window = 4000\n\
                    max_output_tokens = 1000\ninput_price = 10\noutput_price = 60\n";
    let worst = |more: &str| worst_case(&Bench::new(&format!("{settings}{more}")).plan);
    assert!(worst("").contains("the run: at most 20 calls, 100000 tokens, $2.00\n"), "{}", worst(""));
    assert!(worst("cache_write_price = 20").contains("100000 tokens, $2.80\n"));
    assert!(worst("[limits]\ntrial_calls = 1").contains("the run: at most 10 calls, 50000 tokens, $1.00\n"));
    assert!(worst("[limits]\ndollars = 0.5").contains("$0.60, as [limits]"));
}
