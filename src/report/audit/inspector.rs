//! Reads the files that an audit looks at, and keeps what it finds.

use std::collections::BTreeSet;
use std::fmt::Display;

use serde::de::DeserializeOwned;

use crate::store::Folder;
use crate::text;

/// How closely an audit looks at the files that have a hash.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    Contents,
    /// They need only exist, being plain copies of some that were checked a moment ago.
    Presence,
}

#[derive(Default)]
pub struct Findings {
    /// Each starts with the path at fault.
    pub faults: BTreeSet<String>,
    /// The files that something accounts for.
    pub accounted: Vec<String>,
    /// How many hashes were checked.
    pub hashes: usize,
}

impl Findings {
    pub fn merge(&mut self, other: Self) {
        self.faults.extend(other.faults);
        self.accounted.extend(other.accounted);
        self.hashes += other.hashes;
    }
}

/// Each of its reads gives `None` where it found a fault, which is then on record.
pub struct Inspector<'a> {
    pub folder: &'a Folder,
    /// The plain files in patchdeck's own folders, when the audit began.
    pub present: &'a BTreeSet<String>,
    depth: Depth,
    pub findings: Findings,
}

impl<'a> Inspector<'a> {
    pub fn new(folder: &'a Folder, present: &'a BTreeSet<String>, depth: Depth) -> Self {
        Self { folder, present, depth, findings: Findings::default() }
    }

    /// One with no findings yet, for a part of the work.
    pub fn for_part(&self) -> Self {
        Self::new(self.folder, self.present, self.depth)
    }

    pub fn fault(&mut self, path: &str, problem: impl Display) {
        self.findings.faults.insert(format!("{path}: {problem}"));
    }

    /// Accounts for a file that must exist.
    pub fn require(&mut self, path: &str) -> bool {
        let is_inside = || path.split('/').all(|name| !matches!(name, "" | "." | ".."));
        let exists = self.present.contains(path) || (is_inside() && self.folder.path(path).is_file());
        if exists {
            self.findings.accounted.push(path.to_owned());
        } else {
            self.fault(path, "missing");
        }
        exists
    }

    /// Accounts for whatever files there are whose paths start so.
    pub fn allow(&mut self, prefix: &str, is_allowed: impl Fn(&str) -> bool) {
        let under = self.present.range(prefix.to_owned()..).take_while(|path| path.starts_with(prefix));
        self.findings.accounted.extend(under.filter(|path| is_allowed(path)).cloned());
    }

    pub fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        if !self.require(path) {
            return None;
        }
        self.folder.read(path).map_err(|error| self.fault(path, error.root_cause())).ok()?
    }

    /// The file's bytes, if the audit goes that deep and they have the hash that `witness` gives.
    pub fn read_hashed(&mut self, path: &str, hash: &str, witness: &str) -> Option<Vec<u8>> {
        if self.depth == Depth::Presence {
            self.require(path);
            return None;
        }
        let bytes = self.read(path)?;
        self.findings.hashes += 1;
        if text::sha256(&bytes) != hash {
            self.fault(path, format_args!("altered: its hash is not the one in {witness}"));
            return None;
        }
        Some(bytes)
    }

    pub fn read_json<T: DeserializeOwned>(&mut self, path: &str) -> Option<T> {
        let bytes = self.read(path)?;
        self.parse(path, &bytes)
    }

    pub fn parse<T: DeserializeOwned>(&mut self, path: &str, bytes: &[u8]) -> Option<T> {
        serde_json::from_slice(bytes).map_err(|error| self.fault(path, format_args!("damaged: {error}"))).ok()
    }
}
