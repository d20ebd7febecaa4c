//! Where the old lines of a hunk fit a file.

use crate::patch::edit::{Hunk, Kind, Line};
use crate::patch::read::is_comment;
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

impl Fit {
    pub fn last_line(&self) -> usize {
        self.lines.iter().flatten().last().copied().unwrap_or(self.start)
    }

    pub fn covers(&self, other: &Self) -> bool {
        other.lines.iter().filter(|line| line.is_some()).all(|line| self.lines.contains(line))
    }
}

impl Slack {
    fn covers(self, line: &str) -> bool {
        match self {
            Self::None => false,
            Self::Blanks => line.trim().is_empty(),
            Self::Comments => line.trim().is_empty() || is_comment(line),
        }
    }
}

pub fn is_known(source: &Source, line: &Line) -> bool {
    line.is_blank() || source.lines.iter().any(|text| same(line, text))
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
pub fn fits(source: &Source, hunk: &Hunk, slack: Slack) -> Vec<Fit> {
    let old: Vec<&Line> = hunk.old().collect();
    let wanted: Vec<usize> = (0..old.len()).filter(|&at| !slack.covers(&old[at].text)).collect();
    let present: Vec<usize> = (0..source.lines.len()).filter(|&at| !slack.covers(&source.lines[at])).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    present
        .windows(wanted.len())
        .filter(|window| wanted.iter().zip(*window).all(|(&line, &at)| matches(old[line], &source.lines[at], slack)))
        .filter_map(|window| align(source, &old, &wanted, window, slack))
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

    let is_lost = |(line, at): (&&Line, &Option<usize>)| line.kind == Kind::Removed && at.is_none() && !line.is_blank();
    (!old.iter().zip(&lines).any(is_lost)).then(|| Fit { start: window[0].saturating_sub(wanted[0]), lines })
}

/// Advances `free` past its first line that matches, and leaves it alone if none does.
fn take_match(free: &mut (impl Iterator<Item = usize> + Clone), source: &Source, line: &Line) -> Option<usize> {
    let mut ahead = free.clone();
    let at = ahead.find(|&at| same(line, &source.lines[at]))?;
    *free = ahead;
    Some(at)
}

pub fn is_verbatim(source: &Source, hunk: &Hunk, fit: &Fit) -> bool {
    let mut pairs = hunk.old().zip(&fit.lines).zip(fit.start..);
    pairs.all(|((line, &at), expected)| at == Some(expected) && source.lines[expected] == line.text)
}
