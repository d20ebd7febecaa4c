//! One patch's way up the ladder, a rung at a time.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::evidence;
use super::expected::Expected;
use super::outcome::{Climbed, LadderEvent, Observer, Outcome};
use super::timeouts::RungTimes;
use crate::failure::{self, Failure};
use crate::jvm::{End, TestRun};
use crate::patch::Patch;
use crate::process::Capture;
use crate::record::{Rung, RungRecord, Runner, Status, TestId};
use crate::subject::Selection;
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
    /// Each is a run of its own. One that hangs or ends the JVM is the last.
    pub selections: Vec<Selection<'a>>,
    pub expected: &'a Expected,
    /// Whether a fault counts at first sight.
    pub is_evident: &'a dyn Fn(&Failure) -> bool,
}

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
    patch: &'a Patch,
    /// Of the first three rungs.
    runner: Runner,
    timeouts: RungTimes,
    observe: Observer<'a>,
    rungs: Vec<Climbed>,
    fault: Option<Failure>,
    flaky_tests: BTreeSet<TestId>,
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

    /// Runs the rung until it passes, or a fault is evident or has recurred, or the tries are used up.
    pub fn test(&mut self, rung: &TestRung) -> Result<Tested> {
        let began = Instant::now();
        let runner = self.runner_of(rung.rung);
        if runner != self.runner {
            (self.observe)(LadderEvent::Climbing { rung: rung.rung, done: 0, total: rung.expected.cases });
            if self.build(runner)?.0.is_some() {
                bail!(Disagreement);
            }
        }

        let mut earlier: Vec<Failure> = Vec::new();
        let mut earlier_logs = String::new();
        let (run, fault) = loop {
            let run = self.run(rung, need_of(rung.rung, earlier.len()))?;
            let Some(fault) = rung.expected.fault_of(&run, rung.rung) else {
                self.flaky_tests.extend(earlier.iter().flat_map(evidence::tests_of));
                break (run, None);
            };
            if let Some(counted) = self.weigh(&fault, &earlier, rung) {
                break (run, Some(counted));
            }
            earlier_logs += "\nAn earlier run, repeated because only a fault that recurs counts:\n";
            earlier_logs += &log_of(&run, rung.expected);
            earlier.push(fault);
        };

        let log = log_of(&run, rung.expected) + &text::clip(&earlier_logs, EARLIER_LOGS_LIMIT);
        let measured = Measured { rung: rung.rung, runner, took: began.elapsed(), tests_run: run.started.len(), log };
        Ok(Tested { has_passed: self.record(measured, fault), run })
    }

    /// One run of a rung, which leaves no record.
    pub fn run(&mut self, rung: &TestRung, need: JvmNeed) -> Result<TestRun> {
        let runner = self.runner_of(rung.rung);
        let limit = self.timeouts.of(rung.rung);
        let mut all = TestRun::default();
        for &selection in &rung.selections {
            let before = all.started.len() as u32;
            let mut report = |done: u32| {
                (self.observe)(LadderEvent::Climbing {
                    rung: rung.rung,
                    done: before + done,
                    total: rung.expected.cases,
                });
            };
            report(0);
            all.append(self.workspace.test(runner, selection, need, limit, &mut report)?);
            if all.end != End::Finished {
                break;
            }
        }
        Ok(all)
    }

    /// The tests that the rung which stopped the patch names.
    pub fn failing_tests(&self) -> Vec<TestId> {
        self.fault.iter().flat_map(evidence::tests_of).collect()
    }

    pub fn finish(self) -> Outcome {
        let source_at = |frame: &_| self.workspace.checkout.source_at(frame, self.patch);
        Outcome {
            summary: self.fault.as_ref().map(|fault| failure::summarize(fault, &source_at)).unwrap_or_default(),
            rungs: self.rungs,
            runner_note: None,
            flaky_tests: self.flaky_tests.into_iter().collect(),
        }
    }

    fn runner_of(&self, rung: Rung) -> Runner {
        if rung == Rung::Full { Runner::Plain } else { self.runner }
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

/// A test rung's log: the failures that count come first, so that its first error is the one to read.
fn log_of(run: &TestRun, expected: &Expected) -> String {
    let last = run.started.last().map(|test| format!(", in or after {test}")).unwrap_or_default();
    let end = match run.end {
        End::Finished => "the run ended".to_owned(),
        End::TimedOut => format!("error: the run did not end in time, and was killed{last}"),
        End::Exited => format!("error: the JVM ended before the run did{last}"),
    };
    let mut log = Capture::default();
    log.push(&format!("{} started; {end}", text::count(run.started.len(), "test")));

    let counting = expected.counting(run);
    for failure in &counting {
        log.push(&format!("--- {}\n{}", failure.test, failure.trace.trim_end()));
    }
    let counted: BTreeSet<&TestId> = counting.iter().map(|failure| &failure.test).collect();
    for failure in run.failures.iter().filter(|failure| !counted.contains(&failure.test)) {
        log.push(&format!("excused, as it fails on the fixed version too: {}", failure.test));
    }
    for test in &run.skipped {
        log.push(&format!("skipped: {test}"));
    }
    if !run.log.is_empty() {
        log.push("\nOutput:");
        run.log.lines().for_each(|line| log.push(line));
    }
    log.finish()
}
