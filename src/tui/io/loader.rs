//! A thread that loads texts from the folder. The newest request wins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use super::wake::Wake;
use crate::store::Folder;
use crate::tui::load::Files;
use crate::tui::update::Message;
use crate::tui::want::Want;

/// How long a text waits for its syntax colours before it is shown without them.
const PATIENCE: Duration = Duration::from_millis(8);

pub struct Loader {
    wants: Sender<(u64, Want)>,
    /// The number of the newest request.
    newest: Arc<AtomicU64>,
    last: Option<Want>,
}

impl Loader {
    pub fn start(folder: Folder, wake: Sender<Wake>) -> Self {
        let (wants, inbox) = mpsc::channel::<(u64, Want)>();
        let newest = Arc::new(AtomicU64::new(0));
        let loader = Self { wants, newest: Arc::clone(&newest), last: None };
        thread::spawn(move || {
            let mut files = Files::new(folder);
            for (number, want) in inbox {
                let newest = Arc::clone(&newest);
                serve(&mut files, &want, &wake, move || newest.load(Ordering::Relaxed) != number);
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

/// The text comes at once, with what colours are quickly had; the rest follow.
fn serve(files: &mut Files, want: &Want, wake: &Sender<Wake>, is_stale: impl Fn() -> bool + 'static) {
    if is_stale() {
        return;
    }
    let deadline = Instant::now() + if files.highlighter.is_warm() { PATIENCE } else { Duration::ZERO };
    files.highlighter.give_up_when(move || Instant::now() >= deadline);
    let _ = wake.send(Wake::Message(Message::Loaded(want.load(files))));
    if !files.highlighter.gave_up() || is_stale() {
        return;
    }

    files.highlighter.give_up_when(is_stale);
    let coloured = want.load(files);
    if !files.highlighter.gave_up() {
        let _ = wake.send(Wake::Message(Message::Loaded(coloured)));
    }
}
