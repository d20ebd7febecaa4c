//! The ways in which a file is written, so that none is ever seen torn; and locks.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::NamedTempFile;

pub fn to_json(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = serde_json::to_vec_pretty(value)?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// `None` where there is no such file.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let parsed = read(path)?.map(|bytes| serde_json::from_slice(&bytes)).transpose();
    parsed.with_context(|| format!("{} is damaged; restore it from a copy, or move it away", path.display()))
}

pub fn list(dir: &Path) -> Result<Vec<String>> {
    let entries = match fs::read_dir(dir) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(Vec::new()),
        other => other.with_context(|| format!("cannot list {}", dir.display()))?,
    };
    let mut names = Vec::new();
    for entry in entries {
        names.push(entry?.file_name().to_string_lossy().into_owned());
    }
    names.retain(|name| !name.starts_with('.'));
    names.sort();
    Ok(names)
}

/// A hidden file beside `path` that holds `bytes`.
fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let dir = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(dir)?;
    let mut file =
        tempfile::Builder::new().prefix(".tmp").permissions(Permissions::from_mode(0o666)).tempfile_in(dir)?;
    file.write_all(bytes)?;
    Ok(file)
}

fn writing(path: &Path, write: impl FnOnce() -> io::Result<()>) -> Result<()> {
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Writes a file that must not exist yet.
pub fn publish(path: &Path, bytes: &[u8]) -> Result<()> {
    writing(path, || {
        let file = stage(path, bytes)?;
        file.as_file().sync_data()?;
        file.persist_noclobber(path)?;
        Ok(())
    })
}

pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    writing(path, || {
        let file = stage(path, bytes)?;
        file.as_file().sync_data()?;
        file.persist(path)?;
        Ok(())
    })
}

/// As [`replace`], for a file that need not survive a power cut.
pub fn replace_lightly(path: &Path, bytes: &[u8]) -> Result<()> {
    writing(path, || Ok(stage(path, bytes)?.persist(path).map(drop)?))
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != ErrorKind::NotFound => {
            Err(error).with_context(|| format!("cannot remove {}", path.display()))
        }
        _ => Ok(()),
    }
}

/// A lock, held until it is dropped or its process dies.
#[derive(Debug)]
pub struct Lock(File);

impl Lock {
    fn open(path: &Path) -> Result<File> {
        let opened = path
            .parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| File::options().create(true).read(true).append(true).open(path));
        opened.with_context(|| format!("cannot open the lock {}", path.display()))
    }

    pub fn wait(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock().with_context(|| Self::unsupported(path))?;
        Ok(Self(file))
    }

    /// Waits for a lock that others may share, but that no one can [`Self::attempt`] meanwhile.
    pub fn share(path: &Path) -> Result<Self> {
        let file = Self::open(path)?;
        file.lock_shared().with_context(|| Self::unsupported(path))?;
        Ok(Self(file))
    }

    /// `None` where someone else holds it.
    pub fn attempt(path: &Path) -> Result<Option<Self>> {
        let file = Self::open(path)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error).with_context(|| Self::unsupported(path)),
        }
    }

    fn unsupported(path: &Path) -> String {
        format!("cannot lock {}; it must be on a file system that has flock", path.display())
    }
}

impl Drop for Lock {
    /// A child between fork and exec shares the descriptor, so closing it would not be enough.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_published_file_is_never_overwritten() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("a/receipt.json");
        publish(&path, b"first").unwrap();
        assert!(publish(&path, b"second").is_err());
        assert_eq!(fs::read(&path).unwrap(), b"first");
        assert_eq!(fs::read_dir(dir.path().join("a")).unwrap().count(), 1);
    }

    #[test]
    fn a_lock_has_one_holder() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("lock");
        let held = Lock::wait(&path).unwrap();
        assert!(Lock::attempt(&path).unwrap().is_none());
        drop(held);
        assert!(Lock::attempt(&path).unwrap().is_some());
    }
}
