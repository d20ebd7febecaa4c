//! The thread that writes to the folder, so that no key waits for a disk.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::Wake;
use super::update::Msg;
use crate::record::{Pause, Request, Review};
use crate::store::Folder;

#[derive(Clone, Debug, PartialEq)]
pub enum Write {
    Pause(bool),
    Step(bool),
    /// Starts an engine too, unless one is running.
    Post(Vec<Request>),
    Review(Review),
    /// Goes on with a run that has stopped.
    Run,
}

/// How to start engines, which is the command line's business.
pub struct Launcher {
    /// Sees to it that an engine serves requests.
    pub serve: fn(&Folder) -> Result<()>,
    /// Sees to it that an engine works through the manifest.
    pub run: fn(&Folder) -> Result<()>,
}

pub struct Writer {
    writes: Sender<Write>,
    thread: JoinHandle<Result<()>>,
}

impl Writer {
    pub fn start(folder: Folder, launcher: Launcher, wake: Sender<Wake>) -> Self {
        let (writes, inbox) = mpsc::channel();
        let thread = thread::spawn(move || {
            // A failure that the cockpit is no longer there to show.
            let mut unshown = Ok(());
            let mut report = |result: Result<()>, review: Option<Review>| {
                if let Err(error) = result
                    && wake.send(Wake::Msg(Msg::Failed(format!("{error:#}"), review))).is_err()
                {
                    unshown = Err(error);
                }
            };
            // Rebuilding `results.csv` reads every receipt, so it waits for a lull in the verdicts.
            let mut is_behind = false;
            loop {
                match inbox.recv_timeout(Duration::from_secs(if is_behind { 2 } else { 3600 })) {
                    Ok(Write::Pause(on)) => report(folder.set_pause(on.then_some(&Pause::default())), None),
                    Ok(Write::Step(on)) => report(folder.set_stepping(on), None),
                    Ok(Write::Post(requests)) => {
                        let posted = requests.iter().try_for_each(|request| folder.post(request));
                        report(posted.and_then(|()| (launcher.serve)(&folder).context("no engine could start")), None);
                    }
                    Ok(Write::Run) => report((launcher.run)(&folder), None),
                    Ok(Write::Review(review)) => {
                        is_behind = true;
                        report(folder.publish_review(&review).context("the verdict was not saved"), Some(review));
                    }
                    Err(lull) => {
                        if std::mem::take(&mut is_behind) {
                            report(folder.rebuild_results(), None);
                        }
                        if lull == RecvTimeoutError::Disconnected {
                            break;
                        }
                    }
                }
            }
            unshown
        });
        Self { writes, thread }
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
