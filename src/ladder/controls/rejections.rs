//! The empty and the broken control on `plain`. They need not wait for the fix's, and so can run beside it.

use std::time::Duration;

use anyhow::Result;

use super::patches::{ControlBench, ControlRun, Empty};
use crate::jvm::End;
use crate::ladder::timeouts::RungTimes;
use crate::record::Runner;

pub struct Rejections {
    pub empty: Empty,
    pub broken: ControlRun,
    trigger_limit: Duration,
}

impl Rejections {
    pub fn run(bench: &mut ControlBench, timeouts: RungTimes) -> Result<Self> {
        let empty = bench.empty(Runner::Plain, timeouts)?;
        let broken = bench.broken(Runner::Plain, timeouts)?;
        Ok(Self { empty, broken, trigger_limit: timeouts.trigger })
    }

    /// Before the fix has been timed, and so with the least time that the triggers can get.
    pub fn run_ahead(bench: &mut ControlBench) -> Result<Self> {
        let checkout = &bench.workspace.checkout;
        let compile = Duration::from_millis(checkout.facts.project.build_ms);
        let timeouts = RungTimes { compile, ..RungTimes::all(Duration::ZERO) }.timeouts(&checkout.tools().validation);
        Self::run(bench, timeouts)
    }

    /// Whether they would have gone the same way under these timeouts.
    pub fn hold_for(&self, timeouts: RungTimes) -> bool {
        self.empty.run.end == End::Finished || self.trigger_limit == timeouts.trigger
    }

    /// The error says why the bug is unreproducible.
    pub fn check(&self) -> Result<(), String> {
        match &self.empty.passing_trigger {
            Some(test) => Err(format!("the trigger {test} does not fail on the buggy version")),
            None if !self.broken.as_expected => {
                Err("a patch that is not Java was not stopped at the compile rung".into())
            }
            None => Ok(()),
        }
    }
}
