//! A diff by lines and words, for texts that are not Java.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline};

use crate::java::{Change, Row};

/// For each line, the bytes of its changed words.
type Marks = Vec<Vec<Range<usize>>>;

pub struct LineDiff {
    /// Both texts, aligned.
    pub rows: Vec<Row>,
    pub old_marks: Marks,
    pub new_marks: Marks,
}

impl LineDiff {
    pub fn new(old: &[&str], new: &[&str]) -> Self {
        let mut diff =
            Self { rows: Vec::new(), old_marks: vec![Vec::new(); old.len()], new_marks: vec![Vec::new(); new.len()] };
        for op in compare(Algorithm::Patience, old, new) {
            if op.tag() == DiffTag::Equal {
                let pairs = op.old_range().zip(op.new_range());
                diff.rows.extend(pairs.map(|(old, new)| Row { old: Some(old), new: Some(new), change: Change::None }));
                continue;
            }
            diff.rows.extend(op.old_range().map(|old| Row { old: Some(old), new: None, change: Change::Code }));
            diff.rows.extend(op.new_range().map(|new| Row { old: None, new: Some(new), change: Change::Code }));
            diff.mark_changed_words(&words(old, op.old_range()), &words(new, op.new_range()));
        }
        diff
    }

    /// Where the sides have little in common nothing is marked, since everything would be.
    fn mark_changed_words<'a>(&mut self, old: &[Word<'a>], new: &[Word<'a>]) {
        let texts = |words: &[Word<'a>]| words.iter().map(|word| word.text).collect::<Vec<_>>();
        let ops = compare(Algorithm::Myers, &texts(old), &texts(new));
        let kept: usize = ops.iter().filter(|op| op.tag() == DiffTag::Equal).map(|op| op.old_range().len()).sum();
        if kept * 2 <= old.len().min(new.len()) {
            return;
        }
        for op in ops.iter().filter(|op| op.tag() != DiffTag::Equal) {
            mark(&mut self.old_marks, &old[op.old_range()]);
            mark(&mut self.new_marks, &new[op.new_range()]);
        }
    }
}

fn compare(algorithm: Algorithm, old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    capture_diff_slices_deadline(algorithm, old, new, Some(Instant::now() + Duration::from_secs(1)))
}

/// A word or a sign.
struct Word<'a> {
    text: &'a str,
    line: usize,
    offset: usize,
}

fn words<'a>(lines: &[&'a str], range: Range<usize>) -> Vec<Word<'a>> {
    let in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let mut words = Vec::new();
    for line in range {
        let mut rest = lines[line].trim_start();
        while let Some(first) = rest.chars().next() {
            let length = rest.find(|c| !in_word(c)).unwrap_or(rest.len()).max(first.len_utf8());
            words.push(Word { text: &rest[..length], line, offset: lines[line].len() - rest.len() });
            rest = rest[length..].trim_start();
        }
    }
    words
}

/// Marks words that follow each other, with the spaces between them.
fn mark(marks: &mut Marks, words: &[Word]) {
    for in_line in words.chunk_by(|a, b| a.line == b.line) {
        let last = &in_line[in_line.len() - 1];
        marks[last.line].push(in_line[0].offset..last.offset + last.text.len());
    }
}
