//! `patchdeck controls`: see that each bug reproduces here, before any model is asked.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Result, anyhow};

use super::progress;
use crate::engine::{self, Experiment, Note, Shift};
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
    /// How many bugs to work on at once [default: one a core, as far as memory goes]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
    /// Run the controls even where the cache has them
    #[arg(long)]
    fresh: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let shift = Shift::begin(Experiment::open(&args.dir)?, |note| match note {
        Note::Prepared(record) => drop(io::stdout().write_all(text::neutralise(&describe(record)).as_bytes())),
        other => progress::print(other),
    })?;
    let plan = &shift.experiment.plan;
    let (next, passed) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = || -> Result<()> {
        while let Some(bug) = plan.bugs.get(next.fetch_add(1, Ordering::SeqCst)) {
            passed.fetch_add(usize::from(engine::controls(&shift, bug, args.fresh)?), Ordering::SeqCst);
        }
        Ok(())
    };
    let jobs = args.jobs.map_or_else(|| engine::default_jobs(&plan.settings.validation), usize::from);
    thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.min(plan.bugs.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker panicked"))?)
    })?;
    let passed = passed.into_inner();
    eprintln!("the controls pass on {passed} of {}", text::count(plan.bugs.len(), "bug"));
    Ok(if passed == plan.bugs.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(record: &BugRecord) -> String {
    let mut lines = progress::prepared(record) + "\n";
    for control in &record.controls {
        let rungs: Vec<String> = control.rungs.iter().map(|rung| format!("{} {}", rung.rung, rung.status)).collect();
        let verdict = if control.as_expected { "as expected" } else { "NOT as expected" };
        lines += &format!("  {:<6} {:<5}  {verdict}: {}\n", control.kind, control.runner, rungs.join(", "));
    }
    lines
}
