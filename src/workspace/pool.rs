//! The pool of `--jobs` workspaces, from which each job leases one for as long as it builds or tests.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::copy::Workspace;
use super::queue::{Grant, Queue};
use crate::process;
use crate::record::BugId;
use crate::subject::Checkout;

/// A workspace that has had no job for this long is closed, to free its JVM's memory.
const IDLE_LIMIT: Duration = Duration::from_secs(300);

pub struct WorkspacePool {
    queue: Mutex<Queue<Workspace>>,
    changed: Condvar,
}

impl WorkspacePool {
    pub fn new(capacity: usize) -> Self {
        Self { queue: Mutex::new(Queue::new(capacity)), changed: Condvar::new() }
    }

    /// Waits for a place in the pool.
    pub fn lease(&self, bug: &BugId) -> Result<Lease<'_>> {
        let workspace = match self.wait_for_grant(bug)? {
            Grant::Reuse(workspace) => Some(workspace),
            Grant::Empty => None,
            Grant::Replace(other) => {
                tracing::debug!(%bug, from = %other.checkout.bug, "a workspace changes its bug");
                None
            }
        };
        Ok(Lease { pool: self, bug: bug.clone(), workspace })
    }

    /// For as long as a job leaves its core idle.
    pub fn add_place(&self) -> ExtraPlace<'_> {
        self.queue().add_sleeper();
        self.changed.notify_all();
        ExtraPlace(self)
    }

    /// Closes the workspaces of a bug that has no more jobs.
    pub fn close_bug(&self, done: &BugId) {
        self.close(|bug, _| bug == done);
    }

    pub fn close_idle(&self) {
        self.close(|_, since| since.elapsed() > IDLE_LIMIT);
    }

    fn close(&self, is_unwanted: impl Fn(&BugId, Instant) -> bool) {
        // They are dropped once the queue is unlocked, since each waits for its JVM to end.
        let unwanted = self.queue().take_idle(is_unwanted);
        drop(unwanted);
        self.changed.notify_all();
    }

    fn wait_for_grant(&self, bug: &BugId) -> Result<Grant<Workspace>> {
        let mut queue = self.queue();
        let ticket = queue.join(bug, Instant::now());
        loop {
            if let Err(stopped) = process::check_stop() {
                queue.leave(ticket);
                return Err(stopped);
            }
            if let Some(grant) = queue.grant(ticket, Instant::now()) {
                self.changed.notify_all();
                return Ok(grant);
            }
            queue = self.changed.wait_timeout(queue, process::TICK).unwrap_or_else(PoisonError::into_inner).0;
        }
    }

    fn queue(&self) -> MutexGuard<'_, Queue<Workspace>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct ExtraPlace<'a>(&'a WorkspacePool);

impl Drop for ExtraPlace<'_> {
    fn drop(&mut self) {
        self.0.queue().remove_sleeper();
    }
}

/// A place in the pool. Checking a bug out takes one too, before the bug can have a workspace.
pub struct Lease<'a> {
    pool: &'a WorkspacePool,
    bug: BugId,
    workspace: Option<Workspace>,
}

impl Lease<'_> {
    pub fn workspace(&mut self, checkout: &Arc<Checkout>) -> Result<&mut Workspace> {
        let kept = self.workspace.take().filter(|workspace| Arc::ptr_eq(&workspace.checkout, checkout));
        let workspace = kept.map_or_else(|| Workspace::new(Arc::clone(checkout)), Ok)?;
        Ok(self.workspace.insert(workspace))
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        if let Some(workspace) = &mut self.workspace {
            workspace.tidy();
        }
        self.pool.queue().give_back(&self.bug, self.workspace.take(), Instant::now());
        self.pool.changed.notify_all();
    }
}
