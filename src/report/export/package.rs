//! The package while it is written. Every file goes in through here, and is searched for keys.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, ensure};

use super::redact::Redactor;
use crate::text;

/// Several threads may write into it at once.
pub struct Package {
    pub root: PathBuf,
    pub redactor: Redactor,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    /// The hash of each file written.
    hashes: BTreeMap<String, String>,
    /// What the package lacks, or holds in another form than the experiment.
    remarks: BTreeSet<String>,
}

impl Package {
    pub fn new(root: PathBuf, redactor: Redactor) -> Self {
        Self { root, redactor, contents: Mutex::default() }
    }

    pub fn write(&self, path: &str, bytes: &[u8]) -> Result<()> {
        ensure!(!self.redactor.has_key(bytes), "{path} holds a key, and cannot be changed; nothing was exported");
        if self.redactor.has_folder(bytes) {
            self.remark(format!("{path} names a local folder. It is source code, and was left as it is."));
        }

        create(&self.root.join(path), bytes).with_context(|| format!("cannot write {path} into the package"))?;
        let hash = text::sha256(bytes);
        self.contents().hashes.insert(path.to_owned(), hash);
        Ok(())
    }

    pub fn hash_of(&self, path: &str) -> Option<String> {
        self.contents().hashes.get(path).cloned()
    }

    /// Of the files written so far, as `sha256sum` prints them.
    pub fn checksums(&self) -> String {
        self.contents().hashes.iter().map(|(path, hash)| format!("{hash}  {path}\n")).collect()
    }

    pub fn remark(&self, remark: impl Into<String>) {
        self.contents().remarks.insert(remark.into());
    }

    pub fn remarks(&self) -> Vec<String> {
        self.contents().remarks.iter().cloned().collect()
    }

    fn contents(&self) -> MutexGuard<'_, Contents> {
        self.contents.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Most files go into a folder that exists already.
fn create(file: &Path, bytes: &[u8]) -> std::io::Result<()> {
    match (fs::write(file, bytes), file.parent()) {
        (Err(error), Some(dir)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(dir)?;
            fs::write(file, bytes)
        }
        (written, _) => written,
    }
}
