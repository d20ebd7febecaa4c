//! What the cockpit asks to have done in the world.

use crate::patch::Patch;
use crate::record::{BugId, Request, Review, RoundKey};

#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Write(Write),
    Copy(Clipping),
    Edit(EditJob),
    NextTheme,
    Redraw,
    Detach,
}

impl Effect {
    pub fn post(requests: impl Into<Vec<Request>>) -> Self {
        Self::Write(Write::Post(requests.into()))
    }
}

/// A change to the experiment folder.
#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Pause,
    Resume,
    StepMode {
        on: bool,
    },
    /// Starts an engine too, unless one is running.
    Post(Vec<Request>),
    Review(Review),
    /// Goes on with a run that has stopped.
    Run,
    /// Adds the bug of this name to the manifest, and asks for its controls.
    AddBug(String),
}

/// A text to copy.
#[derive(Clone, Debug, PartialEq)]
pub struct Clipping {
    /// What it is, such as `patch`.
    pub name: &'static str,
    pub text: String,
}

/// A file for the user's editor, and what becomes of it then.
#[derive(Clone, Debug, PartialEq)]
pub struct EditJob {
    pub file_name: String,
    pub bytes: Vec<u8>,
    /// Where the editor's cursor starts, from 1.
    pub line: usize,
    pub kind: EditKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EditKind {
    Prompt(RoundKey),
    Diff(Destination),
    /// The file at `path`, as `patch` leaves it.
    Source {
        patch: Patch,
        path: String,
        destination: Destination,
    },
}

/// Where a patch from the editor goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    /// In place of the reply to a held round.
    HeldRound(RoundKey),
    /// To the bug's arm of hand-written patches.
    Manual(BugId),
}
