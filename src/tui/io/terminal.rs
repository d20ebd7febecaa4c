//! Taking the terminal over and giving it back: on exit, on a signal, on a panic, and for an editor.

use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use crossterm::{event, terminal};
use ratatui::buffer::Buffer;
use ratatui::layout::Size;
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::iterator::Signals;

use super::escapes;
use super::wake::Wake;
use crate::tui::update::Message;

/// The alternate screen, no cursor, no wrapping, bracketed paste, and the mouse's buttons and wheel.
/// crossterm's own mouse capture also reports every movement, which floods a slow link.
const ENTER: &str = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h\x1b[?1000h\x1b[?1006h";
const LEAVE: &str = "\x1b[0m\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l";

static TAKEN: AtomicBool = AtomicBool::new(false);
/// Set while an editor has the keyboard.
static LENT: AtomicBool = AtomicBool::new(false);
static KEYBOARD: Mutex<()> = Mutex::new(());

fn send(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

fn take() -> Result<()> {
    terminal::enable_raw_mode().context("cannot take over the terminal")?;
    TAKEN.store(true, Ordering::SeqCst);
    Ok(send(ENTER.as_bytes())?)
}

fn give_back() {
    if TAKEN.swap(false, Ordering::SeqCst) {
        let _ = send(LEAVE.as_bytes());
        let _ = terminal::disable_raw_mode();
    }
}

/// Gives the terminal back when it is dropped.
pub struct Terminal {
    /// What is on the screen.
    shown: Buffer,
}

impl Terminal {
    pub fn open(wake: &Sender<Wake>) -> Result<Self> {
        restore_on_panic(wake.clone());
        leave_on_signal(wake.clone())?;
        let terminal = Self { shown: Buffer::default() };
        take()?;

        let on_input = wake.clone();
        // Never joined: once the terminal is gone, crossterm's poll may spin and not return.
        thread::spawn(move || {
            while read_input(&on_input).is_some() {}
            let _ = on_input.send(Wake::Leave);
        });
        Ok(terminal)
    }

    /// `None` once the terminal is gone.
    pub fn size(&self) -> Option<Size> {
        let size = rustix::termios::tcgetwinsize(io::stdout()).ok().filter(|_| TAKEN.load(Ordering::SeqCst))?;
        Some(if size.ws_col == 0 { Size::new(80, 24) } else { Size::new(size.ws_col.min(1000), size.ws_row.min(500)) })
    }

    pub fn shown(&self) -> &Buffer {
        &self.shown
    }

    /// Makes the next frame write every cell.
    pub fn forget(&mut self) {
        self.shown = Buffer::default();
    }

    /// Writes the cells that differ, in one piece, and returns how many bytes that took.
    pub fn show(&mut self, frame: Buffer) -> io::Result<usize> {
        let mut text = String::new();
        if frame.area != self.shown.area {
            text.push_str("\x1b[0m\x1b[2J");
            self.shown = Buffer::empty(frame.area);
        }
        text += &escapes::changes(&self.shown, &frame);
        send(text.as_bytes())?;
        self.shown = frame;
        Ok(text.len())
    }

    /// For a sequence that draws nothing.
    pub fn write(&self, sequence: &str) -> io::Result<()> {
        send(sequence.as_bytes())
    }

    /// Lets another program have the screen and the keyboard while `work` runs.
    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> Result<T> {
        LENT.store(true, Ordering::SeqCst);
        let keyboard = KEYBOARD.lock().unwrap_or_else(PoisonError::into_inner);
        give_back();

        let result = work();

        let taken = take();
        drop(keyboard);
        LENT.store(false, Ordering::SeqCst);
        self.forget();
        taken.map(|()| result)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn restore_on_panic(wake: Sender<Wake>) {
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        give_back();
        report(panic);
        let _ = wake.send(Wake::Panic);
    }));
}

fn leave_on_signal(wake: Sender<Wake>) -> Result<()> {
    let mut signals = Signals::new([SIGHUP, SIGTERM, SIGINT, SIGQUIT])?;
    thread::spawn(move || {
        // Ctrl-C in an editor is the editor's.
        let is_ours = |signal: &i32| matches!(*signal, SIGHUP | SIGTERM) || !LENT.load(Ordering::SeqCst);
        signals.forever().filter(is_ours).try_for_each(|_| wake.send(Wake::Leave).ok())
    });
    Ok(())
}

/// `None` when there will be no more.
fn read_input(wake: &Sender<Wake>) -> Option<()> {
    if LENT.load(Ordering::SeqCst) || !TAKEN.load(Ordering::SeqCst) {
        thread::sleep(Duration::from_millis(20));
        return Some(());
    }
    let _keyboard = KEYBOARD.lock().unwrap_or_else(PoisonError::into_inner);
    if event::poll(Duration::from_millis(150)).ok()? {
        wake.send(Wake::Message(Message::Input(event::read().ok()?))).ok()?;
    }
    Some(())
}
