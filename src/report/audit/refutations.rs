//! The audit of the searches for counterexamples.

use super::inspector::Inspector;
use crate::record::{BugId, Refutation};
use crate::store::paths;

/// `files` are their records. `is_plausible` says whether a bug has a plausible patch with these tokens.
pub fn check(inspector: &mut Inspector, files: &[String], is_plausible: impl Fn(&BugId, &str) -> bool) {
    for path in files {
        let Some(refutation) = inspector.read_json::<Refutation>(path) else { continue };
        let Refutation { bug_id, tokens_hash, .. } = &refutation;
        if paths::refutation(bug_id, tokens_hash) != *path {
            inspector.fault(path, "altered: its patch is not the one in its name");
        } else if !is_plausible(bug_id, tokens_hash) {
            inspector.fault(path, "stray: no plausible patch has these tokens");
        }
        if let Some(counterexample) = refutation.counterexample() {
            inspector.read_hashed(&counterexample.file, &counterexample.hash, path);
        }
    }
}

/// Whether it is named as the test that a search writes just before its record.
pub fn is_counterexample(path: &str) -> bool {
    let [top, _, name] = path.split('/').collect::<Vec<_>>()[..] else { return false };
    let hash = name.strip_prefix("Counterexample").and_then(|rest| rest.strip_suffix("Test.java"));
    top == paths::COUNTEREXAMPLES && hash.is_some_and(|hash| hash.len() == 12)
}
