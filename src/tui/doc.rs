//! Text with inks, as a pane shows it. It knows no theme and no width, and holds nothing a terminal would obey.

use std::ops::Range;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::theme::Ink;
use crate::text;

/// Longer lines become several rows, so that drawing a row has a bounded cost.
const LONGEST_ROW: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The offset in the row's text at which it ends.
    pub end: usize,
    pub ink: Ink,
    /// A changed word in a shaded row; bold elsewhere.
    pub marked: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Row {
    /// Stands left of the text, and stays blank where the row wraps.
    pub gutter: Vec<(String, Ink)>,
    pub text: String,
    pub runs: Vec<Run>,
    /// The background of the whole row.
    pub shade: Option<Ink>,
}

impl Row {
    pub fn heading(text: impl AsRef<str>) -> Self {
        Self { shade: Some(Ink::Selection), ..Self::default().bold(text, Ink::Accent) }
    }

    pub fn of(text: impl AsRef<str>, ink: Ink) -> Self {
        Self::default().with(text, ink)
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

    pub fn join(mut self, other: &Self) -> Self {
        other.pieces(0..other.text.len()).for_each(|(range, run)| self.push(&other.text[range], run.ink, run.marked));
        self
    }

    pub fn push(&mut self, text: &str, ink: Ink, marked: bool) {
        self.text.push_str(&printable(text));
        match self.runs.last_mut() {
            Some(last) if (last.ink, last.marked) == (ink, marked) => last.end = self.text.len(),
            _ => self.runs.push(Run { end: self.text.len(), ink, marked }),
        }
    }

    pub fn width(&self) -> usize {
        self.text.width()
    }

    pub fn gutter_width(&self) -> usize {
        self.gutter.iter().map(|(text, _)| text.width()).sum()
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
        if indent == 0 { 0 } else { (indent + 2).min(width.saturating_sub(self.gutter_width()) / 4) }
    }

    /// The lines that it takes in a pane this wide; at least one. They break after a space where they can.
    pub fn wrap(&self, width: usize) -> Vec<Range<usize>> {
        let full = width.saturating_sub(self.gutter_width()).max(2);
        let (mut lines, mut start) = (Vec::new(), 0);
        loop {
            let room = if start == 0 { full } else { full - self.hanging(width) };
            let rest = &self.text[start..];
            let mut used = 0;
            let overflow = rest.char_indices().find(|(_, c)| {
                used += c.width().unwrap_or(0);
                used > room && *c != ' '
            });
            let Some((cut, first)) = overflow else {
                lines.push(start..self.text.len());
                return lines;
            };
            let after = |marks: &[char]| rest[..cut].rfind(marks).map(|at| at + 1).filter(|at| *at > cut / 3);
            let length = after(&[' ']).or_else(|| after(&['/', '.', ',', '(', ':'])).unwrap_or(cut);
            let length = length.max(if cut == 0 { first.len_utf8() } else { 1 });
            lines.push(start..start + length);
            start += length;
        }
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

fn printable(text: &str) -> String {
    text::neutralise(text).replace('\t', "    ").replace('\n', " ")
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doc {
    /// Follows the pane's name in its border.
    pub title: String,
    pub rows: Vec<Row>,
    /// The row at which it opens; past the last row, it stays at its end.
    pub anchor: usize,
    /// How many rows above the anchor to show as well, as far as the pane has room.
    pub lead: usize,
}

impl Doc {
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    pub fn saying(mut self, text: &str, ink: Ink) -> Self {
        self.text(text, ink);
        self
    }

    pub fn push(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn text(&mut self, text: &str, ink: Ink) {
        for mut line in text.lines() {
            while line.len() > LONGEST_ROW {
                let cut = (0..=LONGEST_ROW).rev().find(|at| line.is_char_boundary(*at)).unwrap_or(line.len());
                self.push(Row::of(&line[..cut], ink));
                line = &line[cut..];
            }
            self.push(Row::of(line, ink));
        }
    }

    /// A blank row, unless there is one or nothing above.
    pub fn gap(&mut self) {
        if self.rows.last().is_some_and(|row| !row.text.is_empty() || !row.gutter.is_empty()) {
            self.push(Row::default());
        }
    }

    /// Returns its row.
    pub fn heading(&mut self, text: impl AsRef<str>) -> usize {
        self.gap();
        self.push(Row::heading(text));
        self.rows.len() - 1
    }
}

/// `text` cut or padded to take exactly `width` columns.
pub fn fit(text: &str, width: usize) -> String {
    let room = if text.width() > width { width.saturating_sub(1) } else { width };
    let mut used = 0;
    let kept = text.chars().take_while(|c| {
        used += c.width().unwrap_or(0);
        used <= room
    });
    let kept: String = kept.chain((room < width).then_some('…')).collect();
    let padding = " ".repeat(width.saturating_sub(kept.width()));
    kept + &padding
}

/// `980`, `3.1k`, `41k`, `2.4M`.
pub fn short_count(n: u64) -> String {
    match n {
        0..1000 => n.to_string(),
        1000..9950 => format!("{:.1}k", n as f64 / 1e3),
        9950..999_500 => format!("{:.0}k", n as f64 / 1e3),
        _ => format!("{:.1}M", n as f64 / 1e6),
    }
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
        assert_eq!(fit("日本語", 4), "日… ");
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
