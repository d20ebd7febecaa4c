//! `.live/`: heartbeats, locks, requests, and the pause, step and stop switches.

use std::path::PathBuf;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::{Folder, Lock, files, paths};
use crate::record::{BugId, Heartbeat, Pause, Request};

impl Folder {
    fn live(&self, name: &str) -> PathBuf {
        self.path(paths::LIVE).join(name)
    }

    /// As `live`, for a file about to be written: git is first told to ignore the folder.
    fn live_for_writing(&self, name: &str) -> Result<PathBuf> {
        let ignore = self.live(".gitignore");
        if !ignore.exists() {
            files::replace_lightly(&ignore, b"*\n")?;
        }
        Ok(self.live(name))
    }

    /// The harness's log. Every engine adds to it, and a detached one's messages go there too.
    pub fn engine_log(&self) -> Result<PathBuf> {
        self.live_for_writing("engine.log")
    }

    /// The folder for the output of Slurm's tasks, which Slurm would not make.
    pub fn slurm_logs(&self) -> Result<PathBuf> {
        let dir = self.live_for_writing("slurm")?;
        std::fs::create_dir_all(&dir).with_context(|| format!("cannot make {}", dir.display()))?;
        Ok(dir)
    }

    /// `None` where another engine works on the bug.
    pub fn lock_bug(&self, bug: &BugId) -> Result<Option<Lock>> {
        Lock::attempt(&self.live_for_writing(&format!("locks/bug.{bug}"))?)
    }

    /// Waits for a lock that is only ever held briefly.
    pub fn lock(&self, name: &str) -> Result<Lock> {
        Lock::wait(&self.live_for_writing(&format!("locks/{name}"))?)
    }

    /// Whether a live process holds the lock of this name.
    pub fn is_locked(&self, name: &str) -> Result<bool> {
        let path = self.live(&format!("locks/{name}"));
        Ok(path.exists() && Lock::attempt(&path)?.is_none())
    }

    pub fn beat(&self, heartbeat: &Heartbeat) -> Result<()> {
        let path = self.live_for_writing(&format!("engines/{}.json", heartbeat.engine))?;
        files::replace_lightly(&path, &serde_json::to_vec(heartbeat)?)
    }

    /// An engine holds this for as long as it lives.
    pub fn lock_engine(&self, engine: &str) -> Result<Lock> {
        self.lock(&format!("engine.{engine}"))
    }

    /// Tells of a killed engine at once, where its heartbeat would take seconds to go stale.
    pub fn is_known_dead(&self, heartbeat: &Heartbeat) -> bool {
        let path = self.live(&format!("locks/engine.{}", heartbeat.engine));
        path.exists() && matches!(Lock::attempt(&path), Ok(Some(_)))
    }

    pub fn remove_heartbeat(&self, engine: &str) -> Result<()> {
        files::remove(&self.live(&format!("locks/engine.{engine}")))?;
        files::remove(&self.live(&format!("engines/{engine}.json")))
    }

    /// The heartbeats of live engines, and of dead ones that no later engine has cleared away.
    pub fn heartbeats(&self) -> Result<Vec<Heartbeat>> {
        let dir = self.live("engines");
        Ok(files::list(&dir)?.iter().filter_map(|name| files::read_json(&dir.join(name)).ok()?).collect())
    }

    pub fn pause(&self) -> Result<Option<Pause>> {
        files::read_json(&self.live("pause.json"))
    }

    /// `None` lifts the pause.
    pub fn set_pause(&self, pause: Option<&Pause>) -> Result<()> {
        let path = self.live_for_writing("pause.json")?;
        match pause {
            Some(pause) => files::replace(&path, &files::to_json(pause)?),
            None => files::remove(&path),
        }
    }

    /// The `--jobs` of the last run, for the engine that resumes it.
    pub fn run_jobs(&self) -> Option<usize> {
        files::read_json(&self.live("jobs.json")).ok().flatten().flatten()
    }

    pub fn set_run_jobs(&self, jobs: Option<usize>) -> Result<()> {
        files::replace_lightly(&self.live_for_writing("jobs.json")?, &files::to_json(&jobs)?)
    }

    pub fn is_stepping(&self) -> bool {
        self.live("step").exists()
    }

    pub fn set_stepping(&self, on: bool) -> Result<()> {
        let path = self.live_for_writing("step")?;
        if on { files::replace_lightly(&path, b"") } else { files::remove(&path) }
    }

    /// An engine stops when this differs from what it was at its start.
    pub fn stop_mark(&self) -> Result<Option<Vec<u8>>> {
        files::read(&self.live("stop"))
    }

    /// Asks every engine that runs now to stop.
    pub fn request_stop(&self) -> Result<()> {
        files::replace_lightly(&self.live_for_writing("stop")?, Timestamp::now().to_string().as_bytes())
    }

    pub fn post(&self, request: &Request) -> Result<()> {
        let name = format!("requests/{}-{:08x}.json", Timestamp::now().as_nanosecond(), fastrand::u32(..));
        files::publish(&self.live_for_writing(&name)?, &files::to_json(request)?)
    }

    /// The requests that no engine has served yet, oldest first, each with its name.
    pub fn requests(&self) -> Result<Vec<(String, Request)>> {
        let dir = self.live("requests");
        let read = |name: String| files::read_json(&dir.join(&name)).transpose().map(|request| Ok((name, request?)));
        files::list(&dir)?.into_iter().filter_map(read).collect()
    }

    pub fn remove_request(&self, name: &str) -> Result<()> {
        files::remove(&self.live("requests").join(name))
    }
}
