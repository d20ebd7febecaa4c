//! What the engines are doing now.

use anyhow::Result;
use jiff::Timestamp;

use crate::record::{Activity, BugId, Heartbeat, Pause, RoundKey, Stage};
use crate::store::Folder;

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
        Ok(Self {
            engines,
            dead,
            pause: folder.pause()?,
            stepping: folder.is_stepping(),
            requests: folder.requests()?.len(),
        })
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

    /// The preparation in flight of a bug.
    pub fn setup(&self, bug: &BugId) -> Option<&Activity> {
        let is_preparation = |work: &Activity| work.round.is_none() && !matches!(work.stage, Stage::Refuting { .. });
        self.work().find(|work| work.bug_id == *bug && is_preparation(work))
    }

    /// The search in flight for a counterexample to a round's patch.
    pub fn search(&self, key: &RoundKey) -> Option<&Activity> {
        self.work().find(|work| matches!(&work.stage, Stage::Refuting { of } if of == key))
    }
}
