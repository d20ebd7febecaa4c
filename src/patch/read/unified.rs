//! Unified diffs, with git's headers, plain ones or none.

use super::header::{self, Ranges};
use super::{Block, Found, envelope, hunk, search_replace};
use crate::patch::Refusal;
use crate::patch::edit::{Action, FileEdit};

/// Whether a file's header or a hunk starts at the first of `lines`.
pub fn starts(lines: &[&str]) -> bool {
    let first = lines.first().copied().unwrap_or_default();
    first.starts_with("@@") || is_banner(first) || names(lines).is_some()
}

fn is_banner(line: &str) -> bool {
    line.starts_with("diff -") || line.strip_prefix("Index: ").is_some_and(header::is_path)
}

/// The fields of a `---` and a `+++` line, of which one may be missing, and how many lines they take.
fn names<'a>(lines: &[&'a str]) -> Option<(Option<&'a str>, Option<&'a str>, usize)> {
    let line = |at: usize| lines.get(at).copied().unwrap_or_default();
    let is_hunk = |at: usize| line(at).starts_with("@@");
    // Some tools print a label before the dashes.
    let labelled = || line(0).split_once("--- ").filter(|_| line(0).starts_with(char::is_alphabetic));
    let old = line(0).strip_prefix("--- ").or_else(|| Some(labelled()?.1));
    match (old, line(1).strip_prefix("+++ ")) {
        (Some(old), Some(new)) => (is_hunk(2) || header::is_path(old)).then_some((Some(old), Some(new), 2)),
        (Some(old), None) => (is_hunk(1) && header::is_path(old)).then_some((Some(old), None, 1)),
        (None, _) => {
            let new = line(0).strip_prefix("+++ ")?;
            (is_hunk(1) && header::is_path(new)).then_some((None, Some(new), 1))
        }
    }
}

/// Reads the header or the hunk that starts at `at`, and returns where it ends.
pub fn read(block: &Block, at: usize, found: &mut Found) -> usize {
    let lines = &block.lines;
    if lines[at].starts_with("@@") {
        let ranges = header::ranges(lines[at]);
        if ranges.old_start.is_none() {
            found.repair("placed a hunk that has no line numbers");
        }
        return read_hunk(block, at + 1, &ranges, found);
    }
    let (edit, end) = read_header(lines, at, found);
    let needs_hunk = edit.action == Action::Modify;
    found.edits.push(edit);
    found.mentioned = None;
    found.prose_since_edit = 0;
    let next = (end..lines.len()).find(|&next| !lines[next].trim().is_empty());
    match next {
        Some(next) if starts(&lines[next..]) => next,
        Some(_) if lines[end..body_end(lines, end)].iter().any(|line| line.starts_with(['+', '-'])) => {
            found.repair("placed a hunk that has no line numbers");
            read_hunk(block, end, &Ranges::default(), found)
        }
        None if block.ends_reply && needs_hunk && (found.edits.len() > 1 || block.label.is_some()) => {
            found.refuse(Refusal::truncated("it ends with a file's header"));
            end
        }
        _ => end,
    }
}

/// Reads a `diff` fence that has marked lines and no header at all.
pub fn read_headless(block: &Block, found: &mut Found) {
    found.repair("placed a hunk that has no line numbers");
    read_hunk(block, 0, &Ranges::default(), found);
}

fn body_end(lines: &[&str], start: usize) -> usize {
    let ends = |&at: &usize| starts(&lines[at..]) || envelope::starts(lines[at]) || search_replace::starts(lines[at]);
    (start..lines.len()).find(ends).unwrap_or(lines.len())
}

fn read_hunk(block: &Block, start: usize, ranges: &Ranges, found: &mut Found) -> usize {
    // The first hunk of a fence goes to the file that the prose names, if it names one.
    let mentioned = if start <= 1 || found.edits.is_empty() { found.mentioned.take() } else { None };
    if mentioned.is_some() || found.edits.is_empty() {
        found.edits.push(FileEdit { names: mentioned.into_iter().collect(), ..FileEdit::default() });
    }
    let end = body_end(&block.lines, start);
    let hunks = hunk::read(block, start..end, ranges, found);
    if let Some(edit) = found.edits.last_mut() {
        edit.hunks.extend(hunks);
    }
    end
}

fn read_header(lines: &[&str], mut at: usize, found: &mut Found) -> (FileEdit, usize) {
    const IGNORED: [&str; 8] =
        ["index ", "old mode ", "new mode ", "similarity ", "dissimilarity ", "rename from ", "====", "RCS file: "];
    let mut edit = FileEdit::default();
    if is_banner(lines[at]) {
        edit.names = lines[at].strip_prefix("diff --git ").map(header::git_names).unwrap_or_default();
        at += 1;
        while let Some(line) = lines.get(at).map(|line| line.trim_end()) {
            if line.starts_with("new file mode ") {
                edit.action = Action::Create;
            } else if line.starts_with("deleted file mode ") {
                edit.action = Action::Delete;
            } else if let Some(target) = line.strip_prefix("rename to ").and_then(header::file_name) {
                edit.action = Action::Move(target);
            } else if ["GIT binary patch", "Binary files ", "copy from "].iter().any(|sign| line.starts_with(sign)) {
                found.refuse(Refusal::rejected("Binary patches and copies are not accepted. Send the lines as text."));
            } else if !IGNORED.iter().any(|sign| line.starts_with(sign)) {
                break;
            }
            if line.ends_with(" 120000") || line.ends_with(" 160000") {
                found.refuse(Refusal::forbidden("A patch may not make or change a link. Edit source files only."));
            }
            at += 1;
        }
    }
    if let Some((old, new, length)) = names(&lines[at..]) {
        at += length;
        let (old, new) = (old.map(header::file_name), new.map(header::file_name));
        match (&old, &new) {
            (Some(None), _) => edit.action = Action::Create,
            (_, Some(None)) => edit.action = Action::Delete,
            _ => {}
        }
        edit.names = [old, new].into_iter().flatten().flatten().collect();
    }
    if matches!(edit.action, Action::Move(_)) {
        edit.names.truncate(1);
    }
    (edit, at)
}
