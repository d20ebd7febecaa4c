//! The dispatcher's state, and its rules.

use std::collections::{BTreeMap, BTreeSet, HashSet, VecDeque};

use super::messages::{Action, Capacity, Ending, Event, JobId, Next, Opening, Phase, Reason, Switch};
use crate::engine::job::{Job, Task};
use crate::record::{BugId, TrialKey};

/// In a long run one bug has the machine to itself until its first round ends, and for at most so many ticks: the
/// user is waiting to see that the run works.
const HEAD_START_TICKS: u32 = 50;
/// A bug beyond one for each workspace is opened once a workspace has been spare for so many ticks.
const SPARE_TICKS: u32 = 2;

enum Mode {
    Running,
    Paused,
    /// The jobs under way end, and then the engine does.
    Ending(Ending),
}

struct OpenBug {
    id: BugId,
    reason: Reason,
    is_ready: bool,
    waiting: VecDeque<Job>,
}

struct Running {
    job: Job,
    phase: Phase,
    is_cancelled: bool,
}

pub struct Dispatcher {
    capacity: Capacity,
    mode: Mode,
    /// The bugs still to open, in the manifest's order. One that another engine has stays, in case that engine dies.
    planned: VecDeque<BugId>,
    /// Those that another engine had since the last tick.
    busy: BTreeSet<BugId>,
    /// In the order in which they were opened.
    open: Vec<OpenBug>,
    running: BTreeMap<JobId, Running>,
    requests: Vec<Job>,
    /// The requests that were started, dismissed, or left for a later engine.
    answered: HashSet<String>,
    started: u64,
    head_start: u32,
    spare_ticks: u32,
    actions: Vec<Action>,
}

impl Dispatcher {
    pub fn new(capacity: Capacity, planned: Vec<BugId>) -> Self {
        Self {
            head_start: if planned.len() > capacity.workspaces && capacity.lanes.len() > 1 {
                HEAD_START_TICKS
            } else {
                0
            },
            capacity,
            mode: Mode::Running,
            planned: planned.into(),
            busy: BTreeSet::new(),
            open: Vec::new(),
            running: BTreeMap::new(),
            requests: Vec::new(),
            answered: HashSet::new(),
            started: 0,
            spare_ticks: 0,
            actions: Vec::new(),
        }
    }

    /// Takes in all that has happened, and only then decides.
    pub fn handle(&mut self, events: impl IntoIterator<Item = Event>) -> Vec<Action> {
        events.into_iter().for_each(|event| self.take_in(event));
        self.start_requests();
        self.start_planned_jobs();
        self.close_done_bugs();
        self.open_requested_bugs();
        self.open_planned_bugs();
        if let Some(ending) = self.ending() {
            self.actions.push(Action::Exit(ending));
        }
        std::mem::take(&mut self.actions)
    }

    pub fn has_answered(&self, request: &str) -> bool {
        self.answered.contains(request)
    }

    pub fn is_running(&self, trial: &TrialKey) -> bool {
        self.running_of(trial).is_some()
    }

    fn take_in(&mut self, event: Event) {
        match event {
            Event::Tick => {
                self.busy.clear();
                self.head_start = self.head_start.saturating_sub(1);
                self.spare_ticks += 1;
            }
            Event::Switch(switch) => self.switch(switch),
            Event::Stop => self.mode = Mode::Ending(Ending::Stopped),
            Event::Requests(mut requests) => {
                requests.retain(|job| job.request.as_ref().is_some_and(|name| !self.answered.contains(name)));
                self.requests = requests;
            }
            Event::Cancel(trial) => {
                for (id, running) in self.running.iter_mut().filter(|(_, it)| it.job.trial() == Some(&trial)) {
                    running.is_cancelled = true;
                    self.actions.push(Action::Cancel(*id));
                }
            }
            Event::Opened(bug, opening) => self.opened(&bug, opening),
            Event::Entered(id, phase) => {
                self.running.entry(id).and_modify(|running| running.phase = phase);
            }
            Event::Ended(id, next) => self.ended(id, next),
        }
    }

