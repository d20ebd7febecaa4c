//! Where the old lines of a hunk fit a file.

use crate::patch::edit::{Kind, Line};
use crate::patch::source::Source;

/// Which lines may be missing from the hunk, or from the file.
#[derive(Clone, Copy, PartialEq)]
pub enum Slack {
    None,
    Blanks,
    Comments,
}

/// For each old line of a hunk, the file's line that it stands for.
pub struct Fit {
    /// Where the hunk's first line is, or would be.
    pub start: usize,
    pub lines: Vec<Option<usize>>,
}

impl Slack {
    fn covers(self, line: &str) -> bool {
        let line = line.trim();
        let is_comment = || line == "*" || ["//", "/*", "* ", "*/"].iter().any(|sign| line.starts_with(sign));
        match self {
            Self::None => false,
            Self::Blanks => line.is_empty(),
            Self::Comments => line.is_empty() || is_comment(),
        }
    }
}

pub fn is_known(source: &Source, line: &Line) -> bool {
    line.text.trim().is_empty() || source.lines.iter().any(|text| same(line, text))
}

/// A removed line may differ in the width of its white space; a context line also in where it has any.
pub fn same(line: &Line, text: &str) -> bool {
    if line.kind == Kind::Removed {
        return line.text.split_whitespace().eq(text.split_whitespace());
    }
    line.text.chars().filter(|c| !c.is_whitespace()).eq(text.chars().filter(|c| !c.is_whitespace()))
}

fn matches(line: &Line, text: &str, slack: Slack) -> bool {
    fn code(text: &str) -> &str {
        text.split(" //").next().unwrap_or(text).trim()
    }
    same(line, text) || (slack == Slack::Comments && line.kind == Kind::Context && code(&line.text) == code(text))
}

/// Every place where the lines that `slack` does not cover follow each other as in the hunk.
pub fn fits(source: &Source, old: &[&Line], slack: Slack) -> Vec<Fit> {
    let wanted: Vec<usize> = (0..old.len()).filter(|&at| !slack.covers(&old[at].text)).collect();
    let present: Vec<usize> = (0..source.lines.len()).filter(|&at| !slack.covers(&source.lines[at])).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    present
        .windows(wanted.len())
        .filter(|window| wanted.iter().zip(*window).all(|(&line, &at)| matches(old[line], &source.lines[at], slack)))
        .filter_map(|window| align(source, old, &wanted, window, slack))
        .collect()
}

/// Pairs off the lines between and around the matched ones. Only a blank line can be removed without being there.
fn align(source: &Source, old: &[&Line], wanted: &[usize], window: &[usize], slack: Slack) -> Option<Fit> {
    let mut lines = vec![None; old.len()];
    let covered = |at: &usize| slack.covers(&source.lines[*at]);
    let mut before = (0..window[0]).rev().take_while(covered);
    for line in (0..wanted[0]).rev() {
        lines[line] = take_match(&mut before, source, old[line]);
    }
    for (index, (&first, &at)) in wanted.iter().zip(window).enumerate() {
        lines[first] = Some(at);
        let mut after = (at + 1..source.lines.len()).take_while(covered);
        for line in first + 1..wanted.get(index + 1).copied().unwrap_or(old.len()) {
            lines[line] = take_match(&mut after, source, old[line]);
        }
    }
    let lost = |(line, at): (&&Line, &Option<usize>)| {
        line.kind == Kind::Removed && at.is_none() && !line.text.trim().is_empty()
    };
    (!old.iter().zip(&lines).any(lost)).then(|| Fit { start: window[0].saturating_sub(wanted[0]), lines })
}

/// Advances `free` past its first line that matches, and leaves it alone if none does.
fn take_match(free: &mut (impl Iterator<Item = usize> + Clone), source: &Source, line: &Line) -> Option<usize> {
    let mut ahead = free.clone();
    let at = ahead.find(|&at| same(line, &source.lines[at]))?;
    *free = ahead;
    Some(at)
}

pub fn is_verbatim(source: &Source, old: &[&Line], fit: &Fit) -> bool {
    let mut pairs = old.iter().zip(&fit.lines).zip(fit.start..);
    pairs.all(|((line, &at), expected)| at == Some(expected) && source.lines[expected] == line.text)
}
