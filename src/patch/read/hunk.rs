//! The body of one hunk: where it ends and the rationale begins, and whether it was cut off.

use super::header::{Counts, Ranges};
use super::line_shape::{ends_like_code, is_sentence};
use super::scanner::Scanner;
use crate::patch::edit::{Hunk, Kind, Line};
use crate::patch::refusal::Refusal;

/// The lines after a hunk's header, which may run on into prose.
pub struct Body<'a> {
    pub lines: &'a [&'a str],
    pub ranges: Ranges<'a>,
    /// Its lines end in CRLF although its header does not.
    pub crlf: bool,
    /// Set where the reply ends with it.
    pub cut: Option<Cut>,
}

/// Where a reply ends.
#[derive(Clone, Copy, PartialEq)]
pub enum Cut {
    InFence,
    MidLine,
    AfterLine,
}

pub struct Read<'a> {
    /// A line of dots splits a body into several hunks.
    pub hunks: Vec<Hunk>,
    pub prose: Vec<&'a str>,
}

pub fn read<'a>(body: &Body<'a>, scanner: &mut Scanner) -> Read<'a> {
    let lines: Vec<&str> = body.lines.iter().map(|line| line.strip_suffix('\r').unwrap_or(line)).collect();
    let stated = body.ranges.counts;
    let (own, prose) = lines.split_at(prose_start(&lines, stated));
    let written = &own[..own.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1)];

    // Blank lines at the end may be context that lost its space.
    let seen = count(written);
    let with_blanks = |blanks: usize| Counts { old: seen.old + blanks, new: seen.new + blanks };
    let is_exact = (0..=own.len() - written.len()).any(|blanks| Some(with_blanks(blanks)) == stated);
    let mut hunks = split_at_gaps(body, written, is_exact, scanner);
    if stated.is_some() && !is_exact {
        scanner.repair("ignored wrong line counts");
    }

    if let Some(last) = hunks.last_mut() {
        let cut = body.cut.filter(|_| prose.is_empty() && !is_exact);
        if cut.is_some_and(|cut| is_cut_off(cut, last, stated, seen)) {
            scanner.refuse(Refusal::truncated("its last hunk stops short"));
        }
        if let Some(bullet) = prose.iter().rposition(|line| line.starts_with('-')) {
            last.doubtful = lines[written.len()..=own.len() + bullet].iter().map(|line| marked(line)).collect();
        }
    }
    hunks.retain(|hunk| !hunk.lines.is_empty() || !hunk.doubtful.is_empty());
    Read { hunks, prose: prose.to_vec() }
}

fn split_at_gaps(body: &Body, lines: &[&str], is_exact: bool, scanner: &mut Scanner) -> Vec<Hunk> {
    let stated_insertion = body.ranges.counts.is_some_and(|counts| counts.old == 0);
    let mut hunk = Hunk {
        stated_start: body.ranges.old_start.map(|start| if stated_insertion { start } else { start.saturating_sub(1) }),
        stated_insertion,
        anchors: body.ranges.anchors.iter().map(|anchor| (*anchor).to_owned()).collect(),
        crlf: body.crlf,
        ..Hunk::default()
    };

    let mut hunks = Vec::new();
    for &line in lines {
        if line.starts_with("\\ ") {
            match hunk.lines.last().map(|line| line.kind) {
                Some(Kind::Removed) => hunk.final_newline = Some(true),
                Some(Kind::Added) => hunk.final_newline = Some(false),
                _ => {}
            }
        } else if resumes_at(line).is_some() || (!is_exact && is_elision(line)) {
            scanner.repair("read a line of dots as lines left out");
            hunks.push(std::mem::replace(&mut hunk, Hunk { stated_start: resumes_at(line), ..Hunk::default() }));
        } else {
            if !line.is_empty() && !line.starts_with([' ', '+', '-']) {
                scanner.repair("read lines without a mark as context");
            }
            hunk.lines.push(marked(line));
        }
    }
    hunks.push(hunk);
    hunks
}

fn marked(line: &str) -> Line {
    match line.split_at_checked(1) {
        Some(("+", text)) => Line::new(Kind::Added, text),
        Some(("-", text)) => Line::new(Kind::Removed, text),
        Some((" ", text)) => Line::new(Kind::Context, text),
        _ => Line::new(Kind::Context, line),
    }
}

