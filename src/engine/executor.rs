//! The engine's loop: it tells the dispatcher what happens, and gives each of its actions a thread.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow};

use super::active_bug::ActiveBug;
use super::context::EngineContext;
use super::dispatcher::{Action, Capacity, Dispatcher, Ending, Event, JobId, Next, Opening, Phase, Reason};
use super::job::Job;
use super::notice::Notice;
use super::solver::Models;
use super::switches::{Switches, job_of};
use super::worker::Worker;
use crate::process::{self, Cancellation, Stopped};
use crate::record::BugId;

/// How often the switches and requests are looked at. NFS sends no events to wait for.
const TICK: Duration = Duration::from_millis(200);

/// How an engine ended.
pub struct Summary {
    pub ending: Ending,
    /// How many bugs and trials an error has left halted.
    pub errors: usize,
    /// The errors that ended a bug's given patches, or its revalidation.
    pub failures: Vec<(BugId, anyhow::Error)>,
    /// A request came as it was leaving.
    pub has_requests: bool,
}

impl Summary {
    pub fn check_not_stopped(&self) -> Result<()> {
        if self.ending == Ending::Stopped { Err(Stopped.into()) } else { Ok(()) }
    }
}

/// What a thread sends back.
enum Report {
    Opened(BugId, Opening, Option<Box<ActiveBug>>),
    Entered(JobId, Phase),
    Ended(JobId, Next),
    /// An error that ends the engine.
    Fatal(anyhow::Error),
}

/// Works through `bugs` in the context's role. `models` is an error where none can be called.
pub fn execute(context: &EngineContext, bugs: Vec<BugId>, models: Result<Models, String>) -> Result<Summary> {
    let folder = context.folder();
    let worker = Worker::new(context, models);
    let switches = Switches::new(context, worker.models.as_ref().ok())?;
    let heartbeat = context.role.is_visible().then(|| context.start_heartbeat()).transpose()?;
    let capacity = Capacity { workspaces: context.workspaces, lanes: worker.lanes.widths.clone() };
    let mut dispatcher = Dispatcher::new(capacity, bugs);

    let ending = thread::scope(|scope| {
        let (reports, inbox) = mpsc::channel();
        let (_keeps_refreshing, end) = mpsc::channel();
        let executor = Executor {
            scope,
            worker: &worker,
            reports,
            bugs: HashMap::new(),
            cancellations: BTreeMap::new(),
            told_busy: HashSet::new(),
            fatal: None,
        };
        executor.spawn(move |_| context.results.keep_fresh(folder, &end), || None);
        executor.run(&mut dispatcher, switches, &inbox)
    });
    let failures = worker.into_failures();

    // An engine before this one may have died without bringing it up to date.
    let rebuilt = if context.role.writes_to_folder() { folder.rebuild_results() } else { Ok(()) };
    drop(heartbeat);
    let ending = ending?;
    rebuilt?;
    tracing::info!(errors = context.errors(), "the engine ends");

    let mut requests = folder.requests()?.into_iter().filter(|(name, _)| !dispatcher.has_answered(name));
    let has_requests = requests.any(|(name, request)| job_of(name, request).is_some());
    Ok(Summary { ending, errors: context.errors(), failures, has_requests })
}

struct Executor<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    worker: &'env Worker<'env>,
    reports: Sender<Report>,
    bugs: HashMap<BugId, Arc<ActiveBug>>,
    cancellations: BTreeMap<JobId, Cancellation>,
    told_busy: HashSet<BugId>,
    /// The first error that ends the engine.
    fatal: Option<anyhow::Error>,
}

