//! The audit of a whole folder: each bug on its own, and then what lies across the bugs.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::bug::{self, PatchTokens};
use super::inspector::{Depth, Findings, Inspector};
use super::{refutations, results, strays};
use crate::config::Plan;
use crate::record::{BugId, EventKind, FORMAT, Review, RoundKey};
use crate::review::Reviews;
use crate::store::{EventReader, Folder, map_in_parallel, paths};
use crate::text;

/// An export's list of its files, as `sha256sum` writes it.
pub const CHECKSUMS: &str = "SHA256SUMS";
/// The folders in which only patchdeck writes.
const OWN_FOLDERS: [&str; 8] = [
    paths::PROMPTS,
    paths::PATCHES,
    paths::RECEIPTS,
    paths::LOGS,
    paths::BUGS,
    paths::REVIEWS,
    paths::COUNTEREXAMPLES,
    paths::EVENTS,
];

pub struct Audit {
    /// Each starts with the path at fault.
    pub faults: BTreeSet<String>,
    /// What is odd, and yet no fault.
    pub notes: Vec<String>,
    pub receipts: usize,
    pub hashes: usize,
    pub reviews: usize,
    /// The files that something accounts for, some of them more than once.
    pub accounted: Vec<String>,
}

/// What the audits of the bugs add up to.
#[derive(Default)]
struct Bugs {
    rounds: HashSet<RoundKey>,
    tokens: HashMap<BugId, PatchTokens>,
    /// Each bug's rows of `results.csv`, in order.
    results: Vec<Option<Vec<u8>>>,
}

impl Audit {
    pub fn of(folder: &Folder) -> Result<Self> {
        Self::with(folder, Depth::Contents)
    }

    /// Files are listed before receipts are read, so that what a live engine adds is not taken for stray.
    pub fn with(folder: &Folder, depth: Depth) -> Result<Self> {
        let was_live = has_live_engine(folder)?;
        let (present, irregular) = list_files(folder)?;
        let mut inspector = Inspector::new(folder, &present, depth);
        for path in irregular {
            inspector.fault(&path, "not a plain file");
        }
        let review_files = folder.review_files()?;
        let refutation_files = folder.refutation_files()?;
        let committed = committed_rounds(&mut inspector);

        let read = |path: &String| Some((path.clone(), inspector.read_json::<Review>(path)?));
        let reviews: Vec<(String, Review)> = review_files.iter().filter_map(read).collect();

        let bugs = check_bugs(&mut inspector, &reviews.iter().map(|(_, review)| review.clone()).collect())?;
        for key in committed.iter().filter(|key| !bugs.rounds.contains(key)) {
            inspector.fault(&paths::receipt(key), "missing, though an engine committed it");
        }

        let is_live = was_live || has_live_engine(folder)?;
        for (path, review) in &reviews {
            // An engine writes its verdict just before the receipt.
            let awaits_receipt = is_live && review.automatic && !bugs.is_plausible(&review.bug_id, &review.tokens_hash);
            if !awaits_receipt {
                check_review(&mut inspector, path, review, &bugs);
            }
        }

        refutations::check(&mut inspector, &refutation_files, |bug, hash| bugs.is_plausible(bug, hash));
        check_checksums(&mut inspector)?;
        let mut notes = strays::check(&mut inspector, &bugs.rounds);
        // Without every receipt and review there is nothing to compare with, and that is on record.
        let expected_rows =
            bugs.results.into_iter().collect::<Option<Vec<_>>>().filter(|_| reviews.len() == review_files.len());
        if is_live {
            notes.push(format!("an engine is at work, so {} was not checked", paths::RESULTS));
        } else if let Some(rows) = expected_rows {
            results::check(&mut inspector, &rows.concat())?;
        }

        let Findings { faults, accounted, hashes } = inspector.findings;
        Ok(Self { faults, notes, receipts: bugs.rounds.len(), hashes, reviews: reviews.len(), accounted })
    }
}

impl Bugs {
    fn is_plausible(&self, bug: &BugId, tokens_hash: &str) -> bool {
        self.tokens.get(bug).is_some_and(|tokens| tokens.plausible.contains(tokens_hash))
    }

    fn is_the_fix(&self, review: &Review) -> bool {
        self.tokens.get(&review.bug_id).is_some_and(|tokens| tokens.fix.as_ref() == Some(&review.tokens_hash))
    }
}

