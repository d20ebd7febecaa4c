//! `patchdeck prompt`: see what a model would be asked, without asking it.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::engine_options::open_experiment;
use super::progress::Progress;
use crate::{engine, text};

#[derive(clap::Args)]
#[command(after_help = "It runs the bug's controls and coverage, unless the cache has them, and calls no model.

Examples:
  patchdeck prompt my-experiment Lang-1 vanilla
  patchdeck prompt my-experiment Lang-1 ochiai > prompt.txt")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// A bug, such as Lang-1
    bug: String,
    /// One of the experiment's `arms`
    arm: String,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = open_experiment(&args.dir)?;
    let bug = experiment.find_bug(&args.bug)?;
    let progress = Progress::without_bar();
    let prompt = engine::first_prompt(&experiment, &bug, &args.arm, &|notice| progress.tell(notice))?;
    // A pipe gets the very bytes that the model would.
    let shown = if io::stdout().is_terminal() { text::neutralise(&prompt) } else { prompt.as_str().into() };
    io::stdout().write_all(shown.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}
