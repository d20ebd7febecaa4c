//! The cockpit on large folders: the real binary in a 160×48 pseudo-terminal, on Linux.
//!
//! `cargo bench --bench cockpit [-- BUGS...]`. Each bug has 3 arms × 5 rounds; the default is 854 and 8540 bugs.

#[path = "../tests/it/support/pty.rs"]
mod pty;

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use pty::Pty;
use serde_json::{Value, json};

const ARMS: [&str; 3] = ["vanilla", "ochiai", "diagnostic_advice"];
/// So many bugs, from the first, also have prompts, patches and sources. The keys move among them.
const DETAILED: usize = 100;
const FILE: &str = "src/main/java/org/example/Numbers.java";

fn write(dir: &Path, name: &str, text: impl ToString) {
    let path = dir.join(name);
    let staged = dir.join(".staged");
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&staged, text.to_string()).unwrap();
    fs::rename(staged, path).unwrap();
}

fn key(bug: usize, arm: &str, round: usize) -> Value {
    json!({ "bug_id": format!("Lang-{bug}"), "arm": arm, "sample": 1, "attempt": 1, "round": round })
}

/// 10 lines a method, and different for each bug, so that no colours can be reused.
fn source(bug: usize, methods: usize) -> String {
    let method = |n: usize| {
        format!(
            "    /** Reads number {n} of bug {bug}. */\n    static long read{n}(String text, int radix) {{\n        \
             int digits = text.length() - {n};\n        if (digits > 8) {{\n            \
             throw new NumberFormatException(\"too long: \" + text);\n        }}\n        \
             return Long.parseLong(text.substring({bug}), radix);\n    }}\n\n\n"
        )
    };
    format!("class Numbers{bug} {{\n{}}}\n", (0..methods).map(method).collect::<String>())
}

fn details(dir: &Path, bug: usize, stem: &str, round: usize) {
    let before = source(bug, 150);
    let after = before.replace("length() - 75;", &format!("length() - {round};"));
    let name = |side| format!("{side}/{FILE}");
    let diff = similar::TextDiff::from_lines(&before, &after).unified_diff().header(&name("a"), &name("b")).to_string();
    let prompt = json!([{ "role": "user", "content": format!("Fix this.\n```java\n{}```\n", source(bug, 80)) }]);
    write(dir, &format!("bugs/Lang-{bug}/originals/{FILE}"), before);
    write(dir, &format!("patches/Lang-{bug}/{stem}.diff"), format!("diff --git {} {}\n{diff}", name("a"), name("b")));
    write(dir, &format!("prompts/Lang-{bug}/{stem}.prompt.json"), prompt);
}

