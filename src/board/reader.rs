//! Keeps a board in step with its folder, reading only what has changed.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::Result;
use jiff::Timestamp;

use super::bug::Bug;
use super::live::Live;
use super::refutations::RefutationFiles;
use super::review_files::{Change, ReviewFiles};
use super::round::Round;
use super::snapshot::Board;
use super::trial::Halt;
use crate::config::Settings;
use crate::record::{BugId, Event, EventKind, Review, RoundKey, TrialKey};
use crate::store::{EventReader, Folder, paths};

/// How many events the board keeps.
const RECENT_EVENTS: usize = 2000;

impl Board {
    /// Reads the whole folder once.
    pub fn load(folder: &Folder) -> Result<Self> {
        folder.plan()?;
        let mut reader = Reader::new(folder.clone());
        reader.refresh(None);
        Ok(reader.board)
    }
}

pub struct Reader {
    folder: Folder,
    board: Board,
    events: EventReader,
    review_files: ReviewFiles,
    refutation_files: RefutationFiles,
    /// The positions of the bugs whose files are to be read.
    stale: BTreeSet<usize>,
    /// How many of the board's bugs, from the first, are the manifest's.
    planned_bugs: usize,
    /// When the plan and the list of bugs with receipts last changed.
    plan_modified: Option<[Option<SystemTime>; 2]>,
}

impl Reader {
    /// Reads nothing yet.
    pub fn new(folder: Folder) -> Self {
        Self {
            board: Board::unread(&folder),
            folder,
            events: EventReader::default(),
            review_files: ReviewFiles::default(),
            refutation_files: RefutationFiles::default(),
            stale: BTreeSet::new(),
            planned_bugs: 0,
            plan_modified: None,
        }
    }

    pub fn board(&self) -> &Board {
        &self.board
    }

    /// Whether the board changed. With a `budget`, bugs may be left `unread` for the next call.
    /// What cannot be read is listed in `problems`, and the rest goes on.
    pub fn refresh(&mut self, budget: Option<Duration>) -> bool {
        let deadline = budget.map(|budget| Instant::now() + budget);
        let before = self.board.clone();

        // Heartbeats come first: a round that has left them has its receipt by then.
        let live = Live::read(&self.folder, Timestamp::now());
        self.board.live = self.note_problem(paths::LIVE, live).unwrap_or_default();
        let plan = self.read_plan();
        self.note_problem(paths::PLAN, plan);

        // The long logs wait until the first bugs are on the screen.
        let logs_wait = budget.is_some() && before.bugs.is_empty() && !self.board.bugs.is_empty();
        if !logs_wait {
            let events = self.read_events();
            self.note_problem(paths::EVENTS, events);
            let reviews = self.read_reviews();
            self.note_problem(paths::REVIEWS, reviews);
            self.read_refutations();
        }

        self.read_stale_bugs(deadline);
        self.board.unread = self.stale.len().max(usize::from(logs_wait));
        if !Arc::ptr_eq(&before.bugs, &self.board.bugs) {
            self.board.sum_up();
        }
        differ(&before, &self.board)
    }

    /// Lists an error among the board's problems, or takes the path off that list.
    fn note_problem<T>(&mut self, path: &str, result: Result<T>) -> Option<T> {
        match &result {
            Ok(_) => self.board.problems.remove(path),
            Err(error) => self.board.problems.insert(path.to_owned(), format!("{error:#}")),
        };
        result.ok()
    }

    fn read_plan(&mut self) -> Result<()> {
        let modified = Some([paths::PLAN, paths::RECEIPTS].map(|path| self.folder.modified(path)));
        if modified == self.plan_modified {
            return Ok(());
        }
        let plan = self.folder.plan()?;
        let with_receipts = self.folder.bugs_with_receipts()?;
        self.plan_modified = modified;

        let (settings, manifest) = plan.map(|plan| (Arc::new(plan.settings), plan.bugs)).unzip();
        let manifest = manifest.unwrap_or_default();
        let old_manifest = self.board.bugs.iter().take(self.planned_bugs).map(|bug| &bug.id);
        if settings != self.board.settings || !manifest.iter().eq(old_manifest) {
            self.replan(settings, &manifest);
        }
        for id in &with_receipts {
            self.position(id);
        }
        Ok(())
    }

    /// Puts the manifest's bugs first. What was read of a bug is kept.
    fn replan(&mut self, settings: Option<Arc<Settings>>, manifest: &[BugId]) {
        let old = self.board.clone();
        self.board.settings = settings;
        self.board.clear_bugs();
        self.planned_bugs = manifest.len();
        self.stale.clear();

        for id in manifest.iter().chain(old.bugs.iter().map(|bug| &bug.id)) {
            let at = self.position(id);
            if let Some(old_position) = old.position(id) {
                Arc::make_mut(&mut self.board.bugs)[at] = Arc::clone(&old.bugs[old_position]);
            }
        }
    }

