//! The experiment folder as a live, read-only snapshot.
//!
//! A board holds a few bytes per round. Whoever needs a whole receipt reads it from the folder.

mod bug;
mod live;
mod reader;
mod totals;

pub use bug::{Bug, Outcome, Round, Trial, TrialState};
pub use live::{Live, RunState};
pub use reader::Reader;
pub use totals::Totals;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use anyhow::Result;

use crate::config::Settings;
use crate::record::{BugId, TrialKey};
use crate::review::{Candidate, Reviews};
use crate::store::Folder;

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
    pub live: Live,
    pub totals: Totals,
    /// What could not be read, by path.
    pub problems: BTreeMap<String, String>,
    /// How many bugs are still to be read.
    pub unread: usize,
    index: Arc<HashMap<BugId, usize>>,
}

impl Board {
    /// The board before anything is read.
    pub fn unread(folder: &Folder) -> Self {
        Self { name: folder.name(), unread: 1, ..Self::default() }
    }

    /// Reads the whole folder once.
    pub fn load(folder: &Folder) -> Result<Self> {
        folder.plan()?;
        let mut reader = Reader::new(folder.clone());
        reader.refresh(None);
        Ok(reader.board().clone())
    }

    pub fn position(&self, bug: &BugId) -> Option<usize> {
        self.index.get(bug).copied()
    }

    pub fn bug(&self, bug: &BugId) -> Option<&Bug> {
        self.bugs.get(self.position(bug)?).map(Arc::as_ref)
    }

    pub fn state(&self, bug: &Bug, trial: &Trial) -> TrialState {
        if self.live.activity(&bug.id, &trial.arm, trial.sample).is_some() { TrialState::Running } else { trial.state }
    }

    /// Every trial and its state, planned or not.
    pub fn trials(&self) -> impl Iterator<Item = (TrialKey, TrialState)> {
        self.bugs.iter().flat_map(|bug| bug.trials.iter().map(|trial| (bug.key(trial), self.state(bug, trial))))
    }

    pub fn run_state(&self) -> RunState {
        self.live.run_state(&self.totals, self.settings.is_some())
    }

    /// What stopped trials, other than their patches: where, in what state, and why.
    pub fn halts(&self) -> Vec<(String, TrialState, &str)> {
        let mut halts = Vec::new();
        for bug in self.bugs.iter() {
            halts.extend(bug.trouble().map(|(state, why)| (bug.id.to_string(), state, why)));
            for trial in &bug.trials {
                halts.extend(trial.halt.as_ref().map(|halt| (bug.key(trial).to_string(), trial.state, &*halt.message)));
            }
        }
        halts
    }
}

#[cfg(test)]
pub mod fixture;
#[cfg(test)]
mod tests;
