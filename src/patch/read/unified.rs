//! Unified diffs, with git's headers, plain ones or none.

use super::blocks::Block;
use super::header::{self, Ranges};
use super::hunk::{self, Body, Cut};
use super::scanner::Scanner;
use super::{envelope, search_replace};
use crate::patch::edit::{Action, FileEdit};
use crate::patch::refusal::Refusal;

/// Whether a file's header or a hunk starts at the first of `lines`.
pub fn starts(lines: &[&str]) -> bool {
    let first = lines.first().copied().unwrap_or_default();
    first.starts_with("@@") || is_banner(first) || NameLines::parse(lines).is_some()
}

/// Whether an edit of any format starts at the first of `lines`, and so ends a hunk.
pub fn starts_any_edit(lines: &[&str]) -> bool {
    starts(lines) || envelope::starts(lines[0]) || search_replace::starts(lines[0])
}

fn is_banner(line: &str) -> bool {
    line.starts_with("diff -") || line.strip_prefix("Index: ").is_some_and(header::is_path)
}

/// The fields of a `---` and a `+++` line, of which one may be missing.
struct NameLines<'a> {
    old: Option<&'a str>,
    new: Option<&'a str>,
}

impl<'a> NameLines<'a> {
    fn parse(lines: &[&'a str]) -> Option<Self> {
        let line = |at: usize| lines.get(at).copied().unwrap_or_default();
        let is_hunk = |at: usize| line(at).starts_with("@@");
        // Some tools print a label before the dashes.
        let labelled = || line(0).split_once("--- ").filter(|_| line(0).starts_with(char::is_alphabetic));
        let old = line(0).strip_prefix("--- ").or_else(|| Some(labelled()?.1));
        let new = line(usize::from(old.is_some())).strip_prefix("+++ ");

        let is_header = match (old, new) {
            (Some(old), Some(_)) => is_hunk(2) || header::is_path(old),
            (Some(only), None) | (None, Some(only)) => is_hunk(1) && header::is_path(only),
            (None, None) => false,
        };
        is_header.then_some(Self { old, new })
    }

    fn fields(&self) -> impl Iterator<Item = &'a str> {
        self.old.into_iter().chain(self.new)
    }

    fn action(&self) -> Option<Action> {
        let is_absent = |field: Option<&str>| field.is_some_and(|field| header::file_name(field).is_none());
        if is_absent(self.old) { Some(Action::Create) } else { is_absent(self.new).then_some(Action::Delete) }
    }
}

/// Reads the header or the hunk that starts at `at`, and returns where it ends.
pub fn read(block: &Block, at: usize, scanner: &mut Scanner) -> usize {
    let lines = &block.lines;
    if lines[at].starts_with("@@") {
        let start = at + lines[at..].iter().take_while(|line| line.starts_with("@@")).count();
        return read_hunk(block, start, Ranges::stacked(&lines[at..start]), scanner);
    }

    let (edit, end) = read_header(lines, at, scanner);
    let must_go_on = edit.action == Action::Modify && (scanner.has_edits() || block.label.is_some());
    scanner.add_headed_edit(edit);
    match (end..lines.len()).find(|&next| !lines[next].trim().is_empty()) {
        Some(next) if starts(&lines[next..]) => next,
        Some(_) if lines[end..body_end(lines, end)].iter().any(|line| line.starts_with(['+', '-'])) => {
            read_hunk(block, end, Ranges::default(), scanner)
        }
        None if block.ends_reply && must_go_on => {
            scanner.refuse(Refusal::truncated("it ends with a file's header"));
            end
        }
        _ => end,
    }
}

/// Reads a fence that has marked lines and no header at all.
pub fn read_headless(block: &Block, scanner: &mut Scanner) {
    read_hunk(block, 0, Ranges::default(), scanner);
}

fn body_end(lines: &[&str], start: usize) -> usize {
    (start..lines.len()).find(|&at| starts_any_edit(&lines[at..])).unwrap_or(lines.len())
}

fn read_hunk(block: &Block, start: usize, ranges: Ranges, scanner: &mut Scanner) -> usize {
    if ranges.old_start.is_none() {
        scanner.repair("placed a hunk that has no line numbers");
    }

    let end = body_end(&block.lines, start);
    let has_cr = |at: usize| block.lines.get(at).is_some_and(|line| line.ends_with('\r'));
    let crlf = start < end && has_cr(start) && !start.checked_sub(1).is_some_and(has_cr);
    let cut = (block.ends_reply && end == block.lines.len()).then(|| cut_of(block));

    let read = hunk::read(&Body { lines: &block.lines[start..end], ranges, crlf, cut }, scanner);
    scanner.add_hunks(read.hunks);
    read.prose.iter().for_each(|line| scanner.add_prose(line));
    end
}

fn cut_of(last: &Block) -> Cut {
    match last.label {
        Some(_) => Cut::InFence,
        None if last.ends_mid_line => Cut::MidLine,
        None => Cut::AfterLine,
    }
}

/// The edit that a file's header announces, and where the header ends.
fn read_header(lines: &[&str], at: usize, scanner: &mut Scanner) -> (FileEdit, usize) {
    let banner_length = if is_banner(lines[at]) { 1 + count_details(&lines[at + 1..]) } else { 0 };
    let banner = &lines[at..at + banner_length];
    if let Some(refusal) = banner.iter().skip(1).find_map(|line| refusal_of(line.trim_end())) {
        scanner.refuse(refusal);
    }

    let name_lines = NameLines::parse(&lines[at + banner_length..]);
    let announced = banner.iter().rev().find_map(|line| action_of(line.trim_end()));
    let action = name_lines.as_ref().and_then(NameLines::action).or(announced).unwrap_or(Action::Modify);
    let mut names: Vec<String> = match &name_lines {
        Some(name_lines) => name_lines.fields().filter_map(header::file_name).collect(),
        None => lines[at].strip_prefix("diff --git ").map(header::git_names).unwrap_or_default(),
    };
    if matches!(action, Action::Move(_)) {
        names.truncate(1);
    }

    let end = at + banner_length + name_lines.map_or(0, |name_lines| name_lines.fields().count());
    (FileEdit::headed(names, action), end)
}

/// How many of the lines after a banner belong to it.
fn count_details(lines: &[&str]) -> usize {
    const IGNORED: [&str; 8] =
        ["index ", "old mode ", "new mode ", "similarity ", "dissimilarity ", "rename from ", "====", "RCS file: "];
    let is_detail = |line: &str| {
        IGNORED.iter().any(|sign| line.starts_with(sign)) || action_of(line).is_some() || is_binary_or_copy(line)
    };
    lines.iter().take_while(|line| is_detail(line.trim_end())).count()
}

fn action_of(detail: &str) -> Option<Action> {
    if detail.starts_with("new file mode ") {
        Some(Action::Create)
    } else if detail.starts_with("deleted file mode ") {
        Some(Action::Delete)
    } else {
        detail.strip_prefix("rename to ").and_then(header::file_name).map(Action::Move)
    }
}

fn is_binary_or_copy(detail: &str) -> bool {
    ["GIT binary patch", "Binary files ", "copy from "].iter().any(|sign| detail.starts_with(sign))
}

fn refusal_of(detail: &str) -> Option<Refusal> {
    if is_binary_or_copy(detail) {
        Some(Refusal::rejected("Binary patches and copies are not accepted. Send the lines as text."))
    } else if detail.ends_with(" 120000") || detail.ends_with(" 160000") {
        Some(Refusal::forbidden("A patch may not make or change a link. Edit source files only."))
    } else {
        None
    }
}