    fn switch(&mut self, switch: Switch) {
        self.mode = match (&self.mode, switch) {
            (Mode::Ending(Ending::Stopped), _) => return,
            (_, Switch::PausedItself(reason)) => Mode::Ending(Ending::PausedItself(reason)),
            // The next engine finds the user's pause, if there is one.
            (Mode::Ending(_), Switch::Running | Switch::Paused) => Mode::Ending(Ending::Resumed),
            (_, Switch::Running) => Mode::Running,
            (_, Switch::Paused) => Mode::Paused,
        };
    }

    fn opened(&mut self, bug: &BugId, opening: Opening) {
        let Some(at) = self.open.iter().position(|open| open.id == *bug) else { return };
        match opening {
            Opening::Ready(jobs) => {
                self.open[at].is_ready = true;
                self.open[at].waiting = jobs.into();
            }
            Opening::Busy => {
                self.busy.insert(bug.clone());
                if self.open.remove(at).reason.is_planned {
                    self.planned.push_front(bug.clone());
                }
            }
            Opening::NothingToDo => drop(self.open.remove(at)),
            Opening::Failed => {
                self.open.remove(at);
                self.give_up_requests(bug);
            }
        }
    }

    /// They would fail again at once. A patch from the user's editor is someone's work, and stays for a later engine.
    fn give_up_requests(&mut self, bug: &BugId) {
        for job in self.requests.extract_if(.., |job| job.bug == *bug) {
            let Some(name) = job.request else { continue };
            if !matches!(job.task, Task::Given { .. }) {
                self.actions.push(Action::Dismiss(name.clone()));
            }
            self.answered.insert(name);
        }
    }

    fn ended(&mut self, id: JobId, next: Next) {
        self.head_start = 0;
        let Some(ended) = self.running.remove(&id) else { return };
        let Some(bug) = self.open.iter_mut().find(|bug| bug.id == ended.job.bug) else { return };
        match next {
            // A trial that has begun goes before one that has not.
            Next::Job(job) => {
                bug.waiting.retain(|other| other.trial() != job.trial());
                bug.waiting.push_front(job);
            }
            Next::Later(job) => bug.waiting.push_back(job),
            Next::Nothing => {}
            Next::AbandonBug => bug.waiting.clear(),
        }
    }

    /// A request goes before the planned jobs, and waits for no backlog.
    fn start_requests(&mut self) {
        for job in std::mem::take(&mut self.requests) {
            let twin = job.trial().and_then(|trial| self.running_of(trial));
            let is_ready =
                self.open.iter().any(|bug| bug.id == job.bug && bug.is_ready) && !self.follows_a_search(&job);
            if twin.is_some_and(|running| !running.is_cancelled) {
                self.answered.extend(job.request.clone());
                self.actions.extend(job.request.map(Action::Dismiss));
            } else if twin.is_none() && is_ready && self.may_start(&job) && self.has_room(job.lane) {
                self.answered.extend(job.request.clone());
                self.start(job);
            } else {
                self.requests.push(job);
            }
        }
    }

    fn start_planned_jobs(&mut self) {
        // Replies that pile up before the ladder are paid for, and may never be needed.
        let backlog = self.capacity.lanes.iter().sum::<usize>() + 2 * self.capacity.workspaces;
        while self.judging() < backlog {
            let Some(job) = self.take_startable_job() else { return };
            self.start(job);
        }
    }

    fn take_startable_job(&mut self) -> Option<Job> {
        let has_room: Vec<bool> = (0..self.capacity.lanes.len()).map(|lane| self.has_room(lane)).collect();
        let is_startable = |job: &Job| has_room[job.lane] && self.may_start(job) && !self.must_wait(job);
        let mut bugs = self.open.iter().enumerate();
        let (bug, at) = bugs.find_map(|(index, bug)| Some((index, bug.waiting.iter().position(is_startable)?)))?;
        self.open[bug].waiting.remove(at)
    }

    fn must_wait(&self, job: &Job) -> bool {
        if !job.is_for_idle_time() {
            return job.trial().is_some_and(|trial| self.is_running(trial));
        }
        self.follows_a_search(job) || !self.has_spare_workspace()
    }

