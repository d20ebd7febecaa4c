//! Checks an experiment folder against itself: what is missing, altered or stray. It writes nothing.

mod round;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::{Context, Result, anyhow};
use jiff::Timestamp;

use crate::patch::Patch;
use crate::record::{BugId, BugRecord, ContextRecord, EventKind, FORMAT, Review, RoundKey, Rung};
use crate::store::{EventReader, Folder, paths};
use crate::text;

/// An export's list of its files, as `sha256sum` writes it.
pub(super) const CHECKSUMS: &str = "SHA256SUMS";
const FORMAT_1_COLUMNS: usize = 33;
/// The folders in which only patchdeck writes.
const OURS: [&str; 7] =
    [paths::PROMPTS, paths::PATCHES, paths::RECEIPTS, paths::LOGS, paths::BUGS, paths::REVIEWS, paths::EVENTS];

pub struct Audit {
    folder: Folder,
    /// Each starts with the path at fault.
    pub faults: BTreeSet<String>,
    /// What is odd, and yet no fault.
    pub notes: Vec<String>,
    pub receipts: usize,
    pub hashes: usize,
    pub reviews: usize,
    /// The plain files in our folders.
    present: BTreeSet<String>,
    /// Those of them that something accounts for.
    pub(super) accounted: BTreeSet<String>,
    /// The tokens of each plausible patch, and whether they are the developer's.
    plausible: BTreeMap<(BugId, String), bool>,
    rounds: HashSet<RoundKey>,
}

impl Audit {
    /// Files are listed before receipts are read, so that what a live engine adds is not taken for stray.
    pub fn of(folder: &Folder) -> Result<Self> {
        let mut audit = Self {
            folder: folder.clone(),
            faults: BTreeSet::new(),
            notes: Vec::new(),
            receipts: 0,
            hashes: 0,
            reviews: 0,
            present: BTreeSet::new(),
            accounted: BTreeSet::new(),
            plausible: BTreeMap::new(),
            rounds: HashSet::new(),
        };
        let was_live = is_live(folder)?;
        audit.list_files()?;
        let reviews = folder.review_files()?;
        let committed = audit.committed();
        let mut bugs: BTreeSet<BugId> = folder.bugs_with_receipts()?.into_iter().collect();
        bugs.extend(
            folder.list(paths::BUGS)?.into_iter().map(BugId::new).filter(|bug| folder.path(&paths::bug(bug)).exists()),
        );
        audit.check_plan(!bugs.is_empty());
        for bug in &bugs {
            audit.check_bug(bug)?;
        }
        for key in committed.iter().filter(|key| !audit.rounds.contains(key)).cloned().collect::<Vec<_>>() {
            audit.fault(&paths::receipt(&key), "missing, though an engine committed it");
        }
        let is_live = was_live || is_live(folder)?;
        reviews.iter().for_each(|path| audit.check_review(path, is_live));
        audit.check_checksums()?;
        audit.check_strays();
        if is_live {
            audit.notes.push(format!("an engine is at work, so {} was not checked", paths::RESULTS));
        } else {
            audit.check_results()?;
        }
        Ok(audit)
    }

    fn fault(&mut self, path: &str, problem: impl std::fmt::Display) {
        self.faults.insert(format!("{path}: {problem}"));
    }

    fn list_files(&mut self) -> Result<()> {
        for top in OURS.map(|top| self.folder.path(top)).iter().filter(|top| top.exists()) {
            for entry in walkdir::WalkDir::new(top) {
                let entry = entry?;
                let path = entry.path().strip_prefix(self.folder.root())?.to_string_lossy().into_owned();
                if entry.file_type().is_file() {
                    self.present.insert(path);
                } else if !entry.file_type().is_dir() && entry.depth() > 0 {
                    self.fault(&path, "not a plain file");
                }
            }
        }
        Ok(())
    }

    /// Accounts for a file that must exist.
    fn require(&mut self, path: &str) -> bool {
        let is_inside = path.split('/').all(|name| !matches!(name, "" | "." | ".."));
        let exists = is_inside && self.folder.path(path).is_file();
        if exists {
            self.accounted.insert(path.to_owned());
        } else {
            self.fault(path, "missing");
        }
        exists
    }

    fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        let read = self.require(path).then(|| self.folder.read(path))?;
        read.map_err(|error| self.fault(path, error.root_cause())).ok()?
    }

    fn read_json<T: serde::de::DeserializeOwned>(&mut self, path: &str) -> Option<T> {
        let bytes = self.read(path)?;
        self.parse(path, &bytes)
    }

    fn parse<T: serde::de::DeserializeOwned>(&mut self, path: &str, bytes: &[u8]) -> Option<T> {
        serde_json::from_slice(bytes).map_err(|error| self.fault(path, format_args!("damaged: {error}"))).ok()
    }

    /// A stored diff, laid over the stored originals.
    fn replay(&mut self, bug: &BugId, path: &str, diff: &[u8]) -> Option<Patch> {
        let patch = Patch::from_canonical(diff, |file| self.folder.read(&paths::original(bug, file)).ok()?);
        let originals = paths::original(bug, "");
        patch.map_err(|error| self.fault(path, format_args!("does not fit the files in {originals}: {error:#}"))).ok()
    }

    fn committed(&mut self) -> Vec<RoundKey> {
        let logs = self.present.iter().filter(|path| path.starts_with(paths::EVENTS) && path.ends_with(".jsonl"));
        self.accounted.extend(logs.cloned());
        let events = EventReader::default().read_new(&self.folder);
        let events = events.map_err(|error| self.fault(paths::EVENTS, format_args!("{error:#}"))).unwrap_or_default();
        let key = |kind| if let EventKind::Committed { key } = kind { Some(key) } else { None };
        events.into_iter().filter_map(|event| key(event.kind)).collect()
    }

    fn check_plan(&mut self, has_begun: bool) {
        let plan: Option<crate::config::Plan> = has_begun.then(|| self.read_json(paths::PLAN)).flatten();
        if let Some(plan) = plan.filter(|plan| plan.format > FORMAT) {
            self.fault(paths::PLAN, format_args!("has format {}: upgrade patchdeck to read it", plan.format));
        }
    }

    fn check_bug(&mut self, bug: &BugId) -> Result<()> {
        let record: Option<BugRecord> = self.read_json(&paths::bug(bug));
        record.iter().for_each(|record| self.check_controls(bug, record));
        if self.present.contains(&paths::context(bug)) {
            self.read_json::<ContextRecord>(&paths::context(bug));
        }
        // Originals, and the logs of controls, outlive the run that wrote them.
        for prefix in [paths::original(bug, ""), format!("{}/{bug}/control.", paths::LOGS)] {
            let under = self.present.range(prefix.clone()..).take_while(|path| path.starts_with(&prefix));
            self.accounted.extend(under.filter(|path| !is_temporary(path)).cloned());
        }
        let keys = self.folder.rounds(bug)?;
        let mut receipts = BTreeMap::new();
        for key in &keys {
            self.receipts += 1;
            self.rounds.insert(key.clone());
            receipts.extend(self.read_json(&paths::receipt(key)).map(|receipt| (key.clone(), receipt)));
            let earlier = match key.round {
                0 | 1 if key.attempt <= 1 => continue,
                0 | 1 => key.trial().round(key.attempt - 1, 1),
                round => key.trial().round(key.attempt, round - 1),
            };
            if keys.binary_search(&earlier).is_err() {
                self.fault(&paths::receipt(&earlier), format_args!("missing, which leaves a gap before {key}"));
            }
        }
        let fix = record.and_then(|record| record.fix_tokens_hash);
        for (key, receipt) in &receipts {
            self.check_round(key, receipt, &receipts);
            if let Some(hash) = receipt.tokens_hash.as_ref().filter(|_| receipt.plausible) {
                self.plausible.insert((bug.clone(), hash.clone()), fix.as_ref() == Some(hash));
            }
        }
        Ok(())
    }

    fn check_controls(&mut self, bug: &BugId, record: &BugRecord) {
        let logs = record.controls.iter().flat_map(|control| &control.rungs).filter_map(|rung| rung.log_file.clone());
        let patches = record.controls.iter().filter_map(|control| control.patch_file.clone());
        for path in logs.chain(patches).chain(record.trigger_files.iter().map(|file| paths::original(bug, file))) {
            self.require(&path);
        }
        // Where the controls stopped early, they name neither diff.
        self.accounted
            .extend([paths::broken(bug), paths::fix(bug)].into_iter().filter(|path| self.present.contains(path)));
        let (Some(hash), path) = (&record.fix_tokens_hash, paths::fix(bug)) else { return };
        if let Some(fix) = self.read(&path).and_then(|diff| self.replay(bug, &path, &diff)) {
            self.hashes += 1;
            if fix.tokens_hash() != *hash {
                self.fault(&path, "altered, or an original is: they do not give the fix_tokens_hash of bug.json");
            }
        }
    }

    fn check_review(&mut self, path: &str, is_live: bool) {
        let Some(review) = self.read_json::<Review>(path) else { return };
        self.reviews += 1;
        if paths::review(&review) != path {
            self.fault(path, "altered: its reviewer, patch or time is not the one in its name");
        }
        match self.plausible.get(&(review.bug_id, review.tokens_hash)) {
            // An engine writes its verdict just before the receipt.
            None if is_live && review.automatic => {}
            None => self.fault(path, "stray: no plausible patch has these tokens"),
            Some(false) if review.automatic => self.fault(path, "automatic, but the patch is not the developer's fix"),
            Some(_) => {}
        }
    }

    /// Only of the files that are written once: the others change when a package is worked on.
    fn check_checksums(&mut self) -> Result<()> {
        let sums = self.folder.read(CHECKSUMS)?.unwrap_or_default();
        for (hash, path) in text::decode(&sums).lines().filter_map(|line| line.split_once("  ")) {
            if path.split('/').next().is_some_and(|top| [paths::RECEIPTS, paths::REVIEWS].contains(&top)) {
                self.read_hashed(path, hash, CHECKSUMS);
            }
        }
        Ok(())
    }

    /// The file's bytes, if they have the hash that `witness` gives.
    fn read_hashed(&mut self, path: &str, hash: &str, witness: &str) -> Option<Vec<u8>> {
        let bytes = self.read(path)?;
        self.hashes += 1;
        let is_intact = text::sha256(&bytes) == hash;
        if !is_intact {
            self.fault(path, format_args!("altered: its hash is not the one in {witness}"));
        }
        is_intact.then_some(bytes)
    }

    fn check_strays(&mut self) {
        let mut unfinished = BTreeSet::new();
        for path in self.present.difference(&self.accounted).cloned().collect::<Vec<_>>() {
            let is_next = |key: &RoundKey| {
                !self.rounds.contains(key)
                    && (key.round <= 1 || self.rounds.contains(&key.trial().round(key.attempt, key.round - 1)))
            };
            match round_of(&path).filter(is_next) {
                Some(key) => drop(unfinished.insert(key)),
                None if is_temporary(&path) => {
                    self.notes.push(format!("{path} is left from a write that was cut short"))
                }
                None => self.fault(&path, "stray: nothing accounts for it"),
            }
        }
        self.notes.extend(unfinished.iter().map(|key| format!("{key} has begun, and has no receipt yet")));
    }

    fn check_results(&mut self) -> Result<()> {
        // Without every receipt and review there is nothing to compare with, and that is on record.
        let Ok(expected) = self.folder.render_results() else { return Ok(()) };
        let found = match self.folder.read(paths::RESULTS)? {
            None if self.receipts == 0 => return Ok(()),
            found => found.context("missing"),
        };
        if let Err(problem) = found.and_then(|found| compare_rows(&found, &expected)) {
            self.fault(paths::RESULTS, format_args!("{problem}. `patchdeck verify --rebuild` writes it again"));
        }
        Ok(())
    }
}

