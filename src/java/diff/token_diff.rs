//! The finished diff, as a view needs it.

use super::matching;
use super::rows::{self, Row};
use super::side::{Change, Line, Side, Span};

/// How two sources differ. It holds no text: lines count from 0, as `str::lines` gives them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TokenDiff {
    /// Every line of both sources, aligned.
    pub rows: Vec<Row>,
    old: Vec<LineChanges>,
    new: Vec<LineChanges>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct LineChanges {
    spans: Vec<Span>,
    has_code: bool,
}

impl TokenDiff {
    pub fn new(old: &str, new: &str) -> Self {
        let mut old = Side::new(old);
        let mut new = Side::new(new);
        let matches = matching::matches(&old.words(), &new.words());
        old.mark_all_but(matches.iter().map(|pair| pair.old));
        new.mark_all_but(matches.iter().map(|pair| pair.new));

        let rows = rows::align(&old, &new, &matches);
        let lines = || rows.iter().map(|row| (row.old.map(|at| &old.lines[at]), row.new.map(|at| &new.lines[at])));
        let old = lines().filter_map(|(old, new)| Some(LineChanges::of(old?, new))).collect();
        let new = lines().filter_map(|(old, new)| Some(LineChanges::of(new?, old))).collect();
        Self { rows, old, new }
    }

    /// The changed parts of a line of the old source, in order.
    pub fn old_spans(&self, line: usize) -> &[Span] {
        self.old.get(line).map_or(&[], |line| &line.spans)
    }

    pub fn new_spans(&self, line: usize) -> &[Span] {
        self.new.get(line).map_or(&[], |line| &line.spans)
    }

    /// The rows with at least that change, each with `context` rows around it. Hunks that would touch are one.
    ///
    /// For `Change::Code`, blank lines and comments are left out, so that the context is all code.
    pub fn hunks(&self, least: Change, context: usize) -> Vec<Vec<Row>> {
        let rows: Vec<Row> =
            self.rows.iter().copied().filter(|row| least < Change::Code || self.has_code(row)).collect();

        let mut ranges: Vec<std::ops::Range<usize>> = Vec::new();
        for at in (0..rows.len()).filter(|&at| rows[at].change >= least) {
            let start = at.saturating_sub(context);
            let end = rows.len().min(at.saturating_add(context).saturating_add(1));
            match ranges.last_mut() {
                Some(last) if last.end >= start => last.end = end,
                _ => ranges.push(start..end),
            }
        }
        ranges.into_iter().map(|range| rows[range].to_vec()).collect()
    }

    fn has_code(&self, row: &Row) -> bool {
        row.old.is_some_and(|at| self.old[at].has_code) || row.new.is_some_and(|at| self.new[at].has_code)
    }
}

impl LineChanges {
    fn of(line: &Line, counterpart: Option<&Line>) -> Self {
        let mut spans = line.spans.clone();
        if rows::comments_differ(Some(line), counterpart) {
            spans.extend(line.comments.iter().map(|bytes| Span { bytes: bytes.clone(), change: Change::Comment }));
            spans.sort_by_key(|span| span.bytes.start);
        }
        Self { spans, has_code: line.has_code }
    }
}