fn count(lines: &[&str]) -> Counts {
    let without = |mark: char| lines.iter().filter(|line| !line.starts_with(mark) && !line.starts_with("\\ ")).count();
    Counts { old: without('+'), new: without('-') }
}

fn is_elision(line: &str) -> bool {
    let text = line.trim();
    let comment = text.strip_prefix("//").map(str::trim_start);
    matches!(text, "..." | "…" | "[...]" | "/* ... */") || comment.is_some_and(|text| text.starts_with("..."))
}

/// The index of the line that follows a gap, where this is the mark that prompts put in one.
fn resumes_at(line: &str) -> Option<usize> {
    line.trim().strip_prefix("// ... line ")?.strip_suffix(':')?.parse::<usize>().ok()?.checked_sub(1)
}

/// Prose can only start after the last line that is surely a change: nothing that may be an edit is dropped.
fn prose_start(lines: &[&str], stated: Option<Counts>) -> usize {
    let after_changes = end_of_changes(lines);
    let last_code = lines.iter().rposition(|line| line.starts_with(' ') && ends_like_code(line));

    let mut seen = count(&lines[..after_changes]);
    for (at, line) in lines.iter().enumerate().skip(after_changes) {
        if let Some(text) = line.strip_prefix('-') {
            let is_set_apart = stated == Some(seen)
                || at.checked_sub(1).is_some_and(|before| lines[before].trim().is_empty())
                || text.trim_start().starts_with(char::is_uppercase)
                || text.starts_with('-');
            if is_set_apart && after_changes > 0 && last_code.is_none_or(|code| code < at) {
                return at;
            }
        } else if is_sentence(line) {
            return at;
        }
        let one = count(&[line]);
        seen = Counts { old: seen.old + one.old, new: seen.new + one.new };
    }
    lines.len()
}

fn end_of_changes(lines: &[&str]) -> usize {
    let mut end = 0;
    let mut is_after_sentence = false;
    for (at, line) in lines.iter().enumerate() {
        is_after_sentence |= is_sentence(line);
        let is_bullet = line.strip_prefix("- ").is_some_and(|text| {
            !text.starts_with(char::is_whitespace) && (is_after_sentence || (is_sentence(text) && text.contains(' ')))
        });
        let is_rule = line.starts_with("--") && line.trim_end().bytes().all(|byte| byte == b'-');
        if line.starts_with('+') || (line.starts_with('-') && !is_bullet && !is_rule) {
            end = at + 1;
        }
    }
    end
}

/// Models miscount and leave out trailing context all the time, so short counts alone prove nothing.
fn is_cut_off(cut: Cut, hunk: &Hunk, stated: Option<Counts>, seen: Counts) -> bool {
    let Some(last) = hunk.lines.last().filter(|_| cut != Cut::InFence) else { return true };
    let stated = stated.unwrap_or(seen);
    let missing_new = stated.new.saturating_sub(seen.new);
    let missing_additions = missing_new.saturating_sub(stated.old.saturating_sub(seen.old));
    match last.kind {
        Kind::Context => false,
        Kind::Removed => missing_additions > 0,
        Kind::Added => {
            let is_finished = last.text.trim_end().ends_with([';', '{', '}']) || last.text.contains("//");
            let is_unbalanced = open_brackets(hunk, Kind::Added) > open_brackets(hunk, Kind::Removed).max(0);
            let stops_mid_line = cut == Cut::MidLine && !is_finished && (missing_new > 0 || is_unbalanced);
            // One line too few is a slip in counting.
            let misses_many = stated.new > stated.old && missing_additions > 1;
            stops_mid_line || (missing_additions > 0 && is_unbalanced) || misses_many
        }
    }
}

fn open_brackets(hunk: &Hunk, kind: Kind) -> isize {
    let bytes = hunk.lines.iter().filter(|line| line.kind == kind).flat_map(|line| line.text.bytes());
    bytes.map(|byte| isize::from(b"({[".contains(&byte)) - isize::from(b")}]".contains(&byte))).sum()
}
