//! The `plain` runner: a clean build and a new JVM for everything, by the subject's own commands.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::mirror::Mirror;
use super::{Checkout, Kind};
use crate::jvm::{Jvm, Target, TestRun};
use crate::patch::Patch;
use crate::record::{Status, TestId};

/// The tests of one run.
#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    Methods(&'a Target),
    /// The oracle's relevant classes. `skipped` serves bugs with no known fix, which are local.
    Relevant {
        classes: &'a [String],
        skipped: &'a [TestId],
    },
    All {
        skipped: &'a [TestId],
    },
}

/// What came of a build.
pub struct Built {
    pub status: Status,
    pub log: String,
}

impl Selection<'_> {
    /// Runs the selection in one of our own JVMs.
    pub fn run_in(
        self,
        jvm: &mut Jvm,
        checkout: &Checkout,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let whole = |classes: &[String]| classes.iter().map(|class| Target::class(class)).collect();
        let (targets, skipped): (Vec<Target>, &[TestId]) = match self {
            Self::Methods(target) => (vec![target.clone()], &[]),
            Self::Relevant { classes, skipped } => (whole(classes), skipped),
            Self::All { skipped } => (whole(&checkout.facts.test_classes), skipped),
        };
        jvm.test(&targets, skipped, limit, progress)
    }
}

pub struct Plain {
    checkout: Arc<Checkout>,
    pristine: Mirror,
}

impl Plain {
    pub fn new(checkout: Arc<Checkout>) -> Result<Self> {
        Ok(Self { pristine: Mirror::of(&checkout.pristine())?, checkout })
    }

    /// Builds the patched sources from nothing: no class file or edit of an earlier patch is left.
    pub fn build(&self, patch: &Patch, limit: Duration) -> Result<Built> {
        let (dir, tools) = (self.checkout.plain_dir(), self.checkout.tools());
        self.pristine.restore(&dir)?;
        patch.write_to(&dir)?;
        match &self.checkout.subject.kind {
            Kind::Defects4j(defects4j) => defects4j.compile(tools, &dir, limit),
            Kind::Local(local) => local.compile(tools, &dir, limit),
        }
    }

    /// Puts the buggy version's own build in place, which was made from nothing at checkout.
    pub fn restore_built(&self) -> Result<()> {
        self.checkout.built.restore(&self.checkout.plain_dir())
    }

    /// Tests the latest build. `progress` hears how many tests have run.
    pub fn test(&self, selection: Selection, limit: Duration, progress: &mut dyn FnMut(u32)) -> Result<TestRun> {
        let (dir, tools) = (self.checkout.plain_dir(), self.checkout.tools());
        match &self.checkout.subject.kind {
            Kind::Defects4j(defects4j) => defects4j.test(tools, &dir, selection, limit, progress),
            Kind::Local(_) => {
                let mut jvm = Jvm::start(tools, &dir, &self.checkout.facts.build)?;
                selection.run_in(&mut jvm, &self.checkout, limit, progress)
            }
        }
    }
}
