//! The cockpit without its threads and terminal: keys go in, and screens and effects come out.

mod keys;
mod reviewing;
mod screens;

use std::sync::Arc;

use crossterm::event::{Event, KeyCode, KeyEvent};
use jiff::Timestamp;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;
use unicode_width::UnicodeWidthStr;

use super::highlight::Highlighter;
use super::load::{Reading, Want};
use super::state::{Screen, State};
use super::theme::{Abilities, Depth, Themes};
use super::update::{Effect, Msg, update, wants};
use super::view;
use super::writer::Write;
use crate::board::fixture::{Fixture, receipt, trial};
use crate::board::{Board, Reader};
use crate::patch::{FileChange, Patch};
use crate::record::*;
use crate::store::paths;

const FILE: &str = "src/Numbers.java";
const SOURCE: &str = "class Numbers {
    /** Reads a hexadecimal number. */
    static Number parse(String text) {
        check(text);
        text = text.trim();
        int digits = text.length() - 2;
        if (digits > 8) {
            return Long.decode(text);
        }
        return Integer.decode(text);
    }
}
";
const TEST: &str =
    "class NumbersTest {\n    void big() {\n        assertEquals(2147483648L, parse(\"0x80000000\"));\n    }\n}\n";

fn patch(condition: &str) -> Patch {
    let (before, after) = (Some(SOURCE.into()), Some(SOURCE.replace("digits > 8", condition).into()));
    Patch { changes: vec![FileChange { path: FILE.into(), before, after }], repairs: Vec::new() }
}

fn prompt(fixture: &Fixture, key: &RoundKey) {
    let mut messages = vec![Message::user(format!("# Fix {}\nGuidance of {}.", key.bug_id, key.arm))];
    for _ in 1..key.round {
        messages.push(Message::assistant("A patch."));
        messages.push(Message::user("Your patch compiled, but a trigger fails."));
    }
    fixture.folder.write_json(&paths::prompt(key), &messages).unwrap();
}

/// A round whose patch changes the condition in `SOURCE`.
fn round(fixture: &Fixture, key: &RoundKey, condition: &str, stop: Option<Rung>) {
    let (folder, patch) = (&fixture.folder, patch(condition));
    prompt(fixture, key);
    folder
        .write_json(&paths::reply(key), &Reply::written("Eight digits may overflow.".into(), Origin::Scripted))
        .unwrap();
    folder.write(&paths::patch(key), &patch.diff()).unwrap();
    let mut receipt = Receipt {
        model: Some("secret-model".into()),
        patch_file: Some(paths::patch(key)),
        patch_hash: Some(crate::text::sha256(patch.diff())),
        tokens_hash: Some(patch.tokens_hash()),
        rationale: format!("As {} suggests, eight digits may overflow.", key.arm),
        prompt_sections: vec![PromptSection {
            name: "code_context".into(),
            source: "coverage".into(),
            bytes: 812,
            oracle: false,
        }],
        ..receipt(key, stop)
    };
    if let (Some(rung), Some(record)) = (stop, receipt.rungs.last_mut()) {
        receipt.failure_summary = "NumbersTest::big\nNumberFormatException: \"80000000\"".into();
        let (path, noise) = (paths::log(&key.bug_id, &key.stem(), rung), "noise\n".repeat(60));
        folder.write(&path, format!("{noise}--- NumbersTest::big\n\tat Numbers.parse\n{noise}").as_bytes()).unwrap();
        record.log_file = Some(path);
    }
    fixture.commit(&receipt);
}

