//! A model with tools, from its first call to its receipt.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use serde_json::{Value, json};

use crate::support::model::{HTTP_PROVIDERS, INPUT_TOKENS, ModelServer, Request, Response};
use crate::support::tiny::{Running, Tiny, reply, said, wait_until};

const TOOLS: &str = "tools = ['read', 'grep', 'run_test']";

/// What a scripted model knows of its bug.
#[derive(Clone)]
struct Script {
    method: &'static str,
    test: &'static str,
    fix: Arc<OnceLock<String>>,
}

/// A model that follows the script. Its second reply breaks off once, and its fourth hangs while `is_stalled`.
fn follow(script: &Script, is_stalled: &Arc<AtomicBool>) -> ModelServer {
    let script = script.clone();
    let is_stalled = Arc::clone(is_stalled);
    let faults = AtomicUsize::new(0);
    ModelServer::start(move |request| {
        let name = script.method.rsplit('.').next().unwrap();
        let fix = script.fix.get().unwrap();
        match request.tool_results().len() {
            0 => Response::Calls(vec![
                ("read", json!({"name": script.method}).to_string()),
                ("grep", json!({"pattern": format!("{name}\\(")}).to_string()),
                ("read", "{\"path\": ".into()),
            ]),
            3 => match faults.fetch_add(1, Ordering::SeqCst) {
                0 => Response::Cut("Now I".into()),
                1 => Response::busy(503, "0"),
                _ => Response::call("run_test", json!({})),
            },
            4 => Response::call("run_test", json!({"patch": fix, "tests": [script.test]})),
            5 if is_stalled.load(Ordering::SeqCst) => Response::Stall("So".into()),
            5 => Response::call("submit", json!({"patch": "Make it right."})),
            _ => Response::call("submit", json!({"patch": fix, "rationale": "It was wrong."})),
        }
    })
}

/// Runs an arm for each provider, kills the engine in mid-trajectory, and runs again.
fn through_every_provider(script: &Script, experiment_of: impl Fn(&str) -> Tiny) -> Tiny {
    let is_stalled = Arc::new(AtomicBool::new(true));
    let servers = HTTP_PROVIDERS.map(|_| follow(script, &is_stalled));
    let arm = |(provider, server): (&&str, &ModelServer)| {
        let model = server.settings(provider).replace("[model]", &format!("[arm.{provider}.model]"));
        format!("[arm.{provider}]\n{TOOLS}\n{model}")
    };
    let arms: String = HTTP_PROVIDERS.iter().zip(&servers).map(arm).collect();
    let experiment = experiment_of(&format!("arms = {HTTP_PROVIDERS:?}\nvalidation.sandbox = true\n{arms}"));

    let engine = Running::start(&mut experiment.command("run --headless"));
    let has_stalled =
        |server: &ModelServer| server.requests().last().is_some_and(|last| last.tool_results().len() == 5);
    wait_until("every trajectory is under way", || servers.iter().all(has_stalled));
    drop(engine);
    is_stalled.store(false, Ordering::SeqCst);
    experiment.expect("run --headless", 0);

    for (provider, server) in HTTP_PROVIDERS.iter().zip(&servers) {
        let requests = server.requests();
        let answered: Vec<usize> = requests.iter().map(|request| request.tool_results().len()).collect();
        assert_eq!(answered, [0, 3, 3, 3, 4, 5, 5, 6], "{provider} repeats only the calls that failed");
        check_conversation(provider, &requests, script);
    }
    for receipt in experiment.receipts() {
        let counts = json!({"ending": "finished", "steps": 5, "tool_calls": 7, "test_runs": 2, "external": null});
        assert_eq!((&receipt["plausible"], &receipt["agent"]), (&json!(true), &counts));
        assert_eq!(
            (&receipt["input_tokens"], &receipt["rationale"]),
            (&json!(5 * INPUT_TOKENS), &json!("It was wrong."))
        );
    }
    assert_eq!(experiment.receipts().len(), HTTP_PROVIDERS.len());
    experiment
}