    /// A bug's searches for counterexamples take turns, since each begins with what the last has found.
    fn follows_a_search(&self, job: &Job) -> bool {
        job.is_search() && self.running.values().any(|running| running.job.bug == job.bug && running.job.is_search())
    }

    fn has_spare_workspace(&self) -> bool {
        self.opening() + self.judging() < self.capacity.workspaces
    }

    fn start(&mut self, job: Job) {
        self.started += 1;
        let id = JobId(self.started);
        self.running.insert(id, Running { job: job.clone(), phase: Phase::Solving, is_cancelled: false });
        self.actions.push(Action::Start(id, job));
    }

    fn close_done_bugs(&mut self) {
        for bug in std::mem::take(&mut self.open) {
            if self.is_done(&bug) {
                self.actions.push(Action::Close(bug.id));
            } else {
                self.open.push(bug);
            }
        }
    }

    /// An engine that is ending does not wait for jobs that it may not start.
    fn is_done(&self, bug: &OpenBug) -> bool {
        let is_ending = matches!(self.mode, Mode::Ending(_));
        let mut to_come = bug.waiting.iter().chain(self.requests.iter().filter(|job| job.bug == bug.id));
        let is_running = self.running.values().any(|running| running.job.bug == bug.id);
        bug.is_ready && !is_running && !to_come.any(|job| !is_ending || self.may_start(job))
    }

    fn open_requested_bugs(&mut self) {
        let due = self.requests.iter().filter(|job| self.may_start(job));
        for bug in due.map(|job| job.bug.clone()).collect::<Vec<_>>() {
            let is_at_hand = self.busy.contains(&bug) || self.open.iter().any(|open| open.id == bug);
            if !is_at_hand && self.opening() <= self.capacity.workspaces {
                self.open_bug(bug);
            }
        }
    }

    fn open_planned_bugs(&mut self) {
        loop {
            if !self.has_spare_workspace() || self.open.iter().any(|bug| !bug.waiting.is_empty()) {
                self.spare_ticks = 0;
            }
            let at_once = if self.head_start > 0 { 1 } else { self.capacity.workspaces };
            let is_due = self.open.len() < at_once || (self.head_start == 0 && self.spare_ticks >= SPARE_TICKS);
            match self.planned.iter().find(|bug| !self.busy.contains(bug)) {
                Some(bug) if is_due && matches!(self.mode, Mode::Running) => self.open_bug(bug.clone()),
                _ => return,
            }
        }
    }

    fn open_bug(&mut self, id: BugId) {
        let place = self.planned.iter().position(|bug| *bug == id);
        let is_planned = place.and_then(|at| self.planned.remove(at)).is_some();
        let reason = Reason { is_planned, is_requested: self.requests.iter().any(|job| job.bug == id) };
        self.spare_ticks = 0;
        self.actions.push(Action::Open(id.clone(), reason));
        self.open.push(OpenBug { id, reason, is_ready: false, waiting: VecDeque::new() });
    }

    fn ending(&self) -> Option<Ending> {
        match &self.mode {
            _ if !self.open.is_empty() => None,
            Mode::Ending(ending) => Some(ending.clone()),
            _ => (self.planned.is_empty() && self.requests.is_empty()).then_some(Ending::Finished),
        }
    }

    fn may_start(&self, job: &Job) -> bool {
        match self.mode {
            Mode::Running => true,
            Mode::Ending(Ending::Stopped) => false,
            Mode::Paused | Mode::Ending(_) => !job.heeds_pause(),
        }
    }

    fn has_room(&self, lane: usize) -> bool {
        self.running.values().filter(|it| it.job.lane == lane && it.phase == Phase::Solving).count()
            < self.capacity.lanes[lane]
    }

    fn running_of(&self, trial: &TrialKey) -> Option<&Running> {
        self.running.values().find(|running| running.job.trial() == Some(trial))
    }

    /// How many jobs have a workspace, or wait for one.
    fn judging(&self) -> usize {
        self.running.values().filter(|running| running.phase == Phase::Judging).count()
    }

    fn opening(&self) -> usize {
        self.open.iter().filter(|bug| !bug.is_ready).count()
    }
}
