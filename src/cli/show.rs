//! `patchdeck show`: a bug's rounds, one round in full, or a bug's spectrum.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use super::selector::Selector;
use crate::board::{Board, Bug};
use crate::record::{BugId, ContextRecord, Receipt, ReviewStatus, RungRecord, Status};
use crate::store::{Folder, paths};
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck show DIR Lang-1                 its controls, and a line for each round
  patchdeck show DIR Lang-1/ochiai/1/2      one round: ladder, failure summary, ledger, patch
  patchdeck show DIR Lang-1/ochiai --json   each receipt as one line of JSON
  patchdeck show DIR Lang-1 --spectrum      the lines that Ochiai suspects most")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// BUG[/ARM[/SAMPLE[/ROUND]]]
    #[arg(value_name = "SEL")]
    selector: Selector,
    /// Only this attempt
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    attempt: Option<u32>,
    /// Print one line of JSON for each receipt, or for each line of the spectrum
    #[arg(long)]
    json: bool,
    /// Print the bug's Ochiai ranking
    #[arg(long, conflicts_with = "attempt")]
    spectrum: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let folder = Folder::open(&args.dir)?;
    let board = Board::load(&folder)?;
    let selector = Selector { attempt: args.attempt, ..args.selector };
    let bug = selector.bug_in(&board)?;
    let shown = if args.spectrum {
        spectrum(&folder, &bug.id, args.json)?
    } else {
        let keys = folder.rounds(&bug.id)?.into_iter().filter(|key| selector.matches(key));
        let mut receipts = keys.map(|key| folder.receipt(&key)).collect::<Result<Vec<_>>>()?;
        receipts.iter_mut().for_each(|receipt| receipt.correct_review_status = board.reviews.status_of(receipt));
        ensure!(
            !receipts.is_empty() || selector.round.is_none(),
            "{selector} has no receipt; `patchdeck show {} {}` lists the rounds that have one",
            args.dir.display(),
            bug.id
        );
        if args.json {
            json_lines(&receipts)?
        } else if selector.round.is_some() {
            receipts.iter().map(|receipt| round(&folder, &board, receipt)).collect::<Result<Vec<_>>>()?.join("\n")
        } else {
            overview(&folder, &board, bug, &selector, &receipts)?
        }
    };
    write!(io::stdout(), "{}", if args.json { shown.as_str().into() } else { text::neutralise(&shown) })?;
    Ok(ExitCode::SUCCESS)
}

fn json_lines(items: &[impl serde::Serialize]) -> Result<String> {
    items.iter().map(|item| Ok(serde_json::to_string(item)? + "\n")).collect()
}

fn stop(rungs: &[RungRecord]) -> String {
    let stopped = rungs.iter().find(|record| matches!(record.status, Status::Fail | Status::Timeout));
    stopped.map_or("passes".to_owned(), |record| format!("{} {}", record.rung, record.status))
}

fn headline(receipt: &Receipt) -> String {
    match receipt.correct_review_status {
        ReviewStatus::NotApplicable => receipt.outcome(),
        ReviewStatus::Queued => format!("{}, not reviewed", receipt.outcome()),
        verdict => format!("{}, judged {verdict}", receipt.outcome()),
    }
}

fn overview(folder: &Folder, board: &Board, bug: &Bug, selector: &Selector, receipts: &[Receipt]) -> Result<String> {
    let mut out = String::new();
    if let Some(record) = folder.bug(&bug.id)?.filter(|_| selector.arm.is_none()) {
        let note = record.runner_note.map(|note| format!(": {note}")).unwrap_or_default();
        writeln!(out, "{} on the {} runner{note}", bug.id, record.runner)?;
        record.triggers.iter().try_for_each(|trigger| writeln!(out, "  trigger  {trigger}"))?;
        for control in &record.controls {
            let expected = if control.as_expected { "as expected" } else { "NOT as expected" };
            writeln!(out, "  control  {:<7}{:<6}{}, {expected}", control.kind, control.runner, stop(&control.rungs))?;
        }
    }
    if let Some((state, why)) = bug.trouble() {
        writeln!(out, "{} {state}: {why}", bug.id)?;
    }
    let width = receipts.iter().map(|receipt| receipt.key().to_string().len()).max().unwrap_or(0);
    for trial in bug.trials.iter().filter(|trial| selector.matches_trial(&bug.key(trial))) {
        let why = trial.halt.as_ref().map(|halt| format!(": {}", halt.message)).unwrap_or_default();
        writeln!(out, "{} {}{why}", bug.key(trial), board.state(bug, trial))?;
        for receipt in receipts.iter().filter(|receipt| receipt.arm == trial.arm && receipt.sample == trial.sample) {
            writeln!(out, "  {:<width$}  {:<9} {}", receipt.key().to_string(), receipt.origin, headline(receipt))?;
        }
    }
    if out.is_empty() {
        writeln!(out, "{selector} has no rounds yet")?;
    }
    Ok(out)
}

