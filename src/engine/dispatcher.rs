//! The run: it hands out bugs in the manifest's order, and obeys the pause and stop switches.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::{JoinSet, block_in_place};
use tokio::time::sleep;

use super::bug_task::BugTask;
use super::calls::Caller;
use super::shift::Duty;
use super::{Experiment, Note, Shift};
use crate::config::ValidationSettings;
use crate::process::{self, Stopped};
use crate::record::{BugId, EventKind, Pause, Request};
use crate::store::EventLog;

/// How often the switches and requests are looked at. NFS sends no events to wait for.
pub const POLL: Duration = Duration::from_millis(200);

/// Until the first receipt, and at most this long, one bug has the machine to itself: the user is
/// waiting to see that the run works.
const HEAD_START: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, Default)]
pub struct RunOptions {
    /// How many bugs to work on at once.
    pub jobs: Option<usize>,
    pub shard: Option<(u32, u32)>,
    /// Serve the requests, and leave the rest of the manifest alone.
    pub requests_only: bool,
}

/// Why an engine ended.
pub enum Ending {
    /// Nothing is left but what these many errors halted.
    Finished {
        errors: usize,
        /// A request came as the engine was leaving.
        has_requests: bool,
    },
    Stopped,
    /// What would mend it, such as a key or a limit, is read when an engine starts; so it ends.
    PausedItself(String),
}

pub struct Engine {
    pub shift: Shift,
    caller: Result<Caller, String>,
    is_sharded: bool,
    own_pause: OnceLock<String>,
    /// Requests that failed here, and wait for a later engine.
    set_aside: Mutex<HashSet<String>>,
}

/// One bug a core, while each has memory for its warm JVM and for Ant's.
pub fn default_jobs(settings: &ValidationSettings) -> usize {
    // Not every cluster confines a task to what it was granted.
    let granted = |name: &str| std::env::var(name).ok()?.parse::<u64>().ok().filter(|amount| *amount > 0);
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let cores = granted("SLURM_CPUS_ON_NODE").map_or(cores, |cpus| cores.min(cpus as usize));
    let per_bug = (2 * settings.heap_mib() + 512) << 20;
    let number =
        |path: &str, word: usize| std::fs::read_to_string(path).ok()?.split_whitespace().nth(word)?.parse::<u64>().ok();
    let slurm = granted("SLURM_MEM_PER_NODE").or_else(|| Some(granted("SLURM_MEM_PER_CPU")? * cores as u64));
    let limits = [
        number("/proc/meminfo", 1).map(|kib| kib << 10),
        number("/sys/fs/cgroup/memory.max", 0),
        slurm.map(|mib| mib << 20),
    ];
    limits.into_iter().flatten().map(|bytes| (bytes / per_bug) as usize).fold(cores, usize::min).max(1)
}

/// Finds out whether a run could start, so that a detached engine has nothing left to refuse.
pub fn check(experiment: &Experiment) -> Result<()> {
    Caller::new(&experiment.plan, &experiment.folder, Arc::new(EventLog::new(&experiment.folder, "unused")))?;
    experiment.record_plan()?;
    experiment.subject.preflight()
}

pub fn run(
    experiment: Experiment,
    options: RunOptions,
    listener: impl Fn(Note) + Send + Sync + 'static,
) -> Result<Ending> {
    let may_call = check(&experiment);
    let may_call = if options.requests_only { may_call } else { Ok(may_call?) };
    let duty = Duty { serves: true, runs_manifest: !options.requests_only, shard: options.shard };
    let shift = Shift::on_duty(experiment, duty, listener)?;
    let caller = may_call.and_then(|()| Caller::new(&shift.experiment.plan, shift.folder(), Arc::clone(&shift.events)));
    let caller = caller.map_err(|error| format!("{error:#}"));
    let is_sharded = options.shard.is_some();
    let engine =
        Arc::new(Engine { shift, caller, is_sharded, own_pause: OnceLock::new(), set_aside: Mutex::default() });

    process::stop_on_signals()?;
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_all().build()?;
    let dispatched = runtime.block_on(async {
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        tokio::select! {
            result = dispatch(&engine, options) => result,
            _ = terminate.recv() => Err(Stopped.into()),
            _ = interrupt.recv() => Err(Stopped.into()),
        }
    });
    if dispatched.is_err() {
        process::stop();
    }
    // This waits for the threads that hold children, and so for the children's end.
    drop(runtime);
    let ended = engine.shift.end();
    match dispatched {
        Err(error) if !error.is::<Stopped>() => Err(error),
        Err(_) => ended.map(|()| Ending::Stopped),
        Ok(()) => ended.and_then(|()| match engine.own_pause.get() {
            Some(reason) => Ok(Ending::PausedItself(reason.clone())),
            None => {
                Ok(Ending::Finished { errors: engine.shift.errors(), has_requests: !engine.requests()?.is_empty() })
            }
        }),
    }
}

