//! One reviewer's way through the queue: the patch in hand, verdicts, undo, and what was seen unblinded.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::docs::diff::Reach;
use super::load::Case;
use crate::board::Board;
use crate::record::{BugId, Review, ReviewStatus, Verdict};
use crate::review::{Candidate, Queue, Reviews};

/// What goes with the next verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub reasons: Vec<String>,
    pub note: String,
}

struct Given {
    candidate: Candidate,
    review: Review,
    /// The reviewer's verdict that this one superseded.
    previous: Option<Review>,
    queue: Queue,
}

#[derive(Default)]
pub struct Triage {
    pub reviewer: String,
    /// The board's, and those written here that it has not read back yet.
    pub reviews: Arc<Reviews>,
    unread: Vec<Review>,
    pub queue: Queue,
    /// The positions among the board's candidates of those in the queue.
    pub waiting: Vec<usize>,
    pub open: usize,
    pub disputed: usize,
    pub current: Option<Candidate>,
    pub case: Option<Case>,
    pub draft: Draft,
    pub reach: Reach,
    pub revealed: bool,
    /// The patches that have been on screen beside their arm.
    seen: HashSet<(BugId, String)>,
    given: Vec<Given>,
    /// Later verdicts supersede earlier ones, so no two may share a time.
    last_at: Timestamp,
}

fn is_same(a: &Candidate, b: &Candidate) -> bool {
    a.tokens_hash == b.tokens_hash && a.bug_id == b.bug_id
}

impl Triage {
    pub fn new(reviewer: String) -> Self {
        Self { reviewer, ..Self::default() }
    }

    /// Takes in the board's candidates and reviews.
    pub fn rebuild(&mut self, board: &Board) {
        self.unread.retain(|review| !board.reviews.contains(review));
        self.reviews = Arc::clone(&board.reviews);
        for review in &self.unread {
            Arc::make_mut(&mut self.reviews).add(review.clone());
        }
        let members = |queue: Queue| -> Vec<usize> {
            let all = 0..board.candidates.len();
            all.filter(|at| queue.holds(&board.candidates[*at], &self.reviews, &self.reviewer)).collect()
        };
        let (open, disputed) = (members(Queue::Open), members(Queue::Disputed));
        (self.open, self.disputed) = (open.len(), disputed.len());
        self.waiting = match self.queue {
            Queue::Open => open,
            Queue::Disputed => disputed,
            Queue::All => (0..board.candidates.len()).collect(),
        };
    }

    pub fn status(&self, bug: &BugId, tokens_hash: &str) -> ReviewStatus {
        self.reviews.status_for(&self.reviewer, bug, tokens_hash)
    }

    pub fn visible(&self, bug: &BugId, tokens_hash: &str) -> Vec<&Review> {
        self.reviews.visible_to(&self.reviewer, bug, tokens_hash)
    }

    pub fn note_seen(&mut self, bug: &BugId, tokens_hash: &str) {
        self.seen.insert((bug.clone(), tokens_hash.to_owned()));
    }

    pub fn is_blind(&self, candidate: &Candidate) -> bool {
        !self.seen.contains(&(candidate.bug_id.clone(), candidate.tokens_hash.clone()))
    }

    /// Where the patch in hand is in `waiting`; or where it would be, had it not left the queue.
    pub fn place(&self, board: &Board) -> Result<usize, usize> {
        let key = |candidate: &Candidate| (board.position(&candidate.bug_id), candidate.tokens_hash.clone());
        let Some(current) = &self.current else { return Err(0) };
        self.waiting.binary_search_by_key(&key(current), |at| key(&board.candidates[*at]))
    }

    pub fn take(&mut self, candidate: Option<Candidate>) {
        (self.current, self.draft, self.revealed) = (candidate, Draft::default(), false);
    }

    /// Goes around the queue. With nothing left in it, there is no patch in hand.
    pub fn step(&mut self, board: &Board, by: isize) {
        let next = match self.place(board) {
            Err(gap) if by > 0 => gap as isize,
            Ok(at) | Err(at) => at as isize + by,
        };
        let at = next.checked_rem_euclid(self.waiting.len() as isize).map(|at| self.waiting[at as usize]);
        self.take(at.map(|at| board.candidates[at].clone()));
    }

    /// The loaded case, if it is of the patch in hand.
    pub fn case_in_hand(&self) -> Option<&Case> {
        self.case.as_ref().filter(|case| self.current.as_ref().is_some_and(|current| is_same(current, &case.candidate)))
    }

    /// Returns the review to write.
    pub fn judge(&mut self, board: &Board, candidate: &Candidate, review: Review) -> Review {
        let standing = self.reviews.standing(&candidate.bug_id, &candidate.tokens_hash);
        let own = standing.into_iter().find(|old| old.reviewer == self.reviewer && old.tie_break == review.tie_break);
        let previous = own.cloned();
        self.given.push(Given { candidate: candidate.clone(), review: review.clone(), previous, queue: self.queue });
        self.record(board, review)
    }

    pub fn verdict(&self, candidate: &Candidate, verdict: Verdict, draft: Draft, now: Timestamp) -> Review {
        let review = candidate.review(&self.reviewer, Some(verdict), now);
        Review { blind: self.is_blind(candidate), reasons: draft.reasons, note: draft.note, ..review }
    }

    /// Goes back to the last patch judged. Returns the review that restores how it stood before.
    pub fn undo(&mut self, board: &Board, now: Timestamp) -> Option<Review> {
        let Given { candidate, review, previous, queue } = self.given.pop()?;
        let withdrawal =
            Review { tie_break: review.tie_break, blind: review.blind, ..candidate.review(&self.reviewer, None, now) };
        self.take(Some(candidate));
        (self.queue, self.draft) = (queue, Draft { reasons: review.reasons, note: review.note });
        Some(self.record(board, Review { at: now, ..previous.unwrap_or(withdrawal) }))
    }

    fn record(&mut self, board: &Board, mut review: Review) -> Review {
        review.at = review.at.max(self.last_at.checked_add(SignedDuration::from_nanos(1)).unwrap_or(review.at));
        self.last_at = review.at;
        self.unread.push(review.clone());
        self.rebuild(board);
        review
    }

    /// The review could not be written, so it must not seem to stand.
    pub fn forget(&mut self, board: &Board, review: &Review) {
        self.unread.retain(|unread| unread != review);
        self.rebuild(board);
    }
}
