//! Decides what to import: which rows are sound, and which of those have no receipt yet.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::bug_names::BugNames;
use super::row::{Entry, Label, Row};
use super::summary::print_error;
use super::{folder, json};
use crate::config::{self, BUILT_IN_ARMS, Catalog, Settings, UsageError};
use crate::patch::MAX_PATCH_BYTES;
use crate::record::{BugId, MANUAL_ARM, Origin, Receipt, Reply, is_safe_name};
use crate::store::{Folder, paths};
use crate::text;

pub struct Plan {
    pub by_bug: BTreeMap<BugId, Vec<Import>>,
    /// How many rows there were, bad ones included.
    pub rows: usize,
}

/// A patch that is fit to import.
pub struct Import {
    /// Such as `line 7`.
    pub place: String,
    pub tool: String,
    pub patch: Vec<u8>,
    pub label: Option<Label>,
}

impl Plan {
    /// Reads a file or a folder, and reports each bad row. `tool` overrides the tool of every row.
    pub fn read(path: &Path, tool: Option<&str>, settings: &Settings, catalog: &Catalog) -> Result<Self> {
        if let Some(tool) = tool {
            check_tool(tool, settings).map_err(UsageError)?;
        }

        let entries = read_entries(path, catalog)?;
        let rows = entries.len();
        let mut by_bug: BTreeMap<BugId, Vec<Import>> = BTreeMap::new();
        for Entry { place, row } in entries {
            match row.and_then(|row| accept(row, &place, tool, settings, catalog)) {
                Ok((bug, import)) => by_bug.entry(bug).or_default().push(import),
                Err(why) => print_error(&format!("{place} is left out: {}", text::clip(&why, 400))),
            }
        }
        Ok(Self { by_bug, rows })
    }
}

fn read_entries(path: &Path, catalog: &Catalog) -> Result<Vec<Entry>> {
    let bugs = BugNames::new(catalog);
    let entries = if path.is_dir() { folder::read(path, &bugs) } else { json::read(path, &bugs) };
    let entries = entries.map_err(|error| UsageError(format!("cannot read {}: {error}", path.display())))?;
    if entries.is_empty() {
        bail!(UsageError(format!(
            "{} has no patches. Give JSON Lines with `bug_id`, `tool` and `patch`, SWE-bench predictions, \
             or a folder of diffs or methods in .diff, .patch, .txt or .java files",
            path.display()
        )));
    }
    Ok(entries)
}

fn accept(
    row: Row,
    place: &str,
    tool: Option<&str>,
    settings: &Settings,
    catalog: &Catalog,
) -> Result<(BugId, Import), String> {
    let bug = config::find_bug(&row.bug, catalog).map_err(|error| error.to_string())?;
    let tool = tool.or(row.tool.as_deref()).ok_or("it names no tool. Name one with --tool")?.trim();
    check_tool(tool, settings)?;
    if row.patch.len() > MAX_PATCH_BYTES {
        return Err(format!("its patch is larger than the limit of {} MiB", MAX_PATCH_BYTES >> 20));
    }
    Ok((bug, Import { place: place.to_owned(), tool: tool.to_owned(), patch: row.patch, label: row.label }))
}

/// A tool under an arm's name would take that arm's samples.
fn check_tool(tool: &str, settings: &Settings) -> Result<(), String> {
    let own_arms = settings.arms.iter().chain(settings.arm.keys()).map(String::as_str);
    if !is_safe_name(tool) {
        Err(format!("a tool cannot be named {tool:?}. Use at most 64 letters, digits and `_ - . +`"))
    } else if own_arms.chain(BUILT_IN_ARMS).chain([MANUAL_ARM]).any(|arm| arm.eq_ignore_ascii_case(tool)) {
        Err(format!("`{tool}` is the name of an arm. Give the tool another"))
    } else {
        Ok(())
    }
}

/// The imports that have no receipt yet.
pub fn pending<'a>(folder: &Folder, bug: &BugId, imports: &'a [Import]) -> Result<Vec<&'a Import>> {
    let receipts = receipts_of(folder, bug, imports)?;
    Ok(imports.iter().zip(receipts).filter(|(_, receipt)| receipt.is_none()).map(|(import, _)| import).collect())
}

/// The receipt of each import, if it has one. A patch that a tool gave twice gets two, and no more.
pub fn receipts_of(folder: &Folder, bug: &BugId, imports: &[Import]) -> Result<Vec<Option<Receipt>>> {
    let identity = |tool: &str, patch: &str| (tool.to_owned(), text::sha256(patch.trim_start_matches('\u{feff}')));

    let mut stored: HashMap<_, Vec<Receipt>> = HashMap::new();
    for receipt in folder.receipts(bug)?.into_iter().filter(|receipt| receipt.origin == Origin::Imported) {
        let path = paths::reply(&receipt.key());
        let reply: Reply = folder.read_json(&path)?.with_context(|| format!("{path} is missing"))?;
        stored.entry(identity(&receipt.arm, &reply.text)).or_default().push(receipt);
    }

    let take = |import: &Import| stored.get_mut(&identity(&import.tool, &text::decode(&import.patch)))?.pop();
    Ok(imports.iter().map(take).collect())
}
