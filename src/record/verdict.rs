//! Judgements of correctness: the files under `reviews/`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::BugId;

/// The reviewer of patches whose tokens equal the developer's fix.
pub const AUTOMATIC_REVIEWER: &str = "automatic";

words! {
    Verdict { Correct = "correct", Incorrect = "incorrect", Unsure = "unsure" }
}

words! {
    /// Where a patch stands with its reviewers.
    ReviewStatus {
        NotApplicable = "not_applicable",
        Queued = "queued",
        Correct = "correct",
        Incorrect = "incorrect",
        Unsure = "unsure",
        Disputed = "disputed",
    }
}

/// One reviewer's word on every patch of a bug that has these Java tokens. A later one by the
/// same reviewer supersedes it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Review {
    pub format: u32,
    pub bug_id: BugId,
    pub tokens_hash: String,
    pub reviewer: String,
    /// Null withdraws the reviewer's earlier verdict.
    pub verdict: Option<Verdict>,
    /// Arm and model were hidden.
    pub blind: bool,
    pub automatic: bool,
    /// Given to settle a disagreement.
    pub tie_break: bool,
    pub reasons: Vec<String>,
    pub note: String,
    pub at: Timestamp,
}

impl Review {
    /// `a: incorrect (blind, overfitting): only for 8 digits`.
    pub fn summary(&self) -> String {
        let flags = [(self.tie_break, "tie-break"), (self.blind, "blind")].into_iter().filter(|(on, _)| *on);
        let tags: Vec<&str> = flags.map(|(_, flag)| flag).chain(self.reasons.iter().map(String::as_str)).collect();
        let tags = if tags.is_empty() { String::new() } else { format!(" ({})", tags.join(", ")) };
        let note = if self.note.is_empty() { String::new() } else { format!(": {}", self.note) };
        format!("{}: {}{tags}{note}", self.reviewer, self.verdict.map_or("withdrawn", Verdict::as_str))
    }
}
