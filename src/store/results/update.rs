//! Writes `results.csv`. Only the rows of bugs with new receipts or reviews are made; the others
//! are copied from the file as it was.

use std::collections::HashMap;
use std::fs::{File, Permissions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::SystemTime;

use anyhow::{Context, Result};
use tempfile::NamedTempFile;

use super::index::{Block, Index, Inputs, Stamp};
use super::rows::{results_header, results_rows};
use crate::record::{BugId, Review};
use crate::review::Reviews;
use crate::store::{Folder, map_in_parallel, paths};

/// The rows of one bug, on their way into the new file.
enum Rows {
    /// Where they lie in the old file.
    Kept(Range<u64>),
    Made(Vec<u8>),
}

impl Folder {
    /// What `results.csv` should hold now.
    pub fn render_results(&self) -> Result<Vec<u8>> {
        let blocks = map_in_parallel(&self.results_inputs()?, |(bug, inputs)| self.make_rows(bug, inputs));
        let mut table = results_header();
        for block in blocks {
            table.extend(block?);
        }
        Ok(table)
    }

    /// Brings `results.csv` up to date.
    pub fn rebuild_results(&self) -> Result<()> {
        let _lock = self.lock("results")?;
        let old = File::open(self.path(paths::RESULTS)).ok();
        let index = old.as_ref().and_then(|old| Index::load(self, &old.metadata().ok()?));
        self.write_results(old.zip(index))
    }

    /// Writes `results.csv` from the receipts and reviews alone, trusting nothing that it holds.
    pub fn rewrite_results(&self) -> Result<()> {
        let _lock = self.lock("results")?;
        self.write_results(None)
    }

    /// The reviews of one bug, found without reading the others.
    pub fn reviews_of(&self, bug: &BugId) -> Result<Reviews> {
        self.read_reviews(&self.review_files_by_bug()?.remove(bug).unwrap_or_default())
    }

    fn write_results(&self, old: Option<(File, Index)>) -> Result<()> {
        let (old_file, old_index) = old.unzip();
        let bugs = self.results_inputs()?;
        let rows_of = |(bug, inputs): &(BugId, Inputs)| {
            let kept = old_index.as_ref().and_then(|index| index.current_rows(bug, inputs));
            kept.map_or_else(|| self.make_rows(bug, inputs).map(Rows::Made), |bytes| Ok(Rows::Kept(bytes)))
        };
        let rows = map_in_parallel(&bugs, rows_of).into_iter().collect::<Result<Vec<_>>>()?;

        let path = self.path(paths::RESULTS);
        let file = write_file(&path, &rows, old_file).with_context(|| format!("cannot write {}", path.display()))?;

        let mut blocks = HashMap::new();
        let mut start = results_header().len() as u64;
        for ((bug, inputs), rows) in bugs.into_iter().zip(&rows) {
            let end = start + rows.length();
            blocks.insert(bug, Block { bytes: start..end, inputs });
            start = end;
        }
        Index::new(&file.metadata()?, blocks).save(self)
    }

    /// Each bug that has receipts, in order. This comes before any receipt is read, so that one
    /// which arrives meanwhile shows as a change the next time.
    fn results_inputs(&self) -> Result<Vec<(BugId, Inputs)>> {
        let now = SystemTime::now();
        let mut reviews = self.review_files_by_bug()?;
        let mut bugs = Vec::new();
        for name in self.list(paths::RECEIPTS)? {
            let metadata = self.path(paths::RECEIPTS).join(&name).metadata();
            if let Some(metadata) = metadata.ok().filter(|metadata| metadata.is_dir()) {
                let bug = BugId::new(name);
                let reviews = reviews.remove(&bug).unwrap_or_default();
                bugs.push((bug, Inputs { receipts: Stamp::if_settled(&metadata, now), reviews }));
            }
        }
        bugs.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(bugs)
    }

    fn make_rows(&self, bug: &BugId, inputs: &Inputs) -> Result<Vec<u8>> {
        results_rows(self.receipts(bug)?, &self.read_reviews(&inputs.reviews)?)
    }

    fn read_reviews(&self, files: &[String]) -> Result<Reviews> {
        files.iter().filter_map(|path| self.read_json::<Review>(path).transpose()).collect()
    }

    fn review_files_by_bug(&self) -> Result<HashMap<BugId, Vec<String>>> {
        let mut by_bug: HashMap<_, Vec<_>> = HashMap::new();
        for path in self.review_files()? {
            let bug = match bug_in_name(&path) {
                Some(bug) => Some(bug),
                None => self.read_json::<Review>(&path)?.map(|review| review.bug_id),
            };
            if let Some(bug) = bug {
                by_bug.entry(bug).or_default().push(path);
            }
        }
        Ok(by_bug)
    }
}

impl Rows {
    fn length(&self) -> u64 {
        match self {
            Self::Kept(bytes) => bytes.end - bytes.start,
            Self::Made(bytes) => bytes.len() as u64,
        }
    }
}

/// The bug in a path that [`paths::review`] made; `None` for a file that someone has renamed.
fn bug_in_name(path: &str) -> Option<BugId> {
    let (_, name) = path.strip_suffix(".json")?.rsplit_once('/')?;
    let (rest, time) = name.rsplit_once('.')?;
    let (bug, _hash) = rest.rsplit_once('.')?;
    time.parse::<i128>().is_ok().then(|| BugId::new(bug))
}

/// Replaces the file atomically. It is not synced, since it can be made again.
fn write_file(path: &Path, rows: &[Rows], old: Option<File>) -> io::Result<File> {
    let dir = path.parent().unwrap_or(Path::new("."));
    let mut new =
        tempfile::Builder::new().prefix(".tmp").permissions(Permissions::from_mode(0o666)).tempfile_in(dir)?;
    new.write_all(&results_header())?;

    let are_adjacent = |a: &Rows, b: &Rows| matches!((a, b), (Rows::Kept(a), Rows::Kept(b)) if a.end == b.start);
    for run in rows.chunk_by(are_adjacent) {
        match &run[0] {
            Rows::Made(bytes) => new.write_all(bytes)?,
            Rows::Kept(first) => {
                let mut old = old.as_ref().ok_or(io::ErrorKind::NotFound)?;
                let length = run.iter().map(Rows::length).sum();
                old.seek(SeekFrom::Start(first.start))?;
                if io::copy(&mut old.take(length), new.as_file_mut())? < length {
                    return Err(io::ErrorKind::UnexpectedEof.into());
                }
            }
        }
    }
    swap_into_place(new, path)
}

/// ext4 flushes a file that is renamed over another, which takes longer than all the rest. It does
/// not flush two files that swap their names.
fn swap_into_place(new: NamedTempFile, path: &Path) -> io::Result<File> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    match renameat_with(CWD, new.path(), CWD, path, RenameFlags::EXCHANGE) {
        // The temporary name now holds the old file, which goes with it.
        Ok(()) => Ok(new.into_file()),
        // There is no old file, or the file system cannot swap.
        Err(_) => Ok(new.persist(path)?),
    }
}