async fn dispatch(engine: &Arc<Engine>, options: RunOptions) -> Result<()> {
    let shift = &engine.shift;
    let plan = &shift.experiment.plan;
    let jobs = options.jobs.unwrap_or_else(|| default_jobs(&plan.settings.validation));
    let is_mine =
        |at: usize| !options.requests_only && options.shard.is_none_or(|(i, n)| at % n as usize + 1 == i as usize);
    let mut queue: VecDeque<BugId> =
        plan.bugs.iter().enumerate().filter(|(at, _)| is_mine(*at)).map(|(_, bug)| bug.clone()).collect();
    let mut active: HashSet<BugId> = HashSet::new();
    let mut tasks = JoinSet::new();
    let (mut was_paused, began) = (false, Instant::now());
    loop {
        shift.check_stop()?;
        block_in_place(|| shift.refresh_results())?;
        let is_paused = engine.is_paused()?;
        shift.pulse.set_pausing(is_paused);
        if is_paused && !was_paused && !engine.has_paused_itself() {
            shift.tell(Note::Paused);
        }
        was_paused = is_paused;

        // A request does not wait for a free job, and a patch from the user's editor not for the pause.
        let requests = engine.requests()?;
        let is_due = |request: &Request| !is_paused || matches!(request, Request::Patch { .. });
        let asked =
            requests.iter().filter(|(_, request)| is_due(request)).map(|(_, request)| (request.bug_id().clone(), true));
        let candidates: Vec<(BugId, bool)> =
            asked.chain(queue.iter().filter(|_| !is_paused).map(|bug| (bug.clone(), false))).collect();
        let jobs_now = if shift.has_committed() || began.elapsed() > HEAD_START { jobs } else { 1 };
        for (bug, is_asked_for) in candidates {
            if active.len() >= jobs_now + usize::from(is_asked_for) {
                break;
            }
            // Another engine's bug stays in the queue, in case that engine dies.
            let Some(lock) = (if active.contains(&bug) { None } else { shift.folder().lock_bug(&bug)? }) else {
                continue;
            };
            let runs_trials = queue.iter().position(|queued| *queued == bug).and_then(|at| queue.remove(at)).is_some();
            active.insert(bug.clone());
            let task = BugTask { engine: Arc::clone(engine), bug: bug.clone(), runs_trials };
            tasks.spawn(async move { (task.run().await, bug, lock) });
        }

        if tasks.is_empty() && (engine.has_paused_itself() || queue.is_empty() && requests.is_empty()) {
            return Ok(());
        }
        tokio::select! {
            Some(joined) = tasks.join_next() => {
                let (result, bug, _lock) = joined?;
                active.remove(&bug);
                result?;
            }
            () = sleep(POLL) => {}
        }
    }
}

impl Engine {
    pub fn caller(&self) -> Result<&Caller> {
        self.caller.as_ref().map_err(|why| anyhow!("{why}"))
    }

    fn is_paused(&self) -> Result<bool> {
        let pause = self.shift.folder().pause()?;
        if let Some(reason) = pause.as_ref().and_then(|pause| pause.reason.clone()) {
            self.own_pause.get_or_init(|| reason);
        }
        Ok(pause.is_some() || self.has_paused_itself())
    }

    /// Whether this engine, or another of the run, has.
    pub fn has_paused_itself(&self) -> bool {
        self.own_pause.get().is_some()
    }

    pub fn pause_itself(&self, reason: String) -> Result<()> {
        if self.own_pause.set(reason.clone()).is_ok() {
            self.shift
                .folder()
                .set_pause(Some(&Pause { reason: Some(reason.clone()), is_sharded: self.is_sharded }))?;
            self.shift.events.append(EventKind::Paused { reason })?;
        }
        Ok(())
    }

    /// Waits out the user's pause. False where the run has paused itself, and the engine is ending.
    pub async fn may_go_on(&self) -> Result<bool> {
        while self.is_paused()? && !self.has_paused_itself() {
            sleep(POLL).await;
        }
        Ok(!self.has_paused_itself())
    }

    /// The retries and patches that wait to be served. Each trial looks for its own steps.
    pub fn requests(&self) -> Result<Vec<(String, Request)>> {
        let set_aside = self.set_aside.lock().unwrap_or_else(PoisonError::into_inner);
        let mut requests = self.shift.folder().requests()?;
        requests.retain(|(name, request)| !set_aside.contains(name) && !matches!(request, Request::Step { .. }));
        Ok(requests)
    }

    /// Drops retries, which are soon asked for again, and keeps patches, which are someone's work.
    pub fn set_aside(&self, requests: Vec<(String, Request)>) -> Result<()> {
        for (name, request) in requests {
            match request {
                Request::Patch { .. } => {
                    self.set_aside.lock().unwrap_or_else(PoisonError::into_inner).insert(name);
                }
                _ => self.shift.folder().remove_request(&name)?,
            }
        }
        Ok(())
    }
}