impl<'scope> Executor<'scope, '_> {
    fn run(mut self, dispatcher: &mut Dispatcher, mut switches: Switches, inbox: &Receiver<Report>) -> Result<Ending> {
        let mut next_tick = Instant::now();
        loop {
            let report = inbox.recv_timeout(next_tick.saturating_duration_since(Instant::now())).ok();
            let mut events: Vec<Event> =
                report.into_iter().chain(inbox.try_iter()).map(|it| self.take_in(it)).collect();
            let pause = switches.read_pause();
            events.extend(pause.unwrap_or_else(|error| Some(self.give_up(error))));
            if Instant::now() >= next_tick {
                next_tick = Instant::now() + TICK;
                self.worker.context.pool.close_idle();
                events.push(Event::Tick);
                events.extend(switches.read_rest(dispatcher).unwrap_or_else(|error| vec![self.give_up(error)]));
            }

            for action in dispatcher.handle(events) {
                match action {
                    Action::Exit(ending) => return self.fatal.map_or(Ok(ending), Err),
                    Action::Open(bug, reason) => self.open(bug, reason),
                    Action::Start(id, job) => self.start(id, job),
                    Action::Cancel(id) => self.cancellations.get(&id).into_iter().for_each(Cancellation::cancel),
                    Action::Close(bug) => self.close(bug),
                    Action::Dismiss(name) => self.dismiss(name),
                }
            }
        }
    }

    fn take_in(&mut self, report: Report) -> Event {
        match report {
            Report::Opened(id, opening, bug) => {
                match (bug, &opening) {
                    (Some(bug), _) => drop(self.bugs.insert(id.clone(), bug.into())),
                    (None, Opening::Failed) => self.close(id.clone()),
                    (None, Opening::Busy) => self.tell_busy(&id),
                    (None, _) => {}
                }
                Event::Opened(id, opening)
            }
            Report::Entered(id, phase) => Event::Entered(id, phase),
            Report::Ended(id, next) => {
                self.cancellations.remove(&id);
                Event::Ended(id, next)
            }
            Report::Fatal(error) => self.give_up(error),
        }
    }

    /// Several engines of a run share its bugs as a matter of course. Any other command says why it waits.
    fn tell_busy(&mut self, bug: &BugId) {
        let context = self.worker.context;
        if !context.role.serves_requests() && self.told_busy.insert(bug.clone()) {
            (context.tell)(Notice::Waiting { bug, reason: "the engine that works on it" });
        }
    }

    fn give_up(&mut self, error: anyhow::Error) -> Event {
        process::stop();
        if !error.is::<Stopped>() {
            self.fatal.get_or_insert(error);
        }
        Event::Stop
    }

    fn open(&self, id: BugId, reason: Reason) {
        let worker = self.worker;
        let failed = Report::Opened(id.clone(), Opening::NothingToDo, None);
        let work = move |reports: &Sender<Report>| {
            let (opening, bug) = worker.open(&id, reason)?;
            let _ = reports.send(Report::Opened(id, opening, bug.map(Box::new)));
            Ok(())
        };
        self.spawn(work, || Some(failed));
    }

    fn start(&mut self, id: JobId, job: Job) {
        let worker = self.worker;
        let bug = self.bugs.get(&job.bug).cloned();
        let cancellation = self.cancellations.entry(id).or_default().clone();
        let work = move |reports: &Sender<Report>| {
            cancellation.bind_to_this_thread();
            let bug = bug.with_context(|| format!("{} is not open", job.bug))?;
            let next = worker.run(&job, &bug, &|phase| drop(reports.send(Report::Entered(id, phase))))?;
            let _ = reports.send(Report::Ended(id, next));
            Ok(())
        };
        self.spawn(work, move || Some(Report::Ended(id, Next::Nothing)));
    }

    fn close(&mut self, id: BugId) {
        let pool = &self.worker.context.pool;
        drop(self.bugs.remove(&id));
        self.scope.spawn(move || pool.close_bug(&id));
    }

    fn dismiss(&self, name: String) {
        let folder = self.worker.context.folder();
        self.spawn(move |_| folder.remove_request(&name), || None);
    }

    /// Should `work` fail or panic, the engine stops, and the dispatcher still hears `last_report` of it.
    fn spawn(
        &self,
        work: impl FnOnce(&Sender<Report>) -> Result<()> + Send + 'scope,
        last_report: impl FnOnce() -> Option<Report> + Send + 'scope,
    ) {
        let reports = self.reports.clone();
        self.scope.spawn(move || {
            let done = panic::catch_unwind(AssertUnwindSafe(|| work(&reports)));
            if let Err(error) = done.unwrap_or_else(|_| Err(anyhow!("a job of the engine panicked"))) {
                let _ = reports.send(Report::Fatal(error));
                last_report().into_iter().for_each(|report| drop(reports.send(report)));
            }
        });
    }
}
