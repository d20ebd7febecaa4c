//! Running some tests of one built version again and again, to see how steadily each passes or fails.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::rolling_build::RollingBuild;
use crate::jvm::{Died, End, Target, TestRun};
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

pub struct Runs<'a, 'b> {
    pub build: &'a mut RollingBuild<'b>,
    pub project: &'a Project,
}

impl Runs<'_, '_> {
    /// Runs the targets at least `least` times, and more often while that is cheap.
    pub fn repeat(&mut self, targets: &[Target], least: usize) -> Result<Results> {
        let mut results = Results::default();
        let mut spent = Duration::ZERO;
        while results.runs < least || (results.runs < MOST_RUNS && spent < PATIENCE) {
            let began = Instant::now();
            let (passed, failed) = self.run_all(targets)?;
            spent += began.elapsed();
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
            let mut last_end = Instant::now();
            let run =
                self.run(targets, &Vec::from_iter(started.iter().cloned()), &mut |_| last_end = Instant::now())?;
            let known = started.len();
            started.extend(run.started.iter().map(TestId::without_parameters));
            skipped.extend(run.skipped.iter().filter(|test| **test == test.without_parameters()).cloned());
            failed.extend(run.failures.iter().map(|failure| failure.test.without_parameters()));

            if let Some(last) = run.started.last().filter(|_| run.end != End::Finished).map(TestId::without_parameters)
            {
                // The tests before it may have used up the time. It is then the first of the next run.
                let is_stuck =
                    run.end == End::Exited || started.len() == known + 1 || last_end.elapsed() * 2 > self.limit();
                if is_stuck {
                    failed.insert(last)
                } else {
                    started.remove(&last)
                };
            }
            if run.end == End::Finished || started.len() <= known {
                return Ok((&(&started - &skipped) - &failed, failed));
            }
        }
    }

    fn limit(&self) -> Duration {
        Duration::from_secs_f64(self.build.tools.validation.min_timeout)
    }

    fn run(&mut self, targets: &[Target], done: &[TestId], progress: &mut dyn FnMut(u32)) -> Result<TestRun> {
        let limit = self.limit();
        if self.project.warm_obstacle.is_some() {
            return self.run_by_build_tool(targets);
        }
        let jvm = self.build.test_jvm(&self.project.layout)?;
        let has_tests_left = |target: &&Target| {
            let is_done = |method| done.contains(&TestId::new(format!("{}::{method}", target.class)));
            target.methods.is_empty() || !target.methods.iter().all(is_done)
        };
        let targets: Vec<Target> = targets.iter().filter(has_tests_left).cloned().collect();
        match jvm.test(&targets, done, limit, progress) {
            Err(error) if error.is::<Died>() => Ok(TestRun { end: End::Exited, ..TestRun::default() }),
            other => other,
        }
    }

    fn run_by_build_tool(&self, targets: &[Target]) -> Result<TestRun> {
        let RollingBuild { tools, build, tree, .. } = &*self.build;
        let by_factor = self.project.build_ms as f64 / 1000.0 * tools.validation.timeout_factor;
        let limit = self.limit() + Duration::from_secs_f64(by_factor);
        let mut all = TestRun::default();
        for target in targets {
            all.append(build.test(tools, tree, self.project, Selection::Methods(target), limit, &mut |_| ())?);
        }
        Ok(all)
    }
}
