//! The empty and the broken control, on one runner.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::jvm::{End, Target, TestRun};
use crate::ladder::climb::Climb;
use crate::ladder::decide::TestRung;
use crate::ladder::expected::Expected;
use crate::ladder::outcome::{LadderEvent, Observer, Outcome};
use crate::ladder::timeouts::RungTimes;
use crate::patch::{FileChange, Patch};
use crate::record::{ControlKind, Rung, Runner, Status, TestId};
use crate::subject::{Checkout, Oracle, Selection};
use crate::workspace::{JvmNeed, Workspace};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ControlRun {
    pub kind: ControlKind,
    pub runner: Runner,
    pub outcome: Outcome,
    pub as_expected: bool,
}

/// The empty patch's way.
pub struct Empty {
    pub control: ControlRun,
    pub run: TestRun,
    /// A trigger that does not fail, if there is one.
    pub passing_trigger: Option<TestId>,
}

impl Empty {
    /// `on_fix` is what the developer's fix showed, if one is known.
    pub fn expected_of_triggers(&self, on_fix: Option<Learnt>, triggers: &[TestId]) -> Expected {
        on_fix.map_or_else(|| Expected::all_cases_of(triggers, &self.run), |learnt| learnt.expected)
    }
}

/// What a rung showed that was climbed and passed.
pub struct Learnt {
    pub expected: Expected,
    pub run: TestRun,
}

pub struct ControlBench<'a> {
    pub workspace: &'a mut Workspace,
    pub oracle: &'a Oracle,
    pub observe: Observer<'a>,
}

impl ControlBench<'_> {
    /// None where no fix is known.
    pub fn fix_control(&self, runner: Runner, outcome: Outcome, as_expected: bool) -> Option<ControlRun> {
        self.oracle.fix.is_some().then_some(ControlRun { kind: ControlKind::Fix, runner, outcome, as_expected })
    }

    pub fn empty(&mut self, runner: Runner, timeouts: RungTimes) -> Result<Empty> {
        let triggers = self.workspace.checkout.facts.triggers.clone();
        let expected = Expected::all_cases_of(&triggers, &TestRun::default());
        let targets = Target::group(&triggers);

        (self.observe)(LadderEvent::Control(ControlKind::Empty));
        let unchanged = Patch::default();
        let mut climb = Climb::new(self.workspace, &unchanged, runner, timeouts, self.observe);
        let run = match compile(&mut climb)? {
            true => climb.test(&failing_rung(runner, &targets, &expected))?.run,
            false => TestRun::default(),
        };

        let mut passing_trigger = None;
        for trigger in triggers.iter().filter(|trigger| !has_failed(&run, trigger)) {
            // A hang or an exit hides the triggers after it.
            let is_hidden =
                run.end != End::Finished && !run.started.iter().any(|it| it.without_parameters() == *trigger);
            let alone = Target::group(std::slice::from_ref(trigger));
            if !is_hidden || !has_failed(&climb.run(&failing_rung(runner, &alone, &expected), JvmNeed::New)?, trigger) {
                passing_trigger = Some(trigger.clone());
                break;
            }
        }
        let as_expected = passing_trigger.is_none();
        let control = ControlRun { kind: ControlKind::Empty, runner, outcome: climb.finish(), as_expected };
        Ok(Empty { control, run, passing_trigger })
    }

    pub fn broken(&mut self, runner: Runner, timeouts: RungTimes) -> Result<ControlRun> {
        let patch = broken_patch(&self.workspace.checkout, self.oracle)?;
        (self.observe)(LadderEvent::Control(ControlKind::Broken));
        let mut climb = Climb::new(self.workspace, &patch, runner, timeouts, self.observe);
        climb.compile()?;
        let outcome = climb.finish();
        let as_expected = outcome.statuses() == [Status::Fail];
        Ok(ControlRun { kind: ControlKind::Broken, runner, outcome, as_expected })
    }
}

/// A source of the project, with a line after it that is not Java.
pub fn broken_patch(checkout: &Checkout, oracle: &Oracle) -> Result<Patch> {
    let changes = oracle.fix.iter().flat_map(|fix| &fix.changes);
    let fixed = changes.filter(|change| change.before.is_some() && change.path.ends_with(".java"));
    let compiled = checkout.facts.project.layout.main_files().filter(|file| checkout.tree.may_change(file));
    let path = fixed.map(|change| &change.path).chain(compiled).next().context("the project has no Java source")?;

    let before = checkout.original(path)?;
    let after = [&before[..], b"\nthis line is not Java\n"].concat();
    let change = FileChange { path: path.clone(), before: Some(before), after: Some(after) };
    Ok(Patch { changes: vec![change], repairs: Vec::new() })
}

/// With no file changed, `warm` compiles them all, which shows that it can. `plain` did that at checkout.
pub fn compile(climb: &mut Climb) -> Result<bool> {
    if climb.runner == Runner::Plain && climb.patch.changes.is_empty() {
        climb.compile_as_checked_out();
        return Ok(true);
    }
    climb.compile()
}

/// The triggers are meant to fail, so even a hang or an exit is believed at first sight.
fn failing_rung<'a>(runner: Runner, targets: &'a [Target], expected: &'a Expected) -> TestRung<'a> {
    let selections = targets.iter().map(Selection::Methods).collect();
    TestRung { is_evident: &|_| true, ..TestRung::new(Rung::Trigger, runner, selections, expected) }
}

/// Whether the run shows that very test failing, hanging or ending the JVM.
fn has_failed(run: &TestRun, test: &TestId) -> bool {
    // JUnit 3 fails a method that does not exist.
    let missing = format!("Method \"{}\" not found", test.method().unwrap_or_default());
    let was_last = run.started.last().is_some_and(|last| last.without_parameters() == *test);
    run.failures_of(test).any(|failure| !failure.trace.contains(&missing)) || (run.end != End::Finished && was_last)
}
