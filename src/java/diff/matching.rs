//! Pairs the tokens that two sources share: first whole statements, then tokens within those that differ.

use std::ops::Range;

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::java::tokens::is_word;

/// A rewritten stretch with more tokens than this counts as changed throughout, which bounds the time.
const MAX_STRETCH_TOKENS: usize = 6_000;

/// The index of a token in the old source, and of the same token in the new one.
#[derive(Clone, Copy)]
pub struct Match {
    pub old: usize,
    pub new: usize,
}

/// In the order of both sources.
pub fn matches(old: &[&str], new: &[&str]) -> Vec<Match> {
    let old_statements = statements(old);
    let new_statements = statements(new);
    let length = |statements: &[&[&str]]| statements.iter().map(|statement| statement.len()).sum::<usize>();

    let mut found = Vec::new();
    let mut at = Match { old: 0, new: 0 };
    for op in capture_diff_slices(Algorithm::Patience, &old_statements, &new_statements) {
        let old_end = at.old + length(&old_statements[op.old_range()]);
        let new_end = at.new + length(&new_statements[op.new_range()]);
        match op {
            DiffOp::Equal { .. } => found.extend(paired(at.old..old_end, at.new..new_end)),
            DiffOp::Replace { .. } => {
                let inner = matches_within(&old[at.old..old_end], &new[at.new..new_end]);
                found.extend(inner.iter().map(|pair| Match { old: at.old + pair.old, new: at.new + pair.new }));
            }
            DiffOp::Delete { .. } | DiffOp::Insert { .. } => {}
        }
        at = Match { old: old_end, new: new_end };
    }

    let old_kept = with_brackets_paired(old, found.iter().map(|pair| pair.old));
    let new_kept = with_brackets_paired(new, found.iter().map(|pair| pair.new));
    paired(old_kept, new_kept).collect()
}

fn paired(old: impl IntoIterator<Item = usize>, new: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Match> {
    old.into_iter().zip(new).map(|(old, new)| Match { old, new })
}

/// Closing braces go with the statement before them, since on their own they would match anywhere.
fn statements<'a>(tokens: &'a [&'a str]) -> Vec<&'a [&'a str]> {
    tokens.chunk_by(|token, next| !matches!(*token, ";" | "{" | "}") || *next == "}").collect()
}

/// Statements that share nothing but punctuation are different statements, and none of it is matched.
fn matches_within(old: &[&str], new: &[&str]) -> Vec<Match> {
    if old.len() + new.len() > MAX_STRETCH_TOKENS {
        return Vec::new();
    }
    let ops = capture_diff_slices(Algorithm::Myers, old, new);
    let equal = ops.iter().filter(|op| matches!(op, DiffOp::Equal { .. }));
    let found: Vec<Match> = equal.flat_map(|op| paired(op.old_range(), op.new_range())).collect();

    let old_statement = statement_numbers(old);
    let new_statement = statement_numbers(new);
    let groups = found
        .chunk_by(|a, b| old_statement[a.old] == old_statement[b.old] && new_statement[a.new] == new_statement[b.new]);
    let mut kept = Vec::new();
    for group in groups {
        let shares_word = group.iter().any(|pair| is_word(old[pair.old]));
        kept.extend(group.iter().filter(|pair| shares_word || matches!(old[pair.old], "{" | "}")));
    }
    kept
}

/// For each token, the number of its statement.
fn statement_numbers(tokens: &[&str]) -> Vec<usize> {
    let statements = statements(tokens).into_iter().enumerate();
    statements.flat_map(|(number, statement)| std::iter::repeat_n(number, statement.len())).collect()
}

/// In a row of closing brackets, any could be the changed one. This keeps those whose partners are kept.
fn with_brackets_paired(tokens: &[&str], kept: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut is_kept = vec![false; tokens.len()];
    kept.for_each(|at| is_kept[at] = true);

    let openers = openers(tokens);
    for run in runs_of_closers(tokens) {
        let count = is_kept[run.clone()].iter().filter(|is_kept| **is_kept).count();
        let mut ranked: Vec<usize> = run.collect();
        ranked.sort_by_key(|&at| (!openers[at].is_some_and(|opener| is_kept[opener]), !is_kept[at]));
        for (rank, at) in ranked.into_iter().enumerate() {
            is_kept[at] = rank < count;
        }
    }
    (0..tokens.len()).filter(|&at| is_kept[at]).collect()
}

/// For each closing bracket, the index of the one that it closes.
fn openers(tokens: &[&str]) -> Vec<Option<usize>> {
    let mut open = Vec::new();
    let opener = |(at, token): (usize, &&str)| match *token {
        "(" | "{" => {
            open.push(at);
            None
        }
        ")" | "}" => open.pop(),
        _ => None,
    };
    tokens.iter().enumerate().map(opener).collect()
}

fn runs_of_closers(tokens: &[&str]) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    let mut start = 0;
    for run in tokens.chunk_by(|a, b| a == b) {
        if run.len() > 1 && matches!(run[0], ")" | "}") {
            runs.push(start..start + run.len());
        }
        start += run.len();
    }
    runs
}
