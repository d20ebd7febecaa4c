//! `patchdeck watch`: the cockpit.

mod add_bug;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};

use self::add_bug::add_bug;
use super::launch;
use super::mark::Reviewer;
use crate::config::UsageError;
use crate::store::Folder;
use crate::text;
use crate::tui::{self, Launcher, Screen};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck watch experiments/demo
  patchdeck watch experiments/demo --theme light

In the cockpit, ? lists the keys. Leaving it does not stop the run.")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    #[command(flatten)]
    look: Look,
}

#[derive(clap::Args, Default)]
pub struct Look {
    #[command(flatten)]
    reviewer: Reviewer,
    /// dark, light, colorblind, or one of your own [default: $PATCHDECK_THEME, or dark]
    #[arg(long, value_name = "NAME")]
    theme: Option<String>,
    /// Draw with ASCII only
    #[arg(long)]
    ascii: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    open(&Folder::open(&args.dir)?, Screen::Run, args.look)
}

pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal() && !std::env::var("TERM").is_ok_and(|it| it == "dumb")
}

pub fn open_cockpit(folder: &Folder) -> Result<ExitCode> {
    open(folder, Screen::Run, Look::default())
}

/// On leaving, says how to come back and how to stop the run.
pub fn open(folder: &Folder, screen: Screen, look: Look) -> Result<ExitCode> {
    let here = std::env::current_dir().unwrap_or_default();
    let below = folder.root().strip_prefix(&here).ok().filter(|path| !path.as_os_str().is_empty());
    let dir = text::shell_word(&below.unwrap_or(folder.root()).to_string_lossy());
    let reviewer = look.reviewer.name()?;
    if !has_terminal() {
        bail!(UsageError(format!(
            "the cockpit needs a terminal (over SSH, use `ssh -t`); without one, use `patchdeck status {dir}`, `show` and `mark`"
        )));
    }
    let theme = look.theme.or(std::env::var("PATCHDECK_THEME").ok().filter(|name| !name.is_empty()));
    let launcher = Launcher { serve: launch::ensure_engine, run: launch::resume_run, add_bug };
    tui::run(folder, tui::Options { screen, reviewer, theme, ascii: look.ascii, launcher })?;
    let farewell = match !launch::engines(folder)?.is_empty() {
        true => format!("The run goes on.\n  come back:  patchdeck watch {dir}\n  stop it:    patchdeck stop {dir}"),
        false => {
            format!("No engine is running.\n  come back:  patchdeck watch {dir}\n  tables:     patchdeck report {dir}")
        }
    };
    // The terminal may be gone, which is no failure.
    let _ = writeln!(io::stderr(), "{farewell}");
    Ok(ExitCode::SUCCESS)
}
