//! Doing what the dispatcher asks for: opening a bug, and running a job. All of it blocks.

use std::collections::HashSet;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Result, anyhow, bail};

use super::active_bug::ActiveBug;
use super::attempt::Attempt;
use super::calls::Refused;
use super::context::EngineContext;
use super::dispatcher::{Next, Opening, Phase, Reason};
use super::job::{GivenPatch, Job, Task};
use super::lanes::Lanes;
use super::notice::Notice;
use super::prepare::{Preparation, PreparedBug};
use super::refuting::{self, Refuting};
use super::role::Role;
use super::round::Round;
use super::solver::{Given, Models, Trial};
use crate::ladder::Freshness;
use crate::process;
use crate::record::{BugId, EventKind, HaltCause, Message, Pause, Receipt, RoundKey, Stage, TrialKey};
use crate::store::paths;

pub struct Worker<'a> {
    pub context: &'a EngineContext<'a>,
    /// Or why no model can be called.
    pub models: Result<Models, String>,
    pub lanes: Lanes,
    /// Each bug's first error, where the role does not put it on record.
    failures: Mutex<Vec<(BugId, anyhow::Error)>>,
}

impl<'a> Worker<'a> {
    pub fn new(context: &'a EngineContext<'a>, models: Result<Models, String>) -> Self {
        let lanes =
            if context.role.serves_requests() { Lanes::of(context.settings()) } else { Lanes::without_models() };
        Self { context, models, lanes, failures: Mutex::default() }
    }

