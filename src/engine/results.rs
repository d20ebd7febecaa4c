//! Keeping `results.csv` fresh while an engine works.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::store::Folder;

const LEAST_PAUSE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Results {
    is_stale: AtomicBool,
}

impl Results {
    pub fn mark_stale(&self) {
        self.is_stale.store(true, Ordering::SeqCst);
    }

    /// Rebuilds the file when it is stale, until `end` has no sender. That takes a twentieth of the time at most.
    pub fn keep_fresh(&self, folder: &Folder, end: &Receiver<()>) -> Result<()> {
        let mut pause = LEAST_PAUSE;
        while end.recv_timeout(pause) == Err(RecvTimeoutError::Timeout) {
            let began = Instant::now();
            if self.is_stale.swap(false, Ordering::SeqCst) {
                folder.rebuild_results()?;
            }
            pause = (began.elapsed() * 20).max(LEAST_PAUSE);
        }
        Ok(())
    }
}
