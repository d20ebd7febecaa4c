//! `patchdeck clean`: empty the cache.

use std::process::ExitCode;

use anyhow::Result;

use crate::jvm::Cache;
use crate::text;

#[derive(clap::Args)]
#[command(
    after_help = "The cache holds checkouts, controls and coverage; no experiment's results. What a run is using stays.

Example:
  PATCHDECK_CACHE=/scratch/patchdeck patchdeck clean"
)]
pub struct Args {}

pub fn run(_: Args) -> Result<ExitCode> {
    let cache = Cache::open()?;
    let (removed, busy) = cache.clean()?;
    let kept = if busy == 0 { String::new() } else { format!("; {busy} in use, and kept") };
    eprintln!("removed {} from {}{kept}", text::count(removed, "bug"), cache.root().display());
    Ok(ExitCode::SUCCESS)
}
