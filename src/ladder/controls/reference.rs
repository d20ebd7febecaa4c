//! The way up the ladder of the version that patches are measured by: the fixed one or, where no fix is known, the
//! buggy one without its triggers.

use std::sync::Arc;

use anyhow::Result;

use super::patches::{self, ControlBench, Learnt};
use crate::jvm::{Changes, Recording, Target};
use crate::ladder::climb::{Climb, Tested};
use crate::ladder::decide::{LARGE_SUITE, TestRung};
use crate::ladder::expected::{Expected, has_worded_cases};
use crate::ladder::outcome::{LadderEvent, Outcome};
use crate::ladder::timeouts::RungTimes;
use crate::patch::Patch;
use crate::record::{ControlKind, Rung, Runner, TestId};
use crate::subject::{Checkout, Selection};
use crate::workspace::JvmNeed;

static UNCHANGED: Patch = Patch { changes: Vec::new(), repairs: Vec::new() };

/// Each rung gives `None` unless it and all before it have passed.
pub struct ReferenceClimb<'a> {
    climb: Climb<'a>,
    checkout: Arc<Checkout>,
    has_fix: bool,
    /// The relevant tests are most of a large suite, and get no run of their own.
    is_relevant_within_full: bool,
    has_passed: bool,
}

impl<'a> ReferenceClimb<'a> {
    /// Compiles it.
    pub fn begin(bench: &'a mut ControlBench, runner: Runner, timeouts: RungTimes) -> Result<Self> {
        let checkout = Arc::clone(&bench.workspace.checkout);
        let fix = bench.oracle.fix.as_ref();
        let suite = checkout.facts.project.test_classes.len();
        let is_relevant_within_full = fix.is_some() && suite >= LARGE_SUITE && bench.oracle.relevant.len() * 2 > suite;

        (bench.observe)(LadderEvent::Control(if fix.is_some() { ControlKind::Fix } else { ControlKind::Empty }));
        let mut climb = Climb::new(bench.workspace, fix.unwrap_or(&UNCHANGED), runner, timeouts, bench.observe);
        let has_passed = patches::compile(&mut climb)?;
        Ok(Self { climb, checkout, has_fix: fix.is_some(), is_relevant_within_full, has_passed })
    }

    pub fn has_passed(&self) -> bool {
        self.has_passed
    }

    pub fn changes(&mut self) -> Result<Changes> {
        self.climb.changes()
    }

    /// Also `None` where no fix is known.
    pub fn trigger(&mut self) -> Result<Option<Learnt>> {
        if !self.has_fix {
            return Ok(None);
        }
        let targets = Target::group(&self.checkout.facts.triggers);
        let selections = targets.iter().map(Selection::Methods).collect();
        self.learn(&TestRung::new(Rung::Trigger, self.climb.runner, selections, &self.must_pass()), Climb::test)
    }

    /// Also `None` where the full rung stands for it.
    pub fn relevant(&mut self, classes: &[String]) -> Result<Option<Learnt>> {
        if self.is_relevant_within_full {
            return Ok(None);
        }
        let may_not_fail = Expected::learning(&self.checkout.facts.triggers, 0);
        let skipped = self.skipped();
        let selections = vec![Selection::Relevant { classes, skipped: &skipped }];
        self.learn(&TestRung::new(Rung::Relevant, self.climb.runner, selections, &may_not_fail), Climb::test)
    }

    pub fn full(&mut self, relevant: &[String]) -> Result<Option<Learnt>> {
        let must_pass = self.must_pass();
        let skipped = self.skipped();
        let rung = TestRung::new(Rung::Full, self.climb.runner, vec![Selection::All { skipped: &skipped }], &must_pass);
        match self.is_relevant_within_full {
            true => self.learn(&rung, |climb, rung| climb.test_with_relevant(rung, relevant)),
            false => self.learn(&rung, Climb::test),
        }
    }

    /// The full rung on `warm`, with what each class uses and leaves.
    pub fn recorded_suite(&mut self) -> Result<Option<Learnt>> {
        let recording = if self.checkout.tools().jars.asm.is_ok() { Recording::On } else { Recording::Off };
        let classes = self.checkout.facts.project.test_classes.clone();
        let skipped = self.skipped();
        let selections = vec![Selection::Watched { classes: &classes, skipped: &skipped, recording }];
        self.learn(&TestRung::new(Rung::Full, Runner::Warm, selections, &self.must_pass()), Climb::test)
    }

    pub fn finish(self) -> Outcome {
        self.climb.finish()
    }

    fn skipped(&self) -> Vec<TestId> {
        if self.has_fix { Vec::new() } else { self.checkout.facts.triggers.clone() }
    }

    fn must_pass(&self) -> Expected {
        Expected::learning(if self.has_fix { &self.checkout.facts.triggers } else { &[] }, 1)
    }

    fn learn(
        &mut self,
        rung: &TestRung,
        test: impl FnOnce(&mut Climb<'a>, &TestRung) -> Result<Tested>,
    ) -> Result<Option<Learnt>> {
        let tested = self.has_passed.then(|| test(&mut self.climb, rung)).transpose()?;
        let Some(Tested { run, .. }) = tested.filter(|tested| tested.has_passed) else {
            self.has_passed = false;
            return Ok(None);
        };
        let repeat = has_worded_cases(&run).then(|| self.climb.run(rung, JvmNeed::New)).transpose()?;
        Ok(Some(Learnt { expected: Expected::learnt(&run, repeat.as_ref()), run }))
    }
}
