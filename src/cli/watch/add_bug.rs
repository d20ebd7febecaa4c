//! Adding a bug to `manifest.csv`, in whatever shape its owner saved it.

use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result, bail};
use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};

use crate::config::{self, Catalog, MANIFEST_FILE};
use crate::engine::Experiment;
use crate::record::BugId;
use crate::store::Folder;

/// How many columns may stand before the bug's.
const MOST_LEADING_COLUMNS: usize = 8;

/// A bug that is in the manifest already is left as it is.
pub fn add_bug(folder: &Folder, name: &str) -> Result<BugId> {
    let _lock = folder.lock("manifest")?;
    let (plan, catalog) = Experiment::resolve(folder)?;
    let bug = config::find_bug(name, &catalog)?;
    if !plan.bugs.contains(&bug) {
        let path = folder.path(MANIFEST_FILE);
        let row = row_for(&fs::read(&path)?, &plan.bugs, &bug, &catalog)?;
        let mut file =
            File::options().append(true).open(&path).with_context(|| format!("cannot write {MANIFEST_FILE}"))?;
        file.write_all(&row)?;
    }
    Ok(bug)
}

/// The bytes to append. The manifest's own reader decides: they are the first that it reads as just one more bug.
fn row_for(manifest: &[u8], bugs: &[BugId], bug: &BugId, catalog: &Catalog) -> Result<Vec<u8>> {
    let line_end = if manifest.contains(&b'\r') { "\r\n" } else { "\n" };
    let is_open = !manifest.ends_with(&encode("\n", manifest)) && !manifest.ends_with(&encode("\r", manifest));
    let start = if is_open { line_end } else { "" };

    let scratch = tempfile::tempdir()?;
    for row in spellings(bug) {
        let row = encode(&format!("{start}{row}{line_end}"), manifest);
        fs::write(scratch.path().join(MANIFEST_FILE), [manifest, &row].concat())?;
        if config::manifest(scratch.path(), catalog).is_ok_and(|read| read.split_last() == Some((bug, bugs))) {
            return Ok(row);
        }
    }
    bail!("no row for {bug} fits the columns of {MANIFEST_FILE}; add it there with an editor")
}

/// In one column or in two, after ever more empty cells.
fn spellings(bug: &BugId) -> Vec<String> {
    let mut rows = Vec::new();
    for leading in 0..=MOST_LEADING_COLUMNS {
        for delimiter in [",", ";", "\t", "|"] {
            let empty = delimiter.repeat(leading);
            rows.push(format!("{empty}{bug}"));
            rows.extend(bug.number().map(|number| format!("{empty}{}{delimiter}{number}", bug.project())));
        }
    }
    rows
}

/// In the manifest's encoding.
fn encode(text: &str, manifest: &[u8]) -> Vec<u8> {
    match Encoding::for_bom(manifest) {
        Some((encoding, _)) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Some((encoding, _)) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(manifest: &[u8]) -> Vec<u8> {
        let bugs = ["Lang-1", "Cli-5"].map(BugId::new);
        row_for(manifest, &bugs[..1], &bugs[1], &Catalog { active: bugs.to_vec(), ..Catalog::default() }).unwrap()
    }

    #[test]
    fn the_new_row_takes_the_manifests_shape() {
        for (manifest, expected) in [
            ("bug_id\nLang-1\n", "Cli-5\n"),
            ("bug_id,note\nLang-1,easy", "\nCli-5\n"),
            ("\u{feff}project;bug_id\r\nLang;1\r\n", "Cli;5\r\n"),
            ("who\tbug_id\nme\tLang-1\n", "\tCli-5\n"),
        ] {
            assert_eq!(String::from_utf8(row(manifest.as_bytes())).unwrap(), expected);
        }
        let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
        assert_eq!(row(&utf16("\u{feff}bug_id\r\nLang-1\r\n")), utf16("Cli-5\r\n"));
    }
}
