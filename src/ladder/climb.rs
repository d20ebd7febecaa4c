//! One patch's way up the ladder.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::runners::Runners;
use super::{Climbed, Observer, Outcome, Standard, Step, rungs};
use crate::failure::{self, Failure};
use crate::jvm::{End, Target, TestRun};
use crate::patch::Patch;
use crate::record::{Rung, RungRecord, Runner, Status, TestId};
use crate::subject::Selection;

/// A fault counts once it has been seen in two of this many runs.
const TRIES: usize = 3;

#[derive(Debug, thiserror::Error)]
#[error("the patch compiled on the warm runner, but not in the project's own build")]
pub struct Disagreement;

pub struct Climb<'a> {
    pub runners: &'a mut Runners,
    standard: &'a Standard,
    timeouts: [Duration; 4],
    runner: Runner,
    patch: &'a Patch,
    observe: Observer<'a>,
    /// The version under test is the measure itself: whatever it fails, beside a trigger, is the
    /// environment's.
    pub is_reference: bool,
    /// A hang or an exit at the trigger rung is believed at first sight.
    pub expects_failure: bool,
    /// Tests left out of the relevant and the full rung.
    pub skipped: &'a [TestId],
    pub outcome: Outcome,
    /// The deciding run of each test rung so far.
    pub runs: Vec<TestRun>,
}

impl<'a> Climb<'a> {
    pub fn new(
        runners: &'a mut Runners,
        standard: &'a Standard,
        timeouts: [Duration; 4],
        runner: Runner,
        patch: &'a Patch,
        observe: Observer<'a>,
    ) -> Self {
        observe(Step::Begin);
        let (outcome, runs) = Default::default();
        Self {
            runners,
            standard,
            timeouts,
            runner,
            patch,
            observe,
            is_reference: false,
            expects_failure: false,
            skipped: &[],
            outcome,
            runs,
        }
    }

    pub fn whole(mut self) -> Result<Outcome> {
        let _ =
            self.compile()? && self.trigger()? && self.regression(Rung::Relevant)? && self.regression(Rung::Full)?;
        Ok(self.outcome)
    }

    /// Each rung returns whether it passed.
    pub fn compile(&mut self) -> Result<bool> {
        (self.observe)(Step::Climbing { rung: Rung::Compile, done: 0, total: 0 });
        let began = Instant::now();
        let (fault, log) = self.build(self.runner)?;
        Ok(self.record(Rung::Compile, self.runner, began.elapsed(), fault, 0, log))
    }

    /// Stands for the compile rung of the empty patch: that very build was made at checkout.
    pub fn compile_as_checked_out(&mut self) -> Result<()> {
        self.runners.plain.restore_built()?;
        let took = Duration::from_millis(self.runners.checkout.facts.build_ms);
        self.record(
            Rung::Compile,
            Runner::Plain,
            took,
            None,
            0,
            "This is the build that was made at checkout.\n".into(),
        );
        Ok(())
    }

    fn build(&mut self, runner: Runner) -> Result<(Option<Failure>, String)> {
        let limit = self.timeouts[Rung::Compile as usize];
        let mut built = self.runners.build(runner, self.patch, limit)?;
        // Only an error of javac's is surely the patch's doing.
        if built.status != Status::Pass && !built.log.contains(": error: ") {
            built = self.runners.build(runner, self.patch, limit)?;
        }
        let fault = match built.status {
            Status::Pass => None,
            Status::Timeout => Some(Failure::CompileTimeout),
            _ => Some(Failure::Compile { log: built.log.clone() }),
        };
        Ok((fault, built.log))
    }

    /// Runs every trigger, class by class, unless one hangs or ends the JVM.
    pub fn trigger(&mut self) -> Result<bool> {
        let began = Instant::now();
        let triggers = self.runners.checkout.facts.triggers.clone();
        let mut all = TestRun::default();
        for target in Target::group(&triggers) {
            let progress = (all.started.len() as u32, triggers.len() as u32);
            let mut run = self.run(Rung::Trigger, self.runner, Selection::Methods(&target), progress)?;
            // The warm JVM tells an exit from a kill, so its word needs no second run.
            let is_sure =
                |run: &TestRun| run.end == End::Finished || (run.end, self.runner) == (End::Exited, Runner::Warm);
            if !is_sure(&run) && !self.expects_failure {
                let first = run.end;
                run = self.run(Rung::Trigger, self.runner, Selection::Methods(&target), progress)?;
                if ![first, End::Finished].contains(&run.end) {
                    run = self.run(Rung::Trigger, self.runner, Selection::Methods(&target), progress)?;
                }
            }
            all.started.extend(run.started);
            all.failures.extend(run.failures);
            all.log += &run.log;
            all.end = run.end;
            all.charged = all.charged.max(run.charged);
            if all.end != End::Finished {
                break;
            }
        }
        let fault = rungs::fault_of(&all, &triggers.into_iter().collect(), &|_| true, false);
        let passed = self.record(
            Rung::Trigger,
            self.runner,
            began.elapsed(),
            fault,
            all.started.len(),
            rungs::log_of(&all, &|_| true),
        );
        self.runs.push(all);
        Ok(passed)
    }

