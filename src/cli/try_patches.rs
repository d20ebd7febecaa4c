//! `patchdeck try`: hand-written patches up the ladder.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::engine_options::{Jobs, freshness, open_experiment};
use super::progress::{self, Progress};
use crate::config::UsageError;
use crate::engine::{self, Batch, GivenPatch, Notice};
use crate::record::{MANUAL_ARM, Origin, Receipt};
use crate::review::Reviews;
use crate::store::Folder;
use crate::{patch, text};

#[derive(clap::Args)]
#[command(after_help = "Each patch applies to the pristine buggy version, and leaves a receipt in the arm `manual`.

Examples:
  patchdeck try experiments/d4j-smoke-001 Lang-1 experiments/d4j-smoke-001/handwritten/*.diff
  git diff | patchdeck try my-experiment Lang-1 - --json | jq .plausible")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// The bug, such as Lang-1
    bug: String,
    /// Files with a patch in any form that a reply may have; - is standard input
    #[arg(required = true, value_name = "PATCH")]
    patches: Vec<PathBuf>,
    /// Print each receipt as one line of JSON
    #[arg(long)]
    json: bool,
    /// Run each patch even where the same result was judged before
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = open_experiment(&args.dir)?;
    let bug = experiment.find_bug(&args.bug)?;
    let files = args.patches.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let given = |bytes: &Vec<u8>| GivenPatch { arm: MANUAL_ARM.into(), origin: Origin::Manual, bytes: bytes.clone() };
    let batch =
        Batch { bugs: vec![bug], patches: &|_| Ok(files.iter().map(given).collect()), outcomes: freshness(args.fresh) };

    let progress = Progress::new("patches", || files.len());
    let output = Mutex::new(InOrder::default());
    let summary = engine::submit(&experiment, batch, args.jobs.get(), &|notice| match notice {
        Notice::Judged { position, receipt } => {
            let mut output = output.lock().unwrap_or_else(PoisonError::into_inner);
            output.add(position, receipt, |due| progress.above_bar(|| print(due, &experiment.folder, args.json)));
            progress.advance();
        }
        other => progress.tell(other),
    })?;

    // These come after a patch that an error left without a receipt.
    let output = output.into_inner().unwrap_or_else(PoisonError::into_inner);
    output.early.values().for_each(|receipt| progress.say(&progress::committed(receipt)));
    summary.check_not_stopped()?;
    if let Some((_, error)) = summary.failures.into_iter().next() {
        return Err(error);
    }
    output.error.map_or(Ok(ExitCode::SUCCESS), Err).context("cannot print a receipt")
}

/// Prints the receipts in the order of their patches, whichever is judged first.
#[derive(Default)]
struct InOrder {
    printed: usize,
    early: BTreeMap<usize, Receipt>,
    error: Option<anyhow::Error>,
}

impl InOrder {
    fn add(&mut self, position: usize, receipt: &Receipt, print: impl Fn(&Receipt) -> Result<()>) {
        self.early.insert(position, receipt.clone());
        while let Some(due) = self.early.remove(&self.printed) {
            self.printed += 1;
            self.error = self.error.take().or(print(&due).err());
        }
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let bytes = if path == Path::new("-") { patch::read_from(io::stdin()) } else { patch::read_file(path) };
    Ok(bytes.map_err(|error| UsageError(format!("cannot read the patch {}: {error}", path.display())))?)
}

fn print(receipt: &Receipt, folder: &Folder, json: bool) -> Result<()> {
    let line = if json {
        let reviews = if receipt.plausible { folder.reviews()? } else { Reviews::default() };
        serde_json::to_string(&Receipt { correct_review_status: reviews.status_of(receipt), ..receipt.clone() })?
    } else {
        let summary: String = receipt.failure_summary.lines().map(|line| format!("\n    {line}")).collect();
        text::neutralise(&(progress::committed(receipt) + &summary)).into_owned()
    };
    Ok(writeln!(io::stdout(), "{line}")?)
}
