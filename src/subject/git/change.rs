//! A change between two revisions, taken apart into a buggy version and its fix.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, Permissions};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::repository::{Blob, Commit, Repository, Version};
use crate::config::{SubjectSettings, UsageError};
use crate::patch::{FileChange, Patch};
use crate::store;
use crate::subject::roles::{Role, role_of};

const LINK: u32 = 0o120_000;

/// What it does to other files, such as build files and changelogs, is in neither part.
pub struct Change {
    /// The earlier revision, with the tests of the later.
    pub buggy: Version,
    /// To the main sources and resources.
    pub fix: Patch,
    /// The files of the tests that it adds or changes.
    pub tests: Vec<String>,
}

impl Change {
    pub fn of_commit(repository: &Repository, commit: &Commit, settings: &SubjectSettings) -> Result<Self> {
        let hash = &commit.hash;
        match &commit.parents[..] {
            [parent] => Self::between(repository, repository.version(parent)?, hash, settings),
            [] if repository.is_shallow() => {
                bail!(UsageError(format!("the parent of {hash:.12} is missing: {}", repository.advice_to_deepen())))
            }
            [] => bail!(UsageError(format!("{hash:.12} is the first commit, so no buggy version comes before it"))),
            [first, second, ..] => bail!(UsageError(format!(
                "{hash:.12} is a merge commit, which has no single buggy version. \
                 Name the commit that it merges: `git log {first:.12}..{second:.12}` lists them"
            ))),
        }
    }

    pub fn between(
        repository: &Repository,
        before: Version,
        revision: &str,
        settings: &SubjectSettings,
    ) -> Result<Self> {
        let after = repository.version(revision)?;
        let mut buggy = before.clone();
        let mut changes = Vec::new();
        let mut tests = Vec::new();
        for path in differing(&before, &after) {
            match (role_of(&path, settings), after.get(&path)) {
                (Role::Test, Some(blob)) => {
                    buggy.insert(path.clone(), blob.clone());
                    tests.push(path);
                }
                (Role::Test, None) => drop(buggy.remove(&path)),
                (Role::Main, new) => {
                    let content = |blob: Option<&Blob>| anyhow::Ok(repository.contents(blob)?.pop());
                    changes.push(FileChange { before: content(before.get(&path))?, after: content(new)?, path });
                }
                (Role::Other, _) => {}
            }
        }
        changes.retain(|change| change.before != change.after);
        Ok(Self { buggy, fix: Patch { changes, repairs: Vec::new() }, tests })
    }
}

/// Makes `tree`, which holds the version `from`, hold `to`. Returns the paths that it has touched.
pub fn write_version(repository: &Repository, tree: &Path, from: &Version, to: &Version) -> Result<Vec<String>> {
    fs::create_dir_all(tree)?;
    let paths = differing(from, to);
    for path in paths.iter().filter(|path| from.contains_key(*path)) {
        store::remove(&tree.join(path))?;
    }

    let written: Vec<(&String, &Blob)> = paths.iter().filter_map(|path| to.get_key_value(path)).collect();
    let contents = repository.contents(written.iter().map(|(_, blob)| *blob))?;
    for ((path, blob), bytes) in written.into_iter().zip(contents) {
        let mut folders = Path::new(path).ancestors().skip(1);
        ensure!(!folders.any(|folder| tree.join(folder).is_symlink()), "the repository has {path} behind a link");
        write_file(&tree.join(path), blob, &bytes).with_context(|| format!("cannot write {path}"))?;
    }
    Ok(paths)
}

fn write_file(file: &Path, blob: &Blob, bytes: &[u8]) -> std::io::Result<()> {
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    // An emptied folder may stand where the file is to be.
    let _ = fs::remove_dir_all(file);
    if blob.mode == LINK {
        return symlink(OsStr::from_bytes(bytes), file);
    }
    fs::write(file, bytes)?;
    fs::set_permissions(file, Permissions::from_mode(blob.mode & 0o755))
}

fn differing(one: &Version, other: &Version) -> Vec<String> {
    let paths: BTreeSet<&String> = one.keys().chain(other.keys()).collect();
    paths.into_iter().filter(|path| one.get(*path) != other.get(*path)).cloned().collect()
}
