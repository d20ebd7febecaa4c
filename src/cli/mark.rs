//! `patchdeck mark`: a verdict on a plausible patch, for scripts.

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
use crate::review::{REASONS, check_reviewer};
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
        let name = self.reviewer.or_else(|| variable("PATCHDECK_REVIEWER")).or(login).unwrap_or("reviewer".to_owned());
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
    let mut board = Board::load(&folder)?;
    let selector = Selector { attempt: args.attempt, ..args.selector };
    selector.bug_in(&board)?;
    let matching: Vec<_> = (board.candidates.iter())
        .filter_map(|candidate| Some((candidate, candidate.rounds.iter().find(|key| selector.matches(key))?)))
        .collect();
    let (candidate, key) = match matching[..] {
        [one] => one,
        [] => bail!(UsageError(format!("{selector} has no plausible patch, and only a plausible one takes a verdict"))),
        _ => {
            let names: Vec<_> = matching.iter().map(|(_, key)| key.to_string()).collect();
            bail!(UsageError(format!(
                "{selector} has {} plausible patches; name one: {}",
                names.len(),
                names.join(", ")
            )))
        }
    };
    if args.tie_break && !board.reviews.disagree(&candidate.bug_id, &candidate.tokens_hash) {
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
    std::sync::Arc::make_mut(&mut board.reviews).add(review);
    let status = board.reviews.status(&candidate.bug_id, &candidate.tokens_hash);
    writeln!(io::stdout(), "{key}: {reviewer} says {}; it now stands as {status}", args.verdict)?;
    Ok(ExitCode::SUCCESS)
}
