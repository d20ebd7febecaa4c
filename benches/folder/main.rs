//! `mark`, `verify` and `export` on large folders: the real binary, and optionally another beside it.
//!
//! `cargo bench --bench folder [-- [--against OTHER_BINARY] [RECEIPTS...]]`. The default is 12,800 and 128,000
//! receipts. Above 20,000, the folder holds only what `mark` reads, and only `mark` is measured.

mod generate;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use generate::Contents;

const RUNS: usize = 5;
const MAX_WHOLE_RECEIPTS: usize = 20_000;

/// In milliseconds.
#[derive(Clone, Copy)]
struct Cost {
    clock: f64,
    cpu: f64,
}

/// The user and system time of the children that have ended, in milliseconds. Linux counts it in hundredths.
fn children_cpu() -> f64 {
    let stat = fs::read_to_string("/proc/self/stat").unwrap();
    let (_, after_name) = stat.rsplit_once(')').unwrap();
    after_name.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap() * 10.0).sum()
}

fn run(binary: &Path, command: &str, dir: &Path, rest: &[&str]) -> Cost {
    let cpu_before = children_cpu();
    let start = Instant::now();
    let output = Command::new(binary).arg(command).arg(dir).args(rest).output().unwrap();
    let cost = Cost { clock: start.elapsed().as_secs_f64() * 1000.0, cpu: children_cpu() - cpu_before };

    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{} {command}: {said:.2000}", binary.display());
    cost
}

fn median(costs: &[Cost], part: fn(&Cost) -> f64) -> f64 {
    let mut values: Vec<f64> = costs.iter().map(part).collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// Prints a row of medians. The binaries take turns, so that a change in the machine's load meets both.
fn compare(receipts: usize, name: &str, binaries: &[PathBuf], measure: impl Fn(&Path, usize) -> Cost) {
    let mut costs = vec![Vec::new(); binaries.len()];
    for turn in 0..RUNS {
        for (binary, own) in binaries.iter().zip(&mut costs) {
            own.push(measure(binary, turn));
        }
    }

    let of = |own: &Vec<Cost>| Cost { clock: median(own, |cost| cost.clock), cpu: median(own, |cost| cost.cpu) };
    let medians: Vec<Cost> = costs.iter().map(of).collect();
    print!("| {receipts} | {name} |");
    medians.iter().for_each(|cost| print!(" {:.0} | {:.0} |", cost.clock, cost.cpu));
    if let [own, other] = medians[..] {
        print!(" {:.1} | {:.1} |", other.clock / own.clock, other.cpu / own.cpu);
    }
    println!();
}

fn measure(receipts: usize, binaries: &[PathBuf]) {
    let top = tempfile::tempdir().unwrap();
    let dir = top.path().join("experiment");
    let contents = if receipts > MAX_WHOLE_RECEIPTS { Contents::ReceiptsOnly } else { Contents::Everything };
    let plausible = generate::experiment(&dir, receipts, contents);
    // Folders that changed a moment ago are always read again.
    std::thread::sleep(Duration::from_secs(3));

    let mark = |binary: &Path, turn: usize| {
        let selector = &plausible[turn * plausible.len() / RUNS];
        run(binary, "mark", &dir, &[selector, "correct", "--reviewer", "bench"])
    };
    compare(receipts, "`mark`, with no results.csv", binaries, |binary, turn| {
        fs::remove_file(dir.join("results.csv")).ok();
        mark(binary, turn)
    });
    compare(receipts, "`mark`", binaries, |binary, turn| {
        // Each binary starts from a results.csv of its own.
        if binary == binaries[0] {
            mark(binary, turn);
        }
        mark(binary, turn)
    });

    if contents == Contents::Everything {
        compare(receipts, "`verify`", binaries, |binary, _| run(binary, "verify", &dir, &[]));
        compare(receipts, "`export`", binaries, |binary, _| {
            // Packages stay until the end: a file system is slow to make files while it frees others.
            let package = tempfile::tempdir_in(top.path()).unwrap().keep();
            run(binary, "export", &dir, &[package.to_str().unwrap()])
        });
    }
}

fn main() {
    let mut binaries = vec![PathBuf::from(env!("CARGO_BIN_EXE_patchdeck"))];
    let mut sizes = Vec::new();
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    while let Some(arg) = args.next() {
        match arg.as_str() {
            "--against" => binaries.push(args.next().expect("--against takes a binary").into()),
            number => sizes.push(number.parse().expect("a size is a number of receipts")),
        }
    }
    if sizes.is_empty() {
        sizes = vec![12_800, 128_000];
    }

    let other = if binaries.len() > 1 { " other, ms | other, CPU ms | ratio | ratio of CPU |" } else { "" };
    println!("| receipts | command | ms | CPU ms |{other}");
    for receipts in sizes {
        measure(receipts, &binaries);
    }
}
