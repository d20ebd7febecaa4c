//! `patchdeck review`: the cockpit, opened at the review queue.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use super::watch::{self, Look};
use crate::store::Folder;
use crate::tui::Screen;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck review experiments/demo
  patchdeck review experiments/demo --reviewer second

Arm and model are hidden. c, i or s, then enter, judges a patch correct, incorrect or unsure.
u undoes, and ? lists the keys.")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: Args) -> Result<ExitCode> {
    watch::open(&Folder::open(&args.dir)?, Screen::Review, args.look)
}
