//! Who has what to review, and what each may see of the others' verdicts.

use jiff::Timestamp;

use super::consensus::Reviews;
use crate::record::{AUTOMATIC_REVIEWER, BugId, FORMAT, Review, ReviewStatus, RoundKey, Verdict, is_safe_name};

/// The reason codes that a verdict may carry, each with its meaning.
pub const REASONS: [(&str, &str); 6] = [
    ("equivalent", "does what the developer's fix does"),
    ("alternative", "fixes the fault in another way"),
    ("overfitting", "suits the tests, not the fault"),
    ("incomplete", "fixes only some cases"),
    ("new_fault", "breaks what no test checks"),
    ("unrelated", "changes code that is not at fault"),
];

/// The plausible patches of one bug that have the same Java tokens. They are reviewed once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Candidate {
    pub bug_id: BugId,
    pub tokens_hash: String,
    /// Never empty.
    pub rounds: Vec<RoundKey>,
}

impl Candidate {
    /// A verdict with no note, given with the arm in sight.
    pub fn review(&self, reviewer: &str, verdict: Option<Verdict>, at: Timestamp) -> Review {
        Review {
            format: FORMAT,
            bug_id: self.bug_id.clone(),
            tokens_hash: self.tokens_hash.clone(),
            reviewer: reviewer.to_owned(),
            verdict,
            blind: false,
            automatic: false,
            tie_break: false,
            reasons: Vec::new(),
            note: String::new(),
            at,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Queue {
    /// What this reviewer has not judged, and no automatic verdict has settled.
    #[default]
    Open,
    /// What waits for a tie-break.
    Disputed,
    All,
}

impl Queue {
    pub fn holds(self, candidate: &Candidate, reviews: &Reviews, reviewer: &str) -> bool {
        let Candidate { bug_id, tokens_hash, .. } = candidate;
        match self {
            Self::Open => reviews.status_for(reviewer, bug_id, tokens_hash) == ReviewStatus::Queued,
            Self::Disputed => reviews.status(bug_id, tokens_hash) == ReviewStatus::Disputed,
            Self::All => true,
        }
    }
}

/// The name becomes a folder's.
pub fn check_reviewer(name: &str) -> Result<(), String> {
    if name.eq_ignore_ascii_case(AUTOMATIC_REVIEWER) {
        Err(format!("`{name}` is kept for patches that equal the developer's fix; choose another name"))
    } else if is_safe_name(name) {
        Ok(())
    } else {
        Err(format!("`{name}` cannot name a reviewer: use up to 64 letters, digits, `_`, `-`, `.` and `+`"))
    }
}
