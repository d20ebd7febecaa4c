//! Making one folder equal to another that never changes, by copying only what differs.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Version control is neither copied nor removed.
const UNTOUCHED: [&str; 2] = [".git", ".svn"];

/// An index of the source folder. A copy keeps its original's modification time, to the
/// nanosecond, so any write shows.
pub struct Mirror {
    source: PathBuf,
    root: Entries,
}

type Entries = BTreeMap<OsString, Node>;

#[derive(Debug)]
enum Node {
    Folder(Entries),
    File(Stamp),
    Link(PathBuf),
}

#[derive(Debug, PartialEq)]
struct Stamp {
    length: u64,
    modified: std::time::SystemTime,
    mode: u32,
}

impl Stamp {
    /// Copies are always the user's to read and write, even where the project is read-only.
    fn of_copy(metadata: &Metadata) -> io::Result<Self> {
        Ok(Self { mode: metadata.mode() & 0o777 | 0o600, ..Self::of(metadata)? })
    }

    fn of(metadata: &Metadata) -> io::Result<Self> {
        Ok(Self { length: metadata.len(), modified: metadata.modified()?, mode: metadata.mode() & 0o777 })
    }
}

impl Mirror {
    pub fn of(source: &Path) -> Result<Self> {
        Self::without(source, &[])
    }

    /// Leaves out the `excluded` paths, which are absolute.
    pub fn without(source: &Path, excluded: &[PathBuf]) -> Result<Self> {
        let root = index(source, excluded).with_context(|| format!("cannot read {}", source.display()))?;
        Ok(Self { source: source.to_owned(), root })
    }

    pub fn restore(&self, target: &Path) -> Result<()> {
        restore(&self.root, &self.source, target).with_context(|| format!("cannot restore {}", target.display()))
    }

    /// The relative path of every regular file, in order.
    pub fn files(&self) -> Vec<String> {
        fn collect(entries: &Entries, prefix: &str, found: &mut Vec<String>) {
            for (name, node) in entries {
                let path = format!("{prefix}{}", name.display());
                match node {
                    Node::Folder(inner) => collect(inner, &format!("{path}/"), found),
                    Node::File(_) => found.push(path),
                    Node::Link(_) => {}
                }
            }
        }
        let mut found = Vec::new();
        collect(&self.root, "", &mut found);
        found
    }
}

fn index(dir: &Path, excluded: &[PathBuf]) -> io::Result<Entries> {
    let mut entries = Entries::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let (name, path, kind) = (entry.file_name(), entry.path(), entry.file_type()?);
        if UNTOUCHED.iter().any(|untouched| name == *untouched) || excluded.contains(&path) {
            continue;
        }
        if kind.is_dir() {
            entries.insert(name, Node::Folder(index(&path, excluded)?));
        } else if kind.is_symlink() {
            entries.insert(name, Node::Link(fs::read_link(path)?));
        } else if kind.is_file() {
            entries.insert(name, Node::File(Stamp::of_copy(&entry.metadata()?)?));
        }
    }
    Ok(entries)
}

fn restore(entries: &Entries, source: &Path, target: &Path) -> io::Result<()> {
    fs::create_dir_all(target)?;
    unlock(target)?;
    let mut intact = HashSet::new();
    for entry in fs::read_dir(target)? {
        let entry = entry?;
        let (name, kind) = (entry.file_name(), entry.file_type()?);
        let keep = match entries.get(&name) {
            Some(Node::Folder(_)) => kind.is_dir(),
            Some(Node::File(stamp)) => kind.is_file() && Stamp::of(&entry.metadata()?)? == *stamp,
            Some(Node::Link(to)) => kind.is_symlink() && fs::read_link(entry.path())? == *to,
            None => UNTOUCHED.iter().any(|untouched| name == *untouched),
        };
        if keep {
            intact.insert(name);
        } else if kind.is_dir() {
            restore(&Entries::new(), source, &entry.path())?;
            fs::remove_dir_all(entry.path())?;
        } else {
            fs::remove_file(entry.path())?;
        }
    }
    for (name, node) in entries {
        match node {
            Node::Folder(inner) => restore(inner, &source.join(name), &target.join(name))?,
            _ if intact.contains(name) => {}
            Node::Link(to) => symlink(to, target.join(name))?,
            Node::File(stamp) => {
                let mut copy = File::create_new(target.join(name))?;
                io::copy(&mut File::open(source.join(name))?, &mut copy)?;
                copy.set_permissions(Permissions::from_mode(stamp.mode))?;
                copy.set_modified(stamp.modified)?;
            }
        }
    }
    Ok(())
}

/// Tests leave folders that their owner may not enter.
fn unlock(dir: &Path) -> io::Result<()> {
    if fs::metadata(dir)?.mode() & 0o700 == 0o700 {
        Ok(())
    } else {
        fs::set_permissions(dir, Permissions::from_mode(0o755))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_additions_removals_and_links_are_undone() {
        let dir = tempfile::tempdir().unwrap();
        let (source, target) = (dir.path().join("source"), dir.path().join("target"));
        fs::create_dir_all(source.join("a")).unwrap();
        for name in ["a/edited", "removed", "relinked"] {
            fs::write(source.join(name), "old").unwrap();
            File::open(source.join(name)).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        }
        let mirror = Mirror::of(&source).unwrap();
        mirror.restore(&target).unwrap();

        fs::write(target.join("a/edited"), "new").unwrap();
        fs::remove_file(target.join("removed")).unwrap();
        fs::remove_file(target.join("relinked")).unwrap();
        symlink(dir.path().join("outside"), target.join("relinked")).unwrap();
        fs::create_dir_all(target.join("left/behind")).unwrap();
        mirror.restore(&target).unwrap();

        assert_eq!(Mirror::of(&target).unwrap().files(), ["a/edited", "relinked", "removed"]);
        assert_eq!(fs::read_to_string(target.join("a/edited")).unwrap(), "old");
        assert!(!target.join("left").exists() && !dir.path().join("outside").exists());
    }
}
