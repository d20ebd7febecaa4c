//! Reading `.live/`: the stop and pause switches and the requests, as events for the dispatcher.

use std::sync::Arc;

use anyhow::Result;
use jiff::Timestamp;

use super::context::EngineContext;
use super::dispatcher::{Dispatcher, Event, Switch};
use super::job::{GivenPatch, Job, Task};
use super::notice::Notice;
use super::solver::Models;
use crate::process;
use crate::record::{MANUAL_ARM, Origin, Request, TrialKey};

pub struct Switches<'a> {
    context: &'a EngineContext<'a>,
    models: Option<&'a Models>,
    /// As it was when the engine started.
    stop_mark: Option<Vec<u8>>,
    last: Switch,
    /// Whether the folder has shown that the run paused itself.
    has_seen_own_pause: bool,
}

impl<'a> Switches<'a> {
    pub fn new(context: &'a EngineContext<'a>, models: Option<&'a Models>) -> Result<Self> {
        let stop_mark = context.folder().stop_mark()?;
        Ok(Self { context, models, stop_mark, last: Switch::Running, has_seen_own_pause: false })
    }

    /// Only the pause, which is looked at before any job starts.
    pub fn read_pause(&mut self) -> Result<Option<Event>> {
        if !self.context.role.serves_requests() {
            return Ok(None);
        }
        let switch = match self.context.folder().pause()? {
            Some(pause) => pause.reason.map_or(Switch::Paused, Switch::PausedItself),
            None => Switch::Running,
        };
        self.has_seen_own_pause |= matches!(switch, Switch::PausedItself(_));
        // A job has paused the run, and is only now writing that down.
        let unseen = self.models.and_then(|models| models.own_pause.get()).filter(|_| !self.has_seen_own_pause);
        let switch = unseen.cloned().map_or(switch, Switch::PausedItself);

        if let (Switch::PausedItself(reason), Some(models)) = (&switch, self.models) {
            models.own_pause.get_or_init(|| reason.clone());
        }
        if switch == Switch::Paused && self.last != Switch::Paused {
            (self.context.tell)(Notice::Paused);
        }
        self.context.activities.set_pausing(switch != Switch::Running);
        self.last = switch.clone();
        Ok(Some(Event::Switch(switch)))
    }

    /// The stop, and the requests.
    pub fn read_rest(&self, dispatcher: &Dispatcher) -> Result<Vec<Event>> {
        if self.context.role.is_visible() && self.context.folder().stop_mark()? != self.stop_mark {
            process::stop();
        }
        if process::is_stopping() {
            return Ok(vec![Event::Stop]);
        }
        if !self.context.role.serves_requests() {
            return Ok(Vec::new());
        }

        let mut events = Vec::new();
        let mut jobs = Vec::new();
        for (name, request) in self.context.folder().requests()? {
            match request {
                Request::Cancel { trial } => events.extend(self.cancel(&name, trial, dispatcher)?),
                other => jobs.extend(job_of(name, other)),
            }
        }
        events.push(Event::Requests(jobs));
        Ok(events)
    }

    /// The request is left only for another engine that runs the trial.
    fn cancel(&self, name: &str, trial: TrialKey, dispatcher: &Dispatcher) -> Result<Option<Event>> {
        let folder = self.context.folder();
        let is_ours = dispatcher.is_running(&trial);
        let beats = folder.heartbeats()?;
        let work = beats.iter().filter(|beat| beat.is_alive(Timestamp::now())).flat_map(|beat| &beat.work);
        if is_ours || !work.filter_map(|activity| activity.round.as_ref()).any(|key| key.trial() == trial) {
            folder.remove_request(name)?;
        }
        Ok(is_ours.then_some(Event::Cancel(trial)))
    }
}

/// A held round looks for its own step.
pub fn job_of(name: String, request: Request) -> Option<Job> {
    let bug = request.bug_id().clone();
    let task = match request {
        Request::Retry { trial } => Task::Retry(trial),
        Request::Controls { .. } => Task::Controls,
        Request::Refute { key } => Task::Refute(key),
        Request::Patch { text, .. } => {
            let patch = GivenPatch { arm: MANUAL_ARM.into(), origin: Origin::Edited, bytes: text.into_bytes() };
            Task::Given { patch: Arc::new(patch), position: None }
        }
        Request::Step { .. } | Request::Cancel { .. } => return None,
    };
    Some(Job { request: Some(name), ..Job::without_model(&bug, task) })
}
