//! The two runners behind one face, with this machine's paths taken out of all that they say.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::warm::Warm;
use crate::jvm::{End, Jvm, TestRun};
use crate::patch::Patch;
use crate::record::{Runner, Status};
use crate::subject::{Built, Checkout, Oracle, Plain, Selection};

pub struct Runners {
    pub checkout: Arc<Checkout>,
    pub plain: Plain,
    pub warm: Warm,
}

impl Runners {
    pub fn new(checkout: Arc<Checkout>, oracle: &Oracle) -> Result<Self> {
        let rehearsal = super::broken_patch(&checkout, oracle)?.changes.pop().map(|change| change.path);
        let mut warm = Warm::new(Arc::clone(&checkout), rehearsal);
        if checkout.tools().validation.runner == Runner::Warm && checkout.facts.unmirrored.is_none() {
            // It warms up while the controls run, or the model thinks.
            warm.finish();
        }
        Ok(Self { plain: Plain::new(Arc::clone(&checkout))?, warm, checkout })
    }

    pub fn build(&mut self, runner: Runner, patch: &Patch, limit: Duration) -> Result<Built> {
        let built = match runner {
            Runner::Warm => self.warm.build(patch, limit)?,
            Runner::Plain => self.plain.build(patch, limit)?,
        };
        if built.status != Status::Pass {
            self.checkout.tools().cache.check_room()?;
        }
        Ok(Built { log: self.checkout.relative(&built.log), ..built })
    }

    pub fn test(
        &mut self,
        runner: Runner,
        selection: Selection,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let mut run = match runner {
            Runner::Warm => self.warm.test(selection, limit, progress)?,
            Runner::Plain => match self.plain.test(selection, limit, progress) {
                // `Runtime.halt`, or a kill from outside. Like any exit, it counts only if it recurs.
                Err(error) if Jvm::died(&error) => {
                    TestRun { end: End::Exited, log: error.to_string(), ..TestRun::default() }
                }
                other => other?,
            },
        };
        if run.end != End::Finished || !run.failures.is_empty() {
            self.checkout.tools().cache.check_room()?;
        }
        run.log = self.checkout.relative(&run.log);
        for failure in &mut run.failures {
            failure.trace = self.checkout.relative(&failure.trace);
        }
        Ok(run)
    }
}
