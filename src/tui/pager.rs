//! A window on a [`Doc`]: scrolling by screen lines, and search. Only the rows in sight are ever wrapped.

use ratatui::layout::Size;

use super::doc::Doc;

/// A row, and a line of it as wrapped.
pub type Place = (usize, usize);

#[derive(Clone, Debug, Default)]
pub struct Pager {
    pub doc: Doc,
    /// `None` until the user scrolls: the doc's anchor decides.
    scrolled: Option<Place>,
    /// In lower case.
    pub search: String,
    /// The row of the latest match.
    found: Option<usize>,
}

impl Pager {
    /// Shows another text, from its anchor.
    pub fn open(&mut self, doc: Doc) {
        (self.doc, self.scrolled, self.found) = (doc, None, None);
    }

    fn lines(&self, row: usize, size: Size) -> usize {
        self.doc.rows.get(row).map_or(1, |row| row.wrap(size.width.into()).len())
    }

    fn moved(&self, (mut row, mut line): Place, by: isize, size: Size) -> Place {
        for _ in 0..by.unsigned_abs() {
            (row, line) = match (by > 0, line) {
                (true, _) if line + 1 < self.lines(row, size) => (row, line + 1),
                (true, _) => (row + 1, 0),
                (false, 0) if row == 0 => break,
                (false, 0) => (row - 1, self.lines(row - 1, size) - 1),
                (false, _) => (row, line - 1),
            };
        }
        (row, line)
    }

    /// The top at which the end of the doc is at the bottom.
    pub fn last_top(&self, size: Size) -> Place {
        self.moved((self.doc.rows.len(), 0), -(size.height as isize), size)
    }

    pub fn top(&self, size: Size) -> Place {
        let lead = self.doc.lead.min(usize::from(size.height.saturating_sub(2)) / 3);
        let (row, line) = self.scrolled.unwrap_or((self.doc.anchor.saturating_sub(lead), 0));
        (row, line.min(self.lines(row, size) - 1)).min(self.last_top(size))
    }

    pub fn scroll(&mut self, by: isize, size: Size) {
        let top = self.moved(self.top(size), by, size);
        // Back at the end of a growing text, it follows the end again.
        let follows = top >= self.last_top(size) && self.doc.anchor == usize::MAX;
        (self.scrolled, self.found) = ((!follows).then_some(top), None);
    }

    pub fn jump(&mut self, row: usize) {
        (self.scrolled, self.found) = (Some((row, 0)), None);
    }

    /// Goes to the next match, around the ends. Returns which of how many matching rows it is.
    pub fn find(&mut self, forward: bool, size: Size) -> Option<(usize, usize)> {
        let rows = self.doc.rows.iter().enumerate();
        let hits: Vec<usize> = rows.filter(|(_, row)| row.has(&self.search)).map(|(at, _)| at).collect();
        let from = self.found.unwrap_or(self.top(size).0);
        let passed = hits.partition_point(|hit| *hit < from + usize::from(forward && self.found.is_some()));
        let nth = (if forward { passed } else { passed + hits.len() }).checked_sub(usize::from(!forward))?;
        let nth = nth.checked_rem(hits.len())?;
        let row = &self.doc.rows[hits[nth]];
        let start = row.matches(&self.search).first().map_or(0, |found| found.start);
        let line = row.wrap(size.width.into()).iter().position(|line| line.contains(&start)).unwrap_or(0);
        self.scrolled = Some(self.moved((hits[nth], line), -(size.height as isize / 3), size));
        self.found = Some(hits[nth]);
        Some((nth + 1, hits.len()))
    }

    pub fn start_search(&mut self, text: &str) {
        (self.search, self.found) = (text.to_ascii_lowercase(), None);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tui::theme::Ink;

    const SIZE: Size = Size::new(10, 3);

    fn pager(text: &str) -> Pager {
        Pager { doc: Doc::default().saying(text, Ink::Text), ..Pager::default() }
    }

    #[test]
    fn a_line_taller_than_the_pane_scrolls_to_its_end_and_no_further() {
        let mut pager = pager(&"x".repeat(100));
        pager.scroll(4, SIZE);
        assert_eq!(pager.top(SIZE), (0, 4));
        pager.scroll(40, SIZE);
        assert_eq!(pager.top(SIZE), (0, 7));
        pager.scroll(-1, SIZE);
        assert_eq!(pager.top(SIZE), (0, 6));
    }

    #[test]
    fn search_goes_around_in_both_directions() {
        let mut pager = pager("a\nHit\nb\nc\nd\nhit\ne");
        pager.start_search("HIT");
        let found = [true, true, true, false].map(|forward| pager.find(forward, SIZE));
        assert_eq!(found, [Some((1, 2)), Some((2, 2)), Some((1, 2)), Some((2, 2))]);
        pager.start_search("absent");
        assert_eq!([pager.find(true, SIZE), pager.find(false, SIZE)], [None, None]);
    }
}
