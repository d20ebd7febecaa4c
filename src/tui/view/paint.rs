//! Putting rows, borders and pagers into a frame, in a theme's colours.

use std::ops::Range;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::{Modifier, Style};
use ratatui::widgets::{Block, BorderType, Widget};

use crate::tui::doc::{Row, Run, fit};
use crate::tui::layout;
use crate::tui::pager::Pager;
use crate::tui::theme::{Ink, Theme};

pub struct Painter<'a> {
    pub buffer: Buffer,
    pub theme: &'a Theme,
}

impl Painter<'_> {
    /// Writes at the left of `area`, and leaves in it what remains.
    fn put(&mut self, area: &mut Rect, text: &str, style: Style) {
        if !area.is_empty() {
            let (x, _) = self.buffer.set_stringn(area.x, area.y, text, area.width.into(), style);
            *area = Rect { x, width: area.right() - x, ..*area };
        }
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
    pub fn line(&mut self, mut area: Rect, row: &Row) {
        let is_cut = row.width() > area.width.into();
        let last = Rect { x: area.right().saturating_sub(1), width: 1, ..area };
        area.width -= u16::from(is_cut && area.width > 0);
        for (range, run) in row.pieces(0..row.text.len()) {
            self.put(&mut area, &row.text[range], self.style(run, row.shade));
        }
        if is_cut {
            self.put(&mut last.intersection(self.buffer.area), "…", self.theme.fg(Ink::Dim));
        }
    }

    pub fn shade(&mut self, area: Rect, ink: Ink, fallback: Modifier) {
        self.buffer.set_style(area, self.theme.bg(ink, fallback));
    }

    pub fn frame(&mut self, area: Rect, name: &str, title: &str, is_active: bool) {
        let (ink, border) =
            if is_active { (Ink::Accent, BorderType::Thick) } else { (Ink::Border, BorderType::Rounded) };
        // Where colour can tell the focus, the quieter border will do.
        let border = if self.theme.has_colors() { BorderType::Rounded } else { border };
        Block::bordered().border_type(border).border_style(self.theme.fg(ink)).render(area, &mut self.buffer);
        let (name, title) =
            if name.is_empty() { title.split_once(" ─ ").unwrap_or((title, "")) } else { (name, title) };
        let mut row = Row::default().bold(format!(" {name} "), if is_active { Ink::Accent } else { Ink::Text });
        for part in title.split(" ─ ").filter(|part| !part.is_empty()) {
            let room = usize::from(area.width).saturating_sub(row.width() + 5);
            if room >= part.len().min(12) {
                row = row.with("─", ink).with(format!(" {} ", fit(part, room).trim_end()), Ink::Dim);
            }
        }
        self.line(Rect { x: area.x + 1, width: area.width.saturating_sub(2), height: 1, ..area }, &row);
    }

    /// Marks on the right border which part of `total` is in sight.
    pub fn thumb(&mut self, area: Rect, shown: Range<usize>, total: usize, is_active: bool) {
        let track = usize::from(area.height.saturating_sub(2));
        let length = (shown.len() * track / total.max(1)).clamp(1, track.max(1));
        let start = (shown.start * track.saturating_sub(length)).div_ceil(total.saturating_sub(shown.len()).max(1));
        let style = self.theme.fg(if is_active { Ink::Accent } else { Ink::Dim });
        let symbol = if self.theme.has_colors() { "┃" } else { "█" };
        for y in (start..start + length).filter(|y| *y < track) {
            self.put(&mut Rect::new(area.right() - 1, area.y + 1 + y as u16, 1, 1), symbol, style);
        }
    }

    pub fn pager(&mut self, area: Rect, name: &str, pager: &Pager, is_active: bool) {
        self.frame(area, name, &pager.doc.title, is_active);
        let inner = layout::inner(area);
        let top = pager.top(inner.as_size());
        let rows = pager.doc.rows.iter().enumerate().skip(top.0);
        let lines =
            rows.flat_map(|(at, row)| row.wrap(inner.width.into()).into_iter().map(move |line| (at, row, line)));
        let mut last = top.0;
        for (line_area, (at, row, line)) in inner.rows().zip(lines.skip(top.1)) {
            if let Some(ink) = row.shade {
                self.shade(Rect { x: area.x + 1, width: area.width - 2, ..line_area }, ink, Modifier::empty());
            }
            self.wrapped_line(line_area, row, line, &pager.search);
            last = at;
        }
        if pager.last_top(inner.as_size()) > (0, 0) {
            self.thumb(area, top.0..last + 1, pager.doc.rows.len(), is_active);
        }
    }

    fn wrapped_line(&mut self, mut area: Rect, row: &Row, line: Range<usize>, search: &str) {
        let found_style = self.theme.fg(Ink::Warn).add_modifier(Modifier::REVERSED);
        if line.start == 0 {
            for (text, ink) in &row.gutter {
                let is_found = !search.is_empty() && text.to_ascii_lowercase().contains(search);
                self.put(&mut area, text, if is_found { found_style } else { self.theme.fg(*ink) });
            }
        } else {
            let indent = " ".repeat(row.gutter_width() + row.hanging(area.width.into()));
            self.put(&mut area, &indent, Style::new());
        }
        let matches = row.matches(search);
        for (range, run) in row.pieces(line) {
            let (style, mut from) = (self.style(run, row.shade), range.start);
            for found in matches.iter().filter(|found| found.start < range.end && found.end > range.start) {
                let found = found.start.max(range.start)..found.end.min(range.end);
                self.put(&mut area, &row.text[from..found.start], style);
                from = found.end;
                self.put(&mut area, &row.text[found], found_style);
            }
            self.put(&mut area, &row.text[from..range.end], style);
        }
    }
}

/// One line of the parts that fit `width`, in their order. The higher a part's number, the sooner it is left out.
pub fn fitting(mut parts: Vec<(u8, Row)>, width: u16) -> Row {
    let length =
        |parts: &[(u8, Row)], gap: usize| parts.iter().map(|(_, row)| row.width() + gap).sum::<usize>() + 1 - gap;
    while parts.len() > 1 && length(&parts, 2) > width.into() {
        let least = parts.iter().enumerate().max_by_key(|(_, (rank, _))| *rank).map_or(0, |(at, _)| at);
        parts.remove(least);
    }
    let gap = if !parts.is_empty() && length(&parts, 3) <= width.into() { "   " } else { "  " };
    let gaps = [" "].into_iter().chain(std::iter::repeat(gap));
    parts.iter().zip(gaps).fold(Row::default(), |line, ((_, part), gap)| line.with(gap, Ink::Text).join(part))
}
