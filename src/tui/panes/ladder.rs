//! The ladder pane: how far a patch has climbed, or how far its bug's preparation has come.

use jiff::Timestamp;

use super::excused;
use super::timeline::timeline;
use crate::board::Bug;
use crate::record::{Activity, Receipt, Rung, RungRecord, Runner, Stage, Status};
use crate::text;
use crate::tui::doc::{Doc, Row, progress_bar};
use crate::tui::load::Detail;
use crate::tui::state::State;
use crate::tui::style::{Ink, glyphs};
use crate::tui::work;

/// The columns that a climbed rung takes with its time.
const FULL_RUNG_WIDTH: usize = 33;

pub fn ladder(state: &State, detail: &Detail, width: usize) -> Doc {
    let Some(bug) = state.board.bug(detail.spot.bug()) else { return Doc::default() };
    let work = detail.spot.activity(&state.board).filter(|_| detail.receipt.is_none());
    if let Some(work) = work.filter(|work| work.round.is_none()) {
        return preparation(work, state.now, width);
    }

    let mut doc = Doc::titled(title(detail));
    doc.rows.extend(timeline(state, bug, width));
    doc.rows.extend(trouble(state, bug));
    match work {
        Some(work) => add_work(&mut doc, work, state.now, width),
        None => add_outcome(&mut doc, detail, width),
    }
    add_remarks(&mut doc, detail);
    if doc.rows.is_empty() { doc.saying("This bug has not started.", Ink::Dim) } else { doc }
}

fn title(detail: &Detail) -> String {
    match (detail.control(), &detail.receipt) {
        (Some(control), _) => work::control_name(control.kind).to_owned(),
        (None, Some(receipt)) => excused::outcome(receipt),
        (None, None) => String::new(),
    }
}

/// The three steps, with the rungs of the control that is climbing.
fn preparation(work: &Activity, now: Timestamp, width: usize) -> Doc {
    const STEPS: [&str; 3] = ["checkout and build", "controls", "coverage"];
    let mut doc = Doc::titled("preparing");
    let current = match work.stage {
        Stage::Checkout => 0,
        Stage::Context => 2,
        _ if work.control.is_some() => 1,
        _ => {
            doc.push(doing(work, now));
            doc.rows.extend(STEPS.map(|step| Row::of(step, Ink::Dim).signed(glyphs::PENDING)));
            return doc;
        }
    };

    for (at, step) in STEPS.into_iter().enumerate() {
        if at != current {
            let glyph = if at < current { glyphs::PLAUSIBLE } else { glyphs::PENDING };
            doc.push(Row::of(step, glyph.ink).signed(glyph));
        } else if let Some(kind) = work.control.filter(|_| current == 1) {
            doc.push(Row::of(format!("{step}: {}", work::control_name(kind)), Ink::Accent).signed(glyphs::RUNNING));
            let mut rungs = Doc::default();
            add_work(&mut rungs, work, now, width.saturating_sub(2));
            doc.rows.extend(rungs.rows.into_iter().map(indented));
        } else {
            doc.push(doing(work, now));
        }
    }
    doc
}

fn indented(mut row: Row) -> Row {
    row.gutter.insert(0, ("  ".to_owned(), Ink::Dim));
    row
}

/// What the work is doing or waiting for, and for how long.
fn doing(work: &Activity, now: Timestamp) -> Row {
    let glyph = glyphs::stage(&work.stage);
    let ink = if work::stall(work, now).is_some() { Ink::Warn } else { glyph.ink };
    Row::of(work::describe(work, now), ink).signed(glyph)
}

fn add_work(doc: &mut Doc, work: &Activity, now: Timestamp, width: usize) {
    doc.rows.extend(work.rungs.iter().map(|record| climbed(record, width)));
    match work.stage {
        Stage::Climbing { rung, done, total } => {
            let elapsed = work::elapsed(work, now).unwrap_or_default();
            doc.push(climbing(rung, done as usize, total as usize, &elapsed, width));
        }
        _ => doc.push(doing(work, now)),
    }
}

