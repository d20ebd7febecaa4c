//! `refute` on patches that people have labelled, on real Defects4J. `docs/counterexamples.md` has the method.
//!
//!     cargo bench --bench refute -- FILE DIR [BUG...]
//!
//! FILE is JSON Lines with `id`, `bug_id`, `tool`, `patch`, `source` and a `label` of `correct` or `overfitting`; `rgt`
//! is RGT's verdict, where there is one. DIR is the experiment, which is made if it is missing. The whole takes hours,
//! so each bug's result is kept in `DIR/benchmark`, and a later run takes it from there.

#[path = "../support/defects4j.rs"]
mod defects4j;
mod measure;
mod on_plain;
mod table;

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;
use std::sync::Mutex;
use std::{env, fs, thread};

use measure::{Measured, Row};

fn main() -> ExitCode {
    let words: Vec<String> = env::args().skip(1).filter(|word| word != "--bench").collect();
    let [file, dir, chosen @ ..] = &words[..] else {
        eprintln!("usage: cargo bench --bench refute -- FILE DIR [BUG...]");
        return ExitCode::SUCCESS;
    };
    let lines = fs::read_to_string(file).expect("the file is readable");
    let mut rows: Vec<Row> =
        lines.lines().map(|line| serde_json::from_str(line).expect("each line is a row")).collect();
    rows.retain(|row| chosen.is_empty() || chosen.contains(&row.bug_id));

    measure::create_experiment(Path::new(dir), &rows[0].bug_id);
    let measured = measure_all(Path::new(dir), &rows);
    table::print(rows.len(), &measured);
    ExitCode::from(u8::from(measured.iter().any(|it| it.holds_on_plain == Some(false))))
}

/// A bug for each core.
fn measure_all(dir: &Path, rows: &[Row]) -> Vec<Measured> {
    let mut by_bug: BTreeMap<&str, Vec<Row>> = BTreeMap::new();
    for row in rows {
        by_bug.entry(&row.bug_id).or_default().push(row.clone());
    }
    let waiting = Mutex::new(by_bug.into_values());
    let next = || waiting.lock().unwrap().next();
    let work = || Vec::from_iter(std::iter::from_fn(next).flat_map(|own| kept_or_measured(dir, &own)));

    thread::scope(|scope| {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let workers: Vec<_> = (0..cores).map(|_| scope.spawn(work)).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    })
}

fn kept_or_measured(dir: &Path, rows: &[Row]) -> Vec<Measured> {
    let bug = &rows[0].bug_id;
    let path = dir.join("benchmark").join(format!("{bug}.json"));
    let keep = |measured: &[Measured]| fs::write(&path, serde_json::to_vec(measured).unwrap()).unwrap();
    let mut measured = match fs::read(&path) {
        Ok(kept) => serde_json::from_slice(&kept).unwrap(),
        Err(_) => measure::bug(dir, rows),
    };
    keep(&measured);
    on_plain::check(dir, &mut measured);
    keep(&measured);
    eprintln!("{bug}: {} of {} refuted", measured.iter().filter(|it| it.found.is_some()).count(), measured.len());
    measured
}
