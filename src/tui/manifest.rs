//! The manifest pane's rows: which bugs, in what order, and which are in sight.

use std::cmp::Reverse;

use super::filter::Filter;
use super::triage::Triage;
use crate::board::Board;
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
    /// The columns that the bugs' names take.
    pub name_width: usize,
}

impl Manifest {
    pub fn rebuild(&mut self, board: &Board, triage: &Triage) {
        let filter = Filter::new(&self.filter, board, &triage.reviews, &triage.reviewer);
        self.rows = (0..board.bugs.len()).filter(|at| filter.keeps(*at)).collect();
        let bug = |at: &usize| &board.bugs[*at];
        match self.order {
            Order::Listed => {}
            Order::Name => self.rows.sort_by_cached_key(|at| (bug(at).id.project(), bug(at).id.number())),
            Order::Latest => {
                self.rows.sort_by_cached_key(|at| Reverse(bug(at).rounds().map(|it| it.finished_at).max()))
            }
            Order::Plausible => {
                self.rows
                    .sort_by_cached_key(|at| Reverse(bug(at).trials.iter().filter(|it| it.is_plausible()).count()));
            }
            Order::Tokens => {
                let tokens = |at: &usize| bug(at).rounds().filter_map(|it| it.tokens).fold(0, u64::saturating_add);
                self.rows.sort_by_cached_key(|at| Reverse(tokens(at)));
            }
        }
        self.row_of = vec![None; board.bugs.len()];
        for (row, at) in self.rows.iter().enumerate() {
            self.row_of[*at] = Some(row);
        }
        self.name_width = board.bugs.iter().map(|bug| bug.id.as_str().len()).max().unwrap_or(0).clamp(3, 22);
    }

    /// `None` where the filter leaves the bug out.
    pub fn row(&self, board: &Board, bug: &BugId) -> Option<usize> {
        *self.row_of.get(board.position(bug)?)?
    }

    /// Scrolls as little as brings `row`, and a margin, into sight.
    pub fn reveal(&mut self, row: usize, height: usize) {
        let margin = (height / 4).min(2);
        let top = self.top.min(row.saturating_sub(margin)).max((row + margin + 1).saturating_sub(height));
        self.top = top.min(self.rows.len().saturating_sub(height));
    }
}
