//! Putting rows, frames and pagers into a frame buffer, in a theme's colours.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::widgets::{Block, BorderType, Borders, Clear, Widget};

use crate::tui::doc::{Pager, Row, Run, fit};
use crate::tui::style::{Ink, Theme};

/// What stands around a pane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Box,
    /// Only a line above it, which spares a row.
    Rule,
}

impl Framing {
    pub fn rows(self) -> u16 {
        match self {
            Self::Box => 2,
            Self::Rule => 1,
        }
    }
}

pub struct Painter<'a> {
    pub buffer: Buffer,
    theme: &'a Theme,
    framing: Framing,
}

impl<'a> Painter<'a> {
    pub fn new(area: Rect, theme: &'a Theme, framing: Framing) -> Self {
        let mut buffer = Buffer::empty(area);
        buffer.set_style(area, theme.base());
        Self { buffer, theme, framing }
    }

    pub fn clear(&mut self, area: Rect) {
        Clear.render(area, &mut self.buffer);
        self.buffer.set_style(area, self.theme.base());
    }

    pub fn shade(&mut self, area: Rect, ink: Ink, fallback: Modifier) {
        self.buffer.set_style(area, self.theme.bg(ink, fallback));
    }

    /// Writes at the left of `area`, and leaves in it what remains.
    fn put(&mut self, area: &mut Rect, text: &str, style: Style) {
        if !area.is_empty() {
            let (x, _) = self.buffer.set_stringn(area.x, area.y, text, area.width.into(), style);
            *area = Rect { x, width: area.right() - x, ..*area };
        }
    }

    fn put_at(&mut self, x: u16, y: u16, symbol: &str, style: Style) {
        self.put(&mut Rect::new(x, y, 1, 1).intersection(self.buffer.area), symbol, style);
    }

    fn style(&self, run: Run, shade: Option<Ink>) -> Style {
        let style = self.theme.fg(run.ink);
        let changed = |ink| self.theme.fg(Ink::Text).patch(self.theme.bg(ink, Modifier::UNDERLINED | Modifier::BOLD));
        match shade {
            Some(Ink::Added) if run.marked => changed(Ink::AddedWord),
            Some(Ink::Removed) if run.marked => changed(Ink::RemovedWord),
            _ if run.marked => style.add_modifier(Modifier::BOLD),
            _ => style,
        }
    }

    /// The row's text on one line, cut where it does not fit.
    pub fn line(&mut self, area: Rect, row: &Row) {
        if area.is_empty() {
            return;
        }
        let is_cut = row.text.trim_end().len() > row.within(0..area.width.into()).end;
        let mut rest = Rect { width: area.width - u16::from(is_cut), ..area };
        self.text(&mut rest, row, 0..row.text.len(), "");
        if is_cut {
            self.put_at(area.right() - 1, area.y, "…", self.theme.fg(Ink::Dim));
        }
    }

    /// With no `name`, the title's first part takes its place.
    pub fn frame(&mut self, area: Rect, name: &str, title: &str, is_active: bool) {
        let ink = if is_active { Ink::Accent } else { Ink::Border };
        // Where colour can tell the focus, the quieter border will do.
        let border = if is_active && !self.theme.has_colors() { BorderType::Thick } else { BorderType::Rounded };
        let has_neighbour = area.right() < self.buffer.area.right();
        let borders = match self.framing {
            Framing::Box => Borders::ALL,
            Framing::Rule if has_neighbour => Borders::TOP | Borders::RIGHT,
            Framing::Rule => Borders::TOP,
        };
        Block::new()
            .borders(borders)
            .border_type(border)
            .border_style(self.theme.fg(ink))
            .render(area, &mut self.buffer);

        let mut parts = [name].into_iter().chain(title.split(" ─ ")).filter(|part| !part.is_empty());
        let Some(name) = parts.next() else { return };
        let mut row = Row::strong(format!(" {name} "), if is_active { Ink::Accent } else { Ink::Text });
        for (at, part) in parts.enumerate() {
            let room = usize::from(area.width).saturating_sub(row.width() + 5);
            if part.chars().count() <= room || (at == 0 && room >= 12) {
                row = row.with("─", ink).with(format!(" {} ", fit(part, room).trim_end()), Ink::Dim);
            }
        }
        self.line(Rect { x: area.x + 1, width: area.width.saturating_sub(2), ..area }, &row);
    }

