//! `patchdeck try`: hand-written patches up the ladder.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use anyhow::Result;

use super::progress;
use crate::config::UsageError;
use crate::engine::{self, Experiment, Note, Shift, Submission};
use crate::record::{MANUAL_ARM, Origin, Receipt};
use crate::review::Reviews;
use crate::store::Folder;
use crate::text;

/// Well past the size at which a patch is refused, so that reading stops early on a wrong file.
const READ_LIMIT: u64 = 64 << 20;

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
}

pub fn run(args: Args) -> Result<ExitCode> {
    let experiment = Experiment::open(&args.dir)?;
    let bug = experiment.find_bug(&args.bug)?;
    let patches = args.patches.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?;
    let (folder, failure) = (experiment.folder.clone(), std::sync::Arc::new(OnceLock::new()));
    let first_failure = std::sync::Arc::clone(&failure);
    let shift = Shift::begin(experiment, move |note| match note {
        Note::Committed(receipt) => {
            if let Err(error) = print(receipt, &folder, args.json) {
                first_failure.get_or_init(|| format!("{error:#}"));
            }
        }
        other => progress::print(other),
    })?;
    let submission = |bytes| Submission { arm: MANUAL_ARM.into(), origin: Origin::Manual, bytes };
    let submitted = engine::submit(&shift, &bug, !args.fresh, || Ok(patches.into_iter().map(submission)));
    submitted.and(shift.end())?;
    failure.get().map_or(Ok(ExitCode::SUCCESS), |why| Err(anyhow::anyhow!("cannot print a receipt: {why}")))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = match path.to_str() {
        Some("-") => io::stdin().take(READ_LIMIT).read_to_end(&mut bytes),
        _ => File::open(path).and_then(|file| file.take(READ_LIMIT).read_to_end(&mut bytes)),
    };
    read.map_err(|error| UsageError(format!("cannot read the patch {}: {error}", path.display())))?;
    Ok(bytes)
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
