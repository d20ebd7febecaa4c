//! A window on a [`Doc`]: scrolling by screen lines and sideways, search, and the jumps between changes.
//! Only the rows in sight are ever wrapped.

use ratatui::layout::Size;

use super::document::{Anchor, Doc};
use super::row::Row;

const SIDEWAYS_STEP: isize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Back,
    Forward,
}

impl Direction {
    pub fn sign(self) -> isize {
        match self {
            Self::Back => -1,
            Self::Forward => 1,
        }
    }

    /// The neighbour of `at` among `count` things in a ring.
    pub fn around(self, at: usize, count: usize) -> usize {
        (at as isize + self.sign()).rem_euclid(count.max(1) as isize) as usize
    }
}

/// A row, and a line of it as wrapped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub row: usize,
    pub line: usize,
}

impl Place {
    fn start_of(row: usize) -> Self {
        Self { row, line: 0 }
    }
}

/// Which of how many matches or changes a jump has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop {
    pub number: usize,
    pub count: usize,
}

#[derive(Clone, Debug, Default)]
pub struct Pager {
    pub doc: Doc,
    /// In lower case.
    pub search: String,
    /// `None` until the user scrolls: the doc's anchor decides.
    scrolled: Option<Place>,
    /// The columns of code that lie left of the pane. `None` until the user scrolls sideways.
    sideways: Option<usize>,
    /// The row of the latest jump.
    reached: Option<usize>,
}

impl Pager {
    /// Shows another text, from its anchor.
    pub fn open(&mut self, doc: Doc) {
        *self = Self { doc, search: std::mem::take(&mut self.search), ..Self::default() };
    }

    /// The lines that the text takes at this width, counted no further than `most`.
    pub fn height(&self, width: u16, most: u16) -> u16 {
        let lines: usize = self.doc.rows.iter().take(most.into()).map(|row| row.wrap(width.into()).len()).sum();
        lines.min(most.into()) as u16
    }

    fn lines(&self, row: usize, size: Size) -> usize {
        self.doc.rows.get(row).map_or(1, |row| row.wrap(size.width.into()).len())
    }

    fn moved(&self, mut place: Place, by: isize, size: Size) -> Place {
        for _ in 0..by.unsigned_abs() {
            let Place { row, line } = place;
            place = match by > 0 {
                true if line + 1 < self.lines(row, size) => Place { row, line: line + 1 },
                true => Place::start_of(row + 1),
                false if line > 0 => Place { row, line: line - 1 },
                false if row > 0 => Place { row: row - 1, line: self.lines(row - 1, size) - 1 },
                false => break,
            };
        }
        place
    }

    /// The top at which the end of the doc is at the bottom.
    fn last_top(&self, size: Size) -> Place {
        self.moved(Place::start_of(self.doc.rows.len()), -(size.height as isize), size)
    }

    pub fn overflows(&self, size: Size) -> bool {
        self.last_top(size) > Place::default()
    }

    pub fn top(&self, size: Size) -> Place {
        let Place { row, line } = self.scrolled.unwrap_or_else(|| match self.doc.anchor {
            Anchor::Start => Place::default(),
            Anchor::Row { row, lead } => {
                let spare = usize::from(size.height.saturating_sub(2)) / 3;
                Place::start_of(row.saturating_sub(lead.min(spare)))
            }
            Anchor::End => Place::start_of(self.doc.rows.len()),
        });
        Place { row, line: line.min(self.lines(row, size) - 1) }.min(self.last_top(size))
    }

    /// The columns of this row that lie left of the pane. Until the user scrolls, each change is brought into sight.
    pub fn left_of(&self, row: &Row, width: usize) -> usize {
        self.sideways.unwrap_or_else(|| row.first_change().map_or(0, |change| row.scroll_to_show(change, width)))
    }

    pub fn scroll(&mut self, by: isize, size: Size) {
        let top = self.moved(self.top(size), by, size);
        // Back at the end of a growing text, it follows the end again.
        let follows = top >= self.last_top(size) && self.doc.anchor == Anchor::End;
        self.scrolled = (!follows).then_some(top);
        self.reached = None;
    }

