//! The lines above the panes: how the run or the review stands, and what needs attention now.

use super::cells;
use super::parts::{Part, fitting, lines_of, part};
use crate::board::{RunState, TrialState};
use crate::record::{FaultLocation, Heartbeat, Stage};
use crate::review::Queue;
use crate::text;
use crate::tui::doc::{Row, fit, progress_bar, short_count};
use crate::tui::keys::{Action, RunAction};
use crate::tui::screen::Screen;
use crate::tui::state::State;
use crate::tui::style::{Ink, glyphs};
use crate::tui::work;

/// A lower screen cannot spare a line for the legend.
const HEIGHT_FOR_LEGEND: u16 = 20;
/// The most signs that a cell of the manifest shows.
const SIGNS_IN_A_CELL: usize = 28;

pub fn height(state: &State) -> u16 {
    match state.screen {
        Screen::Run => 2 + alert_lines(state).len().max(usize::from(has_legend(state))) as u16,
        Screen::Review => review_lines(state).len() as u16,
    }
}

pub fn lines(state: &State) -> Vec<Row> {
    if state.screen == Screen::Review {
        return review_lines(state);
    }
    let width = state.size.width;
    let second = [labels(state), size(state), spending(state), engines(state)].concat();
    let mut lines = vec![fitting(progress(state), width), fitting(second, width)];

    let alert = alert_lines(state);
    if alert.is_empty() && has_legend(state) {
        lines.push(fitting(legend(state), width));
    }
    lines.extend(alert);
    lines
}

fn figure(value: impl ToString, label: &str, ink: Ink) -> Row {
    Row::strong(value.to_string(), ink).with(format!(" {label}"), Ink::Dim)
}

fn name(state: &State) -> Row {
    Row::strong(fit(&state.board.name, 24).trim_end(), Ink::Accent)
}

fn patches(count: usize) -> &'static str {
    if count == 1 { "patch" } else { "patches" }
}

fn run_state(state: &State) -> Row {
    let (word, ink) = match state.board.run_state() {
        _ if state.board.unread > 0 => ("… loading", Ink::Dim),
        RunState::Running => ("● running", Ink::Pass),
        RunState::Pausing => ("◐ pausing", Ink::Warn),
        RunState::Paused => ("‖ paused", Ink::Warn),
        RunState::Stopped => ("■ stopped", Ink::Fail),
        RunState::Finished => ("■ finished", Ink::Text),
        RunState::NotStarted => ("· not started", Ink::Dim),
    };
    Row::strong(word, ink)
}

/// Trials are counted together, and patches apart from them.
fn progress(state: &State) -> Vec<Part> {
    let totals = &state.board.totals;
    let mut trials = match totals.trials() {
        0 => figure(totals.rounds, &format!("{} tested", patches(totals.rounds)), Ink::Text),
        all => figure(format!("{}/{all}", totals.ended()), "trials ended", Ink::Text),
    };
    trials = trials.with(", ", Ink::Dim).join(&figure(totals.plausible, "plausible", Ink::Text));
    if let errors @ 1.. = totals.count(TrialState::Error) {
        trials = trials.with(", ", Ink::Dim).bold(text::count(errors, "error"), Ink::Error);
    }

    let mut parts = vec![part(7, name(state)), part(0, run_state(state)), part(1, trials)];
    for (rank, count, label) in [(4, state.triage.open, "to review"), (5, state.triage.disputed, "disputed")] {
        parts.extend((count > 0).then(|| part(rank, figure(count, &format!("{} {label}", patches(count)), Ink::Warn))));
    }
    if let aided @ 1.. = totals.plausible_aided() {
        parts.push(part(8, figure(aided, "plausible only by a retry or an edit", Ink::Text)));
    }
    parts
}

