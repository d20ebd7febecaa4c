//! The `*** Begin Patch` format.

use super::{Block, Found, header, hunk};
use crate::patch::Refusal;
use crate::patch::edit::{Action, FileEdit};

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
    Some(FileEdit::named(name.trim(), action))
}

/// Reads from `at` to `*** End Patch`, and returns where that ends.
pub fn read(block: &Block, mut at: usize, found: &mut Found) -> usize {
    let lines = &block.lines;
    // The closing line shows whether the patch is whole, so its hunks need not.
    let inner = Block { lines: Vec::new(), ends_reply: false, ..*block };
    let mut edit = FileEdit::default();
    let mut closed = false;
    while !closed && let Some(line) = lines.get(at).map(|line| line.trim_end()) {
        at += 1;
        if let Some(next) = file(line) {
            keep(std::mem::replace(&mut edit, next), found);
        } else if let Some(target) = line.strip_prefix("*** Move to:") {
            edit.action = Action::Move(target.trim().to_owned());
        } else if line.starts_with("*** End of File") {
            edit.hunks.last_mut().into_iter().for_each(|hunk| hunk.at_end = true);
        } else if line.starts_with("*** End Patch") {
            closed = true;
        } else if !line.starts_with("*** ") && !is_unified_header(line, &edit) {
            let has_header = line.starts_with("@@");
            let ranges = if has_header { header::ranges(line) } else { header::Ranges::default() };
            let start = if has_header { at } else { at - 1 };
            let ends = |&end: &usize| lines[end].starts_with("@@") || lines[end].starts_with("*** ");
            at = (at..lines.len()).find(ends).unwrap_or(lines.len());
            let body =
                Block { lines: lines[start..at].iter().map(|line| line.trim_end_matches('\r')).collect(), ..inner };
            edit.hunks.extend(hunk::read(&body, 0..at - start, &ranges, found));
        }
    }
    keep(edit, found);
    found.prose_since_edit = 0;
    if !closed && block.ends_reply {
        found.refuse(Refusal::truncated("`*** End Patch` is missing"));
    }
    at
}

/// Models that know both formats put `---` and `+++` lines under the file's name.
fn is_unified_header(line: &str, edit: &FileEdit) -> bool {
    let field = line.strip_prefix("--- ").or_else(|| line.strip_prefix("+++ "));
    edit.hunks.is_empty() && field.is_some_and(header::is_path)
}

fn keep(edit: FileEdit, found: &mut Found) {
    if !edit.names.is_empty() || !edit.hunks.is_empty() {
        found.edits.push(edit);
    }
}
