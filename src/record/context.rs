//! What a prompt was made from: `bugs/<bug>/context.json`, and the ledger in each receipt.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::TestId;

/// One line of a receipt's ledger.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct PromptSection {
    pub name: String,
    /// What it was derived from.
    pub source: String,
    pub bytes: usize,
    /// Whether it draws on the developer's fix.
    pub oracle: bool,
}

/// The originals of the files named here are in `bugs/<bug>/originals`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ContextRecord {
    /// Why there is no coverage, if there is none.
    pub coverage_error: Option<String>,
    /// Tests other than the triggers that failed under coverage, and so count for nothing.
    pub dropped_tests: Vec<TestId>,
    /// The candidates for the shared context, best first.
    pub methods: Vec<MethodChoice>,
    /// The most suspicious lines first.
    pub spectrum: Vec<SuspiciousLine>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MethodChoice {
    pub path: String,
    pub name: String,
    pub first_line: u32,
    pub last_line: u32,
    pub score: f64,
    pub taken: bool,
    /// Why it scored so, and why it was left if it was.
    pub reasons: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SuspiciousLine {
    pub path: String,
    pub line: u32,
    pub method: String,
    pub score: f64,
    /// Failing and passing tests that ran the line.
    pub ef: u32,
    pub ep: u32,
    /// How many lines have this score, itself included.
    pub tied: u32,
}
