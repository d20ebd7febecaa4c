//! What the engines are doing now.

use anyhow::Result;
use jiff::Timestamp;

use super::{Totals, TrialState};
use crate::record::{Activity, BugId, EngineState, Heartbeat, Pause, words};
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

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Live {
    pub engines: Vec<Heartbeat>,
    /// Engines whose heartbeat has stopped without a goodbye.
    pub dead: Vec<Heartbeat>,
    pub pause: Option<Pause>,
    pub stepping: bool,
    /// How many requests wait for an engine.
    pub requests: usize,
}

impl Live {
    pub(super) fn read(folder: &Folder, now: Timestamp) -> Result<Self> {
        let is_alive = |heartbeat: &Heartbeat| heartbeat.is_alive(now) && !folder.is_known_dead(heartbeat);
        let (engines, dead) = folder.heartbeats()?.into_iter().partition(is_alive);
        let (pause, stepping, requests) = (folder.pause()?, folder.is_stepping(), folder.requests()?.len());
        Ok(Self { engines, dead, pause, stepping, requests })
    }

    pub fn work(&self) -> impl Iterator<Item = &Activity> {
        self.engines.iter().flat_map(|engine| &engine.work)
    }

    /// The round in flight of a trial.
    pub fn activity(&self, bug: &BugId, arm: &str, sample: u32) -> Option<&Activity> {
        self.work().find(|work| {
            work.round.as_ref().is_some_and(|key| key.sample == sample && key.bug_id == *bug && key.arm == arm)
        })
    }

    /// The set-up in flight of a bug.
    pub fn setup(&self, bug: &BugId) -> Option<&Activity> {
        self.work().find(|work| work.round.is_none() && work.bug_id == *bug)
    }

    pub(super) fn run_state(&self, totals: &Totals, started: bool) -> RunState {
        let busy = self.engines.iter().any(|engine| engine.serves && engine.state != EngineState::Paused);
        let left = totals.count(TrialState::Pending) + totals.count(TrialState::Error);
        match &self.pause {
            Some(_) if busy => RunState::Pausing,
            Some(_) => RunState::Paused,
            None if !self.engines.is_empty() => RunState::Running,
            None if !started => RunState::NotStarted,
            None if left > 0 => RunState::Stopped,
            None => RunState::Finished,
        }
    }
}
