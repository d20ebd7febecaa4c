//! The three controls, each on one runner.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::jvm::{End, Target, TestRun};
use crate::ladder::climb::{Climb, TestRung};
use crate::ladder::expected::{Expected, has_worded_cases};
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

/// The way of the version that the others are measured by: the fixed one or, where no fix is known, the buggy one
/// without its triggers.
pub struct Reference {
    pub outcome: Outcome,
    /// What each rung showed, if it was climbed and passed.
    pub trigger: Option<Learnt>,
    pub relevant: Option<Learnt>,
    pub full: Option<Learnt>,
}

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
    /// The full rung is climbed on `plain` only.
    pub fn reference(&mut self, runner: Runner, classes: &[String], timeouts: RungTimes) -> Result<Reference> {
        let triggers = self.workspace.checkout.facts.triggers.clone();
        let targets = Target::group(&triggers);
        let fix = self.oracle.fix.as_ref();
        let skipped = if fix.is_some() { &[][..] } else { &triggers };
        let must_pass = Expected::learning(if fix.is_some() { &triggers } else { &[] }, 1);
        let may_not_fail = Expected::learning(&triggers, 0);

        (self.observe)(LadderEvent::Control(if fix.is_some() { ControlKind::Fix } else { ControlKind::Empty }));
        let unchanged = Patch::default();
        let mut climb = Climb::new(self.workspace, fix.unwrap_or(&unchanged), runner, timeouts, self.observe);
        let mut is_climbing = compile(&mut climb, runner, fix)?;
        let mut next = |rung, selections, expected| -> Result<Option<Learnt>> {
            let rung = TestRung { rung, selections, expected, is_evident: &|_| false };
            let learnt = if is_climbing { learn(&mut climb, &rung)? } else { None };
            is_climbing = learnt.is_some();
            Ok(learnt)
        };

        let trigger = match fix {
            Some(_) => next(Rung::Trigger, targets.iter().map(Selection::Methods).collect(), &must_pass)?,
            None => None,
        };
        let relevant = next(Rung::Relevant, vec![Selection::Relevant { classes, skipped }], &may_not_fail)?;
        let full = match runner {
            Runner::Plain => next(Rung::Full, vec![Selection::All { skipped }], &must_pass)?,
            Runner::Warm => None,
        };
        Ok(Reference { outcome: climb.finish(), trigger, relevant, full })
    }

    pub fn empty(&mut self, runner: Runner, timeouts: RungTimes) -> Result<Empty> {
        let triggers = self.workspace.checkout.facts.triggers.clone();
        let expected = Expected::all_cases_of(&triggers, &TestRun::default());
        let targets = Target::group(&triggers);

        (self.observe)(LadderEvent::Control(ControlKind::Empty));
        let unchanged = Patch::default();
        let mut climb = Climb::new(self.workspace, &unchanged, runner, timeouts, self.observe);
        let run = match compile(&mut climb, runner, None)? {
            true => climb.test(&failing_rung(&targets, &expected))?.run,
            false => TestRun::default(),
        };

        let mut passing_trigger = None;
        for trigger in triggers.iter().filter(|trigger| !has_failed(&run, trigger)) {
            // A hang or an exit hides the triggers after it.
            let is_hidden =
                run.end != End::Finished && !run.started.iter().any(|it| it.without_parameters() == *trigger);
            let alone = Target::group(std::slice::from_ref(trigger));
            if !is_hidden || !has_failed(&climb.run(&failing_rung(&alone, &expected), JvmNeed::New)?, trigger) {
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
    let compiled = &checkout.facts.project.layout.main.files;
    let path = fixed.map(|change| &change.path).chain(compiled).next().context("the project has no Java source")?;

    let before = checkout.original(path)?;
    let after = [&before[..], b"\nthis line is not Java\n"].concat();
    let change = FileChange { path: path.clone(), before: Some(before), after: Some(after) };
    Ok(Patch { changes: vec![change], repairs: Vec::new() })
}

/// With no file changed, `warm` compiles them all, which shows that it can. `plain` did that at checkout.
fn compile(climb: &mut Climb, runner: Runner, fix: Option<&Patch>) -> Result<bool> {
    if runner == Runner::Plain && fix.is_none() {
        climb.compile_as_checked_out();
        return Ok(true);
    }
    climb.compile()
}

fn learn(climb: &mut Climb, rung: &TestRung) -> Result<Option<Learnt>> {
    let tested = climb.test(rung)?;
    if !tested.has_passed {
        return Ok(None);
    }
    let repeat = has_worded_cases(&tested.run).then(|| climb.run(rung, JvmNeed::New)).transpose()?;
    Ok(Some(Learnt { expected: Expected::learnt(&tested.run, repeat.as_ref()), run: tested.run }))
}

/// The triggers are meant to fail, so even a hang or an exit is believed at first sight.
fn failing_rung<'a>(targets: &'a [Target], expected: &'a Expected) -> TestRung<'a> {
    let selections = targets.iter().map(Selection::Methods).collect();
    TestRung { rung: Rung::Trigger, selections, expected, is_evident: &|_| true }
}

/// Whether the run shows that very test failing, hanging or ending the JVM.
fn has_failed(run: &TestRun, test: &TestId) -> bool {
    // JUnit 3 fails a method that does not exist.
    let missing = format!("Method \"{}\" not found", test.method().unwrap_or_default());
    let was_last = run.started.last().is_some_and(|last| last.without_parameters() == *test);
    run.failures.iter().any(|failure| failure.test.without_parameters() == *test && !failure.trace.contains(&missing))
        || (run.end != End::Finished && was_last)
}
