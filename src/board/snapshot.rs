//! The board itself: an experiment as it stood at one moment.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use super::bug::{Bug, planned_arms};
use super::live::Live;
use super::refutations::Refutations;
use super::round::Round;
use super::totals::Totals;
use super::trial::{Trial, TrialState};
use crate::config::Settings;
use crate::record::{BugId, EngineState, Event, RoundKey, TrialKey, words};
use crate::review::{Candidate, Reviews};
use crate::store::Folder;

words! {
    RunState {
        NotStarted = "not_started",
        Running = "running",
        /// A pause was asked for, and rounds are still in flight.
        Pausing = "pausing",
        Paused = "paused",
        /// Work is left, and no engine is alive to do it.
        Stopped = "stopped",
        Finished = "finished",
    }
}

/// Cheap to clone: its large parts are shared.
#[derive(Clone, Debug, Default)]
pub struct Board {
    pub name: String,
    /// `None` until work first starts.
    pub settings: Option<Arc<Settings>>,
    /// The arms that call a model, then those of hand-written and imported patches.
    pub arms: Vec<String>,
    /// In the manifest's order, then any others that have receipts.
    pub bugs: Arc<Vec<Arc<Bug>>>,
    /// The plausible patches, each once, in an order that says nothing of their arms.
    pub candidates: Arc<Vec<Candidate>>,
    pub reviews: Arc<Reviews>,
    pub refutations: Arc<Refutations>,
    pub live: Live,
    pub totals: Totals,
    /// The latest events of all engines, oldest first.
    pub recent_events: Arc<VecDeque<Arc<Event>>>,
    /// What could not be read, by path.
    pub problems: BTreeMap<String, String>,
    /// How many bugs are still to be read.
    pub unread: usize,
    positions: Arc<HashMap<BugId, usize>>,
}

impl Board {
    /// The board before anything is read.
    pub fn unread(folder: &Folder) -> Self {
        Self { name: folder.name(), unread: 1, ..Self::default() }
    }

    pub fn position(&self, bug: &BugId) -> Option<usize> {
        self.positions.get(bug).copied()
    }

    pub fn bug(&self, bug: &BugId) -> Option<&Bug> {
        self.bugs.get(self.position(bug)?).map(Arc::as_ref)
    }

    /// `None` until the round has a receipt.
    pub fn round(&self, key: &RoundKey) -> Option<&Round> {
        let trial = self.bug(&key.bug_id)?.trial(&key.arm, key.sample)?;
        trial.rounds.iter().find(|round| round.attempt == key.attempt && round.round == key.round)
    }

    pub fn state(&self, bug: &Bug, trial: &Trial) -> TrialState {
        if self.live.activity(&bug.id, &trial.arm, trial.sample).is_some() { TrialState::Running } else { trial.state }
    }

    /// Every trial and its state, planned or not.
    pub fn trials(&self) -> impl Iterator<Item = (TrialKey, TrialState)> {
        self.bugs.iter().flat_map(|bug| bug.trials.iter().map(|trial| (bug.key(trial), self.state(bug, trial))))
    }

    pub fn run_state(&self) -> RunState {
        let engines = &self.live.engines;
        let is_busy = engines.iter().any(|engine| engine.serves && engine.state != EngineState::Paused);
        match &self.live.pause {
            Some(_) if is_busy => RunState::Pausing,
            Some(_) => RunState::Paused,
            None if !engines.is_empty() => RunState::Running,
            None if self.settings.is_none() => RunState::NotStarted,
            None if self.totals.ended() < self.totals.trials() => RunState::Stopped,
            None => RunState::Finished,
        }
    }

    /// What stopped trials, other than their patches: where, in what state, and why.
    pub fn halts(&self) -> Vec<(String, TrialState, &str)> {
        let mut halts = Vec::new();
        for bug in self.bugs.iter() {
            halts.extend(bug.trouble().map(|(state, why)| (bug.id.to_string(), state, why)));
            for trial in &bug.trials {
                if let Some(halt) = &trial.halt {
                    halts.push((bug.key(trial).to_string(), halt.cause.into(), halt.message.as_str()));
                }
            }
        }
        halts
    }

    /// Returns its position.
    pub(super) fn add_bug(&mut self, bug: Arc<Bug>) -> usize {
        let at = self.bugs.len();
        Arc::make_mut(&mut self.positions).insert(bug.id.clone(), at);
        Arc::make_mut(&mut self.bugs).push(bug);
        at
    }

    pub(super) fn clear_bugs(&mut self) {
        self.bugs = Arc::default();
        self.positions = Arc::default();
    }

    /// Works out again all that follows from the bugs.
    pub(super) fn sum_up(&mut self) {
        self.totals = Totals::of(&self.bugs);

        let candidates: Vec<_> = self.bugs.iter().flat_map(|bug| bug.candidates()).collect();
        if candidates != *self.candidates {
            self.candidates = Arc::new(candidates);
        }

        let planned: Vec<&String> = self.settings.iter().flat_map(|settings| planned_arms(settings)).collect();
        let unplanned = self.bugs.iter().flat_map(|bug| &bug.trials).filter(|trial| !trial.planned);
        let others: BTreeSet<&String> =
            unplanned.map(|trial| &trial.arm).filter(|arm| !planned.contains(arm)).collect();
        self.arms = planned.into_iter().chain(others).cloned().collect();
    }
}
