//! What all jobs of one engine share: the experiment, the workspaces, and the ways to tell what happens.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::Result;
use jiff::Timestamp;

use super::experiment::Experiment;
use super::heartbeat::{Activities, HeartbeatWriter, Work};
use super::notice::{Listener, Notice};
use super::results::Results;
use super::role::Role;
use crate::config::Settings;
use crate::process::{self, Stopped};
use crate::record::{BugId, EngineState, EventKind, HaltCause, Heartbeat, Receipt, Stage, TrialKey};
use crate::store::{EventLog, Folder};
use crate::workspace::{Lease, WorkspacePool};

pub struct EngineContext<'a> {
    pub experiment: &'a Experiment,
    pub role: Role<'a>,
    pub events: Arc<EventLog>,
    pub activities: Activities,
    pub results: Results,
    pub pool: WorkspacePool,
    /// `--jobs`.
    pub workspaces: usize,
    pub tell: Listener<'a>,
    /// Event logs are published with the folder, so the name says nothing of the machine.
    name: String,
    /// The bugs and trials that an error has halted, and that were not taken up again.
    errors: Mutex<HashSet<String>>,
}

impl<'a> EngineContext<'a> {
    pub fn new(experiment: &'a Experiment, role: Role<'a>, workspaces: usize, tell: Listener<'a>) -> Self {
        process::hide_environment();
        let name = format!("{}-{:06x}", Timestamp::now().strftime("%Y%m%dT%H%M%S"), fastrand::u32(..1 << 24));
        Self {
            experiment,
            role,
            events: Arc::new(EventLog::new(&experiment.folder, &name)),
            activities: Activities::default(),
            results: Results::default(),
            pool: WorkspacePool::new(workspaces),
            workspaces,
            tell,
            name,
            errors: Mutex::default(),
        }
    }

    pub fn folder(&self) -> &Folder {
        &self.experiment.folder
    }

    pub fn settings(&self) -> &Settings {
        &self.experiment.plan.settings
    }

    pub fn start_heartbeat(&self) -> Result<HeartbeatWriter> {
        tracing::info!(engine = self.name, workspaces = self.workspaces, "an engine starts");
        let now = Timestamp::now();
        let first = Heartbeat {
            engine: self.name.clone(),
            host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
            shard: self.role.shard(),
            serves: self.role.serves_requests(),
            runs_manifest: matches!(self.role, Role::Run { .. }),
            started_at: now,
            at: now,
            state: EngineState::Running,
            work: Vec::new(),
        };
        HeartbeatWriter::start(self.folder(), first, &self.activities)
    }

    /// Waits for a place in the pool, and shows that it does.
    pub fn lease(&self, bug: &BugId, work: &Work) -> Result<Lease<'_>> {
        work.set_stage(Stage::Queued);
        self.pool.lease(bug)
    }

    /// The commit point of a round.
    pub fn commit(&self, receipt: &Receipt) -> Result<()> {
        // What a stop did to a build or a test must not be put down to the patch.
        process::check_stop()?;
        self.folder().publish_receipt(receipt)?;
        self.results.mark_stale();
        tracing::info!(round = %receipt.key(), outcome = receipt.outcome(), ladder_ms = receipt.times.ladder_ms, "receipt");
        self.events.append(EventKind::Committed { key: receipt.key() })
    }

    /// Puts on record that work begins on a trial, or on a bug's preparation. That lifts an earlier halt.
    pub fn record_start(&self, bug: &BugId, trial: Option<&TrialKey>) -> Result<()> {
        self.halted().remove(&name_of(bug, trial));
        self.events.append(EventKind::Started { bug_id: bug.clone(), trial: trial.cloned() })
    }

    /// Puts on record that a trial, or a whole bug, cannot go on.
    pub fn halt(&self, bug: &BugId, trial: Option<&TrialKey>, cause: HaltCause, message: &str) -> Result<()> {
        let message = self.without_paths(message);
        let subject = name_of(bug, trial);
        tracing::warn!(subject, %cause, "halted: {message}");
        if cause == HaltCause::Error {
            self.halted().insert(subject.clone());
        }
        (self.tell)(Notice::Halted { subject, cause, message: &message });
        self.events.append(EventKind::Halted { bug_id: bug.clone(), trial: trial.cloned(), cause, message })
    }

    /// For a message that goes into the folder.
    pub fn without_paths(&self, message: &str) -> String {
        let own = format!("{}/", self.folder().root().display());
        self.experiment.subject.without_paths(&message.replace(&own, ""))
    }

    /// Puts an error on record, so that other work can go on. A stop and a full disk are passed up.
    pub fn record_error(&self, bug: &BugId, trial: Option<&TrialKey>, error: anyhow::Error) -> Result<()> {
        if is_full_disk(&error) {
            return Err(error
                .context("the disk is full, so the run has stopped. Make room and run it again; no receipt is lost"));
        }
        if process::is_stopping() {
            return Err(Stopped.into());
        }
        let message =
            if error.is::<Stopped>() { "cancelled, and no round is used".into() } else { format!("{error:#}") };
        self.halt(bug, trial, HaltCause::Error, &message)
    }

    /// How many errors still stand.
    pub fn errors(&self) -> usize {
        self.halted().len()
    }

    fn halted(&self) -> MutexGuard<'_, HashSet<String>> {
        self.errors.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn name_of(bug: &BugId, trial: Option<&TrialKey>) -> String {
    trial.map_or(bug.to_string(), TrialKey::to_string)
}

fn is_full_disk(error: &anyhow::Error) -> bool {
    let mut kinds = error.chain().filter_map(|cause| cause.downcast_ref::<std::io::Error>()).map(std::io::Error::kind);
    kinds.any(|kind| matches!(kind, ErrorKind::StorageFull | ErrorKind::QuotaExceeded))
}