    /// The relevant or the full rung. The full one always runs on `plain`, after a build from nothing.
    pub fn regression(&mut self, rung: Rung) -> Result<bool> {
        let began = Instant::now();
        let Standard { relevant, expected, environment_failures, .. } = self.standard;
        let (runner, selection, (expected, cases)) = match rung {
            Rung::Full => (Runner::Plain, Selection::All { skipped: self.skipped }, &expected[1]),
            _ => (self.runner, Selection::Relevant { classes: relevant, skipped: self.skipped }, &expected[0]),
        };
        if runner != self.runner {
            (self.observe)(Step::Climbing { rung, done: 0, total: *cases });
            if self.build(runner)?.0.is_some() {
                bail!(Disagreement);
            }
        }
        let triggers: BTreeSet<TestId> = self.runners.checkout.facts.triggers.iter().cloned().collect();
        let is_reference = self.is_reference;
        let counts =
            |test: &TestId| if is_reference { triggers.contains(test) } else { !environment_failures.contains(test) };

        let mut faults: Vec<Failure> = Vec::new();
        let mut earlier_logs = String::new();
        let (run, fault) = loop {
            let run = self.run(rung, runner, selection, (0, *cases))?;
            let Some(fault) = rungs::fault_of(&run, expected, &counts, true) else { break (run, None) };
            if let Some(recurred) = faults.iter().find_map(|earlier| rungs::recurring(earlier, &fault)) {
                break (run, Some(recurred));
            }
            if faults.len() + 1 == TRIES {
                // Other tests failed each time. Had the run not ended, there would be nothing to pass it on.
                break (run, Some(fault).filter(|fault| !matches!(fault, Failure::Regression { .. })));
            }
            earlier_logs += &format!(
                "\nAn earlier run, repeated because only a fault that recurs counts:\n{}",
                rungs::log_of(&run, &counts)
            );
            faults.push(fault);
        };
        let log = rungs::log_of(&run, &counts) + &crate::text::clip(&earlier_logs, 200_000);
        let passed = self.record(rung, runner, began.elapsed(), fault, run.started.len(), log);
        self.runs.push(run);
        Ok(passed)
    }

    /// `progress` is how many of the rung's tests ran before, and how many it has.
    pub fn run(
        &mut self,
        rung: Rung,
        runner: Runner,
        selection: Selection,
        (before, total): (u32, u32),
    ) -> Result<TestRun> {
        let mut report = |done: u32| (self.observe)(Step::Climbing { rung, done: before + done, total });
        report(0);
        self.runners.test(runner, selection, self.timeouts[rung as usize], &mut report)
    }

    fn record(
        &mut self,
        rung: Rung,
        runner: Runner,
        took: Duration,
        fault: Option<Failure>,
        tests: usize,
        log: String,
    ) -> bool {
        let (status, failed) = match &fault {
            None => (Status::Pass, 0),
            Some(Failure::Timeout { .. } | Failure::CompileTimeout) => (Status::Timeout, 0),
            Some(Failure::Triggers { failures, .. } | Failure::Regression { failures }) => {
                (Status::Fail, failures.len())
            }
            Some(_) => (Status::Fail, 0),
        };
        if let Some(fault) = &fault {
            self.outcome.summary =
                failure::summarize(fault, &|frame| self.runners.checkout.source_at(frame, self.patch));
        }
        let millis = took.as_millis() as u64;
        let record = RungRecord {
            rung,
            status,
            runner,
            millis,
            tests_run: tests as u32,
            tests_failed: failed as u32,
            log_file: None,
        };
        (self.observe)(Step::Climbed(&record));
        self.outcome.rungs.push(Climbed { record, log });
        fault.is_none()
    }
}
