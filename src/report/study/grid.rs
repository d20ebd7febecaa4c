//! The grid of bugs × arms from which every table of scores is read. It needs no more than boards hold.

use std::collections::HashMap;

use super::arms::{Arm, ArmKind};
use super::counting::{self, Best, Tally};
use crate::board::{Board, Bug, Round, Trial, TrialState};
use crate::record::{BugId, Origin, Receipt};

pub struct Study<'a> {
    /// One for each experiment.
    pub boards: Vec<&'a Board>,
    pub arms: Vec<Arm>,
    /// In the order of the manifests.
    pub bugs: Vec<BugRow<'a>>,
}

pub struct BugRow<'a> {
    pub id: &'a BugId,
    /// The experiments that have this bug, each with what it holds of it.
    pub places: Vec<(usize, &'a Bug)>,
    /// One for each arm; `None` where the arm is not meant to try this bug.
    pub entries: Vec<Option<Entry<'a>>>,
}

/// One arm's work on one bug.
pub struct Entry<'a> {
    pub experiment: usize,
    board: &'a Board,
    bug: &'a Bug,
    trials: &'a [Trial],
    /// `None` until each of the arm's samples has ended.
    pub result: Option<Best>,
}

impl<'a> Study<'a> {
    pub fn new(boards: Vec<&'a Board>, arms: Vec<Arm>, is_wanted: impl Fn(&BugId) -> bool) -> Self {
        let mut order = Vec::new();
        let mut places: HashMap<&BugId, Vec<(usize, &Bug)>> = HashMap::new();
        for (experiment, board) in boards.iter().enumerate() {
            for bug in board.bugs.iter().filter(|bug| is_wanted(&bug.id)) {
                let known = places.entry(&bug.id).or_default();
                if known.is_empty() {
                    order.push(&bug.id);
                }
                known.push((experiment, bug));
            }
        }

        let row = |id: &'a BugId| {
            let places = places.remove(id).unwrap_or_default();
            let entry_of = |arm: &Arm| {
                let own = places.iter().filter(|(experiment, _)| arm.experiments.contains(experiment));
                let entries = own.filter_map(|&(experiment, bug)| Entry::new(arm, experiment, boards[experiment], bug));
                // Only a tool can have several, if it was imported into several experiments.
                entries.max_by_key(|entry| entry.result)
            };
            let entries = arms.iter().map(entry_of).collect();
            BugRow { id, places, entries }
        };
        let bugs = order.into_iter().map(row).collect();
        Self { boards, arms, bugs }
    }

    /// The bugs that every arm finished, each with the arms' results.
    pub fn shared_bugs(&self) -> Vec<(&BugRow<'a>, Vec<Best>)> {
        let results = |bug: &BugRow| bug.entries.iter().map(|entry| entry.as_ref()?.result).collect::<Option<Vec<_>>>();
        let bugs = self.bugs.iter().filter(|_| !self.arms.is_empty());
        bugs.filter_map(|bug| Some((bug, results(bug)?))).collect()
    }

    /// The arms that call a model, each with its place among all. A tool has no samples and no costs.
    pub fn model_arms(&self) -> impl Iterator<Item = (usize, &Arm)> {
        self.arms.iter().enumerate().filter(|(_, arm)| !arm.is_imported())
    }

    pub fn has_tools(&self) -> bool {
        self.arms.iter().any(Arm::is_imported)
    }

    /// Whether a counted round is still to come.
    pub fn is_running(&self) -> bool {
        let mut entries = self.bugs.iter().flat_map(|bug| &bug.entries).flatten();
        self.boards.iter().any(|board| board.unread > 0) || entries.any(Entry::is_running)
    }

    /// What an experiment calls an arm, as this report calls it.
    pub fn arm_name(&self, experiment: usize, own_name: &str) -> String {
        let arm = self.arms.iter().find(|arm| arm.own_name == own_name && arm.experiments.contains(&experiment));
        arm.map_or(own_name, |arm| &arm.name).to_owned()
    }
}

impl<'a> Entry<'a> {
    fn new(arm: &Arm, experiment: usize, board: &'a Board, bug: &'a Bug) -> Option<Self> {
        let trials = bug.arm(&arm.own_name);
        let result = match arm.kind {
            ArmKind::Imported => tool_result(board, bug, trials),
            ArmKind::Model(_) if trials.iter().any(|trial| trial.planned) => arm_result(board, bug, trials),
            ArmKind::Model(_) => return None,
        };
        Some(Self { experiment, board, bug, trials, result })
    }

    /// Of all its samples, one after another.
    pub fn counted_rounds(&self) -> impl Iterator<Item = &'a Round> + use<'a> {
        samples(self.trials).flat_map(counting::counted)
    }

    /// Whether this receipt of its experiment counts for it.
    pub fn counts(&self, receipt: &Receipt) -> bool {
        let Some(trial) = self.trials.first().filter(|trial| trial.arm == receipt.arm) else { return false };
        if trial.planned { counting::counts(self.bug, receipt) } else { receipt.origin == Origin::Imported }
    }

    pub fn best_of(&self, rounds: impl IntoIterator<Item = &'a Round>) -> Best {
        Best::of(rounds, &self.bug.id, &self.board.reviews)
    }

    /// The samples that have ended.
    pub fn sample_tally(&self) -> Tally {
        let ended = samples(self.trials).filter(|trial| has_ended(self.board, trial));
        ended.map(|trial| self.best_of(counting::counted(trial))).collect()
    }

    fn is_running(&self) -> bool {
        let can_go_on = |trial: &&Trial| matches!(trial.state, TrialState::Pending | TrialState::Error);
        samples(self.trials).filter(can_go_on).any(|trial| !has_ended(self.board, trial))
    }
}

fn samples(trials: &[Trial]) -> impl Iterator<Item = &Trial> {
    trials.iter().filter(|trial| trial.planned)
}

fn has_ended(board: &Board, trial: &Trial) -> bool {
    counting::has_ended(trial, board.settings.as_ref().map_or(0, |settings| settings.max_rounds))
}

fn arm_result(board: &Board, bug: &Bug, trials: &[Trial]) -> Option<Best> {
    let is_finished = samples(trials).all(|trial| has_ended(board, trial));
    is_finished.then(|| Best::of(samples(trials).flat_map(counting::counted), &bug.id, &board.reviews))
}

/// Tools publish only the patches that they found, so no patch is a miss, unless none could have been judged.
fn tool_result(board: &Board, bug: &Bug, trials: &[Trial]) -> Option<Best> {
    let rounds = trials.iter().flat_map(|trial| &trial.rounds).filter(|round| round.origin == Origin::Imported);
    let is_finished = !trials.is_empty() || bug.trouble().is_none();
    is_finished.then(|| Best::of(rounds, &bug.id, &board.reviews))
}
