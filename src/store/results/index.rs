//! Where each bug's rows lie in `results.csv`, and what they were made from.
//!
//! The index is a cache. Without one that fits the file, every row is made again.

use std::collections::HashMap;
use std::fs::Metadata;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::record::BugId;
use crate::store::{Folder, files, paths};

/// Two writes may share a timestamp, so one that is younger than this proves nothing.
const TIMESTAMP_GRAIN: Duration = Duration::from_secs(2);

#[derive(Serialize, Deserialize)]
pub struct Index {
    /// Another version of patchdeck may spell its rows in another way.
    version: String,
    file: Stamp,
    bugs: HashMap<BugId, Block>,
}

/// The rows of one bug.
#[derive(Serialize, Deserialize)]
pub struct Block {
    pub bytes: Range<u64>,
    pub inputs: Inputs,
}

/// What a bug's rows are made from. Receipts and reviews are written once, so names stand for contents.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// Of the folder of its receipts; `None` where that changed a moment ago.
    pub receipts: Option<Stamp>,
    pub reviews: Vec<String>,
}

/// The inode, the size, and the seconds and nanoseconds of the last change.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Stamp(u64, u64, i64, i64);

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self(metadata.ino(), metadata.len(), metadata.ctime(), metadata.ctime_nsec())
    }

    /// `None` where a further change might leave the stamp as it is.
    pub fn if_settled(metadata: &Metadata, now: SystemTime) -> Option<Self> {
        let age = now.duration_since(metadata.modified().ok()?).ok()?;
        (age > TIMESTAMP_GRAIN).then(|| Self::of(metadata))
    }
}

impl Index {
    /// `file` describes `results.csv`.
    pub fn new(file: &Metadata, bugs: HashMap<BugId, Block>) -> Self {
        Self { version: env!("CARGO_PKG_VERSION").to_owned(), file: Stamp::of(file), bugs }
    }

    /// `None` unless it was written for this very `results.csv`.
    pub fn load(folder: &Folder, file: &Metadata) -> Option<Self> {
        let index: Self = folder.read_json(&path()).ok()??;
        (index.version == env!("CARGO_PKG_VERSION") && index.file == Stamp::of(file)).then_some(index)
    }

    pub fn save(&self, folder: &Folder) -> Result<()> {
        files::replace_lightly(&folder.path(&path()), &serde_json::to_vec(self)?)
    }

    /// Where the bug's rows are, if they were made from these inputs.
    pub fn current_rows(&self, bug: &BugId, inputs: &Inputs) -> Option<Range<u64>> {
        let block = self.bugs.get(bug)?;
        (inputs.receipts.is_some() && block.inputs == *inputs).then(|| block.bytes.clone())
    }
}

fn path() -> String {
    format!("{}/results-index.json", paths::LIVE)
}
