//! Where the user is in a run: a bug, an arm, and one of the controls and rounds there.

use crate::board::{Board, Bug};
use crate::record::{Activity, BugId, RoundKey, TrialKey};

/// What the panes show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spot {
    /// A bug that has no controls yet.
    Bug(BugId),
    /// By its position in `bug.json`.
    Control(BugId, usize),
    Round(RoundKey),
}

impl Spot {
    pub fn bug(&self) -> &BugId {
        match self {
            Self::Bug(bug) | Self::Control(bug, _) | Self::Round(RoundKey { bug_id: bug, .. }) => bug,
        }
    }

    pub fn round(&self) -> Option<&RoundKey> {
        match self {
            Self::Round(key) => Some(key),
            _ => None,
        }
    }

    /// What an engine is doing here now.
    pub fn activity<'a>(&self, board: &'a Board) -> Option<&'a Activity> {
        match self {
            Self::Round(key) => board.live.work().find(|work| work.round.as_ref() == Some(key)),
            _ => board.live.setup(self.bug()),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cursor {
    pub bug: BugId,
    pub arm: String,
    /// `None` keeps to the latest.
    pub spot: Option<Spot>,
}

impl Cursor {
    pub fn at(key: &RoundKey) -> Self {
        Self { bug: key.bug_id.clone(), arm: key.arm.clone(), spot: Some(Spot::Round(key.clone())) }
    }

    /// The bug's controls, then the arm's rounds, with those in flight. Never empty.
    pub fn timeline(&self, board: &Board) -> Vec<Spot> {
        let bug = board.bug(&self.bug);
        let controls = bug.and_then(|bug| bug.setup.as_ref()).map_or(0, |setup| setup.controls.len());
        let mut spots: Vec<Spot> = (0..controls).map(|at| Spot::Control(self.bug.clone(), at)).collect();
        spots.extend(bug.into_iter().flat_map(|bug| self.rounds(board, bug)).map(Spot::Round));
        if spots.is_empty() {
            spots.push(Spot::Bug(self.bug.clone()));
        }
        spots
    }

    fn rounds(&self, board: &Board, bug: &Bug) -> Vec<RoundKey> {
        let mut keys = Vec::new();
        for trial in bug.arm(&self.arm) {
            let key = bug.key(trial);
            keys.extend(trial.rounds.iter().map(|round| key.round(round.attempt, round.round)));
        }
        let in_flight = board.live.work().filter_map(|work| work.round.as_ref());
        keys.extend(in_flight.filter(|key| key.bug_id == self.bug && key.arm == self.arm).cloned());
        keys.sort();
        keys.dedup();
        keys
    }

    /// Its position in `timeline`.
    pub fn position(&self, timeline: &[Spot]) -> usize {
        timeline.iter().position(|spot| Some(spot) == self.spot.as_ref()).unwrap_or(timeline.len() - 1)
    }

    pub fn resolve(&self, board: &Board) -> Spot {
        let mut timeline = self.timeline(board);
        timeline.swap_remove(self.position(&timeline))
    }

    /// The trial in view; on a control, the arm's first.
    pub fn trial(&self, board: &Board) -> TrialKey {
        let sample = self.resolve(board).round().map_or(1, |key| key.sample);
        TrialKey { bug_id: self.bug.clone(), arm: self.arm.clone(), sample }
    }
}
