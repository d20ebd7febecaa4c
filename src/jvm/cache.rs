//! The user's cache folder: checkouts, results of controls and coverage, and compiled tools.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::config::UsageError;
use crate::store::Lock;

/// How many bugs' checkouts are kept while not in use, unless `PATCHDECK_CACHE_BUGS` says otherwise.
const KEPT_CHECKOUTS: usize = 16;
/// With less room than this, a failing build or test may be the disk's doing.
const LEAST_ROOM: u64 = 16 << 20;

#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    pub fn open() -> Result<Self> {
        let root = std::env::var_os("PATCHDECK_CACHE")
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
            .or_else(|| Some(directories::ProjectDirs::from("", "", "patchdeck")?.cache_dir().to_owned()))
            .ok_or_else(|| UsageError("there is no home folder for the cache; set PATCHDECK_CACHE".into()))?;
        let root = fs::create_dir_all(&root).and_then(|()| root.canonicalize()).with_context(|| {
            format!("cannot make the cache folder {}; set PATCHDECK_CACHE to another", root.display())
        })?;
        if root.to_str().is_none_or(|path| path.contains([':', '\n', '\t', '"'])) {
            bail!(UsageError(format!(
                "the cache folder {} cannot stand in a Java classpath; set PATCHDECK_CACHE to a plainer path",
                root.display()
            )));
        }
        Ok(Self { root })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn tools(&self) -> PathBuf {
        self.root.join("tools")
    }

    /// Large, and removed when other bugs were used more recently.
    pub fn checkout(&self, key: &str) -> PathBuf {
        self.root.join("checkouts").join(key)
    }

    /// A folder that is the caller's alone while it keeps the lock. One that is left behind goes as a checkout does.
    pub fn claim_scratch(&self) -> Result<(PathBuf, Lock)> {
        let mut number = 1;
        loop {
            let key = format!("scratch-{number}");
            if let Some(lock) = Lock::attempt(&self.lock_path(&key))? {
                return Ok((self.checkout(&key), lock));
            }
            number += 1;
        }
    }

    /// Small, and kept.
    pub fn results(&self, key: &str) -> PathBuf {
        self.root.join("results").join(key)
    }

    /// Whoever uses a key's folders shares the lock of that name. They are removed only under the whole lock.
    pub fn lock_path(&self, key: &str) -> PathBuf {
        self.root.join("locks").join(key)
    }

    /// Removes the least recently used checkouts.
    pub fn trim(&self) -> Result<()> {
        let kept = std::env::var("PATCHDECK_CACHE_BUGS").ok().and_then(|n| n.parse().ok()).unwrap_or(KEPT_CHECKOUTS);
        let mut keys = self.keys("checkouts");
        keys.sort_by_cached_key(|key| fs::metadata(self.checkout(key)).and_then(|folder| folder.modified()).ok());
        keys.iter().rev().skip(kept).try_for_each(|key| self.remove(key, &[self.checkout(key)]).map(drop))
    }

    /// Removes all that no run is using. Returns how many bugs were removed, and how many are in use.
    pub fn clean(&self) -> Result<(usize, usize)> {
        let mut keys = [self.keys("checkouts"), self.keys("results")].concat();
        keys.sort();
        keys.dedup();
        let mut removed = 0;
        for key in &keys {
            removed += usize::from(self.remove(key, &[self.checkout(key), self.results(key)])?);
        }
        if removed == keys.len() {
            self.remove("tools", &[self.tools()])?;
        }
        Ok((removed, keys.len() - removed))
    }

    /// An error where the disk is all but full, so that no patch is blamed for it.
    pub fn check_room(&self) -> Result<()> {
        let disk = rustix::fs::statvfs(&self.root)?;
        if disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM {
            return Err(std::io::Error::from(std::io::ErrorKind::StorageFull))
                .with_context(|| format!("the disk of the cache {} is full", self.root.display()));
        }
        Ok(())
    }

    fn keys(&self, kind: &str) -> Vec<String> {
        let entries = fs::read_dir(self.root.join(kind)).into_iter().flatten().flatten();
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
    }

    /// False where the key is in use.
    fn remove(&self, key: &str, folders: &[PathBuf]) -> Result<bool> {
        let Some(_lock) = Lock::attempt(&self.lock_path(key))? else { return Ok(false) };
        for folder in folders.iter().filter(|folder| folder.exists()) {
            // The mark of a whole checkout goes first, so that a half-removed one is never used.
            let _ = fs::remove_file(folder.join(Self::WHOLE));
            fs::remove_dir_all(folder).with_context(|| format!("cannot remove {}", folder.display()))?;
        }
        Ok(true)
    }

    /// The file that is written last into a checkout's folder.
    pub const WHOLE: &str = "facts.json";
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::{Duration, SystemTime};

    #[test]
    fn trimming_keeps_the_recent_and_the_busy() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Cache { root: dir.path().to_owned() };
        for n in 0..KEPT_CHECKOUTS as u64 + 2 {
            let folder = cache.checkout(&n.to_string());
            fs::create_dir_all(&folder).unwrap();
            fs::File::open(folder).unwrap().set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(n)).unwrap();
        }
        let _busy = Lock::wait(&cache.lock_path("0")).unwrap();
        cache.trim().unwrap();
        assert_eq!(["0", "1", "2"].map(|key| cache.checkout(key).exists()), [true, false, true]);
        assert_eq!(cache.clean().unwrap(), (KEPT_CHECKOUTS, 1));
    }
}
