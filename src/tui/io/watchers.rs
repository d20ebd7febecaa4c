//! The threads that follow the experiment folder and the user's themes.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread;
use std::time::{Duration, SystemTime};

use super::wake::{Mailbox, Wake};
use crate::board::Reader;
use crate::store::{Folder, Watch};

/// The backstop for file systems that send no events.
const POLL: Duration = Duration::from_secs(1);

pub fn follow_board(folder: Folder, wake: Sender<Wake>) {
    thread::spawn(move || {
        let mailbox = Mailbox::default();
        let mut watch = folder.watch();
        let mut reader = Reader::new(folder);
        let mut slice = Duration::from_millis(10);
        loop {
            let has_changed = reader.refresh(Some(slice));
            let is_news = has_changed && mailbox.put(reader.board().clone()).is_none();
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
        let mut seen = stamps(&dir);
        loop {
            watch.wait(POLL);
            let now = stamps(&dir);
            if now != seen && wake.send(Wake::Themes).is_err() {
                return;
            }
            seen = now;
        }
    });
}

/// When each file in the folder last changed, and its length.
fn stamps(dir: &Path) -> Vec<Option<(SystemTime, u64)>> {
    let files = std::fs::read_dir(dir).into_iter().flatten().flatten();
    files.map(|file| file.path().metadata().and_then(|it| Ok((it.modified()?, it.len()))).ok()).collect()
}
