//! Checks all that belongs to one bug: its record, its controls and its receipts.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::inspector::{Findings, Inspector};
use super::replay::Replayer;
use super::round;
use super::strays::is_temporary;
use crate::disguise::Disguise;
use crate::record::{BugId, BugRecord, ContextRecord, FORMAT, Receipt, RoundKey};
use crate::review::Reviews;
use crate::store::{self, paths};

pub struct BugAudit {
    pub findings: Findings,
    /// The rounds that have a receipt, sound or not.
    pub rounds: Vec<RoundKey>,
    pub tokens: PatchTokens,
    /// What `results.csv` should hold of it; `None` where a receipt cannot be read.
    pub results: Option<Vec<u8>>,
}

/// The `tokens_hash` of the patches that a review may name.
pub struct PatchTokens {
    pub plausible: HashSet<String>,
    pub fix: Option<String>,
}

pub fn check(mut inspector: Inspector, bug: &BugId, reviews: &Reviews) -> Result<BugAudit> {
    let mut replayer = Replayer::new(bug);
    let record: Option<BugRecord> = inspector.read_json(&paths::bug(bug));
    if let Some(record) = &record {
        check_controls(&mut inspector, bug, record);
        check_fix(&mut inspector, &mut replayer, bug, record);
    }
    if inspector.present.contains(&paths::context(bug)) {
        inspector.read_json::<ContextRecord>(&paths::context(bug));
    }
    if inspector.present.contains(&paths::disguise(bug)) {
        inspector.read_json::<Disguise>(&paths::disguise(bug));
    }

    // Originals, and the logs of controls, outlive the run that wrote them.
    inspector.allow(&paths::original(bug, ""), |path| !is_temporary(path));
    inspector.allow(&format!("{}/{bug}/control.", paths::LOGS), |path| !is_temporary(path));

    let rounds = inspector.folder.rounds(bug)?;
    check_for_gaps(&mut inspector, &rounds);
    let read = |key: &RoundKey| Some((key.clone(), inspector.read_json(&paths::receipt(key))?));
    let receipts: BTreeMap<RoundKey, Receipt> = rounds.iter().filter_map(read).collect();
    if receipts.values().any(|receipt| receipt.disguised) {
        inspector.require(&paths::disguise(bug));
    }
    for (key, receipt) in &receipts {
        round::check(&mut inspector, &mut replayer, key, receipt, &receipts);
    }

    let plausible = receipts.values().filter(|receipt| receipt.plausible);
    let tokens = PatchTokens {
        plausible: plausible.filter_map(|receipt| receipt.tokens_hash.clone()).collect(),
        fix: record.and_then(|record| record.fix_tokens_hash),
    };
    let is_readable = |key| receipts.get(key).is_some_and(|receipt| receipt.format <= FORMAT && receipt.key() == *key);
    let has_all = rounds.iter().all(is_readable);
    let results = has_all.then(|| store::results_rows(receipts.into_values(), reviews)).transpose()?;
    Ok(BugAudit { findings: inspector.findings, rounds, tokens, results })
}

fn check_controls(inspector: &mut Inspector, bug: &BugId, record: &BugRecord) {
    for control in &record.controls {
        let logs = control.rungs.iter().filter_map(|rung| rung.log_file.as_ref());
        for path in logs.chain(&control.patch_file) {
            inspector.require(path);
        }
    }
    for file in &record.trigger_files {
        inspector.require(&paths::original(bug, file));
    }
    // Where the controls stopped early, they name neither diff.
    for diff in [paths::broken(bug), paths::fix(bug)] {
        inspector.allow(&diff, |path| path == diff);
    }
}

fn check_fix(inspector: &mut Inspector, replayer: &mut Replayer, bug: &BugId, record: &BugRecord) {
    let Some(hash) = &record.fix_tokens_hash else { return };
    let path = paths::fix(bug);
    let Some(diff) = inspector.read(&path) else { return };
    let Some(fix) = replayer.replay(inspector, &path, &diff) else { return };

    inspector.findings.hashes += 1;
    if fix.tokens_hash != *hash {
        inspector.fault(&path, "altered, or an original is: they do not give the fix_tokens_hash of bug.json");
    }
}

/// `rounds` is sorted.
fn check_for_gaps(inspector: &mut Inspector, rounds: &[RoundKey]) {
    for key in rounds {
        let earlier = match key.round {
            0 | 1 if key.attempt <= 1 => continue,
            0 | 1 => key.trial().round(key.attempt - 1, 1),
            round => key.trial().round(key.attempt, round - 1),
        };
        if rounds.binary_search(&earlier).is_err() {
            inspector.fault(&paths::receipt(&earlier), format_args!("missing, which leaves a gap before {key}"));
        }
    }
}
