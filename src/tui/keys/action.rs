//! Everything that a key can do.

use crate::record::Verdict;
use crate::tui::doc::Direction;
use crate::tui::screen::Screen;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Look(LookAction),
    Run(RunAction),
    Review(ReviewAction),
    /// Opens the page of this name.
    Page(&'static str),
    /// To the neighbouring round, or patch in the queue.
    Step(Direction),
    Judge(Verdict),
    Mark,
    /// Asks for a search for a counterexample.
    Refute,
    Sort,
    Copy,
    Accept,
}

/// Looking around, which changes nothing in the experiment.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LookAction {
    Line(Direction),
    HalfPage(Direction),
    End(Direction),
    Sideways(Direction),
    Pane(Direction),
    /// The pane, tab, answer or reason at this position, from 0.
    Pick(usize),
    Zoom,
    Find,
    Search,
    Match(Direction),
    Change(Direction),
    Expand,
    Layout,
    Back,
    Actions,
    Theme,
    Redraw,
    Detach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunAction {
    Arm(Direction),
    Sample(Direction),
    OpenStep(Direction),
    Follow,
    NextForPerson,
    OnlyOneArm,
    Pin,
    Review,
    Pause,
    StepMode,
    Retry,
    RetryErrors,
    Cancel,
    AddBug,
    Controls,
    EditPrompt,
    EditJava,
    EditDiff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReviewAction {
    /// Judges the patch incorrect, by its counterexample.
    Reject,
    Undo,
    Note,
    Reason(usize),
    Unblind,
    NextQueue,
}

/// Where an action can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Anywhere,
    Only(Screen),
}

impl Place {
    pub const RUN: Self = Self::Only(Screen::Run);
    pub const REVIEW: Self = Self::Only(Screen::Review);

    pub fn includes(self, screen: Screen) -> bool {
        self == Self::Anywhere || self == Self::Only(screen)
    }
}

/// An action as the user meets it.
#[derive(Clone, Copy, Debug)]
pub struct Command {
    /// As `keys.toml` spells it.
    pub name: &'static str,
    /// Its default keys, separated by spaces.
    pub keys: &'static str,
    pub action: Action,
    pub place: Place,
    pub help: &'static str,
}
