//! `pause`, `resume`, `stop` and `retry`, on a run whose model is a server on loopback.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::{Value, json};

use crate::support::model::{ModelServer, Response};
use crate::support::tiny::{self, Running, Tiny, wait_until};

#[test]
fn a_run_is_paused_stopped_resumed_and_retried() {
    let is_stalling = Arc::new(AtomicBool::new(true));
    let stalls = Arc::clone(&is_stalling);
    let server = ModelServer::start(move |request| match request.round() {
        1 => Response::text(tiny::reply("ant", "return 2;")),
        _ if stalls.load(Ordering::SeqCst) => Response::Stall("Let me think".into()),
        _ => Response::text(tiny::reply("ant", "return 1;")),
    });
    let experiment = Tiny::new(2, &server.settings("openai"));
    experiment.write("manifest.csv", "bug_id\nant\n");
    let engines = || tiny::files(&experiment.dir.join(".live/engines"));
    let is_paused = || {
        let beats =
            engines().into_iter().filter_map(|path| serde_json::from_slice::<Value>(&std::fs::read(path).ok()?).ok());
        beats.into_iter().any(|beat| beat["state"] == "paused")
    };

    // An engine that starts later obeys the pause.
    experiment.expect("pause", 0);
    let mut run = Running::start(&mut experiment.command("run"));
    wait_until("the engine is paused", is_paused);
    assert!(server.requests().is_empty() && !experiment.dir.join("bugs").exists());

    experiment.expect("resume", 0);
    wait_until("the second call is in flight", || server.requests().len() == 2);
    assert!(experiment.expect("stop", 0).contains("stopped 1 engine"));
    assert_eq!((run.exit_code(), experiment.receipts().len()), (Some(1), 1));

    // The model hears the receipt's summary to the byte.
    is_stalling.store(false, Ordering::SeqCst);
    experiment.expect("run", 0);
    let summary = experiment.receipts()[0]["failure_summary"].as_str().unwrap().to_owned();
    let requests = server.requests();
    assert!(requests.len() == 3 && !summary.is_empty() && requests[2].messages()[2].contains(&summary));

    // A retry starts an engine, which reuses no outcome and leaves the rest of the manifest alone.
    experiment.write("manifest.csv", "bug_id\nant\nbee\n");
    experiment.expect("retry ant/vanilla", 0);
    wait_until("the retry has ended", || experiment.receipts().len() == 4 && engines().is_empty());
    let retried: Vec<Value> = experiment.receipts().into_iter().filter(|receipt| receipt["attempt"] == 2).collect();
    assert_eq!(retried.iter().map(|receipt| receipt["plausible"] == true).collect::<Vec<_>>(), [false, true]);
    assert!(retried.iter().all(|receipt| receipt["duplicate_of"].is_null()));
    assert!(!experiment.dir.join("bugs/bee").exists());
    let results = csv::Reader::from_path(experiment.dir.join("results.csv")).unwrap().into_records();
    assert_eq!(results.count(), 4);
}

fn has_no_engine(experiment: &Tiny) -> bool {
    tiny::files(&experiment.dir.join(".live/engines")).is_empty()
}

fn log(experiment: &Tiny) -> String {
    fs::read_to_string(experiment.dir.join(".live/engine.log")).unwrap()
}

#[test]
fn as_many_calls_are_in_flight_as_concurrency_allows_whatever_jobs_is() {
    let arrived = AtomicUsize::new(0);
    let server = ModelServer::start(move |_| {
        arrived.fetch_add(1, Ordering::SeqCst);
        wait_until("64 calls are in flight", || arrived.load(Ordering::SeqCst) >= 64);
        Response::text(tiny::reply("ant", "return 2;"))
    });
    let experiment =
        Tiny::new(1, &format!("samples = 70\nmax_rounds = 1\n{}concurrency = 64", server.settings("openai")));
    experiment.expect("run --jobs 1", 0);
    assert_eq!(experiment.receipts().iter().filter(|receipt| receipt["duplicate_of"].is_object()).count(), 69);
}

