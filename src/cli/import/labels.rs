//! Turns the labels of imported rows into verdicts, each by a reviewer named after the label's source.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use jiff::Timestamp;

use super::plan::{self, Import, Plan};
use super::row::Label;
use super::summary::print_warning;
use crate::record::{BugId, Review, Verdict};
use crate::review::{Candidate, Reviews, check_reviewer};
use crate::store::Folder;
use crate::text;

/// Records the labels of the plan's plausible patches, and says how many verdicts are new.
pub fn record(folder: &Folder, plan: &Plan) -> Result<usize> {
    let mut reviews = Vec::new();
    for (bug, imports) in &plan.by_bug {
        if imports.iter().any(|import| import.label.is_some()) {
            reviews.extend(reviews_of(folder, bug, imports)?);
        }
    }
    if reviews.is_empty() {
        return Ok(0);
    }

    let recorded = folder.reviews()?;
    reviews.retain(|review| !stands_already(review, &recorded));
    for review in &reviews {
        folder.publish_review(review)?;
    }
    folder.rebuild_results()?;
    Ok(reviews.len())
}

/// One review for each source and each distinct plausible patch.
fn reviews_of(folder: &Folder, bug: &BugId, imports: &[Import]) -> Result<Vec<Review>> {
    let mut by_patch: BTreeMap<(String, &str), Vec<&Label>> = BTreeMap::new();
    for (import, receipt) in imports.iter().zip(plan::receipts_of(folder, bug, imports)?) {
        let (Some(label), Some(receipt)) = (&import.label, receipt) else { continue };
        let tokens_hash = receipt.tokens_hash.filter(|_| receipt.plausible);
        match check(label).and(tokens_hash.ok_or("its patch is not plausible here".to_owned())) {
            Ok(tokens_hash) => by_patch.entry((tokens_hash, &label.source)).or_default().push(label),
            Err(why) => print_warning(&format!("the label of {} is no verdict: {why}", import.place)),
        }
    }

    let review = |((tokens_hash, source), labels): ((String, &str), Vec<&Label>)| {
        let words: BTreeSet<&str> = labels.iter().map(|label| label.word.as_str()).collect();
        let candidate = Candidate { bug_id: bug.clone(), tokens_hash, rounds: Vec::new() };
        let note = format!("Imported label: {}", Vec::from_iter(words).join(", "));
        Review { note, ..candidate.review(source, Some(common_verdict(&labels)), Timestamp::now()) }
    };
    Ok(by_patch.into_iter().map(review).collect())
}

fn check(label: &Label) -> Result<(), String> {
    if verdict(&label.word).is_none() {
        return Err(format!("`{}` is not correct, incorrect, overfitting or unsure", text::clip(&label.word, 60)));
    }
    check_reviewer(&label.source)
}

/// A source that labels the same code both ways is unsure of it.
fn common_verdict(labels: &[&Label]) -> Verdict {
    let verdicts = labels.iter().filter_map(|label| verdict(&label.word));
    verdicts.reduce(|a, b| if a == b { a } else { Verdict::Unsure }).unwrap_or(Verdict::Unsure)
}

/// `plausible`, `1` and `true` are absent, since data sets use each of them both ways.
fn verdict(word: &str) -> Option<Verdict> {
    match word.to_lowercase().replace(['-', ' '], "_").as_str() {
        "correct" => Some(Verdict::Correct),
        "incorrect" | "wrong" | "overfitting" | "overfit" | "overfitted" | "plausible_only" => Some(Verdict::Incorrect),
        "unsure" | "unknown" => Some(Verdict::Unsure),
        _ => None,
    }
}

fn stands_already(review: &Review, recorded: &Reviews) -> bool {
    let standing = recorded.standing(&review.bug_id, &review.tokens_hash);
    standing.iter().any(|old| old.reviewer == review.reviewer && !old.tie_break && old.verdict == review.verdict)
}
