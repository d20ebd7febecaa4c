//! The live part of the prompt pane: its title, a held message, and the reply as it streams in.

use super::trajectory;
use crate::record::{Activity, RoundKey, Stage};
use crate::text;
use crate::tui::cursor::Spot;
use crate::tui::doc::{Anchor, Doc, Row, markdown, short_count};
use crate::tui::load::{self, Detail};
use crate::tui::state::State;
use crate::tui::style::Ink;
use crate::tui::work;

const HELD: &str = "Held by step mode: not sent yet";

/// Adds to the rows from files what is in no file yet.
pub fn add_live_part(doc: &mut Doc, state: &State, detail: &Detail) {
    doc.title = title(state, detail);
    let open_row = trajectory::add(doc, detail, state.open_step);
    match detail.spot.activity(&state.board).filter(|_| detail.reply.is_none()) {
        Some(work) => add_work(doc, state, work),
        None if doc.rows.is_empty() => doc.text("No prompt yet.", Ink::Dim),
        None => {}
    }
    if let Some(row) = open_row {
        doc.anchor = Anchor::Row { row, lead: 1 };
    }
}

fn add_work(doc: &mut Doc, state: &State, work: &Activity) {
    match (&work.stage, doc.anchor) {
        (Stage::Step { draft }, _) if work.saved_steps > 0 => {
            doc.heading("Held by step mode");
            doc.push(Row::of(draft, Ink::Text).unwrapped());
            doc.anchor = Anchor::End;
        }
        (Stage::Running { .. }, _) if !work.reply.is_empty() => {
            doc.heading("The agent's output");
            doc.text(&work.reply, Ink::Text);
            doc.anchor = Anchor::End;
        }
        // The text opens at the heading of its last message.
        (Stage::Step { .. }, Anchor::Row { row, .. }) if row < doc.rows.len() => doc.rows[row] = Row::heading(HELD),
        (Stage::Step { draft }, _) => {
            doc.heading(HELD);
            doc.open_here(0);
            markdown::add(doc, draft, None);
        }
        (Stage::Calling, _) if !work.reply.is_empty() => {
            let is_scripted = state.canned_replies() == Some("scripted");
            doc.heading(if is_scripted { "Scripted reply, streaming" } else { "Reply, streaming" });
            markdown::add(doc, &work.reply, None);
            doc.anchor = Anchor::End;
        }
        _ if work.round.is_none() && doc.rows.is_empty() => {
            doc.text("Before any model is asked, three controls check the harness.", Ink::Dim);
            doc.rows.extend(work.control.map(|kind| Row::of(load::purpose(kind), Ink::Text)));
        }
        _ => {}
    }
}

fn title(state: &State, detail: &Detail) -> String {
    match (&detail.spot, detail.control()) {
        (Spot::Round(key), _) => round_name(state, key) + &size(detail).unwrap_or_default(),
        (spot, Some(control)) => format!("{} · control: {}", spot.bug(), work::control_name(control.kind)),
        (spot, None) => spot.bug().to_string(),
    }
}

fn round_name(state: &State, key: &RoundKey) -> String {
    let trials = state.board.bug(&key.bug_id).map_or(&[][..], |bug| bug.arm(&key.arm));
    let mut parts = vec![key.bug_id.to_string(), key.arm.clone()];
    parts.extend((trials.len() > 1).then(|| format!("sample {}", key.sample)));
    parts.extend((key.attempt > 1).then(|| format!("attempt {}", key.attempt)));
    if let Some(settings) = state.board.settings.as_ref().filter(|_| trials.iter().any(|trial| trial.planned)) {
        parts.push(format!("round {}/{}", key.round, settings.max_rounds));
    }
    parts.join(" · ")
}

/// As the provider counted it, or else an estimate.
fn size(detail: &Detail) -> Option<String> {
    if let Some(tokens) = detail.reply.as_ref().and_then(|reply| reply.input_tokens) {
        return Some(format!(" ─ {} tokens", short_count(tokens)));
    }
    let estimate: usize = detail.messages.iter().map(|message| text::estimate_tokens(&message.content)).sum();
    (estimate > 0).then(|| format!(" ─ ~{} tokens", short_count(estimate as u64)))
}