fn add_outcome(doc: &mut Doc, detail: &Detail, width: usize) {
    let of_receipt = detail.receipt.as_ref().map(|receipt| (&receipt.rungs, &receipt.failure_summary));
    let of_control = detail.control().map(|control| (&control.rungs, &control.failure_summary));
    let Some((rungs, summary)) = of_receipt.or(of_control) else { return };

    doc.rows.extend(rungs.iter().map(|record| climbed(record, width)));
    doc.rows.extend(detail.receipt.iter().flat_map(excused::warnings));
    doc.text(summary, Ink::Text);
}

/// The excused tests, and what else bears on the outcome.
fn add_remarks(doc: &mut Doc, detail: &Detail) {
    let receipt = detail.receipt.as_ref();
    let bug = detail.bug.as_ref();
    let tests = receipt.map(|it| &it.environment_failures).or(bug.map(|it| &it.environment_failures));
    doc.rows.extend(tests.and_then(|tests| excused::excused(tests)));

    if let Some(note) = receipt.and_then(|it| it.runner_note.as_ref()).or(bug.and_then(|it| it.runner_note.as_ref())) {
        doc.text(&format!("On the {} runner: {note}", Runner::Plain), Ink::Warn);
    }
    if let Some(first) = receipt.and_then(|receipt| receipt.duplicate_of.as_ref()) {
        doc.text(&format!("The outcome of the same patch in {first}"), Ink::Dim);
    } else if let Some(first) = receipt.and_then(|receipt| receipt.same_bytecode_as.as_ref()) {
        doc.text(&format!("The relevant and full rungs are those of the same bytecode in {first}"), Ink::Dim);
    }
    if receipt.is_some_and(Receipt::is_plausible_on_warm) {
        doc.text("The full rung ran warm, on the test classes that the patch can affect.", Ink::Dim);
    }
    if let Some(note) = bug.and_then(|bug| bug.full_note.as_ref()) {
        doc.text(&format!("The full rung stays on {}: {note}", Runner::Plain), Ink::Warn);
    }
}

fn climbed(record: &RungRecord, width: usize) -> Row {
    let glyph = glyphs::status(record.status);
    let tests = match record.status {
        Status::Timeout => "timeout".to_owned(),
        _ if record.tests_run == 0 => String::new(),
        _ => format!("{}/{}", record.tests_run.saturating_sub(record.tests_failed), record.tests_run),
    };
    let runner = if width >= FULL_RUNG_WIDTH { record.runner.as_str() } else { "" };
    Row::of(format!("{:<8}", record.rung), glyph.ink)
        .with(format!("{tests:>10}"), Ink::Text)
        .with(format!(" {:>6} {runner}", text::duration(record.millis)), Ink::Dim)
        .signed(glyph)
}

fn climbing(rung: Rung, done: usize, total: usize, elapsed: &str, width: usize) -> Row {
    let tests = match total {
        0 if done == 0 => String::new(),
        0 => text::count(done, "test"),
        _ => format!("{done}/{total}"),
    };
    let row = Row::of(format!("{rung:<8}"), Ink::Accent)
        .with(format!("{tests:>10}"), Ink::Text)
        .with(format!(" {elapsed:>6} "), Ink::Dim)
        .signed(glyphs::RUNNING);
    let bar_width = if total == 0 { 0 } else { row.room(width).saturating_sub(row.width()).min(20) };
    row.join(&progress_bar(done, total, bar_width))
}

/// Why the trial in view cannot go on, where that is no fault of a patch.
fn trouble(state: &State, bug: &Bug) -> Option<Row> {
    let key = state.cursor.as_ref()?.trial(&state.board);
    let halt = bug.trial(&key.arm, key.sample).and_then(|trial| trial.halt.as_ref());
    let (kind, why) = halt.map(|halt| (halt.cause.into(), halt.message.as_str())).or(bug.trouble())?;
    let glyph = glyphs::state(kind);
    Some(Row::of(format!("{kind}: {}", text::clip(why, 160)), glyph.ink).signed(glyph))
}