/// A receipt, and the events that an engine logs with it. One trial in five ends plausible.
fn commit(dir: &Path, events: &mut impl Write, bug: usize, arm: &str, round: usize) {
    let stem = format!("{arm}.s1.a1.r{round}");
    let hash = format!("{:064x}", bug * 1000 + arm.len() * 10 + round);
    let plausible = round == 5 && (bug + arm.len()).is_multiple_of(5);
    let [trigger, later] = if plausible { ["pass"; 2] } else { ["fail", "skipped"] };
    let file = |top: &str, end: &str| format!("{top}/Lang-{bug}/{stem}.{end}");
    let rung = |rung: &str, status: &str| {
        json!({ "rung": rung, "status": status, "runner": "warm", "millis": 40, "tests_run": 1, "tests_failed": 1,
                "log_file": file("logs", "trigger.log") })
    };
    let section = json!({ "name": "code_context", "source": "what the triggers run", "bytes": 30000, "oracle": false });
    let mut receipt = key(bug, arm, round);
    for fields in [
        json!({ "format": 1, "origin": "model", "model": "bench", "temperature": 0.8, "seed": 1,
                "prompt_file": file("prompts", "prompt.json"), "reply_file": file("prompts", "reply.json"),
                "patch_file": file("patches", "diff"), "prompt_hash": hash, "reply_hash": hash, "patch_hash": hash,
                "result_hash": hash, "tokens_hash": hash, "input_tokens": 9000, "output_tokens": 300, "cost_usd": 0.02 }),
        json!({ "changed_files": [FILE], "changed_lines": 2, "apply_status": "applied", "compile_status": "pass",
                "triggering_status": trigger, "relevant_status": later, "full_status": later, "plausible": plausible,
                "correct_review_status": if plausible { "queued" } else { "not_applicable" },
                "failure_summary": format!("Round {round} of Lang-{bug}\n{}", "at Numbers.read(Numbers.java:754)\n".repeat(20)),
                "rationale": "The count of digits was off by one. ".repeat(12), "repairs": [] }),
        json!({ "rungs": [rung("compile", "pass"), rung("trigger", trigger)], "environment_failures": [],
                "fault_location": "none", "prompt_sections": [section, section, section, section], "dropped_rounds": 0,
                "times": { "model_ms": 9000, "apply_ms": 1, "ladder_ms": 80 },
                "versions": { "patchdeck": "0.1.0", "jdk": "11" }, "finished_at": Timestamp::now() }),
    ] {
        receipt.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    }
    if bug <= DETAILED {
        details(dir, bug, &stem, round);
    }
    write(dir, &file("receipts", "json"), format!("{receipt:#}"));
    let at = Timestamp::now();
    let key = key(bug, arm, round);
    let event = |event| json!({ "at": at, "event": event, "call": stem, "key": key, "tokens": 9300, "dollars": 0.02 });
    let committed = json!({ "at": at, "event": "committed", "key": key });
    events.write_all(format!("{}\n{}\n{committed}\n", event("reserved"), event("spent")).as_bytes()).unwrap();
}

/// Forty more bugs are planned, for the live part. They come first, so that they are on screen.
fn generate(dir: &Path, bugs: usize) -> File {
    let ids: Vec<_> = (bugs + 1..=bugs + 40).chain(1..=bugs).map(|bug| format!("Lang-{bug}")).collect();
    let settings = json!({ "model": { "provider": "openai", "name": "bench" } });
    write(dir, "settings.json", json!({ "format": 1, "settings": settings, "templates": {}, "bugs": ids }));
    write(dir, "events/bench.jsonl", "");
    let mut events = File::options().append(true).open(dir.join("events/bench.jsonl")).unwrap();
    for bug in 1..=bugs {
        ARMS.iter().for_each(|arm| (1..=5).for_each(|round| commit(dir, &mut events, bug, arm, round)));
    }
    events
}

