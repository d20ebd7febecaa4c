//! Edits as a reply states them, whatever its format, before they are held against any file.

use similar::{Algorithm, DiffTag, capture_diff_slices};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Context,
    Removed,
    Added,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub kind: Kind,
    /// Without its mark and its line ending.
    pub text: String,
}

impl Line {
    pub fn new(kind: Kind, text: &str) -> Self {
        Self { kind, text: text.trim_start_matches('\u{feff}').to_owned() }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Hunk {
    pub lines: Vec<Line>,
    /// Lines after the hunk that are either more of it or a rationale with bullets. Only the file can tell.
    pub doubtful: Vec<Line>,
    /// The index, from 0, at which the header says that the old lines start.
    pub stated_start: Option<usize>,
    /// The header says that there are no old lines, as `diff -U0` writes an insertion.
    pub stated_insertion: bool,
    /// The text after `@@`: a line that opens the enclosing class or method.
    pub heading: String,
    /// Whether the file is to end with a newline, where the hunk says so.
    pub final_newline: Option<bool>,
    /// The hunk is said to reach the end of the file.
    pub at_end: bool,
    /// Its lines end in CRLF although its header does not.
    pub crlf: bool,
}

impl Hunk {
    /// The hunk that turns `old` into `new`, with the lines common to both as context.
    pub fn between(old: &[&str], new: &[&str]) -> Self {
        let mut lines = Vec::new();
        for op in capture_diff_slices(Algorithm::Myers, old, new) {
            let (tag, from, to) = op.as_tag_tuple();
            if tag == DiffTag::Equal {
                lines.extend(old[from].iter().map(|text| Line::new(Kind::Context, text)));
            } else {
                lines.extend(old[from].iter().map(|text| Line::new(Kind::Removed, text)));
                lines.extend(new[to].iter().map(|text| Line::new(Kind::Added, text)));
            }
        }
        Self { lines, ..Self::default() }
    }

    /// The lines that the file must already have.
    pub fn old(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.kind != Kind::Added)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.lines.iter().any(|line| line.kind == kind)
    }

    pub fn reversed(&self) -> Self {
        let mut hunk = self.clone();
        for line in &mut hunk.lines {
            line.kind = match line.kind {
                Kind::Context => Kind::Context,
                Kind::Removed => Kind::Added,
                Kind::Added => Kind::Removed,
            };
        }
        hunk
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Action {
    #[default]
    Modify,
    Create,
    Delete,
    /// Only where the reply says so in words: `rename to`, `*** Move to`.
    Move(String),
}

/// What a reply wants done to one file.
#[derive(Clone, Debug, Default)]
pub struct FileEdit {
    /// What the reply calls the file: nothing, one name, or the old and the new.
    pub names: Vec<String>,
    pub action: Action,
    pub hunks: Vec<Hunk>,
}

impl FileEdit {
    pub fn named(name: &str, action: Action) -> Self {
        Self { names: vec![name.to_owned()], action, hunks: Vec::new() }
    }

    /// No hunk expects anything of the file.
    pub fn only_adds(&self) -> bool {
        !self.hunks.is_empty() && self.hunks.iter().all(|hunk| hunk.old().all(|line| line.text.trim().is_empty()))
    }
}
