//! The bundled demo from end to end, with real javac and JUnit; then the manual's commands on it.

use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

const ARMS: [&str; 3] = ["vanilla", "ochiai", "diagnostic_advice"];

/// What each trial's script comes to, round by round.
fn scripted(bug: &str, arm: &str) -> &'static str {
    match (bug, arm) {
        ("Demo-1", _) => "trigger fail, correct",
        ("Demo-2", _) => "relevant fail, queued",
        ("Demo-3", "ochiai") => "trigger timeout, queued",
        ("Demo-3", _) => "trigger fail, queued",
        ("Demo-4", "vanilla") => "trigger fail, compile fail, correct",
        ("Demo-4", _) => "trigger fail, compile fail, forbidden",
        ("Demo-5", "ochiai") => "no_patch, rejected, correct",
        ("Demo-5", _) => "no_patch, rejected, trigger fail",
        ("Demo-6", "diagnostic_advice") => "full fail, trigger fail, correct",
        _ => "full fail, trigger fail, full fail",
    }
}

/// Runs a line of the manual in `dir`, and gives what it printed.
fn shell(dir: &Path, line: &str) -> String {
    let binary = Path::new(env!("CARGO_BIN_EXE_patchdeck")).parent().unwrap();
    let path = format!("{}:{}", binary.display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-ec", line]).current_dir(dir).stdin(Stdio::null());
    let output = command.env("PATH", path).env("PATCHDECK_CACHE", dir.join("cache")).output().unwrap();
    assert!(output.status.success(), "{line}\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn check_outcomes(demo: &Path) {
    let mut results = csv::Reader::from_path(demo.join("results.csv")).unwrap();
    let rows: Vec<std::collections::HashMap<String, String>> = results.deserialize().map(Result::unwrap).collect();
    assert!(rows.iter().all(|row| row["origin"] == "scripted"));
    for (bug, arm) in (1..=6).flat_map(|n| ARMS.map(|arm| (format!("Demo-{n}"), arm))) {
        let outcomes = rows.iter().filter(|row| row["bug_id"] == bug && row["arm"] == arm).map(|row| {
            let rungs = [("compile", "compile"), ("trigger", "triggering"), ("relevant", "relevant"), ("full", "full")];
            let statuses = rungs.map(|(rung, column)| format!("{rung} {}", row[&format!("{column}_status")]));
            match statuses.into_iter().find(|status| !status.ends_with("pass")) {
                None => row["correct_review_status"].clone(),
                Some(status) if status.ends_with("skipped") => row["apply_status"].clone(),
                Some(status) => status,
            }
        });
        assert_eq!(outcomes.collect::<Vec<_>>().join(", "), scripted(&bug, arm), "{bug}/{arm}");
    }
    let read = |path| std::fs::read_to_string(demo.join(path)).unwrap();
    let sloppy: Value = serde_json::from_str(&read("receipts/Demo-5/ochiai.s1.a1.r3.json")).unwrap();
    assert_ne!(sloppy["repairs"], json!([]));
    assert!(read("patches/Demo-5/ochiai.s1.a1.r3.diff").contains("\n+            i++;\r\n"));
}

#[test]
fn the_agent_of_its_own_demo_repairs_both_bugs() {
    let dir = tempfile::tempdir().unwrap();
    crate::support::cache::seed(&dir.path().join("cache"));
    shell(dir.path(), "patchdeck demo demo --agent --headless");
    let agents = shell(dir.path(), "patchdeck report demo --table agents --format csv");
    assert!(agents.contains("explorer,2,10,10,4,2 finished,tools"), "{agents}");
    assert!(shell(dir.path(), "patchdeck show demo Demo-4/explorer/1/1").contains("plausible, judged correct"));
}

/// The commands of a page's `sh` blocks that work on the demo, but for those that need a terminal
/// or a model.
fn demo_commands(page: &str) -> Vec<String> {
    let text = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(page)).unwrap().replace("\\\n", " ");
    let blocks = text.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    let lines = blocks.flat_map(str::lines).filter_map(|line| line.split(" #").next()).map(str::trim);
    let is_wanted = |line: &&str| {
        let needs_more = ["patchdeck watch", "patchdeck review", "--model"].iter().any(|part| line.contains(part));
        line.starts_with("patchdeck ") && line.contains("demo") && !needs_more
    };
    lines.filter(is_wanted).map(str::to_owned).collect()
}

/// One test, since the demo is the costliest thing that the suite runs.
#[test]
fn the_demo_gives_each_scripted_outcome_and_the_manual_works_on_it() {
    let top = tempfile::tempdir().unwrap();
    let dir = top.path();
    shell(dir, "patchdeck demo my-demo --headless");
    check_outcomes(&dir.join("my-demo"));
    assert!(shell(dir, "patchdeck verify my-demo").ends_with(": 0 faults\n"));

    let report: Value = serde_json::from_str(&shell(dir, "patchdeck report my-demo --format json")).unwrap();
    assert_eq!(report["model"], "none (scripted replies)");
    let even = ARMS.map(|arm| {
        json!({ "arm": arm, "tried": 6, "plausible": 4, "correct_min": 2, "correct_max": 4, "incorrect": 0,
                "unsure": 0, "not_reviewed": 2, "not_finished": 0 })
    });
    assert_eq!(report["tables"]["arms"]["rows"], json!(even));

    let overfitting = shell(dir, "patchdeck show my-demo Demo-2/vanilla/1/2");
    assert!(overfitting.contains("Counterexample\n  found; "), "{overfitting}");

    for page in ["README.md", "docs/counterexamples.md", "docs/day-1.md", "docs/reports.md", "docs/receipts.md"] {
        let commands = demo_commands(page);
        assert!(!commands.is_empty(), "{page} has no command for the demo");
        commands.iter().for_each(|line| drop(shell(dir, line)));
    }
}