/// Lang-1 has three finished trials and two distinct plausible patches, Lang-10 an error, and Cli-5 nothing yet.
fn experiment() -> Fixture {
    let fixture = Fixture::new(&["Lang-1", "Lang-10", "Cli-5"]);
    for bug in ["Lang-1", "Lang-10"].map(BugId::new) {
        fixture.folder.write(&paths::original(&bug, FILE), SOURCE.as_bytes()).unwrap();
        fixture.folder.write(&paths::original(&bug, "NumbersTest.java"), TEST.as_bytes()).unwrap();
        fixture.folder.write(&paths::fix(&bug), &patch("digits > 8 || text.charAt(2) > '7'").diff()).unwrap();
        fixture.prepare(bug.as_str(), |record| {
            record.triggers = vec![TestId::new("NumbersTest::big")];
            record.trigger_files = vec!["NumbersTest.java".into()];
            record.report_url = Some("https://bugs.example/1".into());
        });
    }
    round(&fixture, &trial("Lang-1", "vanilla").round(1, 1), "digits > 9", Some(Rung::Trigger));
    round(&fixture, &trial("Lang-1", "vanilla").round(1, 2), "digits >= 8", None);
    round(
        &fixture,
        &trial("Lang-1", "ochiai").round(1, 1),
        "digits > 8 || text.equals(\"0x80000000\") /* ochiai */",
        None,
    );
    round(&fixture, &trial("Lang-1", "diagnostic_advice").round(1, 1), "digits  >=  8", None);
    fixture.halt(&trial("Lang-10", "ochiai"), HaltCause::Error, "the provider answered 503");
    fixture
}

struct Desk<'a> {
    fixture: &'a Fixture,
    state: State,
    reader: Reader,
    highlighter: Highlighter,
    asked: [Option<Want>; 2],
}

impl<'a> Desk<'a> {
    fn open(fixture: &'a Fixture, screen: Screen, reviewer: &str) -> Self {
        let mut state = State::new(Board::unread(&fixture.folder), "smoke".into(), reviewer.into(), screen);
        (state.size, state.now) = (Size::new(80, 24), Timestamp::now());
        let reader = Reader::new(fixture.folder.clone());
        let mut desk = Self { fixture, state, reader, highlighter: Highlighter::new(), asked: [None, None] };
        desk.settle();
        desk
    }

    /// Does what the loop and its threads would.
    fn settle(&mut self) {
        if self.reader.refresh(None) {
            update(&mut self.state, Msg::Board(Arc::new(self.reader.board().clone())));
        }
        update(&mut self.state, Msg::Tick);
        let wants = wants(&self.state);
        for want in
            wants.iter().zip(&self.asked).filter(|(want, asked)| want != asked).filter_map(|(want, _)| want.as_ref())
        {
            let load = |highlighter: &mut Highlighter| Reading { folder: &self.fixture.folder, highlighter }.load(want);
            update(&mut self.state, Msg::Loaded(self.highlighter.until(|| true, load).0));
        }
        self.asked = wants;
        update(&mut self.state, Msg::Tick);
    }

    /// Returns the last key's effect. Verdicts are written. `\n` is enter, and `⎋` is esc.
    fn press(&mut self, keys: &str) -> Option<Effect> {
        let mut effect = None;
        for key in keys.chars() {
            let code = match key {
                '\n' => KeyCode::Enter,
                '\t' => KeyCode::Tab,
                '⎋' => KeyCode::Esc,
                '←' => KeyCode::Left,
                '→' => KeyCode::Right,
                key => KeyCode::Char(key),
            };
            effect = update(&mut self.state, Msg::Input(Event::Key(KeyEvent::from(code))));
            if let Some(Effect::Write(Write::Review(review))) = &effect {
                self.fixture.folder.publish_review(review).unwrap();
            }
            self.settle();
        }
        effect
    }

    fn resize(&mut self, width: u16, height: u16) {
        self.state.size = Size::new(width, height);
        self.settle();
    }

    fn frame(&self, ascii: bool) -> Buffer {
        let themes = Themes { dir: None, abilities: Abilities { depth: Depth::True, ascii, light: false } };
        view::draw(&self.state, &themes.load("dark").unwrap())
    }

    fn screen(&self) -> String {
        text_of(&self.frame(false))
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(self.screen().contains(text), "no {text:?} in\n{}", self.screen());
    }

    #[track_caller]
    fn hides(&self, text: &str) {
        assert!(!self.screen().contains(text), "{text:?} in\n{}", self.screen());
    }

    fn spot(&self) -> String {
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
