//! `patchdeck show`: a bug's rounds, one round in full, or a bug's spectrum.

mod overview;
mod round;
mod spectrum;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};

use super::selector::Selector;
use crate::board::Board;
use crate::store::Folder;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck show DIR Lang-1                 its controls, and a line for each round
  patchdeck show DIR Lang-1/ochiai/1/2      one round: ladder, failure summary, reply, patch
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
    io::stdout().write_all(shown(args)?.as_bytes())?;
    Ok(ExitCode::SUCCESS)
}

fn shown(args: Args) -> Result<String> {
    let folder = Folder::open(&args.dir)?;
    let board = Board::load(&folder)?;
    let selector = Selector { attempt: args.attempt, ..args.selector };
    let bug = selector.bug_in(&board)?;
    if args.spectrum {
        let lines = spectrum::read(&folder, &bug.id)?;
        return if args.json { json_lines(&lines) } else { Ok(for_terminal(&spectrum::table(&lines))) };
    }

    let mut receipts = selector.receipts_in(&folder)?;
    for receipt in &mut receipts {
        receipt.correct_review_status = board.reviews.status_of(receipt);
    }
    ensure!(
        !receipts.is_empty() || selector.round.is_none(),
        "{selector} has no receipt; `patchdeck show {} {}` lists the rounds that have one",
        args.dir.display(),
        bug.id
    );

    if args.json {
        json_lines(&receipts)
    } else if selector.round.is_some() {
        let attempts = receipts.iter().map(|receipt| round::in_full(&folder, &board.reviews, receipt));
        Ok(for_terminal(&attempts.collect::<Result<Vec<_>>>()?.join("\n")))
    } else {
        Ok(for_terminal(&overview::of_bug(&folder, &board, bug, &selector, &receipts)?))
    }
}

fn json_lines(items: &[impl serde::Serialize]) -> Result<String> {
    items.iter().map(|item| Ok(serde_json::to_string(item)? + "\n")).collect()
}

fn for_terminal(text: &str) -> String {
    text::neutralise(text).into_owned()
}
