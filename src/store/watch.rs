//! Learning that files have changed. NFS sends no events, so whoever watches must also poll.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, SystemTime};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use super::{Folder, paths};

/// Wakes a thread when something is written in some folders, which need not exist yet.
pub struct Watch {
    /// `None` where the system has no watch to give, which leaves the poll.
    watcher: Option<RecommendedWatcher>,
    dirs: Vec<(PathBuf, RecursiveMode)>,
    watched: HashSet<PathBuf>,
    woken: Receiver<()>,
    /// Keeps `woken` waiting when there is no watcher.
    _waker: Sender<()>,
}

impl Watch {
    pub fn dir(dir: &Path) -> Self {
        Self::new(vec![(dir.to_owned(), RecursiveMode::NonRecursive)])
    }

    fn new(dirs: Vec<(PathBuf, RecursiveMode)>) -> Self {
        let (waker, woken) = mpsc::channel();
        let wake = waker.clone();
        // Reading a file is an event too, and would wake the reader without end.
        let watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if !event.is_ok_and(|event| event.kind.is_access()) {
                let _ = wake.send(());
            }
        });
        let mut watch = Self { watcher: watcher.ok(), dirs, watched: HashSet::new(), woken, _waker: waker };
        watch.attach();
        watch
    }

    /// Whether a folder has come under watch, in which a write may have been missed.
    fn attach(&mut self) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let mut attached = false;
        self.watched.retain(|dir| dir.is_dir());
        for (dir, mode) in &self.dirs {
            if !self.watched.contains(dir) && dir.is_dir() && watcher.watch(dir, *mode).is_ok() {
                attached |= self.watched.insert(dir.clone());
            }
        }
        attached
    }

    /// Returns when something may have changed, and after `poll` at the latest.
    pub fn wait(&mut self, poll: Duration) {
        if !self.attach() && self.woken.recv_timeout(poll).is_ok() {
            // One write is several events, and writes come in bursts.
            std::thread::sleep(Duration::from_millis(15));
            self.woken.try_iter().for_each(drop);
        }
    }
}

impl Folder {
    /// Receipts are not watched, since every one is announced in an event log.
    pub fn watch(&self) -> Watch {
        let flat = ["", paths::EVENTS, paths::COUNTEREXAMPLES].map(|dir| (self.path(dir), RecursiveMode::NonRecursive));
        let deep = [paths::LIVE, paths::REVIEWS].map(|dir| (self.path(dir), RecursiveMode::Recursive));
        Watch::new(flat.into_iter().chain(deep).collect())
    }

    /// When a file, or a folder's list of names, last changed.
    pub fn modified(&self, relative: &str) -> Option<SystemTime> {
        self.path(relative).metadata().and_then(|metadata| metadata.modified()).ok()
    }
}
