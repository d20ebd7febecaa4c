//! What the sources share whose bugs `[subject.bugs]` lists.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::config::{BugSettings, Catalog, SubjectSettings};
use crate::record::{BugId, TestId};
use crate::text;

pub fn catalog(settings: &SubjectSettings) -> Catalog {
    Catalog { active: settings.bugs.keys().map(BugId::new).collect(), deprecated: Vec::new() }
}

pub fn bug<'a>(settings: &'a SubjectSettings, bug: &BugId) -> Result<&'a BugSettings> {
    settings.bugs.get(bug.as_str()).with_context(|| format!("the settings have no [subject.bugs.{bug}]"))
}

/// The classes of the relevant rung.
pub fn relevant(own: &BugSettings, triggers: &[TestId]) -> Vec<String> {
    let of_triggers: BTreeSet<&str> = triggers.iter().map(TestId::outer_class).collect();
    own.relevant.clone().unwrap_or_else(|| of_triggers.into_iter().map(String::from).collect())
}

/// Each project, repository and diff that the settings name. `dir` is the experiment folder.
pub fn paths(settings: &SubjectSettings, dir: &Path) -> Vec<PathBuf> {
    let of_bugs = settings.bugs.values().flat_map(BugSettings::paths);
    let distinct: BTreeSet<&PathBuf> = of_bugs.chain(&settings.root).chain(&settings.repo).collect();
    distinct.into_iter().map(|path| dir.join(path)).collect()
}

/// A hash of a file, or of all that a folder holds, through any link.
pub fn content_hash(path: &Path) -> String {
    let mut listing = String::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().flatten() {
        if entry.file_type().is_file() {
            let hash = fs::read(entry.path()).ok().map(text::sha256);
            let _ = write!(listing, "{:?} {hash:?}", entry.path().strip_prefix(path).ok());
        }
    }
    text::sha256(listing)
}
