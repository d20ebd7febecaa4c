//! The `*** Begin Patch` format.

use super::blocks::Block;
use super::header::{self, Ranges};
use super::hunk::{self, Body};
use super::scanner::Scanner;
use crate::patch::edit::{Action, FileEdit};
use crate::patch::refusal::Refusal;
use crate::text;

pub fn starts(line: &str) -> bool {
    line.starts_with("*** Begin Patch") || file(line).is_some()
}

fn file(line: &str) -> Option<FileEdit> {
    let (verb, name) = line.strip_prefix("*** ")?.split_once(" File:")?;
    let action = match verb {
        "Update" => Action::Modify,
        "Add" => Action::Create,
        "Delete" => Action::Delete,
        _ => return None,
    };
    Some(FileEdit::headed(vec![name.trim().to_owned()], action))
}

/// Reads from `at` to `*** End Patch`, and returns where that ends.
pub fn read(block: &Block, mut at: usize, scanner: &mut Scanner) -> usize {
    let mut edit = FileEdit::headed(Vec::new(), Action::Modify);
    let mut is_closed = false;
    while !is_closed && let Some(line) = block.lines.get(at).map(|line| line.trim_end()) {
        if !line.starts_with("*** ") && !is_unified_header(line, &edit) {
            at = read_hunk(&block.lines, at, &mut edit, scanner);
            continue;
        }

        at += 1;
        if let Some(next) = file(line) {
            keep(std::mem::replace(&mut edit, next), scanner);
        } else if let Some(target) = line.strip_prefix("*** Move to:") {
            edit.action = Action::Move(target.trim().to_owned());
        } else if line.starts_with("*** End of File") {
            edit.hunks.last_mut().into_iter().for_each(|hunk| hunk.at_end = true);
        } else if line.starts_with("*** End Patch") {
            is_closed = true;
        } else if line.starts_with("*** ") && line.contains(':') {
            scanner.refuse(Refusal::rejected(format!(
                "`{}` cannot be read. Start each file with `*** Update File:`, `*** Add File:` or `*** Delete File:`.",
                text::clip(line, 120)
            )));
        }
    }

    keep(edit, scanner);
    if !is_closed && block.ends_reply {
        scanner.refuse(Refusal::truncated("`*** End Patch` is missing"));
    }
    at
}

/// Reads the hunk at `at`, which need not have an `@@` line, and returns where it ends.
fn read_hunk(lines: &[&str], at: usize, edit: &mut FileEdit, scanner: &mut Scanner) -> usize {
    let headers = lines[at..].iter().take_while(|line| line.starts_with("@@")).count();
    let start = at + headers;
    let is_boundary = |&end: &usize| lines[end].starts_with("@@") || lines[end].starts_with("*** ");
    let end = (start..lines.len()).find(is_boundary).unwrap_or(lines.len());

    // The closing line shows whether the patch is whole, so its hunks need not.
    let body = Body { lines: &lines[start..end], ranges: Ranges::stacked(&lines[at..start]), crlf: false, cut: None };
    let read = hunk::read(&body, scanner);
    edit.hunks.extend(read.hunks);
    if !read.prose.is_empty() {
        let rest = FileEdit::headed(edit.names.clone(), edit.action.clone());
        keep(std::mem::replace(edit, rest), scanner);
        read.prose.iter().for_each(|line| scanner.add_prose(line));
    }
    end
}

/// Models that know both formats put `---` and `+++` lines under the file's name.
fn is_unified_header(line: &str, edit: &FileEdit) -> bool {
    let field = line.strip_prefix("--- ").or_else(|| line.strip_prefix("+++ "));
    edit.hunks.is_empty() && field.is_some_and(header::is_path)
}

fn keep(edit: FileEdit, scanner: &mut Scanner) {
    if !edit.names.is_empty() || !edit.hunks.is_empty() {
        scanner.add_headed_edit(edit);
    }
}
