//! The searches for counterexamples, and following their records under `counterexamples/`.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::Result;

use super::review_files::has_settled;
use crate::record::{BugId, Counterexample, Refutation};
use crate::store::{Folder, paths};

/// The latest search for each patch, by the path of its record.
#[derive(Clone, Debug, Default)]
pub struct Refutations(HashMap<String, Arc<Refutation>>);

impl Refutations {
    pub fn of(&self, bug: &BugId, tokens_hash: &str) -> Option<&Refutation> {
        if self.is_empty() {
            return None;
        }
        self.0.get(&paths::refutation(bug, tokens_hash)).map(Arc::as_ref)
    }

    pub fn counterexample(&self, bug: &BugId, tokens_hash: &str) -> Option<&Counterexample> {
        self.of(bug, tokens_hash)?.counterexample()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn set(&mut self, path: String, refutation: Option<Refutation>) {
        match refutation {
            Some(refutation) => self.0.insert(path, Arc::new(refutation)),
            None => self.0.remove(&path),
        };
    }
}

#[derive(Default)]
pub struct RefutationFiles {
    /// When the folder's list of names last changed, as it does with each record that is replaced.
    modified: Option<SystemTime>,
    stamps: HashMap<String, Option<SystemTime>>,
}

impl RefutationFiles {
    /// The records that have come, changed or gone since the last call.
    pub fn changed(&mut self, folder: &Folder) -> Result<Vec<String>> {
        let modified = folder.modified(paths::COUNTEREXAMPLES);
        if modified == self.modified && modified.iter().all(has_settled) {
            return Ok(Vec::new());
        }
        let stamp = |path: String| (path.clone(), folder.modified(&path));
        let stamps: HashMap<_, _> = folder.refutation_files()?.into_iter().map(stamp).collect();

        let gone = self.stamps.keys().filter(|path| !stamps.contains_key(*path));
        let written = stamps.keys().filter(|path| stamps.get(*path) != self.stamps.get(*path));
        let changed = gone.chain(written).cloned().collect();
        *self = Self { modified, stamps };
        Ok(changed)
    }
}
