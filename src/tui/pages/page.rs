//! What a page is, and what it is given to make its text.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::board::Board;
use crate::record::{BugId, RoundKey};
use crate::review::Candidate;
use crate::tui::cursor::Spot;
use crate::tui::doc::Doc;
use crate::tui::doc::diff::DiffView;
use crate::tui::keys::{Action, Command, Keymap, Place};
use crate::tui::load::Files;
use crate::tui::screen::Screen;

pub struct Page {
    /// Of the action that opens it.
    pub name: &'static str,
    /// The default keys of that action, separated by spaces.
    pub keys: &'static str,
    /// A page that tells of arms must not open during a blind review.
    pub place: Place,
    pub help: &'static str,
    pub tabs: &'static [&'static str],
    pub content: Content,
}

pub enum Content {
    /// Made from the board, again whenever that changes.
    Summary(fn(&Scene) -> Doc),
    /// Likewise, and the user can filter it.
    List(fn(&Scene) -> Doc),
    /// Read from the folder, on a loader's thread.
    Files(fn(&mut Files, &Topic) -> Result<Doc>),
    /// Likewise, and read again every second.
    GrowingFile(fn(&mut Files, &Topic) -> Result<Doc>),
}

impl Page {
    pub fn command(&self) -> Command {
        Command {
            name: self.name,
            keys: self.keys,
            action: Action::Page(self.name),
            place: self.place,
            help: self.help,
        }
    }
}

impl PartialEq for Page {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The cockpit as it is now.
pub struct Scene<'a> {
    pub board: &'a Board,
    pub keymap: &'a Keymap,
    pub screen: Screen,
    pub now: Timestamp,
    pub time_zone: &'a TimeZone,
    pub width: usize,
    pub tab: usize,
    pub filter: &'a str,
}

/// What the user was looking at when the page opened.
#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    /// On the run screen.
    pub spot: Option<Spot>,
    pub pinned: Option<RoundKey>,
    /// In review.
    pub candidate: Option<Candidate>,
    /// The names that a blind review must not show.
    pub hidden: Vec<String>,
    pub view: DiffView,
    /// `None` until the user picks one.
    pub tab: Option<usize>,
}

impl Topic {
    pub fn bug(&self) -> Result<&BugId> {
        let in_review = self.candidate.as_ref().map(|candidate| &candidate.bug_id);
        in_review.or(self.spot.as_ref().map(Spot::bug)).context("there is no bug to show yet")
    }
}
