//! Running some tests of one built version again and again, to see how steadily each passes or fails.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::rolling_build::RollingBuild;
use crate::jvm::{Condition, Died, End, Jvm, Target, TestRun};
use crate::record::TestId;
use crate::subject::build::{Build, Project, Selection};

/// A test that fails half the time by chance passes for a trigger once in a thousand, at this many runs on each side.
const MOST_RUNS: usize = 5;
/// No further run starts after this, once the least number is done.
const PATIENCE: Duration = Duration::from_secs(1);

/// How each test did over some runs. One that was skipped is not among them.
#[derive(Default)]
pub struct Results {
    runs: usize,
    passes: BTreeMap<TestId, usize>,
    pub ever_failed: BTreeSet<TestId>,
}

impl Results {
    pub fn has_always_passed(&self, test: &TestId) -> bool {
        self.passes.get(test) == Some(&self.runs)
    }

    pub fn has_ever_passed(&self, test: &TestId) -> bool {
        self.passes.contains_key(test)
    }

    pub fn has_any_test(&self) -> bool {
        !self.passes.is_empty() || !self.ever_failed.is_empty()
    }
}

pub struct Runs<'a> {
    build: &'a RollingBuild<'a>,
    project: &'a Project,
    jvm: Option<Jvm>,
}

impl<'a> Runs<'a> {
    pub fn new(build: &'a RollingBuild<'a>, project: &'a Project) -> Self {
        Self { build, project, jvm: None }
    }

    /// Runs the targets at least `least` times, and more often while that is cheap.
    pub fn repeat(&mut self, targets: &[Target], least: usize) -> Result<Results> {
        let mut results = Results::default();
        let mut spent = Duration::ZERO;
        while results.runs < least || (results.runs < MOST_RUNS && spent < PATIENCE) {
            let began = Instant::now();
            let (passed, failed) = self.run_all(targets)?;
            // The first has also started a JVM.
            spent += if results.runs == 0 { began.elapsed() / 2 } else { began.elapsed() };
            results.runs += 1;
            passed.into_iter().for_each(|test| *results.passes.entry(test).or_default() += 1);
            results.ever_failed.extend(failed);
        }
        Ok(results)
    }

    /// The tests that passed, and those that failed, hung or ended the JVM. The run goes on after such a one.
    fn run_all(&mut self, targets: &[Target]) -> Result<(BTreeSet<TestId>, BTreeSet<TestId>)> {
        let mut started = BTreeSet::new();
        let mut skipped = BTreeSet::new();
        let mut failed = BTreeSet::new();
        loop {
            let run = self.run(targets, &Vec::from_iter(started.iter().cloned()))?;
            let known = started.len();
            started.extend(run.started.iter().map(TestId::without_parameters));
            skipped.extend(run.skipped.iter().filter(|test| **test == test.without_parameters()).cloned());
            failed.extend(run.failures.iter().map(|failure| failure.test.without_parameters()));
            if run.end != End::Finished {
                failed.extend(run.started.last().map(TestId::without_parameters));
            }
            if run.end == End::Finished || started.len() == known {
                return Ok((&(&started - &skipped) - &failed, failed));
            }
        }
    }

    fn run(&mut self, targets: &[Target], done: &[TestId]) -> Result<TestRun> {
        let RollingBuild { tools, tree, .. } = self.build;
        if self.project.warm_obstacle.is_some() {
            return self.run_by_build_tool(targets);
        }
        let running = self.jvm.take().filter(|jvm| jvm.condition() < Condition::Spoiled);
        let jvm = self.jvm.insert(running.map_or_else(|| Jvm::start(tools, tree, &self.project.layout), Ok)?);
        let has_tests_left = |target: &&Target| {
            let is_done = |method| done.contains(&TestId::new(format!("{}::{method}", target.class)));
            target.methods.is_empty() || !target.methods.iter().all(is_done)
        };
        let targets: Vec<Target> = targets.iter().filter(has_tests_left).cloned().collect();
        match jvm.test(&targets, done, Duration::from_secs_f64(tools.validation.min_timeout), &mut |_| ()) {
            Err(error) if error.is::<Died>() => Ok(TestRun { end: End::Exited, ..TestRun::default() }),
            other => other,
        }
    }

    fn run_by_build_tool(&self, targets: &[Target]) -> Result<TestRun> {
        let RollingBuild { tools, build, tree, .. } = self.build;
        let by_factor = self.project.build_ms as f64 / 1000.0 * tools.validation.timeout_factor;
        let limit = Duration::from_secs_f64(tools.validation.min_timeout + by_factor);
        let mut all = TestRun::default();
        for target in targets {
            all.append(build.test(tools, tree, self.project, Selection::Methods(target), limit, &mut |_| ())?);
        }
        Ok(all)
    }
}
