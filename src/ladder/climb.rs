//! One patch's way up the ladder, a rung at a time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::decide::{Decider, Decision, Disagreement, PassedSubset, TestRung};
use super::evidence;
use super::outcome::{Climbed, LadderEvent, Observer, Outcome};
use super::timeouts::RungTimes;
use crate::failure::{self, Failure};
use crate::jvm::{Changes, TestRun};
use crate::patch::Patch;
use crate::record::{Rung, RungRecord, Runner, Status, TestId};
use crate::workspace::{JvmNeed, Workspace};

/// The run that decided a rung.
pub struct Tested {
    pub has_passed: bool,
    pub run: TestRun,
}

/// What is common to the records of a rung.
struct Measured {
    rung: Rung,
    runner: Runner,
    took: Duration,
    tests_run: usize,
    log: String,
}

pub struct Climb<'a> {
    workspace: &'a mut Workspace,
    pub patch: &'a Patch,
    /// Of the compile rung.
    pub runner: Runner,
    timeouts: RungTimes,
    observe: Observer<'a>,
    rungs: Vec<Climbed>,
    fault: Option<Failure>,
    flaky_tests: BTreeSet<TestId>,
    passed_subset: PassedSubset,
}

impl<'a> Climb<'a> {
    pub fn new(
        workspace: &'a mut Workspace,
        patch: &'a Patch,
        runner: Runner,
        timeouts: RungTimes,
        observe: Observer<'a>,
    ) -> Self {
        observe(LadderEvent::Begin);
        Self {
            workspace,
            patch,
            runner,
            timeouts,
            observe,
            rungs: Vec::new(),
            fault: None,
            flaky_tests: BTreeSet::new(),
            passed_subset: None,
        }
    }

    /// Whether the patch compiles.
    pub fn compile(&mut self) -> Result<bool> {
        (self.observe)(LadderEvent::Climbing { rung: Rung::Compile, done: 0, total: 0 });
        let began = Instant::now();
        let (fault, log) = self.build(self.runner)?;
        let measured = Measured { rung: Rung::Compile, runner: self.runner, took: began.elapsed(), tests_run: 0, log };
        Ok(self.record(measured, fault))
    }

    /// Stands for `plain`'s compile rung of the empty patch.
    pub fn compile_as_checked_out(&mut self) {
        self.workspace.use_buggy_build();
        let took = Duration::from_millis(self.workspace.checkout.facts.project.build_ms);
        let log = "This is the build that was made at checkout.\n".to_owned();
        self.record(Measured { rung: Rung::Compile, runner: Runner::Plain, took, tests_run: 0, log }, None);
    }

    /// Of the patch that `warm` has just compiled.
    pub fn changes(&mut self) -> Result<Changes> {
        self.workspace.changes()
    }

    pub fn bytecode_hash(&self) -> Option<String> {
        self.workspace.bytecode_hash().filter(|_| self.runner == Runner::Warm)
    }

    pub fn test(&mut self, rung: &TestRung) -> Result<Tested> {
        let began = Instant::now();
        let decision = self.decide(rung)?;
        Ok(self.conclude(rung.rung, rung.runner, began, decision))
    }

    /// Climbs the relevant rung within the full one. A fault stops the patch at the first if it is in a relevant class.
    pub fn test_with_relevant(&mut self, full: &TestRung, relevant: &[String]) -> Result<Tested> {
        let began = Instant::now();
        let decision = self.decide(full)?;
        let is_relevant =
            |test: &TestId| relevant.iter().any(|class| class == test.class() || class == test.outer_class());
        if decision.fault.iter().flat_map(evidence::tests_of).any(|test| is_relevant(&test)) {
            return Ok(self.conclude(Rung::Relevant, full.runner, began, decision));
        }
        let tests_run = decision.run.started.iter().filter(|test| is_relevant(test)).count();
        let log = "These tests are most of the suite, and ran as part of the full rung.\n".to_owned();
        self.record(Measured { rung: Rung::Relevant, runner: full.runner, took: Duration::ZERO, tests_run, log }, None);
        Ok(self.conclude(Rung::Full, full.runner, began, decision))
    }

