//! One line of text in several inks, and how it fits a width.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::text;
use crate::tui::style::Ink;
use crate::tui::style::glyphs::Glyph;

/// A stretch of a row in one ink.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The offset in the row's text at which it ends.
    pub end: usize,
    pub ink: Ink,
    /// A changed word in a shaded row; bold elsewhere.
    pub marked: bool,
}

/// What becomes of a row that is wider than its pane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Flow {
    #[default]
    Wrap,
    /// It stays on one line, and scrolls sideways. For code and tables.
    Scroll,
    /// It wraps where a few lines show all its changed words and one would not, and scrolls otherwise.
    Fold,
}

const MOST_FOLDED_LINES: usize = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Stands left of the text, and stays blank where the row wraps.
    pub gutter: Vec<(String, Ink)>,
    pub text: String,
    pub runs: Vec<Run>,
    /// The background of the whole row.
    pub shade: Option<Ink>,
    pub flow: Flow,
}

impl Row {
    pub fn of(text: impl AsRef<str>, ink: Ink) -> Self {
        Self::default().with(text, ink)
    }

    pub fn strong(text: impl AsRef<str>, ink: Ink) -> Self {
        Self::default().bold(text, ink)
    }

    pub fn heading(text: impl AsRef<str>) -> Self {
        Self { shade: Some(Ink::Selection), ..Self::strong(text, Ink::Accent) }
    }

    pub fn with(mut self, text: impl AsRef<str>, ink: Ink) -> Self {
        self.push(text.as_ref(), ink, false);
        self
    }

    pub fn bold(mut self, text: impl AsRef<str>, ink: Ink) -> Self {
        self.push(text.as_ref(), ink, true);
        self
    }

    pub fn gutter(mut self, text: impl AsRef<str>, ink: Ink) -> Self {
        self.gutter.push((printable(text.as_ref()), ink));
        self
    }

    /// With the sign in its gutter.
    pub fn signed(self, glyph: Glyph) -> Self {
        self.gutter(format!("{} ", glyph.sign), glyph.ink)
    }

    pub fn unwrapped(self) -> Self {
        Self { flow: Flow::Scroll, ..self }
    }

    pub fn join(self, other: &Self) -> Self {
        self.join_part(other, 0..other.text.len())
    }

    pub fn join_part(mut self, other: &Self, part: Range<usize>) -> Self {
        other.pieces(part).for_each(|(range, run)| self.push(&other.text[range], run.ink, run.marked));
        self
    }

    pub(super) fn push(&mut self, text: &str, ink: Ink, marked: bool) {
        self.text.push_str(&printable(text));
        match self.runs.last_mut() {
            Some(last) if last.ink == ink && last.marked == marked => last.end = self.text.len(),
            _ => self.runs.push(Run { end: self.text.len(), ink, marked }),
        }
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    pub fn gutter_width(&self) -> usize {
        self.gutter.iter().map(|(text, _)| text.width()).sum()
    }

    /// The columns that a pane this wide leaves for the text.
    pub fn room(&self, width: usize) -> usize {
        width.saturating_sub(self.gutter_width()).max(2)
    }

    /// The parts of the runs that lie within `range`.
    pub fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Run)> {
        let starts = [0].into_iter().chain(self.runs.iter().map(|run| run.end));
        let clipped = move |(start, run): (usize, &Run)| (start.max(range.start)..run.end.min(range.end), *run);
        starts.zip(&self.runs).map(clipped).filter(|(range, _)| range.start < range.end)
    }

    /// How far the lines after the first are indented, in a pane this wide.
    pub fn hanging(&self, width: usize) -> usize {
        let indent = self.text.len() - self.text.trim_start_matches(' ').len();
        if indent == 0 && self.flow == Flow::Wrap { 0 } else { (indent + 2).min(self.room(width) / 4) }
    }

    /// Whether it stays on one line in a pane this wide.
    pub fn scrolls(&self, width: usize) -> bool {
        match self.flow {
            Flow::Wrap => false,
            Flow::Scroll => true,
            Flow::Fold => {
                let end_of_changes = self.runs.iter().rfind(|run| run.marked).map_or(0, |run| run.end);
                self.text[..end_of_changes].width() < self.room(width) || self.broken(width).len() > MOST_FOLDED_LINES
            }
        }
    }

    /// The lines that it takes in a pane this wide; at least one.
    pub fn wrap(&self, width: usize) -> Vec<Range<usize>> {
        if self.scrolls(width) { std::iter::once(0..self.text.len()).collect() } else { self.broken(width) }
    }

