//! The manifest pane's rows: which bugs, in what order, and which are in sight.

use std::cmp::Reverse;

use unicode_width::UnicodeWidthStr;

use super::filter::Filter;
use super::triage::Triage;
use crate::board::{Board, Bug};
use crate::record::{BugId, words};

words! {
    #[derive(Default)]
    Order { #[default] Listed = "as listed", Name = "name", Latest = "latest", Plausible = "plausible", Tokens = "tokens" }
}

impl Order {
    pub fn next(self) -> Self {
        match self {
            Self::Listed => Self::Name,
            Self::Name => Self::Latest,
            Self::Latest => Self::Plausible,
            Self::Plausible => Self::Tokens,
            Self::Tokens => Self::Listed,
        }
    }

    /// `rows` are positions on the board.
    fn sort(self, rows: &mut [usize], board: &Board) {
        let bug = |at: &usize| &*board.bugs[*at];
        let latest = |bug: &Bug| bug.rounds().map(|round| round.finished_at).max();
        let plausible = |bug: &Bug| bug.trials.iter().filter(|trial| trial.is_plausible()).count();
        let tokens = |bug: &Bug| bug.rounds().filter_map(|round| round.tokens).fold(0, u64::saturating_add);
        match self {
            Self::Listed => {}
            Self::Name => rows.sort_by_cached_key(|at| (bug(at).id.project(), bug(at).id.number())),
            Self::Latest => rows.sort_by_cached_key(|at| Reverse(latest(bug(at)))),
            Self::Plausible => rows.sort_by_cached_key(|at| Reverse(plausible(bug(at)))),
            Self::Tokens => rows.sort_by_cached_key(|at| Reverse(tokens(bug(at)))),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Manifest {
    pub filter: String,
    pub order: Order,
    /// Positions on the board.
    pub rows: Vec<usize>,
    /// The inverse of `rows`.
    row_of: Vec<Option<usize>>,
    /// The first row in sight.
    pub top: usize,
    /// How many rows fit the pane.
    height: usize,
    /// The columns that the longest of the bugs' names takes.
    pub name_width: usize,
}

impl Manifest {
    pub fn rebuild(&mut self, board: &Board, triage: &Triage) {
        let filter = Filter::new(&self.filter, board, &triage.reviews, &triage.reviewer);
        self.rows = (0..board.bugs.len()).filter(|at| filter.keeps_bug(&board.bugs[*at])).collect();
        self.order.sort(&mut self.rows, board);

        self.row_of = vec![None; board.bugs.len()];
        for (row, at) in self.rows.iter().enumerate() {
            self.row_of[*at] = Some(row);
        }
        self.name_width = board.bugs.iter().map(|bug| bug.id.as_str().width()).max().unwrap_or(0);
    }

    /// `None` where the filter leaves the bug out.
    pub fn row(&self, board: &Board, bug: &BugId) -> Option<usize> {
        *self.row_of.get(board.position(bug)?)?
    }

    pub fn in_sight<'a>(&'a self, board: &'a Board) -> impl Iterator<Item = &'a Bug> {
        self.rows.iter().skip(self.top).take(self.height).map(|at| &*board.bugs[*at])
    }

    /// Scrolls as little as brings `row`, and a margin, into sight.
    pub fn reveal(&mut self, row: usize, height: usize) {
        let margin = (height / 4).min(2);
        let top = self.top.min(row.saturating_sub(margin)).max((row + margin + 1).saturating_sub(height));
        self.top = top.min(self.rows.len().saturating_sub(height));
        self.height = height;
    }
}
