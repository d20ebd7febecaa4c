//! One of the two sources of a diff: its lines, and what has changed on each.

use std::collections::HashSet;
use std::ops::Range;

use crate::java::tokens::{Lexeme, lexemes};
use crate::java::{brackets, syntax};

/// From the slightest. Only `Code` can change what a program does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Change {
    None,
    /// White space, line breaks, and brackets that change nothing.
    Layout,
    Comment,
    Code,
}

/// A changed part of a line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub change: Change,
}

pub struct Line<'a> {
    /// Its byte offset in the source.
    start: usize,
    pub text: &'a str,
    pub has_code: bool,
    pub comments: Vec<Range<usize>>,
    /// The tokens that the other source lacks.
    pub spans: Vec<Span>,
}

impl Line<'_> {
    pub fn comment_words(&self) -> impl Iterator<Item = &str> {
        self.comments.iter().flat_map(|bytes| self.text[bytes.clone()].split_whitespace())
    }

    /// Takes in a changed token. One that follows another of its kind extends that one's span.
    fn mark(&mut self, bytes: Range<usize>, change: Change) {
        match self.spans.last_mut() {
            Some(last) if last.change == change && self.text[last.bytes.end..bytes.start].trim().is_empty() => {
                last.bytes.end = bytes.end;
            }
            _ => self.spans.push(Span { bytes, change }),
        }
    }
}

pub struct Side<'a> {
    source: &'a str,
    pub tokens: Vec<Lexeme<'a>>,
    pub lines: Vec<Line<'a>>,
}

impl<'a> Side<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for (with_ending, text) in source.split_inclusive('\n').zip(source.lines()) {
            lines.push(Line { start, text, has_code: false, comments: Vec::new(), spans: Vec::new() });
            start += with_ending.len();
        }

        let mut tokens = Vec::new();
        for lexeme in lexemes(source) {
            if lexeme.is_comment() {
                for_each_part(&mut lines, lexeme, |line, bytes| line.comments.push(bytes));
            } else {
                for_each_part(&mut lines, lexeme, |line, _| line.has_code = true);
                tokens.push(lexeme);
            }
        }
        Self { source, tokens, lines }
    }

    pub fn words(&self) -> Vec<&'a str> {
        self.tokens.iter().map(|token| token.text).collect()
    }

    pub fn line_of_token(&self, token: usize) -> usize {
        line_at(&self.lines, self.tokens[token].start)
    }

    /// Gives a span to every token but those that both sources share.
    pub fn mark_all_but(&mut self, shared: impl Iterator<Item = usize>) {
        let mut is_shared = vec![false; self.tokens.len()];
        shared.for_each(|token| is_shared[token] = true);
        let changed = self.tokens.iter().zip(is_shared).filter(|(_, is_shared)| !is_shared);
        let changed: Vec<Lexeme> = changed.map(|(token, _)| *token).collect();

        let harmless = harmless_brackets(self.source, &changed);
        for token in changed {
            let change = if harmless.contains(&token.start) { Change::Layout } else { Change::Code };
            for_each_part(&mut self.lines, token, |line, bytes| line.mark(bytes, change));
        }
    }
}

/// The offsets of the redundant brackets that came or went as a pair, around code that stayed.
fn harmless_brackets(source: &str, changed: &[Lexeme]) -> HashSet<usize> {
    // Parsing takes longer than all the rest, and most diffs need none.
    let is_bracket = |token: &Lexeme| matches!(token.text, "(" | ")" | "{" | "}");
    let encloses_old_code = |pair: &[Lexeme]| {
        is_bracket(&pair[0]) && lexemes(&source[pair[0].end()..pair[1].start]).any(|between| !between.is_comment())
    };
    let tree = changed.windows(2).any(encloses_old_code).then(|| syntax::parse_exactly(source)).flatten();

    let position = |at: usize| changed.binary_search_by_key(&at, |token| token.start).ok();
    let mut harmless = HashSet::new();
    for pair in tree.iter().flat_map(brackets::redundant) {
        if let Some((open, close)) = position(pair.open).zip(position(pair.close))
            && lexemes(&source[pair.open..pair.close]).filter(|inner| !inner.is_comment()).count() > close - open
        {
            harmless.extend([pair.open, pair.close]);
        }
    }
    harmless
}

fn line_at(lines: &[Line], offset: usize) -> usize {
    lines.partition_point(|line| line.start <= offset).saturating_sub(1)
}

/// Visits each line that `lexeme` lies on, with the bytes of the line that it takes.
fn for_each_part(lines: &mut [Line], lexeme: Lexeme, mut visit: impl FnMut(&mut Line, Range<usize>)) {
    let first = line_at(lines, lexeme.start);
    for line in lines[first..].iter_mut().take_while(|line| line.start < lexeme.end()) {
        let start = lexeme.start.saturating_sub(line.start).min(line.text.len());
        let end = (lexeme.end() - line.start).min(line.text.len());
        visit(line, start..end);
    }
}
