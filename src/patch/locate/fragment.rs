//! Finds a SEARCH text that starts or ends inside a line.

use std::ops::Range;

use crate::patch::edit::{Hunk, Kind};
use crate::patch::read::is_comment;
use crate::patch::source::Source;
use crate::patch::splice::Splice;

/// The change that the hunk makes at each place where the file's code has its old text.
pub fn splices(source: &Source, hunk: &Hunk) -> Vec<Splice> {
    let search = hunk.side(Kind::Removed).collect::<Vec<_>>().join("\n");
    let replace = hunk.side(Kind::Added).collect::<Vec<_>>().join("\n");
    let words: Vec<&str> = search.split_whitespace().collect();
    let Some(first_word) = words.first().filter(|_| hunk.may_be_fragment) else { return Vec::new() };

    let text = source.lines.join("\n");
    let starts = text.match_indices(first_word).map(|(start, _)| start);
    let found = starts.filter_map(|start| Some(start..end_of_words(&text, start, &words)?));
    found.filter(|bytes| is_whole_code(&text, bytes)).map(|bytes| splice(&text, bytes, replace.trim())).collect()
}

/// Where the words end, if they follow each other from `start` with only white space between them.
fn end_of_words(text: &str, start: usize, words: &[&str]) -> Option<usize> {
    let mut rest = text[start..].strip_prefix(words[0])?;
    for word in &words[1..] {
        rest = rest.strip_prefix(char::is_whitespace)?.trim_start().strip_prefix(word)?;
    }
    Some(text.len() - rest.len())
}

/// Whether the stretch is in no comment, and cuts no name, number or operator in two.
fn is_whole_code(text: &str, bytes: &Range<usize>) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '$');
    let is_operator = |c: char| "<>=!&|+-".contains(c);
    let cuts = |at: usize| {
        let (before, after) = text.split_at(at);
        (before.ends_with(is_word) && after.starts_with(is_word))
            || (before.ends_with(is_operator) && after.starts_with(is_operator))
    };
    let before = text[line_start(text, bytes.start)..bytes.start].trim_start();
    let is_in_comment = is_comment(before) || before.contains(" //");
    !is_in_comment && !cuts(bytes.start) && !cuts(bytes.end)
}

fn splice(text: &str, bytes: Range<usize>, replace: &str) -> Splice {
    let before = &text[line_start(text, bytes.start)..bytes.start];
    let after = text[bytes.end..].split('\n').next().unwrap_or_default();
    let first = text[..bytes.start].matches('\n').count();
    let last = first + text[bytes].matches('\n').count();
    Splice { old: first..last + 1, new: format!("{before}{replace}{after}").split('\n').map(str::to_owned).collect() }
}

fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}
