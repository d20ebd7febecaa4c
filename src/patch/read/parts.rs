//! A reply as a row of parts: edits and listings, each with the prose that leads to it.

use crate::patch::edit::FileEdit;
use crate::patch::refusal::Refusal;

/// All that a reply holds.
#[derive(Debug)]
pub struct Scan {
    pub parts: Vec<Part>,
    /// Every part's intro, and then what follows the last part.
    pub prose: String,
    pub ends_in_fence: bool,
    pub repairs: Vec<String>,
    /// The first reason to refuse the reply whatever the files hold.
    pub refusal: Option<Refusal>,
}

#[derive(Debug)]
pub struct Part {
    /// The prose since the part before.
    pub intro: String,
    pub content: Content,
}

#[derive(Debug)]
pub enum Content {
    /// Edits with no prose between them.
    Edits(Vec<FileEdit>),
    Listing(Listing),
}

/// Code that is no edit in itself.
#[derive(Debug)]
pub struct Listing {
    /// The files that the text before it names.
    pub files: Vec<String>,
    pub code: String,
}

impl Scan {
    pub fn edits(&self) -> impl Iterator<Item = &FileEdit> {
        self.parts.iter().flat_map(Part::edits)
    }

    /// The prose from the part at that index to the end of the reply.
    pub fn prose_after(&self, part: usize) -> &str {
        &self.prose[self.parts.iter().take(part + 1).map(|part| part.intro.len()).sum::<usize>()..]
    }

    /// The prose after the last part.
    pub fn ending(&self) -> &str {
        self.prose_after(self.parts.len())
    }
}

impl Part {
    pub fn edits(&self) -> &[FileEdit] {
        match &self.content {
            Content::Edits(edits) => edits,
            Content::Listing(_) => &[],
        }
    }

    pub fn listing(&self) -> Option<&Listing> {
        match &self.content {
            Content::Edits(_) => None,
            Content::Listing(listing) => Some(listing),
        }
    }

    /// One hunk, or one method.
    pub fn is_one_change(&self) -> bool {
        match &self.content {
            Content::Edits(edits) => edits.iter().map(|edit| edit.hunks.len()).sum::<usize>() <= 1,
            Content::Listing(listing) => crate::java::methods(&listing.code).len() <= 1,
        }
    }
}
