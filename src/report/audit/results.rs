//! Checks `results.csv` against the receipts and reviews.

use anyhow::{Context, Result, bail, ensure};

use super::inspector::Inspector;
use crate::store::{self, paths};
use crate::text::neutralise;

const FORMAT_1_COLUMNS: usize = 33;

/// `rows` are those that the file should have. With none, it need not exist.
pub fn check(inspector: &mut Inspector, rows: &[u8]) -> Result<()> {
    let expected = [&store::results_header(), rows].concat();
    let found = match inspector.folder.read(paths::RESULTS)? {
        None if rows.is_empty() => return Ok(()),
        Some(found) if found == expected => return Ok(()),
        found => found.context("missing"),
    };
    if let Err(problem) = found.and_then(|found| compare_rows(&found, &expected)) {
        inspector.fault(paths::RESULTS, format_args!("{problem}. `patchdeck verify --rebuild` writes it again"));
    }
    Ok(())
}

/// An earlier version's file may lack the later columns, and may hold a receipt's control characters.
fn compare_rows(found: &[u8], expected: &[u8]) -> Result<()> {
    let mut found = csv::Reader::from_reader(found);
    let mut expected = csv::Reader::from_reader(expected);
    let columns = expected.headers()?.clone();
    let header = found.headers()?;
    let is_ours = header.len() >= FORMAT_1_COLUMNS && header.iter().eq(columns.iter().take(header.len()));
    ensure!(is_ours, "its columns are not patchdeck's");

    let mut found = found.into_records();
    for (number, expected) in (2..).zip(expected.into_records()) {
        let row = found.next().with_context(|| format!("lacks row {number}"))??;
        for ((cell, expected), column) in row.iter().zip(&expected?).zip(&columns) {
            if cell != expected && neutralise(cell) != expected {
                bail!("{column} in row {number} differs from the receipts and reviews");
            }
        }
    }
    ensure!(found.next().is_none(), "has more rows than there are receipts");
    Ok(())
}
