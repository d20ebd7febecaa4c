//! The lines above the panes: how the run stands, or the review; and what needs attention now.

use ratatui::layout::Rect;

use super::paint::{Painter, fitting};
use crate::board::{RunState, TrialState};
use crate::record::{FaultLocation, Heartbeat, Stage};
use crate::review::Queue;
use crate::text;
use crate::tui::doc::{Row, fit, short_count};
use crate::tui::state::{Screen, State};
use crate::tui::theme::Ink;

type Parts = Vec<(u8, Row)>;

pub fn height(state: &State) -> u16 {
    lines(state).len() as u16
}

pub fn draw(painter: &mut Painter, state: &State) {
    for (row, y) in lines(state).iter().zip(0..) {
        painter.line(Rect::new(0, y, state.size.width, 1), row);
    }
}

fn lines(state: &State) -> Vec<Row> {
    let width = state.size.width;
    if state.screen == Screen::Review {
        let labels = labels(state);
        let is_apart = !labels.is_empty() && width < 55 + 22 * labels.len() as u16;
        let parts = if is_apart { vec![review(state), labels] } else { vec![[review(state), labels].concat()] };
        return parts.into_iter().map(|parts| fitting(parts, width)).collect();
    }
    let mut lines =
        vec![fitting(progress(state), width), fitting([labels(state), arms(state), engines(state)].concat(), width)];
    if let Some((alert, ink)) = alert(state) {
        let row = Row::default().bold(alert, ink);
        let wrapped = row.wrap(usize::from(width).saturating_sub(2));
        let part = |nth: usize| {
            let end = if nth == 0 { wrapped.get(nth)?.end } else { row.text.len() };
            Some(Row::default().bold(format!(" {}", &row.text[wrapped.get(nth)?.start..end]), ink))
        };
        lines.extend((0..2).filter_map(part));
    }
    lines
}

fn figure(value: impl ToString, label: &str, ink: Ink) -> Row {
    Row::default().bold(value.to_string(), ink).with(format!(" {label}"), Ink::Dim)
}

fn name(state: &State) -> Row {
    Row::default().bold(fit(&state.board.name, 24).trim_end(), Ink::Accent)
}

fn progress(state: &State) -> Parts {
    let (board, totals) = (&state.board, &state.board.totals);
    let (word, ink) = match board.run_state() {
        _ if board.unread > 0 => ("… loading", Ink::Dim),
        RunState::Running => ("● running", Ink::Pass),
        RunState::Pausing => ("◐ pausing", Ink::Warn),
        RunState::Paused => ("‖ paused", Ink::Warn),
        RunState::Stopped => ("■ stopped", Ink::Fail),
        RunState::Finished => ("■ finished", Ink::Text),
        RunState::NotStarted => ("· not started", Ink::Dim),
    };
    let mut parts = vec![(7, name(state)), (0, Row::default().bold(word, ink))];
    parts.push(match totals.trials() {
        0 => (1, figure(totals.rounds, "receipts", Ink::Text)),
        all => (1, figure(format!("{}/{all}", totals.ended()), "trials", Ink::Text)),
    });
    parts.push((3, figure(totals.plausible, "plausible", Ink::Text)));
    let errors = totals.count(TrialState::Error);
    for (rank, count, label, ink) in [
        (2, errors, if errors == 1 { "error" } else { "errors" }, Ink::Error),
        (4, state.triage.open, "to review", Ink::Warn),
        (5, state.triage.disputed, "disputed", Ink::Warn),
    ] {
        parts.extend((count > 0).then(|| (rank, figure(count, label, ink))));
    }
    let spending = spending(state);
    if state.size.width >= 110 {
        parts.extend(spending);
    } else {
        parts.extend(spending.into_iter().filter(|(rank, _)| *rank == 6));
    }
    parts
}

fn spending(state: &State) -> Parts {
    let totals = &state.board.totals;
    let more = if totals.uncounted > 0 { "+" } else { "" };
    let tokens = (totals.tokens > 0 || totals.uncounted > 0)
        .then(|| figure(short_count(totals.tokens) + more, "tokens", Ink::Text));
    let dollars = totals.dollars.map(|dollars| Row::default().bold(format!("${dollars:.2}{more}"), Ink::Text));
    let left = totals
        .seconds_left(&state.board.live)
        .map(|it| figure(format!("~{}", text::duration(it.max(10) * 1000)), "left", Ink::Text));
    [(3, tokens), (2, dollars), (6, left)].into_iter().filter_map(|(rank, row)| Some((rank, row?))).collect()
}