    /// A bug's place on the board, to which it is added if it is new.
    fn position(&mut self, id: &BugId) -> usize {
        self.board.position(id).unwrap_or_else(|| {
            let at = self.board.add_bug(Arc::new(Bug::new(id.clone())));
            self.stale.insert(at);
            at
        })
    }

    fn read_events(&mut self) -> Result<()> {
        let mut events = self.events.read_new(&self.folder)?;
        events.iter().for_each(|event| self.apply(event));

        // A reservation is bookkeeping: the call's `Spent` follows it.
        events.retain(|event| !matches!(event.kind, EventKind::Reserved { .. }));
        if !events.is_empty() {
            let recent = Arc::make_mut(&mut self.board.recent_events);
            recent.extend(events.drain(events.len().saturating_sub(RECENT_EVENTS)..).map(Arc::new));
            recent.drain(..recent.len().saturating_sub(RECENT_EVENTS));
        }
        Ok(())
    }

    fn apply(&mut self, event: &Event) {
        match &event.kind {
            EventKind::Started { bug_id, trial } => self.set_halt(bug_id, trial.as_ref(), None),
            EventKind::Prepared { bug_id } => self.set_halt(bug_id, None, None),
            EventKind::Committed { key } => self.set_halt(&key.bug_id, Some(&key.trial()), None),
            EventKind::Halted { bug_id, trial, cause, message } => {
                self.set_halt(bug_id, trial.as_ref(), Some(Halt { cause: *cause, message: message.clone() }));
            }
            _ => {}
        }
    }

    /// The bug may also have new files.
    fn set_halt(&mut self, bug: &BugId, trial: Option<&TrialKey>, halt: Option<Halt>) {
        let at = self.position(bug);
        let bugs = Arc::make_mut(&mut self.board.bugs);
        Arc::make_mut(&mut bugs[at]).set_halt(trial, halt);
        self.stale.insert(at);
    }

    fn read_reviews(&mut self) -> Result<()> {
        let unread = match self.review_files.change(&self.folder)? {
            Change::None => return Ok(()),
            Change::Added(paths) => paths,
            Change::Replaced(paths) => {
                self.board.reviews = Arc::default();
                paths
            }
        };

        self.board.problems.retain(|path, _| !path.starts_with(paths::REVIEWS));
        for path in unread {
            let review = self.folder.read_json::<Review>(&path);
            if let Some(review) = self.note_problem(&path, review).flatten() {
                Arc::make_mut(&mut self.board.reviews).add(review);
                self.review_files.mark_read(path);
            }
        }
        Ok(())
    }

    fn read_refutations(&mut self) {
        let changed = self.refutation_files.changed(&self.folder);
        for path in self.note_problem(paths::COUNTEREXAMPLES, changed).unwrap_or_default() {
            let read = self.folder.read_json(&path);
            let refutation = self.note_problem(&path, read).flatten();
            Arc::make_mut(&mut self.board.refutations).set(path, refutation);
        }
    }

    fn read_stale_bugs(&mut self, deadline: Option<Instant>) {
        while let Some(at) = self.stale.pop_first() {
            self.read_bug(at);
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
        }
    }

    fn read_bug(&mut self, at: usize) {
        let mut bug = Bug::clone(&self.board.bugs[at]);
        let record = self.folder.bug(&bug.id);
        bug.setup = self.note_problem(&paths::bug(&bug.id), record).flatten().map(Into::into);

        let keys = self.folder.rounds(&bug.id);
        for key in self.note_problem(&format!("{}/{}", paths::RECEIPTS, bug.id), keys).unwrap_or_default() {
            self.read_round_if_new(&mut bug, &key);
        }

        let is_in_manifest = at < self.planned_bugs;
        bug.apply_plan(self.board.settings.as_deref().filter(|_| is_in_manifest));
        Arc::make_mut(&mut self.board.bugs)[at] = Arc::new(bug);
    }

    fn read_round_if_new(&mut self, bug: &mut Bug, key: &RoundKey) {
        let rounds = &mut bug.trial_mut(&key.arm, key.sample).rounds;
        let found = rounds.binary_search_by_key(&(key.attempt, key.round), |round| (round.attempt, round.round));
        let Err(place) = found else { return };
        let round = Round::read(&self.folder, key);
        if let Some(round) = self.note_problem(&paths::receipt(key), round) {
            rounds.insert(place, round);
        }
    }
}

fn differ(old: &Board, new: &Board) -> bool {
    !Arc::ptr_eq(&old.bugs, &new.bugs)
        || !Arc::ptr_eq(&old.reviews, &new.reviews)
        || !Arc::ptr_eq(&old.recent_events, &new.recent_events)
        || !Arc::ptr_eq(&old.refutations, &new.refutations)
        || old.live != new.live
        || old.problems != new.problems
        || old.unread != new.unread
}
