//! A table, before it takes a format.

use std::fmt;

use serde_json::{Value, json};

pub(super) struct Table {
    /// What `--table` calls it.
    pub name: &'static str,
    pub title: String,
    pub columns: Vec<Column>,
    pub rows: Vec<Vec<Cell>>,
    pub notes: Vec<String>,
    /// Too long for a page of text, unless it is asked for.
    pub is_per_bug: bool,
}

pub(super) struct Column {
    /// Its name in CSV and JSON.
    pub key: String,
    pub heading: String,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Cell {
    Text(String),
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
    pub fn new(name: &'static str, title: impl Into<String>, columns: &[(&str, &str)]) -> Self {
        let columns = columns.iter().map(|&(key, heading)| Column { key: key.into(), heading: heading.into() });
        let (rows, notes) = (Vec::new(), Vec::new());
        Self { name, title: title.into(), columns: columns.collect(), rows, notes, is_per_bug: false }
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn is_text(&self, column: usize) -> bool {
        self.rows.first().is_none_or(|row| matches!(row[column], Cell::Text(_)))
    }

    /// A row for programs: unrounded, and with each range as two fields.
    pub fn fields(&self, row: &[Cell]) -> Vec<(String, Value)> {
        let fields = self.columns.iter().zip(row).flat_map(|(Column { key, .. }, cell)| {
            let one = |value| vec![(key.clone(), value)];
            let two = |low, high| vec![(format!("{key}_min"), low), (format!("{key}_max"), high)];
            match cell {
                Cell::Text(text) => one(json!(text)),
                Cell::Count(n) => one(json!(n)),
                Cell::Share(x) | Cell::Kappa(x) => one(json!(x)),
                Cell::P(x) | Cell::Dollars(x) => one(json!(x)),
                Cell::Range(low, high) => two(json!(low), json!(high)),
                Cell::ShareRange(range) => two(json!(range.map(|r| r.0)), json!(range.map(|r| r.1))),
            }
        });
        fields.collect()
    }
}

impl Cell {
    pub fn text(text: impl fmt::Display) -> Self {
        Self::Text(text.to_string())
    }

    pub fn share(part: usize, whole: usize) -> Self {
        Self::Share((whole > 0).then(|| part as f64 / whole as f64))
    }
}

/// On one line, and free of control characters.
pub(super) fn one_line(text: &str) -> String {
    crate::text::neutralise(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

/// A cell for people.
impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Text(ref text) => f.write_str(&crate::text::clip(&one_line(text), 400)),
            Self::Count(n) => write!(f, "{n}"),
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
