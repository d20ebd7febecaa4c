//! A table, before it takes a format.

use std::fmt;

use serde_json::{Value, json};

use crate::text;

/// A cell for people is cut off after so many characters.
const MAX_CELL_CHARS: usize = 400;

pub struct Table {
    /// What `--table` calls it.
    pub name: &'static str,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
    /// Too long for a page of text, unless it is asked for.
    pub is_per_bug: bool,
    /// How many bugs its figures rest on, where these are the shared ones.
    shared_bugs: Option<usize>,
}

pub struct Column {
    /// Its name in CSV and JSON.
    pub key: String,
    pub heading: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cell {
    Text(String),
    /// Names the group that its row is in. People see it once for each group.
    Group(String),
    Arm {
        /// For programs.
        name: String,
        /// For people.
        label: String,
        /// `None` in a report that has no imported tool.
        is_imported: Option<bool>,
    },
    Count(usize),
    /// At least and at most.
    Range(usize, usize),
    /// From 0 to 1; `None` where undefined, here and below.
    Share(Option<f64>),
    ShareRange(Option<(f64, f64)>),
    P(f64),
    Kappa(Option<f64>),
    Dollars(f64),
}

impl Table {
    /// Each column is a key and a heading.
    pub fn new(name: &'static str, title: impl Into<String>, columns: &[(&str, &str)], rows: Vec<Vec<Cell>>) -> Self {
        let columns = columns.iter().map(|&(key, heading)| Column { key: key.into(), heading: heading.into() });
        Self {
            name,
            title: title.into(),
            columns: columns.collect(),
            rows,
            notes: Vec::new(),
            is_per_bug: false,
            shared_bugs: None,
        }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.note_if_any(Some(note))
    }

    pub fn note_if_any(mut self, note: Option<impl Into<String>>) -> Self {
        self.notes.extend(note.map(Into::into));
        self
    }

    pub fn per_bug(self) -> Self {
        Self { is_per_bug: true, ..self }
    }

    pub fn on_shared_bugs(self, bugs: usize) -> Self {
        Self { shared_bugs: Some(bugs), ..self }
    }

    /// It has no rows, or rows about no bug.
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty() || self.shared_bugs == Some(0)
    }

    pub fn is_text(&self, column: usize) -> bool {
        self.rows.first().is_none_or(|row| matches!(row[column], Cell::Text(_) | Cell::Group(_) | Cell::Arm { .. }))
    }

    /// Whether the row at this place is the first of a group, other than the table's first.
    pub fn starts_group(&self, at: usize) -> bool {
        at > 0 && matches!(self.rows[at][0], Cell::Group(_)) && self.rows[at][0] != self.rows[at - 1][0]
    }

    /// A row for people, without a group's name that the row above has given.
    pub fn texts(&self, at: usize) -> Vec<String> {
        let mut texts: Vec<String> = self.rows[at].iter().map(Cell::to_string).collect();
        if at > 0 && matches!(self.rows[at][0], Cell::Group(_)) && !self.starts_group(at) {
            texts[0].clear();
        }
        texts
    }

    /// A row for programs: unrounded, and with each range as two fields.
    pub fn fields(&self, row: &[Cell]) -> Vec<(String, Value)> {
        self.columns.iter().zip(row).flat_map(|(column, cell)| cell.fields(&column.key)).collect()
    }
}

impl Cell {
    pub fn text(text: impl fmt::Display) -> Self {
        Self::Text(text.to_string())
    }

    pub fn share(part: usize, whole: usize) -> Self {
        Self::Share((whole > 0).then(|| part as f64 / whole as f64))
    }

    fn fields(&self, key: &str) -> Vec<(String, Value)> {
        let one = |value| vec![(key.to_owned(), value)];
        let range = |low, high| vec![(format!("{key}_min"), low), (format!("{key}_max"), high)];
        match self {
            Self::Text(text) | Self::Group(text) | Self::Arm { name: text, is_imported: None, .. } => one(json!(text)),
            // `imported` goes with `arm`, and `imported_a` with `arm_a`.
            Self::Arm { name, is_imported: Some(is_imported), .. } => {
                vec![(key.to_owned(), json!(name)), (key.replace("arm", "imported"), json!(is_imported))]
            }
            Self::Count(count) => one(json!(count)),
            Self::Share(number) | Self::Kappa(number) => one(json!(number)),
            Self::P(number) | Self::Dollars(number) => one(json!(number)),
            Self::Range(low, high) => range(json!(low), json!(high)),
            Self::ShareRange(shares) => {
                let (low, high) = shares.unzip();
                range(json!(low), json!(high))
            }
        }
    }
}

/// On one line, and free of control characters.
pub fn one_line(text: &str) -> String {
    text::neutralise(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A cell for people.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) | Self::Group(ref text) | Self::Arm { label: ref text, .. } => {
                f.write_str(&text::clip(&one_line(text), MAX_CELL_CHARS))
            }
            Self::Count(count) => write!(f, "{count}"),
            Self::Range(low, high) if low == high => write!(f, "{low}"),
            Self::Range(low, high) => write!(f, "{low}–{high}"),
            Self::Share(Some(share)) => write!(f, "{:.1}%", 100.0 * share),
            Self::ShareRange(Some((low, high))) if low == high => Self::Share(Some(low)).fmt(f),
            Self::ShareRange(Some((low, high))) => write!(f, "{:.1}–{:.1}%", 100.0 * low, 100.0 * high),
            Self::P(p) if p < 0.0001 => f.write_str("<0.0001"),
            Self::P(p) => write!(f, "{p:.4}"),
            Self::Kappa(Some(kappa)) => write!(f, "{kappa:.3}"),
            Self::Dollars(dollars) if format!("{dollars:.2}").parse() == Ok(dollars) => write!(f, "${dollars:.2}"),
            Self::Dollars(dollars) => write!(f, "${dollars}"),
            Self::Share(None) | Self::ShareRange(None) | Self::Kappa(None) => f.write_str("n/a"),
        }
    }
}
