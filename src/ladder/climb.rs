//! One patch's way up the ladder, a rung at a time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::evidence;
use super::expected::Expected;
use super::log::log_of;
use super::outcome::{Climbed, LadderEvent, Observer, Outcome};
use super::timeouts::RungTimes;
use super::warm_suite::Subset;
use crate::failure::{self, Failure};
use crate::jvm::{Changes, End, Recording, TestRun};
use crate::patch::Patch;
use crate::record::{Rung, RungRecord, Runner, Status, TestId};
use crate::subject::{NotBuilt, Selection};
use crate::text;
use crate::workspace::{JvmNeed, Workspace};

/// A fault counts once it has been seen in two of this many runs.
const TRIES: usize = 3;
/// How much a log keeps of the runs before the deciding one.
const EARLIER_LOGS_LIMIT: usize = 200_000;

#[derive(Debug, thiserror::Error)]
#[error("the patch compiled on the warm runner, but not in the project's own build")]
pub struct Disagreement;

/// A test rung, as it is to be climbed.
pub struct TestRung<'a> {
    pub rung: Rung,
    pub runner: Runner,
    /// Each is a run of its own. One that hangs or ends the JVM is the last.
    pub selections: Vec<Selection<'a>>,
    pub expected: &'a Expected,
    /// Whether a fault counts at first sight.
    pub is_evident: &'a dyn Fn(&Failure) -> bool,
    /// It is run first. Unless it passes, the whole rung decides.
    pub subset: Option<Subset>,
}

impl<'a> TestRung<'a> {
    /// One in which only a fault that recurs counts.
    pub fn new(rung: Rung, runner: Runner, selections: Vec<Selection<'a>>, expected: &'a Expected) -> Self {
        Self { rung, runner, selections, expected, is_evident: &|_| false, subset: None }
    }
}

/// The run that decided a rung.
pub struct Tested {
    pub has_passed: bool,
    pub run: TestRun,
}

struct Decision {
    run: TestRun,
    fault: Option<Failure>,
    log: String,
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
    /// The classes of the latest subset, and their run. Two rungs may have the same.
    subset_run: Option<(Vec<String>, TestRun)>,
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
            subset_run: None,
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
        self.run_selections(rung, &rung.selections, rung.expected.cases, need)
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

    /// Runs the rung until it passes, or a fault is evident or has recurred, or the tries are used up.
    fn decide(&mut self, rung: &TestRung) -> Result<Decision> {
        if rung.runner != self.runner {
            self.change_to_plain(rung)?;
        }
        let of_subset = match rung.subset.as_ref().map(|subset| self.try_subset(rung, subset)).transpose()? {
            Some(Ok(decision)) => return Ok(decision),
            Some(Err(fault)) => fault,
            None => None,
        };

        let mut earlier: Vec<Failure> = Vec::new();
        let mut earlier_logs = String::new();
        let (run, fault) = loop {
            let run = self.run(rung, need_of(rung.rung, earlier.len()))?;
            let Some(fault) = rung.expected.fault_of(&run, rung.rung) else {
                self.flaky_tests.extend(earlier.iter().flat_map(evidence::tests_of));
                break (run, None);
            };
            let confirmed = of_subset.as_ref().and_then(|suspected| evidence::recurring(suspected, &fault));
            if let Some(counted) = confirmed.or_else(|| self.weigh(&fault, &earlier, rung)) {
                break (run, Some(counted));
            }
            earlier_logs += "\nAn earlier run, repeated because only a fault that recurs counts:\n";
            earlier_logs += &log_of(&run, rung.expected);
            earlier.push(fault);
        };
        let log = log_of(&run, rung.expected) + &text::clip(&earlier_logs, EARLIER_LOGS_LIMIT);
        Ok(Decision { run, fault, log })
    }

    /// The decision, where the subset passes. Otherwise its fault, if it has one.
    fn try_subset(&mut self, rung: &TestRung, subset: &Subset) -> Result<Result<Decision, Option<Failure>>> {
        let run = match self.subset_run.take().filter(|(classes, _)| *classes == subset.classes) {
            Some((_, run)) => run,
            None => {
                let watched = Selection::Watched { classes: &subset.classes, skipped: &[], recording: Recording::Off };
                self.run_selections(rung, &[watched], subset.expected.cases, subset.need)?
            }
        };
        let fault = subset.expected.fault_of(&run, rung.rung);
        if fault.is_some() || !subset.has_left_as_before(&run) {
            return Ok(Err(fault));
        }
        self.subset_run = Some((subset.classes.clone(), run.clone()));
        let log = format!("{}\n{}", subset.describe(), log_of(&run, &subset.expected));
        Ok(Ok(Decision { run, fault: None, log }))
    }

    fn run_selections(
        &mut self,
        rung: &TestRung,
        selections: &[Selection],
        total: u32,
        need: JvmNeed,
    ) -> Result<TestRun> {
        let limit = self.timeouts.of(rung.rung);
        let mut all = TestRun::default();
        for &selection in selections {
            let before = all.started.len() as u32;
            let mut report =
                |done: u32| (self.observe)(LadderEvent::Climbing { rung: rung.rung, done: before + done, total });
            report(0);
            match self.workspace.test(rung.runner, selection, need, limit, &mut report) {
                Err(error) if error.is::<NotBuilt>() && rung.runner != self.runner => bail!(Disagreement),
                run => all.append(run?),
            }
            if all.end != End::Finished {
                break;
            }
        }
        Ok(all)
    }

    fn change_to_plain(&mut self, rung: &TestRung) -> Result<()> {
        (self.observe)(LadderEvent::Climbing { rung: rung.rung, done: 0, total: rung.expected.cases });
        if !self.workspace.leave_build_to_tests(self.patch)? && self.build(Runner::Plain)?.0.is_some() {
            bail!(Disagreement);
        }
        Ok(())
    }

    fn conclude(&mut self, rung: Rung, runner: Runner, began: Instant, decision: Decision) -> Tested {
        let Decision { run, fault, log } = decision;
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

    /// What counts against the patch, or `None` where another run must tell.
    fn weigh(&mut self, fault: &Failure, earlier: &[Failure], rung: &TestRung) -> Option<Failure> {
        if earlier.is_empty() && (rung.is_evident)(fault) {
            return Some(fault.clone());
        }
        if let Some(recurred) = earlier.iter().find_map(|earlier| evidence::recurring(earlier, fault)) {
            return Some(recurred);
        }
        if earlier.len() + 1 < TRIES {
            return None;
        }
        // No run has passed, though each failed in another way.
        self.flaky_tests.extend(earlier.iter().chain([fault]).flat_map(evidence::tests_of));
        Some(fault.clone())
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

/// Only the triggers run so often that a new JVM would cost much. A second look needs one above suspicion.
fn need_of(rung: Rung, earlier_runs: usize) -> JvmNeed {
    match (rung, earlier_runs) {
        (Rung::Trigger, 0) => JvmNeed::Unspoiled,
        (Rung::Trigger, 1) => JvmNeed::Sound,
        _ => JvmNeed::New,
    }
}
