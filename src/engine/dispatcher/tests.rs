//! The dispatcher against a made-up world, in which the test chooses what happens next.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;

use super::*;
use crate::engine::job::{Job, Task};
use crate::record::{BugId, TrialKey};

const ROUNDS: u32 = 2;
const MODEL_LANE: usize = 1;

/// The folder, which outlives an engine, and the engine's threads, which do not.
struct World {
    workspaces: usize,
    concurrency: usize,
    bugs: Vec<BugId>,
    /// The rounds that each trial's latest attempt has, and whether a limit has ended it.
    trials: BTreeMap<TrialKey, (u32, bool)>,
    attempts_opened: u32,
    requests: Vec<Job>,
    switch: Switch,
    locked_elsewhere: BTreeSet<BugId>,
    engine: Dispatcher,
    opening: Vec<(BugId, Reason)>,
    open: BTreeSet<BugId>,
    solving: BTreeMap<JobId, Job>,
    judging: BTreeMap<JobId, Job>,
    cancelled: BTreeSet<JobId>,
    is_stopped: bool,
    ending: Option<Ending>,
}

fn trial(bug: &str, sample: u32) -> TrialKey {
    TrialKey { bug_id: BugId::new(bug), arm: "vanilla".into(), sample }
}

fn round_of(trial: &TrialKey, task: fn(TrialKey) -> Task) -> Job {
    Job { lane: MODEL_LANE, ..Job::without_model(&trial.bug_id, task(trial.clone())) }
}

fn dispatcher(workspaces: usize, concurrency: usize, bugs: &[BugId]) -> Dispatcher {
    Dispatcher::new(Capacity { workspaces, lanes: vec![1, concurrency] }, bugs.to_vec())
}

impl World {
    fn new(bugs: &[&str], samples: u32, workspaces: usize, concurrency: usize) -> Self {
        let trials = bugs.iter().flat_map(|bug| (1..=samples).map(move |sample| (trial(bug, sample), (0, false))));
        let trials = trials.collect();
        let bugs: Vec<BugId> = bugs.iter().map(|bug| BugId::new(*bug)).collect();
        let mut world = Self {
            engine: dispatcher(workspaces, concurrency, &bugs),
            workspaces,
            concurrency,
            bugs,
            trials,
            attempts_opened: 0,
            requests: Vec::new(),
            switch: Switch::Running,
            locked_elsewhere: BTreeSet::new(),
            opening: Vec::new(),
            open: BTreeSet::new(),
            solving: BTreeMap::new(),
            judging: BTreeMap::new(),
            cancelled: BTreeSet::new(),
            is_stopped: false,
            ending: None,
        };
        world.tick();
        world
    }

    /// Whatever was under way is lost.
    fn restart(&mut self) {
        self.engine = dispatcher(self.workspaces, self.concurrency, &self.bugs);
        self.opening.clear();
        self.open.clear();
        self.solving.clear();
        self.judging.clear();
        self.cancelled.clear();
        self.is_stopped = false;
        self.ending = None;
        self.tick();
    }

    fn tell(&mut self, events: Vec<Event>) {
        if self.ending.is_some() {
            return;
        }
        let switch = Event::Switch(self.switch.clone());
        for action in self.engine.handle(events.into_iter().chain([switch])) {
            self.act(action);
        }
        assert!(self.solving.values().filter(|job| job.lane == MODEL_LANE).count() <= self.concurrency);
    }

    fn act(&mut self, action: Action) {
        match action {
            Action::Open(bug, reason) => {
                assert!(!self.open.contains(&bug) && self.opening.iter().all(|(other, _)| *other != bug));
                self.opening.push((bug, reason));
            }
            Action::Start(id, job) => {
                assert!(self.open.contains(&job.bug), "{job:?} is of a bug that is not open");
                assert!(self.switch == Switch::Running && !self.is_stopped, "{job:?} starts in a pause");
                assert!(self.under_way().all(|other| other.trial() != job.trial()), "{job:?} runs twice");
                self.solving.insert(id, job);
            }
            Action::Cancel(id) => drop(self.cancelled.insert(id)),
            Action::Close(bug) => assert!(self.under_way().all(|job| job.bug != bug) && self.open.remove(&bug)),
            Action::Dismiss(name) => self.requests.retain(|job| job.request.as_ref() != Some(&name)),
            Action::Exit(ending) => {
                assert!(self.open.is_empty() && self.opening.is_empty(), "it leaves work behind");
                self.ending = Some(ending);
            }
        }
    }

    fn under_way(&self) -> impl Iterator<Item = &Job> {
        self.solving.values().chain(self.judging.values())
    }

    fn tick(&mut self) {
        self.tell(vec![Event::Tick, Event::Requests(self.requests.clone())]);
    }

    fn set(&mut self, switch: Switch) {
        self.switch = switch;
        self.tick();
    }

    fn stop(&mut self) {
        self.is_stopped = true;
        self.tell(vec![Event::Stop]);
    }

    fn retry(&mut self, trial: &TrialKey) {
        let request = Some(format!("{:x}", fastrand::u64(..)));
        self.requests.push(Job { request, ..Job::without_model(&trial.bug_id, Task::Retry(trial.clone())) });
        self.tick();
    }

