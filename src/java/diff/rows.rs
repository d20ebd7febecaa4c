//! Lays the lines of two sources side by side, guided by the tokens that they share.

use std::ops::Range;

use similar::{Algorithm, capture_diff_slices};

use super::matching::Match;
use super::side::{Change, Line, Side};

/// A line of either source, or one of each. Lines count from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row {
    pub old: Option<usize>,
    pub new: Option<usize>,
    pub change: Change,
}

/// Every line of both sources, once and in order.
pub fn align(old: &Side, new: &Side, matches: &[Match]) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut next = Match { old: 0, new: 0 };
    for pair in matches {
        let old_line = old.line_of_token(pair.old);
        let new_line = new.line_of_token(pair.new);
        if old_line >= next.old && new_line >= next.new {
            rows.extend(align_gap(old, next.old..old_line, new, next.new..new_line));
            rows.push(row(old, Some(old_line), new, Some(new_line)));
            next = Match { old: old_line + 1, new: new_line + 1 };
        }
    }
    rows.extend(align_gap(old, next.old..old.lines.len(), new, next.new..new.lines.len()));
    rows
}

/// Aligns by their text the lines that no token ties together: comments, blank lines and rewritten code.
fn align_gap(old: &Side, mut old_lines: Range<usize>, new: &Side, mut new_lines: Range<usize>) -> Vec<Row> {
    if old_lines.is_empty() && new_lines.is_empty() {
        return Vec::new();
    }
    let old_texts: Vec<&str> = old.lines[old_lines.clone()].iter().map(|line| line.text.trim()).collect();
    let new_texts: Vec<&str> = new.lines[new_lines.clone()].iter().map(|line| line.text.trim()).collect();

    let mut rows = Vec::new();
    for op in capture_diff_slices(Algorithm::Myers, &old_texts, &new_texts) {
        for step in 0..op.old_range().len().max(op.new_range().len()) {
            let old_line = if step < op.old_range().len() { old_lines.next() } else { None };
            let new_line = if step < op.new_range().len() { new_lines.next() } else { None };
            let has_code = |side: &Side, line: Option<usize>| line.map(|line| side.lines[line].has_code);
            match (has_code(old, old_line), has_code(new, new_line)) {
                // Code beside a comment would drag the comment into a view of the real changes.
                (Some(left), Some(right)) if left != right => {
                    rows.extend([row(old, old_line, new, None), row(old, None, new, new_line)]);
                }
                _ => rows.push(row(old, old_line, new, new_line)),
            }
        }
    }
    rows
}

fn row(old: &Side, old_line: Option<usize>, new: &Side, new_line: Option<usize>) -> Row {
    let change = change(old_line.map(|at| &old.lines[at]), new_line.map(|at| &new.lines[at]));
    Row { old: old_line, new: new_line, change }
}

fn change(old: Option<&Line>, new: Option<&Line>) -> Change {
    let of_tokens = old.iter().chain(&new).flat_map(|line| &line.spans).map(|span| span.change).max();
    let of_text = if comments_differ(old, new) {
        Change::Comment
    } else if old.map(|line| line.text) != new.map(|line| line.text) {
        Change::Layout
    } else {
        Change::None
    };
    of_tokens.map_or(of_text, |change| change.max(of_text))
}

pub fn comments_differ(old: Option<&Line>, new: Option<&Line>) -> bool {
    old.into_iter().flat_map(Line::comment_words).ne(new.into_iter().flat_map(Line::comment_words))
}
