//! Follows the text after `@@` into a file. Blocks are told by their indentation.

use std::ops::Range;

use crate::patch::source::Source;

/// The stretches to which the anchors lead, each sought inside the one before. Each starts at its anchor's line.
pub fn scopes(source: &Source, anchors: &[String]) -> Vec<Range<usize>> {
    if anchors.is_empty() {
        return Vec::new();
    }
    let whole_file = 0..source.lines.len();
    anchors.iter().fold(vec![whole_file], |outer, anchor| {
        let lines = lines_with(source, anchor, outer.into_iter().flatten());
        lines.into_iter().map(|line| scope_from(source, line)).collect()
    })
}

/// Where lines go that have only anchors to place them: after the statement or signature that the last one names.
pub fn insertion_point(source: &Source, anchors: &[String], signpost: Option<usize>) -> Option<usize> {
    let mut scopes = scopes(source, anchors);
    if let Some(within) = signpost.filter(|_| scopes.len() > 1).map(|line| scope_from(source, line)) {
        scopes.retain(|scope| within.contains(&scope.start));
    }
    let [scope] = &scopes[..] else { return None };
    Some(end_of_statement(source, scope.start) + 1)
}

/// From `line` to the end of the block that it opens, or else of the block that it is in.
pub fn scope_from(source: &Source, line: usize) -> Range<usize> {
    let own = indent(&source.lines[line]);
    let least_inside = if opens_block(source, line) { own + 1 } else { own };
    let closes = |&at: &usize| !source.lines[at].trim().is_empty() && indent(&source.lines[at]) < least_inside;
    let end = (end_of_statement(source, line) + 1..source.lines.len()).find(closes);
    line..end.map_or(source.lines.len(), |end| end + 1)
}

/// The lines that are the anchor; failing that, those that have it in them, and of these any that open a block.
fn lines_with(source: &Source, anchor: &str, lines: impl Iterator<Item = usize>) -> Vec<usize> {
    let anchor = anchor.trim_end_matches('{').trim_end();
    let mut found: Vec<usize> = lines.filter(|&at| has_phrase(&source.lines[at], anchor)).collect();
    found.sort_unstable();
    found.dedup();

    let is_whole_line = |at: &usize| source.lines[*at].trim().trim_end_matches('{').trim_end() == anchor;
    let opens = |at: &usize| opens_block(source, *at);
    for is_better in [&is_whole_line as &dyn Fn(&usize) -> bool, &opens] {
        if found.iter().any(is_better) {
            found.retain(is_better);
        }
    }
    found
}

/// `class In` is not in `class Inlet`.
fn has_phrase(line: &str, phrase: &str) -> bool {
    let joins =
        |left: &str, right: &str| left.ends_with(char::is_alphanumeric) && right.starts_with(char::is_alphanumeric);
    let stands_apart = |at: usize| !joins(&line[..at], phrase) && !joins(phrase, &line[at + phrase.len()..]);
    !phrase.is_empty() && line.match_indices(phrase).any(|(at, _)| stands_apart(at))
}

fn opens_block(source: &Source, line: usize) -> bool {
    code(&source.lines[end_of_statement(source, line)]).ends_with('{')
}

/// The last line of a statement or signature that may be wrapped, or have its brace on the next line.
fn end_of_statement(source: &Source, line: usize) -> usize {
    let text = source.lines[line].trim_start();
    if text.is_empty() || text.starts_with(['/', '*', '@']) {
        return line;
    }
    (line..source.lines.len()).find(|&at| code(&source.lines[at]).ends_with([';', '{', '}', ':'])).unwrap_or(line)
}

fn code(line: &str) -> &str {
    line.split(" //").next().unwrap_or(line).trim()
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}