    fn finish_opening(&mut self, choice: usize) {
        let Some(at) = choice.checked_rem(self.opening.len()) else { return };
        let (bug, reason) = self.opening.remove(at);
        let unfinished = self.trials.iter().filter(|(trial, (rounds, _))| trial.bug_id == bug && *rounds < ROUNDS);
        let jobs: Vec<Job> =
            unfinished.filter(|_| reason.is_planned).map(|(it, _)| round_of(it, Task::TakeUp)).collect();
        let opening = if self.locked_elsewhere.contains(&bug) {
            Opening::Busy
        } else if jobs.is_empty() && !reason.is_requested {
            Opening::NothingToDo
        } else {
            self.open.insert(bug.clone());
            Opening::Ready(jobs)
        };
        self.tell(vec![Event::Opened(bug, opening)]);
    }

    fn solve(&mut self, choice: usize) {
        let Some((id, job)) = take(&mut self.solving, choice) else { return };
        let trial = job.trial().unwrap().clone();
        if !matches!(job.task, Task::Retry(_)) {
            self.judging.insert(id, job);
            return self.tell(vec![Event::Entered(id, Phase::Judging)]);
        }
        if matches!(self.trials[&trial], (ROUNDS, _) | (_, true)) {
            self.trials.insert(trial.clone(), (0, false));
            self.attempts_opened += 1;
        }
        self.requests.retain(|other| other.request != job.request);
        self.tell(vec![Event::Ended(id, Next::Job(round_of(&trial, Task::TakeUp)))]);
    }

    fn judge(&mut self, choice: usize) {
        let Some((id, job)) = take(&mut self.judging, choice) else { return };
        let trial = job.trial().unwrap();
        let (rounds, _) = self.trials[trial];
        assert!(rounds < ROUNDS, "{trial} has ended, and gets another round");
        let mut next = Next::Nothing;
        if !self.cancelled.contains(&id) {
            self.trials.insert(trial.clone(), (rounds + 1, false));
            if rounds + 1 < ROUNDS {
                next = Next::Job(round_of(trial, Task::NextRound));
            }
        }
        self.tell(vec![Event::Ended(id, next)]);
    }

    fn reach_limit(&mut self, choice: usize) {
        let calls = self.solving.iter().filter(|(_, job)| job.lane == MODEL_LANE);
        let Some((id, job)) = take(&mut calls.map(|(id, job)| (*id, job.clone())).collect(), choice) else { return };
        self.solving.remove(&id);
        self.trials.get_mut(job.trial().unwrap()).unwrap().1 = true;
        self.tell(vec![Event::Ended(id, Next::Nothing)]);
    }

    /// Lets all go well until the engine ends, or has had ample time to.
    fn run_on(&mut self) {
        for _ in 0..2000 {
            if self.ending.is_some() {
                return;
            }
            self.finish_opening(0);
            self.solve(0);
            self.judge(0);
            self.tick();
        }
    }

    fn is_complete(&self) -> bool {
        self.trials.values().all(|(rounds, _)| *rounds == ROUNDS)
    }
}

fn take(jobs: &mut BTreeMap<JobId, Job>, choice: usize) -> Option<(JobId, Job)> {
    let id = *jobs.keys().nth(choice.checked_rem(jobs.len())?)?;
    jobs.remove_entry(&id)
}

#[test]
fn calls_in_flight_are_bound_by_concurrency_and_not_by_jobs() {
    let mut world = World::new(&["A", "B"], 50, 2, 64);
    world.finish_opening(0);
    world.finish_opening(0);
    assert_eq!(world.solving.len(), 64);
    world.solve(0);
    assert_eq!((world.solving.len(), world.judging.len()), (64, 1));
}

#[test]
fn further_bugs_open_in_order_and_only_while_a_workspace_is_spare() {
    let mut world = World::new(&["A", "B", "C", "D"], 1, 1, 8);
    world.finish_opening(0);
    (0..60).for_each(|_| world.tick());
    assert_eq!(world.opening.iter().map(|(bug, _)| bug.as_str()).collect::<Vec<_>>(), ["B"]);
    world.solve(0);
    world.finish_opening(0);
    (0..9).for_each(|_| world.tick());
    assert!(world.opening.is_empty());
}

#[test]
fn replies_do_not_pile_up_before_a_slow_ladder() {
    let mut world = World::new(&["A"], 100, 2, 4);
    world.finish_opening(0);
    (0..100).for_each(|_| world.solve(0));
    assert_eq!((world.solving.len(), world.judging.len()), (0, 12));
}

#[test]
fn a_resume_that_comes_while_the_engine_drains_is_not_lost() {
    let mut world = World::new(&["A"], 2, 1, 1);
    world.finish_opening(0);
    world.set(Switch::PausedItself("no credit".into()));
    world.switch = Switch::Running;
    world.is_stopped = true;
    world.run_on();
    assert_eq!(world.ending, Some(Ending::Resumed));
}