    /// One run of a rung, which leaves no record.
    pub fn run(&mut self, rung: &TestRung, need: JvmNeed) -> Result<TestRun> {
        let limit = self.timeouts.of(rung.rung);
        self.decider(rung).run_once(need, limit)
    }

    /// The tests that the rung which stopped the patch names.
    pub fn failing_tests(&self) -> Vec<TestId> {
        self.fault.iter().flat_map(evidence::tests_of).collect()
    }

    pub fn finish(self) -> Outcome {
        let source_at = |frame: &_| self.workspace.checkout.source_at(frame, self.patch);
        Outcome {
            summary: self.fault.as_ref().map(|fault| failure::summarize(fault, &source_at)).unwrap_or_default(),
            bytecode_hash: self.bytecode_hash(),
            rungs: self.rungs,
            runner_note: None,
            flaky_tests: self.flaky_tests.into_iter().collect(),
        }
    }

    fn decide(&mut self, rung: &TestRung) -> Result<Decision> {
        if rung.runner != self.runner {
            self.change_to_plain(rung)?;
        }
        self.decider(rung).decide()
    }

    fn decider<'b>(&'b mut self, rung: &'b TestRung) -> Decider<'b> {
        let limit = self.timeouts.of(rung.rung);
        Decider {
            workspace: self.workspace,
            observe: self.observe,
            rung,
            compiled_on: self.runner,
            limit,
            passed_subset: &mut self.passed_subset,
        }
    }

    fn change_to_plain(&mut self, rung: &TestRung) -> Result<()> {
        (self.observe)(LadderEvent::Climbing { rung: rung.rung, done: 0, total: rung.expected.cases });
        if !self.workspace.leave_build_to_tests(self.patch)? && self.build(Runner::Plain)?.0.is_some() {
            bail!(Disagreement);
        }
        Ok(())
    }

    fn conclude(&mut self, rung: Rung, runner: Runner, began: Instant, decision: Decision) -> Tested {
        let Decision { run, fault, log, flaky_tests } = decision;
        self.flaky_tests.extend(flaky_tests);
        let measured = Measured { rung, runner, took: began.elapsed(), tests_run: run.started.len(), log };
        Tested { has_passed: self.record(measured, fault), run }
    }

    fn build(&mut self, runner: Runner) -> Result<(Option<Failure>, String)> {
        let limit = self.timeouts.compile;
        let mut built = self.workspace.build(runner, self.patch, limit)?;
        // Only an error of javac's is surely the patch's doing.
        if built.status != Status::Pass && !built.log.contains(": error: ") {
            built = self.workspace.build(runner, self.patch, limit)?;
        }
        let fault = match built.status {
            Status::Pass => None,
            Status::Timeout => Some(Failure::CompileTimeout),
            _ => Some(Failure::Compile { log: built.log.clone() }),
        };
        Ok((fault, built.log))
    }

    /// Whether the rung passed.
    fn record(&mut self, measured: Measured, fault: Option<Failure>) -> bool {
        let (status, tests_failed) = match &fault {
            None => (Status::Pass, 0),
            Some(Failure::Timeout { .. } | Failure::CompileTimeout) => (Status::Timeout, 0),
            Some(Failure::Triggers { failures, .. } | Failure::Regression { failures }) => {
                (Status::Fail, failures.len())
            }
            Some(_) => (Status::Fail, 0),
        };
        let record = RungRecord {
            rung: measured.rung,
            status,
            runner: measured.runner,
            millis: measured.took.as_millis() as u64,
            tests_run: measured.tests_run as u32,
            tests_failed: tests_failed as u32,
            log_file: None,
        };
        (self.observe)(LadderEvent::Climbed(&record));
        self.rungs.push(Climbed { record, log: measured.log });
        self.fault = fault;
        status == Status::Pass
    }
}