/// What the trials are made of.
fn size(state: &State) -> Vec<Part> {
    let board = &state.board;
    let Some(settings) = board.settings.as_ref().filter(|_| board.totals.trials() > 0) else { return Vec::new() };
    let arms = settings.arms.iter().filter(|arm| settings.has_trials(arm)).count();
    let bugs = board.totals.trials() / (arms * settings.samples as usize).max(1);

    let mut factors = vec![text::count(bugs, "bug"), text::count(arms, "arm")];
    factors.extend((settings.samples > 1).then(|| text::count(settings.samples as usize, "sample")));
    vec![part(6, Row::of(factors.join(" × "), Ink::Dim))]
}

fn spending(state: &State) -> Vec<Part> {
    let totals = &state.board.totals;
    let more = if totals.uncounted > 0 { "+" } else { "" };
    let mut parts = Vec::new();
    if totals.tokens > 0 || totals.uncounted > 0 {
        parts.push(part(3, figure(short_count(totals.tokens) + more, "tokens", Ink::Text)));
    }
    if let Some(dollars) = totals.dollars {
        parts.push(part(2, Row::strong(format!("${dollars:.2}{more}"), Ink::Text)));
    }
    if let Some(seconds) = totals.seconds_left(&state.board.live) {
        parts.push(part(3, figure(format!("~{}", text::duration(seconds.max(10) * 1000)), "left", Ink::Text)));
    }
    parts
}

/// What no reader of the screen may miss.
fn labels(state: &State) -> Vec<Part> {
    let location = state.board.settings.as_ref().map(|it| it.fault_location).filter(|it| *it != FaultLocation::None);
    let labels = [
        location.map(|location| format!("fault_location={location}")),
        state.canned_replies().map(|word| format!("{word} replies")),
        (state.board.live.stepping && state.screen == Screen::Run).then(|| "step mode".to_owned()),
    ];
    labels.into_iter().flatten().map(|label| part(0, Row::strong(label, Ink::Warn))).collect()
}

fn engines(state: &State) -> Vec<Part> {
    let live = &state.board.live;
    let alive = live.engines.len();
    let all = alive + live.dead.len();
    let label = |engine: &Heartbeat| match engine.shard {
        Some((shard, shards)) => Row::of(format!("engine {shard}/{shards}"), Ink::Dim),
        None => Row::of(format!("engine on {}", text::clip(&engine.host, 14)), Ink::Dim),
    };

    let mut parts = Vec::new();
    if all == 0 {
        parts.push(part(4, Row::of("no engine", Ink::Dim)));
    } else if all > usize::from(state.size.width / 40) {
        let ink = if alive < all { Ink::Error } else { Ink::Pass };
        parts.push(part(1, figure(format!("{alive}/{all}"), "engines alive", ink)));
    } else {
        parts.extend(live.engines.iter().map(|engine| part(4, label(engine).with(" ●", Ink::Pass))));
        parts.extend(live.dead.iter().map(|engine| part(1, label(engine).bold(" silent", Ink::Error))));
    }
    if live.requests > 0 {
        parts.push(part(5, Row::of(format!("{} waiting", text::count(live.requests, "request")), Ink::Dim)));
    }
    parts
}

fn has_legend(state: &State) -> bool {
    state.size.height >= HEIGHT_FOR_LEGEND && state.page.is_none()
}

/// The meaning of each sign that the manifest shows now.
fn legend(state: &State) -> Vec<Part> {
    let mut shown = Vec::new();
    for bug in state.manifest.in_sight(&state.board).filter(|bug| cells::remark(state, bug).is_none()) {
        shown.extend(state.board.arms.iter().flat_map(|arm| cells::signs(state, bug, arm, SIGNS_IN_A_CELL)));
    }
    let used = glyphs::ALL.into_iter().filter(|glyph| shown.iter().any(|shown| shown.sign == glyph.sign));
    used.map(|glyph| part(0, Row::of(glyph.sign, glyph.ink).with(format!(" {}", glyph.label), Ink::Dim))).collect()
}

