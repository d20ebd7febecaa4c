//! Lines of Java as rows.

use std::ops::Range;

use crate::tui::doc::Row;
use crate::tui::highlight::Inks;
use crate::tui::theme::Ink;

/// `line` from the offset `skip` on, in its syntax colours, with the ranges in `changed` marked.
pub fn code(line: &str, inks: Option<&Inks>, changed: &[Range<usize>], skip: usize) -> Row {
    let inks = inks.map_or(&[][..], |inks| inks);
    let edges = changed.iter().flat_map(|range| [range.start, range.end]);
    let mut cuts: Vec<usize> = inks.iter().map(|(end, _)| *end).chain(edges).chain([skip, line.len()]).collect();
    cuts.retain(|cut| *cut >= skip && line.is_char_boundary(*cut));
    cuts.sort_unstable();
    cuts.dedup();
    let mut row = Row::default();
    for pair in cuts.windows(2) {
        let ink = inks.get(inks.partition_point(|(end, _)| *end <= pair[0])).map_or(Ink::Text, |(_, ink)| *ink);
        row.push(&line[pair[0]..pair[1]], ink, changed.iter().any(|range| range.contains(&pair[0])));
    }
    row
}

fn leading(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn columns(indent: &str) -> usize {
    indent.len() + 3 * indent.matches('\t').count()
}

/// The indentation, in columns, that the lines share. A narrow pane cannot spare it.
pub fn shared_indent<'a>(lines: impl Iterator<Item = &'a str>) -> usize {
    lines.filter(|line| !line.trim().is_empty()).map(|line| columns(leading(line))).min().unwrap_or(0)
}

/// The offset in `line` after at most `indent` columns of its indentation.
pub fn skip(line: &str, indent: usize) -> usize {
    let leading = leading(line);
    (0..=leading.len()).take_while(|at| columns(&leading[..*at]) <= indent).last().unwrap_or(0)
}

/// The lines in `range`, from 0, each with its number from 1.
pub fn excerpt(lines: &[&str], inks: &[Inks], range: Range<usize>) -> Vec<(usize, Row)> {
    let range = range.start.min(lines.len())..range.end.min(lines.len());
    let indent = shared_indent(range.clone().map(|at| lines[at]));
    range.map(|at| (at + 1, code(lines[at], inks.get(at), &[], skip(lines[at], indent)))).collect()
}

/// `NumberUtils.java`, of its path.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
