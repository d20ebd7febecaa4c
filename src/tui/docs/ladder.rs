//! The ladder pane: where the round is among the bug's controls and rounds, and how far its patch has climbed.

use super::excused;
use crate::board::{Bug, TrialState};
use crate::record::{Activity, Rung, RungRecord, Runner, Stage, Status};
use crate::text;
use crate::tui::cursor::Spot;
use crate::tui::doc::{Doc, Row};
use crate::tui::glyphs::{self, Glyph};
use crate::tui::layout::{self, Pane};
use crate::tui::load::Detail;
use crate::tui::state::State;
use crate::tui::theme::Ink;

pub fn ladder(state: &State, detail: &Detail) -> Doc {
    let Some(bug) = state.board.bug(detail.spot.bug()) else { return Doc::default() };
    let control = match detail.spot {
        Spot::Control(_, at) => detail.bug.as_ref().and_then(|bug| bug.controls.get(at)),
        _ => None,
    };
    let work = detail.spot.activity(&state.board).filter(|_| detail.receipt.is_none());
    let live_control = work.and_then(|work| work.control);
    let mut doc = Doc::titled(match (live_control.or(control.map(|control| control.kind)), &detail.receipt) {
        (Some(kind), _) => format!("control: {kind}"),
        (None, Some(receipt)) => excused::outcome(receipt),
        (None, None) => String::new(),
    });
    let width = usize::from(layout::size_of(state, Pane::Ladder).width);
    doc.rows.extend(timeline(state, bug, width));
    trouble(&mut doc, state, bug);
    doc.rows.extend(work.and_then(|work| waiting(state, work)));
    let settled = detail.receipt.as_ref().map(|it| (&it.rungs, &it.failure_summary));
    let settled = settled.or(control.map(|it| (&it.rungs, &it.failure_summary))).filter(|_| live_control.is_none());
    let rungs = settled.map(|(rungs, _)| rungs).or(work.map(|work| &work.rungs));
    for rung in Rung::ALL {
        let record = rungs.and_then(|rungs| rungs.iter().find(|record| record.rung == rung));
        doc.push(match (record, work.map(|work| &work.stage)) {
            (Some(record), _) => climbed(record, width),
            (None, Some(Stage::Climbing { rung: now, done, total })) if *now == rung => {
                climbing(rung, *done, *total, width)
            }
            (None, _) => Row::of(rung.as_str(), Ink::Dim).gutter("· ", Ink::Dim),
        });
    }
    doc.rows.extend(detail.receipt.iter().flat_map(excused::warnings));
    let of_bug = detail.bug.as_ref().map(|bug| &bug.environment_failures);
    let tests = detail.receipt.as_ref().map(|receipt| &receipt.environment_failures).or(of_bug);
    doc.rows.extend(tests.and_then(|tests| excused::excused(tests)));
    let receipt_note = detail.receipt.as_ref().and_then(|receipt| receipt.runner_note.as_ref());
    if let Some(note) = receipt_note.or(bug.setup.as_ref().and_then(|setup| setup.runner_note.as_ref())) {
        doc.text(&format!("On the {} runner: {note}", Runner::Plain), Ink::Warn);
    }
    if let Some(first) = detail.receipt.as_ref().and_then(|receipt| receipt.duplicate_of.as_ref()) {
        doc.text(&format!("The outcome of the same patch in {first}"), Ink::Dim);
    }
    if let Some((_, summary)) = settled.filter(|(_, summary)| !summary.is_empty()) {
        doc.heading("Failure summary");
        doc.text(summary, Ink::Text);
    }
    doc
}

fn climbed(record: &RungRecord, width: usize) -> Row {
    let (glyph, ink) = glyphs::status(record.status);
    let tests = match record.status {
        Status::Timeout => "timeout".to_owned(),
        _ if record.tests_run == 0 => String::new(),
        _ => format!("{}/{}", record.tests_run.saturating_sub(record.tests_failed), record.tests_run),
    };
    let row = Row::of(format!("{:<8}", record.rung), ink).with(format!("{tests:>10}"), Ink::Text);
    let time = if width >= 33 { format!(" {:>6}", text::duration(record.millis)) } else { String::new() };
    row.with(format!("{time} {}", record.runner), Ink::Dim).gutter(format!("{glyph} "), ink)
}

