//! The judge takes a patch up the ladder. An error is the harness's, and says nothing of the patch.

use anyhow::Result;

use super::climb::Climb;
use super::decide::{Disagreement, TestRung};
use super::evidence::speaks_for_itself;
use super::expectations::{EarlyRungs, Expectations, WarmUse};
use super::outcome::{Observer, Outcome};
use super::timeouts::{self, RungTimes};
use super::warm_suite::WarmSuite;
use crate::config::ValidationSettings;
use crate::failure::Failure;
use crate::jvm::{Changes, Target};
use crate::patch::Patch;
use crate::process::Stopped;
use crate::record::{Rung, Runner, TestId};
use crate::subject::Selection;
use crate::workspace::Workspace;

/// Hears the bytecode's hash of a patch that has passed its triggers, and says whether it is to climb on.
pub type Gate<'a> = &'a mut dyn FnMut(&str) -> bool;

/// One bug's judge. Any number of workspaces can use it at once.
pub struct Judge {
    pub expectations: Expectations,
    pub timeouts: RungTimes,
    settings: ValidationSettings,
    triggers: Vec<Target>,
}

impl Judge {
    pub fn new(expectations: Expectations, triggers: &[TestId], settings: &ValidationSettings) -> Self {
        Self {
            timeouts: expectations.passing_times.timeouts(settings),
            settings: settings.clone(),
            expectations,
            triggers: Target::group(triggers),
        }
    }

    pub fn climb(&self, workspace: &mut Workspace, patch: &Patch, gate: Gate, observe: Observer) -> Result<Outcome> {
        let (outcome, runner_note) =
            self.on_best_runner(workspace, patch, observe, &mut |climb, early| self.climb_on(climb, early, gate))?;
        Ok(Outcome { runner_note, ..outcome })
    }

    /// Does `work` on the bug's runner. `plain` stands in wherever `warm` cannot tell, and the note says why.
    pub(super) fn on_best_runner<T>(
        &self,
        workspace: &mut Workspace,
        patch: &Patch,
        observe: Observer,
        work: &mut dyn FnMut(Climb, &EarlyRungs) -> Result<T>,
    ) -> Result<(T, Option<String>)> {
        let runner_note = match (&self.expectations.on_warm, workspace.warm_obstacle(patch)) {
            (WarmUse::Agrees(early), None) => {
                match work(Climb::new(workspace, patch, Runner::Warm, self.timeouts, observe), early) {
                    Ok(done) => return Ok((done, None)),
                    Err(error) if error.is::<Stopped>() => return Err(error),
                    Err(error) if error.is::<Disagreement>() => Some(error.to_string()),
                    Err(error) => {
                        Some(workspace.relative(&format!("the warm runner gave up on this patch: {error:#}")))
                    }
                }
            }
            (WarmUse::Agrees(_), obstacle) => obstacle,
            _ => self.expectations.runner_note(),
        };
        let climb = Climb::new(workspace, patch, Runner::Plain, self.timeouts, observe);
        Ok((work(climb, &self.expectations.on_plain)?, runner_note))
    }

    pub fn climb_on_plain(&self, workspace: &mut Workspace, patch: &Patch, observe: Observer) -> Result<Outcome> {
        let climb = Climb::new(workspace, patch, Runner::Plain, self.timeouts, observe);
        self.climb_on(climb, &self.expectations.on_plain, &mut |_| true)
    }

    fn climb_on(&self, mut climb: Climb, early: &EarlyRungs, gate: Gate) -> Result<Outcome> {
        if climb.compile()? {
            let suite = self.expectations.warm_suite.iter().flatten().find(|_| climb.runner == Runner::Warm);
            let changes = suite.map(|_| climb.changes()).transpose()?;
            if self.passes_triggers(&mut climb, early)? && climb.bytecode_hash().is_none_or(|hash| gate(&hash)) {
                self.run_regressions(&mut climb, early, suite.zip(changes.as_ref()))?;
            }
        }

        let failing = climb.failing_tests();
        let mut outcome = climb.finish();
        if failing.iter().all(|test| self.is_flaky_on_fix(test)) {
            outcome.flaky_tests.extend(failing);
            outcome.flaky_tests.sort();
            outcome.flaky_tests.dedup();
        }
        Ok(outcome)
    }

    pub(super) fn passes_triggers(&self, climb: &mut Climb, early: &EarlyRungs) -> Result<bool> {
        let runner = climb.runner;
        let patch = climb.patch;
        let selections = self.triggers.iter().map(Selection::Methods).collect();
        let rung = TestRung {
            is_evident: &|fault| self.is_evident(fault, runner, patch),
            after_spin: Some(timeouts::after_spin(early.trigger_time, &self.settings)),
            ..TestRung::new(Rung::Trigger, runner, selections, &early.trigger)
        };
        Ok(climb.test(&rung)?.has_passed)
    }

    /// Climbs the relevant and the full rung. `warm` is given for `full = "warm"`.
    fn run_regressions(
        &self,
        climb: &mut Climb,
        early: &EarlyRungs,
        warm: Option<(&WarmSuite, &Changes)>,
    ) -> Result<()> {
        let of_triggers = self.triggers.iter().map(|target| target.class.as_str()).collect();
        let subset_of =
            |classes: &[String]| warm.and_then(|(suite, changes)| suite.subset(classes, changes, &of_triggers));
        let all = vec![Selection::All { skipped: &[] }];
        let full = match warm {
            Some((suite, _)) => TestRung {
                subset: subset_of(&suite.names()),
                ..TestRung::new(Rung::Full, Runner::Warm, all, &suite.expected)
            },
            None => TestRung::new(Rung::Full, Runner::Plain, all, &self.expectations.full),
        };

        let classes = &self.expectations.relevant_classes;
        let Some(expected) = &early.relevant else { return climb.test_with_relevant(&full, classes).map(drop) };
        let selections = vec![Selection::Relevant { classes, skipped: &[] }];
        let relevant = TestRung {
            subset: subset_of(classes),
            ..TestRung::new(Rung::Relevant, climb.runner, selections, expected)
        };
        if climb.test(&relevant)?.has_passed {
            climb.test(&full)?;
        }
        Ok(())
    }

    /// Whether a fault at the trigger rung needs no second run.
    fn is_evident(&self, fault: &Failure, runner: Runner, patch: &Patch) -> bool {
        match fault {
            Failure::Triggers { failures, .. } => failures.iter().any(|failure| {
                !self.is_flaky_on_fix(&failure.test)
                    && speaks_for_itself(failure, patch, &self.expectations.trigger_failures)
            }),
            // The warm JVM tells an exit from a kill.
            Failure::Exit { .. } => runner == Runner::Warm,
            _ => false,
        }
    }

    fn is_flaky_on_fix(&self, test: &TestId) -> bool {
        self.expectations.flaky_on_fix.contains(&test.without_parameters())
    }
}
