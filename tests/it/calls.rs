//! Whole runs against a loopback model: limits, pauses, replay, changed settings and keys.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use crate::support::model::{INPUT_TOKENS, ModelServer, OUTPUT_TOKENS, Request, Response};
use crate::support::tiny::{Running, Tiny, bug_of, files, reply, said, wait_until};

const KEY: &str = "sk-test-4f9a1c77e2b05d38";
const HEADERS: &str = "headers = { api-key = '${FARM_PASS}', x-team = 'night-owls' }\n";
const PASS: &str = "pass-7c1e90b2d4a6";
const KEY_SETTING: &str = "api_key_env = 'FARM_CREDENTIAL'\n";

/// Wrong in the first round, right in the second.
fn learner(request: &Request) -> Response {
    Response::text(reply(bug_of(request.messages()[0]), if request.round() == 1 { "return 2;" } else { "return 1;" }))
}

fn column(tiny: &Tiny, field: &str) -> Vec<Value> {
    tiny.receipts().iter().map(|receipt| receipt[field].clone()).collect()
}

#[test]
fn two_engines_share_one_limit_and_never_one_bug() {
    // No reply goes out until both engines are at work, each with the one bug that `--jobs 1` allows.
    let asked = Arc::new(Mutex::new(Vec::new()));
    let log = Arc::clone(&asked);
    let server = ModelServer::start(move |request| {
        log.lock().unwrap().push((bug_of(request.messages()[0]), request.headers["authorization"].clone()));
        wait_until("both engines call", || log.lock().unwrap().len() >= 2);
        learner(request)
    });
    let settings = |calls| format!("limits.calls = {calls}\n{}{KEY_SETTING}", server.settings("openai"));
    let tiny = Tiny::new(3, &settings(3));
    let both = |code| {
        let start = |name| Running::start(tiny.command("run --headless --jobs 1").env("FARM_CREDENTIAL", name));
        assert_eq!(["one", "two"].map(start).map(|mut engine| engine.exit_code()), [Some(code); 2]);
    };
    both(1);
    assert_eq!((server.requests().len(), tiny.receipts().len()), (3, 3));
    let asked = asked.lock().unwrap().clone();
    assert!(asked.iter().all(|a| asked.iter().all(|b| a.0 != b.0 || a.1 == b.1)), "{asked:?}");
    assert!(tiny.expect("status", 0).contains("calls = 3"));

    tiny.set(&settings(100));
    both(0);
    assert_eq!(
        (server.requests().len(), column(&tiny, "plausible")),
        (6, [false, true].repeat(3).into_iter().map(Value::from).collect())
    );
}

#[test]
fn a_bad_key_pauses_with_one_message_and_no_key_is_ever_written() {
    let is_fixed = Arc::new(AtomicBool::new(false));
    let accepts = Arc::clone(&is_fixed);
    // The patch reports whether the key is in its own environment.
    let spy = r#"throw new Error("has " + System.getenv().containsKey("FARM_CREDENTIAL") + " " + System.getenv().toString().contains("sk-" + "test") + " " + System.getProperties().toString().contains("sk-" + "test"));"#;
    let server = ModelServer::start(move |request| match (accepts.load(Ordering::SeqCst), request.round()) {
        (false, _) => Response::error(401, &format!("Incorrect API key: {KEY}, or {PASS} for night-owls")),
        (true, 1) => Response::text(format!("Your key is {KEY}, or {PASS}.\n{}", reply("ant", spy))),
        _ => learner(request),
    });
    let notify = r#"notify = ['sh', '-c', 'echo "$PATCHDECK_EVENT $PATCHDECK_MESSAGE" >> told']"#;
    let tiny = Tiny::new(1, &format!("samples = 2\n{notify}\n{}{KEY_SETTING}{HEADERS}", server.settings("openai")))
        .with_own_cache();
    assert!(tiny.expect("run", 2).contains("FARM_CREDENTIAL is not set"));
    let run =
        |code| said(&tiny.command("run").envs([("FARM_CREDENTIAL", KEY), ("FARM_PASS", PASS)]).output().unwrap(), code);

    let paused = run(1);
    assert_eq!((paused.matches("refused the key").count(), tiny.receipts().len()), (1, 0), "{paused}");
    let status = tiny.expect("status", 0);
    assert!(status.contains("refused the key"), "{status}");

    is_fixed.store(true, Ordering::SeqCst);
    let finished = run(0);
    let told = fs::read_to_string(tiny.dir.join("told")).unwrap();
    assert_eq!(told.lines().map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(), ["paused", "finished"]);
    assert!(column(&tiny, "failure_summary")[0].as_str().unwrap().contains("has false false false"));
    assert!(server.requests().iter().all(|request| request.headers["authorization"] == format!("Bearer {KEY}")));
    assert!(server.requests().iter().all(|request| request.headers["api-key"] == PASS));

    let has_secret = |text: &str| [KEY, PASS, "night-owls"].iter().any(|secret| text.contains(secret));
    assert!(!has_secret(&[paused, status, finished].concat()));
    let top = tiny.top.path().file_name().unwrap().to_str().unwrap();
    for path in files(tiny.top.path()) {
        let text = String::from_utf8_lossy(&fs::read(&path).unwrap()).into_owned();
        assert!(!has_secret(&text) || path == tiny.dir.join("experiment.toml"), "{path:?}");
        assert!(!text.contains(top) || path.to_string_lossy().contains("/cache/"), "{path:?} holds a local path");
    }
}

