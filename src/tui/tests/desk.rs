//! A cockpit that a test sits at.

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent};
use jiff::SignedDuration;
use jiff::tz::TimeZone;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;
use unicode_width::UnicodeWidthStr;

use crate::board::fixture::Fixture;
use crate::board::{Board, Reader};
use crate::record::Review;
use crate::tui::keys::Keymap;
use crate::tui::load::Files;
use crate::tui::screen::Screen;
use crate::tui::state::{Effect, State, Write};
use crate::tui::style::{Abilities, Depth, Themes};
use crate::tui::update::{Message, update, wants};
use crate::tui::want::Want;
use crate::tui::{pages, view};

pub struct Desk {
    pub state: State,
    reader: Reader,
    files: Files,
    asked: [Option<Want>; 2],
}

impl Desk {
    pub fn watching(fixture: &Fixture) -> Self {
        Self::open(fixture, Screen::Run, "first")
    }

    pub fn reviewing(fixture: &Fixture) -> Self {
        Self::open(fixture, Screen::Review, "first")
    }

    /// At 80×24, with the default keys, and with no syntax colours, which are slow to work out.
    pub fn open(fixture: &Fixture, screen: Screen, reviewer: &str) -> Self {
        let keymap = Keymap::new(pages::ALL.iter().map(|page| page.command()));
        let state = State::new(Board::unread(&fixture.folder), "smoke".into(), keymap, reviewer.into(), screen);
        let state = State { size: Size::new(80, 24), time_zone: || TimeZone::UTC, ..state };
        let mut files = Files::new(fixture.folder.clone());
        files.highlighter.give_up_when(|| true);

        let mut desk = Self { state, reader: Reader::new(fixture.folder.clone()), files, asked: [None, None] };
        desk.settle();
        desk
    }

    /// Does what the loop and its threads would.
    pub fn settle(&mut self) {
        if self.reader.refresh(None) {
            update(&mut self.state, Message::Board(Arc::new(self.reader.board().clone())));
        }
        update(&mut self.state, Message::Tick);
        for (want, asked) in wants(&self.state).into_iter().zip(&mut self.asked) {
            if let Some(new) = want.as_ref().filter(|_| want != *asked) {
                update(&mut self.state, Message::Loaded(new.load(&mut self.files)));
            }
            *asked = want;
        }
        update(&mut self.state, Message::Tick);
    }

    /// One key, with nothing loaded or written after it. `\n` is enter, and `⎋` is esc.
    pub fn hit(&mut self, key: char) -> Option<Effect> {
        let code = match key {
            '\n' => KeyCode::Enter,
            '\t' => KeyCode::Tab,
            '⎋' => KeyCode::Esc,
            '←' => KeyCode::Left,
            '→' => KeyCode::Right,
            '↓' => KeyCode::Down,
            key => KeyCode::Char(key),
        };
        update(&mut self.state, Message::Input(Event::Key(KeyEvent::from(code))))
    }

    /// Returns the last key's effect. Verdicts are written.
    pub fn press(&mut self, keys: &str) -> Option<Effect> {
        let mut effect = None;
        for key in keys.chars() {
            effect = self.hit(key);
            if let Some(Effect::Write(Write::Review(review))) = &effect {
                self.files.folder.publish_review(review).unwrap();
            }
            self.settle();
        }
        effect
    }

    /// Returns the verdict that the last key records.
    #[track_caller]
    pub fn judge(&mut self, keys: &str) -> Review {
        match self.press(keys) {
            Some(Effect::Write(Write::Review(review))) => review,
            other => panic!("no verdict, but {other:?}"),
        }
    }

    pub fn resize(&mut self, width: u16, height: u16) {
        self.state.size = Size::new(width, height);
        update(&mut self.state, Message::Input(Event::Resize(width, height)));
        self.settle();
    }

    pub fn wait(&mut self, seconds: i64) {
        self.state.now += SignedDuration::from_secs(seconds);
        self.settle();
    }

    fn drawn(&self, abilities: Abilities) -> String {
        text_of(&view::draw(&self.state, &Themes { dir: None, abilities }.load("dark").unwrap()))
    }

    pub fn screen(&self) -> String {
        self.drawn(Abilities { depth: Depth::True, ascii: false, light: false })
    }

    pub fn ascii_screen(&self) -> String {
        self.drawn(Abilities { depth: Depth::True, ascii: true, light: false })
    }

    #[track_caller]
    pub fn shows(&self, text: &str) {
        assert!(self.screen().contains(text), "no {text:?} in\n{}", self.screen());
    }

    #[track_caller]
    pub fn hides(&self, text: &str) {
        assert!(!self.screen().contains(text), "{text:?} in\n{}", self.screen());
    }

    pub fn spot(&self) -> String {
        self.state.spot().unwrap().round().map_or("control".into(), ToString::to_string)
    }
}

fn text_of(frame: &Buffer) -> String {
    let line = |cells: &[ratatui::buffer::Cell]| {
        let shown = (0..cells.len()).filter(|at| *at == 0 || cells[at - 1].symbol().width() < 2);
        shown.map(|at| cells[at].symbol()).collect::<String>().replace('\u{a0}', " ").trim_end().to_owned() + "\n"
    };
    frame.content.chunks(usize::from(frame.area.width).max(1)).map(line).collect()
}
