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

/// Each with whether it is alive.
fn engines(board: &Board) -> impl Iterator<Item = (&Heartbeat, bool)> {
    let alive = board.live.engines.iter().map(|engine| (engine, true));
    let dead = board.live.dead.iter().map(|engine| (engine, false));
    alive.chain(dead)
}

fn shard(engine: &Heartbeat) -> Option<String> {
    engine.shard.map(|(number, shards)| format!("{number}/{shards}"))
}

fn pause_reason(board: &Board) -> Option<&String> {
    board.live.pause.as_ref()?.reason.as_ref()
}

fn as_json(board: &Board) -> Value {
    let engine =
        |(engine, alive): (&Heartbeat, bool)| json!({ "host": engine.host, "shard": shard(engine), "alive": alive });
    let halt = |(at, state, message)| json!({ "at": at, "state": state, "message": message });
    json!({
        "state": board.run_state(),
        "pause_reason": pause_reason(board),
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
    let headline = format!("{}: {}", board.name, board.run_state().as_str().replace('_', " "));
    let fields = [setting_fields(board), progress_fields(board), spending_fields(board), engine_fields(board)].concat();
    let lines = fields.into_iter().map(|(label, value)| format!("\n{label:<14} {value}"));
    headline + &lines.collect::<String>()
}

/// A label, and what stands after it.
type Field = (&'static str, String);

fn setting_fields(board: &Board) -> Vec<Field> {
    let mut fields = Vec::new();
    fields.extend(pause_reason(board).map(|reason| ("paused itself", reason.clone())));
    fields.extend(board.settings.as_ref().map(|settings| ("fault_location", settings.fault_location.to_string())));
    fields.extend(board.totals.scripted.then(|| ("replies", "scripted, not a model's".to_owned())));
    fields
}

fn progress_fields(board: &Board) -> Vec<Field> {
    let mut by_arm: Vec<String> = plausible(board).map(|(arm, trials)| format!("{arm} {trials}")).collect();
    let aided = board.totals.plausible_aided();
    by_arm.extend((aided > 0).then(|| format!("retried or edited {aided}")));
    vec![
        ("trials", listed(trials(board))),
        ("rounds", board.totals.rounds.to_string()),
        ("plausible", if by_arm.is_empty() { "none".to_owned() } else { by_arm.join(", ") }),
        ("reviews", listed(reviews(board))),
    ]
}

fn spending_fields(board: &Board) -> Vec<Field> {
    let totals = &board.totals;
    let tokens = match totals.uncounted {
        0 => totals.tokens.to_string(),
        calls => format!("{}, and {} with no count", totals.tokens, text::count(calls, "call")),
    };
    let mut fields = vec![("tokens", tokens)];
    fields.extend(totals.dollars.map(|dollars| ("cost", format!("${dollars:.2}"))));
    if let Some(seconds) = totals.seconds_left(&board.live) {
        fields.push(("time left", format!("about {}", text::duration(seconds * 1000))));
    }
    fields
}

fn engine_fields(board: &Board) -> Vec<Field> {
    let mut fields = Vec::new();
    for (engine, is_alive) in engines(board) {
        let shard = shard(engine).map(|shard| format!(", shard {shard}")).unwrap_or_default();
        let state = if is_alive { engine.state.to_string() } else { format!("silent since {:.0}", engine.at) };
        fields.push(("engine", format!("on {}{shard}: {state}", engine.host)));
    }
    for (at, state, message) in board.halts() {
        let first_line = message.lines().next().unwrap_or_default();
        fields.push((state.as_str(), format!("{at}: {}", text::clip(first_line, 200))));
    }
    fields
}
