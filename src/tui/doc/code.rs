//! Lines of Java as rows.

use std::ops::Range;

use super::highlight::Inks;
use super::row::Row;
use crate::tui::style::Ink;

/// `line` in its syntax colours, less `indent` columns of its indentation, with the ranges in `changed` marked.
pub fn row(line: &str, inks: Option<&Inks>, changed: &[Range<usize>], indent: usize) -> Row {
    let inks = inks.map_or(&[][..], |inks| inks);
    let start = offset_after(line, indent);
    let edges = changed.iter().flat_map(|range| [range.start, range.end]);
    let mut cuts: Vec<usize> = inks.iter().map(|(end, _)| *end).chain(edges).chain([start, line.len()]).collect();
    cuts.retain(|cut| *cut >= start && line.is_char_boundary(*cut));
    cuts.sort_unstable();
    cuts.dedup();

    let mut row = Row::default().unwrapped();
    for pair in cuts.windows(2) {
        let ink = inks.get(inks.partition_point(|(end, _)| *end <= pair[0])).map_or(Ink::Text, |(_, ink)| *ink);
        row.push(&line[pair[0]..pair[1]], ink, changed.iter().any(|range| range.contains(&pair[0])));
    }
    row
}

fn leading(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// In columns.
pub fn indent_of(line: &str) -> usize {
    leading(line).len() + 3 * leading(line).matches('\t').count()
}

/// The indentation, in columns, that the lines share. A narrow pane cannot spare it.
pub fn shared_indent<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    lines.filter(|line| !line.trim().is_empty()).map(indent_of).min().unwrap_or(0)
}

/// The offset in `line` after at most `indent` columns of its indentation.
fn offset_after(line: &str, indent: usize) -> usize {
    (0..=leading(line).len()).take_while(|at| indent_of(&line[..*at]) <= indent).last().unwrap_or(0)
}

/// The lines in `range`, from 0, each with its number from 1.
pub fn excerpt(lines: &[&str], inks: &[Inks], range: Range<usize>) -> Vec<(usize, Row)> {
    let range = range.start.min(lines.len())..range.end.min(lines.len());
    let indent = shared_indent(range.clone().map(|at| lines[at]));
    range.map(|at| (at + 1, row(lines[at], inks.get(at), &[], indent))).collect()
}

/// `NumberUtils.java`, of its path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A line of a diff that is shown as it was written.
pub fn raw_diff_row(line: &str) -> Row {
    let ink = match line.as_bytes() {
        [b'+', b'+', b'+', ..] | [b'-', b'-', b'-', ..] | [b'@', b'@', ..] => Ink::Dim,
        [b'+', ..] => Ink::Pass,
        [b'-', ..] => Ink::Fail,
        _ => Ink::Text,
    };
    Row::of(line, ink).unwrapped()
}
