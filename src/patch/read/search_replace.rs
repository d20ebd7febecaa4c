//! SEARCH/REPLACE blocks. The file is the last one named before the block.

use super::{Block, Found};
use crate::patch::Refusal;
use crate::patch::edit::{Action, FileEdit, Hunk};

pub fn starts(line: &str) -> bool {
    is_marker(line, '<', "SEARCH")
}

fn is_marker(line: &str, mark: char, word: &str) -> bool {
    let rest = line.trim_start_matches(mark);
    line.len() - rest.len() >= 4 && rest.trim() == word
}

/// Reads the block that starts at `at`, and returns where it ends.
pub fn read(block: &Block, at: usize, found: &mut Found) -> usize {
    let rest = &block.lines[at + 1..];
    let end = rest.iter().position(|line| is_marker(line, '>', "REPLACE") || starts(line));
    let body: Vec<&str> = rest[..end.unwrap_or(rest.len())].iter().map(|line| line.trim_end_matches('\r')).collect();
    let mut parts = body.split(|line| is_marker(line, '=', ""));
    let closed = end.is_some_and(|end| !starts(rest[end]));
    match (parts.next(), parts.next(), parts.next()) {
        (Some(search), Some(replace), None) if closed => {
            let action = if search.is_empty() { Action::Create } else { Action::Modify };
            let names = found.mentioned.iter().cloned().collect();
            found.edits.push(FileEdit { names, action, hunks: vec![Hunk::between(search, replace)] });
            found.prose_since_edit = 0;
        }
        _ if end.is_none() && block.ends_reply => found.refuse(Refusal::truncated("`>>>>>>> REPLACE` is missing")),
        _ => found.refuse(Refusal::rejected(
            "Each block needs `<<<<<<< SEARCH`, one `=======` and `>>>>>>> REPLACE`, each on a line of its own.",
        )),
    }
    at + 1 + body.len() + usize::from(closed)
}
