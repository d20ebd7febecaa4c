//! One bug on the board: its controls and its trials.

use std::collections::BTreeMap;

use super::round::Round;
use super::trial::{Halt, Trial, TrialState};
use crate::config::Settings;
use crate::record::{BugId, BugRecord, ControlKind, Runner, TrialKey};
use crate::review::Candidate;

/// What the board keeps of `bug.json`.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    pub unreproducible: Option<String>,
    /// Each with whether it went as expected.
    pub controls: Vec<(ControlKind, bool)>,
    pub runner: Runner,
    pub runner_note: Option<String>,
}

impl From<BugRecord> for Setup {
    fn from(record: BugRecord) -> Self {
        Self {
            unreproducible: record.unreproducible,
            controls: record.controls.iter().map(|control| (control.kind, control.as_expected)).collect(),
            runner: record.runner,
            runner_note: record.runner_note,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Bug {
    pub id: BugId,
    pub setup: Option<Setup>,
    /// Of its preparation, and so of every trial that has not finished.
    pub halt: Option<Halt>,
    /// By arm, then sample.
    pub trials: Vec<Trial>,
}

impl Bug {
    pub(super) fn new(id: BugId) -> Self {
        Self { id, setup: None, halt: None, trials: Vec::new() }
    }

    pub fn key(&self, trial: &Trial) -> TrialKey {
        TrialKey { bug_id: self.id.clone(), arm: trial.arm.clone(), sample: trial.sample }
    }

    /// An arm's trials, by sample.
    pub fn arm(&self, arm: &str) -> &[Trial] {
        let rest = &self.trials[self.trials.partition_point(|trial| trial.arm.as_str() < arm)..];
        &rest[..rest.partition_point(|trial| trial.arm == arm)]
    }

    pub fn trial(&self, arm: &str, sample: u32) -> Option<&Trial> {
        self.find(arm, sample).ok().map(|at| &self.trials[at])
    }

    pub fn rounds(&self) -> impl Iterator<Item = &Round> {
        self.trials.iter().flat_map(|trial| &trial.rounds)
    }

    /// Why none of its trials can go on, if none can.
    pub fn trouble(&self) -> Option<(TrialState, &str)> {
        let unreproducible = self.setup.as_ref().and_then(|setup| setup.unreproducible.as_deref());
        let halted = self.halt.as_ref().map(|halt| (halt.cause.into(), halt.message.as_str()));
        halted.or(unreproducible.map(|why| (TrialState::Unreproducible, why)))
    }

    /// Its plausible patches, each once, by the hash of their tokens.
    pub(super) fn candidates(&self) -> impl Iterator<Item = Candidate> {
        let mut by_hash: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for trial in &self.trials {
            for round in &trial.rounds {
                if let Some(hash) = &round.tokens_hash {
                    by_hash.entry(hash).or_default().push(self.key(trial).round(round.attempt, round.round));
                }
            }
        }
        let candidate =
            |(hash, rounds): (&str, _)| Candidate { bug_id: self.id.clone(), tokens_hash: hash.into(), rounds };
        by_hash.into_iter().map(candidate)
    }

    fn find(&self, arm: &str, sample: u32) -> Result<usize, usize> {
        self.trials.binary_search_by(|trial| (trial.arm.as_str(), trial.sample).cmp(&(arm, sample)))
    }

    /// Adds the trial if it is new.
    pub(super) fn trial_mut(&mut self, arm: &str, sample: u32) -> &mut Trial {
        let at = self.find(arm, sample).unwrap_or_else(|at| {
            self.trials.insert(at, Trial::new(arm, sample));
            at
        });
        &mut self.trials[at]
    }

    /// Sets or lifts the halt of one trial or, with none, of the whole bug.
    pub(super) fn set_halt(&mut self, trial: Option<&TrialKey>, halt: Option<Halt>) {
        match trial {
            None => self.halt = halt,
            Some(key) if halt.is_none() && self.trial(&key.arm, key.sample).is_none() => {}
            Some(key) => self.trial_mut(&key.arm, key.sample).halt = halt,
        }
    }

    /// Adds the trials that `settings` plan for this bug, and works out every trial's state.
    pub(super) fn apply_plan(&mut self, settings: Option<&Settings>) {
        self.trials.iter_mut().for_each(|trial| trial.planned = false);
        if let Some(settings) = settings {
            for arm in planned_arms(settings) {
                (1..=settings.samples).for_each(|sample| self.trial_mut(arm, sample).planned = true);
            }
        }
        self.trials.retain(|trial| trial.planned || trial.halt.is_some() || !trial.rounds.is_empty());

        let max_rounds = settings.map_or(0, |settings| settings.max_rounds);
        let unfinished = self.trouble().map_or(TrialState::Pending, |(state, _)| state);
        for trial in &mut self.trials {
            trial.state = trial.own_state(max_rounds).unwrap_or(unfinished);
        }
    }
}

/// An experiment with no model only holds hand-written and imported patches.
pub(super) fn planned_arms(settings: &Settings) -> impl Iterator<Item = &String> {
    settings.arms.iter().filter(|arm| settings.has_trials(arm))
}
