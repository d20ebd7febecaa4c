//! `verify`: the audit of an experiment folder.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, PoisonError};

use anyhow::Result;

use super::engine_options::Jobs;
use super::progress::Progress;
use crate::engine::{self, Experiment, Notice};
use crate::record::{Receipt, RoundKey, RungRecord, Status};
use crate::report::Audit;
use crate::store::Folder;
use crate::text::{count, neutralise};

#[derive(clap::Args)]
#[command(after_help = "Prints one line for each fault, and exits 1 if there is any.

Examples:
  patchdeck verify my-run
  patchdeck verify my-run --revalidate")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// Also run each stored patch again on the plain runner, and list each outcome that differs
    #[arg(long)]
    revalidate: bool,
    /// First write results.csv again, as is due after reviews were merged in
    #[arg(long)]
    rebuild: bool,
    #[command(flatten)]
    jobs: Jobs,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    if args.rebuild {
        folder.rewrite_results()?;
    }
    let audit = Audit::of(&folder)?;
    audit.notes.iter().for_each(|note| eprintln!("note: {}", neutralise(note)));
    audit.faults.iter().try_for_each(|fault| writeln!(io::stdout(), "{}", neutralise(fault)))?;
    writeln!(
        io::stdout(),
        "{}, {} and {} hashes checked: {}",
        count(audit.receipts, "receipt"),
        count(audit.reviews, "review"),
        audit.hashes,
        count(audit.faults.len(), "fault")
    )?;
    let is_reproduced = !args.revalidate || revalidate(&args.dir, args.jobs.get())?;
    Ok(if audit.faults.is_empty() && is_reproduced { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Whether every patch ran, and came out as its receipt says.
fn revalidate(dir: &Path, jobs: Option<usize>) -> Result<bool> {
    let experiment = Experiment::open(dir)?;
    let patches = rounds_by_patch(&experiment.folder)?;
    let progress = Progress::new("patches", || patches.len());
    let found: Mutex<HashMap<RoundKey, String>> = Mutex::default();
    let summary = engine::revalidate(&experiment, jobs, &|notice| match notice {
        Notice::Preparing(bug) => progress.say(&format!("{bug}: revalidating")),
        Notice::Revalidated { key, rungs } => {
            found.lock().unwrap_or_else(PoisonError::into_inner).insert(key.clone(), outcome(rungs));
            progress.advance();
        }
        other => progress.tell(other),
    })?;
    drop(progress);

    let found = found.into_inner().unwrap_or_else(PoisonError::into_inner);
    let mut run = 0;
    let mut differing = 0;
    for rounds in &patches {
        let Some(now) = rounds.iter().find_map(|(key, _)| found.get(key)) else { continue };
        run += rounds.len();
        for (key, then) in rounds.iter().filter(|(_, then)| then != now) {
            differing += 1;
            writeln!(io::stdout(), "{}", neutralise(&format!("{key}: was {then}, and is now {now}")))?;
        }
    }
    for (bug, error) in &summary.failures {
        writeln!(io::stdout(), "{}", neutralise(&format!("{bug}: could not be revalidated: {error:#}")))?;
    }

    let failed = summary.failures.len();
    let failures = if failed > 0 { format!(", and {} with an error", count(failed, "bug")) } else { String::new() };
    writeln!(io::stdout(), "{} revalidated: {differing} with another outcome{failures}", count(run, "round"))?;
    Ok(differing + failed == 0)
}

/// For each patch that has climbed, the rounds that share it, with their outcomes.
fn rounds_by_patch(folder: &Folder) -> Result<Vec<Vec<(RoundKey, String)>>> {
    let mut patches: Vec<Vec<(RoundKey, String)>> = Vec::new();
    for bug in folder.bugs_with_receipts()? {
        let mut places = HashMap::new();
        for receipt in folder.receipts(&bug)?.iter().filter(|receipt: &&Receipt| !receipt.rungs.is_empty()) {
            let place = *places.entry(receipt.patch_hash.clone()).or_insert(patches.len());
            patches.resize_with(patches.len().max(place + 1), Vec::new);
            patches[place].push((receipt.key(), outcome(&receipt.rungs)));
        }
    }
    Ok(patches)
}

fn outcome(rungs: &[RungRecord]) -> String {
    let stop = rungs.iter().find(|record| record.status != Status::Pass);
    stop.map_or("plausible".to_owned(), |record| format!("{} {}", record.rung, record.status))
}
