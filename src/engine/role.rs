//! What an engine is there for. Every role takes the same way, and differs in its jobs.

use anyhow::Result;

use super::job::GivenPatch;
use crate::ladder::Freshness;
use crate::record::{BugId, RoundKey};

pub enum Role<'a> {
    /// Works through the manifest, or the shard `(I, N)` of it, and serves requests.
    Run {
        shard: Option<(u32, u32)>,
    },
    /// Serves the requests, and leaves the rest of the manifest alone.
    Serve,
    Controls(Freshness),
    Submit(Batch<'a>),
    Refute(Suspects<'a>),
    /// Writes nothing into the folder.
    Revalidate,
    /// Makes a prompt. It takes no lock in the folder, and shows as no engine.
    Preview,
}

/// Patches from outside any trial.
pub struct Batch<'a> {
    pub bugs: Vec<BugId>,
    /// A bug's patches. It is asked once the bug is locked.
    pub patches: &'a (dyn Fn(&BugId) -> Result<Vec<GivenPatch>> + Sync),
    /// Whether an outcome that is known may be taken over.
    pub outcomes: Freshness,
}

/// Plausible rounds to look for counterexamples to.
#[derive(Clone, Copy)]
pub struct Suspects<'a> {
    /// Those of one bug stand together.
    pub rounds: &'a [RoundKey],
    /// Whether an earlier search that found nothing will do.
    pub searches: Freshness,
}

impl Role<'_> {
    pub fn serves_requests(&self) -> bool {
        matches!(self, Self::Run { .. } | Self::Serve)
    }

    /// Whether it holds its bugs' locks and has a heartbeat.
    pub fn is_visible(&self) -> bool {
        !matches!(self, Self::Revalidate | Self::Preview)
    }

    pub fn writes_to_folder(&self) -> bool {
        !matches!(self, Self::Revalidate)
    }

    /// Whether an error goes into the event log, so that the rest can go on. Otherwise it ends its bug's jobs, and
    /// is the command's to report.
    pub fn records_errors(&self) -> bool {
        matches!(self, Self::Run { .. } | Self::Serve | Self::Controls(_))
    }

    pub fn shard(&self) -> Option<(u32, u32)> {
        match self {
            Self::Run { shard } => *shard,
            _ => None,
        }
    }
}
