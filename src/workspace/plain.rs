//! The `plain` runner: the project's own commands, and a new JVM for everything.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::runner::{JvmNeed, Runner};
use super::stale::Stale;
use crate::jvm::{Died, End, TestRun};
use crate::patch::Patch;
use crate::record::Status;
use crate::subject::{Built, Checkout, Mirror, Selection};

pub struct Plain {
    checkout: Arc<Checkout>,
    tree: PathBuf,
    /// The tree as the latest build left it. Without one, the buggy version's own build is tested.
    snapshot: Option<Mirror>,
    is_dirty: bool,
}

impl Plain {
    pub fn new(checkout: Arc<Checkout>, tree: PathBuf) -> Self {
        Self { checkout, tree, snapshot: None, is_dirty: false }
    }

    /// Has the next tests run on the build that was made at checkout.
    pub fn use_buggy_build(&mut self) {
        self.snapshot = None;
    }

    /// Where there is little to compile, and the test command does that itself, no build need go before it.
    /// Returns whether that is so, and the tests can run.
    pub fn leave_build_to_tests(&mut self, patch: &Patch) -> Result<bool> {
        if Stale::by(patch, &self.checkout) != Stale::OwnClasses {
            return Ok(false);
        }
        self.lay_out(patch, Stale::OwnClasses)?;
        self.snapshot = Some(self.checkout.built.snapshot(&self.tree)?);
        Ok(true)
    }

    /// The buggy version's build, until the next build or test.
    pub fn lend_tree(&mut self) -> Result<&Path> {
        self.is_dirty = true;
        self.checkout.built.restore(&self.tree)?;
        Ok(&self.tree)
    }

    /// Makes the tree the patched version, with as much of the buggy version's build as still holds.
    fn lay_out(&mut self, patch: &Patch, stale: Stale) -> Result<()> {
        self.is_dirty = true;
        if stale == Stale::WholeBuild {
            self.checkout.pristine.restore(&self.tree)?;
        } else {
            self.checkout.built.restore(&self.tree)?;
            stale.remove(&self.tree, patch, &self.checkout)?;
        }
        patch.write_to(&self.tree)
    }
}

impl Runner for Plain {
    fn tree(&self) -> &Path {
        &self.tree
    }

    fn build(&mut self, patch: &Patch, limit: Duration) -> Result<Built> {
        self.lay_out(patch, Stale::by(patch, &self.checkout))?;
        let checkout = &self.checkout;
        let built = checkout.subject.build().compile(checkout.tools(), &self.tree, &checkout.facts.project, limit)?;
        if built.status == Status::Pass {
            self.snapshot = Some(checkout.built.snapshot(&self.tree)?);
        }
        Ok(built)
    }

    fn test(
        &mut self,
        selection: Selection,
        _need: JvmNeed,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let checkout = &self.checkout;
        self.is_dirty = true;
        self.snapshot.as_ref().unwrap_or(&checkout.built).restore(&self.tree)?;
        let project = &checkout.facts.project;
        match checkout.subject.build().test(checkout.tools(), &self.tree, project, selection, limit, progress) {
            // `Runtime.halt`, or a kill from outside. Like any exit, it counts only if it recurs.
            Err(error) if error.is::<Died>() => {
                Ok(TestRun { end: End::Exited, log: error.to_string(), ..TestRun::default() })
            }
            other => other,
        }
    }

    fn tidy(&mut self) {
        self.snapshot = None;
        if std::mem::take(&mut self.is_dirty) {
            // Should this fail, so will the next build, which says why.
            let _ = self.checkout.built.restore(&self.tree);
        }
    }
}
