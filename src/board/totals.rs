//! The sums over a board, worked out once per change so that drawing costs nothing.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;

use super::bug::Bug;
use super::live::Live;
use super::round::Round;
use super::trial::TrialState;
use crate::record::Origin;

/// How many of the latest trials set the pace for the time left.
const PACE_TRIALS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// The planned trials in each state. A running one counts under the state that it left.
    states: BTreeMap<TrialState, usize>,
    pub rounds: usize,
    /// Trials with a plausible round, however it came about.
    pub plausible: usize,
    /// Leaves out retries and edited rounds.
    pub plausible_by_arm: BTreeMap<String, usize>,
    pub tokens: u64,
    /// Calls to a model whose tokens the provider did not count.
    pub uncounted: usize,
    pub dollars: Option<f64>,
    pub scripted: bool,
    pub replayed: bool,
    /// When each planned trial finished, earliest first.
    finishes: Arc<Vec<Timestamp>>,
}

impl Totals {
    pub(super) fn of(bugs: &[Arc<Bug>]) -> Self {
        let mut totals = Self::default();
        let mut finishes = Vec::new();
        for trial in bugs.iter().flat_map(|bug| &bug.trials) {
            if trial.planned {
                *totals.states.entry(trial.state).or_default() += 1;
                let last = trial.rounds.last().filter(|_| trial.state == TrialState::Finished);
                finishes.extend(last.map(|round| round.finished_at));
            }
            totals.plausible += usize::from(trial.is_plausible());
            if trial.is_plausible_unaided() {
                *totals.plausible_by_arm.entry(trial.arm.clone()).or_default() += 1;
            }
            trial.rounds.iter().for_each(|round| totals.add(round));
        }

        finishes.sort_unstable();
        Self { finishes: Arc::new(finishes), ..totals }
    }

    fn add(&mut self, round: &Round) {
        self.rounds += 1;
        self.tokens = self.tokens.saturating_add(round.tokens.unwrap_or(0));
        self.uncounted += usize::from(round.tokens.is_none() && round.origin == Origin::Model);
        if let Some(cost) = round.dollars {
            *self.dollars.get_or_insert(0.0) += cost;
        }
        self.scripted |= round.origin == Origin::Scripted;
        self.replayed |= round.origin == Origin::Replay;
    }

    pub fn count(&self, state: TrialState) -> usize {
        self.states.get(&state).copied().unwrap_or(0)
    }

    /// The plausible trials that count for no arm, being retried or edited.
    pub fn plausible_aided(&self) -> usize {
        self.plausible - self.plausible_by_arm.values().sum::<usize>()
    }

    /// The planned trials.
    pub fn trials(&self) -> usize {
        self.states.values().sum()
    }

    /// The planned trials of which nothing more will come.
    pub fn ended(&self) -> usize {
        self.trials() - self.count(TrialState::Pending) - self.count(TrialState::Error)
    }

    /// At the pace of the latest trials that the engines now alive have finished.
    pub fn seconds_left(&self, live: &Live) -> Option<u64> {
        let started = live.engines.iter().filter(|engine| engine.serves).map(|engine| engine.started_at).min()?;
        let theirs = &self.finishes[self.finishes.partition_point(|at| *at < started)..];
        let skipped = theirs.len().saturating_sub(PACE_TRIALS);
        let since = skipped.checked_sub(1).map_or(started, |before| theirs[before]);
        let seconds = u64::try_from(theirs.last()?.as_second() - since.as_second()).ok()?;
        let pending = self.count(TrialState::Pending) as u64;
        (pending > 0 && live.pause.is_none()).then(|| seconds * pending / (theirs.len() - skipped) as u64)
    }
}
