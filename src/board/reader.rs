//! Keeps a board in step with its folder, reading only what has changed.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;

use super::bug::{Brief, Halt, planned_arms};
use super::{Board, Bug, Live, Round, Totals, totals};
use crate::record::{BugId, EventKind, FORMAT, Review, RoundKey};
use crate::store::{EventReader, Folder, paths};

pub struct Reader {
    folder: Folder,
    board: Board,
    events: EventReader,
    /// The positions of the bugs whose files are to be read.
    stale: BTreeSet<usize>,
    /// How many of the board's bugs, from the first, are the manifest's.
    planned: usize,
    /// When the plan and the list of bugs with receipts last changed.
    outline: Option<[Option<SystemTime>; 2]>,
    /// When each reviewer's folder last changed.
    review_folders: Vec<Option<SystemTime>>,
    review_files: HashSet<String>,
}

impl Reader {
    /// Reads nothing yet.
    pub fn new(folder: Folder) -> Self {
        Self {
            board: Board::unread(&folder),
            folder,
            events: EventReader::default(),
            stale: BTreeSet::new(),
            planned: 0,
            outline: None,
            review_folders: Vec::new(),
            review_files: HashSet::new(),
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
        self.board.live = self.noting(paths::LIVE, live).unwrap_or_default();
        let outline = self.read_outline();
        self.noting(paths::PLAN, outline);
        // The long logs wait until the first bugs are on the screen.
        if budget.is_none() || !before.bugs.is_empty() {
            let events = self.read_events();
            self.noting(paths::EVENTS, events);
            let reviews = self.read_reviews();
            self.noting(paths::REVIEWS, reviews);
        }
        while let Some(at) = self.stale.pop_first() {
            self.read_bug(at);
            if deadline.is_some_and(|deadline| Instant::now() > deadline) {
                break;
            }
        }
        let is_first_sight = budget.is_some() && before.bugs.is_empty() && !self.board.bugs.is_empty();
        self.board.unread = self.stale.len().max(usize::from(is_first_sight));
        let bugs_changed = !Arc::ptr_eq(&before.bugs, &self.board.bugs);
        if bugs_changed {
            self.sum_up();
        }
        bugs_changed
            || !Arc::ptr_eq(&before.reviews, &self.board.reviews)
            || (&before.live, &before.problems, before.unread)
                != (&self.board.live, &self.board.problems, self.board.unread)
    }

    fn noting<T>(&mut self, path: &str, result: Result<T>) -> Option<T> {
        match &result {
            Ok(_) => self.board.problems.remove(path),
            Err(error) => self.board.problems.insert(path.to_owned(), format!("{error:#}")),
        };
        result.ok()
    }

    fn read_outline(&mut self) -> Result<()> {
        let outline = Some([paths::PLAN, paths::RECEIPTS].map(|path| self.folder.modified(path)));
        if outline == self.outline {
            return Ok(());
        }
        let plan = self.folder.plan()?;
        let others = self.folder.bugs_with_receipts()?;
        self.outline = outline;
        let (settings, mut ids) = plan.map(|plan| (Arc::new(plan.settings), plan.bugs)).unzip();
        let mut ids = ids.take().unwrap_or_default();
        let replanned = settings != self.board.settings
            || !ids.iter().eq(self.board.bugs.iter().take(self.planned).map(|bug| &bug.id));
        if replanned {
            self.planned = ids.len();
            let old = self.board.clone();
            ids.extend(old.bugs.iter().map(|bug| bug.id.clone()));
            (self.board.settings, self.board.bugs, self.board.index) = (settings, Arc::default(), Arc::default());
            self.stale.clear();
            for id in &ids {
                let at = self.position(id);
                if let Some(known) = old.position(id) {
                    Arc::make_mut(&mut self.board.bugs)[at] = Arc::clone(&old.bugs[known]);
                }
            }
        }
        for id in &others {
            self.position(id);
        }
        Ok(())
    }

    /// A bug's place on the board, to which it is added if it is new.
    fn position(&mut self, id: &BugId) -> usize {
        self.board.position(id).unwrap_or_else(|| {
            let at = self.board.bugs.len();
            Arc::make_mut(&mut self.board.bugs).push(Arc::new(Bug::new(id.clone())));
            Arc::make_mut(&mut self.board.index).insert(id.clone(), at);
            self.stale.insert(at);
            at
        })
    }

    fn bug_mut(&mut self, at: usize) -> &mut Bug {
        Arc::make_mut(&mut Arc::make_mut(&mut self.board.bugs)[at])
    }

    fn read_events(&mut self) -> Result<()> {
        for event in self.events.read_new(&self.folder)? {
            let (id, trial, halt) = match event.kind {
                EventKind::Started { bug_id, trial } => (bug_id, trial, None),
                EventKind::Prepared { bug_id } => (bug_id, None, None),
                EventKind::Committed { key } => (key.bug_id.clone(), Some(key.trial()), None),
                EventKind::Halted { bug_id, trial, cause, message } => (bug_id, trial, Some(Halt { cause, message })),
                EventKind::Reserved { .. } | EventKind::Spent { .. } | EventKind::Paused { .. } => continue,
            };
            let at = self.position(&id);
            let bug = self.bug_mut(at);
            let known =
                trial.as_ref().map_or(&bug.halt, |key| bug.trial(&key.arm, key.sample).map_or(&None, |t| &t.halt));
            let differs = *known != halt;
            match trial {
                Some(key) if differs => bug.trial_mut(&key.arm, key.sample).halt = halt,
                None if differs => bug.halt = halt,
                _ => {}
            }
            self.stale.insert(at);
        }
        Ok(())
    }

    fn read_reviews(&mut self) -> Result<()> {
        let reviewers = self.folder.list(paths::REVIEWS)?;
        let stamps: Vec<_> =
            reviewers.iter().map(|name| self.folder.modified(&format!("{}/{name}", paths::REVIEWS))).collect();
        // Two writes may share a timestamp, so a fresh one proves nothing.
        let is_fresh = |at: &SystemTime| at.elapsed().is_ok_and(|age| age < Duration::from_secs(3));
        if stamps == self.review_folders && !stamps.iter().flatten().any(is_fresh) {
            return Ok(());
        }
        self.review_folders = stamps;
        let files: HashSet<String> = self.folder.review_files()?.into_iter().collect();
        if !self.review_files.is_subset(&files) {
            (self.review_files, self.board.reviews) = Default::default();
        }
        self.board.problems.retain(|path, _| !path.starts_with(paths::REVIEWS));
        for path in files {
            if !self.review_files.contains(&path) {
                let review = self.folder.read_json::<Review>(&path);
                if let Some(review) = self.noting(&path, review).flatten() {
                    Arc::make_mut(&mut self.board.reviews).add(review);
                    self.review_files.insert(path);
                }
            }
        }
        Ok(())
    }

    fn read_bug(&mut self, at: usize) {
        let mut bug = Bug::clone(&self.board.bugs[at]);
        let record = self.folder.bug(&bug.id);
        bug.setup = self.noting(&paths::bug(&bug.id), record).flatten().map(Into::into);
        let keys = self.folder.rounds(&bug.id);
        for key in self.noting(&format!("{}/{}", paths::RECEIPTS, bug.id), keys).unwrap_or_default() {
            let rounds = &mut bug.trial_mut(&key.arm, key.sample).rounds;
            let place = rounds.binary_search_by_key(&(key.attempt, key.round), |round| (round.attempt, round.round));
            if let Err(place) = place {
                let path = paths::receipt(&key);
                let round = self.read_round(&path, &key);
                if let Some(round) = self.noting(&path, round) {
                    rounds.insert(place, round);
                }
            }
        }
        bug.settle(self.board.settings.as_deref().filter(|_| at < self.planned));
        Arc::make_mut(&mut self.board.bugs)[at] = Arc::new(bug);
    }

    fn read_round(&self, path: &str, key: &RoundKey) -> Result<Round> {
        let brief: Brief = self.folder.read_json(path)?.with_context(|| format!("{path} is missing"))?;
        ensure!(brief.format <= FORMAT, "{path} has format {}: upgrade patchdeck to read it", brief.format);
        let held = (&brief.bug_id, &brief.arm, brief.sample, brief.attempt, brief.round);
        ensure!(
            held == (&key.bug_id, &key.arm, key.sample, key.attempt, key.round),
            "{path} is damaged: it holds the receipt of another round"
        );
        Ok(brief.into())
    }

    fn sum_up(&mut self) {
        let board = &mut self.board;
        board.totals = Totals::of(&board.bugs);
        let candidates: Vec<_> = board.bugs.iter().flat_map(|bug| totals::candidates(bug)).collect();
        if candidates != *board.candidates {
            board.candidates = Arc::new(candidates);
        }
        let mut arms: Vec<String> =
            board.settings.iter().flat_map(|settings| planned_arms(settings)).cloned().collect();
        let trials = board.bugs.iter().flat_map(|bug| &bug.trials).filter(|trial| !trial.planned);
        let others: BTreeSet<&String> = trials.map(|trial| &trial.arm).filter(|arm| !arms.contains(arm)).collect();
        arms.extend(others.into_iter().cloned().collect::<Vec<_>>());
        board.arms = arms;
    }
}
