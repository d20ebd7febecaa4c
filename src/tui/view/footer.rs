//! The bottom line: the keys that hold now, a notice, or a dialog.

use ratatui::layout::Rect;
use ratatui::style::Modifier;
use tui_input::Input;
use unicode_width::UnicodeWidthChar;

use super::paint::{Painter, fitting};
use crate::board::RunState;
use crate::tui::doc::Row;
use crate::tui::keys;
use crate::tui::state::{Dialog, Purpose, State};
use crate::tui::theme::Ink;

fn hint(keys: &str, label: &str) -> Row {
    Row::default().bold(keys, Ink::Accent).with(format!(" {label}"), Ink::Dim)
}

pub fn draw(painter: &mut Painter, state: &State, area: Rect) {
    let question = match (&state.dialog, &state.notice) {
        (Some(Dialog::Input(purpose, input)), _) => return typing(painter, purpose, input, area),
        (Some(Dialog::Mark(candidate)), _) => Some(format!("Mark {} as {}:", candidate.bug_id, state.triage.reviewer)),
        (Some(Dialog::Copy), _) => Some("Copy:".to_owned()),
        (Some(Dialog::Confirm(question, _)), _) => Some(question.clone()),
        (None, Some((notice, ink, _))) => return painter.line(area, &Row::of(format!(" {notice}"), *ink)),
        (None, None) => None,
    };
    let scopes = state.scopes();
    // A key that an earlier scope has taken is not offered again.
    let mut offered = Vec::new();
    let mut parts: Vec<(u8, Row)> = Vec::new();
    for binding in keys::within(&scopes).filter(|binding| !binding.hint.is_empty()) {
        let is_idle =
            (binding.hint == "zoom" && state.page.is_some()) || (binding.hint == "follow" && state.following.is_some());
        if !is_idle && !binding.main_keys().split(' ').any(|key| offered.contains(&key)) {
            offered.extend(binding.main_keys().split(' '));
            let label = match (binding.hint, state.board.run_state()) {
                ("pause", RunState::Paused | RunState::Pausing) => "resume",
                ("pause", RunState::Stopped | RunState::NotStarted) => "start",
                (label, _) => label,
            };
            let rank = if matches!(label, "find" | "zoom") { 7 } else { offered.len() as u8 };
            parts.push((rank, hint(binding.main_keys(), label)));
        }
    }
    match question {
        Some(question) => {
            parts.insert(0, (0, Row::default().bold(question, Ink::Warn)));
            parts.push((9, hint("esc", "cancel")));
        }
        None if state.page.is_some() => {}
        None => parts.extend([(0, hint("?", "help")), (0, hint("q", "detach"))]),
    }
    painter.line(area, &fitting(parts, area.width));
}

fn typing(painter: &mut Painter, purpose: &Purpose, input: &Input, area: Rect) {
    let label = match purpose {
        Purpose::Filter => " filter /".to_owned(),
        Purpose::Search => " search /".to_owned(),
        Purpose::Note => " note: ".to_owned(),
        Purpose::MarkNote(_, verdict) => format!(" {verdict}; a note, then enter: "),
    };
    let label = Row::default().bold(label, Ink::Warn);
    let room = usize::from(area.width).saturating_sub(label.width() + 2);
    let (scroll, mut passed) = (input.visual_scroll(room), 0);
    let shown = input.value().chars().skip_while(|c| {
        let is_before = passed < scroll;
        passed += c.width().unwrap_or(0);
        is_before
    });
    let caret = Rect::new((label.width() + input.visual_cursor().saturating_sub(scroll)) as u16, area.y, 1, 1);
    painter.line(area, &label.with(shown.collect::<String>(), Ink::Text));
    painter.buffer.set_style(caret, Modifier::REVERSED);
}
