//! The body of one hunk: where it ends and the rationale begins, and whether it was cut off.

use super::header::Ranges;
use super::{Block, Found};
use crate::patch::Refusal;
use crate::patch::edit::{Hunk, Kind, Line};

/// Reads `block.lines[body]`, which may run on into prose. A line of dots splits it into several hunks.
pub fn read(block: &Block, body: std::ops::Range<usize>, ranges: &Ranges, found: &mut Found) -> Vec<Hunk> {
    let raw = &block.lines[body.clone()];
    let lines: Vec<&str> = raw.iter().map(|line| line.strip_suffix('\r').unwrap_or(line)).collect();
    let (own, prose) = lines.split_at(prose_start(&lines, ranges.counts));
    let written = own.iter().rposition(|line| !line.is_empty()).map_or(0, |last| last + 1);
    let header_has_cr = body.start.checked_sub(1).is_some_and(|header| block.lines[header].ends_with('\r'));

    let seen = counts(&own[..written]);
    let blanks = own.len() - written;
    let right = |(old, new)| (0..=blanks).any(|extra| (seen.0 + extra, seen.1 + extra) == (old, new));
    let is_exact = ranges.counts.is_some_and(right);

    let stated_insertion = ranges.counts.is_some_and(|(old, _)| old == 0);
    let mut hunks = Vec::new();
    let mut hunk = Hunk {
        stated_start: ranges.old_start.map(|start| if stated_insertion { start } else { start.saturating_sub(1) }),
        stated_insertion,
        heading: ranges.heading.to_owned(),
        crlf: !header_has_cr && raw.first().is_some_and(|line| line.ends_with('\r')),
        ..Hunk::default()
    };
    for &line in &own[..written] {
        if line.starts_with("\\ ") {
            match hunk.lines.last().map(|line| line.kind) {
                Some(Kind::Removed) => hunk.final_newline = Some(true),
                Some(Kind::Added) => hunk.final_newline = Some(false),
                _ => {}
            }
        } else if resumes_at(line).is_some() || (!is_exact && is_elision(line)) {
            found.repair("read a line of dots as lines left out");
            hunks.push(std::mem::take(&mut hunk));
            hunk.stated_start = resumes_at(line);
        } else {
            if !line.is_empty() && !line.starts_with([' ', '+', '-']) {
                found.repair("read lines without a mark as context");
            }
            hunk.lines.push(marked(line));
        }
    }
    if ranges.counts.is_some() && !is_exact {
        found.repair("ignored wrong line counts");
    }
    let is_last = block.ends_reply && body.end == block.lines.len() && prose.is_empty();
    if is_last && !is_exact && is_cut_off(block, &hunk, ranges.counts, seen) {
        found.refuse(Refusal::truncated("its last hunk stops short"));
    }
    if let Some(last) = prose.iter().rposition(|line| line.starts_with('-')) {
        hunk.doubtful = lines[written..=own.len() + last].iter().map(|line| marked(line)).collect();
    }
    found.prose_since_edit = 0;
    prose.iter().for_each(|line| found.say(line));
    hunks.push(hunk);
    hunks.retain(|hunk| !hunk.lines.is_empty() || !hunk.doubtful.is_empty());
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

fn counts(lines: &[&str]) -> (usize, usize) {
    let without = |mark: char| lines.iter().filter(|line| !line.starts_with(mark) && !line.starts_with("\\ ")).count();
    (without('+'), without('-'))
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
fn prose_start(lines: &[&str], stated: Option<(usize, usize)>) -> usize {
    let mut after_changes = 0;
    let mut after_sentence = false;
    for (at, line) in lines.iter().enumerate() {
        after_sentence |= is_sentence(line);
        let is_bullet = line.strip_prefix("- ").is_some_and(|text| {
            !text.starts_with(char::is_whitespace) && (after_sentence || (is_sentence(text) && text.contains(' ')))
        });
        let is_rule = line.starts_with("--") && line.trim_end().bytes().all(|byte| byte == b'-');
        if line.starts_with('+') || (line.starts_with('-') && !is_bullet && !is_rule) {
            after_changes = at + 1;
        }
    }
    let last_code = lines.iter().rposition(|line| line.starts_with(' ') && ends_like_code(line));
    let (mut old, mut new) = counts(&lines[..after_changes]);
    for (at, line) in lines.iter().enumerate().skip(after_changes) {
        if let Some(text) = line.strip_prefix('-') {
            let set_apart = stated == Some((old, new))
                || at.checked_sub(1).is_some_and(|before| lines[before].trim().is_empty())
                || text.trim_start().starts_with(char::is_uppercase)
                || text.starts_with('-');
            if set_apart && after_changes > 0 && last_code.is_none_or(|code| code < at) {
                return at;
            }
        } else if is_sentence(line) {
            return at;
        }
        let (one_old, one_new) = counts(&[line]);
        (old, new) = (old + one_old, new + one_new);
    }
    lines.len()
}

/// Text at the margin that does not look like a line of code which lost its mark.
fn is_sentence(line: &str) -> bool {
    let opens = line.starts_with(|c: char| c.is_alphanumeric() || "`#>_[(<\"=".contains(c)) || line.starts_with("**");
    let is_long =
        line.starts_with(char::is_uppercase) && line.split(' ').take(6).all(|word| !word.contains(['(', '=']));
    opens && (!ends_like_code(line) || (is_long && line.split(' ').count() > 6))
}

fn ends_like_code(line: &str) -> bool {
    let code = line.split(" //").next().unwrap_or(line);
    code.trim_end().ends_with([';', '{', '}', '(', '&', '|', '+'])
}

/// Models miscount and leave out trailing context all the time, so short counts alone prove nothing.
fn is_cut_off(block: &Block, hunk: &Hunk, stated: Option<(usize, usize)>, seen: (usize, usize)) -> bool {
    let Some(last) = hunk.lines.last() else { return true };
    if block.label.is_some() {
        return true;
    }
    let short = stated.is_some_and(|(_, new)| new > seen.1);
    let owes_additions = short && stated.is_some_and(|(old, new)| new - seen.1 > old.saturating_sub(seen.0));
    match last.kind {
        Kind::Context => false,
        Kind::Removed => owes_additions,
        Kind::Added => {
            let finished = last.text.trim_end().ends_with([';', '{', '}']) || last.text.contains("//");
            let unbalanced = open_brackets(hunk, Kind::Added) > open_brackets(hunk, Kind::Removed).max(0);
            let mid_line = block.ends_mid_line && !finished;
            (mid_line && (short || unbalanced)) || (owes_additions && (unbalanced || owed_many(stated, seen)))
        }
    }
}

/// More added lines are missing than a slip in counting explains.
fn owed_many(stated: Option<(usize, usize)>, seen: (usize, usize)) -> bool {
    stated.is_some_and(|(old, new)| new > old && new.saturating_sub(seen.1) > old.saturating_sub(seen.0) + 1)
}

fn open_brackets(hunk: &Hunk, kind: Kind) -> isize {
    let bytes = hunk.lines.iter().filter(|line| line.kind == kind).flat_map(|line| line.text.bytes());
    bytes.map(|byte| isize::from(b"({[".contains(&byte)) - isize::from(b")}]".contains(&byte))).sum()
}
