//! One reviewer's way through the queue: the patch in hand, verdicts, undo, and what was seen unblinded.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::filter::Filter;
use crate::board::Board;
use crate::record::{BugId, Counterexample, Review, ReviewStatus};
use crate::review::{Candidate, Queue, Reviews, Twins};
use crate::tui::doc::Direction;
use crate::tui::load::Case;

/// What goes with a verdict.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Draft {
    pub reasons: Vec<String>,
    pub note: String,
}

impl Draft {
    pub fn of(review: &Review) -> Self {
        Self { reasons: review.reasons.clone(), note: review.note.clone() }
    }

    /// With the counterexample as its reason.
    pub fn citing(&self, counterexample: &Counterexample) -> Self {
        let Counterexample { file, evidence, .. } = counterexample;
        let mut draft = self.clone();
        let reason = if evidence.buggy_passes { "new_fault" } else { "incomplete" };
        if !draft.has_reason(reason) {
            draft.toggle_reason(reason);
        }
        draft.note = format!("{} ({file}) {}", evidence.summary(), self.note).trim_end().to_owned();
        draft
    }

    pub fn has_reason(&self, code: &str) -> bool {
        self.reasons.iter().any(|chosen| chosen == code)
    }

    pub fn toggle_reason(&mut self, code: &str) {
        if self.has_reason(code) {
            self.reasons.retain(|chosen| chosen != code);
        } else {
            self.reasons.push(code.to_owned());
        }
    }
}

/// A verdict that can be undone.
struct Given {
    candidate: Candidate,
    review: Review,
    /// The reviewer's verdict that this one superseded.
    previous: Option<Review>,
    queue: Queue,
}

/// How far the reviewer has come through the patches that the filter keeps.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub judged: usize,
    pub total: usize,
}

#[derive(Default)]
pub struct Triage {
    pub reviewer: String,
    /// The board's, and those written here that it has not read back yet.
    pub reviews: Arc<Reviews>,
    unread: Vec<Review>,
    given: Vec<Given>,
    /// Later verdicts supersede earlier ones, so no two may share a time.
    last_verdict_at: Timestamp,

    pub queue: Queue,
    pub puts_refuted_first: bool,
    pub filter: String,
    filter_names_an_arm: bool,
    /// The positions among the board's candidates of those in the queue, in the order of review.
    pub waiting: Vec<usize>,
    /// Of the bugs that have been in hand.
    twins: HashMap<BugId, Arc<Twins>>,
    pub progress: Progress,
    /// How many patches wait for this reviewer, whatever the filter. So is `disputed`.
    pub open: usize,
    pub disputed: usize,
    /// How many of `waiting` have a counterexample.
    pub refuted: usize,

    pub current: Option<Candidate>,
    /// It lags `current` while it loads.
    pub case: Option<Case>,
    pub draft: Draft,
    pub is_unblinded: bool,
    /// The patches that have been on screen beside their arm.
    seen: HashSet<(BugId, String)>,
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

        let filter = Filter::new(&self.filter, board, &self.reviews, &self.reviewer);
        let all = 0..board.candidates.len();
        let members = |queue: Queue| -> Vec<bool> {
            board.candidates.iter().map(|candidate| queue.holds(candidate, &self.reviews, &self.reviewer)).collect()
        };
        let is_open = members(Queue::Open);
        let is_disputed = members(Queue::Disputed);
        let kept: Vec<usize> = all.clone().filter(|at| filter.keeps_candidate(&board.candidates[*at])).collect();

        self.filter_names_an_arm = filter.names_an_arm();
        self.open = all.clone().filter(|at| is_open[*at]).count();
        self.disputed = all.filter(|at| is_disputed[*at]).count();
        self.progress = Progress { judged: kept.iter().filter(|at| !is_open[**at]).count(), total: kept.len() };

