//! The ways into the engine. Each starts one in its role. `jobs` is `--jobs`.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::calls::Caller;
use super::context::EngineContext;
use super::executor::{Summary, execute};
use super::experiment::Experiment;
use super::jobs_default::default_jobs;
use super::notice::Listener;
use super::prepare::{Preparation, PreparedBug};
use super::role::{Batch, Role, Suspects};
use super::solver::{Models, resolve_agents};
use crate::config::UsageError;
use crate::ladder::Freshness;
use crate::process;
use crate::record::{BugId, Stage};
use crate::store::EventLog;

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    pub jobs: Option<usize>,
    pub shard: Option<(u32, u32)>,
    /// Serve the requests, and leave the rest of the manifest alone.
    pub requests_only: bool,
}

impl RunOptions {
    /// Those of the manifest's bugs that such a run takes.
    pub fn share_of(&self, bugs: &[BugId]) -> Vec<BugId> {
        let (index, count) = self.shard.unwrap_or((1, 1));
        let bugs = if self.requests_only { &[] } else { bugs };
        bugs.iter().skip(index as usize - 1).step_by(count as usize).cloned().collect()
    }
}

/// Finds out whether a run could start, so that a detached engine has nothing left to refuse.
pub fn check(experiment: &Experiment) -> Result<()> {
    Caller::new(&experiment.plan, &experiment.folder, Arc::new(EventLog::new(&experiment.folder, "unused")))?;
    resolve_agents(experiment)?;
    experiment.record_plan()?;
    experiment.subject.preflight()
}

pub fn run(experiment: &Experiment, options: RunOptions, tell: Listener) -> Result<Summary> {
    let role = if options.requests_only { Role::Serve } else { Role::Run { shard: options.shard } };
    let context = context(experiment, role, options.jobs, tell);
    // A patch from the user's editor is served even where no model could be called.
    let models = match check(experiment).and_then(|()| Models::new(&context)) {
        Err(error) if !options.requests_only => return Err(error),
        models => models.map_err(|error| format!("{error:#}")),
    };
    process::stop_on_signals()?;
    execute(&context, options.share_of(&experiment.plan.bugs), models)
}

pub fn controls(experiment: &Experiment, freshness: Freshness, jobs: Option<usize>, tell: Listener) -> Result<Summary> {
    record_plan_if_allowed(experiment)?;
    without_models(&context(experiment, Role::Controls(freshness), jobs, tell), experiment.plan.bugs.clone())
}

/// Takes given patches up the ladder.
pub fn submit(experiment: &Experiment, batch: Batch, jobs: Option<usize>, tell: Listener) -> Result<Summary> {
    record_plan_if_allowed(experiment)?;
    let bugs = batch.bugs.clone();
    without_models(&context(experiment, Role::Submit(batch), jobs, tell), bugs)
}

pub fn refute(experiment: &Experiment, suspects: Suspects, jobs: Option<usize>, tell: Listener) -> Result<Summary> {
    let mut bugs: Vec<BugId> = suspects.rounds.iter().map(|key| key.bug_id.clone()).collect();
    bugs.dedup();
    without_models(&context(experiment, Role::Refute(suspects), jobs, tell), bugs)
}

/// Runs each stored patch on `plain`.
pub fn revalidate(experiment: &Experiment, jobs: Option<usize>, tell: Listener) -> Result<Summary> {
    without_models(&context(experiment, Role::Revalidate, jobs, tell), experiment.folder.bugs_with_receipts()?)
}

/// The first prompt of an arm. It waits for no engine.
pub fn first_prompt(experiment: &Experiment, bug: &BugId, arm: &str, tell: Listener) -> Result<String> {
    let arms = &experiment.plan.settings.arms;
    if !arms.iter().any(|known| known == arm) {
        bail!(UsageError(format!("`{arm}` is not among `arms`, which are {}", arms.join(", "))));
    }
    record_plan_if_allowed(experiment)?;

    let context = context(experiment, Role::Preview, Some(1), tell);
    let work = context.activities.begin(bug, None, Stage::Checkout);
    let mut lease = context.lease(bug, &work)?;
    let prompter = match PreparedBug::prepare(&context, bug, &mut lease, &work)? {
        Preparation::Ready(prepared) => prepared.prompter(&context, &mut lease, &work)?,
        Preparation::Unreproducible(reason) => bail!("{bug} is unreproducible here: {reason}"),
    };
    match prompter.unavailable(arm) {
        Some(reason) => bail!("{arm} is unavailable for {bug}: {reason}"),
        None => Ok(prompter.first(arm)?.text),
    }
}

fn context<'a>(
    experiment: &'a Experiment,
    role: Role<'a>,
    jobs: Option<usize>,
    tell: Listener<'a>,
) -> EngineContext<'a> {
    let workspaces = jobs.unwrap_or_else(|| default_jobs(&experiment.plan.settings.validation));
    EngineContext::new(experiment, role, workspaces, tell)
}

fn without_models(context: &EngineContext, bugs: Vec<BugId>) -> Result<Summary> {
    execute(context, bugs, Err("this command calls no model".into()))
}

/// A change that a run would refuse does not matter where no model is called. The old plan then stays.
fn record_plan_if_allowed(experiment: &Experiment) -> Result<()> {
    match experiment.record_plan() {
        Err(error) if error.is::<UsageError>() => Ok(()),
        other => other,
    }
}
