//! Lays a bug's stored diffs over its stored originals, to see what they make of them.

use std::cell::RefCell;
use std::collections::HashMap;

use super::inspector::Inspector;
use crate::patch::Patch;
use crate::record::BugId;
use crate::store::paths;

/// What an audit does with the diffs, besides checking their hashes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Patches {
    Replay,
    /// They and the originals are plain copies of some that were replayed a moment ago.
    AlreadyReplayed,
}

/// What a receipt says of its patch, worked out afresh.
#[derive(Clone)]
pub struct Replayed {
    pub result_hash: String,
    pub tokens_hash: String,
    /// Sorted.
    pub changed_files: Vec<String>,
    pub changed_lines: u32,
}

/// Reads each original once, and replays once a diff that several rounds share.
pub struct Replayer<'a> {
    bug: &'a BugId,
    patches: Patches,
    originals: RefCell<HashMap<String, Option<Vec<u8>>>>,
    by_diff: HashMap<Vec<u8>, Replayed>,
}

impl<'a> Replayer<'a> {
    pub fn new(bug: &'a BugId, patches: Patches) -> Self {
        Self { bug, patches, originals: RefCell::default(), by_diff: HashMap::new() }
    }

    /// `None` where there is nothing to compare. A diff that does not fit is a fault of `path`.
    pub fn replay(&mut self, inspector: &mut Inspector, path: &str, diff: Vec<u8>) -> Option<Replayed> {
        if self.patches == Patches::AlreadyReplayed {
            return None;
        }
        if let Some(known) = self.by_diff.get(&diff) {
            return Some(known.clone());
        }

        let original = |file: &str| {
            let read = || inspector.folder.read(&paths::original(self.bug, file)).ok()?;
            self.originals.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
        };
        match Patch::from_canonical(&diff, original) {
            Ok(patch) => Some(self.by_diff.entry(diff).or_insert(Replayed::of(&patch)).clone()),
            Err(error) => {
                let originals = paths::original(self.bug, "");
                inspector.fault(path, format_args!("does not fit the files in {originals}: {error:#}"));
                None
            }
        }
    }
}

impl Replayed {
    fn of(patch: &Patch) -> Self {
        let mut changed_files: Vec<String> = patch.changes.iter().map(|change| change.path.clone()).collect();
        changed_files.sort();
        Self {
            result_hash: patch.result_hash(),
            tokens_hash: patch.tokens_hash(),
            changed_files,
            changed_lines: patch.changed_lines(),
        }
    }
}
