//! The pieces of work that an engine does on a prepared bug. Each takes one thread.

use std::sync::Arc;

use crate::record::{BugId, Origin, RoundKey, TrialKey};

/// The lane of the jobs that call no model. It takes one at a time, so that given patches keep their order.
pub const NO_MODEL_LANE: usize = 0;

#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    pub bug: BugId,
    /// Each model has a lane, as wide as its `concurrency`.
    pub lane: usize,
    /// The name of the request in `.live/` that it serves.
    pub request: Option<String>,
    pub task: Task,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// A trial's first round in this engine.
    TakeUp(TrialKey),
    NextRound(TrialKey),
    /// Opens the next attempt at a trial that has ended. The trial is then taken up.
    Retry(TrialKey),
    /// `position` is its place in a batch. A patch from the user's editor has none.
    Given {
        patch: Arc<GivenPatch>,
        position: Option<usize>,
    },
    /// Has the stored patch of a round climb again, on `plain`.
    Revalidate(RoundKey),
    /// Looks for a counterexample to a plausible round's patch.
    Refute(RoundKey),
    /// Nothing but the bug's preparation, which comes before any job.
    Controls,
}

/// A patch from outside any trial. It takes its arm's next free sample, at round 1.
#[derive(Debug, PartialEq)]
pub struct GivenPatch {
    pub arm: String,
    pub origin: Origin,
    pub bytes: Vec<u8>,
}

impl Job {
    pub fn without_model(bug: &BugId, task: Task) -> Self {
        Self { bug: bug.clone(), lane: NO_MODEL_LANE, request: None, task }
    }

    pub fn trial(&self) -> Option<&TrialKey> {
        match &self.task {
            Task::TakeUp(trial) | Task::NextRound(trial) | Task::Retry(trial) => Some(trial),
            Task::Given { .. } | Task::Revalidate(_) | Task::Refute(_) | Task::Controls => None,
        }
    }

    pub fn is_search(&self) -> bool {
        matches!(self.task, Task::Refute(_))
    }

    /// Whether it waits for a workspace that no other job wants.
    pub fn is_for_idle_time(&self) -> bool {
        self.is_search() && self.request.is_none()
    }

    /// A pause holds back what may call a model, and what no one is waiting for.
    pub fn heeds_pause(&self) -> bool {
        self.trial().is_some() || self.is_for_idle_time()
    }
}