    pub fn scroll_sideways(&mut self, direction: Direction, size: Size) {
        let in_sight = self.doc.rows.iter().skip(self.top(size).row).take(size.height.into());
        let code = in_sight.filter(|row| row.scrolls(size.width.into()));
        let furthest = code.map(|row| row.width().saturating_sub(row.room(size.width.into()))).max().unwrap_or(0);
        let left = self.sideways.unwrap_or(0).saturating_add_signed(direction.sign() * SIDEWAYS_STEP);
        self.sideways = Some(left.min(furthest));
    }

    pub fn go_to_end(&mut self, direction: Direction) {
        self.scrolled = match direction {
            Direction::Back => Some(Place::default()),
            Direction::Forward if self.doc.anchor == Anchor::End => None,
            Direction::Forward => Some(Place::start_of(self.doc.rows.len())),
        };
        self.reached = None;
    }

    pub fn start_search(&mut self, text: &str) {
        self.search = text.to_ascii_lowercase();
        self.reached = None;
    }

    pub fn go_to_match(&mut self, direction: Direction, size: Size) -> Option<Stop> {
        let rows = self.doc.rows.iter().enumerate();
        let hits: Vec<usize> = rows.filter(|(_, row)| row.has(&self.search)).map(|(at, _)| at).collect();
        let nth = self.next_among(&hits, direction, size)?;

        let row = &self.doc.rows[hits[nth]];
        let found = row.matches(&self.search).into_iter().next().unwrap_or_default();
        let line = row.wrap(size.width.into()).iter().position(|line| line.contains(&found.start)).unwrap_or(0);
        self.sideways = row.scrolls(size.width.into()).then(|| row.scroll_to_show(found, size.width.into()));
        self.reach(Place { row: hits[nth], line }, size);
        Some(Stop { number: nth + 1, count: hits.len() })
    }

    pub fn go_to_change(&mut self, direction: Direction, size: Size) -> Option<Stop> {
        // A diff opens at its first change.
        if self.scrolled.is_none() {
            self.reached = self.doc.changes.first().copied();
        }
        let nth = self.next_among(&self.doc.changes, direction, size)?;
        self.sideways = None;
        self.reach(Place::start_of(self.doc.changes[nth]), size);
        Some(Stop { number: nth + 1, count: self.doc.changes.len() })
    }

    /// Which of these rows comes next from where the reader is, around the ends.
    fn next_among(&self, rows: &[usize], direction: Direction, size: Size) -> Option<usize> {
        let here = self.reached.unwrap_or(self.top(size).row);
        let nth = match direction {
            Direction::Forward if self.reached.is_some() => rows.partition_point(|row| *row <= here),
            Direction::Forward => rows.partition_point(|row| *row < here),
            Direction::Back => (rows.partition_point(|row| *row < here) + rows.len()).checked_sub(1)?,
        };
        nth.checked_rem(rows.len())
    }

    fn reach(&mut self, place: Place, size: Size) {
        self.scrolled = Some(self.moved(place, -(size.height as isize / 4), size));
        self.reached = Some(place.row);
    }
}

#[cfg(test)]
mod tests {
    use super::Direction::{Back, Forward};
    use super::*;

    const SIZE: Size = Size::new(10, 3);

    fn pager(text: &str) -> Pager {
        Pager { doc: Doc::note(text), ..Pager::default() }
    }

    #[test]
    fn a_line_taller_than_the_pane_scrolls_to_its_end_and_no_further() {
        let mut pager = pager(&"x".repeat(100));
        let lines = [4, 40, -1].map(|by| {
            pager.scroll(by, SIZE);
            pager.top(SIZE).line
        });
        assert_eq!(lines, [4, 7, 6]);
    }

    #[test]
    fn search_goes_around_in_both_directions() {
        let mut pager = pager("a\nHit\nb\nc\nd\nhit\ne");
        pager.start_search("HIT");
        let found = [Forward, Forward, Forward, Back].map(|direction| pager.go_to_match(direction, SIZE).unwrap());
        assert_eq!(found, [1, 2, 1, 2].map(|number| Stop { number, count: 2 }));
        pager.start_search("absent");
        assert_eq!([pager.go_to_match(Forward, SIZE), pager.go_to_match(Back, SIZE)], [None, None]);
    }
}