    fn broken(&self, width: usize) -> Vec<Range<usize>> {
        let mut lines = Vec::new();
        let mut start = 0;
        let mut room = self.room(width);
        while let Some(length) = line_break(&self.text[start..], room) {
            lines.push(start..start + length);
            start += length;
            room = self.room(width) - self.hanging(width);
        }
        lines.push(start..self.text.len());
        lines
    }

    /// The text that lies wholly within these columns.
    pub fn within(&self, columns: Range<usize>) -> Range<usize> {
        let mut part = self.text.len()..self.text.len();
        let mut column = 0;
        for (at, c) in self.text.char_indices() {
            if column >= columns.start {
                part.start = part.start.min(at);
            }
            column += c.width().unwrap_or(0);
            if column > columns.end {
                return part.start.min(at)..at;
            }
        }
        part
    }

    /// How far to scroll sideways to bring the start of `part` into a pane this wide.
    pub fn scroll_to_show(&self, part: Range<usize>, width: usize) -> usize {
        const ENOUGH_TO_READ: usize = 12;
        const STEP: usize = 8;
        let room = self.room(width);
        let start = self.text[..part.start].width();
        let end = start + self.text[part].width().min(ENOUGH_TO_READ);
        if end < room || self.width() <= room { 0 } else { start.saturating_sub(room / 2).next_multiple_of(STEP) }
    }

    /// The first changed word, in a row of a diff.
    pub fn first_change(&self) -> Option<Range<usize>> {
        let is_changed = matches!(self.shade, Some(Ink::Added | Ink::Removed));
        self.pieces(0..self.text.len()).find(|(_, run)| is_changed && run.marked).map(|(range, _)| range)
    }

    /// Whether `needle`, which is in lower case, is in the text or the gutter.
    pub fn has(&self, needle: &str) -> bool {
        let mut texts = self.gutter.iter().map(|(text, _)| text).chain([&self.text]);
        !needle.is_empty() && texts.any(|text| text.to_ascii_lowercase().contains(needle))
    }

    /// Where `needle`, which is in lower case, occurs in any case.
    pub fn matches(&self, needle: &str) -> Vec<Range<usize>> {
        if needle.is_empty() {
            return Vec::new();
        }
        self.text.to_ascii_lowercase().match_indices(needle).map(|(at, found)| at..at + found.len()).collect()
    }
}

/// The length of the first line, unless all of `text` fits. It ends after a space where it can.
fn line_break(text: &str, room: usize) -> Option<usize> {
    let mut used = 0;
    let (cut, overflowing) = text.char_indices().find(|(_, c)| {
        used += c.width().unwrap_or(0);
        used > room && *c != ' '
    })?;
    if cut == 0 {
        return Some(overflowing.len_utf8());
    }
    let after = |marks: &[char]| text[..cut].rfind(marks).map(|at| at + 1).filter(|at| *at > cut / 3);
    Some(after(&[' ']).or_else(|| after(&['/', '.', ',', '(', ':'])).unwrap_or(cut))
}

fn printable(text: &str) -> String {
    text::neutralise(text).replace('\t', "    ").replace('\n', " ")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn wrapped(text: &str, width: usize) -> Vec<String> {
        let row = Row::of(text, Ink::Text);
        row.wrap(width).into_iter().map(|range| row.text[range].to_owned()).collect()
    }

    #[test]
    fn rows_wrap_at_words_and_count_wide_characters_twice() {
        assert_eq!(wrapped("expected eight digits", 16), ["expected eight ", "digits"]);
        assert_eq!(wrapped("日本語のテキスト", 7), ["日本語", "のテキ", "スト"]);
    }

    #[test]
    fn a_window_takes_whole_characters_only() {
        let row = Row::of("a日本語b", Ink::Text);
        assert_eq!([0..2, 2..6, 3..99, 9..12].map(|columns| &row.text[row.within(columns)]), ["a", "本", "本語b", ""]);
    }

    proptest! {
        #[test]
        fn wrapping_loses_nothing_and_nothing_is_obeyed(text in "[ a.日\t\u{1b}\u{9b}\r]{0,80}", width in 0..30usize) {
            let lines = wrapped(&text, width);
            prop_assert_eq!(lines.concat(), Row::of(&text, Ink::Text).text);
            prop_assert!(lines.iter().all(|line| line.trim_end().width() <= width.max(2)));
            prop_assert!(!lines.concat().contains(char::is_control));
        }
    }
}