fn climbing(rung: Rung, done: u32, total: u32, width: usize) -> Row {
    let (glyph, ink) = glyphs::state(TrialState::Running);
    let row = Row::of(format!("{rung:<9}"), ink).gutter(format!("{glyph} "), ink);
    let cells = width.saturating_sub(22).clamp(4, 20);
    match (done.min(total) as usize * cells).checked_div(total as usize) {
        Some(filled) => {
            let bar = row.with("█".repeat(filled), ink).with("░".repeat(cells - filled), Ink::Border);
            bar.with(format!(" {done}/{total}"), Ink::Text)
        }
        None if done > 0 => row.with(text::count(done as usize, "test"), Ink::Text),
        None => row.with("running", Ink::Dim),
    }
}

/// What comes before the ladder.
fn waiting(state: &State, work: &Activity) -> Option<Row> {
    let doing = match &work.stage {
        Stage::Checkout => "checking the bug out".to_owned(),
        Stage::Context => "working out the context".to_owned(),
        Stage::Step { .. } => "held before the call".to_owned(),
        Stage::Calling if state.canned_replies().is_some() => "reading the reply".to_owned(),
        Stage::Calling => "calling the model".to_owned(),
        Stage::Backoff { until, reason } => format!("calling again in {}: {reason}", state.countdown(*until)),
        Stage::Waiting { reason } => format!("waiting for {reason}"),
        Stage::Queued => "waiting for the ladder".to_owned(),
        Stage::Climbing { .. } => return None,
    };
    let (glyph, ink) = glyphs::stage(&work.stage);
    Some(Row::of(doing, ink).gutter(format!("{glyph} "), ink))
}

/// Why the trial in view cannot go on, where that is no fault of a patch.
fn trouble(doc: &mut Doc, state: &State, bug: &Bug) {
    let Some(key) = state.cursor.as_ref().map(|cursor| cursor.trial(&state.board)) else { return };
    let halt =
        bug.trial(&key.arm, key.sample).and_then(|trial| Some((trial.state, trial.halt.as_ref()?.message.as_str())));
    if let Some((kind, why)) = halt.or(bug.trouble()) {
        let (glyph, ink) = glyphs::state(kind);
        doc.push(Row::of(format!("{kind}: {}", text::clip(why, 160)), ink).gutter(format!("{glyph} "), ink));
    }
}

fn glyph(state: &State, bug: &Bug, spot: &Spot) -> Option<Glyph> {
    match spot {
        Spot::Bug(_) => None,
        Spot::Control(_, at) => {
            let (_, as_expected) = bug.setup.as_ref()?.controls.get(*at)?;
            Some(if *as_expected { ("c", Ink::Dim) } else { glyphs::state(TrialState::Unreproducible) })
        }
        Spot::Round(key) => {
            let mut rounds = bug.trial(&key.arm, key.sample).into_iter().flat_map(|trial| &trial.rounds);
            let ended = rounds.find(|round| (round.attempt, round.round) == (key.attempt, key.round));
            ended
                .map(|round| glyphs::outcome(round.outcome))
                .or(spot.activity(&state.board).map(|it| glyphs::stage(&it.stage)))
        }
    }
}

/// The controls and rounds that `[` and `]` go through, as many around the cursor as fit.
fn timeline(state: &State, bug: &Bug, width: usize) -> Option<Row> {
    let cursor = state.cursor.as_ref().filter(|cursor| cursor.bug == bug.id)?;
    let spots = cursor.timeline(&state.board);
    let is_labelled = 2 * spots.len() + 20 <= width;
    let (here, room) = (cursor.position(&spots), (width.saturating_sub(4) / 2).max(1));
    let start = here.saturating_sub(room / 2).min(spots.len().saturating_sub(room));
    let group = |at: usize| spots[at].round().map(|key| (key.sample, key.attempt));
    let mut row = Row::of(if start > 0 { "‹" } else { "" }, Ink::Dim);
    let end = spots.len().min(start + room);
    for (at, spot) in spots.iter().enumerate().take(end).skip(start) {
        let (sign, ink) = glyph(state, bug, spot)?;
        let starts_kind = at == 0 || group(at).is_some() != group(at - 1).is_some();
        let label = match group(at) {
            _ if !(is_labelled && starts_kind) => None,
            None => Some("controls "),
            Some(_) => Some(if at == 0 { "rounds " } else { "  rounds " }),
        };
        let gap = match label {
            Some(label) => label,
            None if at == 0 || at == here || at == here + 1 => "",
            None if group(at) == group(at - 1) => " ",
            None => "│",
        };
        let bracket = |bracket| if at == here { bracket } else { "" };
        row = row.with(gap, Ink::Dim).bold(bracket("["), Ink::Accent).with(sign, ink).bold(bracket("]"), Ink::Accent);
    }
    Some(row.with(if end < spots.len() { "›" } else { "" }, Ink::Dim))
}
