//! One `patchdeck try` on all of a bug's patches, timed from outside.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use serde_json::Value;

use crate::Case;

pub struct Run {
    /// Seconds for the checkout and the controls, and the part of them that the warm controls took.
    pub set_up: f64,
    pub warm_controls: f64,
    /// Why the bug fell back to plain.
    pub note: Option<String>,
    pub patches: Vec<Tried>,
}

pub struct Tried {
    pub outcome: String,
    pub summary: String,
    /// From the receipt before it, or from the end of the controls, to its own written receipt.
    pub seconds: f64,
    pub is_warm: bool,
    pub diff: PathBuf,
    pub own_mb: f64,
    pub children_mb: f64,
}

/// The cache is in `scratch`, so a bug's first run there includes its whole set-up.
pub fn run(scratch: &Path, runner: &str, bug: &str, cases: &[Case]) -> Run {
    let dir = tempfile::tempdir_in(scratch).unwrap().keep();
    fs::write(dir.join("experiment.toml"), format!("[validation]\nrunner = '{runner}'\n")).unwrap();
    fs::write(dir.join("manifest.csv"), format!("bug_id\n{bug}\n")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command
        .arg("try")
        .arg(&dir)
        .args([bug, "--json", "--fresh", "--jobs", "1"])
        .env("PATCHDECK_CACHE", scratch.join("cache"));
    for (n, case) in cases.iter().enumerate() {
        let path = dir.join(format!("{n}.diff"));
        fs::write(&path, &case.patch).unwrap();
        command.arg(path);
    }
    let (output, writer) = std::io::pipe().unwrap();
    let mut last = Instant::now();
    let mut child = command.stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
    drop(command);
    let (mut set_up, mut patches, mut said) = (0.0, Vec::new(), String::new());
    for line in BufReader::new(output).lines().map(Result::unwrap) {
        let mut lap = || std::mem::replace(&mut last, Instant::now()).elapsed().as_secs_f64();
        if line.starts_with('{') {
            let seconds = lap();
            patches.push(tried(&dir, &serde_json::from_str(&line).unwrap(), seconds, child.id()));
        } else if line.contains("controls pass") {
            set_up = lap();
        }
        said = line;
    }
    assert!(child.wait().unwrap().success() && patches.len() == cases.len(), "{bug}: {said}");

    let record: Value =
        serde_json::from_slice(&fs::read(dir.join("bugs").join(bug).join("bug.json")).unwrap()).unwrap();
    let rungs = record["controls"].as_array().unwrap().iter().flat_map(|control| control["rungs"].as_array().unwrap());
    let warm_controls =
        rungs.filter(|rung| rung["runner"] == "warm").map(|rung| rung["millis"].as_f64().unwrap() / 1e3).sum();
    Run { set_up, warm_controls, note: record["runner_note"].as_str().map(String::from), patches }
}

fn tried(dir: &Path, receipt: &Value, seconds: f64, pid: u32) -> Tried {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let rungs = receipt["rungs"].as_array().unwrap();
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let children: String =
        threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    Tried {
        outcome: rungs.last().map_or(text(&receipt["apply_status"]), |last| {
            format!("{} {}", text(&last["rung"]), text(&last["status"]))
        }),
        summary: text(&receipt["failure_summary"]),
        seconds,
        is_warm: rungs.first().is_some_and(|first| first["runner"] == "warm"),
        diff: dir.join(text(&receipt["patch_file"])),
        own_mb: resident_mb(&pid.to_string()),
        children_mb: children.split_whitespace().map(resident_mb).sum(),
    }
}

fn resident_mb(pid: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default();
    let kib =
        status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse::<f64>().ok());
    kib.unwrap_or_default() * 1024.0 / 1e6
}
