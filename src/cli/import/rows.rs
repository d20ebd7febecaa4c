//! Reads other tools' patches from a JSON Lines file or a folder of diffs. A bad row spoils only itself.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;
use walkdir::WalkDir;

use crate::config::{Catalog, UsageError};
use crate::patch::{self, MAX_PATCH_BYTES};
use crate::record::BugId;

/// Room for the largest patch with its escapes, and for fields that are not ours.
const MAX_ROW_BYTES: usize = 8 * MAX_PATCH_BYTES;
const EXTENSIONS: [&str; 3] = ["diff", "patch", "txt"];

/// A patch as it was given: nothing about it is checked yet.
pub struct Row {
    pub bug: String,
    pub tool: Option<String>,
    pub patch: Vec<u8>,
}

/// Where a row is, such as `line 7`, and the row or what is wrong with it.
pub type Entry = (String, Result<Row, String>);

pub fn read(path: &Path, catalog: &Catalog) -> Result<Vec<Entry>> {
    let entries = if path.is_dir() { read_folder(path, catalog) } else { read_lines(path) };
    let entries = entries.map_err(|error| UsageError(format!("cannot read {}: {error}", path.display())))?;
    if entries.is_empty() {
        bail!(UsageError(format!(
            "{} has no patches. Give JSON Lines with `bug_id`, `tool` and `patch`, \
             or a folder of .diff, .patch or .txt files",
            path.display()
        )));
    }
    Ok(entries)
}

fn read_lines(path: &Path) -> io::Result<Vec<Entry>> {
    let mut file = BufReader::new(File::open(path)?);
    let mut entries = Vec::new();
    for number in 1.. {
        let mut line = Vec::new();
        if file.by_ref().take(MAX_ROW_BYTES as u64).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let text = line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&line).trim_ascii();
        if entries.is_empty() && [&b"["[..], b"diff ", b"--- "].iter().any(|start| text.starts_with(start)) {
            return Err(io::Error::other(
                "it is not JSON Lines. Give one object a line (`jq -c '.[]'` makes that of an array), \
                 or the folder that holds the diffs",
            ));
        }
        if line.len() == MAX_ROW_BYTES && !line.ends_with(b"\n") {
            file.skip_until(b'\n')?;
            entries.push((format!("line {number}"), Err(format!("it is longer than {} MiB", MAX_ROW_BYTES >> 20))));
        } else if !text.is_empty() {
            entries.push((format!("line {number}"), parse(text)));
        }
    }
    Ok(entries)
}

fn parse(line: &[u8]) -> Result<Row, String> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with `bug_id`, `tool` and `patch`")]
    struct Fields {
        bug_id: String,
        tool: Option<String>,
        patch: String,
    }
    match serde_json::from_slice::<Fields>(line) {
        Ok(Fields { bug_id, tool, patch }) => Ok(Row { bug: bug_id, tool, patch: patch.into_bytes() }),
        Err(error) => Err(error.to_string().replace(" at line 1 column ", " at column ")),
    }
}

fn read_folder(folder: &Path, catalog: &Catalog) -> io::Result<Vec<Entry>> {
    let bugs = BugNames::new(catalog);
    let folder = folder.canonicalize()?;
    let own_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    let name = |path: &Path| path.strip_prefix(&folder).unwrap_or(path).to_string_lossy().into_owned();
    let mut entries = Vec::new();
    for entry in
        WalkDir::new(&folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_shown)
    {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                entries.push((name(error.path().unwrap_or(&folder)), Err(error.to_string())));
                continue;
            }
        };
        let extension = entry.path().extension().unwrap_or_default();
        if !entry.file_type().is_file() || !EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)) {
            continue;
        }
        let path = name(entry.path());
        let row = bugs.only_one_in(&path, &own_name).and_then(|bug| {
            let mut folders = path.split('/').rev().skip(1).collect::<Vec<_>>().into_iter().rev().chain([&*own_name]);
            let tool = folders.find(|folder| !names_bug(folder, bug)).map(str::to_owned);
            let patch = patch::read_file(entry.path()).map_err(|error| error.to_string())?;
            Ok(Row { bug: bug.to_string(), tool, patch })
        });
        entries.push((path, row));
    }
    Ok(entries)
}

/// Whether a folder is named after the bug, its project or its number, and so not after a tool.
fn names_bug(folder: &str, bug: &BugId) -> bool {
    let (folder, bug) = (words(folder), words(bug.as_str()));
    let holds = |whole: &[String], part: &[String]| part.is_empty() || whole.windows(part.len()).any(|run| run == part);
    holds(&folder, &bug) || holds(&bug, &folder)
}

/// Runs of letters and runs of digits, so that `Lang-7`, `lang_7b`, `Lang7` and `Lang/7` all start alike.
fn words(text: &str) -> Vec<String> {
    let chars: Vec<char> = text.to_lowercase().chars().collect();
    let runs = chars.chunk_by(|a, b| (a.is_alphabetic(), a.is_numeric()) == (b.is_alphabetic(), b.is_numeric()));
    runs.filter(|run| run[0].is_alphanumeric()).map(String::from_iter).collect()
}

struct BugNames<'a>(HashMap<Vec<String>, &'a BugId>);

impl<'a> BugNames<'a> {
    fn new(catalog: &'a Catalog) -> Self {
        Self(catalog.active.iter().chain(&catalog.deprecated).map(|bug| (words(bug.as_str()), bug)).collect())
    }

    fn all_in(&self, path: &str) -> BTreeSet<&'a BugId> {
        let words = words(path);
        let mut found = BTreeSet::new();
        let mut at = 0;
        while at < words.len() {
            let longest = (at + 1..=words.len()).rev().find_map(|end| Some((end, *self.0.get(&words[at..end])?)));
            found.extend(longest.map(|(_, bug)| bug));
            at = longest.map_or(at + 1, |(end, _)| end);
        }
        found
    }

    /// The name of the folder that was given counts only where the path inside it names no bug.
    fn only_one_in(&self, path: &str, folder: &str) -> Result<&'a BugId, String> {
        let mut found = self.all_in(path);
        if found.is_empty() {
            found = self.all_in(&format!("{folder}/{path}"));
        }
        match Vec::from_iter(found)[..] {
            [bug] => Ok(bug),
            [] => Err("its path names none of the subject's bugs".to_owned()),
            [first, second, ..] => Err(format!("its path names both {first} and {second}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_names_its_bug_in_many_ways() {
        let active = ["Lang-7", "Lang-71", "Math-1"].map(BugId::new).to_vec();
        let catalog = Catalog { active, deprecated: Vec::new() };
        let find = |path| BugNames::new(&catalog).only_one_in(path, "Lang").map(BugId::as_str);
        for path in ["Lang-7-1.diff", "T/lang_7b/1.txt", "Lang/patch1-Lang7-T.patch", "T/Lang/7/1.diff", "7.diff"] {
            assert_eq!(find(path), Ok("Lang-7"), "{path}");
        }
        assert_eq!(find("Math-1/Lang-71.diff"), Err("its path names both Lang-71 and Math-1".to_owned()));
        assert!(find("Golang-7.diff").is_err());
    }
}
