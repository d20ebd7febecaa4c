//! SEARCH/REPLACE blocks. The file is the last one named before the block.

use super::blocks::Block;
use super::line_shape::{closes_replace, is_divider, opens_search};
use super::scanner::Scanner;
use crate::patch::edit::{Action, Hunk};
use crate::patch::refusal::Refusal;

pub fn starts(line: &str) -> bool {
    opens_search(line)
}

/// Reads the block that starts at `at`, and returns where it ends.
pub fn read(block: &Block, at: usize, scanner: &mut Scanner) -> usize {
    let rest = &block.lines[at + 1..];
    let end = rest.iter().position(|line| closes_replace(line) || starts(line));
    let is_closed = end.is_some_and(|end| closes_replace(rest[end]));
    let body: Vec<&str> = rest[..end.unwrap_or(rest.len())].iter().map(|line| line.trim_end_matches('\r')).collect();

    match body.split(|line| is_divider(line)).collect::<Vec<_>>()[..] {
        [search, replace] if is_closed => {
            let action = if search.is_empty() { Action::Create } else { Action::Modify };
            scanner.add_unheaded_edit(action, vec![Hunk::replacing(search, replace)]);
        }
        _ if end.is_none() && block.ends_reply => scanner.refuse(Refusal::truncated("`>>>>>>> REPLACE` is missing")),
        _ => scanner.refuse(Refusal::rejected(
            "Each block needs `<<<<<<< SEARCH`, one `=======` and `>>>>>>> REPLACE`, each on a line of its own.",
        )),
    }
    at + 1 + body.len() + usize::from(is_closed)
}
