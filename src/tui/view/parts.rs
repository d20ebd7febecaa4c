//! A line made of parts, of which the least important are left out where it is too long.

use crate::tui::doc::Row;
use crate::tui::style::Ink;

#[derive(Clone)]
pub struct Part {
    /// The higher, the sooner it is left out.
    pub rank: usize,
    pub row: Row,
}

pub fn part(rank: usize, row: Row) -> Part {
    Part { rank, row }
}

/// The parts that fit `width`, in their order.
pub fn fitting(mut parts: Vec<Part>, width: u16) -> Row {
    let fits = |parts: &[Part], gap: usize| {
        let gaps = gap * parts.len().saturating_sub(1);
        parts.iter().map(|part| part.row.width()).sum::<usize>() + gaps < width.into()
    };
    while parts.len() > 1 && !fits(&parts, 2) {
        let least = (0..parts.len()).max_by_key(|at| parts[*at].rank).unwrap_or(0);
        parts.remove(least);
    }

    let gap = if fits(&parts, 3) { "   " } else { "  " };
    let gaps = [" "].into_iter().chain(std::iter::repeat(gap));
    parts.iter().zip(gaps).fold(Row::default(), |line, (part, gap)| line.with(gap, Ink::Text).join(&part.row))
}

/// `row` as at most `most` lines of the screen, each with a margin. The last holds all the rest.
pub fn lines_of(row: &Row, width: u16, most: usize) -> Vec<Row> {
    let mut lines = row.wrap(usize::from(width).saturating_sub(2));
    lines.truncate(most);
    if let Some(last) = lines.last_mut() {
        last.end = row.text.len();
    }
    lines.into_iter().map(|line| Row::of(" ", Ink::Text).join_part(row, line)).collect()
}

/// A key and what it does.
pub fn hint(keys: &str, label: &str) -> Row {
    Row::strong(keys, Ink::Accent).with(format!(" {label}"), Ink::Dim)
}
