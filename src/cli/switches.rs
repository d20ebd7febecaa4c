//! `patchdeck pause`, `resume` and `stop`: the switches that every engine of a folder obeys.

use std::path::PathBuf;
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::launch;
use crate::record::Pause;
use crate::store::Folder;
use crate::text;

const STOP_PATIENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck pause my-experiment
  patchdeck resume my-experiment
  patchdeck stop my-experiment")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
}

pub fn pause(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    if folder.pause()?.is_none() {
        folder.set_pause(Some(&Pause::default()))?;
    }
    eprintln!("paused; rounds in flight still end. `patchdeck resume {}` goes on", args.dir.display());
    Ok(ExitCode::SUCCESS)
}

pub fn resume(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    lift_pause(&folder)?;
    if launch::engines(&folder)?.iter().any(|beat| beat.serves) {
        eprintln!("resumed");
    } else {
        eprintln!("not paused now, and no engine is running. `patchdeck run {}` starts one", args.dir.display());
    }
    Ok(ExitCode::SUCCESS)
}

/// A run that paused itself has ended its engine, so that one is started again. Shards are the
/// scheduler's to start.
fn lift_pause(folder: &Folder) -> Result<()> {
    let restart = folder.pause()?.is_some_and(|pause| pause.reason.is_some() && !pause.is_sharded);
    folder.set_pause(None)?;
    if restart { launch::resume_run(folder) } else { Ok(()) }
}

/// Returns once the engines that ran have ended.
pub fn stop(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    let running: Vec<String> = launch::engines(&folder)?.into_iter().map(|beat| beat.engine).collect();
    folder.request_stop()?;
    let began = Instant::now();
    while launch::engines(&folder)?.iter().any(|beat| running.contains(&beat.engine)) {
        if began.elapsed() > STOP_PATIENCE {
            bail!("an engine has not stopped yet; `patchdeck status {}` shows where it is", args.dir.display());
        }
        thread::sleep(Duration::from_millis(50));
    }
    eprintln!("stopped {}. `patchdeck run {}` goes on", text::count(running.len(), "engine"), args.dir.display());
    Ok(ExitCode::SUCCESS)
}