#[test]
fn a_retry_of_a_running_trial_is_dropped_unless_that_was_cancelled() {
    let mut world = World::new(&["A"], 1, 1, 1);
    world.finish_opening(0);
    world.retry(&trial("A", 1));
    assert!(world.requests.is_empty());

    world.tell(vec![Event::Cancel(trial("A", 1))]);
    world.retry(&trial("A", 1));
    world.run_on();
    assert!(world.is_complete() && world.attempts_opened == 0 && world.ending == Some(Ending::Finished));
}

#[test]
fn a_request_that_calls_no_model_is_served_though_the_run_has_paused_itself() {
    let bug = BugId::new("A");
    let job = Job { request: Some("controls".into()), ..Job::without_model(&bug, Task::Controls) };
    let mut engine = dispatcher(1, 1, &[]);
    let paused = Switch::PausedItself("no credit".into());
    let reason = Reason { is_planned: false, is_requested: true };
    assert_eq!(
        engine.handle([Event::Switch(paused), Event::Requests(vec![job.clone()])]),
        [Action::Open(bug.clone(), reason)]
    );
    assert_eq!(engine.handle([Event::Opened(bug.clone(), Opening::Ready(Vec::new()))]), [Action::Start(JobId(1), job)]);
    let ending = Action::Exit(Ending::PausedItself("no credit".into()));
    assert_eq!(engine.handle([Event::Ended(JobId(1), Next::Nothing)]), [Action::Close(bug), ending]);
}

#[test]
fn a_bug_that_another_engine_has_is_taken_up_if_that_engine_dies() {
    let mut world = World::new(&["A", "B"], 1, 1, 1);
    world.locked_elsewhere.insert(BugId::new("A"));
    world.run_on();
    assert_eq!((world.trials[&trial("A", 1)].0, world.trials[&trial("B", 1)].0, &world.ending), (0, ROUNDS, &None));
    world.locked_elsewhere.clear();
    world.run_on();
    assert!(world.is_complete() && world.ending == Some(Ending::Finished));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 300,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// `World::act` holds the rules of safety. Here is what must come of any order in the end.
    #[test]
    fn any_order_of_events_loses_no_trial_and_no_request(
        workspaces in 1..4_usize,
        concurrency in 1..6_usize,
        steps in prop::collection::vec((0..22, 0..99_usize), 0..120),
    ) {
        let mut world = World::new(&["A", "B", "C"], 2, workspaces, concurrency);
        for (kind, choice) in steps {
            let some_trial = world.trials.keys().nth(choice % world.trials.len()).unwrap().clone();
            match kind {
                0 => world.set(Switch::Paused),
                1 | 2 => world.set(Switch::Running),
                3 => world.set(Switch::PausedItself("a limit of the run".into())),
                4 => world.stop(),
                5 => world.restart(),
                6 | 7 => world.retry(&some_trial),
                8 => world.reach_limit(choice),
                9 => world.tell(vec![Event::Cancel(some_trial)]),
                10..=12 => world.finish_opening(choice),
                13..=16 => world.solve(choice),
                17..=20 => world.judge(choice),
                _ => world.tick(),
            }
            if world.ending == Some(Ending::Resumed) {
                world.restart();
            }
        }

        world.set(Switch::Running);
        world.run_on();
        prop_assert!(world.ending.is_some(), "the engine hangs");
        world.restart();
        world.run_on();
        prop_assert_eq!(&world.ending, &Some(Ending::Finished));
        prop_assert!(world.is_complete() && world.requests.is_empty());
    }
}

#[test]
fn searches_for_counterexamples_take_turns_in_a_workspace_that_no_round_wants() {
    let bug = BugId::new("A");
    let search = |sample| Job::without_model(&bug, Task::Refute(trial("A", sample).round(1, 1)));
    let rounds = [1, 2].map(|sample| round_of(&trial("A", sample), Task::TakeUp));
    let mut engine = dispatcher(1, 1, std::slice::from_ref(&bug));
    engine.handle([Event::Tick]);
    engine.handle([Event::Opened(bug.clone(), Opening::Ready(rounds.into()))]);
    engine.handle([Event::Entered(JobId(1), Phase::Judging)]);
    assert_eq!(
        engine.handle([Event::Entered(JobId(2), Phase::Judging), Event::Ended(JobId(1), Next::Later(search(1)))]),
        []
    );
    assert_eq!(engine.handle([Event::Switch(Switch::Paused), Event::Ended(JobId(2), Next::Later(search(2)))]), []);
    assert_eq!(engine.handle([Event::Switch(Switch::Running)]), [Action::Start(JobId(3), search(1))]);
    assert_eq!(engine.handle([Event::Ended(JobId(3), Next::Nothing)]), [Action::Start(JobId(4), search(2))]);

    let asked = Job { request: Some("from the cockpit".into()), ..search(2) };
    assert_eq!(engine.handle([Event::Entered(JobId(4), Phase::Judging), Event::Requests(vec![asked.clone()])]), []);
    assert_eq!(engine.handle([Event::Ended(JobId(4), Next::Nothing)]), [Action::Start(JobId(5), asked)]);
}