fn has_live_engine(folder: &Folder) -> Result<bool> {
    Ok(folder.heartbeats()?.iter().any(|heartbeat| heartbeat.is_alive(Timestamp::now())))
}

/// The plain files in patchdeck's own folders, and what is neither such a file nor a folder.
fn list_files(folder: &Folder) -> Result<(BTreeSet<String>, Vec<String>)> {
    let list = |top: &&str| -> Result<Vec<(String, bool)>> {
        let top = folder.path(top);
        if !top.exists() {
            return Ok(Vec::new());
        }
        let mut found = Vec::new();
        for entry in walkdir::WalkDir::new(top) {
            let entry = entry?;
            let is_file = entry.file_type().is_file();
            if is_file || (entry.depth() > 0 && !entry.file_type().is_dir()) {
                found.push((entry.path().strip_prefix(folder.root())?.to_string_lossy().into_owned(), is_file));
            }
        }
        Ok(found)
    };

    let mut plain = Vec::new();
    let mut irregular = Vec::new();
    for listing in map_in_parallel(&OWN_FOLDERS, list) {
        for (path, is_file) in listing? {
            if is_file { plain.push(path) } else { irregular.push(path) }
        }
    }
    Ok((plain.into_iter().collect(), irregular))
}

/// The rounds that the event logs say have a receipt.
fn committed_rounds(inspector: &mut Inspector) -> Vec<RoundKey> {
    inspector.allow(paths::EVENTS, |path| path.ends_with(".jsonl"));
    let events = EventReader::default().read_new(inspector.folder).unwrap_or_else(|error| {
        inspector.fault(paths::EVENTS, format_args!("{error:#}"));
        Vec::new()
    });
    let committed = |kind| if let EventKind::Committed { key } = kind { Some(key) } else { None };
    events.into_iter().filter_map(|event| committed(event.kind)).collect()
}

fn check_bugs(inspector: &mut Inspector, reviews: &Reviews) -> Result<Bugs> {
    let folder = inspector.folder;
    let prepared = folder.list(paths::BUGS)?.into_iter().map(BugId::new);
    let mut ids: BTreeSet<BugId> = prepared.filter(|bug| folder.path(&paths::bug(bug)).exists()).collect();
    ids.extend(folder.bugs_with_receipts()?);
    let ids = Vec::from_iter(ids);
    if !ids.is_empty() {
        check_plan(inspector);
    }

    let audits = map_in_parallel(&ids, |id| bug::check(inspector.for_part(), id, reviews));
    let mut bugs = Bugs::default();
    for (id, audit) in ids.into_iter().zip(audits) {
        let audit = audit?;
        inspector.findings.merge(audit.findings);
        bugs.rounds.extend(audit.rounds);
        bugs.tokens.insert(id, audit.tokens);
        bugs.results.push(audit.results);
    }
    Ok(bugs)
}

fn check_plan(inspector: &mut Inspector) {
    if let Some(plan) = inspector.read_json::<Plan>(paths::PLAN).filter(|plan| plan.format > FORMAT) {
        inspector.fault(paths::PLAN, format_args!("has format {}: upgrade patchdeck to read it", plan.format));
    }
}

fn check_review(inspector: &mut Inspector, path: &str, review: &Review, bugs: &Bugs) {
    if paths::review(review) != path {
        inspector.fault(path, "altered: its reviewer, patch or time is not the one in its name");
    }
    if !bugs.is_plausible(&review.bug_id, &review.tokens_hash) {
        inspector.fault(path, "stray: no plausible patch has these tokens");
    } else if review.automatic && !bugs.is_the_fix(review) {
        inspector.fault(path, "automatic, but the patch is not the developer's fix");
    }
}

/// Only of the files that are written once: the others change when a package is worked on.
fn check_checksums(inspector: &mut Inspector) -> Result<()> {
    let sums = inspector.folder.read(CHECKSUMS)?.unwrap_or_default();
    let sums = text::decode(&sums);
    let is_written_once =
        |path: &str| path.split('/').next().is_some_and(|top| [paths::RECEIPTS, paths::REVIEWS].contains(&top));
    let listed = sums.lines().filter_map(|line| line.split_once("  ")).filter(|(_, path)| is_written_once(path));

    let check = |(hash, path): &(&str, &str)| {
        let mut part = inspector.for_part();
        part.read_hashed(path, hash, CHECKSUMS);
        part.findings
    };
    for findings in map_in_parallel(&Vec::from_iter(listed), check) {
        inspector.findings.merge(findings);
    }
    Ok(())
}
