//! `patchdeck retry`: resume trials that an error halted, or run finished ones again.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use super::engine_options::Jobs;
use super::launch;
use super::selector::Selector;
use crate::board::{Board, TrialState};
use crate::config::UsageError;
use crate::record::Request;
use crate::store::Folder;

#[derive(clap::Args)]
#[command(
    after_help = "A trial that an error halted resumes its attempt. One that has finished, or reached a limit of its
own, gets a new attempt, which is kept beside the first and improves no table. An engine is started in the background
if none is running; --jobs is for that one.

Examples:
  patchdeck retry my-experiment Lang-1/ochiai
  patchdeck retry my-experiment Lang-1"
)]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// BUG[/ARM[/SAMPLE]]
    #[arg(value_name = "SEL")]
    selector: Selector,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    let board = Board::load(&folder)?;
    let bug = args.selector.bug_in(&board)?;
    let trials: Vec<_> =
        bug.trials.iter().filter(|trial| trial.planned && args.selector.matches_trial(&bug.key(trial))).collect();
    if trials.is_empty() {
        bail!(UsageError(format!(
            "{} names no trial of the arms in the settings; a patch of your own goes through `try`",
            args.selector
        )));
    }
    for trial in trials {
        let key = bug.key(trial);
        if board.state(bug, trial) == TrialState::Running {
            eprintln!("{key}: running already");
        } else {
            eprintln!("{key}: retry asked for");
            folder.post(&Request::Retry { trial: key })?;
        }
    }
    launch::ensure_engine_with(&folder, args.jobs.get())?;
    Ok(ExitCode::SUCCESS)
}
