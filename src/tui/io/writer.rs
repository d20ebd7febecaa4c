//! The thread that writes to the folder, so that no key waits for a disk.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::wake::Wake;
use crate::record::{BugId, Pause, Request, Review};
use crate::store::Folder;
use crate::tui::state::Write;
use crate::tui::update::Message;

/// `results.csv` is rebuilt once no verdict has come for this long.
const LULL: Duration = Duration::from_secs(2);

/// What needs an engine or the subject, and so is the command line's business.
pub struct Launcher {
    /// Sees to it that an engine serves requests.
    pub serve: fn(&Folder) -> Result<()>,
    /// Sees to it that an engine works through the manifest.
    pub run: fn(&Folder) -> Result<()>,
    /// Sees to it that the manifest has the bug that this name means.
    pub add_bug: fn(&Folder, &str) -> Result<BugId>,
}

pub struct Writer {
    writes: Sender<Write>,
    thread: JoinHandle<Result<()>>,
}

impl Writer {
    pub fn start(folder: Folder, launcher: Launcher, wake: Sender<Wake>) -> Self {
        let (writes, inbox) = mpsc::channel();
        let worker = Worker { folder, launcher, wake, unshown: Ok(()) };
        Self { writes, thread: thread::spawn(move || worker.run(&inbox)) }
    }

    pub fn send(&self, write: Write) {
        let _ = self.writes.send(write);
    }

    /// Waits until all is written.
    pub fn finish(self) -> Result<()> {
        drop(self.writes);
        self.thread.join().map_err(|_| anyhow!("the cockpit's last changes may not have been written"))?
    }
}

struct Worker {
    folder: Folder,
    launcher: Launcher,
    wake: Sender<Wake>,
    /// A failure that the cockpit was no longer there to show.
    unshown: Result<()>,
}

impl Worker {
    fn run(mut self, inbox: &Receiver<Write>) -> Result<()> {
        let mut are_results_behind = false;
        loop {
            match inbox.recv_timeout(if are_results_behind { LULL } else { Duration::MAX }) {
                Ok(write) => {
                    let review = if let Write::Review(review) = &write { Some(review.clone()) } else { None };
                    are_results_behind |= review.is_some();
                    self.report(self.write(write), review);
                }
                Err(lull) => {
                    if std::mem::take(&mut are_results_behind) {
                        self.report(self.folder.rebuild_results(), None);
                    }
                    if lull == RecvTimeoutError::Disconnected {
                        return self.unshown;
                    }
                }
            }
        }
    }

    fn write(&self, write: Write) -> Result<()> {
        let folder = &self.folder;
        match write {
            Write::Pause => folder.set_pause(Some(&Pause::default())),
            Write::Resume => folder.set_pause(None),
            Write::StepMode { on } => folder.set_stepping(on),
            Write::Post(requests) => self.post(&requests),
            Write::Run => (self.launcher.run)(folder),
            Write::Review(review) => folder.publish_review(&review).context("the verdict was not saved"),
            Write::AddBug(name) => {
                let bug_id = (self.launcher.add_bug)(folder, &name)?;
                let _ = self.wake.send(Wake::Message(Message::BugAdded(bug_id.clone())));
                self.post(&[Request::Controls { bug_id }])
            }
        }
    }

    fn post(&self, requests: &[Request]) -> Result<()> {
        requests.iter().try_for_each(|request| self.folder.post(request))?;
        (self.launcher.serve)(&self.folder).context("no engine could start")
    }

    fn report(&mut self, result: Result<()>, review: Option<Review>) {
        if let Err(error) = result
            && self.wake.send(Wake::Message(Message::Failed(format!("{error:#}"), review))).is_err()
        {
            self.unshown = Err(error);
        }
    }
}
