//! Following the files under `reviews/`, each of which is read once.

use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use anyhow::Result;

use crate::store::{Folder, paths};

/// Two writes may share a timestamp, so one younger than this proves nothing.
const SETTLED_AFTER: Duration = Duration::from_secs(3);

pub fn has_settled(modified: &SystemTime) -> bool {
    !modified.elapsed().is_ok_and(|age| age < SETTLED_AFTER)
}

#[derive(Default)]
pub struct ReviewFiles {
    /// When each reviewer's folder last changed.
    modified: Vec<Option<SystemTime>>,
    read: HashSet<String>,
}

pub enum Change {
    None,
    /// These files are still to be read.
    Added(Vec<String>),
    /// A file that was read is gone, so all are to be read anew.
    Replaced(Vec<String>),
}

impl ReviewFiles {
    pub fn change(&mut self, folder: &Folder) -> Result<Change> {
        let reviewers = folder.list(paths::REVIEWS)?;
        let modified: Vec<_> =
            reviewers.iter().map(|name| folder.modified(&format!("{}/{name}", paths::REVIEWS))).collect();
        if modified == self.modified && modified.iter().flatten().all(has_settled) {
            return Ok(Change::None);
        }
        self.modified = modified;

        let files: HashSet<String> = folder.review_files()?.into_iter().collect();
        if self.read.is_subset(&files) {
            return Ok(Change::Added(files.difference(&self.read).cloned().collect()));
        }
        self.read.clear();
        Ok(Change::Replaced(files.into_iter().collect()))
    }

    pub fn mark_read(&mut self, path: String) {
        self.read.insert(path);
    }
}