fn round(folder: &Folder, board: &Board, receipt: &Receipt) -> Result<String> {
    let mut out = format!("{}: {}\n", receipt.key(), headline(receipt));
    let model = receipt.model.as_ref().map(|model| format!(", model {model}")).unwrap_or_default();
    writeln!(out, "origin {}{model}, fault_location {}", receipt.origin, receipt.fault_location)?;
    if let Some(first) = &receipt.duplicate_of {
        writeln!(out, "the same patch as {first}, whose outcome it reuses")?;
    }
    let mut section = |title: &str, lines: Vec<String>| {
        if !lines.is_empty() {
            out.push_str(&format!("\n{title}\n"));
            lines.iter().for_each(|line| out.push_str(&format!("  {line}\n")));
        }
    };
    let rung = |record: &RungRecord| {
        let RungRecord { rung, status, runner, millis, tests_run, tests_failed, log_file } = record;
        let tests = if *tests_run > 0 { format!("{tests_failed} of {tests_run} failed") } else { String::new() };
        let log = log_file.as_deref().unwrap_or_default();
        format!("{rung:<9}{status:<8}{runner:<6}{:>8}  {tests:<18} {log}", text::duration(*millis))
            .trim_end()
            .to_owned()
    };
    section("Ladder", receipt.rungs.iter().map(rung).chain(receipt.runner_note.clone()).collect());
    section("Failure summary", receipt.failure_summary.lines().map(str::to_owned).collect());
    section("Repairs to the diff", receipt.repairs.clone());
    let ledger = receipt.prompt_sections.iter().map(|part| {
        format!(
            "{:<24}{:>7} bytes  {}{}",
            part.name,
            part.bytes,
            if part.oracle { "ORACLE: " } else { "" },
            part.source
        )
    });
    section("Ledger", ledger.collect());
    let hash = receipt.tokens_hash.as_deref().filter(|_| receipt.plausible).unwrap_or_default();
    let verdicts = board.reviews.standing(&receipt.bug_id, hash).into_iter().map(|review| review.summary());
    section("Verdicts", verdicts.collect());
    section(
        "Files",
        [&receipt.prompt_file, &receipt.reply_file, &receipt.patch_file].into_iter().flatten().cloned().collect(),
    );
    if let Some(path) = &receipt.patch_file {
        let patch = folder.read(path)?.with_context(|| format!("{path} is missing"))?;
        write!(out, "\n{}", text::decode(&patch))?;
    }
    Ok(out)
}

fn spectrum(folder: &Folder, bug: &BugId, json: bool) -> Result<String> {
    let Some(context) = folder.read_json::<ContextRecord>(&paths::context(bug))? else {
        bail!("{bug} has no spectrum yet; `patchdeck prompt {} {bug} ochiai` works it out", folder.root().display());
    };
    if let Some(why) = &context.coverage_error {
        bail!("{bug} has no spectrum: {why}");
    }
    if json {
        return json_lines(&context.spectrum);
    }
    let mut out = format!("{:>4}  {:<6} {:>4} {:>5} {:>5}  line\n", "rank", "ochiai", "ef", "ep", "tied");
    for (line, rank) in context.spectrum.iter().zip(1..) {
        let (score, ef, ep, tied) = (line.score, line.ef, line.ep, line.tied);
        writeln!(out, "{rank:>4}  {score:.4} {ef:>4} {ep:>5} {tied:>5}  {}:{}  {}", line.path, line.line, line.method)?;
    }
    Ok(out)
}
