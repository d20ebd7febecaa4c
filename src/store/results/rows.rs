//! The columns of `results.csv`, and the rows that receipts make in it.

use anyhow::Result;

use crate::record::Receipt;
use crate::review::Reviews;
use crate::text;

type Column = (&'static str, fn(&Receipt) -> String);

/// Scripts rely on this order, so a new column goes at the end.
const COLUMNS: [Column; 33] = [
    ("format", |receipt| receipt.format.to_string()),
    ("bug_id", |receipt| text_cell(receipt.bug_id.as_str())),
    ("arm", |receipt| text_cell(&receipt.arm)),
    ("round", |receipt| receipt.round.to_string()),
    ("sample", |receipt| receipt.sample.to_string()),
    ("attempt", |receipt| receipt.attempt.to_string()),
    ("origin", |receipt| receipt.origin.to_string()),
    ("model", |receipt| optional_text(&receipt.model)),
    ("temperature", |receipt| optional_value(receipt.temperature)),
    ("seed", |receipt| optional_value(receipt.seed)),
    ("prompt_hash", |receipt| optional_text(&receipt.prompt_hash)),
    ("patch_hash", |receipt| optional_text(&receipt.patch_hash)),
    ("input_tokens", |receipt| optional_value(receipt.input_tokens)),
    ("output_tokens", |receipt| optional_value(receipt.output_tokens)),
    ("changed_files", |receipt| list_cell(&receipt.changed_files)),
    ("changed_lines", |receipt| receipt.changed_lines.to_string()),
    ("apply_status", |receipt| receipt.apply_status.to_string()),
    ("compile_status", |receipt| receipt.compile_status.to_string()),
    ("triggering_status", |receipt| receipt.triggering_status.to_string()),
    ("relevant_status", |receipt| receipt.relevant_status.to_string()),
    ("full_status", |receipt| receipt.full_status.to_string()),
    ("failure_summary", |receipt| text_cell(&receipt.failure_summary)),
    ("plausible", |receipt| receipt.plausible.to_string()),
    ("correct_review_status", |receipt| receipt.correct_review_status.to_string()),
    ("cost_usd", |receipt| optional_value(receipt.cost_usd)),
    ("fault_location", |receipt| receipt.fault_location.to_string()),
    ("fix_in_prompt", |receipt| optional_value(receipt.fix_in_prompt)),
    ("fix_ochiai_rank", |receipt| optional_value(receipt.fix_ochiai_rank)),
    ("result_hash", |receipt| optional_text(&receipt.result_hash)),
    ("tokens_hash", |receipt| optional_text(&receipt.tokens_hash)),
    ("prompt_file", |receipt| optional_text(&receipt.prompt_file)),
    ("patch_file", |receipt| optional_text(&receipt.patch_file)),
    ("finished_at", |receipt| receipt.finished_at.to_string()),
];

pub fn results_header() -> Vec<u8> {
    format!("{}\n", COLUMNS.map(|(name, _)| name).join(",")).into_bytes()
}

pub fn results_rows(receipts: impl IntoIterator<Item = Receipt>, reviews: &Reviews) -> Result<Vec<u8>> {
    let mut table = csv::Writer::from_writer(Vec::new());
    for mut receipt in receipts {
        receipt.correct_review_status = reviews.status_of(&receipt);
        table.write_record(COLUMNS.map(|(_, cell)| cell(&receipt)))?;
    }
    Ok(table.into_inner()?)
}

/// Text that neither a spreadsheet nor a terminal would obey.
fn text_cell(text: &str) -> String {
    text::neutralise(&text::spreadsheet_safe(text)).into_owned()
}

fn list_cell(items: &[String]) -> String {
    items.iter().map(|item| text_cell(item)).collect::<Vec<_>>().join(";")
}

fn optional_text(text: &Option<String>) -> String {
    text.as_deref().map(text_cell).unwrap_or_default()
}

/// Spelled as in the receipt's JSON.
fn optional_value(value: Option<impl Into<serde_json::Value>>) -> String {
    value.map(|value| value.into().to_string()).unwrap_or_default()
}
