//! Drawing the state into a frame. Only what is in sight is looked at.

mod footer;
pub mod header;
pub mod manifest;
mod paint;

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};

use self::paint::Painter;
use super::doc::Row;
use super::glyphs;
use super::layout::{self, Pane, SMALLEST};
use super::state::State;
use super::theme::{Ink, Theme};

pub fn draw(state: &State, theme: &Theme) -> Buffer {
    let area = Rect::from((Position::ORIGIN, state.size));
    let mut painter = Painter { buffer: Buffer::empty(area), theme };
    painter.buffer.set_style(area, theme.base());
    if area.width < SMALLEST.width || area.height < SMALLEST.height {
        let lines = [format!("The cockpit needs {}×{}.", SMALLEST.width, SMALLEST.height), "q detaches.".to_owned()];
        area.rows().zip(lines).for_each(|(line, text)| painter.line(line, &Row::of(text, Ink::Warn)));
    } else {
        header::draw(&mut painter, state);
        for (pane, area) in layout::panes(state) {
            let is_active = pane == state.active();
            match state.pagers.get(&pane) {
                _ if pane == Pane::Manifest => manifest::draw(&mut painter, state, area, is_active),
                Some(pager) => painter.pager(area, pane.name(), pager, is_active),
                None => painter.frame(area, pane.name(), "", is_active),
            }
        }
        footer::draw(&mut painter, state, Rect { y: area.height - 1, height: 1, ..area });
    }
    if theme.ascii {
        for cell in painter.buffer.content.iter_mut().filter(|cell| !cell.symbol().is_ascii()) {
            cell.set_symbol(glyphs::ascii(cell.symbol()));
        }
    }
    painter.buffer
}

/// Puts back from `shown` all panes but the manifest, which leaves little to write.
pub fn keep_detail(state: &State, frame: &mut Buffer, shown: &Buffer) {
    let panes =
        layout::panes(state).into_iter().filter(|(pane, _)| *pane != Pane::Manifest && frame.area == shown.area);
    for at in panes.flat_map(|(_, area)| area.positions()).collect::<Vec<_>>() {
        if let (Some(cell), Some(old)) = (frame.cell_mut(at), shown.cell(at)) {
            cell.clone_from(old);
        }
    }
}
