//! `pause`, `resume`, `stop` and `retry`, on a run whose model is a server on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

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
