//! Copies an experiment's records into its package, with keys and local folders hidden.

use std::collections::HashSet;

use anyhow::{Context, Result};
use serde_json::Value;

use super::package::Package;
use crate::record::EventKind;
use crate::store::{EventReader, Folder, map_in_parallel, paths};
use crate::text;

/// The fields in which a receipt names a file that may have to change, and gives its hash.
const HASHED_FILES: [(&str, &str); 3] =
    [("prompt_file", "prompt_hash"), ("trajectory_file", "trajectory_hash"), ("reply_file", "reply_hash")];

/// `files` are all that the folder's audit accounted for. Returns how many records had to be changed.
pub fn add(package: &Package, from: &Folder, mut files: Vec<String>) -> Result<usize> {
    files.retain(|path| !path.starts_with(paths::EVENTS) && path != paths::PLAN);
    files.sort_unstable();
    files.dedup();

    // Prompts and replies come first, so that a receipt can follow a change in their hashes.
    let (receipts, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| path.starts_with(paths::RECEIPTS));
    let changed = copy_all(package, from, &others, &HashSet::new())?;
    let changed_rounds = changed.iter().filter_map(|path| receipt_that_names(path)).collect();
    let changed_receipts = copy_all(package, from, &receipts, &changed_rounds)?;

    add_events(package, from, &receipts)?;
    Ok(changed.len() + changed_receipts.len())
}

/// Returns the JSON files that were changed on the way. `outdated` are receipts with a hash to correct.
fn copy_all(package: &Package, from: &Folder, files: &[String], outdated: &HashSet<String>) -> Result<Vec<String>> {
    let copy_one = |path: &String| -> Result<bool> {
        let bytes = from.read(path)?.with_context(|| format!("{path} is missing"))?;
        let is_record = path.ends_with(".json") && !path.contains("/originals/");
        if path.starts_with(paths::LOGS) {
            package.write(path, package.redactor.log(&text::decode(&bytes)).as_bytes())?;
        } else if is_record && (outdated.contains(path) || package.redactor.may_change_json(&bytes)) {
            return copy_record(package, path, &bytes);
        } else {
            package.write(path, &bytes)?;
        }
        Ok(false)
    };
    let copy_folder = |files: &&[String]| -> Result<Vec<String>> {
        let mut changed = Vec::new();
        for path in *files {
            if copy_one(path)? {
                changed.push(path.clone());
            }
        }
        Ok(changed)
    };

    // Threads that write into one folder would wait for each other.
    let folders: Vec<&[String]> = files.chunk_by(|a, b| folder_of(a) == folder_of(b)).collect();
    Ok(map_in_parallel(&folders, copy_folder).into_iter().collect::<Result<Vec<_>>>()?.concat())
}

fn folder_of(path: &str) -> Option<&str> {
    path.rsplit_once('/').map(|(folder, _)| folder)
}

/// The receipt of a prompt, a trajectory or a reply.
fn receipt_that_names(path: &str) -> Option<String> {
    let in_prompts = path.strip_prefix(paths::PROMPTS)?;
    let round =
        [".prompt.json", ".trajectory.json", ".reply.json"].iter().find_map(|end| in_prompts.strip_suffix(end))?;
    Some(format!("{}{round}.json", paths::RECEIPTS))
}

/// Whether it had to be changed.
fn copy_record(package: &Package, path: &str, bytes: &[u8]) -> Result<bool> {
    let original: Value = serde_json::from_slice(bytes)?;
    let mut record = original.clone();
    package.redactor.json(&mut record);
    for (file, hash) in HASHED_FILES {
        if let Some(new_hash) = record[file].as_str().and_then(|file| package.hash_of(file)) {
            record[hash] = new_hash.into();
        }
    }

    if record == original {
        package.write(path, bytes)?;
        return Ok(false);
    }
    package.remark(format!("{path} was changed, to hide a key or a local folder."));
    package.write(path, format!("{record:#}\n").as_bytes())?;
    Ok(true)
}

/// One log in place of the engines' own, whose names and calls' names tell the host. `receipts` is sorted.
fn add_events(package: &Package, from: &Folder, receipts: &[String]) -> Result<()> {
    let mut log = Vec::new();
    for mut event in EventReader::default().read_new(from)? {
        match &mut event.kind {
            // A live engine has gone on since the audit.
            EventKind::Committed { key } if receipts.binary_search(&paths::receipt(key)).is_err() => continue,
            EventKind::Halted { message: said, .. } | EventKind::Paused { reason: said } => {
                *said = package.redactor.message(said);
            }
            EventKind::Reserved { call, .. } | EventKind::Spent { call, .. } => *call = text::sha256(&call),
            EventKind::Started { .. } | EventKind::Prepared { .. } | EventKind::Committed { .. } => {}
        }
        serde_json::to_writer(&mut log, &event)?;
        log.push(b'\n');
    }
    package.write(&format!("{}/exported.jsonl", paths::EVENTS), &log)
}
