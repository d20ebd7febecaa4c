//! The copy of the buggy version that an agent works in, and what it has changed there.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::files::read_inside;
use crate::patch::{FileChange, MAX_PATCH_BYTES, Patch};
use crate::process;
use crate::subject::Checkout;

/// Every file is of this age. In a checkout, the youngest are those that the fix changes.
const AGE: Duration = Duration::from_secs(1_000_000_000);

/// Changes to further files are dropped.
const MOST_FILES: usize = 200;

pub struct AgentTree<'a> {
    pub root: PathBuf,
    checkout: &'a Checkout,
    files: BTreeSet<String>,
}

pub struct Edits {
    pub patch: Patch,
    /// The other paths that have changed, in order.
    pub dropped: Vec<String>,
}

impl<'a> AgentTree<'a> {
    /// `root` does not exist yet.
    pub fn make(checkout: &'a Checkout, root: PathBuf) -> Result<Self> {
        let files = BTreeSet::from_iter(checkout.project_files());
        for path in &files {
            copy(&checkout.pristine.source().join(path), &root.join(path))
                .with_context(|| format!("cannot copy {path} for the agent"))?;
        }
        start_history(checkout, &root)?;
        Ok(Self { root, checkout, files })
    }

    pub fn edits(&self) -> Result<Edits> {
        let mut changes = Vec::new();
        let mut dropped = Vec::new();
        for (path, is_there) in self.touched() {
            let before = self.files.contains(&path).then(|| self.checkout.original(&path)).transpose()?;
            let after = read_inside(&self.root, &path, MAX_PATCH_BYTES as u64);
            if after == before && (after.is_some() || !is_there) {
                continue;
            }
            let is_source = after.as_ref().map_or(!is_there, |bytes| !bytes.contains(&0));
            let has_room = changes.len() < MOST_FILES;
            if is_source && has_room && self.checkout.tree.may_change(&path) && !path.contains(char::is_control) {
                changes.push(FileChange { path, before, after });
            } else {
                dropped.push(path);
            }
        }
        Ok(Edits { patch: Patch { changes, repairs: Vec::new() }, dropped })
    }

    /// The paths that may have changed, each with whether anything is there now.
    fn touched(&self) -> BTreeSet<(String, bool)> {
        let mut unseen: BTreeSet<&String> = self.files.iter().collect();
        let mut touched = BTreeSet::new();
        let entries = WalkDir::new(&self.root).into_iter().filter_entry(|entry| entry.file_name() != ".git").flatten();
        for entry in entries.filter(|entry| !entry.file_type().is_dir()) {
            let path = entry.path().strip_prefix(&self.root).unwrap_or(entry.path()).to_string_lossy().into_owned();
            let is_known = unseen.remove(&path);
            if !is_known || !self.is_as_copied(&path) {
                touched.insert((path, true));
            }
        }
        touched.extend(unseen.into_iter().map(|path| (path.clone(), false)));
        touched
    }

    fn is_as_copied(&self, path: &str) -> bool {
        let Ok(metadata) = self.root.join(path).symlink_metadata() else { return false };
        let original = self.checkout.pristine.source().join(path).metadata();
        metadata.modified().is_ok_and(|time| time == SystemTime::UNIX_EPOCH + AGE)
            && original.is_ok_and(|original| original.len() == metadata.len())
    }
}

fn copy(from: &Path, to: &Path) -> std::io::Result<()> {
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::copy(from, to)?;
    File::open(to)?.set_modified(SystemTime::UNIX_EPOCH + AGE)
}

/// One commit, since agents expect a repository. We never run git there again: its hooks would be the agent's.
fn start_history(checkout: &Checkout, root: &Path) -> Result<()> {
    let steps: [&[&str]; 5] = [
        &["init", "--quiet", "--template="],
        &["config", "user.name", "patchdeck"],
        &["config", "user.email", "patchdeck@localhost"],
        &["-c", "core.compression=0", "add", "--all", "--force"],
        &["-c", "gc.auto=0", "commit", "--quiet", "--message", "The buggy version"],
    ];
    for arguments in steps {
        let mut git = checkout.tools().bare_command(Path::new("git"), root);
        git.env_remove("HOME").env("GIT_CONFIG_NOSYSTEM", "1").args(arguments);
        process::output(git, checkout.tools().setup_timeout(), "git, in the agent's tree")?;
    }
    Ok(())
}
