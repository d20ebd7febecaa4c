//! The cockpit's loop: a message comes in, the state changes, a frame goes out.

use std::path::Path;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use directories::ProjectDirs;
use jiff::Timestamp;

use super::io::{Frame, Launcher, Loader, Pace, Terminal, Wake, Writer, clipboard, editor, watchers};
use super::keys::{Keymap, load_keymap};
use super::screen::Screen;
use super::state::{Clipping, Effect, State};
use super::style::{Abilities, Ink, Theme, Themes};
use super::update::{self, Message};
use super::{pages, view};
use crate::board::Board;
use crate::config::UsageError;
use crate::store::Folder;
use crate::text;

/// Clocks and notices change with nothing else to wake the loop.
const TICK: Duration = Duration::from_millis(500);
/// So many messages are taken in before a frame is drawn.
const BATCH: usize = 256;

pub struct Options {
    pub screen: Screen,
    pub reviewer: String,
    pub theme: Option<String>,
    pub ascii: bool,
    pub launcher: Launcher,
}

/// Returns when the user detaches, or the terminal is gone.
pub fn run(folder: &Folder, options: Options) -> Result<()> {
    let config_dir = ProjectDirs::from("", "", "patchdeck").map(|dirs| dirs.config_dir().to_owned());
    let detected = Abilities::detect(|name| std::env::var(name).ok());
    let abilities = Abilities { ascii: detected.ascii || options.ascii, ..detected };
    let themes = Themes { dir: config_dir.as_ref().map(|dir| dir.join("themes")), abilities };
    let theme_name = options.theme.as_deref().unwrap_or(if abilities.light { "light" } else { "dark" });
    let theme = themes.load(theme_name).map_err(usage_error)?;
    let keymap = keymap(config_dir.as_deref()).map_err(usage_error)?;

    let (wake, inbox) = mpsc::channel();
    let terminal = Terminal::open(&wake)?;
    watchers::follow_board(folder.clone(), wake.clone());
    if let Some(dir) = &themes.dir {
        watchers::follow_themes(dir.clone(), wake.clone());
    }
    let loaders = [(); 2].map(|()| Loader::start(folder.clone(), wake.clone()));
    let writer = Writer::start(folder.clone(), options.launcher, wake);

    let dir = text::shell_word(&folder.root().to_string_lossy());
    let state = State::new(Board::unread(folder), dir, keymap, options.reviewer, options.screen);
    let pace = Pace::new(Instant::now());
    let ended = App { state, terminal, themes, theme, loaders, writer: &writer, pace, rounds_shown: 0 }.run(inbox);
    writer.finish().and(ended)
}

fn keymap(config_dir: Option<&Path>) -> Result<Keymap> {
    let defaults = Keymap::new(pages::ALL.iter().map(|page| page.command()));
    match config_dir {
        Some(dir) => load_keymap(defaults, &dir.join("keys.toml")),
        None => Ok(defaults),
    }
}

fn usage_error(error: anyhow::Error) -> UsageError {
    UsageError(text::neutralise(&format!("{error:#}")).into_owned())
}

/// Why the loop ends.
enum End {
    Left,
    Crashed,
}

struct App<'a> {
    state: State,
    terminal: Terminal,
    themes: Themes,
    theme: Theme,
    /// One for the panes and one for the page, so that neither waits for the other.
    loaders: [Loader; 2],
    writer: &'a Writer,
    pace: Pace,
    /// How many receipts the last frame knew of.
    rounds_shown: usize,
}

impl App<'_> {
    fn run(mut self, inbox: Receiver<Wake>) -> Result<()> {
        let mut wait = Duration::ZERO;
        loop {
            match self.take_in(&inbox, wait).and_then(|()| self.draw()) {
                Ok(next) => wait = next,
                Err(End::Left) => return Ok(()),
                Err(End::Crashed) => bail!("the cockpit crashed; the run itself is not affected"),
            }
        }
    }

    fn take_in(&mut self, inbox: &Receiver<Wake>, wait: Duration) -> Result<(), End> {
        let first = inbox.recv_timeout(wait).ok();
        let Some(size) = self.terminal.size() else {
            // A panicking thread gives the terminal back before it says so.
            let mut late = first.into_iter().chain(inbox.recv_timeout(TICK));
            return Err(if late.any(|wake| matches!(wake, Wake::Panic)) { End::Crashed } else { End::Left });
        };
        self.state.size = size;

        for wake in first.into_iter().chain(inbox.try_iter().take(BATCH)) {
            match wake {
                Wake::Leave => return Err(End::Left),
                Wake::Panic => return Err(End::Crashed),
                Wake::Themes => self.load_theme(&self.theme.name.clone()),
                Wake::Board(mailbox) => mailbox.take().map_or(Ok(()), |board| self.handle(Message::Board(board)))?,
                Wake::Message(message) => self.handle(message)?,
            }
        }
        self.handle(Message::Tick)?;
        self.loaders.iter_mut().zip(update::wants(&self.state)).for_each(|(loader, want)| loader.ask(want));
        Ok(())
    }

    /// Returns how long to wait for the next message.
    fn draw(&mut self) -> Result<Duration, End> {
        let rounds = self.state.board.totals.rounds;
        let kind = match self.pace.next(Instant::now(), rounds != self.rounds_shown) {
            Ok(kind) => kind,
            Err(wait) => return Ok(wait.min(TICK)),
        };

        let mut frame = view::draw(&self.state, &self.theme);
        if kind == Frame::Brief {
            view::keep_detail(&self.state, &mut frame, self.terminal.shown());
        }
        let bytes = self.terminal.show(frame).map_err(|_| End::Left)?;
        self.pace.wrote(Instant::now(), bytes);
        self.rounds_shown = rounds;
        Ok(TICK)
    }

    fn handle(&mut self, message: Message) -> Result<(), End> {
        if matches!(message, Message::Input(_) | Message::Edited(..)) {
            self.pace.key(Instant::now());
        }
        self.state.now = Timestamp::now();

        match update::update(&mut self.state, message) {
            None => {}
            Some(Effect::Detach) => return Err(End::Left),
            Some(Effect::Write(write)) => self.writer.send(write),
            Some(Effect::Copy(clipping)) => self.copy(&clipping),
            Some(Effect::Redraw) => self.terminal.forget(),
            Some(Effect::NextTheme) => self.next_theme(),
            Some(Effect::Edit(job)) => {
                let saved = editor::edit(&mut self.terminal, &job).map_err(|error| format!("{error:#}"));
                return self.handle(Message::Edited(Box::new(job), saved));
            }
        }
        Ok(())
    }

    fn copy(&mut self, clipping: &Clipping) {
        match clipboard::copy(&self.terminal, clipping) {
            Ok(path) => {
                let name = clipping.name;
                let notice =
                    format!("Sent the {name} to the clipboard. If it did not arrive, it is in {}", path.display());
                self.state.notify(notice, Ink::Accent, 60);
            }
            Err(error) => self.state.report_error(&format!("{error:#}")),
        }
    }

    fn next_theme(&mut self) {
        let names = self.themes.names();
        let next = names.iter().position(|name| *name == self.theme.name).map_or(0, |at| at + 1);
        self.load_theme(&names[next % names.len()]);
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
            Err(error) => self.state.report_error(&format!("{error:#}")),
        }
    }
}
