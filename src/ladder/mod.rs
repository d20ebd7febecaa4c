//! The ladder: compile, trigger, relevant, full. It stops at the first rung that does not pass.

mod climb;
mod controls;
mod rungs;
mod runners;
mod warm;

pub use controls::{Baseline, broken_patch};

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::patch::Patch;
use crate::process::Stopped;
use crate::record::{ControlKind, Rung, RungRecord, Runner, TestId};
use crate::subject::{Checkout, Oracle};
use climb::{Climb, Disagreement};
use runners::Runners;

/// Where the ladder stopped a patch, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub rungs: Vec<Climbed>,
    /// Empty where every rung passed.
    pub summary: String,
    /// Why `plain` stood in for `warm`.
    pub runner_note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Climbed {
    pub record: RungRecord,
    pub log: String,
}

/// What the ladder is doing.
pub enum Step<'a> {
    /// A control begins.
    Control(ControlKind),
    /// A patch starts from the first rung.
    Begin,
    Climbing {
        rung: Rung,
        done: u32,
        total: u32,
    },
    Climbed(&'a RungRecord),
}

pub type Observer<'a> = &'a mut dyn FnMut(Step);

/// What the controls learnt, and every patch is held to.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Standard {
    /// The relevant classes, in the order that `plain` runs them.
    relevant: Vec<String>,
    /// The tests that the relevant and the full rung must see, and how many cases they make.
    expected: [(BTreeSet<TestId>, u32); 2],
    /// Tests that fail whatever the patch.
    pub environment_failures: BTreeSet<TestId>,
    /// How long each rung took where it passed.
    passing_ms: [u64; 4],
}

/// One bug's ladder. It takes one patch at a time.
pub struct Ladder {
    runners: Runners,
    pub baseline: Arc<Baseline>,
}

impl Ladder {
    /// Runs the bug's controls, unless the cache has them and `afresh` is false.
    pub fn prepare(checkout: Arc<Checkout>, oracle: &Oracle, afresh: bool, observe: Observer) -> Result<Self> {
        let mut runners = Runners::new(checkout, oracle)?;
        let baseline = Arc::new(controls::cached(&mut runners, oracle, afresh, observe)?);
        if baseline.runner == Runner::Plain || baseline.unreproducible.is_some() {
            runners.warm.close();
        }
        Ok(Self { runners, baseline })
    }

    pub fn timeouts(&self) -> [Duration; 4] {
        self.baseline.standard.timeouts(&self.runners.checkout.tools().validation)
    }

    /// Judges a patch on the bug's runner. An error is the harness's, and says nothing of the patch.
    pub fn climb(&mut self, patch: &Patch, observe: Observer) -> Result<Outcome> {
        let note = match self.baseline.runner {
            Runner::Plain => self.baseline.runner_note.clone(),
            Runner::Warm => match self.runners.warm.objection(patch) {
                Some(objection) => Some(objection),
                None => {
                    let outcome = self.climb_on(Runner::Warm, patch, observe);
                    self.runners.warm.finish();
                    match outcome {
                        Ok(outcome) => return Ok(outcome),
                        Err(error) if error.is::<Stopped>() => return Err(error),
                        Err(error) if error.is::<Disagreement>() => Some(error.to_string()),
                        Err(error) => Some(
                            self.runners
                                .checkout
                                .relative(&format!("the warm runner gave up on this patch: {error:#}")),
                        ),
                    }
                }
            },
        };
        Ok(Outcome { runner_note: note, ..self.climb_on(Runner::Plain, patch, observe)? })
    }

    pub fn climb_on(&mut self, runner: Runner, patch: &Patch, observe: Observer) -> Result<Outcome> {
        let timeouts = self.timeouts();
        Climb::new(&mut self.runners, &self.baseline.standard, timeouts, runner, patch, observe).whole()
    }

    /// Waits until the warm folder is at rest, so that another JVM may use it before the next patch.
    pub fn lend_warm_folder(&mut self) {
        self.runners.warm.settle();
    }

    /// Closes the warm JVM if it has had no patch for a while.
    pub fn close_if_idle(&mut self) {
        self.runners.warm.close_if_idle();
    }
}
