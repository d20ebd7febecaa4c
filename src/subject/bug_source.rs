//! What every source of bugs answers: which tree, which triggers and which fix?

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::build::Build;
use crate::config::Catalog;
use crate::jvm::Toolchain;
use crate::patch::Patch;
use crate::record::{BugId, Day, TestId};

pub trait BugSource: Send + Sync {
    /// This needs no Java.
    fn catalog(&self) -> Result<Catalog>;

    /// Changes with anything that the bug's tree, triggers or fix are made from. It is also the secret under which
    /// the oracle is sealed, so it must take in the fix.
    fn identity(&self, bug: &BugId) -> Result<String>;

    /// Writes the buggy version into `tree`, which does not exist yet.
    fn export(&self, tools: &Toolchain, bug: &BugId, tree: &Path) -> Result<Exported>;

    /// How its projects are built.
    fn build(&self) -> &dyn Build;

    /// Its own jars. A JUnit among them is preferred to the system's.
    fn jars(&self) -> Vec<PathBuf>;

    /// The files and folders of this machine that tell of its fixes.
    fn secrets(&self) -> Vec<PathBuf>;

    /// What its builds and tests must read, besides their tree and the system's files.
    fn needed_paths(&self) -> Vec<PathBuf> {
        self.jars()
    }

    /// Whether a bug's name leads to its fix, so that no path which an agent sees may hold it.
    fn has_telling_names(&self) -> bool {
        false
    }

    /// The only major version of Java that will do, if only one will.
    fn java_major(&self) -> Option<u32> {
        None
    }

    /// The installation that it rests on, if it rests on one.
    fn installation(&self) -> Option<Installation<'_>> {
        None
    }

    /// Refuses a toolchain that it cannot work with. This runs no program.
    fn check_tools(&self, _tools: &Toolchain) -> Result<()> {
        Ok(())
    }

    /// Runs its own program once, to see that it starts.
    fn preflight(&self, _tools: &Toolchain) -> Result<()> {
        Ok(())
    }

    /// What this machine lacks to check the bug out, and how to get it.
    fn missing_for(&self, _bug: &BugId) -> Option<String> {
        None
    }
}

pub struct Installation<'a> {
    pub home: &'a Path,
    pub version: &'a str,
}

/// What a source knows of a bug, beside its tree.
pub struct Exported {
    pub triggers: Vec<TestId>,
    pub report_url: Option<String>,
    /// When the developer fixed it.
    pub date: Option<Day>,
    pub oracle: Oracle,
}

/// What is known only from the developer's fix.
#[derive(Clone, Debug, Default)]
pub struct Oracle {
    pub fix: Option<Patch>,
    /// The test classes of the relevant rung.
    pub relevant: Vec<String>,
    /// The lines of comment that came with the fix, and that the buggy version has nonetheless.
    pub fix_comments: Vec<String>,
}
