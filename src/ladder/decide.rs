//! Running one test rung as often as it takes to tell whether a fault is the patch's.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, bail};

use super::expected::Expected;
use super::log::log_of;
use super::outcome::{LadderEvent, Observer};
use super::warm_suite::Subset;
use super::{alone, evidence};
use crate::failure::Failure;
use crate::jvm::{End, Recording, TestRun};
use crate::record::{Rung, Runner, TestId};
use crate::subject::{NotBuilt, Selection};
use crate::text;
use crate::workspace::{JvmNeed, Workspace};

/// A fault counts once it has been seen in two of this many runs.
const TRIES: usize = 3;
/// How much a log keeps of the runs before the deciding one.
const EARLIER_LOGS_LIMIT: usize = 200_000;
/// With fewer test classes than this, running some of them twice costs little.
pub const LARGE_SUITE: usize = 50;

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
    /// It is run first. Where it leaves a doubt, the whole rung decides.
    pub subset: Option<Subset>,
    /// The timeout of the run after one that has spun, if that is not the rung's own.
    pub after_spin: Option<Duration>,
}

impl<'a> TestRung<'a> {
    /// One in which only a fault that recurs counts.
    pub fn new(rung: Rung, runner: Runner, selections: Vec<Selection<'a>>, expected: &'a Expected) -> Self {
        Self { rung, runner, selections, expected, is_evident: &|_| false, subset: None, after_spin: None }
    }
}

pub struct Decision {
    /// The one that decided.
    pub run: TestRun,
    pub fault: Option<Failure>,
    pub log: String,
    pub flaky_tests: BTreeSet<TestId>,
}

/// The classes of a subset that has passed, and their run. Two rungs may have the same.
pub type PassedSubset = Option<(Vec<String>, TestRun)>;

enum OfSubset {
    Decided(Box<Decision>),
    /// With its fault, if it has one.
    InDoubt(Option<Failure>),
}

pub struct Decider<'a> {
    pub workspace: &'a mut Workspace,
    pub observe: Observer<'a>,
    pub rung: &'a TestRung<'a>,
    /// The runner of the compile rung.
    pub compiled_on: Runner,
    pub limit: Duration,
    pub passed_subset: &'a mut PassedSubset,
}

impl Decider<'_> {
    pub fn decide(&mut self) -> Result<Decision> {
        let Some(subset) = &self.rung.subset else { return self.run_whole(None) };
        match self.try_subset(subset)? {
            OfSubset::Decided(decision) => Ok(*decision),
            OfSubset::InDoubt(fault) => self.run_whole(fault.as_ref()),
        }
    }

    pub fn run_once(&mut self, need: JvmNeed, limit: Duration) -> Result<TestRun> {
        self.run_selections(&self.rung.selections, self.rung.expected.cases, need, limit)
    }

    fn try_subset(&mut self, subset: &Subset) -> Result<OfSubset> {
        let run = match self.passed_subset.take().filter(|(classes, _)| *classes == subset.classes) {
            Some((_, run)) => run,
            None => {
                let watched = Selection::Watched { classes: &subset.classes, skipped: &[], recording: Recording::Off };
                self.run_selections(&[watched], subset.expected.cases, subset.need, self.limit)?
            }
        };
        let fault = subset.expected.fault_of(&run, self.rung.rung);
        if !subset.has_left_as_before(&run) {
            return Ok(OfSubset::InDoubt(fault));
        }

        let mut log = format!("{}\n{}", subset.describe(), log_of(&run, &subset.expected));
        match &fault {
            None => *self.passed_subset = Some((subset.classes.clone(), run.clone())),
            Some(suspected) => match self.confirm_alone(suspected)? {
                Some(note) => log += &note,
                None => return Ok(OfSubset::InDoubt(fault)),
            },
        }
        Ok(OfSubset::Decided(Box::new(Decision { run, fault, log, flaky_tests: BTreeSet::new() })))
    }

    /// Runs the rung until it passes, or a fault is evident or has recurred, or the tries are used up.
    fn run_whole(&mut self, of_subset: Option<&Failure>) -> Result<Decision> {
        let rung = self.rung;
        let mut earlier: Vec<Failure> = Vec::new();
        let mut earlier_logs = String::new();
        let mut limit = self.limit;
        loop {
            let run = self.run_once(need_of(rung.rung, earlier.len()), limit)?;
            let log = log_of(&run, rung.expected);
            let decided = |run, fault, flaky: &[Failure], note: &str| Decision {
                run,
                fault,
                log: format!("{log}{note}{}", text::clip(&earlier_logs, EARLIER_LOGS_LIMIT)),
                flaky_tests: flaky.iter().flat_map(evidence::tests_of).collect(),
            };

            let Some(fault) = rung.expected.fault_of(&run, rung.rung) else {
                return Ok(decided(run, None, &earlier, ""));
            };
            if let Some(counted) = self.counted(&fault, of_subset, &earlier) {
                return Ok(decided(run, Some(counted), &[], ""));
            }
            earlier.push(fault.clone());
            if earlier.len() == TRIES {
                // No run has passed, though each failed in another way.
                return Ok(decided(run, Some(fault), &earlier, ""));
            }
            if let Some(note) = self.confirm_alone(&fault)? {
                return Ok(decided(run, Some(fault), &[], &note));
            }

            earlier_logs += "\nAn earlier run, repeated because only a fault that recurs counts:\n";
            earlier_logs += &log;
            limit = rung.after_spin.filter(|_| run.has_spun()).unwrap_or(self.limit);
        }
    }

    /// What counts against the patch, or `None` where another run must tell.
    fn counted(&self, fault: &Failure, of_subset: Option<&Failure>, earlier: &[Failure]) -> Option<Failure> {
        if earlier.is_empty() && (self.rung.is_evident)(fault) {
            return Some(fault.clone());
        }
        of_subset.into_iter().chain(earlier).find_map(|seen| evidence::recurring(seen, fault))
    }

    /// A line for the log, if the fault counts with no further run of the rung.
    fn confirm_alone(&mut self, fault: &Failure) -> Result<Option<String>> {
        let is_large = self.workspace.checkout.facts.project.test_classes.len() >= LARGE_SUITE;
        if !is_large || self.compiled_on != Runner::Warm {
            return Ok(None);
        }
        alone::confirm(self.workspace, fault, self.limit)
    }

    fn run_selections(
        &mut self,
        selections: &[Selection],
        total: u32,
        need: JvmNeed,
        limit: Duration,
    ) -> Result<TestRun> {
        let TestRung { rung, runner, .. } = *self.rung;
        let mut all = TestRun::default();
        for &selection in selections {
            let before = all.started.len() as u32;
            let mut report = |done: u32| (self.observe)(LadderEvent::Climbing { rung, done: before + done, total });
            report(0);
            match self.workspace.test(runner, selection, need, limit, &mut report) {
                Err(error) if error.is::<NotBuilt>() && runner != self.compiled_on => bail!(Disagreement),
                run => all.append(run?),
            }
            if all.end != End::Finished {
                break;
            }
        }
        Ok(all)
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
