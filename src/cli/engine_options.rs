//! What all commands that start an engine share: `--jobs`, the log, and the opening of the experiment.

use std::fs::File;
use std::num::NonZeroUsize;
use std::path::Path;
use std::sync::Mutex;

use anyhow::{Context, Result};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::config::UsageError;
use crate::engine::Experiment;
use crate::ladder::Freshness;
use crate::store::Folder;

#[derive(clap::Args, Clone, Copy)]
pub struct Jobs {
    /// How many patches or bugs to build and test at once [default: one a core, as far as memory goes]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZeroUsize>,
}

impl Jobs {
    pub fn get(self) -> Option<usize> {
        self.jobs.map(usize::from)
    }
}

/// What a `--fresh` flag asks for.
pub fn freshness(is_given: bool) -> Freshness {
    if is_given { Freshness::Fresh } else { Freshness::Cached }
}

/// Opens the experiment, and has what this process logs added to its `.live/engine.log`.
pub fn open_experiment(dir: &Path) -> Result<Experiment> {
    start_log(&Folder::open(dir)?)?;
    Experiment::open(dir)
}

pub fn open_log(folder: &Folder) -> Result<File> {
    let path = folder.engine_log()?;
    File::options().create(true).append(true).open(&path).with_context(|| format!("cannot write {}", path.display()))
}

fn start_log(folder: &Folder) -> Result<()> {
    let wanted = std::env::var("PATCHDECK_LOG").ok().filter(|wanted| !wanted.is_empty());
    let filter: Targets = wanted.as_deref().unwrap_or("patchdeck=info").parse().map_err(|error| {
        UsageError(format!(
            "cannot read PATCHDECK_LOG: {error}. Give a level, such as `debug` or `patchdeck::jvm=debug`"
        ))
    })?;
    let lines = tracing_subscriber::fmt::layer().with_writer(Mutex::new(open_log(folder)?)).log_internal_errors(false);
    // An engine that starts again in this process has its log already.
    let _ = tracing_subscriber::registry().with(lines.with_filter(filter)).try_init();
    Ok(())
}
