//! `patchdeck status`: the cockpit's header, for scripts.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use serde_json::{Value, json};

use crate::board::{Board, TrialState};
use crate::record::{Heartbeat, ReviewStatus};
use crate::store::Folder;
use crate::text;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  patchdeck status experiments/demo
  patchdeck status experiments/demo --json | jq .trials.error")]
pub struct Args {
    /// The experiment folder
    dir: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let board = Board::load(&Folder::open(&args.dir)?)?;
    let report = if args.json { as_json(&board).to_string() } else { text::neutralise(&as_text(&board)).into_owned() };
    writeln!(io::stdout(), "{report}")?;
    for problem in board.problems.values() {
        eprintln!("error: {}", text::neutralise(problem));
    }
    Ok(if board.problems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The planned trials in each state.
fn trials(board: &Board) -> BTreeMap<TrialState, usize> {
    use TrialState::*;
    let mut counts =
        BTreeMap::from([Pending, Running, Finished, Error, Limit, Unavailable, Unreproducible].map(|s| (s, 0)));
    for bug in board.bugs.iter() {
        for trial in bug.trials.iter().filter(|trial| trial.planned) {
            *counts.entry(board.state(bug, trial)).or_default() += 1;
        }
    }
    counts
}

/// The distinct plausible patches in each status.
fn reviews(board: &Board) -> BTreeMap<ReviewStatus, usize> {
    use ReviewStatus::*;
    let mut counts = BTreeMap::from([Queued, Correct, Incorrect, Unsure, Disputed].map(|status| (status, 0)));
    for candidate in board.candidates.iter() {
        *counts.entry(board.reviews.status(&candidate.bug_id, &candidate.tokens_hash)).or_default() += 1;
    }
    counts
}

fn plausible(board: &Board) -> impl Iterator<Item = (&String, usize)> {
    board.arms.iter().map(|arm| (arm, board.totals.plausible_by_arm.get(arm).copied().unwrap_or(0)))
}

fn engines(board: &Board) -> impl Iterator<Item = (&Heartbeat, bool)> {
    board.live.engines.iter().map(|engine| (engine, true)).chain(board.live.dead.iter().map(|engine| (engine, false)))
}

fn as_json(board: &Board) -> Value {
    let engine = |(engine, alive): (&Heartbeat, bool)| json!({ "host": engine.host, "shard": engine.shard.map(|(i, n)| format!("{i}/{n}")), "alive": alive });
    let halt = |(at, state, message)| json!({ "at": at, "state": state, "message": message });
    json!({
        "state": board.run_state(),
        "pause_reason": board.live.pause.as_ref().and_then(|pause| pause.reason.as_ref()),
        "fault_location": board.settings.as_ref().map(|settings| settings.fault_location),
        "scripted": board.totals.scripted,
        "trials": trials(board),
        "rounds": board.totals.rounds,
        "plausible": board.totals.plausible,
        "plausible_by_arm": plausible(board).collect::<BTreeMap<_, _>>(),
        "reviews": reviews(board),
        "tokens": board.totals.tokens,
        "cost_usd": board.totals.dollars,
        "seconds_left": board.totals.seconds_left(&board.live),
        "engines": engines(board).map(engine).collect::<Vec<_>>(),
        "halts": board.halts().into_iter().map(halt).collect::<Vec<_>>(),
    })
}

/// `3 finished, 1 error`.
fn listed<T: std::fmt::Display>(counts: impl IntoIterator<Item = (T, usize)>) -> String {
    let parts: Vec<_> = counts.into_iter().filter(|(_, n)| *n > 0).map(|(what, n)| format!("{n} {what}")).collect();
    if parts.is_empty() { "none".to_owned() } else { parts.join(", ") }
}

fn as_text(board: &Board) -> String {
    let totals = &board.totals;
    let mut lines = vec![format!("{}: {}", board.name, board.run_state().as_str().replace('_', " "))];
    let mut line = |label: &str, value: String| lines.push(format!("{label:<14} {value}"));
    if let Some(reason) = board.live.pause.as_ref().and_then(|pause| pause.reason.clone()) {
        line("paused itself", reason);
    }
    if let Some(settings) = &board.settings {
        line("fault_location", settings.fault_location.to_string());
    }
    if totals.scripted {
        line("replies", "scripted, not a model's".to_owned());
    }
    line("trials", listed(trials(board)));
    line("rounds", totals.rounds.to_string());
    let mut by_arm: Vec<_> = plausible(board).map(|(arm, n)| format!("{arm} {n}")).collect();
    let aided = totals.plausible_aided();
    by_arm.extend((aided > 0).then(|| format!("retried or edited {aided}")));
    line("plausible", if by_arm.is_empty() { "none".to_owned() } else { by_arm.join(", ") });
    line("reviews", listed(reviews(board)));
    let uncounted =
        (totals.uncounted > 0).then(|| format!(", and {} with no count", text::count(totals.uncounted, "call")));
    line("tokens", format!("{}{}", totals.tokens, uncounted.unwrap_or_default()));
    if let Some(dollars) = totals.dollars {
        line("cost", format!("${dollars:.2}"));
    }
    if let Some(seconds) = totals.seconds_left(&board.live) {
        line("time left", format!("about {}", text::duration(seconds * 1000)));
    }
    for (engine, alive) in engines(board) {
        let shard = engine.shard.map(|(i, n)| format!(", shard {i}/{n}")).unwrap_or_default();
        let state = if alive { engine.state.to_string() } else { format!("silent since {:.0}", engine.at) };
        line("engine", format!("on {}{shard}: {state}", engine.host));
    }
    for (at, state, message) in board.halts() {
        line(state.as_str(), format!("{at}: {}", text::clip(message.lines().next().unwrap_or_default(), 200)));
    }
    lines.join("\n")
}
