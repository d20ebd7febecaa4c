//! Tells apart the files that nothing accounts for: stray, or left by work that is not done.

use std::collections::{BTreeSet, HashSet};

use super::inspector::Inspector;
use super::refutations::is_counterexample;
use crate::record::{BugId, RoundKey, Rung};
use crate::store::paths;

/// `rounds` are those with a receipt. Returns notes on the files that are no fault.
pub fn check(inspector: &mut Inspector, rounds: &HashSet<RoundKey>) -> Vec<String> {
    let accounted: HashSet<&String> = inspector.findings.accounted.iter().collect();
    let others: Vec<&String> = inspector.present.iter().filter(|path| !accounted.contains(path)).collect();
    let is_next = |key: &RoundKey| {
        !rounds.contains(key) && (key.round <= 1 || rounds.contains(&key.trial().round(key.attempt, key.round - 1)))
    };

    let mut notes = Vec::new();
    let mut unfinished = BTreeSet::new();
    for path in others {
        if let Some(key) = round_of(path).filter(is_next) {
            unfinished.insert(key);
        } else if is_counterexample(path) {
            notes.push(format!("{path} is of a search that has no record yet"));
        } else if is_temporary(path) {
            notes.push(format!("{path} is left from a write that was cut short"));
        } else {
            inspector.fault(path, "stray: nothing accounts for it");
        }
    }
    notes.extend(unfinished.iter().map(|key| format!("{key} has begun, and has no receipt yet")));
    notes
}

pub fn is_temporary(path: &str) -> bool {
    path.rsplit('/').next().is_some_and(|name| name.starts_with(".tmp"))
}

/// The round that writes this file before its receipt.
fn round_of(path: &str) -> Option<RoundKey> {
    let [_, bug, name] = path.split('/').collect::<Vec<_>>()[..] else { return None };
    let bug = BugId::new(bug);
    let mut keys = name.rmatch_indices('.').take(2).filter_map(|(dot, _)| RoundKey::from_stem(&bug, &name[..dot]));
    keys.find(|key| {
        let logs = Rung::ALL.map(|rung| paths::log(&bug, &key.stem(), rung));
        [paths::prompt(key), paths::trajectory(key), paths::reply(key), paths::patch(key)]
            .iter()
            .chain(&logs)
            .any(|own| own == path)
    })
}
