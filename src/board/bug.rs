//! One bug on the board: its controls, its trials, and a compact row for each round.

use jiff::Timestamp;
use serde::Deserialize;

use crate::config::Settings;
use crate::record::{ApplyStatus, BugId, BugRecord, ControlKind, HaltCause, Origin, Runner, Status, TrialKey, words};

words! {
    TrialState {
        Pending = "pending",
        Running = "running",
        /// Its latest attempt has a plausible round, or has used all its rounds.
        Finished = "finished",
        Error = "error",
        Limit = "limit",
        Unavailable = "unavailable",
        Unreproducible = "unreproducible",
    }
}

/// A round's outcome, as coarse as a table needs it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The reply held no patch that could climb the ladder.
    NotApplied,
    Failed,
    Timeout,
    Plausible,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Round {
    pub attempt: u32,
    pub round: u32,
    pub origin: Origin,
    pub outcome: Outcome,
    /// Kept for plausible rounds only.
    pub tokens_hash: Option<Box<str>>,
    /// Input and output; `None` where the provider gave no count.
    pub tokens: Option<u64>,
    pub dollars: Option<f64>,
    pub finished_at: Timestamp,
}

/// The fields of a receipt that the board reads. Skipping the rest halves the time to load.
#[derive(Deserialize)]
pub(super) struct Brief {
    pub format: u32,
    pub bug_id: BugId,
    pub arm: String,
    pub sample: u32,
    pub attempt: u32,
    pub round: u32,
    origin: Origin,
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cost_usd: Option<f64>,
    compile_status: Status,
    triggering_status: Status,
    relevant_status: Status,
    full_status: Status,
    apply_status: ApplyStatus,
    plausible: bool,
    tokens_hash: Option<Box<str>>,
    finished_at: Timestamp,
}

impl From<Brief> for Round {
    fn from(brief: Brief) -> Self {
        let rungs = [brief.compile_status, brief.triggering_status, brief.relevant_status, brief.full_status];
        let outcome = match brief.apply_status {
            _ if brief.plausible => Outcome::Plausible,
            _ if rungs.contains(&Status::Timeout) => Outcome::Timeout,
            ApplyStatus::Applied => Outcome::Failed,
            _ if rungs.contains(&Status::Fail) => Outcome::Failed,
            _ => Outcome::NotApplied,
        };
        Self {
            attempt: brief.attempt,
            round: brief.round,
            origin: brief.origin,
            outcome,
            tokens_hash: brief.tokens_hash.filter(|_| brief.plausible),
            tokens: brief.input_tokens.zip(brief.output_tokens).map(|(input, output)| input.saturating_add(output)),
            dollars: brief.cost_usd,
            finished_at: brief.finished_at,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Halt {
    pub cause: HaltCause,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    pub arm: String,
    pub sample: u32,
    /// Whether the settings ask for it, as opposed to a hand-written or imported patch.
    pub planned: bool,
    /// By attempt, then round.
    pub rounds: Vec<Round>,
    pub halt: Option<Halt>,
    /// Never `Running`, which only [`super::Board::state`] can tell.
    pub state: TrialState,
}

impl Trial {
    /// The rounds of the latest attempt.
    pub fn latest(&self) -> &[Round] {
        let attempt = self.rounds.last().map_or(1, |round| round.attempt);
        &self.rounds[self.rounds.partition_point(|round| round.attempt < attempt)..]
    }

    pub fn is_plausible(&self) -> bool {
        self.rounds.iter().any(|round| round.outcome == Outcome::Plausible)
    }

    /// Plausible at the first attempt, with no help from a person: what counts for its arm.
    pub fn is_plausible_unaided(&self) -> bool {
        let mut unaided = self.rounds.iter().take_while(|round| round.attempt == 1 && round.origin != Origin::Edited);
        unaided.any(|round| round.outcome == Outcome::Plausible)
    }
}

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
    /// Of the set-up, and so of every trial that has not finished.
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

    fn find(&self, arm: &str, sample: u32) -> Result<usize, usize> {
        self.trials.binary_search_by(|trial| (trial.arm.as_str(), trial.sample).cmp(&(arm, sample)))
    }

    pub(super) fn trial_mut(&mut self, arm: &str, sample: u32) -> &mut Trial {
        let at = self.find(arm, sample).unwrap_or_else(|at| {
            let (arm, rounds, state) = (arm.to_owned(), Vec::new(), TrialState::Pending);
            self.trials.insert(at, Trial { arm, sample, planned: false, rounds, halt: None, state });
            at
        });
        &mut self.trials[at]
    }

    /// Adds the trials that `settings` plan for this bug, and works out every trial's state.
    pub(super) fn settle(&mut self, settings: Option<&Settings>) {
        self.trials.iter_mut().for_each(|trial| trial.planned = false);
        if let Some(settings) = settings {
            for arm in planned_arms(settings) {
                (1..=settings.samples).for_each(|sample| self.trial_mut(arm, sample).planned = true);
            }
        }
        self.trials.retain(|trial| trial.planned || trial.halt.is_some() || !trial.rounds.is_empty());
        let max_rounds = settings.map_or(0, |settings| settings.max_rounds);
        let trouble = self.trouble().map(|(state, _)| state);
        for trial in &mut self.trials {
            let ended = |last: &Round| !trial.planned || last.outcome == Outcome::Plausible || last.round >= max_rounds;
            trial.state = match &trial.halt {
                Some(halt) => halt.cause.into(),
                None if trial.rounds.last().is_some_and(ended) => TrialState::Finished,
                None => trouble.unwrap_or(TrialState::Pending),
            };
        }
    }
}

/// An experiment with no model only holds hand-written and imported patches.
pub(super) fn planned_arms(settings: &Settings) -> impl Iterator<Item = &String> {
    settings.arms.iter().filter(|arm| settings.model_of(arm).is_some())
}

impl From<HaltCause> for TrialState {
    fn from(cause: HaltCause) -> Self {
        match cause {
            HaltCause::Error => Self::Error,
            HaltCause::Limit => Self::Limit,
            HaltCause::Unavailable => Self::Unavailable,
        }
    }
}