    /// Marks on the right border which part of `total` is in sight.
    pub fn thumb(&mut self, area: Rect, inner: Rect, shown: Range<usize>, total: usize, is_active: bool) {
        let track = usize::from(inner.height);
        let length = (shown.len() * track / total.max(1)).clamp(1, track.max(1));
        let start = (shown.start * track.saturating_sub(length)).div_ceil(total.saturating_sub(shown.len()).max(1));
        let style = self.theme.fg(if is_active { Ink::Accent } else { Ink::Dim });
        let symbol = if self.theme.has_colors() { "┃" } else { "█" };
        for y in (start..start + length).filter(|y| *y < track) {
            self.put_at(area.right() - 1, inner.y + y as u16, symbol, style);
        }
    }

    pub fn pager(&mut self, area: Rect, inner: Rect, pager: &Pager, is_active: bool) {
        let top = pager.top(inner.as_size());
        let rows = pager.doc.rows.iter().enumerate().skip(top.row);
        let lines =
            rows.flat_map(|(at, row)| row.wrap(inner.width.into()).into_iter().map(move |part| (at, row, part)));

        let mut last_row = top.row;
        for (line, (at, row, part)) in inner.rows().zip(lines.skip(top.line)) {
            if let Some(ink) = row.shade {
                self.shade(Rect { x: area.x + 1, width: area.width - 2, ..line }, ink, Modifier::empty());
            }
            if row.scrolls(line.width.into()) {
                self.scrolled_line(line, row, pager.left_of(row, line.width.into()), &pager.search);
            } else {
                self.wrapped_line(line, row, part, &pager.search);
            }
            last_row = at;
        }
        if pager.overflows(inner.as_size()) {
            self.thumb(area, inner, top.row..last_row + 1, pager.doc.rows.len(), is_active);
        }
    }

    fn wrapped_line(&mut self, mut area: Rect, row: &Row, part: Range<usize>, search: &str) {
        if part.start == 0 {
            self.gutter(&mut area, row, search);
        } else {
            let indent = " ".repeat(row.gutter_width() + row.hanging(area.width.into()));
            self.put(&mut area, &indent, Style::new());
        }
        self.text(&mut area, row, part, search);
    }

    /// `‹` and `›` say that there is more to the left or the right.
    fn scrolled_line(&mut self, mut area: Rect, row: &Row, left: usize, search: &str) {
        self.gutter(&mut area, row, search);
        let more = self.theme.fg(Ink::Accent).add_modifier(Modifier::BOLD);
        let mut columns = left..left + usize::from(area.width);
        if left > 0 && !row.text.trim().is_empty() {
            self.put(&mut area, "‹", more);
            columns.start += 1;
        }
        if row.width() > columns.end && !area.is_empty() {
            self.put_at(area.right() - 1, area.y, "›", more);
            columns.end -= 1;
        }
        self.text(&mut area, row, row.within(columns), search);
    }

    fn found_style(&self) -> Style {
        self.theme.fg(Ink::Warn).add_modifier(Modifier::REVERSED)
    }

    fn gutter(&mut self, area: &mut Rect, row: &Row, search: &str) {
        for (text, ink) in &row.gutter {
            let is_found = !search.is_empty() && text.to_ascii_lowercase().contains(search);
            self.put(area, text, if is_found { self.found_style() } else { self.theme.fg(*ink) });
        }
    }

    /// A part of the row's text, with the matches of `search` marked.
    fn text(&mut self, area: &mut Rect, row: &Row, part: Range<usize>, search: &str) {
        let matches = row.matches(search);
        for (range, run) in row.pieces(part) {
            let style = self.style(run, row.shade);
            let mut from = range.start;
            for found in matches.iter().filter(|found| found.start < range.end && found.end > range.start) {
                let found = found.start.max(range.start)..found.end.min(range.end);
                self.put(area, &row.text[from..found.start], style);
                from = found.end;
                self.put(area, &row.text[found], self.found_style());
            }
            self.put(area, &row.text[from..range.end], style);
        }
    }
}
