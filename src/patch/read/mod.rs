//! Finds the edits in a reply, and keeps the rest as its rationale. It knows nothing of any file.

mod envelope;
mod header;
mod hunk;
mod search_replace;
mod thoughts;
mod unified;

pub use header::{mentioned_path, ranges};
pub use thoughts::without_thoughts;

use super::Refusal;
use super::edit::FileEdit;

/// All that a reply holds.
#[derive(Debug, Default)]
pub struct Found {
    pub edits: Vec<FileEdit>,
    /// Fenced code that is no edit in itself.
    pub listings: Vec<Listing>,
    pub prose: String,
    /// Bytes of prose after the last edit or listing.
    pub prose_since_edit: usize,
    /// The reply ends inside a fence.
    pub open_fence: bool,
    pub repairs: Vec<String>,
    /// The first reason to refuse the reply whatever the files hold.
    pub refusal: Option<Refusal>,
    /// The last file that the prose named.
    mentioned: Option<String>,
}

#[derive(Debug)]
pub struct Listing {
    /// The file that the text before the fence names.
    pub file: Option<String>,
    pub code: String,
}

/// The inside of a fence, or the text between two fences.
struct Block<'a> {
    /// Without line feeds, but with any carriage returns.
    lines: Vec<&'a str>,
    /// What follows the opening fence; `None` outside fences.
    label: Option<&'a str>,
    /// Nothing follows it, not even a closing fence.
    ends_reply: bool,
    /// Its last line is the reply's, and has no line feed.
    ends_mid_line: bool,
}

impl Found {
    fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert(refusal);
    }

    fn repair(&mut self, repair: &str) {
        if !self.repairs.iter().any(|known| known == repair) {
            self.repairs.push(repair.to_owned());
        }
    }

    fn say(&mut self, line: &str) {
        let line = line.trim_end();
        if line.is_empty() && self.prose.ends_with("\n\n") {
            return;
        }
        if let Some(path) = header::mentioned_path(line) {
            self.mentioned = Some(path.to_owned());
        }
        self.prose.push_str(line);
        self.prose.push('\n');
        self.prose_since_edit += line.len();
    }
}

pub fn scan(reply: &str) -> Found {
    let mut found = Found::default();
    let (answer, still_thinking) = thoughts::strip(reply);
    let blocks = blocks(&answer);
    for block in &blocks {
        read_block(block, &mut found);
    }
    found.open_fence = blocks.last().is_some_and(|block| block.label.is_some() && block.ends_reply);
    if still_thinking {
        found.refuse(Refusal::truncated("it ends inside its reasoning"));
    }
    if found.listings.is_empty() && blocks.len() == 1 && found.edits.is_empty() && answer.trim_end().ends_with('}') {
        found.listings.push(Listing { file: None, code: answer });
    }
    found
}

fn read_block(block: &Block, found: &mut Found) {
    let is_diff = block.label.is_some_and(|label| matches!(label, "diff" | "patch" | "udiff"));
    let starts_edit = |at: usize| {
        let rest = &block.lines[at..];
        envelope::starts(rest[0]) || search_replace::starts(rest[0]) || unified::starts(rest)
    };
    if block.label.is_some() && !(0..block.lines.len()).any(starts_edit) {
        if is_diff && block.lines.iter().any(|line| line.starts_with(['+', '-'])) {
            unified::read_headless(block, found);
        } else {
            let code = block.lines.iter().flat_map(|line| [line.trim_end_matches('\r'), "\n"]).collect();
            found.listings.push(Listing { file: found.mentioned.clone(), code });
            found.prose_since_edit = 0;
            if is_diff && block.ends_reply {
                found.refuse(Refusal::truncated("its diff has only begun"));
            }
        }
        return;
    }
    if let Some(path) = block.label.and_then(header::mentioned_path) {
        found.mentioned = Some(path.to_owned());
    }
    let mut at = 0;
    while let Some(&line) = block.lines.get(at) {
        at = if envelope::starts(line) {
            envelope::read(block, at, found)
        } else if search_replace::starts(line) {
            search_replace::read(block, at, found)
        } else if unified::starts(&block.lines[at..]) {
            unified::read(block, at, found)
        } else {
            found.say(line);
            at + 1
        };
    }
}

/// Splits at fences. A fence indented as part of a list has that indentation taken off its lines.
fn blocks(text: &str) -> Vec<Block<'_>> {
    let block = |label| Block { lines: Vec::new(), label, ends_reply: false, ends_mid_line: false };
    let mut done = Vec::new();
    let mut current = block(None);
    let mut open: Option<(usize, &str)> = None;
    let mut in_bare_hunk = false;
    for line in text.split_terminator('\n') {
        let indent = line.len() - line.trim_start_matches(' ').len();
        let fence = fence(&line[indent..]);
        match (open, fence) {
            // One space more than the opening fence has makes it a context line.
            (Some((depth, opening)), Some((marks, label))) if indent != depth + 1 && marks.starts_with(opening) => {
                let reopens = !label.is_empty() && !label.contains(' ');
                done.push(std::mem::replace(&mut current, block(reopens.then_some(label))));
                open = open.filter(|_| reopens);
            }
            (Some((depth, _)), _) => current.lines.push(&line[indent.min(depth)..]),
            (None, Some((marks, label))) if !(in_bare_hunk && indent == 1) => {
                done.push(std::mem::replace(&mut current, block(Some(label))));
                open = Some((indent, marks));
                in_bare_hunk = false;
            }
            (None, _) => {
                in_bare_hunk |= line.starts_with("@@");
                current.lines.push(line);
            }
        }
    }
    current.ends_reply = true;
    current.ends_mid_line = !text.ends_with('\n');
    done.push(current);
    done
}

/// The marks and the label of a fence.
fn fence(line: &str) -> Option<(&str, &str)> {
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let label = line.trim_start_matches(mark);
    let marks = &line[..line.len() - label.len()];
    (marks.len() >= 3 && !label.contains('`')).then(|| (marks, label.trim()))
}
