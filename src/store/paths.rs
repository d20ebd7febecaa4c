//! Where things are in an experiment folder, relative to it.

use crate::record::{BugId, Review, RoundKey, Rung};

pub const SETTINGS: &str = crate::config::SETTINGS_FILE;
pub const MANIFEST: &str = crate::config::MANIFEST_FILE;
pub const PLAN: &str = crate::config::PLAN_FILE;
pub const RESULTS: &str = "results.csv";
pub const PROMPTS: &str = "prompts";
pub const PATCHES: &str = "patches";
pub const RECEIPTS: &str = "receipts";
pub const LOGS: &str = "logs";
pub const BUGS: &str = "bugs";
pub const REVIEWS: &str = "reviews";
pub const COUNTEREXAMPLES: &str = "counterexamples";
pub const EVENTS: &str = "events";
/// What `mine` has made of each commit.
pub const CANDIDATES: &str = "candidates.jsonl";
pub const LIVE: &str = ".live";

/// All that a run leaves at the top of the folder.
pub const OUTPUT: [&str; 11] =
    [PLAN, RESULTS, PROMPTS, PATCHES, RECEIPTS, LOGS, BUGS, REVIEWS, COUNTEREXAMPLES, EVENTS, LIVE];

pub fn prompt(key: &RoundKey) -> String {
    format!("{PROMPTS}/{}/{}.prompt.json", key.bug_id, key.stem())
}

pub fn reply(key: &RoundKey) -> String {
    format!("{PROMPTS}/{}/{}.reply.json", key.bug_id, key.stem())
}

pub fn trajectory(key: &RoundKey) -> String {
    format!("{PROMPTS}/{}/{}.trajectory.json", key.bug_id, key.stem())
}

pub fn patch(key: &RoundKey) -> String {
    format!("{PATCHES}/{}/{}.diff", key.bug_id, key.stem())
}

pub fn receipt(key: &RoundKey) -> String {
    format!("{RECEIPTS}/{}/{}.json", key.bug_id, key.stem())
}

/// `stem` is a round's, or a control's.
pub fn log(bug: &BugId, stem: &str, rung: Rung) -> String {
    format!("{LOGS}/{bug}/{stem}.{rung}.log")
}

pub fn bug(bug: &BugId) -> String {
    format!("{BUGS}/{bug}/bug.json")
}

pub fn context(bug: &BugId) -> String {
    format!("{BUGS}/{bug}/context.json")
}

pub fn disguise(bug: &BugId) -> String {
    format!("{BUGS}/{bug}/disguise.json")
}

/// The developer's fix, from the buggy version to the fixed one.
pub fn fix(bug: &BugId) -> String {
    format!("{BUGS}/{bug}/fix.diff")
}

/// The patch of the `broken` control.
pub fn broken(bug: &BugId) -> String {
    format!("{BUGS}/{bug}/broken.diff")
}

/// The buggy version of a file of the project.
pub fn original(bug: &BugId, file: &str) -> String {
    format!("{BUGS}/{bug}/originals/{file}")
}

/// What came of the search for a counterexample to the patches with these tokens.
pub fn refutation(bug: &BugId, tokens_hash: &str) -> String {
    format!("{COUNTEREXAMPLES}/{bug}.{tokens_hash:.12}.json")
}

/// The folder of a bug's counterexamples.
pub fn counterexamples(bug: &BugId) -> String {
    format!("{COUNTEREXAMPLES}/{bug}")
}

pub fn counterexample(bug: &BugId, tokens_hash: &str) -> String {
    format!("{}/{}.java", counterexamples(bug), counterexample_class(tokens_hash))
}

pub fn counterexample_class(tokens_hash: &str) -> String {
    format!("Counterexample{tokens_hash:.12}Test")
}

pub fn review(review: &Review) -> String {
    let Review { reviewer, bug_id, tokens_hash, at, .. } = review;
    format!("{REVIEWS}/{reviewer}/{bug_id}.{tokens_hash:.12}.{}.json", at.as_nanosecond())
}
