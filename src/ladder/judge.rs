//! The judge takes a patch up the ladder. An error is the harness's, and says nothing of the patch.

use anyhow::Result;

use super::climb::{Climb, Disagreement, TestRung};
use super::evidence::speaks_for_itself;
use super::expectations::{EarlyRungs, Expectations, WarmUse};
use super::outcome::{Observer, Outcome};
use super::timeouts::RungTimes;
use crate::config::ValidationSettings;
use crate::failure::Failure;
use crate::jvm::Target;
use crate::patch::Patch;
use crate::process::Stopped;
use crate::record::{Rung, Runner, TestId};
use crate::subject::Selection;
use crate::workspace::Workspace;

/// One bug's judge. Any number of workspaces can use it at once.
pub struct Judge {
    pub expectations: Expectations,
    pub timeouts: RungTimes,
}

impl Judge {
    pub fn new(expectations: Expectations, settings: &ValidationSettings) -> Self {
        Self { timeouts: expectations.passing_times.timeouts(settings), expectations }
    }

    /// Climbs on the bug's runner. `plain` stands in wherever `warm` cannot tell.
    pub fn climb(&self, workspace: &mut Workspace, patch: &Patch, observe: Observer) -> Result<Outcome> {
        let runner_note = match (&self.expectations.on_warm, workspace.warm_obstacle(patch)) {
            (WarmUse::Agrees(early), None) => match self.climb_on(Runner::Warm, early, workspace, patch, observe) {
                Ok(outcome) => return Ok(outcome),
                Err(error) if error.is::<Stopped>() => return Err(error),
                Err(error) if error.is::<Disagreement>() => Some(error.to_string()),
                Err(error) => Some(workspace.relative(&format!("the warm runner gave up on this patch: {error:#}"))),
            },
            (WarmUse::Agrees(_), obstacle) => obstacle,
            _ => self.expectations.runner_note(),
        };
        Ok(Outcome { runner_note, ..self.climb_on_plain(workspace, patch, observe)? })
    }

    pub fn climb_on_plain(&self, workspace: &mut Workspace, patch: &Patch, observe: Observer) -> Result<Outcome> {
        self.climb_on(Runner::Plain, &self.expectations.on_plain, workspace, patch, observe)
    }

    fn climb_on(
        &self,
        runner: Runner,
        early: &EarlyRungs,
        workspace: &mut Workspace,
        patch: &Patch,
        observe: Observer,
    ) -> Result<Outcome> {
        let targets = Target::group(&workspace.checkout.facts.triggers);
        let trigger = TestRung {
            rung: Rung::Trigger,
            selections: targets.iter().map(Selection::Methods).collect(),
            expected: &early.trigger,
            is_evident: &|fault| self.is_evident(fault, runner, patch),
        };
        let relevant = TestRung {
            rung: Rung::Relevant,
            selections: vec![Selection::Relevant { classes: &self.expectations.relevant_classes, skipped: &[] }],
            expected: &early.relevant,
            is_evident: &|_| false,
        };
        let full = TestRung {
            rung: Rung::Full,
            selections: vec![Selection::All { skipped: &[] }],
            expected: &self.expectations.full,
            is_evident: &|_| false,
        };

        let mut climb = Climb::new(workspace, patch, runner, self.timeouts, observe);
        let mut has_passed = climb.compile()?;
        for rung in [trigger, relevant, full] {
            has_passed = has_passed && climb.test(&rung)?.has_passed;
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
