//! What an import tells the user: its complaints as they arise, and its counts at the end.

use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;

use crate::record::{ApplyStatus, Receipt};
use crate::text;

#[derive(Clone, Copy, Default)]
pub struct Tally {
    imported: usize,
    applied: usize,
    plausible: usize,
    /// Patches that an earlier import gave a receipt.
    pub known: usize,
}

impl Tally {
    pub fn add(&mut self, receipt: &Receipt) {
        self.imported += 1;
        self.applied += usize::from(receipt.apply_status == ApplyStatus::Applied);
        self.plausible += usize::from(receipt.plausible);
    }

    /// Prints the counts. The import has failed if any of its `rows` was left out.
    pub fn finish(self, rows: usize, verdicts: usize, dir: &Path) -> Result<ExitCode> {
        let Self { imported, applied, plausible, known } = self;
        let left_out = rows.saturating_sub(imported + known);
        writeln!(
            io::stdout(),
            "{imported} imported ({applied} applied, {plausible} plausible), {known} there already, {left_out} left out"
        )?;

        if verdicts > 0 {
            print(&format!("Recorded {} from the labels.", text::count(verdicts, "verdict")));
        }
        if plausible > 0 {
            let dir = text::shell_word(&dir.to_string_lossy());
            print(&format!("Plausible is not correct. To judge them: patchdeck review {dir}"));
        }
        Ok(if left_out == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Says why a patch did not apply, under the line about its receipt.
pub fn with_reason(line: String, receipt: &Receipt) -> String {
    if receipt.apply_status == ApplyStatus::Applied { line } else { format!("{line}\n    {}", receipt.failure_summary) }
}

pub fn print_error(message: &str) {
    print(&format!("error: {message}"));
}

pub fn print_warning(message: &str) {
    print(&format!("warning: {message}"));
}

pub fn print(message: &str) {
    let _ = writeln!(io::stderr(), "{}", text::neutralise(message));
}
