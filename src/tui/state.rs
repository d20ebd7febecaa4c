//! All that the cockpit knows. `update` changes it and `view` draws it; neither does I/O.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use ratatui::layout::Size;
use tui_input::Input;

use super::cursor::{Cursor, Spot};
use super::docs::diff::Reach;
use super::keys::Scope;
use super::layout::Pane;
use super::load::{Detail, Page};
use super::manifest::Manifest;
use super::pager::Pager;
use super::theme::Ink;
use super::triage::Triage;
use super::writer::Write;
use crate::board::Board;
use crate::config::Provider;
use crate::record::{RoundKey, Stage, Verdict};
use crate::review::Candidate;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Screen {
    #[default]
    Run,
    Review,
}

/// A question in the bottom line.
#[derive(Clone, Debug)]
pub enum Dialog {
    Mark(Candidate),
    Copy,
    Confirm(String, Write),
    Input(Purpose, Input),
}

#[derive(Clone, Debug)]
pub enum Purpose {
    Filter,
    Search,
    /// For the verdict that follows in the review queue.
    Note,
    /// For this verdict, which is written with it.
    MarkNote(Candidate, Verdict),
}

#[derive(Default)]
pub struct State {
    pub board: Arc<Board>,
    /// The folder, as a shell takes it.
    pub dir: String,
    pub now: Timestamp,
    pub size: Size,
    pub screen: Screen,
    pub manifest: Manifest,
    pub cursor: Option<Cursor>,
    /// When following last moved the cursor; `None` once the user has moved it.
    pub following: Option<Timestamp>,
    /// The round that `c` compares with.
    pub pinned: Option<RoundKey>,
    pub reach: Reach,
    /// What the run's panes show, which lags the cursor while it loads.
    pub detail: Option<Detail>,
    pub triage: Triage,
    /// Covers the screen while it is open.
    pub page: Option<Page>,
    pub focus: Pane,
    pub zoomed: bool,
    pub pagers: BTreeMap<Pane, Pager>,
    pub dialog: Option<Dialog>,
    /// Shown in the bottom line until then, or until the next key.
    pub notice: Option<(String, Ink, Timestamp)>,
}

impl State {
    pub fn new(board: Board, dir: String, reviewer: String, screen: Screen) -> Self {
        let focus = if screen == Screen::Review { Pane::Candidate } else { Pane::Manifest };
        let (triage, following) = (Triage::new(reviewer), Some(Timestamp::UNIX_EPOCH));
        Self { board: Arc::new(board), dir, screen, focus, triage, following, ..Self::default() }
    }

    pub fn spot(&self) -> Option<Spot> {
        self.cursor.as_ref().map(|cursor| cursor.resolve(&self.board))
    }

    /// The detail of the spot under the cursor, once it has loaded.
    pub fn current(&self) -> Option<&Detail> {
        self.detail.as_ref().filter(|detail| Some(&detail.spot) == self.spot().as_ref())
    }

    /// The round under the cursor and its draft, if step mode holds it.
    pub fn held(&self) -> Option<(&RoundKey, &str)> {
        let activity = self.spot()?.activity(&self.board)?;
        let Stage::Step { draft } = &activity.stage else { return None };
        Some((activity.round.as_ref()?, draft))
    }

    /// The pane that the keys move in.
    pub fn active(&self) -> Pane {
        if self.page.is_some() { Pane::Page } else { self.focus }
    }

    pub fn pager(&mut self, pane: Pane) -> &mut Pager {
        self.pagers.entry(pane).or_default()
    }

    pub fn is_searching(&self) -> bool {
        self.pagers.get(&self.active()).is_some_and(|pager| !pager.search.is_empty())
    }

    pub fn scopes(&self) -> Vec<Scope> {
        match &self.dialog {
            Some(Dialog::Mark(_)) => return vec![Scope::Mark],
            Some(Dialog::Copy) => return vec![Scope::Copy],
            Some(Dialog::Confirm(..)) => return vec![Scope::Confirm],
            Some(Dialog::Input(..)) => return Vec::new(),
            None => {}
        }
        let own = match (&self.page, self.screen) {
            (Some(Page::Log(..)), _) => &[Scope::Log, Scope::Page][..],
            (Some(Page::Compare { .. }), _) => &[Scope::Compare, Scope::Page],
            (Some(Page::Table), _) => &[Scope::Table, Scope::Page],
            (Some(Page::Errors), _) => &[Scope::Errors, Scope::Page],
            (Some(_), _) => &[Scope::Page],
            (None, Screen::Review) => &[Scope::Review],
            (None, Screen::Run) if self.held().is_some() => &[Scope::Held, Scope::Run],
            (None, Screen::Run) => &[Scope::Run],
        };
        self.is_searching()
            .then_some(Scope::Found)
            .into_iter()
            .chain(own.iter().copied())
            .chain([Scope::Anywhere])
            .collect()
    }

    /// The label for replies that no model wrote in this run.
    pub fn canned_replies(&self) -> Option<&'static str> {
        let (totals, settings) = (&self.board.totals, self.board.settings.as_deref());
        let replays = settings
            .and_then(|settings| settings.model.as_ref())
            .is_some_and(|model| model.provider == Provider::Replay);
        match (totals.scripted, totals.replayed) {
            (true, _) => Some("scripted"),
            (false, true) => Some("replayed"),
            (false, false) => replays.then_some("scripted"),
        }
    }

    /// In whole seconds, rounded up.
    pub fn countdown(&self, until: Timestamp) -> String {
        let millis = u64::try_from(until.as_millisecond() - self.now.as_millisecond()).unwrap_or(0);
        format!("{} s", millis.div_ceil(1000))
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notify(text.into(), Ink::Accent, 4);
    }

    pub fn refuse(&mut self, text: impl Into<String>) {
        self.notify(text.into(), Ink::Warn, 6);
    }

    pub fn notify(&mut self, text: String, ink: Ink, seconds: i64) {
        let until = Timestamp::from_second(self.now.as_second() + seconds).unwrap_or(self.now);
        self.notice = Some((text, ink, until));
    }
}
