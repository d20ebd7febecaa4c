//! Making one folder equal to another that never changes, by copying only what differs.

use std::collections::{BTreeMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Version control is never copied.
const HISTORIES: [&str; 2] = [".git", ".svn"];

/// An index of the source folder. A copy keeps its original's modification time, to the
/// nanosecond, so any write shows.
pub struct Mirror {
    source: PathBuf,
    root: Entries,
}

type Entries = BTreeMap<OsString, Node>;

/// Says which files of the target to leave as they are, whether they exist or not.
type Spare<'a> = &'a dyn Fn(&Path) -> bool;

#[derive(Debug)]
enum Node {
    Folder(Entries),
    /// A snapshot holds the bytes of a file that its source lacks.
    File {
        stamp: Stamp,
        bytes: Option<Vec<u8>>,
    },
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

    /// Restoring it empties a folder, even one that its last user has locked.
    pub fn empty() -> Self {
        Self { source: PathBuf::new(), root: Entries::new() }
    }

    /// Leaves out the `excluded` paths, which are absolute.
    pub fn without(source: &Path, excluded: &[PathBuf]) -> Result<Self> {
        let root = index(source, excluded).with_context(|| format!("cannot read {}", source.display()))?;
        Ok(Self { source: source.to_owned(), root })
    }

    pub fn source(&self) -> &Path {
        &self.source
    }

    /// A mirror of `changed` as it is now, which is a copy of this one. What differs is kept in memory.
    pub fn snapshot(&self, changed: &Path) -> Result<Self> {
        let mut root = Self::of(changed)?.root;
        hold_differences(&mut root, &self.root, changed)
            .with_context(|| format!("cannot read {}", changed.display()))?;
        Ok(Self { source: self.source.clone(), root })
    }

    pub fn restore(&self, target: &Path) -> Result<()> {
        self.restore_sparing(target, &|_| false)
    }

    pub fn restore_sparing(&self, target: &Path, spare: Spare) -> Result<()> {
        restore(&self.root, &self.source, target, spare).with_context(|| format!("cannot restore {}", target.display()))
    }

    /// The relative path of every regular file, in order.
    pub fn files(&self) -> Vec<String> {
        paths(&self.root, "", &|node| matches!(node, Node::File { .. }))
    }

    /// Of a snapshot: the files that were written since the copy was made.
    pub fn rewritten_files(&self) -> Vec<String> {
        paths(&self.root, "", &|node| matches!(node, Node::File { bytes: Some(_), .. }))
    }

    /// The relative path of every symbolic link.
    pub fn links(&self) -> Vec<String> {
        paths(&self.root, "", &|node| matches!(node, Node::Link(_)))
    }
}

fn paths(entries: &Entries, prefix: &str, is_wanted: &dyn Fn(&Node) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    for (name, node) in entries {
        let path = format!("{prefix}{}", name.display());
        match node {
            Node::Folder(inner) => found.extend(paths(inner, &format!("{path}/"), is_wanted)),
            _ if is_wanted(node) => found.push(path),
            _ => {}
        }
    }
    found
}

fn index(dir: &Path, excluded: &[PathBuf]) -> io::Result<Entries> {
    let mut entries = Entries::new();
    for entry in fs::read_dir(dir)? {
        let entry = entry?;
        let name = entry.file_name();
        let path = entry.path();
        let kind = entry.file_type()?;
        if HISTORIES.iter().any(|history| name == *history) || excluded.contains(&path) {
            continue;
        }
        if kind.is_dir() {
            entries.insert(name, Node::Folder(index(&path, excluded)?));
        } else if kind.is_symlink() {
            entries.insert(name, Node::Link(fs::read_link(path)?));
        } else if kind.is_file() {
            entries.insert(name, Node::File { stamp: Stamp::of_copy(&entry.metadata()?)?, bytes: None });
        }
    }
    Ok(entries)
}

fn hold_differences(entries: &mut Entries, base: &Entries, dir: &Path) -> io::Result<()> {
    for (name, node) in entries {
        match (node, base.get(name)) {
            (Node::Folder(inner), Some(Node::Folder(base))) => hold_differences(inner, base, &dir.join(name))?,
            (Node::Folder(inner), _) => hold_differences(inner, &Entries::new(), &dir.join(name))?,
            (Node::File { stamp, .. }, Some(Node::File { stamp: original, .. })) if stamp == original => {}
            (Node::File { bytes, .. }, _) => *bytes = Some(fs::read(dir.join(name))?),
            (Node::Link(_), _) => {}
        }
    }
    Ok(())
}

fn restore(entries: &Entries, source: &Path, target: &Path, spare: Spare) -> io::Result<()> {
    fs::create_dir_all(target)?;
    unlock(target)?;
    let intact = remove_what_differs(entries, target, spare)?;
    for (name, node) in entries {
        match node {
            Node::Folder(inner) => restore(inner, &source.join(name), &target.join(name), spare)?,
            _ if intact.contains(name) || spare(&target.join(name)) => {}
            Node::Link(to) => symlink(to, target.join(name))?,
            Node::File { stamp, bytes } => copy(&source.join(name), bytes.as_deref(), &target.join(name), stamp)?,
        }
    }
    Ok(())
}

/// Returns the names that were right as they were.
fn remove_what_differs(entries: &Entries, target: &Path, spare: Spare) -> io::Result<HashSet<OsString>> {
    let mut intact = HashSet::new();
    for entry in fs::read_dir(target)? {
        let entry = entry?;
        let name = entry.file_name();
        let kind = entry.file_type()?;
        let is_intact = match entries.get(&name) {
            Some(Node::Folder(_)) => kind.is_dir(),
            Some(Node::File { stamp, .. }) => kind.is_file() && Stamp::of(&entry.metadata()?)? == *stamp,
            Some(Node::Link(to)) => kind.is_symlink() && fs::read_link(entry.path())? == *to,
            None => false,
        };
        if is_intact {
            intact.insert(name);
        } else if kind.is_dir() {
            remove_folder(&entry.path(), spare)?;
        } else if !spare(&entry.path()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(intact)
}

/// It stays if it holds a spared file.
fn remove_folder(dir: &Path, spare: Spare) -> io::Result<()> {
    unlock(dir)?;
    remove_what_differs(&Entries::new(), dir, spare)?;
    match fs::remove_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::DirectoryNotEmpty => Ok(()),
        other => other,
    }
}

fn copy(source: &Path, held: Option<&[u8]>, target: &Path, stamp: &Stamp) -> io::Result<()> {
    let mut copy = File::create_new(target)?;
    match held {
        Some(mut bytes) => io::copy(&mut bytes, &mut copy)?,
        None => io::copy(&mut File::open(source)?, &mut copy)?,
    };
    copy.set_permissions(Permissions::from_mode(stamp.mode))?;
    copy.set_modified(stamp.modified)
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
        let source = dir.path().join("source");
        let target = dir.path().join("target");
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

    #[test]
    fn a_snapshot_brings_back_what_a_build_made() {
        let dir = tempfile::tempdir().unwrap();
        let target = dir.path().join("target");
        crate::store::replace(&dir.path().join("source/A.java"), b"source").unwrap();
        let mirror = Mirror::of(&dir.path().join("source")).unwrap();
        mirror.restore(&target).unwrap();
        crate::store::replace(&target.join("out/A.class"), b"built").unwrap();
        let snapshot = mirror.snapshot(&target).unwrap();

        fs::remove_dir_all(&target).unwrap();
        crate::store::replace(&target.join("out/left"), b"").unwrap();
        snapshot.restore(&target).unwrap();
        assert_eq!(Mirror::of(&target).unwrap().files(), ["A.java", "out/A.class"]);
        assert_eq!(fs::read(target.join("out/A.class")).unwrap(), b"built");

        crate::store::replace(&target.join("out/left"), b"").unwrap();
        fs::remove_file(target.join("A.java")).unwrap();
        mirror.restore_sparing(&target, &|path| path.ends_with("A.class") || path.ends_with("A.java")).unwrap();
        assert_eq!(Mirror::of(&target).unwrap().files(), ["out/A.class"]);
    }
}
