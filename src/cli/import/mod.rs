//! `patchdeck import`: other tools' patches up the ladder, and into the review queue.

mod bug_names;
mod folder;
mod json;
mod labels;
mod plan;
mod row;
mod summary;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use self::plan::{Import, Plan};
use self::summary::Tally;
use super::engine_options::{Jobs, open_experiment};
use super::progress::{self, Progress};
use crate::engine::{self, Batch, Experiment, GivenPatch, Notice};
use crate::ladder::Freshness;
use crate::record::{BugId, Origin};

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
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = open_experiment(&args.dir)?;
    let plan = Plan::read(&args.file, args.tool.as_deref(), &experiment.plan.settings, &experiment.catalog)?;
    let tally = validate(&experiment, &plan, args.jobs.get())?;
    let verdicts = labels::record(&experiment.folder, &plan)?;
    tally.finish(plan.rows, verdicts, &args.dir)
}

/// Takes the patches that have no receipt up the ladder. An error in one bug is reported, and the others go on.
fn validate(experiment: &Experiment, plan: &Plan, jobs: Option<usize>) -> Result<Tally> {
    let tally = Mutex::new(Tally::default());
    let tally_now = || tally.lock().unwrap_or_else(PoisonError::into_inner);
    let progress = Progress::new("patches", || plan.by_bug.values().map(Vec::len).sum());

    let patches = |bug: &BugId| {
        let imports = &plan.by_bug[bug];
        let pending = plan::pending(&experiment.folder, bug, imports)?;
        tally_now().known += imports.len() - pending.len();
        (pending.len()..imports.len()).for_each(|_| progress.advance());
        Ok(pending.into_iter().map(given).collect())
    };
    let batch = Batch { bugs: plan.by_bug.keys().cloned().collect(), patches: &patches, outcomes: Freshness::Cached };
    let ended = engine::submit(experiment, batch, jobs, &|notice| match notice {
        Notice::Judged { receipt, .. } => {
            tally_now().add(receipt);
            progress.say(&summary::with_reason(progress::committed(receipt), receipt));
            progress.advance();
        }
        other => progress.tell(other),
    })?;

    for (bug, error) in &ended.failures {
        progress.say(&progress::left_out(bug, error));
    }
    ended.check_not_stopped().ok().context("stopped. Import it again to go on")?;
    Ok(*tally_now())
}

fn given(import: &Import) -> GivenPatch {
    GivenPatch { arm: import.tool.clone(), origin: Origin::Imported, bytes: import.patch.clone() }
}
