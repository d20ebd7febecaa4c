//! `patchdeck refute`: look for inputs on which plausible patches and the developer's fix part.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use super::engine_options::{Jobs, freshness, open_experiment};
use super::progress::{self, Progress};
use super::selector::Selector;
use crate::board::Board;
use crate::engine::{self, Notice, Suspects};
use crate::ladder::Freshness;
use crate::record::{Receipt, Refutation, RoundKey};
use crate::store::Folder;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "A counterexample is a JUnit test that the developer's fix passes and the patch fails. It is \
evidence, never a verdict, and finding none proves nothing. The exit code is 1 only if a search could not be made.

Examples:
  patchdeck refute my-experiment
  patchdeck refute my-experiment Lang-1/ochiai --json")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// BUG[/ARM[/SAMPLE[/ROUND]]] [default: every plausible patch]
    #[arg(value_name = "SEL")]
    selector: Option<Selector>,
    #[command(flatten)]
    jobs: Jobs,
    /// Search again where an earlier search found nothing, as after a change to [refute]
    #[arg(long)]
    fresh: bool,
    /// Print a line of JSON for each plausible receipt
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    key: RoundKey,
    counterexample: Option<&'a str>,
    /// Null where the bug could not be prepared.
    search: Option<&'a Refutation>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    let receipts = plausible_receipts(&folder, args.selector.as_ref())?;
    let searches = freshness(args.fresh);
    let has_prepared_all = search(&args, &folder, &receipts, searches)?;

    let known: Vec<Option<Refutation>> = receipts.iter().map(|it| folder.refutation_of(it)).collect::<Result<_>>()?;
    let mut out = io::stdout().lock();
    for (receipt, refutation) in receipts.iter().zip(&known) {
        let refutation = refutation.as_ref();
        let line = if args.json { json_line(receipt, refutation)? } else { describe(receipt, refutation) };
        writeln!(out, "{line}")?;
    }

    let refuted = known.iter().flatten().filter(|it| it.counterexample().is_some()).count();
    eprintln!("refuted {refuted} of {}", text::count(receipts.len(), "plausible receipt"));
    let has_errors = !has_prepared_all || known.iter().flatten().any(Refutation::is_error);
    Ok(if has_errors { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn plausible_receipts(folder: &Folder, selector: Option<&Selector>) -> Result<Vec<Receipt>> {
    let mut receipts = Vec::new();
    if let Some(selector) = selector {
        receipts = selector.receipts_in(folder)?;
        if receipts.is_empty() {
            selector.bug_in(&Board::load(folder)?)?;
        }
    } else {
        for bug in folder.bugs_with_receipts()? {
            receipts.extend(folder.receipts(&bug)?);
        }
    }
    receipts.retain(|receipt| receipt.plausible);
    Ok(receipts)
}

/// Returns whether every bug could be prepared. With nothing to search, it needs no Java.
fn search(args: &Args, folder: &Folder, receipts: &[Receipt], searches: Freshness) -> Result<bool> {
    let mut rounds = Vec::new();
    for own in receipts.chunk_by(|one, other| one.bug_id == other.bug_id) {
        rounds.extend(engine::due_for_refuting(folder, own, searches));
    }
    if rounds.is_empty() {
        return Ok(true);
    }

    let experiment = open_experiment(&args.dir)?;
    let progress = Progress::new("patches", || rounds.len());
    let suspects = Suspects { rounds: &rounds, searches };
    let ended = engine::refute(&experiment, suspects, args.jobs.get(), &|notice| {
        if matches!(notice, Notice::Searched { .. }) {
            progress.advance();
        }
        progress.tell(notice);
    })?;
    for (bug, error) in &ended.failures {
        progress.say(&progress::left_out(bug, error));
    }
    ended.check_not_stopped().ok().context("stopped. Run it again to go on")?;
    Ok(ended.failures.is_empty())
}

fn json_line(receipt: &Receipt, search: Option<&Refutation>) -> Result<String> {
    let counterexample = search.and_then(Refutation::counterexample).map(|found| found.file.as_str());
    Ok(serde_json::to_string(&Line { key: receipt.key(), counterexample, search })?)
}

fn describe(receipt: &Receipt, refutation: Option<&Refutation>) -> String {
    let lines = refutation.map_or_else(|| vec!["not searched".to_owned()], Refutation::lines);
    text::neutralise(&format!("{}: counterexample: {}", receipt.key(), lines.join("\n    "))).into_owned()
}