    pub fn into_failures(self) -> Vec<(BugId, anyhow::Error)> {
        self.failures.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// An error ends the whole engine; any other is dealt with by now.
    pub fn open(&self, bug: &BugId, reason: Reason) -> Result<(Opening, Option<ActiveBug>)> {
        self.try_open(bug, reason).or_else(|error| self.fail(bug, None, error).map(|_| (Opening::Failed, None)))
    }

    /// Likewise. `enter` hears of each new phase of the job.
    pub fn run(&self, job: &Job, bug: &ActiveBug, enter: &dyn Fn(Phase)) -> Result<Next> {
        let next = match self.try_run(job, bug, enter) {
            Ok(next) => next,
            Err(Refused::Pause(reason)) => return self.pause_itself(reason).map(|()| Next::Nothing),
            Err(Refused::TrialLimit(message)) => {
                self.context.halt(&job.bug, job.trial(), HaltCause::Limit, &message)?;
                Next::Nothing
            }
            Err(Refused::Error(error)) => self.fail(&job.bug, job.trial(), error)?,
        };
        if job.trial().is_some() && !matches!(next, Next::Job(_)) {
            (self.context.tell)(Notice::TrialOver);
        }
        Ok(next)
    }

    fn try_open(&self, id: &BugId, reason: Reason) -> Result<(Opening, Option<ActiveBug>)> {
        let context = self.context;
        let lock = match context.role.is_visible().then(|| context.folder().lock_bug(id)).transpose()? {
            Some(None) => return Ok((Opening::Busy, None)),
            lock => lock.flatten(),
        };
        if reason.is_requested && !context.experiment.plan.bugs.contains(id) {
            context.experiment.record_added_bug(id)?;
        }
        let jobs = if reason.is_planned { self.planned_jobs(id, reason)? } else { Vec::new() };
        if jobs.is_empty() && !reason.is_requested {
            return Ok((Opening::NothingToDo, None));
        }

        let work = context.activities.begin(id, None, Stage::Queued);
        let mut lease = context.lease(id, &work)?;
        let prepared = match PreparedBug::prepare(context, id, &mut lease, &work)? {
            Preparation::Ready(prepared) => *prepared,
            Preparation::Unreproducible(_) if context.role.records_errors() => return Ok((Opening::Failed, None)),
            Preparation::Unreproducible(reason) => bail!("{id} is unreproducible here: {reason}"),
        };
        let has_trials = jobs.iter().any(|job| job.trial().is_some());
        let prompter = has_trials.then(|| prepared.prompter(context, &mut lease, &work)).transpose()?;
        Ok((Opening::Ready(jobs), Some(ActiveBug::new(context.folder(), prepared, prompter, lock)?)))
    }

    fn planned_jobs(&self, bug: &BugId, reason: Reason) -> Result<Vec<Job>> {
        let folder = self.context.folder();
        let job = |task| Job::without_model(bug, task);
        Ok(match &self.context.role {
            Role::Run { .. } => {
                // An unreproducible bug gets its controls again only on a retry.
                if !reason.is_requested && folder.bug(bug)?.is_some_and(|record| record.unreproducible.is_some()) {
                    return Ok(Vec::new());
                }
                let trials = Attempt::unfinished(folder, self.context.settings(), bug)?;
                let mut jobs: Vec<Job> = trials.iter().map(|trial| self.trial_job(trial, Task::TakeUp)).collect();
                if self.context.settings().refute.during_run {
                    let rounds = refuting::due(folder, &folder.receipts(bug)?, Freshness::Cached);
                    jobs.extend(rounds.into_iter().map(Task::Refute).map(job));
                }
                jobs
            }
            Role::Controls(_) => vec![job(Task::Controls)],
            Role::Submit(batch) => {
                let given = |(at, patch)| job(Task::Given { patch: Arc::new(patch), position: Some(at) });
                (batch.patches)(bug)?.into_iter().enumerate().map(given).collect()
            }
            Role::Refute(suspects) => {
                suspects.rounds.iter().filter(|key| key.bug_id == *bug).cloned().map(Task::Refute).map(job).collect()
            }
            Role::Revalidate => {
                // A patch that several rounds share runs once.
                let mut seen = HashSet::new();
                let mut receipts = folder.receipts(bug)?;
                receipts.retain(|receipt| !receipt.rungs.is_empty() && seen.insert(receipt.patch_hash.clone()));
                receipts.iter().map(|receipt| job(Task::Revalidate(receipt.key()))).collect()
            }
            Role::Serve | Role::Preview => Vec::new(),
        })
    }

    fn try_run(&self, job: &Job, bug: &ActiveBug, enter: &dyn Fn(Phase)) -> Result<Next, Refused> {
        let context = self.context;
        match &job.task {
            Task::TakeUp(trial) => return self.take_up(trial, bug, enter),
            Task::NextRound(trial) => return self.next_round(trial, bug, enter),
            Task::Retry(trial) => return Ok(self.retry(job, trial, bug)?),
            Task::Given { patch, position } => return self.judge_given(job, patch, *position, bug, enter),
            Task::Revalidate(key) => {
                enter(Phase::Judging);
                let rungs = Round::begin(context, bug, key.clone(), Stage::Queued).revalidate()?;
                (context.tell)(Notice::Revalidated { key, rungs: &rungs });
            }
            Task::Refute(key) => self.refute(job, key, bug, enter)?,
            Task::Controls => self.remove_request(job)?,
        }
        Ok(Next::Nothing)
    }

    fn take_up(&self, trial: &TrialKey, bug: &ActiveBug, enter: &dyn Fn(Phase)) -> Result<Next, Refused> {
        if let Some(reason) = bug.prompter(self.context)?.unavailable(&trial.arm) {
            self.context.halt(&trial.bug_id, Some(trial), HaltCause::Unavailable, &reason)?;
            return Ok(Next::Nothing);
        }
        self.context.record_start(&trial.bug_id, Some(trial))?;
        self.next_round(trial, bug, enter)
    }

    fn next_round(&self, trial: &TrialKey, bug: &ActiveBug, enter: &dyn Fn(Phase)) -> Result<Next, Refused> {
        let context = self.context;
        let mut attempt = Attempt::latest(context.folder(), trial)?;
        if !attempt.has_round_to_come(context.settings()) {
            return Ok(Next::Nothing);
        }
        let models = self.models.as_ref().map_err(|why| anyhow!("{why}"))?;
        let prompter = &*bug.prompter(context)?;
        let solver = Trial { context, models, bug: &bug.prepared, prompter, history: &attempt.receipts };
        let receipt = Round::begin(context, bug, attempt.next_round(), Stage::Calling).run(&solver, enter)?;

        (context.tell)(Notice::Committed(&receipt));
        if let Some(reason) = models.caller.note(&receipt) {
            self.pause_itself(reason)?;
        }
        let afterwards = self.after(&receipt);
        attempt.receipts.push(receipt);
        Ok(match attempt.has_round_to_come(context.settings()) {
            true => Next::Job(self.trial_job(trial, Task::NextRound)),
            false => afterwards,
        })
    }

    /// What follows the last round of a trial, or a given patch.
    fn after(&self, receipt: &Receipt) -> Next {
        let refutes = matches!(self.context.role, Role::Run { .. }) && self.context.settings().refute.during_run;
        match refutes && receipt.plausible {
            true => Next::Later(Job::without_model(&receipt.bug_id, Task::Refute(receipt.key()))),
            false => Next::Nothing,
        }
    }

    /// The request goes whatever comes of it, since a retry is soon asked for again.
    fn retry(&self, job: &Job, trial: &TrialKey, bug: &ActiveBug) -> Result<Next> {
        let is_known = self.context.settings().arms.contains(&trial.arm);
        let reopened = if is_known { self.reopen_if_ended(trial, bug) } else { Ok(()) };
        process::check_stop()?;
        self.remove_request(job)?;
        reopened.map(|()| if is_known { Next::Job(self.trial_job(trial, Task::TakeUp)) } else { Next::Nothing })
    }

    /// Opens the next attempt by writing its first prompt.
    fn reopen_if_ended(&self, trial: &TrialKey, bug: &ActiveBug) -> Result<()> {
        let folder = self.context.folder();
        let attempt = Attempt::latest(folder, trial)?;
        let prompter = bug.prompter(self.context)?;
        if attempt.has_ended(folder, self.context.settings())? && prompter.unavailable(&trial.arm).is_none() {
            let messages = [Message::user(prompter.first(&trial.arm)?.text)];
            folder.write_json(&paths::prompt(&trial.round(attempt.number + 1, 1)), &messages)?;
        }
        Ok(())
    }

    fn judge_given(
        &self,
        job: &Job,
        patch: &GivenPatch,
        position: Option<usize>,
        bug: &ActiveBug,
        enter: &dyn Fn(Phase),
    ) -> Result<Next, Refused> {
        let context = self.context;
        let outcomes = if let Role::Submit(batch) = &context.role { batch.outcomes } else { Freshness::Cached };
        let given = Given { folder: context.folder(), patch, outcomes, request: job.request.as_ref() };
        let key = bug.next_given_round(context.folder(), &patch.arm);
        let receipt = &Round::begin(context, bug, key, Stage::Queued).run(&given, enter)?;
        (context.tell)(position.map_or(Notice::Committed(receipt), |position| Notice::Judged { position, receipt }));
        Ok(self.after(receipt))
    }

    /// The request goes whatever comes of it, as a retry's does.
    fn refute(&self, job: &Job, key: &RoundKey, bug: &ActiveBug, enter: &dyn Fn(Phase)) -> Result<()> {
        self.remove_request(job)?;
        enter(Phase::Judging);
        let context = self.context;
        let searches = match context.role {
            Role::Refute(suspects) => suspects.searches,
            _ if job.request.is_some() => Freshness::Fresh,
            _ => Freshness::Cached,
        };
        let receipt = &context.folder().receipt(key)?;
        let refutation = &Refuting { context, bug: &bug.prepared, receipt }.run(searches)?;
        (context.tell)(Notice::Searched { key, refutation });
        Ok(())
    }

    fn trial_job(&self, trial: &TrialKey, task: fn(TrialKey) -> Task) -> Job {
        Job { bug: trial.bug_id.clone(), lane: self.lanes.of_arm(&trial.arm), request: None, task: task(trial.clone()) }
    }

    fn remove_request(&self, job: &Job) -> Result<()> {
        job.request.as_ref().map_or(Ok(()), |name| self.context.folder().remove_request(name))
    }

    fn pause_itself(&self, reason: String) -> Result<()> {
        let is_first = self.models.as_ref().is_ok_and(|models| models.own_pause.set(reason.clone()).is_ok());
        if is_first {
            tracing::warn!("the run pauses itself");
            let pause = Pause { reason: Some(reason.clone()), is_sharded: self.context.role.shard().is_some() };
            self.context.folder().set_pause(Some(&pause))?;
            self.context.events.append(EventKind::Paused { reason })?;
        }
        Ok(())
    }

    fn fail(&self, bug: &BugId, trial: Option<&TrialKey>, error: anyhow::Error) -> Result<Next> {
        if self.context.role.records_errors() {
            return self.context.record_error(bug, trial, error).map(|()| Next::Nothing);
        }
        process::check_stop()?;
        let mut failures = self.failures.lock().unwrap_or_else(PoisonError::into_inner);
        if failures.iter().all(|(other, _)| other != bug) {
            failures.push((bug.clone(), error));
        }
        Ok(Next::AbandonBug)
    }
}