fn millis(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

fn spread(mut values: Vec<f64>) -> String {
    values.sort_by(f64::total_cmp);
    let at = |share: f64| values[((values.len() as f64 * share).ceil() as usize).max(1) - 1];
    format!("median {:.1} ms, p99 {:.1} ms, worst {:.1} ms ({} times)", at(0.5), at(0.99), at(1.0), values.len())
}

fn drain(pty: &mut Pty, time: Duration) {
    let end = Instant::now() + time;
    while Instant::now() < end {
        pty.read(end.saturating_duration_since(Instant::now()));
    }
}

/// Of all its threads.
fn cpu_seconds(pty: &Pty) -> f64 {
    let threads = fs::read_dir(format!("/proc/{}/task", pty.id())).unwrap().flatten();
    let nanos = |stat: String| stat.split(' ').next().unwrap().parse::<f64>().unwrap();
    threads.map(|thread| nanos(fs::read_to_string(thread.path().join("schedstat")).unwrap())).sum::<f64>() / 1e9
}

fn peak_megabytes(pty: &Pty) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", pty.id())).unwrap();
    let line = status.lines().find(|line| line.starts_with("VmHWM")).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

fn open(dir: &Path, bugs: usize) -> Pty {
    let mut first = Vec::new();
    let mut loaded = Vec::new();
    let mut last = None;
    for _ in 0..5 {
        drop(last.take());
        let began = Instant::now();
        let mut pty = Pty::start(Command::new(env!("CARGO_BIN_EXE_patchdeck")).arg("watch").arg(dir), 160, 48);
        pty.wait_for("q detach");
        first.push(millis(began));
        pty.wait_for(&format!("stopped   {}/{} trials", bugs * 3, (bugs + 40) * 3));
        loaded.push(millis(began));
        last = Some(pty);
    }
    println!("  first frame    {}\n  all loaded     {}", spread(first), spread(loaded));
    last.unwrap()
}

/// Down and up the manifest at 30 keys a second, as a held key repeats, while each bug's panes load.
fn keys(pty: &mut Pty) {
    pty.press(&"j".repeat(40));
    pty.wait_for("▸Lang-1 ");
    let mut frames = Vec::new();
    let mut panes = Vec::new();
    let down_and_up = (2..=DETAILED).map(|bug| ("j", bug)).chain((1..DETAILED).rev().map(|bug| ("k", bug)));
    for (key, bug) in down_and_up.cycle().take(600) {
        let began = Instant::now();
        pty.press(key);
        pty.wait_for(&format!("▸Lang-{bug} "));
        frames.push(millis(began));
        pty.wait_for(&format!("Round 5 of Lang-{bug} "));
        panes.push(millis(began));
        drain(pty, Duration::from_millis(33).saturating_sub(began.elapsed()));
    }
    println!("  key to frame   {}\n  key to panes   {}", spread(frames), spread(panes));
}

fn idle(pty: &mut Pty) {
    drain(pty, Duration::from_secs(4));
    let bytes = pty.output.len();
    let cpu = cpu_seconds(pty);
    drain(pty, Duration::from_secs(10));
    let bytes = pty.output.len() - bytes;
    let percent = (cpu_seconds(pty) - cpu) * 10.0;
    println!("  idle for 10 s  {bytes} bytes written, {percent:.2}% of a core");
}

/// Plays an engine that streams a reply in ten heartbeats a second, and commits a round each second.
fn live(pty: &mut Pty, dir: &Path, events: &mut File, bugs: usize) {
    pty.press("gf");
    drain(pty, Duration::from_secs(1));
    let began = Instant::now();
    let started_at = Timestamp::now();
    let bytes = pty.output.len();
    let mut delays = Vec::new();
    for (bug, round) in (bugs + 1..=bugs + 6).flat_map(|bug| (1..=5).map(move |round| (bug, round))) {
        details(dir, bug, &format!("vanilla.s1.a1.r{round}"), round);
        for beat in 1..=10 {
            let reply: String = source(bug + round, 4).split_inclusive('\n').take(4 * beat).collect();
            let work = json!({ "bug_id": format!("Lang-{bug}"), "round": key(bug, "vanilla", round),
                               "stage": { "stage": "calling" }, "reply": reply, "rungs": [] });
            let heartbeat = json!({ "engine": "bench", "host": "bench", "serves": true, "runs_manifest": true,
                                    "started_at": started_at, "at": Timestamp::now(), "state": "running", "work": [work] });
            write(dir, ".live/engines/bench.json", heartbeat);
            drain(pty, Duration::from_millis(100));
        }
        commit(dir, events, bug, "vanilla", round);
        let committed = Instant::now();
        pty.wait_until("the receipt", |pty| {
            let text = pty.text();
            let mut rows = text.lines().filter_map(|line| line.split('│').nth(1));
            rows.any(|row| row.contains(&format!("Lang-{bug} ")) && row.matches(['✗', '✔']).count() == round)
        });
        delays.push(millis(committed));
    }
    let rate = (pty.output.len() - bytes) as f64 / 1000.0 / began.elapsed().as_secs_f64();
    println!("  new receipt    {}\n  live           {rate:.1} KB/s written", spread(delays));
}

fn main() {
    let sizes: Vec<usize> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    for bugs in if sizes.is_empty() { vec![854, 8540] } else { sizes } {
        assert!(bugs >= DETAILED, "the benchmark needs at least {DETAILED} bugs");
        let dir = tempfile::tempdir().unwrap();
        let mut events = generate(dir.path(), bugs);
        println!("{} receipts", bugs * 15);
        let mut pty = open(dir.path(), bugs);
        keys(&mut pty);
        idle(&mut pty);
        live(&mut pty, dir.path(), &mut events, bugs);
        println!("  peak memory    {:.0} MB", peak_megabytes(&pty));
    }
}
