//! Twins are patches of one bug that differ only in the names of locals, or in redundant brackets.
//!
//! Each keeps its own `tokens_hash` and its own verdict. They follow each other in the queue, and a verdict on one is
//! offered for the others.

use std::collections::HashMap;

use super::consensus::Reviews;
use super::edit::Edit;
use super::queue::Candidate;
use crate::patch::Patch;
use crate::record::Review;
use crate::{java, text};

/// The twins among one bug's candidates.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Twins {
    /// For the `tokens_hash` of each candidate that has twins, the least such hash among them.
    leaders: HashMap<String, String>,
}

impl Twins {
    /// A candidate for which `read_patch` gives nothing has no twins.
    pub fn find(candidates: &[Candidate], read_patch: impl Fn(&Candidate) -> Option<Patch>) -> Self {
        let group_by = |candidates: Vec<_>, form: fn(&str) -> String| {
            groups(candidates, |candidate| Some(digest(&Edit::all_of(&read_patch(candidate)?), form)))
        };
        // The skeleton is cheap, and leaves few patches to parse.
        let alike = group_by(candidates.iter().collect(), java::skeleton);

        let mut leaders = HashMap::new();
        for twins in alike.into_iter().flat_map(|alike| group_by(alike, java::normal_form)) {
            let hashes = || twins.iter().map(|twin| twin.tokens_hash.clone());
            let leader = hashes().min().unwrap_or_default();
            leaders.extend(hashes().map(|hash| (hash, leader.clone())));
        }
        Self { leaders }
    }

    /// Orders a bug's queue so that twins follow each other. It says nothing of their arms.
    pub fn sort_key<'a>(&'a self, candidate: &'a Candidate) -> (&'a str, &'a str) {
        let hash = &candidate.tokens_hash;
        (self.leaders.get(hash).unwrap_or(hash), hash)
    }

    /// The reviewer's latest verdict on a twin of the candidate, or else an automatic one.
    pub fn earlier_verdict<'a>(
        &self,
        candidate: &Candidate,
        reviews: &'a Reviews,
        reviewer: &str,
    ) -> Option<&'a Review> {
        let leader = self.leaders.get(&candidate.tokens_hash)?;
        let twins = self.leaders.iter().filter(|(hash, other)| *other == leader && **hash != candidate.tokens_hash);
        let verdicts = twins.flat_map(|(hash, _)| reviews.standing(&candidate.bug_id, hash));
        let visible = verdicts.filter(|review| review.reviewer == reviewer || review.automatic);
        visible.max_by_key(|review| (!review.automatic, review.at))
    }
}

pub(super) fn are_twins(a: &[Edit], b: &[Edit]) -> bool {
    [java::skeleton, java::normal_form].into_iter().all(|form| digest(a, form) == digest(b, form))
}

/// The groups of two or more candidates with the same key.
fn groups(candidates: Vec<&Candidate>, key: impl Fn(&Candidate) -> Option<String>) -> Vec<Vec<&Candidate>> {
    if candidates.len() < 2 {
        return Vec::new();
    }
    let mut by_key: HashMap<String, Vec<&Candidate>> = HashMap::new();
    for candidate in candidates {
        if let Some(key) = key(candidate) {
            by_key.entry(key).or_default().push(candidate);
        }
    }
    by_key.into_values().filter(|group| group.len() > 1).collect()
}

/// A hash of the files that the edits leave, with the Java ones in that form.
fn digest(edits: &[Edit], form: fn(&str) -> String) -> String {
    let line = |edit: &Edit| {
        if !edit.path.ends_with(".java") {
            return Some(format!("{} {}\n", text::sha256(&edit.after), edit.path));
        }
        let changes_code = java::tokens(&edit.before) != java::tokens(&edit.after);
        changes_code.then(|| format!("{} {}\n", text::sha256(form(&edit.after)), edit.path))
    };
    let mut lines: Vec<String> = edits.iter().filter_map(line).collect();
    lines.sort();
    text::sha256(lines.concat())
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::patch::FileChange;
    use crate::record::{BugId, Verdict};

    /// By `tokens_hash`. The first and the last are twins.
    const BODIES: [(&str, &str); 3] =
        [("a", "int n = x + 1; return n;"), ("b", "int n = y + 1; return n;"), ("c", "int sum = (x + 1); return sum;")];

    fn candidates() -> [Candidate; 3] {
        BODIES.map(|(hash, _)| Candidate { bug_id: BugId::new("Lang-1"), tokens_hash: hash.into(), rounds: Vec::new() })
    }

    fn twins() -> Twins {
        let class = |body: &str| Some(format!("class A {{ int f() {{ {body} }} }}").into_bytes());
        Twins::find(&candidates(), |candidate| {
            let (_, body) = BODIES.iter().find(|(hash, _)| *hash == candidate.tokens_hash)?;
            let change = FileChange { path: "A.java".into(), before: class("return 0;"), after: class(body) };
            Some(Patch { changes: vec![change], repairs: Vec::new() })
        })
    }

    #[test]
    fn twins_follow_each_other() {
        let twins = twins();
        let mut queue = candidates();
        queue.sort_by(|a, b| twins.sort_key(a).cmp(&twins.sort_key(b)));
        assert_eq!(queue.map(|candidate| candidate.tokens_hash), ["a", "c", "b"]);
    }

    #[test]
    fn only_ones_own_verdict_on_a_twin_is_offered() {
        let [first, other, twin] = candidates();
        let verdict = first.review("ann", Some(Verdict::Incorrect), Timestamp::UNIX_EPOCH);
        let reviews = Reviews::from_iter([verdict.clone()]);
        assert_eq!(twins().earlier_verdict(&twin, &reviews, "ann"), Some(&verdict));
        assert_eq!(twins().earlier_verdict(&twin, &reviews, "bob"), None);
        assert_eq!(twins().earlier_verdict(&other, &reviews, "ann"), None);
        assert_eq!(twins().earlier_verdict(&first, &reviews, "ann"), None);
    }
}
