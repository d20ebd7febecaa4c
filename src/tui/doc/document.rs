//! The whole text of a pane or a page.

use anyhow::Result;

use super::row::Row;
use crate::tui::style::Ink;

/// Longer lines become several rows, so that drawing a row has a bounded cost.
const LONGEST_ROW: usize = 2000;

/// Where a text opens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Anchor {
    #[default]
    Start,
    /// At `row`, with up to `lead` rows above it as far as the pane has room.
    Row { row: usize, lead: usize },
    /// At its end, where it stays as it grows.
    End,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Doc {
    /// Follows the pane's name in its border. ` ─ ` parts it, and the last parts are the first to be left out.
    pub title: String,
    pub rows: Vec<Row>,
    pub anchor: Anchor,
    /// In a diff, the row at which each change starts.
    pub changes: Vec<usize>,
    /// On a page with tabs, the one that this text belongs to.
    pub tab: usize,
}

impl Doc {
    pub fn titled(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// A quiet remark in place of a text.
    pub fn note(text: &str) -> Self {
        Self::default().saying(text, Ink::Dim)
    }

    /// What cannot be read is said in the pane that would have shown it.
    pub fn or_error(doc: Result<Self>) -> Self {
        doc.unwrap_or_else(|error| Self::default().saying(&format!("! {error:#}"), Ink::Error))
    }

    pub fn saying(mut self, text: &str, ink: Ink) -> Self {
        self.text(text, ink);
        self
    }

    pub fn push(&mut self, row: Row) {
        self.rows.push(row);
    }

    pub fn text(&mut self, text: &str, ink: Ink) {
        text.lines().for_each(|line| self.line(line, ink));
    }

    pub fn line(&mut self, mut line: &str, ink: Ink) {
        while line.len() > LONGEST_ROW {
            let cut = (0..=LONGEST_ROW).rev().find(|at| line.is_char_boundary(*at)).unwrap_or(line.len());
            self.push(Row::of(&line[..cut], ink));
            line = &line[cut..];
        }
        self.push(Row::of(line, ink));
    }

    /// A blank row, unless there is one or nothing above.
    pub fn gap(&mut self) {
        if self.rows.last().is_some_and(|row| !row.text.is_empty() || !row.gutter.is_empty()) {
            self.push(Row::default());
        }
    }

    pub fn heading(&mut self, text: impl AsRef<str>) {
        self.gap();
        self.push(Row::heading(text));
    }

    /// Makes the text open at the row that was added last.
    pub fn open_here(&mut self, lead: usize) {
        self.anchor = Anchor::Row { row: self.rows.len().saturating_sub(1), lead };
    }
}