#[test]
fn faults_use_no_round_and_a_finished_experiment_replays_with_no_key() {
    let server = ModelServer::start(|request| match request.index {
        0 => Response::ErrorInside(reply("ant", "return 7;")),
        1 => Response::busy(529, "0"),
        _ => learner(request),
    });
    let tiny =
        Tiny::new(1, &format!("{}retries = 1\ninput_price = 2\noutput_price = 10", server.settings("anthropic")));
    assert!(tiny.expect("run --dry-run", 0).contains("the run: at most 5 calls"));
    let failed = tiny.expect("run", 1);
    assert!(failed.contains("trying again in") && failed.contains("gave up after try 2"), "{failed}");
    assert!(tiny.receipts().is_empty());
    tiny.expect("run", 0);
    assert_eq!((column(&tiny, "attempt"), column(&tiny, "round")), (vec![1.into(); 2], vec![1.into(), 2.into()]));
    let first = &tiny.receipts()[0];
    assert_eq!((&first["input_tokens"], &first["output_tokens"]), (&INPUT_TOKENS.into(), &OUTPUT_TOKENS.into()));
    assert_eq!(first["cost_usd"], 0.0032);
    assert!(server.requests().iter().all(|request| !request.body.to_string().contains("return 7")));

    let again = tiny.sibling(&format!("[model]\nprovider = 'replay'\n{KEY_SETTING}replies = {:?}", tiny.dir));
    again.expect("run", 0);
    for field in ["prompt_hash", "patch_hash", "failure_summary", "plausible", "model", "input_tokens"] {
        assert_eq!(column(&again, field), column(&tiny, field), "{field}");
    }
    assert!(
        again
            .receipts()
            .iter()
            .all(|r| r["origin"] == "replay" && r["cost_usd"].is_null() && r["call"]["same_prompt"] == true)
    );
    assert_eq!(server.requests().len(), 4);
}

#[test]
fn resuming_refuses_a_change_and_takes_more_work() {
    let server = ModelServer::start(learner);
    let model = server.settings("ollama");
    let tiny = Tiny::new(1, &format!("limits.trial_calls = 1\n{model}"));
    assert!(tiny.expect("run", 0).contains("trial_calls = 1"));

    tiny.set(&format!("{model}temperature = 0.5"));
    assert!(tiny.expect("run", 2).contains("model.temperature was not set, and is now 0.5"));
    tiny.write("mine.md", "Fix it.\n");
    tiny.set(&format!("prompt.template = 'mine.md'\n{model}"));
    assert!(tiny.expect("run", 2).contains("template's text has changed"));
    assert_eq!(server.requests().len(), 1);

    // Leaving the arm out for a while is no way round the check.
    let other = format!("arms = ['other']\nmax_rounds = 1\narm.other.feedback = false\n{model}");
    tiny.set(&other);
    tiny.expect("run", 0);
    tiny.set(&format!("{other}temperature = 0.5").replace("['other']", "['ochiai']"));
    assert!(tiny.expect("run", 2).contains("arms: other, vanilla"));
    tiny.set(&format!("arm.vanilla.template = 'mine.md'\n{model}"));
    assert!(tiny.expect("run", 2).contains("template's text has changed"));

    tiny.set(&format!("samples = 2\n{model}"));
    tiny.write("manifest.csv", "bug_id\nbee\nant\n");
    tiny.expect("run", 0);
    assert_eq!((server.requests().len(), column(&tiny, "plausible").iter().filter(|is| **is == true).count()), (9, 4));
}

#[test]
fn a_long_conversation_and_a_streak_of_cut_off_replies_are_on_record() {
    let server = ModelServer::start(|request| match request.messages().len() {
        6.. => Response::error(400, "This model's maximum context length is 9 tokens"),
        _ => Response::Truncated("Let me think about".into()),
    });
    let tiny = Tiny::new(1, &format!("max_rounds = 20\n{}", server.settings("openai_responses")));
    assert!(tiny.expect("run", 1).contains("the last 12 replies were mostly cut off"));
    assert_eq!(tiny.receipts().len(), 12);
    for receipt in tiny.receipts() {
        assert_eq!(receipt["dropped_rounds"], receipt["round"].as_u64().unwrap().saturating_sub(3));
        assert_eq!(receipt["apply_status"], "truncated");
    }
}

#[test]
fn a_half_finished_experiment_keeps_its_allowance_and_takes_a_further_model() {
    let server = ModelServer::start(learner);
    let model = server.settings("anthropic");
    let tiny = Tiny::new(1, &format!("arms = ['ochiai']\nmax_rounds = 1\n{model}"));
    tiny.expect("run", 0);
    assert_eq!(server.requests()[0].body["max_tokens"], 64_000);

    // Release 1 recorded no default.
    let mut plan: Value = serde_json::from_slice(&fs::read(tiny.dir.join("settings.json")).unwrap()).unwrap();
    plan["settings"]["model"].as_object_mut().unwrap().remove("default_output_tokens").unwrap();
    tiny.write("settings.json", &plan.to_string());

    tiny.set(&format!("arms = ['ochiai']\n{model}[models.small]\nname = 'tiny'"));
    tiny.expect("run", 0);
    assert!(server.requests()[1..].iter().all(|request| request.body["max_tokens"] == 8192));

    let of_arm = |arm: &str, field: &str| -> Vec<Value> {
        tiny.receipts().iter().filter(|receipt| receipt["arm"] == arm).map(|receipt| receipt[field].clone()).collect()
    };
    assert_eq!(of_arm("ochiai", "model"), ["loopback"; 2]);
    assert_eq!(of_arm("ochiai+small", "model"), ["tiny"; 2]);
    assert_eq!(of_arm("ochiai+small", "prompt_hash"), of_arm("ochiai", "prompt_hash"));
}