fn is_live(folder: &Folder) -> Result<bool> {
    Ok(folder.heartbeats()?.iter().any(|heartbeat| heartbeat.is_alive(Timestamp::now())))
}

fn is_temporary(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with(".tmp"))
}

/// The round that writes this file before its receipt.
fn round_of(path: &str) -> Option<RoundKey> {
    let [_, bug, name] = path.split('/').collect::<Vec<_>>()[..] else { return None };
    let bug = BugId::new(bug);
    let mut keys = name.rmatch_indices('.').take(2).filter_map(|(dot, _)| RoundKey::from_stem(&bug, &name[..dot]));
    keys.find(|key| {
        let logs = Rung::ALL.map(|rung| paths::log(&bug, &key.stem(), rung));
        [paths::prompt(key), paths::reply(key), paths::patch(key)].iter().chain(&logs).any(|own| own == path)
    })
}

/// Columns that a later version adds are not missed in an earlier one's file.
fn compare_rows(found: &[u8], expected: &[u8]) -> Result<()> {
    let (mut found, mut expected) = (csv::Reader::from_reader(found), csv::Reader::from_reader(expected));
    let columns = expected.headers()?.clone();
    let own = found.headers()?.len();
    if own < FORMAT_1_COLUMNS || !found.headers()?.iter().eq(columns.iter().take(own)) {
        return Err(anyhow!("its columns are not patchdeck's"));
    }
    let mut found = found.into_records();
    for (row, wanted) in (2..).zip(expected.into_records()) {
        let (wanted, have) = (wanted?, found.next().with_context(|| format!("lacks row {row}"))??);
        if let Some(at) = have.iter().zip(&wanted).position(|(have, wanted)| have != wanted) {
            return Err(anyhow!("{} in row {row} differs from the receipts and reviews", &columns[at]));
        }
    }
    found.next().map_or(Ok(()), |_| Err(anyhow!("has more rows than there are receipts")))
}