/// What no reader of the screen may miss.
fn labels(state: &State) -> Parts {
    let location = state.board.settings.as_ref().map(|it| it.fault_location).filter(|it| *it != FaultLocation::None);
    let labels = [
        location.map(|location| format!("fault_location={location}")),
        state.canned_replies().map(|word| format!("{word} replies")),
        (state.board.live.stepping && state.screen == Screen::Run).then(|| "step mode".to_owned()),
    ];
    labels.into_iter().flatten().map(|label| (0, Row::default().bold(label, Ink::Warn))).collect()
}

/// On a narrow screen the manifest's column heads carry the counts by arm, and spending moves here.
fn arms(state: &State) -> Parts {
    let mut row = Row::of("plausible:", Ink::Dim);
    for arm in &state.board.arms {
        let count = state.board.totals.plausible_by_arm.get(arm).copied().unwrap_or(0);
        row = row.with(format!(" {arm} "), Ink::Dim).bold(count.to_string(), Ink::Text).with(" ", Ink::Dim);
    }
    if let aided @ 1.. = state.board.totals.plausible_aided() {
        row = row.with(" retried or edited ", Ink::Dim).bold(aided.to_string(), Ink::Text);
    }
    let mut parts = if state.board.arms.is_empty() { Vec::new() } else { vec![(8, row)] };
    parts.extend(spending(state).into_iter().filter(|(rank, _)| state.size.width < 110 && *rank != 6));
    parts
}

fn engines(state: &State) -> Parts {
    let live = &state.board.live;
    let place = |engine: &Heartbeat| engine.shard.map_or(engine.host.clone(), |(i, n)| format!("{i}/{n}"));
    let mut parts = Vec::new();
    match (live.engines.len(), live.dead.len()) {
        (0, 0) => parts.push((4, Row::of("no engine", Ink::Dim))),
        (alive, dead) if alive + dead > usize::from(state.size.width / 26) => {
            parts.push((
                1,
                figure(
                    format!("{alive}/{}", alive + dead),
                    "engines alive",
                    if dead > 0 { Ink::Error } else { Ink::Pass },
                ),
            ));
        }
        _ => {
            let label = |engine| Row::of("engine ", Ink::Dim).with(fit(&place(engine), 14).trim_end(), Ink::Dim);
            parts.extend(live.engines.iter().map(|engine| (4, label(engine).with(" ●", Ink::Pass))));
            parts.extend(live.dead.iter().map(|engine| (1, label(engine).bold(" silent", Ink::Error))));
        }
    }
    parts.extend(
        (live.requests > 0)
            .then(|| (5, Row::of(format!("{} waiting", text::count(live.requests, "request")), Ink::Dim))),
    );
    parts
}

fn alert(state: &State) -> Option<(String, Ink)> {
    let board = &state.board;
    if let Some(reason) = board.live.pause.as_ref().and_then(|pause| pause.reason.as_ref()) {
        return Some((format!("The run paused itself (p resumes): {reason}"), Ink::Error));
    }
    let backoffs = board.live.work().filter_map(|work| match &work.stage {
        Stage::Backoff { until, reason } => Some((*until, reason)),
        _ => None,
    });
    if let Some((until, reason)) = backoffs.min() {
        return Some((
            format!("↻ Calling again in {}: {}", state.countdown(until), text::clip(reason, 100)),
            Ink::Warn,
        ));
    }
    let problem = board.problems.values().next()?;
    Some((
        format!("{} cannot be read (! lists them): {problem}", text::count(board.problems.len(), "file")),
        Ink::Error,
    ))
}

/// Nothing here may tell of arms.
fn review(state: &State) -> Parts {
    let triage = &state.triage;
    let queue = match triage.queue {
        Queue::Open => "to review",
        Queue::Disputed => "tie-breaks",
        Queue::All => "patches",
    };
    let mut parts = vec![(7, name(state))];
    if let Some(candidate) = &triage.current {
        parts.push((0, Row::default().bold(candidate.bug_id.as_str(), Ink::Text)));
        parts.push(match triage.is_blind(candidate) {
            true => (0, Row::of("blind", Ink::Pass)),
            false => (0, Row::of("not blind", Ink::Warn)),
        });
    }
    let place = triage.place(&state.board).map(|at| format!("{} of ", at + 1)).unwrap_or_default();
    let ink = if triage.queue == Queue::Disputed { Ink::Warn } else { Ink::Text };
    parts.push((1, figure(format!("{place}{}", triage.waiting.len()), queue, ink)));
    parts.extend(
        (triage.queue != Queue::Disputed && triage.disputed > 0)
            .then(|| (4, figure(triage.disputed, "disputed", Ink::Warn))),
    );
    parts.push((2, Row::of("reviewer ", Ink::Dim).with(&triage.reviewer, Ink::Text)));
    parts
}
