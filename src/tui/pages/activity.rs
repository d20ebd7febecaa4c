//! The events of all engines as they happen, and all that runs now, under a chart.

use super::chart::chart;
use super::page::{Content, Page, Scene};
use crate::board::Board;
use crate::record::{Activity, Event, EventKind, RoundKey, TrialKey};
use crate::text;
use crate::tui::doc::{Doc, Row, short_count};
use crate::tui::keys::Place;
use crate::tui::style::{Ink, glyphs};
use crate::tui::work;

pub const PAGE: Page = Page {
    name: "activity",
    keys: "a",
    place: Place::RUN,
    help: "events as they happen, all that runs now, and a chart",
    tabs: &["events", "running now"],
    content: Content::List(activity),
};

fn activity(scene: &Scene) -> Doc {
    let (heading, rows) = match PAGE.tabs[scene.tab] {
        "events" => ("Newest first", events(scene)),
        _ => ("Longest in its stage first", running(scene)),
    };
    let count = rows.len();
    let filter = scene.filter.to_ascii_lowercase();
    let kept: Vec<Row> = rows.into_iter().filter(|row| passes(row, &filter)).collect();

    let mut doc = Doc { tab: scene.tab, rows: chart(scene.board, scene.now, scene.width), ..Doc::titled("Activity") };
    doc.push(Row::heading(match scene.filter {
        "" => heading.to_owned(),
        filter => format!("{heading}: {} of {count} match /{filter}", kept.len()),
    }));
    doc.rows.extend(kept);
    if count == 0 { doc.saying("Nothing.", Ink::Dim) } else { doc }
}

/// A row stays if it has every word, and no `-word`.
fn passes(row: &Row, filter: &str) -> bool {
    filter.split_whitespace().all(|word| word.strip_prefix('-').map_or_else(|| row.has(word), |word| !row.has(word)))
}

fn running(scene: &Scene) -> Vec<Row> {
    let mut all: Vec<&Activity> = scene.board.live.work().collect();
    all.sort_by_key(|work| work.since);
    let row = |work: &Activity| {
        let ink = if work::stall(work, scene.now).is_some() { Ink::Warn } else { Ink::Text };
        let doing = work::describe(work, scene.now);
        Row::of(work::place(work), Ink::Accent).with(format!("  {doing}"), ink).signed(glyphs::stage(&work.stage))
    };
    all.into_iter().map(row).collect()
}

fn events(scene: &Scene) -> Vec<Row> {
    let row = |event: &Event| {
        let time = scene.time_zone.to_datetime(event.at).strftime("%H:%M:%S  ").to_string();
        Some(describe(scene.board, &event.kind)?.gutter(time, Ink::Dim))
    };
    scene.board.recent_events.iter().rev().filter_map(|event| row(event)).collect()
}

fn describe(board: &Board, event: &EventKind) -> Option<Row> {
    let line = |place: String, what: &str, ink| Row::of(place, Ink::Accent).with(format!("  {what}"), ink);
    Some(match event {
        EventKind::Started { trial: Some(trial), .. } => line(trial.to_string(), "trial started", Ink::Text),
        EventKind::Started { bug_id, trial: None } => line(bug_id.to_string(), "preparation started", Ink::Text),
        EventKind::Prepared { bug_id } => line(bug_id.to_string(), "prepared", Ink::Text),
        EventKind::Committed { key } => {
            let glyph = outcome(board, key);
            line(key.trial().to_string(), &format!("round {}: {} {}", key.round, glyph.sign, glyph.label), glyph.ink)
        }
        EventKind::Halted { bug_id, trial, cause, message } => {
            let place = trial.as_ref().map_or_else(|| bug_id.to_string(), TrialKey::to_string);
            line(place, &format!("{cause}: {}", text::clip(message, 200)), glyphs::state((*cause).into()).ink)
        }
        EventKind::Spent { key, tokens, dollars, .. } => {
            let cost = if *dollars > 0.0 { format!(", ${dollars:.3}") } else { String::new() };
            let what = format!("round {}: call ended, {} tokens{cost} booked", key.round, short_count(*tokens));
            line(key.trial().to_string(), &what, Ink::Dim)
        }
        EventKind::Paused { reason } => Row::of(format!("the run paused itself: {reason}"), Ink::Error),
        _ => return None,
    })
}

fn outcome(board: &Board, key: &RoundKey) -> glyphs::Glyph {
    board.round(key).map_or(glyphs::PENDING, |round| glyphs::outcome(round.outcome))
}