        let mut waiting = kept;
        waiting.retain(|at| match self.queue {
            Queue::Open => is_open[*at],
            Queue::Disputed => is_disputed[*at],
            Queue::All => true,
        });
        waiting.sort_by_cached_key(|at| self.order(board, &board.candidates[*at]));
        self.refuted = waiting.iter().filter(|at| is_refuted(board, &board.candidates[**at])).count();
        self.waiting = waiting;
    }

    /// By bug, with twins next to each other. It says nothing of arms.
    fn order<'a>(&'a self, board: &Board, candidate: &'a Candidate) -> (bool, Option<usize>, (&'a str, &'a str)) {
        let hash = candidate.tokens_hash.as_str();
        let within_bug = self.twins.get(&candidate.bug_id).map_or((hash, hash), |twins| twins.sort_key(candidate));
        let can_wait = self.puts_refuted_first && !is_refuted(board, candidate);
        (can_wait, board.position(&candidate.bug_id), within_bug)
    }

    pub fn take_case(&mut self, board: &Board, case: Case) {
        let known = self.twins.insert(case.candidate.bug_id.clone(), Arc::clone(&case.twins));
        if known.is_none_or(|known| !Arc::ptr_eq(&known, &case.twins)) {
            self.rebuild(board);
        }
        self.case = Some(case);
    }

    pub fn status(&self, bug: &BugId, tokens_hash: &str) -> ReviewStatus {
        self.reviews.status_for(&self.reviewer, bug, tokens_hash)
    }

    pub fn visible(&self, bug: &BugId, tokens_hash: &str) -> Vec<&Review> {
        self.reviews.visible_to(&self.reviewer, bug, tokens_hash)
    }

    /// The verdict on a patch that differs from this one only in the names of locals or in redundant brackets.
    pub fn twin_verdict(&self, candidate: &Candidate) -> Option<&Review> {
        self.twins.get(&candidate.bug_id)?.earlier_verdict(candidate, &self.reviews, &self.reviewer)
    }

    pub fn note_seen(&mut self, bug: &BugId, tokens_hash: &str) {
        self.seen.insert((bug.clone(), tokens_hash.to_owned()));
    }

    pub fn is_blind(&self, candidate: &Candidate) -> bool {
        !self.seen.contains(&(candidate.bug_id.clone(), candidate.tokens_hash.clone()))
    }

    /// Where the patch in hand is in `waiting`; or where it would be, had it not left the queue.
    pub fn place(&self, board: &Board) -> Result<usize, usize> {
        let Some(current) = &self.current else { return Err(0) };
        self.waiting.binary_search_by_key(&self.order(board, current), |at| self.order(board, &board.candidates[*at]))
    }

    fn take(&mut self, candidate: Option<Candidate>) {
        self.current = candidate;
        self.draft = Draft::default();
        self.is_unblinded = false;
        self.note_filtered_by_arm();
    }

    /// Whoever asks for one arm's patches knows where the one in hand came from.
    fn note_filtered_by_arm(&mut self) {
        if let Some(current) = self.current.clone().filter(|_| self.filter_names_an_arm) {
            self.note_seen(&current.bug_id, &current.tokens_hash);
        }
    }

    /// Goes around the queue. With nothing left in it, there is no patch in hand.
    pub fn step(&mut self, board: &Board, direction: Direction) {
        let next = match self.place(board) {
            Err(gap) if direction == Direction::Forward => gap % self.waiting.len().max(1),
            Ok(at) | Err(at) => direction.around(at, self.waiting.len()),
        };
        self.take(self.waiting.get(next).map(|at| board.candidates[*at].clone()));
    }

    pub fn start_over(&mut self, board: &Board) {
        self.take(None);
        self.step(board, Direction::Forward);
    }

    /// The patch in hand stays if the filter keeps it.
    pub fn set_filter(&mut self, board: &Board, text: &str) {
        text.clone_into(&mut self.filter);
        self.rebuild(board);
        match self.place(board) {
            Ok(_) => self.note_filtered_by_arm(),
            Err(_) => self.start_over(board),
        }
    }

    /// The loaded case, if it is of the patch in hand.
    pub fn case_in_hand(&self) -> Option<&Case> {
        let current = self.current.as_ref()?;
        let is_current = |it: &Candidate| it.bug_id == current.bug_id && it.tokens_hash == current.tokens_hash;
        self.case.as_ref().filter(|case| is_current(&case.candidate))
    }

    /// Returns the review to write.
    pub fn judge(&mut self, board: &Board, candidate: &Candidate, review: Review) -> Review {
        let standing = self.reviews.standing(&candidate.bug_id, &candidate.tokens_hash);
        let own = standing.into_iter().find(|old| old.reviewer == self.reviewer && old.tie_break == review.tie_break);
        let previous = own.cloned();
        self.given.push(Given { candidate: candidate.clone(), review: review.clone(), previous, queue: self.queue });
        self.record(board, review)
    }

    /// Goes back to the last patch judged. Returns the review that restores how it stood before.
    pub fn undo(&mut self, board: &Board, now: Timestamp) -> Option<Review> {
        let Given { candidate, review, previous, queue } = self.given.pop()?;
        let withdrawal =
            Review { tie_break: review.tie_break, blind: review.blind, ..candidate.review(&self.reviewer, None, now) };
        self.take(Some(candidate));
        self.queue = queue;
        self.draft = Draft::of(&review);
        Some(self.record(board, Review { at: now, ..previous.unwrap_or(withdrawal) }))
    }

    fn record(&mut self, board: &Board, mut review: Review) -> Review {
        let earliest = self.last_verdict_at.checked_add(SignedDuration::from_nanos(1)).unwrap_or(review.at);
        review.at = review.at.max(earliest);
        self.last_verdict_at = review.at;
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

fn is_refuted(board: &Board, candidate: &Candidate) -> bool {
    board.refutations.counterexample(&candidate.bug_id, &candidate.tokens_hash).is_some()
}
