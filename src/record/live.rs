//! What engines and cockpits tell each other through `.live/`. None of it outlives a run.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{BugId, ControlKind, RoundKey, Rung, RungRecord, TrialKey};

/// An engine rewrites its heartbeat on every change, and at least this often.
pub const HEARTBEAT_SECONDS: u64 = 2;

/// An engine's heartbeat. It removes the file when it ends in good order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heartbeat {
    pub engine: String,
    pub host: String,
    /// `(I, N)` of `--shard I/N`.
    pub shard: Option<(u32, u32)>,
    /// Whether it serves requests. `try`, `controls` and `import` do not.
    pub serves: bool,
    /// Whether it works through the manifest, or its shard of it, rather than through requests alone.
    pub runs_manifest: bool,
    pub started_at: Timestamp,
    pub at: Timestamp,
    pub state: EngineState,
    pub work: Vec<Activity>,
}

impl Heartbeat {
    /// Leaves room for a slow shared disk, and for clocks that differ a little.
    pub fn is_alive(&self, now: Timestamp) -> bool {
        now.as_second() - self.at.as_second() < 15
    }
}

words! {
    EngineState {
        Running = "running",
        /// A pause was asked for, and rounds are still in flight.
        Pausing = "pausing",
        Paused = "paused",
    }
}

/// One thing that an engine is doing: a bug's set-up, or a round.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Activity {
    pub bug_id: BugId,
    /// `None` during set-up. The round's prompt, reply and patch are in the folder as soon as they exist.
    pub round: Option<RoundKey>,
    pub control: Option<ControlKind>,
    pub stage: Stage,
    /// When the stage began. A rung's count of tests, and more of a reply, leave it as it is.
    #[serde(default)]
    pub since: Timestamp,
    /// When the provider last sent anything, during a call.
    #[serde(default)]
    pub last_heard: Option<Timestamp>,
    /// The end of the reply, while it streams in.
    pub reply: String,
    /// The rungs climbed so far.
    pub rungs: Vec<RungRecord>,
    /// How many steps the round's trajectory has in the folder.
    #[serde(default)]
    pub saved_steps: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "stage", rename_all = "snake_case")]
pub enum Stage {
    Checkout,
    Context,
    /// Something else must end first. `reason` follows "waiting for": "a free slot of the model".
    Waiting {
        reason: String,
    },
    /// Step mode holds the round before its call, or an agent before its next step, until a [`Request::Step`] comes.
    Step {
        draft: String,
    },
    Calling,
    /// `what` follows "running": "the agent", "grep".
    Running {
        what: String,
    },
    Backoff {
        until: Timestamp,
        reason: String,
    },
    /// The patch waits for a free workspace.
    Queued,
    /// `total` is 0 where it is not known.
    Climbing {
        rung: Rung,
        done: u32,
        total: u32,
    },
    /// A counterexample is looked for. The round has its receipt, so the activity is the bug's.
    Refuting {
        of: RoundKey,
    },
}

/// Present while the run is paused.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// It was a shard that paused the run.
    #[serde(default)]
    pub is_sharded: bool,
    /// Set where the run paused itself.
    pub reason: Option<String>,
}

/// Work for the engine that holds the bug.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Resumes an unfinished trial, or starts the next attempt at a finished one.
    Retry { trial: TrialKey },
    /// Lets a round that step mode holds go on.
    Step { key: RoundKey, action: StepAction },
    /// A patch from the user's editor, outside any trial. It takes the next sample of `manual`.
    Patch { bug_id: BugId, text: String },
    /// Breaks off a trial's call or rung. That is an error, and uses no round. A `Retry` posted after it takes the
    /// round up again.
    Cancel { trial: TrialKey },
    /// Runs a bug's controls, unless the cache has them. The bug may have been added to the manifest just now.
    Controls { bug_id: BugId },
    /// Looks for a counterexample to a plausible round's patch.
    Refute { key: RoundKey },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepAction {
    Send,
    /// Sends this in place of the draft, which is the conversation's last message.
    Prompt(String),
    /// Takes this as the reply, and calls no model.
    Patch(String),
}

impl Request {
    pub fn bug_id(&self) -> &BugId {
        match self {
            Self::Retry { trial } | Self::Cancel { trial } => &trial.bug_id,
            Self::Step { key, .. } | Self::Refute { key } => &key.bug_id,
            Self::Patch { bug_id, .. } | Self::Controls { bug_id } => bug_id,
        }
    }
}
