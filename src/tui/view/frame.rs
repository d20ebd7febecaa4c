//! One whole frame: the header, the panes and the bottom line.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use super::layout::{self, Placed, SMALLEST};
use super::painter::Painter;
use super::{action_list, footer, header, manifest};
use crate::tui::doc::{Pager, Row};
use crate::tui::keys::{Action, LookAction};
use crate::tui::screen::Pane;
use crate::tui::state::{Dialog, State};
use crate::tui::style::{Ink, Theme, glyphs};

pub fn draw(state: &State, theme: &Theme) -> Buffer {
    let area = Rect::from((Position::ORIGIN, state.size));
    let mut painter = Painter::new(area, theme, layout::framing(state));
    if area.width < SMALLEST.width || area.height < SMALLEST.height {
        let needs = format!("The cockpit needs {}×{}.", SMALLEST.width, SMALLEST.height);
        let way_out = format!("{} detaches.", state.key(Action::Look(LookAction::Detach)));
        area.rows().zip([needs, way_out]).for_each(|(line, text)| painter.line(line, &Row::of(text, Ink::Warn)));
    } else {
        area.rows().zip(header::lines(state)).for_each(|(line, row)| painter.line(line, &row));
        match &state.dialog {
            Some(Dialog::Actions { query, selected }) => {
                action_list::draw(&mut painter, state, query.value(), *selected)
            }
            _ => layout::panes(state).into_iter().for_each(|placed| draw_pane(&mut painter, state, placed)),
        }
        footer::draw(&mut painter, state);
    }

    if theme.ascii {
        for cell in painter.buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
            cell.set_symbol(glyphs::ascii(cell.symbol()));
        }
    }
    painter.buffer
}

fn draw_pane(painter: &mut Painter, state: &State, placed: Placed) {
    let Placed { pane, area, inner } = placed;
    if pane == Pane::Manifest {
        return manifest::draw(painter, state, placed);
    }

    let empty = Pager::default();
    let pager = state.pagers.get(&pane).unwrap_or(&empty);
    let is_active = pane == state.active();
    painter.frame(area, pane.name(), &pager.doc.title, is_active);
    painter.pager(area, inner, pager, is_active);
    if let Some(open) = state.page.as_ref().filter(|open| !open.page.tabs.is_empty()) {
        let shown = open.topic.tab.unwrap_or(pager.doc.tab);
        painter.line(Rect { y: inner.y - 1, height: 1, ..inner }, &tabs(open.page.tabs, shown));
    }
}

fn tabs(names: &[&str], shown: usize) -> Row {
    names.iter().enumerate().fold(Row::default(), |row, (at, name)| match at == shown {
        true => row.bold(format!("[{}: {name}] ", at + 1), Ink::Accent),
        false => row.with(format!(" {}: {name}  ", at + 1), Ink::Dim),
    })
}

/// Puts back from `shown` all panes but the manifest, which leaves little to write.
pub fn keep_detail(state: &State, frame: &mut Buffer, shown: &Buffer) {
    if frame.area != shown.area {
        return;
    }
    let others = layout::panes(state).into_iter().filter(|placed| placed.pane != Pane::Manifest);
    for at in others.flat_map(|placed| placed.area.positions()) {
        if let (Some(cell), Some(old)) = (frame.cell_mut(at), shown.cell(at)) {
            cell.clone_from(old);
        }
    }
}