fn check_conversation(provider: &str, requests: &[Request], script: &Script) {
    let last = requests.last().unwrap();
    let name = script.method.rsplit('.').next().unwrap();
    let expected = [name, ".java:", "Wrong arguments", "trigger test", "with no failure", "No patch was found"];
    for (result, part) in last.tool_results().iter().zip(expected) {
        assert!(result.contains(part), "{provider}: {result}");
    }

    let turns =
        |request: &Request| request.body.get("messages").unwrap_or(&request.body["input"]).as_array().unwrap().clone();
    let only_grows =
        |request: &Request| turns(last).starts_with(&turns(request)) && request.body["tools"] == last.body["tools"];
    assert!(requests.iter().all(only_grows), "{provider}");

    let first_reply = &turns(last)[1];
    let (reasoning, broken_arguments) = match provider {
        "openai" => (
            json!([first_reply["reasoning_content"], first_reply["tool_calls"][0]["extra_content"]["google"]]),
            &first_reply["tool_calls"][2]["function"]["arguments"],
        ),
        "anthropic" => (first_reply["content"][0].clone(), &first_reply["content"][3]["input"]),
        "openai_responses" => (first_reply["encrypted_content"].clone(), &last.body["input"][4]["arguments"]),
        _ => (first_reply["thinking"].clone(), &json!({})),
    };
    let carried = match provider {
        "openai" => json!(["Let me see. ", {"thought_signature": "abc"}]),
        "anthropic" => json!({"type": "thinking", "thinking": "Let me see. ", "signature": "abc"}),
        "openai_responses" => json!("abc"),
        _ => json!("Let me see. "),
    };
    assert_eq!(reasoning, carried, "{provider}");
    assert!([json!("{}"), json!({})].contains(broken_arguments), "{provider}");
}

#[test]
fn a_trajectory_survives_faults_and_a_kill_on_every_provider_and_is_verified_exported_and_replayed() {
    let script = Script { method: "Farm.ant", test: "FarmTest#ant", fix: Arc::new(reply("ant", "return 1;").into()) };
    let experiment = through_every_provider(&script, |settings| Tiny::new(1, settings));

    let report = experiment.expect("report", 0);
    assert!(report.contains("At equal test runs") && report.contains("1 finished"), "{report}");
    let package = experiment.top.path().join("package");
    said(&experiment.command("export").arg(&package).output().unwrap(), 0);
    let atif: Value =
        serde_json::from_slice(&fs::read(package.join("trajectories/ant/ollama.s1.a1.r1.json")).unwrap()).unwrap();
    let first = &atif["steps"][1];
    assert_eq!((&first["step_id"], &first["tool_calls"][1]["function_name"]), (&json!(2), &json!("grep")));
    assert_eq!(first["observation"]["results"][1]["source_call_id"], first["tool_calls"][1]["tool_call_id"]);
    assert_eq!(atif["final_metrics"]["total_steps"], 6);

    let source = json!(experiment.dir);
    let settings = format!("arms = ['anthropic']\nvalidation.sandbox = true\narm.anthropic.{TOOLS}\n");
    let replay = experiment.sibling(&format!("{settings}model = {{ provider = 'replay', replies = {source} }}"));
    replay.expect("run --headless", 0);
    let receipt = &replay.receipts()[0];
    assert_eq!((&receipt["plausible"], &receipt["agent"]["steps"]), (&json!(true), &json!(5)));
    assert_eq!((&receipt["origin"], &receipt["call"]["same_prompt"]), (&json!("replay"), &json!(true)));

    experiment.write("prompts/ant/openai.s1.a1.r1.trajectory.json", "[]");
    assert!(experiment.expect("verify", 1).contains("openai.s1.a1.r1.trajectory.json"));
}

#[test]
#[ignore = "needs Defects4J 3 on PATH"]
fn real_bugs_are_repaired_with_tools_on_every_provider() {
    for (bug, method, test) in
        [("Cli-5", "Util.stripLeadingHyphens", "UtilTest"), ("Lang-1", "NumberUtils.createNumber", "NumberUtilsTest")]
    {
        let script = Script { method, test, fix: Arc::default() };
        through_every_provider(&script, |settings| {
            let experiment = Tiny::of_defects4j(bug, settings);
            experiment.expect("controls", 0);
            script.fix.set(fs::read_to_string(experiment.dir.join(format!("bugs/{bug}/fix.diff"))).unwrap()).unwrap();
            experiment
        });
    }
}

