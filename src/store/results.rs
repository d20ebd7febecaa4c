//! `results.csv`: one row per receipt, derived from receipts and reviews.

use anyhow::Result;
use serde_json::Value;

use super::{Folder, paths};

/// The receipt fields that are columns, in order.
const COLUMNS: [&str; 33] = [
    "format",
    "bug_id",
    "arm",
    "round",
    "sample",
    "attempt",
    "origin",
    "model",
    "temperature",
    "seed",
    "prompt_hash",
    "patch_hash",
    "input_tokens",
    "output_tokens",
    "changed_files",
    "changed_lines",
    "apply_status",
    "compile_status",
    "triggering_status",
    "relevant_status",
    "full_status",
    "failure_summary",
    "plausible",
    "correct_review_status",
    "cost_usd",
    "fault_location",
    "fix_in_prompt",
    "fix_ochiai_rank",
    "result_hash",
    "tokens_hash",
    "prompt_file",
    "patch_file",
    "finished_at",
];

impl Folder {
    /// What `results.csv` should hold now.
    pub fn render_results(&self) -> Result<Vec<u8>> {
        let reviews = self.reviews()?;
        let mut table = csv::Writer::from_writer(Vec::new());
        table.write_record(COLUMNS)?;
        for bug in self.bugs_with_receipts()? {
            for key in self.rounds(&bug)? {
                let mut receipt = self.receipt(&key)?;
                receipt.correct_review_status = reviews.status_of(&receipt);
                let fields = serde_json::to_value(&receipt)?;
                table.write_record(COLUMNS.map(|column| cell(&fields[column])))?;
            }
        }
        Ok(table.into_inner()?)
    }

    pub fn rebuild_results(&self) -> Result<()> {
        let _lock = self.lock("results")?;
        self.write(paths::RESULTS, &self.render_results()?)
    }
}

fn cell(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => crate::text::spreadsheet_safe(text).into_owned(),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(";"),
        other => other.to_string(),
    }
}
