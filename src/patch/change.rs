//! A patch as whole files before and after, and what derives from that.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use super::canonical;
use super::file_change::FileChange;
use super::refusal::Refusal;
use super::tree::within;
use crate::{java, text};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Patch {
    pub changes: Vec<FileChange>,
    /// What had to be forgiven to apply it.
    pub repairs: Vec<String>,
}

impl Patch {
    /// Drops what changes nothing, and refuses files that cannot exist together.
    pub(super) fn assemble(mut changes: Vec<FileChange>, mut repairs: Vec<String>) -> Result<Self, Refusal> {
        changes.retain(|change| change.before != change.after);
        changes.sort_by(|a, b| a.path.cmp(&b.path));
        for (at, change) in changes.iter().enumerate() {
            if let Some(other) = changes[at + 1..].iter().find(|other| within(&other.path, &change.path)) {
                return Err(Refusal::rejected(format!("{} and {} cannot both be made.", change.path, other.path)));
            }
        }
        repairs.dedup();
        Ok(Self { changes, repairs })
    }

    /// Reads a diff that `diff` wrote, exactly. `original` gives a file's pristine bytes.
    pub fn from_canonical(diff: &[u8], original: impl Fn(&str) -> Option<Vec<u8>>) -> Result<Self> {
        Ok(Self { changes: canonical::read(diff, &original)?, repairs: Vec::new() })
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// The canonical diff, which `git apply` accepts.
    pub fn diff(&self) -> Vec<u8> {
        self.by_path().into_iter().flat_map(canonical::write).collect()
    }

    /// Lines added plus lines removed.
    pub fn changed_lines(&self) -> u32 {
        u32::try_from(self.changes.iter().map(canonical::changed_lines).sum::<usize>()).unwrap_or(u32::MAX)
    }

    /// The same for patches that leave the same bytes.
    pub fn result_hash(&self) -> String {
        hash(self.by_path().into_iter().map(|change| (&change.path, change.after.clone())))
    }

    /// The same for patches that differ only in the comments and layout of Java files.
    pub fn tokens_hash(&self) -> String {
        hash(self.by_path().into_iter().filter_map(|change| {
            let essence = |bytes: &Vec<u8>| {
                if change.path.ends_with(".java") {
                    java::tokens(&text::decode(bytes)).join("\n").into_bytes()
                } else {
                    bytes.clone()
                }
            };
            let after = change.after.as_ref().map(essence);
            (after != change.before.as_ref().map(essence)).then_some((&change.path, after))
        }))
    }

    /// The patch that undoes this one.
    pub fn reversed(&self) -> Self {
        let mut changes = self.changes.clone();
        changes.iter_mut().for_each(|change| std::mem::swap(&mut change.before, &mut change.after));
        Self { changes, repairs: Vec::new() }
    }

    /// Makes the files under `root` what the patch leaves. If one cannot be written, the others are put back.
    pub fn write_to(&self, root: &Path) -> Result<()> {
        for (done, change) in self.changes.iter().enumerate() {
            let file = root.join(&change.path);
            if let Err(error) = put(&file, change.after.as_deref()) {
                for change in &self.changes[..=done] {
                    // The first error is the one to report.
                    let _ = put(&root.join(&change.path), change.before.as_deref());
                }
                return Err(error).with_context(|| format!("cannot write {}", file.display()));
            }
        }
        Ok(())
    }

    fn by_path(&self) -> Vec<&FileChange> {
        let mut changes: Vec<&FileChange> = self.changes.iter().collect();
        changes.sort_by_key(|change| &change.path);
        changes
    }
}

/// Writes the file, or removes it.
fn put(file: &Path, bytes: Option<&[u8]>) -> std::io::Result<()> {
    let Some(bytes) = bytes else {
        return fs::remove_file(file)
            .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) });
    };
    file.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::write(file, bytes)
}

fn hash<'a>(files: impl Iterator<Item = (&'a String, Option<Vec<u8>>)>) -> String {
    let line = |(path, bytes): (&String, Option<Vec<u8>>)| {
        format!("{} {path}\n", bytes.map_or_else(|| "deleted".to_owned(), text::sha256))
    };
    text::sha256(files.map(line).collect::<String>())
}
