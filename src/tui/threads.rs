//! The threads that read for the cockpit: the board, the themes, and loads in which the newest request wins.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::Wake;
use super::highlight::Highlighter;
use super::load::{Reading, Want};
use super::update::Msg;
use crate::board::{Board, Reader};
use crate::store::{Folder, Watch};

/// The backstop for file systems that send no events.
const POLL: Duration = Duration::from_secs(1);

/// Holds the newest board only, so that none pile up behind an open editor or a stalled link.
#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<Option<Arc<Board>>>>);

impl Mailbox {
    pub fn swap(&self, board: Option<Arc<Board>>) -> Option<Arc<Board>> {
        std::mem::replace(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner), board)
    }
}

pub fn follow_board(folder: Folder, wake: Sender<Wake>) {
    let mailbox = Mailbox::default();
    thread::spawn(move || {
        let (mut watch, mut reader) = (folder.watch(), Reader::new(folder));
        let mut slice = Duration::from_millis(10);
        loop {
            let changed = reader.refresh(Some(slice));
            let is_news = changed && mailbox.swap(Some(Arc::new(reader.board().clone()))).is_none();
            if is_news && wake.send(Wake::Board(mailbox.clone())).is_err() {
                return;
            }
            // Each slice ends by summing up all that is read, so later ones are longer.
            slice = (slice * 4).min(Duration::from_millis(400));
            if reader.board().unread == 0 {
                watch.wait(POLL);
            }
        }
    });
}

pub fn follow_themes(dir: PathBuf, wake: Sender<Wake>) {
    thread::spawn(move || {
        let mut watch = Watch::dir(&dir);
        let stamps = || -> Vec<_> {
            let files = std::fs::read_dir(&dir).into_iter().flatten().flatten();
            files.map(|file| file.path().metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()).collect()
        };
        let mut seen = stamps();
        loop {
            watch.wait(POLL);
            if std::mem::replace(&mut seen, stamps()) != seen && wake.send(Wake::Themes).is_err() {
                return;
            }
        }
    });
}

pub struct Loader {
    wants: Sender<(u64, Want)>,
    newest: Arc<AtomicU64>,
    last: Option<Want>,
}

impl Loader {
    pub fn start(folder: Folder, wake: Sender<Wake>) -> Self {
        let (wants, inbox) = mpsc::channel::<(u64, Want)>();
        let newest = Arc::new(AtomicU64::new(0));
        let loader = Self { wants, newest: Arc::clone(&newest), last: None };
        thread::spawn(move || {
            let mut highlighter = Highlighter::new();
            for (number, want) in inbox {
                let newest = Arc::clone(&newest);
                let is_stale = move || newest.load(Ordering::Relaxed) != number;
                if is_stale() {
                    continue;
                }
                let load = |highlighter: &mut Highlighter| Reading { folder: &folder, highlighter }.load(&want);
                // The text comes at once, with what colours are quickly had; the rest follow.
                let patience = Instant::now() + Duration::from_millis(if highlighter.is_warm() { 8 } else { 0 });
                let (loaded, is_coloured) = highlighter.until(move || Instant::now() >= patience, load);
                let _ = wake.send(Wake::Msg(Msg::Loaded(loaded)));
                if !is_coloured
                    && !is_stale()
                    && let (loaded, true) = highlighter.until(is_stale, load)
                {
                    let _ = wake.send(Wake::Msg(Msg::Loaded(loaded)));
                }
            }
        });
        loader
    }

    /// Asking for the same again does nothing.
    pub fn ask(&mut self, want: Option<Want>) {
        if want != self.last {
            let number = self.newest.fetch_add(1, Ordering::Relaxed) + 1;
            self.last.clone_from(&want);
            if let Some(want) = want {
                let _ = self.wants.send((number, want));
            }
        }
    }
}
