//! `patchdeck mark`: a verdict on a plausible patch, for scripts.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use jiff::Timestamp;

use super::selector::Selector;
use crate::board::Board;
use crate::config::UsageError;
use crate::record::{Review, Verdict};
use crate::review::{Candidate, REASONS, check_reviewer};
use crate::store::Folder;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck mark DIR Lang-1/ochiai correct
  patchdeck mark DIR Lang-1/vanilla/1/3 incorrect --reason overfitting --note 'only 8 digits'")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// BUG[/ARM[/SAMPLE[/ROUND]]], which must hold one plausible patch
    #[arg(value_name = "SEL")]
    selector: Selector,
    /// correct, incorrect or unsure
    #[arg(value_parser = verdict)]
    verdict: Verdict,
    /// Only this attempt
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    attempt: Option<u32>,
    #[command(flatten)]
    reviewer: Reviewer,
    /// A reason code; may be repeated
    #[arg(long, value_name = "CODE", value_parser = PossibleValuesParser::new(REASONS.map(|(code, _)| code)))]
    reason: Vec<String>,
    /// A note to keep with the verdict
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Settle a disagreement between reviewers
    #[arg(long)]
    tie_break: bool,
}

#[derive(clap::Args, Default)]
pub struct Reviewer {
    /// Whose verdicts these are [default: $PATCHDECK_REVIEWER, or your login name]
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
}

impl Reviewer {
    pub fn name(self) -> Result<String> {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let login = ["USER", "LOGNAME"].into_iter().filter_map(variable).find(|name| check_reviewer(name).is_ok());
        let given = self.reviewer.or_else(|| variable("PATCHDECK_REVIEWER"));
        let name = given.or(login).unwrap_or("reviewer".to_owned());
        check_reviewer(&name).map_err(UsageError)?;
        Ok(name)
    }
}

fn verdict(word: &str) -> Result<Verdict, &'static str> {
    let known = [Verdict::Correct, Verdict::Incorrect, Verdict::Unsure];
    known.into_iter().find(|verdict| verdict.as_str() == word).ok_or("expected correct, incorrect or unsure")
}

pub fn run(args: Args) -> Result<ExitCode> {
    let reviewer = args.reviewer.name()?;
    let folder = Folder::open(&args.dir)?;
    let candidate = only_plausible_patch(&folder, &Selector { attempt: args.attempt, ..args.selector })?;
    let key = &candidate.rounds[0];
    let mut reviews = folder.reviews_of(&candidate.bug_id)?;
    if args.tie_break && !reviews.disagree(&candidate.bug_id, &candidate.tokens_hash) {
        bail!(UsageError(format!(
            "no reviewers disagree on {key}, so there is no tie to break; leave out --tie-break"
        )));
    }

    let review = Review {
        tie_break: args.tie_break,
        reasons: args.reason,
        note: args.note.unwrap_or_default(),
        ..candidate.review(&reviewer, Some(args.verdict), Timestamp::now())
    };
    folder.publish_review(&review)?;
    folder.rebuild_results()?;

    reviews.add(review);
    let status = reviews.status(&candidate.bug_id, &candidate.tokens_hash);
    writeln!(io::stdout(), "{key}: {reviewer} says {}; it now stands as {status}", args.verdict)?;
    Ok(ExitCode::SUCCESS)
}

/// The patch that the selector names, with the first of its rounds that the selector matches.
fn only_plausible_patch(folder: &Folder, selector: &Selector) -> Result<Candidate> {
    let mut first_rounds = BTreeMap::new();
    for receipt in selector.receipts_in(folder)?.into_iter().filter(|receipt| receipt.plausible) {
        let key = receipt.key();
        if let Some(hash) = receipt.tokens_hash {
            first_rounds.entry(hash).or_insert(key);
        }
    }

    if first_rounds.len() > 1 {
        let names: Vec<String> = first_rounds.values().map(ToString::to_string).collect();
        let names = names.join(", ");
        bail!(UsageError(format!("{selector} has {} plausible patches; name one: {names}", first_rounds.len())));
    }
    let Some((tokens_hash, key)) = first_rounds.pop_first() else {
        // Only now is the whole folder read, to tell of a misspelt bug or arm.
        selector.bug_in(&Board::load(folder)?)?;
        bail!(UsageError(format!("{selector} has no plausible patch, and only a plausible one takes a verdict")));
    };
    Ok(Candidate { bug_id: key.bug_id.clone(), tokens_hash, rounds: vec![key] })
}
