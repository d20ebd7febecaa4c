//! `verify`: the audit of an experiment folder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;

use crate::engine::{self, Experiment};
use crate::record::{BugId, Receipt, RungRecord, Status};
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
    let is_reproduced = !args.revalidate || revalidate(&args.dir)?;
    Ok(if audit.faults.is_empty() && is_reproduced { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Whether every patch ran, and came out as its receipt says.
fn revalidate(dir: &Path) -> Result<bool> {
    let experiment = Experiment::open(dir)?;
    let (mut run, mut differing, mut failed) = (0, 0, 0);
    for bug in experiment.folder.bugs_with_receipts()? {
        eprintln!("{}: revalidating", neutralise(bug.as_str()));
        let mut lines = Vec::new();
        let result = revalidate_bug(&experiment, &bug, &mut |receipt, now| {
            let then = outcome(&receipt.rungs);
            run += 1;
            lines.extend((then != now).then(|| format!("{}: was {then}, and is now {now}", receipt.key())));
        });
        differing += lines.len();
        if let Err(error) = result {
            failed += 1;
            lines.push(format!("{bug}: could not be revalidated: {error:#}"));
        }
        lines.iter().try_for_each(|line| writeln!(io::stdout(), "{}", neutralise(line)))?;
    }
    let failures = if failed > 0 { format!(", and {} with an error", count(failed, "bug")) } else { String::new() };
    writeln!(io::stdout(), "{} revalidated: {differing} with another outcome{failures}", count(run, "round"))?;
    Ok(differing + failed == 0)
}

/// A patch that several rounds share runs once. `each` gets every round, with its outcome now.
fn revalidate_bug(experiment: &Experiment, bug: &BugId, each: &mut dyn FnMut(&Receipt, &str)) -> Result<()> {
    let mut climbed = experiment.folder.receipts(bug)?;
    climbed.retain(|receipt| !receipt.rungs.is_empty());
    let mut seen = std::collections::HashSet::new();
    let distinct: Vec<Receipt> = climbed.iter().filter(|receipt| seen.insert(&receipt.patch_hash)).cloned().collect();
    engine::revalidate(experiment, bug, &distinct, &mut |first, rungs| {
        let twins = climbed.iter().filter(|receipt| receipt.patch_hash == first.patch_hash);
        twins.for_each(|receipt| each(receipt, &outcome(rungs)));
    })
}

fn outcome(rungs: &[RungRecord]) -> String {
    let stop = rungs.iter().find(|record| record.status != Status::Pass);
    stop.map_or("plausible".to_owned(), |record| format!("{} {}", record.rung, record.status))
}
