//! The searchable list of all actions, which covers the panes while it is open.

use ratatui::layout::{Margin, Rect};
use ratatui::style::Modifier;

use super::layout;
use super::painter::Painter;
use crate::tui::doc::{Row, fit};
use crate::tui::keys::{Command, Place};
use crate::tui::state::State;
use crate::tui::style::Ink;

pub fn draw(painter: &mut Painter, state: &State, query: &str, selected: usize) {
    let area = layout::body(state);
    let commands = state.matching_commands(query);
    painter.frame(area, "Actions", "type to search; ↑ ↓ choose; enter runs; esc closes", true);

    let inner = area.inner(Margin::new(1, 1));
    let inner = Rect { height: area.height.saturating_sub(layout::framing(state).rows()), ..inner };
    if commands.is_empty() {
        return painter.line(inner, &Row::of(" No action matches.", Ink::Dim));
    }

    let top = (selected + 1).saturating_sub(inner.height.into());
    for (line, (at, command)) in inner.rows().zip(commands.iter().enumerate().skip(top)) {
        if at == selected {
            painter.shade(line, Ink::Selection, Modifier::REVERSED);
        }
        painter.line(line, &entry(state, command));
    }
    if commands.len() > inner.height.into() {
        painter.thumb(area, inner, top..top + usize::from(inner.height), commands.len(), true);
    }
}

/// An action of the other screen is dimmed.
fn entry(state: &State, command: &Command) -> Row {
    let screen = if let Place::Only(screen) = command.place { screen } else { state.screen };
    let key = state.keymap.keys(&[screen.into()], command.action).first().copied().unwrap_or_default();
    let here = |ink| if screen == state.screen { ink } else { Ink::Dim };
    Row::strong(fit(key, 8), here(Ink::Accent))
        .with(fit(command.name, 16), Ink::Dim)
        .with(command.help, here(Ink::Text))
}