fn alert_lines(state: &State) -> Vec<Row> {
    alert(state).map_or_else(Vec::new, |alert| lines_of(&alert, state.size.width, 2))
}

fn alert(state: &State) -> Option<Row> {
    let board = &state.board;
    if let Some(reason) = board.live.pause.as_ref().and_then(|pause| pause.reason.as_ref()) {
        let key = state.key(Action::Run(RunAction::Pause));
        return Some(Row::strong(format!("The run paused itself ({key} resumes): {reason}"), Ink::Error));
    }
    if let Some(call) = state.stalled_call() {
        let silence = work::clock(work::stall(call, state.now)?);
        let key = state.key(Action::Run(RunAction::Cancel));
        let text = format!("No byte from the model for {silence}: {} ({key} cancels)", work::place(call));
        return Some(Row::strong(text, Ink::Warn));
    }

    let backoffs = board.live.work().filter_map(|work| match &work.stage {
        Stage::Backoff { until, reason } => Some((*until, reason)),
        _ => None,
    });
    if let Some((until, reason)) = backoffs.min() {
        let text = format!("↻ Calling again in {}: {}", work::countdown(until, state.now), text::clip(reason, 100));
        return Some(Row::strong(text, Ink::Warn));
    }

    let problem = board.problems.values().next()?;
    let files = text::count(board.problems.len(), "file");
    let key = state.key(Action::Page("errors"));
    Some(Row::strong(format!("{files} cannot be read ({key} lists them): {problem}"), Ink::Error))
}

/// Nothing here may tell of arms, but a filter that the reviewer typed.
fn review_lines(state: &State) -> Vec<Row> {
    let width = state.size.width;
    let mut notices = labels(state);
    if !state.triage.filter.is_empty() {
        notices.push(part(0, Row::of("filter ", Ink::Dim).with(format!("/{}", state.triage.filter), Ink::Accent)));
    }

    let parts = review(state);
    let length: usize = parts.iter().chain(&notices).map(|part| part.row.width() + 2).sum();
    if notices.is_empty() || length <= width.into() {
        return vec![fitting([parts, notices].concat(), width)];
    }
    vec![fitting(parts, width), fitting(notices, width)]
}

fn review(state: &State) -> Vec<Part> {
    let triage = &state.triage;
    let mut parts = vec![part(7, name(state))];
    if let Some(candidate) = &triage.current {
        parts.push(part(0, Row::strong(candidate.bug_id.as_str(), Ink::Text)));
        let blind =
            if triage.is_blind(candidate) { Row::of("blind", Ink::Pass) } else { Row::of("not blind", Ink::Warn) };
        parts.push(part(0, blind));
    }

    let place = triage.place(&state.board).map(|at| format!("{} of ", at + 1)).unwrap_or_default();
    let (queue, ink) = match triage.queue {
        Queue::Open => ("to review", Ink::Text),
        Queue::Disputed => ("tie-breaks", Ink::Warn),
        Queue::All => ("patches", Ink::Text),
    };
    parts.push(part(1, figure(format!("{place}{}", triage.waiting.len()), queue, ink)));

    let judged = figure(format!("{}/{}", triage.progress.judged, triage.progress.total), "judged", Ink::Text);
    parts.push(part(6, progress_bar(triage.progress.judged, triage.progress.total, 8)));
    parts.push(part(2, judged));
    if triage.refuted > 0 {
        let label = if triage.puts_refuted_first { "refuted, first" } else { "refuted" };
        parts.push(part(2, figure(triage.refuted, label, Ink::Warn)));
    }
    if triage.queue != Queue::Disputed && triage.disputed > 0 {
        parts.push(part(4, figure(triage.disputed, "disputed", Ink::Warn)));
    }
    parts.push(part(3, Row::of("reviewer ", Ink::Dim).with(&triage.reviewer, Ink::Text)));
    parts
}