#[test]
fn a_resume_is_not_lost_on_a_draining_engine_and_jobs_is_kept() {
    let is_resumed = Arc::new(AtomicBool::new(false));
    let resumed = Arc::clone(&is_resumed);
    // One call holds the engine up, and the others find no credit: once before the resume, and once after it.
    let server = ModelServer::start(move |request| match request.index {
        0 => {
            wait_until("the run is resumed", || resumed.load(Ordering::SeqCst));
            Response::text(tiny::reply("ant", "return 2;"))
        }
        1 | 2 => Response::error(402, "no credit"),
        _ => Response::text(tiny::reply("ant", "return 2;")),
    });
    let experiment = Tiny::new(1, &format!("samples = 2\nmax_rounds = 1\n{}", server.settings("openai")));
    let mut run = Running::start(&mut experiment.command("run --jobs 7"));
    wait_until("the run pauses itself", || experiment.dir.join(".live/pause.json").exists());
    experiment.expect("resume", 0);
    is_resumed.store(true, Ordering::SeqCst);
    assert_eq!((run.exit_code(), server.requests().len()), (Some(1), 3));

    experiment.expect("resume", 0);
    wait_until("the run has ended", || experiment.receipts().len() == 2 && has_no_engine(&experiment));
    assert_eq!(log(&experiment).matches("workspaces=7").count(), 3, "{}", log(&experiment));
}

#[test]
fn a_retry_follows_a_limit_and_a_cancelled_call_uses_no_round() {
    let server = ModelServer::start(|request| match request.index {
        1 => Response::Stall("Let me think".into()),
        _ => Response::text(tiny::reply("ant", "return 2;")),
    });
    let experiment = Tiny::new(1, &format!("limits.trial_calls = 1\n{}", server.settings("openai")));
    assert!(experiment.expect("run", 0).contains("trial_calls = 1"));

    experiment.expect("retry ant", 0);
    wait_until("the second attempt calls", || server.requests().len() == 2);
    let cancel = json!({"request": "cancel", "trial": {"bug_id": "ant", "arm": "vanilla", "sample": 1}});
    experiment.write("cancel.json", &cancel.to_string());
    fs::rename(experiment.dir.join("cancel.json"), experiment.dir.join(".live/requests/1.json")).unwrap();
    wait_until("the engine has ended", || has_no_engine(&experiment));
    assert!(experiment.expect("status", 0).contains("cancelled, and no round is used"));
    assert!(
        experiment.receipts().len() == 1 && experiment.dir.join("prompts/ant/vanilla.s1.a2.r1.prompt.json").exists()
    );
}

#[test]
fn prompt_neither_waits_for_a_run_in_step_mode_nor_shows_as_an_engine() {
    let server = ModelServer::start(|_| Response::text("unasked"));
    let experiment = Tiny::new(1, &server.settings("openai"));
    let _run = Running::start(&mut experiment.command("run --step"));
    let held = experiment.dir.join("prompts/ant/vanilla.s1.a1.r1.prompt.json");
    wait_until("the round is held", || held.exists());

    let printed = experiment.command("prompt ant vanilla").output().unwrap().stdout;
    let messages: Value = serde_json::from_slice(&fs::read(held).unwrap()).unwrap();
    assert_eq!(messages[0]["content"], String::from_utf8(printed).unwrap());
    assert_eq!((log(&experiment).matches("an engine starts").count(), server.requests().len()), (1, 0));
}

#[test]
fn a_second_experiment_says_that_it_waits_for_the_same_bug() {
    let first = Tiny::new(1, "");
    let gate = first.top.path().join("gate");
    let script = "touch \"$0.reached\"; until [ -e \"$0\" ]; do sleep 0.05; done; exec \"$@\"";
    let settings = format!("validation = {{ runner = 'plain', wrap = ['sh', '-c', '{script}', {gate:?}] }}");
    first.set(&settings);
    let second = first.sibling(&settings);

    let mut preparing = Running::start(&mut first.command("controls"));
    wait_until("the first builds", || gate.with_extension("reached").exists());
    let said = second.top.path().join("said");
    let mut waiting = Running::start(second.command("controls").stderr(fs::File::create(&said).unwrap()));
    wait_until("the second says so", || fs::read_to_string(&said).unwrap().contains("ant: waiting for another run"));
    fs::write(gate, "").unwrap();
    assert_eq!((preparing.exit_code(), waiting.exit_code()), (Some(0), Some(0)));
}
