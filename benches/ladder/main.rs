//! The two runners side by side on real Defects4J. `docs/performance.md` has the method.
//!
//!     cargo bench --bench ladder -- FILE [agreement] [own] [speed] [flat] [run_test] [BUG...]
//!
//! FILE is JSON Lines with `bug_id`, `patch`, and the `rung` and `status` at which the patch stops.
//! With no part named, all five run; with no bug named, all of the file's.

mod by_hand;
#[path = "../support/defects4j.rs"]
mod defects4j;
mod own;
mod run_test;
#[path = "../support/script.rs"]
mod script;
mod tried;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use serde::Deserialize;
use tried::{Run, Tried};

#[derive(Clone, Deserialize)]
struct Case {
    bug_id: String,
    patch: String,
    rung: String,
    status: String,
}

impl Case {
    fn outcome(&self) -> String {
        format!("{} {}", self.rung.replace("triggering", "trigger"), self.status)
    }

    fn is_rejected_early(&self) -> bool {
        ["compile fail", "trigger fail"].contains(&self.outcome().as_str())
    }
}

fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    if values.is_empty() { f64::NAN } else { (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0 }
}

fn main() -> ExitCode {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let Some((file, rest)) = words.split_first() else {
        eprintln!("usage: cargo bench --bench ladder -- FILE [agreement] [own] [speed] [flat] [run_test] [BUG...]");
        return ExitCode::from(2);
    };
    let (bugs, parts): (Vec<&String>, Vec<&String>) = rest.iter().partition(|word| word.contains('-'));
    let wants = |part: &str| parts.is_empty() || parts.iter().any(|named| *named == part);
    let mut cases: BTreeMap<String, Vec<Case>> = BTreeMap::new();
    for line in fs::read_to_string(file).expect("the file is readable").lines() {
        let case: Case = serde_json::from_str(line).expect("each line is a case");
        if (bugs.is_empty() || bugs.contains(&&case.bug_id))
            && (wants("agreement") || wants("run_test") || case.is_rejected_early())
        {
            cases.entry(case.bug_id.clone()).or_default().push(case);
        }
    }
    let is_part = |word: &str| ["agreement", "own", "speed", "flat", "run_test"].contains(&word);
    if let Some(word) = rest.iter().find(|word| !is_part(word) && !cases.contains_key(*word)) {
        eprintln!("{word} is neither a part of the benchmark nor a bug with patches for it in {file}");
        return ExitCode::from(2);
    }

    let scratch = tempfile::tempdir().expect("a temporary folder");
    let mut differences = 0;
    if wants("agreement") || wants("speed") {
        differences = compare(scratch.path(), &cases, wants("agreement"), wants("speed"));
    }
    if wants("own") {
        println!("\nOur own patches");
        let own = own::cases();
        let runs = ["warm", "plain"].map(|runner| tried::run(scratch.path(), runner, own::BUG, &own));
        differences += disagreements(&own, &runs[0], Some(&runs[1]));
        println!(
            "{} patches, {} on the warm runner",
            own.len(),
            runs[0].patches.iter().filter(|tried| tried.is_warm).count()
        );
    }
    if wants("flat") {
        flat(scratch.path());
    }
    if wants("run_test") {
        time_run_test(scratch.path(), &cases);
    }
    println!("\n{differences} differences in outcome or summary");
    ExitCode::from(u8::from(differences > 0))
}

