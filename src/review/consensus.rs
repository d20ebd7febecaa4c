//! What several reviewers' verdicts on a patch add up to.

use std::collections::{BTreeMap, HashMap};

use crate::record::{BugId, Receipt, Review, ReviewStatus, Verdict};

/// Every review of an experiment, by patch.
#[derive(Clone, Debug, Default)]
pub struct Reviews(HashMap<(BugId, String), Vec<Review>>);

impl Reviews {
    pub fn add(&mut self, review: Review) {
        self.0.entry((review.bug_id.clone(), review.tokens_hash.clone())).or_default().push(review);
    }

    pub fn contains(&self, review: &Review) -> bool {
        self.0.get(&(review.bug_id.clone(), review.tokens_hash.clone())).is_some_and(|all| all.contains(review))
    }

    /// Each reviewer's latest verdict, and latest tie-break, unless withdrawn.
    pub fn standing(&self, bug: &BugId, tokens_hash: &str) -> Vec<&Review> {
        let mut latest: BTreeMap<(&str, bool), &Review> = BTreeMap::new();
        for review in self.0.get(&(bug.clone(), tokens_hash.to_owned())).into_iter().flatten() {
            let slot = latest.entry((&review.reviewer, review.tie_break)).or_insert(review);
            if review.at >= slot.at {
                *slot = review;
            }
        }
        latest.into_values().filter(|review| review.verdict.is_some()).collect()
    }

    pub fn status(&self, bug: &BugId, tokens_hash: &str) -> ReviewStatus {
        status(&self.standing(bug, tokens_hash))
    }

    /// The standing verdicts that a reviewer may see: other people's only after their own.
    pub fn visible_to(&self, reviewer: &str, bug: &BugId, tokens_hash: &str) -> Vec<&Review> {
        let mut standing = self.standing(bug, tokens_hash);
        if !standing.iter().any(|review| review.reviewer == reviewer) {
            standing.retain(|review| review.automatic);
        }
        standing
    }

    /// The status as far as a reviewer may know it.
    pub fn status_for(&self, reviewer: &str, bug: &BugId, tokens_hash: &str) -> ReviewStatus {
        status(&self.visible_to(reviewer, bug, tokens_hash))
    }

    /// Whether the verdicts differ, be there a tie-break or not.
    pub fn disagree(&self, bug: &BugId, tokens_hash: &str) -> bool {
        let mut standing = self.standing(bug, tokens_hash);
        standing.retain(|review| !review.tie_break);
        status(&standing) == ReviewStatus::Disputed
    }

    /// A receipt's `correct_review_status` as it stands now.
    pub fn status_of(&self, receipt: &Receipt) -> ReviewStatus {
        match &receipt.tokens_hash {
            Some(hash) if receipt.plausible => self.status(&receipt.bug_id, hash),
            _ => ReviewStatus::NotApplicable,
        }
    }
}

/// The latest tie-break decides; without one, all must agree.
fn status(standing: &[&Review]) -> ReviewStatus {
    let tie_break = standing.iter().filter(|review| review.tie_break).max_by_key(|review| review.at);
    let verdict = tie_break.or(standing.first()).and_then(|review| review.verdict);
    if tie_break.is_none() && standing.iter().any(|review| review.verdict != verdict) {
        return ReviewStatus::Disputed;
    }
    match verdict {
        None => ReviewStatus::Queued,
        Some(Verdict::Correct) => ReviewStatus::Correct,
        Some(Verdict::Incorrect) => ReviewStatus::Incorrect,
        Some(Verdict::Unsure) => ReviewStatus::Unsure,
    }
}

impl FromIterator<Review> for Reviews {
    fn from_iter<I: IntoIterator<Item = Review>>(reviews: I) -> Self {
        let mut all = Self::default();
        reviews.into_iter().for_each(|review| all.add(review));
        all
    }
}
