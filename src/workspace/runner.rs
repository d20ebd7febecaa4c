//! What every runner answers: how is a rung run?

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::jvm::TestRun;
use crate::patch::Patch;
use crate::subject::{Built, Selection};

pub trait Runner {
    /// Where it builds and tests.
    fn tree(&self) -> &Path;

    /// Builds the buggy version with `patch` applied. Nothing of an earlier patch is left.
    fn build(&mut self, patch: &Patch, limit: Duration) -> Result<Built>;

    /// Tests the latest build, in a tree that is as that build left it. `progress` hears how many tests have run.
    fn test(
        &mut self,
        selection: Selection,
        need: JvmNeed,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun>;

    /// Takes the latest patch out of its tree, and gets ready for the next.
    fn tidy(&mut self);
}

/// Which JVM will do for a test run. `plain` always starts a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JvmNeed {
    /// Any in which nothing is known to be left.
    Unspoiled,
    /// One that has run no code that could have left something unseen.
    Sound,
    New,
    /// A new one with the optimising compiler, for classes that run for long.
    Optimising,
}