fn compare(scratch: &Path, cases: &BTreeMap<String, Vec<Case>>, with_plain: bool, with_baseline: bool) -> usize {
    let (mut differences, mut fell_back) = (0, Vec::new());
    // For each early rejection: our seconds, those of Defects4J by hand, and whether it ran warm.
    let mut early: Vec<(f64, f64, bool)> = Vec::new();
    let [mut set_up, mut warm_set_up, mut on_warm, mut on_plain] = [0.0; 4];
    println!(
        "{:<10} {:>7} {:>9} {:>10} {:>11} {:>7}",
        "bug", "patches", "set-up s", "early: ms", "by hand: ms", "ratio"
    );
    for (bug, cases) in cases {
        let warm = tried::run(scratch, "warm", bug, cases);
        let rejected: Vec<(&Case, &Tried)> =
            cases.iter().zip(&warm.patches).filter(|(case, _)| case.is_rejected_early()).collect();
        let from = early.len();
        if with_baseline {
            let by_hand = by_hand::seconds(bug, rejected.iter().map(|(_, tried)| tried.diff.as_path()));
            early.extend(rejected.iter().zip(by_hand).map(|((_, tried), slow)| (tried.seconds, slow, tried.is_warm)));
        }
        let [ours, theirs] =
            [median(early[from..].iter().map(|row| row.0)), median(early[from..].iter().map(|row| row.1))];
        println!(
            "{bug:<10} {:>7} {:>9.1} {:>10.0} {:>11.0} {:>6.1}×",
            cases.len(),
            warm.set_up,
            ours * 1e3,
            theirs * 1e3,
            theirs / ours
        );

        let plain = with_plain.then(|| tried::run(scratch, "plain", bug, cases));
        differences += disagreements(cases, &warm, plain.as_ref());
        fell_back.extend(warm.note.iter().map(|note| format!("{bug}: {note}")));
        (set_up, warm_set_up) = (set_up + warm.set_up, warm_set_up + warm.warm_controls);
        on_warm += warm.patches.iter().map(|tried| tried.seconds).sum::<f64>();
        on_plain += plain.iter().flat_map(|run| &run.patches).map(|tried| tried.seconds).sum::<f64>();
    }
    for (what, keep_plain) in
        [("all bugs", true), ("bugs on the warm runner", false)].into_iter().filter(|_| with_baseline)
    {
        let rows = || early.iter().filter(|row| keep_plain || row.2);
        let (ours, theirs) = (median(rows().map(|row| row.0)), median(rows().map(|row| row.1)));
        println!(
            "Rejected at compile or trigger, {what}: {} patches, median {:.0} ms against {:.0} ms by hand: {:.0}×",
            rows().count(),
            ours * 1e3,
            theirs * 1e3,
            theirs / ours
        );
    }
    if with_plain {
        let (warm, plain) = (set_up + on_warm, set_up - warm_set_up + on_plain);
        println!(
            "The whole file with set-up: warm {warm:.0} s ({set_up:.0} s of it set-up), plain {plain:.0} s: {:.2}×",
            plain / warm
        );
    }
    println!("{} of {} bugs fell back to plain", fell_back.len(), cases.len());
    fell_back.iter().for_each(|line| println!("  {line}"));
    differences
}

/// Prints and counts the patches on which the file and the runners do not all agree.
fn disagreements(cases: &[Case], warm: &Run, plain: Option<&Run>) -> usize {
    let mut count = 0;
    for (n, case) in cases.iter().enumerate() {
        let (warm, plain) = (&warm.patches[n], &plain.unwrap_or(warm).patches[n]);
        if warm.outcome != case.outcome() || plain.outcome != case.outcome() || warm.summary != plain.summary {
            count += 1;
            println!(
                "  {} patch {}: expected {}, warm {}, plain {}",
                case.bug_id,
                n + 1,
                case.outcome(),
                warm.outcome,
                plain.outcome
            );
            println!("--- warm\n{}\n--- plain\n{}", warm.summary, plain.summary);
        }
    }
    count
}

fn time_run_test(scratch: &Path, cases: &BTreeMap<String, Vec<Case>>) {
    println!("\nrun_test on the triggers\n{:<10} {:>7} {:>9}", "bug", "calls", "median ms");
    let mut all = Vec::new();
    for (bug, cases) in cases {
        let millis = run_test::millis(scratch, bug, cases);
        println!("{bug:<10} {:>7} {:>9.0}", millis.len(), median(millis.clone()));
        all.extend(millis);
    }
    println!("{:<10} {:>7} {:>9.0}", "all", all.len(), median(all.clone()));
}

fn flat(scratch: &Path) {
    let cases = own::different_patches(1000);
    let run = tried::run(scratch, "warm", own::BUG, &cases);
    assert_eq!(disagreements(&cases, &run, None), 0);
    println!(
        "\n1,000 different patches on {}\n{:<10} {:>9} {:>13} {:>7}",
        own::BUG,
        "patches",
        "median ms",
        "patchdeck MB",
        "JVM MB"
    );
    for (n, hundred) in run.patches.chunks(100).enumerate() {
        let most = |of: fn(&Tried) -> f64| hundred.iter().map(of).fold(0.0, f64::max);
        let (span, ms) =
            (format!("{}-{}", n * 100 + 1, n * 100 + 100), median(hundred.iter().map(|tried| tried.seconds * 1e3)));
        println!("{span:<10} {ms:>9.1} {:>13.0} {:>7.0}", most(|tried| tried.own_mb), most(|tried| tried.children_mb));
    }
}
