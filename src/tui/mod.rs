//! The cockpit. It needs the experiment folder alone, and any number can watch one run.
//!
//! `state` is all that it knows, `update` changes that, and `view` draws it. This file is the loop
//! around them, and with `terminal`, `threads`, `load` and `writer` does all the I/O.

mod cursor;
mod doc;
mod docs;
mod escapes;
mod filter;
mod glyphs;
mod highlight;
mod keys;
mod layout;
mod load;
mod manifest;
mod pace;
mod pager;
mod state;
mod terminal;
mod theme;
mod threads;
mod triage;
mod update;
mod view;
mod writer;

pub use state::Screen;
pub use writer::Launcher;

use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use jiff::Timestamp;

use self::pace::{Frame, Pace};
use self::state::State;
use self::terminal::Terminal;
use self::theme::{Abilities, Ink, Theme, Themes};
use self::threads::{Loader, Mailbox};
use self::update::{Effect, Msg};
use self::writer::Writer;
use crate::board::Board;
use crate::config::UsageError;
use crate::store::Folder;

/// Countdowns and notices change with nothing else to wake the loop.
const TICK: Duration = Duration::from_millis(500);

pub struct Options {
    pub screen: Screen,
    pub reviewer: String,
    pub theme: Option<String>,
    pub ascii: bool,
    pub launcher: Launcher,
}

/// What wakes the loop.
enum Wake {
    Msg(Msg),
    Board(Mailbox),
    Themes,
    Leave,
    Panic,
}

struct Cockpit {
    state: State,
    terminal: Terminal,
    themes: Themes,
    theme: Theme,
    /// One for the panes and one for the page, so that neither waits for the other.
    loaders: [Loader; 2],
    pace: Pace,
}

/// Returns when the user detaches, or the terminal is gone.
pub fn run(folder: &Folder, options: Options) -> Result<()> {
    let detected = Abilities::detect(|name| std::env::var(name).ok());
    let abilities = Abilities { ascii: detected.ascii || options.ascii, ..detected };
    let dir = directories::ProjectDirs::from("", "", "patchdeck").map(|dirs| dirs.config_dir().join("themes"));
    let themes = Themes { dir, abilities };
    let name = options.theme.as_deref().unwrap_or(if abilities.light { "light" } else { "dark" });
    let theme = themes.load(name).map_err(|error| UsageError(format!("{error:#}")))?;

    let (wake, inbox) = mpsc::channel();
    let terminal = Terminal::open(&wake)?;
    threads::follow_board(folder.clone(), wake.clone());
    if let Some(dir) = &themes.dir {
        threads::follow_themes(dir.clone(), wake.clone());
    }
    let loaders = [(); 2].map(|()| Loader::start(folder.clone(), wake.clone()));
    let writer = Writer::start(folder.clone(), options.launcher, wake);
    let dir = crate::text::shell_word(&folder.root().to_string_lossy());
    let state = State::new(Board::unread(folder), dir, options.reviewer, options.screen);
    let ended =
        Cockpit { state, terminal, themes, theme, loaders, pace: Pace::new(Instant::now()) }.run(inbox, &writer);
    writer.finish().and(ended)
}

impl Cockpit {
    fn run(mut self, inbox: Receiver<Wake>, writer: &Writer) -> Result<()> {
        let (mut wait, mut rounds_shown) = (Duration::ZERO, 0);
        loop {
            let first = inbox.recv_timeout(wait).ok();
            let Some(size) = self.terminal.size() else {
                // A panicking thread gives the terminal back before it says so.
                let mut late = first.into_iter().chain(inbox.recv_timeout(TICK));
                return if late.any(|wake| matches!(wake, Wake::Panic)) { crashed() } else { Ok(()) };
            };
            self.state.size = size;
            for wake in first.into_iter().chain(inbox.try_iter().take(256)).chain([Wake::Msg(Msg::Tick)]) {
                match wake {
                    Wake::Leave => return Ok(()),
                    Wake::Panic => return crashed(),
                    Wake::Themes => self.load_theme(&self.theme.name.clone()),
                    Wake::Board(mailbox) => {
                        if let Some(board) = mailbox.swap(None) {
                            self.handle(Msg::Board(board), writer);
                        }
                    }
                    Wake::Msg(msg) => {
                        if !self.handle(msg, writer) {
                            return Ok(());
                        }
                    }
                }
            }
            for (loader, want) in self.loaders.iter_mut().zip(update::wants(&self.state)) {
                loader.ask(want);
            }
            let rounds = self.state.board.totals.rounds;
            wait = match self.pace.next(Instant::now(), rounds != rounds_shown) {
                Err(wait) => wait.min(TICK),
                Ok(kind) => {
                    let mut frame = view::draw(&self.state, &self.theme);
                    if kind == Frame::Brief {
                        view::keep_detail(&self.state, &mut frame, self.terminal.shown());
                    }
                    let Ok(bytes) = self.terminal.show(frame) else { return Ok(()) };
                    self.pace.wrote(Instant::now(), bytes);
                    rounds_shown = rounds;
                    TICK
                }
            };
        }
    }

    /// Whether to go on.
    fn handle(&mut self, msg: Msg, writer: &Writer) -> bool {
        if matches!(msg, Msg::Input(_) | Msg::Edited(..)) {
            self.pace.key(Instant::now());
        }
        self.state.now = Timestamp::now();
        match update::update(&mut self.state, msg) {
            None => {}
            Some(Effect::Detach) => return false,
            Some(Effect::Write(write)) => writer.send(write),
            Some(Effect::Copy(text)) => drop(self.terminal.copy(&text)),
            Some(Effect::Redraw) => self.terminal.forget(),
            Some(Effect::NextTheme) => {
                let names = self.themes.names();
                let at = names.iter().position(|name| *name == self.theme.name).map_or(0, |at| at + 1);
                self.load_theme(&names[at % names.len()]);
            }
            Some(Effect::Edit(edit)) => {
                let saved = self.terminal.edit(&edit.text, edit.suffix()).map_err(|error| format!("{error:#}"));
                return self.handle(Msg::Edited(edit, saved), writer);
            }
        }
        true
    }

    /// A faulty theme leaves the colours as they were, and is loaded again when it is next saved.
    fn load_theme(&mut self, name: &str) {
        self.pace.key(Instant::now());
        self.theme.name = name.to_owned();
        match self.themes.load(name) {
            Ok(theme) => {
                self.theme = theme;
                self.state.say(format!("Theme: {name}"));
            }
            Err(error) => self.state.notify(format!("! {error:#}"), Ink::Error, 15),
        }
    }
}

fn crashed() -> Result<()> {
    bail!("the cockpit crashed; the run itself is not affected")
}

#[cfg(test)]
mod tests;