#[test]
fn a_round_without_a_submission_ends_as_data_and_says_why() {
    let server = ModelServer::start(|request| match (request.body["model"].as_str().unwrap(), request.index) {
        ("writes", _) => Response::text("<tool_call>{\"name\": \"read\"}</tool_call>"),
        ("answers", _) => Response::text(reply("ant", "return 1;")),
        ("overflows", _) if !request.tool_results().is_empty() => Response::error(400, "context_length_exceeded"),
        _ => Response::call("read", json!({"path": "."})),
    });
    let arm = |name: &str, more: &str| {
        format!(
            "arm.{name} = {{ {TOOLS}, model = {{ provider = 'openai', name = '{name}', base_url = '{}' }}{more} }}\n",
            server.url()
        )
    };
    let names = ["answers", "loops", "overflows", "spends", "writes"];
    let arms: String =
        names.iter().map(|name| arm(name, if *name == "loops" { ", max_steps = 2" } else { "" })).collect();
    let experiment = Tiny::new(1, &format!("arms = {names:?}\nmax_rounds = 2\nlimits.trial_calls = 3\n{arms}"));
    experiment.expect("run --headless", 0);

    let round = |receipt: &Value| {
        format!(
            "{} {} {} {}",
            receipt["arm"], receipt["agent"]["ending"], receipt["agent"]["steps"], receipt["apply_status"]
        )
    };
    let rounds: Vec<String> = experiment.receipts().iter().map(|receipt| round(receipt).replace('"', "")).collect();
    let expected = [
        "answers finished 1 applied",
        "loops max_steps 2 no_patch",
        "loops limit 1 no_patch",
        "overflows context_full 1 no_patch",
        "overflows context_full 1 no_patch",
        "spends limit 3 no_patch",
        "writes call_as_text 1 no_patch",
        "writes call_as_text 1 no_patch",
    ];
    assert_eq!(rounds, expected);
    let feedback = &experiment.read_json("prompts/ant/loops.s1.a1.r2.prompt.json")[2]["content"];
    assert!(feedback.as_str().unwrap().starts_with("All 2 steps were used"), "{feedback}");
}

#[test]
fn step_mode_holds_before_each_step() {
    let server = ModelServer::sequence([
        Response::call("read", json!({"path": "."})),
        Response::text(reply("ant", "return 1;")),
    ]);
    let experiment = Tiny::new(1, &format!("arms = ['a']\narm.a.{TOOLS}\n{}", server.settings("openai")));
    experiment.write(".live/step", "");
    let mut engine = Running::start(&mut experiment.command("run --headless"));

    let held_after = |steps: usize| {
        let beats = crate::support::tiny::files(&experiment.dir.join(".live/engines"));
        let mut beats = beats.iter().filter_map(|path| serde_json::from_slice::<Value>(&fs::read(path).ok()?).ok());
        beats.any(|beat| beat["work"][0]["stage"]["stage"] == "step" && beat["work"][0]["saved_steps"] == steps)
    };
    let key = json!({"bug_id": "ant", "arm": "a", "sample": 1, "attempt": 1, "round": 1});
    for (steps, calls) in [(0, 0), (1, 1), (2, 1)] {
        wait_until("the next step is held", || held_after(steps));
        assert_eq!(server.requests().len(), calls);
        experiment.write(".live/requests/.send", &json!({"request": "step", "key": key, "action": "send"}).to_string());
        fs::rename(
            experiment.dir.join(".live/requests/.send"),
            experiment.dir.join(format!(".live/requests/{steps}.json")),
        )
        .unwrap();
    }
    assert_eq!(engine.exit_code(), Some(0));
    assert_eq!(experiment.receipts()[0]["plausible"], true);
}
