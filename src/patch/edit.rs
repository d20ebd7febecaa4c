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

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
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
    /// The text after each `@@`: lines that lead to the hunk, such as those that open its class and its method.
    pub anchors: Vec<String>,
    /// Whether the file is to end with a newline, where the hunk says so.
    pub final_newline: Option<bool>,
    /// The hunk is said to reach the end of the file.
    pub at_end: bool,
    /// Its lines end in CRLF although its header does not.
    pub crlf: bool,
    /// Its old text may start or end inside a line, as a SEARCH text may.
    pub may_be_fragment: bool,
}

impl Hunk {
    /// The hunk that turns `old` into `new`, with the lines common to both as context.
    pub fn replacing(old: &[&str], new: &[&str]) -> Self {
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
        Self { lines, may_be_fragment: true, ..Self::default() }
    }

    /// The lines that the file must already have.
    pub fn old(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter().filter(|line| line.kind != Kind::Added)
    }

    pub fn has(&self, kind: Kind) -> bool {
        self.lines.iter().any(|line| line.kind == kind)
    }

    /// The text of the context lines together with those of that kind: the old text, or the new.
    pub fn side(&self, kind: Kind) -> impl Iterator<Item = &str> {
        let lines = self.lines.iter().filter(move |line| line.kind == kind || line.kind == Kind::Context);
        lines.map(|line| line.text.as_str())
    }

    /// Beside line numbers, the text after `@@` is only what git found somewhere above.
    pub fn is_anchored(&self) -> bool {
        !self.anchors.is_empty() && self.stated_start.is_none()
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

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Modify,
    Create,
    Delete,
    /// Only where the reply says so in words: `rename to`, `*** Move to`.
    Move(String),
}

/// Where the names of an edit's file come from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Naming {
    /// One name, or the old and the new.
    Header,
    /// Any of them may be meant.
    Prose,
}

/// What a reply wants done to one file.
#[derive(Clone, Debug)]
pub struct FileEdit {
    /// What the reply calls the file, if anything.
    pub names: Vec<String>,
    pub naming: Naming,
    pub action: Action,
    pub hunks: Vec<Hunk>,
}

impl FileEdit {
    /// What a header announces. Its hunks follow.
    pub fn headed(names: Vec<String>, action: Action) -> Self {
        Self { names, naming: Naming::Header, action, hunks: Vec::new() }
    }

    pub fn named_in_prose(names: Vec<String>, action: Action, hunks: Vec<Hunk>) -> Self {
        Self { names, naming: Naming::Prose, action, hunks }
    }

    /// No hunk expects anything of the file.
    pub fn gives_no_clue(&self) -> bool {
        self.hunks.iter().all(|hunk| hunk.old().all(Line::is_blank) && !hunk.is_anchored())
    }

    /// `diff -N` marks a new file only by its range, `-0,0`.
    pub fn starts_from_nothing(&self) -> bool {
        let starts_file = |hunk: &Hunk| hunk.stated_insertion && hunk.stated_start == Some(0);
        !self.hunks.is_empty() && self.gives_no_clue() && self.hunks.iter().all(starts_file)
    }
}
