//! The experiment folder: every path, lock and watch of it.

mod events;
mod files;
mod live;
mod parallel;
pub mod paths;
mod results;
mod watch;

pub use events::{EventLog, EventReader};
pub use files::{Lock, list, read, read_json, remove, replace};
pub use parallel::map_in_parallel;
pub use results::{results_header, results_rows};
pub use watch::Watch;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::config::{Plan, UsageError};
use crate::record::{BugId, BugRecord, FORMAT, Receipt, Refutation, Review, RoundKey, Trajectory};
use crate::review::Reviews;

/// An experiment folder. Methods take paths relative to it, as [`paths`] makes them.
#[derive(Clone, Debug)]
pub struct Folder {
    root: PathBuf,
}

impl Folder {
    pub fn open(dir: &Path) -> Result<Self> {
        if !dir.join(paths::SETTINGS).is_file() && !dir.join(paths::PLAN).is_file() {
            bail!(UsageError(format!(
                "{0} is not an experiment: it has no {1}. Make one with `patchdeck init {0} --bugs Lang-1`",
                dir.display(),
                paths::SETTINGS
            )));
        }
        Ok(Self { root: dir.canonicalize()? })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    /// The file's bytes, or `None` where there is no such file.
    pub fn read(&self, relative: &str) -> Result<Option<Vec<u8>>> {
        files::read(&self.path(relative))
    }

    pub fn read_json<T: serde::de::DeserializeOwned>(&self, relative: &str) -> Result<Option<T>> {
        read_json(&self.path(relative))
    }

    /// Replaces the file atomically, and durably. A round's files may be replaced until its receipt exists.
    pub fn write(&self, relative: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.path(relative), bytes)
    }

    /// As [`Self::write`], for a file that many rounds share.
    pub fn write_if_changed(&self, relative: &str, bytes: &[u8]) -> Result<()> {
        if self.read(relative)?.as_deref() == Some(bytes) { Ok(()) } else { self.write(relative, bytes) }
    }

    /// No hash covers a log, so no round waits for it to reach the disk.
    pub fn write_log(&self, relative: &str, text: &str) -> Result<()> {
        files::replace_lightly(&self.path(relative), text.as_bytes())
    }

    pub fn write_json(&self, relative: &str, value: &impl serde::Serialize) -> Result<()> {
        self.write(relative, &files::to_json(value)?)
    }

    /// The names in a folder, sorted, without temporary files; none where the folder is missing.
    pub fn list(&self, relative: &str) -> Result<Vec<String>> {
        files::list(&self.path(relative))
    }

    /// `None` until work first starts.
    pub fn plan(&self) -> Result<Option<Plan>> {
        self.read_json(paths::PLAN)
    }

    pub fn bug(&self, bug: &BugId) -> Result<Option<BugRecord>> {
        self.read_json(&paths::bug(bug))
    }

    /// Empty where the round has none yet.
    pub fn trajectory(&self, key: &RoundKey) -> Result<Trajectory> {
        Ok(self.read_json(&paths::trajectory(key))?.unwrap_or_default())
    }

    /// The commit point of a round.
    pub fn publish_receipt(&self, receipt: &Receipt) -> Result<()> {
        files::publish(&self.path(&paths::receipt(&receipt.key())), &files::to_json(receipt)?)
    }

    pub fn receipt(&self, key: &RoundKey) -> Result<Receipt> {
        let path = paths::receipt(key);
        let receipt: Receipt = self.read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        ensure!(receipt.format <= FORMAT, "{path} has format {}: upgrade patchdeck to read it", receipt.format);
        ensure!(receipt.key() == *key, "{path} is damaged: it holds the receipt of {}", receipt.key());
        Ok(receipt)
    }

    /// The bugs that have receipts.
    pub fn bugs_with_receipts(&self) -> Result<Vec<BugId>> {
        let names = self.list(paths::RECEIPTS)?.into_iter();
        let mut bugs: Vec<BugId> =
            names.filter(|name| self.path(paths::RECEIPTS).join(name).is_dir()).map(BugId::new).collect();
        bugs.sort();
        Ok(bugs)
    }

    /// The rounds of a bug that have a receipt, in order.
    pub fn rounds(&self, bug: &BugId) -> Result<Vec<RoundKey>> {
        self.keys(paths::RECEIPTS, bug, ".json")
    }

    /// The rounds of a bug that have a prompt, in order.
    pub fn prompted_rounds(&self, bug: &BugId) -> Result<Vec<RoundKey>> {
        self.keys(paths::PROMPTS, bug, ".prompt.json")
    }

    fn keys(&self, top: &str, bug: &BugId, suffix: &str) -> Result<Vec<RoundKey>> {
        let names = self.list(&format!("{top}/{bug}"))?;
        let mut keys: Vec<RoundKey> =
            names.iter().filter_map(|name| RoundKey::from_stem(bug, name.strip_suffix(suffix)?)).collect();
        keys.sort();
        Ok(keys)
    }

    /// A bug's receipts, in order. A damaged one is an error that names it.
    pub fn receipts(&self, bug: &BugId) -> Result<Vec<Receipt>> {
        self.rounds(bug)?.iter().map(|key| self.receipt(key)).collect()
    }

    /// `None` where the receipt's patch has not been searched, or is not plausible.
    pub fn refutation_of(&self, receipt: &Receipt) -> Result<Option<Refutation>> {
        let hash = receipt.tokens_hash.as_ref().filter(|_| receipt.plausible);
        hash.map_or(Ok(None), |hash| self.read_json(&paths::refutation(&receipt.bug_id, hash)))
    }

    /// The path of the record of every search for a counterexample.
    pub fn refutation_files(&self) -> Result<Vec<String>> {
        let names = self.list(paths::COUNTEREXAMPLES)?.into_iter().filter(|name| name.ends_with(".json"));
        Ok(names.map(|name| format!("{}/{name}", paths::COUNTEREXAMPLES)).collect())
    }

    pub fn publish_review(&self, review: &Review) -> Result<()> {
        files::publish(&self.path(&paths::review(review)), &files::to_json(review)?)
    }

    /// The path of every review.
    pub fn review_files(&self) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for reviewer in self.list(paths::REVIEWS)? {
            let dir = format!("{}/{reviewer}", paths::REVIEWS);
            let names = self.list(&dir)?.into_iter().filter(|name| name.ends_with(".json"));
            found.extend(names.map(|name| format!("{dir}/{name}")));
        }
        Ok(found)
    }

    pub fn reviews(&self) -> Result<Reviews> {
        self.review_files()?.iter().filter_map(|path| self.read_json::<Review>(path).transpose()).collect()
    }
}
