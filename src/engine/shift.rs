//! One engine's time at a folder: its name, its event log, its heartbeat, and what it has to tell.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use jiff::Timestamp;

use super::Experiment;
use super::pulse::Pulse;
use crate::process::{self, Stopped};
use crate::record::{BugId, BugRecord, EngineState, EventKind, HaltCause, Heartbeat, Receipt, RoundKey, TrialKey};
use crate::store::{EventLog, Folder};

/// What an engine tells the command that started it.
pub enum Note<'a> {
    /// Another engine has the bug.
    Waiting(&'a BugId),
    Preparing(&'a BugId),
    Prepared(&'a BugRecord),
    /// A call waits before its next try.
    Backoff {
        key: &'a RoundKey,
        until: Timestamp,
        reason: &'a str,
    },
    Committed(&'a Receipt),
    Halted {
        subject: String,
        cause: HaltCause,
        message: &'a str,
    },
    Paused,
}

pub struct Shift {
    pub experiment: Experiment,
    pub(super) events: Arc<EventLog>,
    pub(super) pulse: Pulse,
    listener: Box<dyn Fn(Note) + Send + Sync>,
    errors: AtomicUsize,
    has_committed: AtomicBool,
    results_are_stale: AtomicBool,
    /// When `results.csv` may next be rebuilt.
    results_due: Mutex<Instant>,
    stop_mark: Option<Vec<u8>>,
}

/// What an engine is there for.
#[derive(Clone, Copy, Default)]
pub(super) struct Duty {
    pub serves: bool,
    pub runs_manifest: bool,
    pub shard: Option<(u32, u32)>,
}

impl Shift {
    /// For `try`, `controls` and their like, which call no model.
    pub fn begin(experiment: Experiment, listener: impl Fn(Note) + Send + Sync + 'static) -> Result<Self> {
        // A change that a run would refuse does not matter to them; the old plan then stays.
        match experiment.record_plan() {
            Err(error) if !error.is::<crate::config::UsageError>() => Err(error),
            _ => Self::on_duty(experiment, Duty::default(), listener),
        }
    }

    pub(super) fn on_duty(
        experiment: Experiment,
        duty: Duty,
        listener: impl Fn(Note) + Send + Sync + 'static,
    ) -> Result<Self> {
        process::hide_environment();
        let folder = &experiment.folder;
        let now = Timestamp::now();
        // Event logs are published with the folder, so the name says nothing of the machine.
        let engine = format!("{}-{:06x}", now.strftime("%Y%m%dT%H%M%S"), fastrand::u32(..1 << 24));
        let (events, stop_mark) = (Arc::new(EventLog::new(folder, &engine)), folder.stop_mark()?);
        let beat = Heartbeat {
            engine,
            host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
            shard: duty.shard,
            serves: duty.serves,
            runs_manifest: duty.runs_manifest,
            started_at: now,
            at: now,
            state: EngineState::Running,
            work: Vec::new(),
        };
        Ok(Self {
            pulse: Pulse::start(folder, beat)?,
            experiment,
            events,
            listener: Box::new(listener),
            errors: AtomicUsize::new(0),
            has_committed: AtomicBool::new(false),
            results_are_stale: AtomicBool::new(false),
            results_due: Mutex::new(Instant::now() + Duration::from_secs(2)),
            stop_mark,
        })
    }

    pub fn folder(&self) -> &Folder {
        &self.experiment.folder
    }

    pub(super) fn tell(&self, note: Note) {
        (self.listener)(note);
    }

    /// An error once `stop` has been asked of the folder's engines.
    pub(super) fn check_stop(&self) -> Result<()> {
        if self.folder().stop_mark()? != self.stop_mark {
            process::stop();
        }
        process::check_stop()
    }

    pub(super) fn commit(&self, receipt: &Receipt) -> Result<()> {
        // What a stop did to a build or a test must not be put down to the patch.
        process::check_stop()?;
        self.folder().publish_receipt(receipt)?;
        self.has_committed.store(true, Ordering::SeqCst);
        self.results_are_stale.store(true, Ordering::SeqCst);
        self.events.append(EventKind::Committed { key: receipt.key() })?;
        self.tell(Note::Committed(receipt));
        Ok(())
    }

    pub(super) fn halt(&self, bug: &BugId, trial: Option<&TrialKey>, cause: HaltCause, message: &str) -> Result<()> {
        let own = format!("{}/", self.folder().root().display());
        let message = self.experiment.subject.relative(&message.replace(&own, ""));
        self.errors.fetch_add(usize::from(cause == HaltCause::Error), Ordering::SeqCst);
        self.tell(Note::Halted {
            subject: trial.map_or(bug.to_string(), TrialKey::to_string),
            cause,
            message: &message,
        });
        self.events.append(EventKind::Halted { bug_id: bug.clone(), trial: trial.cloned(), cause, message })
    }

    /// Puts an error on record, so that other work can go on. A stop and a full disk are passed up.
    pub(super) fn fail(&self, bug: &BugId, trial: Option<&TrialKey>, error: anyhow::Error) -> Result<()> {
        let is_full = |cause: &(dyn std::error::Error + 'static)| {
            let kind = cause.downcast_ref::<std::io::Error>().map(std::io::Error::kind);
            matches!(kind, Some(std::io::ErrorKind::StorageFull | std::io::ErrorKind::QuotaExceeded))
        };
        if error.chain().any(is_full) {
            return Err(error
                .context("the disk is full, so the run has stopped. Make room and run it again; no receipt is lost"));
        }
        if error.is::<Stopped>() {
            return Err(error);
        }
        process::check_stop()?;
        self.halt(bug, trial, HaltCause::Error, &format!("{error:#}"))
    }

    pub(super) fn has_committed(&self) -> bool {
        self.has_committed.load(Ordering::SeqCst)
    }

    pub fn errors(&self) -> usize {
        self.errors.load(Ordering::SeqCst)
    }

    /// Rebuilds `results.csv` if it is stale, but never spends more than a twentieth of the time on it.
    pub(super) fn refresh_results(&self) -> Result<()> {
        let mut due = self.results_due.lock().unwrap_or_else(PoisonError::into_inner);
        let began = Instant::now();
        if began >= *due && self.results_are_stale.swap(false, Ordering::SeqCst) {
            self.folder().rebuild_results()?;
            *due = Instant::now() + (began.elapsed() * 20).max(Duration::from_secs(2));
        }
        Ok(())
    }

    /// Brings `results.csv` up to date, even where an engine before this one died without doing so.
    pub fn end(&self) -> Result<()> {
        let rebuilt = self.folder().rebuild_results();
        self.pulse.stop();
        rebuilt
    }
}
