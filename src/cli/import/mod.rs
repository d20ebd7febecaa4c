//! `patchdeck import`: other tools' patches up the ladder, and into the review queue.

mod bug_names;
mod folder;
mod json;
mod labels;
mod plan;
mod row;
mod summary;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anyhow::{Result, anyhow, bail};

use self::plan::{Import, Plan};
use self::summary::Tally;
use super::progress;
use crate::engine::{self, Experiment, Note, Shift, Submission};
use crate::process::Stopped;
use crate::record::{BugId, Origin};
use crate::store::Folder;

#[derive(clap::Args)]
#[command(after_help = "Each patch leaves a receipt with its tool as the arm, and a row's `label` becomes a verdict. \
A bad row is reported, the rest go on, and the exit code is 1. Importing the same patches again adds nothing.

Examples:
  patchdeck import my-experiment patches.jsonl         lines of {\"bug_id\", \"tool\", \"patch\"}
  patchdeck import my-experiment preds.json            SWE-bench predictions
  patchdeck import my-experiment published/            files such as TBar/Lang-7/1.diff
  patchdeck import my-experiment out/ --tool MyTool    files such as Lang-7.java or Lang39b_Patch20")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// A JSON or JSON Lines file, or a folder of diffs or methods with the bug in their path
    file: PathBuf,
    /// The tool that made all the patches [default: each row's `tool`, or the first folder not named after the bug]
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// How many bugs to work on at once [default: one a core, as far as memory goes]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = Experiment::open(&args.dir)?;
    let plan = Plan::read(&args.file, args.tool.as_deref(), &experiment.plan.settings, &experiment.catalog)?;
    let tally = validate(experiment, &plan, args.jobs)?;
    let verdicts = labels::record(&Folder::open(&args.dir)?, &plan)?;
    tally.finish(plan.rows, verdicts, &args.dir)
}

/// Takes the patches that have no receipt up the ladder. An error in one bug is reported, and the others go on.
fn validate(experiment: Experiment, plan: &Plan, jobs: Option<NonZeroUsize>) -> Result<Tally> {
    let jobs = jobs.map_or_else(|| engine::default_jobs(&experiment.plan.settings.validation), usize::from);
    let tally = Arc::new(Mutex::new(Tally::default()));
    let counted = Arc::clone(&tally);
    let shift = Shift::begin(experiment, move |note| match note {
        Note::Committed(receipt) => {
            lock(&counted).add(receipt);
            summary::print(&summary::with_reason(progress::committed(receipt), receipt));
        }
        other => progress::print(other),
    })?;

    let validate_bug = |bug: &BugId, imports: &[Import]| {
        // A first look, without the bug's lock, spares the checkout where nothing is new.
        if plan::pending(shift.folder(), bug, imports)?.is_empty() {
            lock(&tally).known += imports.len();
            return Ok(());
        }
        engine::submit(&shift, bug, true, || {
            let pending = plan::pending(shift.folder(), bug, imports)?;
            lock(&tally).known += imports.len() - pending.len();
            Ok(pending.into_iter().map(|import| Submission {
                arm: import.tool.clone(),
                origin: Origin::Imported,
                bytes: import.patch.clone(),
            }))
        })
    };

    let queue = Mutex::new(plan.by_bug.iter());
    let next = || lock(&queue).next();
    let work = || {
        while let Some((bug, imports)) = next() {
            match validate_bug(bug, imports) {
                Err(error) if error.is::<Stopped>() => bail!("stopped. Import it again to go on"),
                Err(error) => summary::print_error(&format!("patches of {bug} are left out: {error:#}")),
                Ok(()) => {}
            }
        }
        Ok(())
    };
    let worked = thread::scope(|scope| {
        let workers: Vec<_> = (0..jobs.min(plan.by_bug.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().map_err(|_| anyhow!("a worker died"))?)
    });
    worked.and(shift.end())?;
    Ok(*lock(&tally))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
