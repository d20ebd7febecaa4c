//! Trying patches, and checking where the ladder stops them.

use serde_json::Value;

use super::tiny::{self, Tiny};

/// A patch, its outcome, and a part of its summary.
pub type Case = (String, &'static str, &'static str);

pub fn edit(path: &str, search: &str, replace: &str) -> String {
    format!("{path}\n<<<<<<< SEARCH\n{search}\n=======\n{replace}\n>>>>>>> REPLACE\n")
}

/// In one workspace, so that each patch meets whatever the one before has left.
pub fn tried(experiment: &Tiny, bug: &str, patches: &[&str]) -> Vec<Value> {
    let mut command = experiment.command(&format!("try {bug} --json --jobs 1"));
    for (n, patch) in patches.iter().enumerate() {
        experiment.write(&format!("{n}.txt"), patch);
        command.arg(experiment.dir.join(format!("{n}.txt")));
    }
    let output = command.output().unwrap();
    tiny::said(&output, 0);
    String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn outcome(receipt: &Value) -> String {
    match receipt["rungs"].as_array().unwrap().last() {
        Some(last) => format!("{} {}", last["rung"].as_str().unwrap(), last["status"].as_str().unwrap()),
        None => receipt["apply_status"].as_str().unwrap().to_owned(),
    }
}

pub fn check(experiment: &Tiny, bug: &str, cases: &[Case]) -> Vec<Value> {
    let receipts = tried(experiment, bug, &cases.iter().map(|case| case.0.as_str()).collect::<Vec<_>>());
    assert_eq!(receipts.len(), cases.len());
    for ((patch, expected, said), receipt) in cases.iter().zip(&receipts) {
        let summary = receipt["failure_summary"].as_str().unwrap();
        assert_eq!(outcome(receipt), *expected, "{patch}\n{summary}");
        assert!(summary.contains(said) && !summary.contains("leaked"), "{patch}\n{summary}");
        assert_eq!(receipt["plausible"], *expected == "full pass");
    }
    receipts
}
