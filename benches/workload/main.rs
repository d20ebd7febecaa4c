//! Whole runs on real Defects4J, against a lab's own script. `docs/performance.md` has the method.
//!
//!     cargo bench --bench workload -- FILE [script] [plain] [default] [full-warm] [BUG...] [sum] [all]
//!     cargo bench --bench workload -- set-up BUG...
//!     cargo bench --bench workload -- memory ARGUMENTS OF PATCHDECK...
//!
//! FILE is JSON Lines with `bug_id`, `tool`, `patch`, `compiles` and `plausible`. `sum` adds up the bugs' runs, and
//! `all` is every bug in one run. With no contender named, all four run; with no bug named, each of the file's and those two.
//!
//! The script alone takes over an hour, so each result is kept in `target/tmp/workload`, and a later run takes it from
//! there. Delete that folder to measure afresh.

mod contender;
mod cost;
#[path = "../support/defects4j.rs"]
mod defects4j;
mod memory;
#[path = "../support/script.rs"]
mod script;
mod set_up;
mod suite;

use std::path::Path;
use std::process::ExitCode;
use std::{env, fs};

use contender::{Contender, Measured, Row};

const SUM: &str = "sum";
const ALL: &str = "all";

fn main() -> ExitCode {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    match words.split_first() {
        Some((first, bugs)) if first == "set-up" => set_up::compare(bugs),
        Some((first, arguments)) if first == "memory" => return memory::watch(arguments),
        Some((file, choices)) => return compare(&read_rows(file), choices),
        None => eprintln!("name a file of patches, `set-up` or `memory`; docs/performance.md has examples"),
    }
    ExitCode::SUCCESS
}

fn read_rows(file: &str) -> Vec<Row> {
    let lines = fs::read_to_string(file).expect("the file is readable");
    lines.lines().map(|line| serde_json::from_str(line).expect("each line is a row")).collect()
}

fn compare(rows: &[Row], choices: &[String]) -> ExitCode {
    let mut bugs: Vec<&str> = rows.iter().map(|row| row.bug_id.as_str()).collect();
    bugs.dedup();
    bugs.extend([SUM, ALL]);

    let mut differences = 0;
    println!("{:<12} {:<10} {:>8} {:>8} {:>9} {:>8} {:>8}", "bug", "", "clock s", "CPU s", "suites s", "clock", "CPU");
    for bug in chosen(&bugs, |bug| bug, choices) {
        let own_rows = rows_of(rows, bug);
        let script = measure(Contender::Script, rows, bug);
        for contender in chosen(&Contender::ALL, Contender::name, choices) {
            let measured = measure(contender, rows, bug);
            print_line(bug, contender, &measured, &script);
            differences += print_differences(&own_rows, &measured);
        }
    }
    println!("{differences} outcomes differ from the file's");
    ExitCode::from(u8::from(differences > 0))
}

/// Those that are named, or all if none is.
fn chosen<'a, T: Copy>(all: &[T], name: impl Fn(T) -> &'a str, choices: &[String]) -> Vec<T> {
    let named: Vec<T> = all.iter().copied().filter(|&it| choices.iter().any(|choice| choice == name(it))).collect();
    if named.is_empty() { all.to_vec() } else { named }
}

fn rows_of(rows: &[Row], bug: &str) -> Vec<Row> {
    rows.iter().filter(|row| [SUM, ALL].contains(&bug) || row.bug_id == bug).cloned().collect()
}

fn measure(contender: Contender, rows: &[Row], bug: &str) -> Measured {
    if bug == SUM || (contender == Contender::Script && bug == ALL) {
        let each = rows.chunk_by(|a, b| a.bug_id == b.bug_id).map(|own| measure(contender, own, &own[0].bug_id));
        return one_after_another(each.collect());
    }
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("workload");
    let path = dir.join(format!("{}.{bug}.json", contender.name()));
    if let Ok(kept) = fs::read(&path) {
        return serde_json::from_slice(&kept).unwrap();
    }
    let measured = contender.judge(&rows_of(rows, bug));
    fs::create_dir_all(dir).unwrap();
    fs::write(path, serde_json::to_vec(&measured).unwrap()).unwrap();
    measured
}

fn one_after_another(runs: Vec<Measured>) -> Measured {
    Measured {
        cost: runs.iter().map(|run| run.cost).sum(),
        in_real_suites: runs.iter().map(|run| run.in_real_suites).sum(),
        outcomes: runs.into_iter().flat_map(|run| run.outcomes).collect(),
    }
}

fn print_line(bug: &str, contender: Contender, measured: &Measured, script: &Measured) {
    let Measured { cost, in_real_suites, .. } = measured;
    println!(
        "{bug:<12} {:<10} {:>8.0} {:>8.0} {in_real_suites:>9.0} {:>7.1}× {:>7.1}×",
        contender.name(),
        cost.clock,
        cost.cpu,
        script.cost.clock / cost.clock,
        script.cost.cpu / cost.cpu
    );
}

/// Returns their number.
fn print_differences(rows: &[Row], measured: &Measured) -> usize {
    let mut count = 0;
    for (row, outcome) in rows.iter().zip(&measured.outcomes) {
        if (outcome.compiles, outcome.plausible) != (row.compiles, row.plausible) {
            count += 1;
            println!(
                "  {} {}: compiles {}, plausible {} {}",
                row.bug_id,
                row.tool,
                outcome.compiles,
                outcome.plausible,
                outcome.failing_tests.join(" ")
            );
        }
    }
    count
}
