//! What the dispatcher hears, and what it asks for.

use crate::engine::job::Job;
use crate::record::{BugId, TrialKey};

/// The two scarce things.
pub struct Capacity {
    /// `--jobs`.
    pub workspaces: usize,
    /// How many jobs of each lane may wait for their solver at once.
    pub lanes: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct JobId(pub u64);

#[derive(Debug)]
pub enum Event {
    /// Five come in a second.
    Tick,
    /// How the pause switch stands.
    Switch(Switch),
    Stop,
    /// All the requests that no engine has served yet.
    Requests(Vec<Job>),
    /// The user asks to break off the trial's round.
    Cancel(TrialKey),
    Opened(BugId, Opening),
    Entered(JobId, Phase),
    Ended(JobId, Next),
}

/// Which of the scarce things a job needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// A place in its lane. Every job begins here.
    Solving,
    /// A workspace and its core.
    Judging,
    /// Neither: it waits for a twin's outcome, or for a suite that sleeps.
    Idle,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Switch {
    Running,
    Paused,
    /// This engine or another has paused the run, for this reason.
    PausedItself(String),
}

/// What came of [`Action::Open`].
#[derive(Debug)]
pub enum Opening {
    /// The bug is locked and prepared, and these are its planned jobs.
    Ready(Vec<Job>),
    /// Another engine has it.
    Busy,
    NothingToDo,
    /// It is unreproducible, or an error came.
    Failed,
}

/// What follows a job.
#[derive(Debug)]
pub enum Next {
    Job(Job),
    /// The job's own work is over, and this one comes after all that the bug has waiting.
    Later(Job),
    Nothing,
    /// The bug's other planned jobs are given up.
    AbandonBug,
}

#[derive(Debug, PartialEq)]
pub enum Action {
    Open(BugId, Reason),
    Start(JobId, Job),
    Cancel(JobId),
    /// The bug has no more jobs.
    Close(BugId),
    /// The request of this name is removed, and not served.
    Dismiss(String),
    Exit(Ending),
}

/// Why a bug is opened. Both may hold.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reason {
    pub is_planned: bool,
    pub is_requested: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// Nothing is left but what errors have halted.
    Finished,
    Stopped,
    /// What would fix it, such as a key or a limit, is read when an engine starts; so the engine ends.
    PausedItself(String),
    /// It was resumed before it had ended, and is to start again.
    Resumed,
}
