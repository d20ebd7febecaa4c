//! What all trials of an engine share: their models and agents, and the way to wait for a call.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::runtime::Runtime;

use crate::agent::Agent;
use crate::engine::calls::{Caller, Refused};
use crate::engine::context::EngineContext;
use crate::engine::experiment::Experiment;
use crate::process;

/// How often a held round looks for the user's word, and a call for a stop.
pub const POLL: Duration = Duration::from_millis(100);

pub struct Models {
    pub caller: Caller,
    /// By arm.
    pub(super) agents: BTreeMap<String, Agent>,
    /// Why the run has paused itself, once it has.
    pub own_pause: OnceLock<String>,
    /// It drives the sockets and timers. Each call runs on its job's own thread.
    runtime: Runtime,
}

impl Models {
    pub fn new(context: &EngineContext) -> Result<Self> {
        let caller = Caller::new(&context.experiment.plan, context.folder(), context.events.clone())?;
        let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
        Ok(Self { caller, agents: resolve_agents(context.experiment)?, own_pause: OnceLock::new(), runtime })
    }

    /// A stop, or a cancellation of this job, drops the work.
    pub(super) fn wait_for<T>(&self, work: impl Future<Output = Result<T, Refused>>) -> Result<T, Refused> {
        self.runtime.block_on(async {
            tokio::select! {
                done = work => done,
                stopped = until_stopped() => Err(stopped.into()),
            }
        })
    }
}

/// The external agents, by arm. Fails where this machine lacks what one of them needs.
pub fn resolve_agents(experiment: &Experiment) -> Result<BTreeMap<String, Agent>> {
    let settings = &experiment.plan.settings;
    let mut agents = BTreeMap::new();
    for (name, arm) in settings.arm.iter().filter(|(name, arm)| arm.agent.is_some() && settings.arms.contains(name)) {
        let agent = Agent::resolve(arm, experiment.folder.root(), &experiment.subject);
        agents.insert(name.clone(), agent.with_context(|| format!("the arm `{name}`"))?);
    }
    Ok(agents)
}

async fn until_stopped() -> anyhow::Error {
    loop {
        if let Err(stopped) = process::check_stop() {
            return stopped;
        }
        tokio::time::sleep(POLL).await;
    }
}
