//! The state as a whole, and the questions that are asked of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use ratatui::layout::Size;

use super::dialog::{Answer, Dialog, Question};
use super::manifest::Manifest;
use super::triage::Triage;
use crate::board::Board;
use crate::config::Provider;
use crate::record::{Activity, BugId, RoundKey, Stage};
use crate::review::Candidate;
use crate::tui::cursor::{Cursor, Spot};
use crate::tui::doc::Pager;
use crate::tui::doc::diff::DiffView;
use crate::tui::keys::{Action, Command, Keymap, Scope};
use crate::tui::load::Detail;
use crate::tui::pages::{Page, Topic};
use crate::tui::screen::{Pane, Screen};
use crate::tui::style::Ink;
use crate::tui::work;

/// Shown in the bottom line until its time is up, or until the next key.
pub struct Notice {
    pub text: String,
    pub ink: Ink,
    pub until: Timestamp,
}

pub struct OpenPage {
    pub page: &'static Page,
    pub topic: Topic,
    pub filter: String,
    /// The second in which its text was made from the board; `None` where it is to be made again.
    pub made_at: Option<i64>,
}

pub struct State {
    pub board: Arc<Board>,
    /// The folder, as a shell takes it.
    pub dir: String,
    pub keymap: Keymap,
    pub now: Timestamp,
    /// Finding it reads the system's files, which the first frame should not wait for.
    pub time_zone: fn() -> TimeZone,
    pub size: Size,

    pub screen: Screen,
    pub focus: Pane,
    pub is_zoomed: bool,
    pub pagers: BTreeMap<Pane, Pager>,
    pub diff_view: DiffView,
    /// Covers the screen while it is open.
    pub page: Option<OpenPage>,
    pub dialog: Option<Dialog>,
    pub notice: Option<Notice>,

    pub manifest: Manifest,
    pub cursor: Option<Cursor>,
    /// When following last moved the cursor; `None` once the user has moved it.
    pub following: Option<Timestamp>,
    /// A bug that was just added, to go to once it is on the board.
    pub awaited_bug: Option<BugId>,
    /// The round to compare with.
    pub pinned: Option<RoundKey>,
    /// What the run's panes show, which lags the cursor while it loads.
    pub detail: Option<Detail>,
    /// How many of the prompt pane's rows come from files; the live ones follow.
    pub saved_prompt_rows: usize,
    /// The step of an agent's trajectory that the prompt pane shows in full.
    pub open_step: Option<usize>,

    pub triage: Triage,
}

impl State {
    pub fn new(board: Board, dir: String, keymap: Keymap, reviewer: String, screen: Screen) -> Self {
        Self {
            board: Arc::new(board),
            dir,
            keymap,
            now: Timestamp::now(),
            time_zone: TimeZone::system,
            size: Size::ZERO,
            screen,
            focus: screen.panes()[0],
            is_zoomed: false,
            pagers: BTreeMap::new(),
            diff_view: DiffView::default(),
            page: None,
            dialog: None,
            notice: None,
            manifest: Manifest::default(),
            cursor: None,
            following: Some(Timestamp::UNIX_EPOCH),
            awaited_bug: None,
            pinned: None,
            detail: None,
            saved_prompt_rows: 0,
            open_step: None,
            triage: Triage::new(reviewer),
        }
    }

    pub fn spot(&self) -> Option<Spot> {
        self.cursor.as_ref().map(|cursor| cursor.resolve(&self.board))
    }

    /// The plausible patch that the run screen shows.
    pub fn candidate_in_view(&self) -> Option<&Candidate> {
        let key = self.current()?.spot.round()?;
        self.board.candidates.iter().find(|candidate| candidate.rounds.contains(key))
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

    /// The round in flight of the trial under the cursor.
    pub fn work_in_view(&self) -> Option<&Activity> {
        let trial = self.cursor.as_ref()?.trial(&self.board);
        self.board.live.activity(&trial.bug_id, &trial.arm, trial.sample)
    }

    /// The stalled call under the cursor, or else the one that has been silent for longest.
    pub fn stalled_call(&self) -> Option<&Activity> {
        let silence = |work: &&Activity| work::stall(work, self.now);
        let longest = self.board.live.work().filter(|work| silence(work).is_some()).max_by_key(silence)?;
        Some(self.work_in_view().filter(|work| silence(work).is_some()).unwrap_or(longest))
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

    pub fn show_screen(&mut self, screen: Screen) {
        self.screen = screen;
        self.focus = screen.panes()[0];
        self.is_zoomed = false;
    }

    /// The names that a blind review must not show.
    pub fn hidden_names(&self) -> Vec<String> {
        if self.triage.is_unblinded {
            return Vec::new();
        }
        let mut names = self.board.arms.clone();
        if let Some(settings) = &self.board.settings {
            names.extend(self.board.arms.iter().map(|arm| settings.base_arm(arm).to_owned()));
        }
        names
    }

    /// The label for replies that no model wrote in this run.
    pub fn canned_replies(&self) -> Option<&'static str> {
        let totals = &self.board.totals;
        let model = self.board.settings.as_ref().and_then(|settings| settings.model.as_ref());
        if totals.replayed && !totals.scripted {
            return Some("replayed");
        }
        (totals.scripted || model.is_some_and(|model| model.provider == Provider::Replay)).then_some("scripted")
    }

    /// The tables of bindings that hold now, the most particular first.
    pub fn scopes(&self) -> Vec<Scope> {
        match &self.dialog {
            Some(Dialog::Question(question)) => vec![question.scope],
            Some(Dialog::Verdict(_) | Dialog::Mark(_)) => Vec::new(),
            _ => {
                let own = if self.page.is_some() { Scope::Page } else { self.screen.into() };
                self.is_searching().then_some(Scope::Search).into_iter().chain([own]).collect()
            }
        }
    }

    /// What to press for this action now.
    pub fn key(&self, action: Action) -> String {
        self.keymap.key(&self.scopes(), action)
    }

    /// The commands that have every word of `query` in their name or help. Those of this screen come first.
    pub fn matching_commands(&self, query: &str) -> Vec<&Command> {
        let query = query.to_lowercase();
        let has_every_word = |text: String| query.split_whitespace().all(|word| text.contains(word));
        let matches = |command: &&Command| has_every_word(format!("{} {}", command.name, command.help.to_lowercase()));
        let mut commands: Vec<&Command> = self.keymap.commands.iter().filter(matches).collect();
        commands.sort_by_key(|it| (!it.place.includes(self.screen), it.name != query, !has_every_word(it.name.into())));
        commands
    }

    pub fn ask(&mut self, text: impl Into<String>, answers: Vec<Answer>) {
        self.dialog = Some(Dialog::Question(Question { text: text.into(), answers, scope: Scope::Question }));
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notify(text.into(), Ink::Accent, 4);
    }

    pub fn refuse(&mut self, text: impl Into<String>) {
        self.notify(text.into(), Ink::Warn, 6);
    }

    pub fn report_error(&mut self, message: &str) {
        self.notify(format!("! {message}"), Ink::Error, 30);
    }

    pub fn notify(&mut self, text: String, ink: Ink, seconds: i64) {
        self.notice = Some(Notice { text, ink, until: self.now + SignedDuration::from_secs(seconds) });
    }
}
