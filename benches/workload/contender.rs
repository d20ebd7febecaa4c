//! The ways to judge a file of patches. Each starts from nothing.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cost::Cost;
use crate::defects4j::Checkout;

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub bug_id: String,
    pub tool: String,
    pub patch: String,
    pub compiles: bool,
    pub plausible: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contender {
    Script,
    Plain,
    Default,
    FullWarm,
}

#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub cost: Cost,
    /// How many seconds the runs of the whole `defects4j test` took, added up.
    pub in_real_suites: f64,
    /// One for each row.
    pub outcomes: Vec<Outcome>,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub compiles: bool,
    pub plausible: bool,
    /// What a script's user would have to look at.
    pub failing_tests: Vec<String>,
}

impl Contender {
    pub const ALL: [Self; 4] = [Self::Script, Self::Plain, Self::Default, Self::FullWarm];

    pub fn name(self) -> &'static str {
        match self {
            Self::Script => "script",
            Self::Plain => "plain",
            Self::Default => "default",
            Self::FullWarm => "full-warm",
        }
    }

    /// The script takes the rows of one bug only.
    pub fn judge(self, rows: &[Row]) -> Measured {
        let scratch = tempfile::tempdir().unwrap();
        match self {
            Self::Script => by_script(rows),
            Self::Plain => by_import(scratch.path(), "runner = 'plain'", rows),
            Self::Default => by_import(scratch.path(), "", rows),
            Self::FullWarm => by_import(scratch.path(), "full = 'warm'", rows),
        }
    }
}

fn by_script(rows: &[Row]) -> Measured {
    let mut in_real_suites = 0.0;
    let (cost, outcomes) = Cost::of(|| {
        let checkout = Checkout::new(&rows[0].bug_id, 'b');
        assert!(checkout.compiles(), "{} does not compile", rows[0].bug_id);
        let triggers = checkout.triggers();
        let mut judge = || {
            let compiles = checkout.compiles();
            let survives = compiles && triggers.iter().all(|trigger| checkout.passes(trigger));
            let (cost, failing) = Cost::of(|| survives.then(|| checkout.failing_tests()).flatten());
            in_real_suites += cost.clock;
            let plausible = failing.as_ref().is_some_and(Vec::is_empty);
            Outcome { compiles, plausible, failing_tests: failing.unwrap_or_default() }
        };
        rows.iter().map(|row| checkout.with_patch(row.patch.as_bytes(), &mut judge)).collect()
    });
    Measured { cost, in_real_suites, outcomes }
}

fn by_import(scratch: &Path, validation: &str, rows: &[Row]) -> Measured {
    let lines: Vec<String> = rows.iter().map(|row| serde_json::to_string(row).unwrap()).collect();
    fs::write(scratch.join("patches.jsonl"), lines.join("\n")).unwrap();
    let mut command = patchdeck_in(scratch, validation, &rows[0].bug_id);
    command.args(["import", "experiment", "patches.jsonl"]);
    let (cost, output) = Cost::of(|| command.output().unwrap());
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));

    let experiment = scratch.join("experiment");
    let receipts: Vec<Value> = json_files(&experiment.join("receipts"));
    let outcome = |row: &Row| {
        let receipt = receipts.iter().find(|it| it["bug_id"] == *row.bug_id && it["arm"] == *row.tool).unwrap();
        let compiles = receipt["compile_status"] != "fail";
        Outcome { compiles, plausible: receipt["plausible"] == true, failing_tests: Vec::new() }
    };
    let bugs = json_files(&experiment.join("bugs"));
    let controls = bugs.iter().filter_map(|bug| bug["controls"].as_array()).flatten();
    let in_real_suites = receipts.iter().chain(controls).map(seconds_in_real_suite).sum();
    Measured { cost, in_real_suites, outcomes: rows.iter().map(outcome).collect() }
}

/// patchdeck with an empty cache, beside a new `experiment` of one bug.
pub fn patchdeck_in(scratch: &Path, validation: &str, bug: &str) -> Command {
    let experiment = scratch.join("experiment");
    fs::create_dir(&experiment).unwrap();
    fs::write(experiment.join("experiment.toml"), format!("[validation]\n{validation}\n")).unwrap();
    fs::write(experiment.join("manifest.csv"), format!("bug_id\n{bug}\n")).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
    command.current_dir(scratch).env("PATCHDECK_CACHE", scratch.join("cache"));
    command
}

pub fn json_files(dir: &Path) -> Vec<Value> {
    let files = walkdir::WalkDir::new(dir).into_iter().flatten().map(walkdir::DirEntry::into_path);
    let files = files.filter(|path| path.extension().is_some_and(|ending| ending == "json"));
    files.map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap()).collect()
}

/// Of a receipt or a control. A full rung that was taken over cost nothing.
fn seconds_in_real_suite(climb: &Value) -> f64 {
    let is_own = climb["duplicate_of"].is_null() && climb["same_bytecode_as"].is_null();
    let rungs = climb["rungs"].as_array().into_iter().flatten();
    let real = rungs.filter(|rung| is_own && rung["rung"] == "full" && rung["runner"] == "plain");
    real.map(|rung| rung["millis"].as_f64().unwrap() / 1e3).sum()
}
