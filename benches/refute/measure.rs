//! One bug's rows through `import` and `refute`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde::{Deserialize, Serialize};
use serde_json::Value;

const PATCHDECK: &str = env!("CARGO_BIN_EXE_patchdeck");

#[derive(Clone, Serialize, Deserialize)]
pub struct Row {
    pub id: String,
    pub bug_id: String,
    pub tool: String,
    pub patch: String,
    pub source: String,
    pub label: String,
    pub rgt: Option<bool>,
}

/// A row that is plausible here.
#[derive(Serialize, Deserialize)]
pub struct Measured {
    pub row: Row,
    pub found: Option<Found>,
    pub cpu_seconds: f64,
    /// Whether `defects4j test` passes its counterexample on the fix, and fails it on the patch.
    pub holds_on_plain: Option<bool>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Found {
    pub file: String,
    pub test: String,
}

pub fn create_experiment(dir: &Path, first_bug: &str) {
    fs::create_dir_all(dir.join("benchmark")).unwrap();
    if !dir.join("experiment.toml").exists() {
        fs::write(dir.join("experiment.toml"), "[validation]\nfull = 'warm'\n").unwrap();
        fs::write(dir.join("manifest.csv"), format!("bug_id\n{first_bug}\n")).unwrap();
    }
}

/// A patch costs its own search, and an even share of all else that the command spends on the bug.
pub fn bug(dir: &Path, rows: &[Row]) -> Vec<Measured> {
    import(dir, rows);
    let (lines, cpu_seconds) = refute(dir, &rows[0].bug_id);
    let searched = |line: &Value| line["search"]["tried"]["seconds"].as_f64().unwrap_or(0.0);
    let mut searches: Vec<&Value> = lines.iter().collect();
    searches.sort_by_key(|line| line["search"]["tokens_hash"].as_str());
    searches.dedup_by_key(|line| line["search"]["tokens_hash"].clone());
    let share = (cpu_seconds - searches.iter().map(|line| searched(line)).sum::<f64>()) / searches.len() as f64;

    let measure = |row: &Row| {
        let line = lines.iter().find(|line| given_patch(dir, line) == row.patch)?;
        let found = Found::deserialize(&line["search"]["counterexample"]).ok();
        Some(Measured { row: row.clone(), found, cpu_seconds: searched(line) + share, holds_on_plain: None })
    };
    rows.iter().filter_map(measure).collect()
}

/// A bug that does not reproduce gets no receipts, and so leaves its rows out.
fn import(dir: &Path, rows: &[Row]) {
    let file = tempfile::Builder::new().suffix(".jsonl").tempfile().unwrap();
    let lines: Vec<String> = rows.iter().map(|row| serde_json::to_string(row).unwrap()).collect();
    fs::write(&file, lines.join("\n")).unwrap();
    let output =
        Command::new(PATCHDECK).arg("import").arg(dir).arg(file.path()).args(["--jobs", "1"]).output().unwrap();
    if !output.status.success() {
        eprint!("{}", String::from_utf8_lossy(&output.stderr));
    }
}

/// Its lines, and the CPU time of it and all its children.
fn refute(dir: &Path, bug: &str) -> (Vec<Value>, f64) {
    let mut command = Command::new("bash");
    command.args(["-c", "TIMEFORMAT='%U %S'; time \"$@\"", "bash", PATCHDECK, "refute"]).env("LC_ALL", "C");
    let output = command.arg(dir).args([bug, "--jobs", "1", "--json"]).output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    if !output.status.success() {
        eprint!("{said}");
    }
    let cpu_seconds = said.lines().last().unwrap().split(' ').map(|time| time.parse::<f64>().unwrap()).sum();
    let lines = String::from_utf8_lossy(&output.stdout).lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    (lines, cpu_seconds)
}

/// As the row had it.
fn given_patch(dir: &Path, line: &Value) -> String {
    let [bug, arm] = ["bug_id", "arm"].map(|field| line[field].as_str().unwrap());
    let reply = fs::read(dir.join(format!("prompts/{bug}/{arm}.s{}.a1.r1.reply.json", line["sample"]))).unwrap();
    serde_json::from_slice::<Value>(&reply).unwrap()["text"].as_str().unwrap().to_owned()
}
