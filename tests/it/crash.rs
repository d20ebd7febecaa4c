//! `kill -9` at random moments. `PATCHDECK_TEST_KILLS` sets how many, and `PATCHDECK_TEST_SEED` which.

#![cfg(target_os = "linux")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde_json::Value;

use crate::support::model::{ModelServer, Response};
use crate::support::tiny::{Running, Tiny, bug_of, files, reply, wait_until};

/// What must not depend on how often a run was killed.
const OUTCOME: &str = "bug_id arm sample attempt round seed prompt_hash patch_hash input_tokens apply_status \
                       compile_status triggering_status relevant_status full_status failure_summary plausible";

fn outcomes(tiny: &Tiny) -> Vec<Vec<Value>> {
    tiny.receipts()
        .iter()
        .map(|receipt| OUTCOME.split_whitespace().map(|field| receipt[field].clone()).collect())
        .collect()
}

/// The replies and receipts, which are written once. On the way, sees that no file is torn.
fn saved(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut found = BTreeMap::new();
    for path in files(dir) {
        let (name, bytes) = (path.to_string_lossy(), fs::read(&path).unwrap());
        if name.ends_with(".json") {
            serde_json::from_slice::<Value>(&bytes).expect(&name);
        } else if name.ends_with(".jsonl") {
            assert!(
                bytes.split_inclusive(|&byte| byte == b'\n').all(|line| serde_json::from_slice::<Value>(line).is_ok()),
                "{name}"
            );
        } else if name.ends_with("results.csv") {
            assert!(bytes.ends_with(b"\n") && csv::Reader::from_reader(&bytes[..]).records().all(|row| row.is_ok()));
        }
        if name.ends_with(".reply.json") || name.contains("/receipts/") && name.ends_with(".json") {
            found.insert(path, bytes);
        }
    }
    found
}

fn events(dir: &Path) -> usize {
    files(&dir.join("events")).iter().map(|log| fs::read_to_string(log).unwrap().lines().count()).sum()
}

/// The processes that work in `top`, or name it.
fn processes_in(top: &Path) -> Vec<String> {
    let mark = top.file_name().unwrap().to_str().unwrap();
    let describe = |process: fs::DirEntry| {
        let (command, cwd) =
            (fs::read(process.path().join("cmdline")).ok()?, fs::read_link(process.path().join("cwd")).ok()?);
        Some(format!("{} in {}", String::from_utf8_lossy(&command), cwd.display()))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(describe).filter(|process| process.contains(mark)).collect()
}

/// Two bugs whose rounds stop at each kind of rung, and a server that notes each call for a reply that is saved.
fn experiment(tiny: Tiny, repeats: &Arc<Mutex<Vec<String>>>) -> (Tiny, ModelServer) {
    let (dir, repeats) = (tiny.dir.clone(), Arc::clone(repeats));
    let server = ModelServer::start(move |request| {
        let (bug, seed) = (bug_of(request.messages()[0]), &request.body["seed"]);
        let replies = files(&dir.join("prompts").join(bug))
            .into_iter()
            .filter(|path| path.to_string_lossy().ends_with(".reply.json"));
        let mut replies = replies.map(|path| serde_json::from_slice::<Value>(&fs::read(path).unwrap()).unwrap());
        if replies.any(|reply| reply["seed"] == *seed) {
            repeats.lock().unwrap().push(format!("{bug}, round {}", request.round()));
        }
        let text = match (bug, request.round()) {
            (_, 1) => reply(bug, &format!("return {seed};")),
            (_, 2) => reply(bug, "return nothing;"),
            ("ant", 3) => "I give up.".to_owned(),
            ("bee", 3) if seed.as_u64().unwrap() % 2 == 0 => reply(bug, "System.exit(0); return 1;"),
            ("bee", 3) => reply(bug, "while (true) { }"),
            _ => reply(bug, "return 1;"),
        };
        Response::Slow(text, Duration::from_millis(15))
    });
    tiny.set(&format!("samples = 2\nvalidation.min_timeout = 1\n{}seed = 1", server.settings("openai")));
    (tiny, server)
}

#[test]
fn kills_lose_nothing_repeat_no_saved_call_and_leave_no_process() {
    let number = |name, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (wanted, seed) = (number("PATCHDECK_TEST_KILLS", 5), number("PATCHDECK_TEST_SEED", fastrand::u64(..)));
    println!("PATCHDECK_TEST_SEED={seed}");
    let (mut random, repeats) = (fastrand::Rng::with_seed(seed), Arc::default());

    let (unbroken, _server) = experiment(Tiny::new(2, ""), &repeats);
    let began = Instant::now();
    unbroken.expect("run --jobs 2", 0);
    let (longest_wait, expected) = (Duration::from_secs(15).min(began.elapsed() / 5), outcomes(&unbroken));
    assert_eq!(expected.len(), 16);

    let mut kills = 0;
    while kills < wanted {
        let (tiny, _server) = experiment(Tiny::new(2, "").with_own_cache(), &repeats);
        let mut before = BTreeMap::new();
        loop {
            let mut engine = Running::start(&mut tiny.command("run --jobs 2"));
            // A few events on, whatever the machine's speed, and then anything from no time to a good while.
            let due = events(&tiny.dir) + if kills < wanted { random.usize(..10) } else { 1_000_000 };
            let mut has_ended = || engine.0.try_wait().unwrap().is_some();
            wait_until("the events have come", || events(&tiny.dir) >= due || has_ended());
            let moment = Instant::now() + longest_wait.mul_f64(random.f64().powi(3));
            wait_until("the kill is due", || Instant::now() >= moment || events(&tiny.dir) > due + 8 || has_ended());
            engine.0.kill().unwrap();
            let code = engine.exit_code();
            wait_until("no process is left", || processes_in(tiny.top.path()).is_empty());
            let after = saved(&tiny.dir);
            assert!(
                before.iter().all(|(path, bytes)| after.get(path) == Some(bytes)),
                "a saved file was lost or changed"
            );
            before = after;
            match code {
                None => kills += 1,
                Some(code) => break assert_eq!(code, 0),
            }
            println!("kill {kills}, with {} replies and receipts saved", before.len());
        }
        assert_eq!(outcomes(&tiny), expected);
        tiny.expect("verify", 0);
        assert_eq!(csv::Reader::from_path(tiny.dir.join("results.csv")).unwrap().records().count(), expected.len());
        assert_eq!(*repeats.lock().unwrap(), Vec::<String>::new());
    }
}
