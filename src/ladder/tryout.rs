//! An agent's test run: a patch against the triggers, or against tests that it names. It decides no outcome.

use std::sync::Arc;

use anyhow::Result;

use super::climb::Climb;
use super::decide::TestRung;
use super::expectations::EarlyRungs;
use super::judge::Judge;
use crate::failure;
use crate::jvm::{End, Target, TestRun};
use crate::patch::Patch;
use crate::record::Rung;
use crate::subject::{Checkout, Selection};
use crate::text::count;
use crate::workspace::{JvmNeed, Workspace};

pub struct Tryout {
    pub has_passed: bool,
    /// For the agent.
    pub report: String,
}

impl Judge {
    /// With no `targets`, it runs the triggers.
    pub fn try_out(&self, workspace: &mut Workspace, patch: &Patch, targets: &[Target]) -> Result<Tryout> {
        let checkout = Arc::clone(&workspace.checkout);
        let mut work = |mut climb: Climb, early: &EarlyRungs| {
            let has_passed = match climb.compile()? {
                true if targets.is_empty() => self.passes_triggers(&mut climb, early)?,
                true => return Ok(report_on(&run_named(&mut climb, early, targets)?, &checkout, patch)),
                false => false,
            };
            let report =
                if has_passed { "It compiles, and the trigger tests pass.".into() } else { climb.finish().summary };
            Ok(Tryout { has_passed, report })
        };
        Ok(self.on_best_runner(workspace, patch, &mut |_| (), &mut work)?.0)
    }
}

/// They get the time of the whole suite, since the controls have not timed them apart.
fn run_named(climb: &mut Climb, early: &EarlyRungs, targets: &[Target]) -> Result<TestRun> {
    let selections = targets.iter().map(Selection::Methods).collect();
    let rung = TestRung::new(Rung::Full, climb.runner, selections, &early.trigger);
    climb.run(&rung, JvmNeed::Unspoiled)
}

fn report_on(run: &TestRun, checkout: &Checkout, patch: &Patch) -> Tryout {
    let running = run.started.last().map_or("a test", |test| test.short());
    let failure = match run.end {
        End::TimedOut => format!("{running} did not finish in time."),
        End::Exited => format!("The JVM ended during {running}, as on a call of System.exit."),
        End::Finished if !run.failures.is_empty() => {
            failure::summarize_tests(&run.failures, run.started.len(), &|frame| checkout.source_at(frame, patch))
        }
        End::Finished if run.started.is_empty() => "It compiles, but no test ran. Check the names.".to_owned(),
        End::Finished => {
            let report = format!("It compiles, and {} ran with no failure.", count(run.started.len(), "test"));
            return Tryout { has_passed: true, report };
        }
    };
    Tryout { has_passed: false, report: failure }
}
