//! `patchdeck controls`: see that each bug reproduces here, before any model is asked.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::engine_options::{Jobs, freshness, open_experiment};
use super::progress::{self, Progress};
use crate::engine::{self, Notice};
use crate::record::BugRecord;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Exits 1 unless every bug's controls pass.

Examples:
  patchdeck controls experiments/d4j-smoke-001
  patchdeck controls my-experiment --fresh")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    #[command(flatten)]
    jobs: Jobs,
    /// Run the controls even where the cache has them
    #[arg(long)]
    fresh: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = open_experiment(&args.dir)?;
    let bugs = experiment.plan.bugs.len();
    let passed = AtomicUsize::new(0);
    let progress = Progress::new("bugs", || bugs);
    let summary = engine::controls(&experiment, freshness(args.fresh), args.jobs.get(), &|notice| match notice {
        Notice::Prepared(record) => {
            passed.fetch_add(usize::from(record.unreproducible.is_none()), Ordering::SeqCst);
            let _ = progress.above_bar(|| io::stdout().write_all(text::neutralise(&describe(record)).as_bytes()));
            progress.advance();
        }
        other => progress.tell(other),
    })?;
    drop(progress);
    summary.check_not_stopped()?;

    let passed = passed.into_inner();
    eprintln!("the controls pass on {passed} of {}", text::count(bugs, "bug"));
    Ok(if passed == bugs { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(record: &BugRecord) -> String {
    let mut lines = progress::prepared(record) + "\n";
    for control in &record.controls {
        let rungs: Vec<String> = control.rungs.iter().map(|rung| format!("{} {}", rung.rung, rung.status)).collect();
        let verdict = if control.as_expected { "as expected" } else { "NOT as expected" };
        lines += &format!("  {:<6} {:<5}  {verdict}: {}\n", control.kind, control.runner, rungs.join(", "));
    }
    for test in &record.environment_failures {
        lines += &format!("  excused: {test}\n");
    }
    for file in &record.left_out_tests {
        lines += &format!("  left out: {file}\n");
    }
    lines
}
