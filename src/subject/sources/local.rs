//! The bugs of a local Java project, as `[subject.bugs]` lists them.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::listed::{self, content_hash};
use super::local_build::{local_tool, old_builds};
use crate::config::{BugSettings, BuildTool, Catalog, SubjectSettings, UsageError};
use crate::jvm::Toolchain;
use crate::patch::{self, Options, Patch, Tree};
use crate::record::BugId;
use crate::store::paths;
use crate::subject::bug_source::{BugSource, Exported, Oracle};
use crate::subject::build::Build;
use crate::subject::builds::{BrokenTests, ProjectBuild, libraries};
use crate::subject::mirror::Mirror;
use crate::subject::probe::triggers_of;
use crate::subject::roles::{Role, role_of};

pub struct LocalBugs {
    /// Their `build` is settled.
    settings: SubjectSettings,
    /// The experiment folder.
    dir: PathBuf,
    build: ProjectBuild,
}

impl LocalBugs {
    pub fn new(settings: &SubjectSettings, dir: &Path) -> Self {
        let settings =
            SubjectSettings { build: Some(local_tool(settings, &first_root(settings, dir))), ..settings.clone() };
        Self { build: ProjectBuild::new(&settings, BrokenTests::FailTheBuild), settings, dir: dir.to_owned() }
    }

    fn bug(&self, bug: &BugId) -> Result<&BugSettings> {
        listed::bug(&self.settings, bug)
    }

    fn root(&self, bug: &BugId) -> Result<PathBuf> {
        let given = self.bug(bug)?.root.as_ref().or(self.settings.root.as_ref()).cloned().unwrap_or_default();
        let root = self.dir.join(&given).canonicalize().map_err(|error| {
            UsageError(format!("cannot open {}, the root of {bug}: {error}. Set subject.root", given.display()))
        })?;
        let mut folders = self.settings.sources.iter().chain(&self.settings.tests);
        let missing = folders.find(|folder| !root.join(folder).is_dir());
        if let Some(folder) = missing.filter(|_| self.settings.build == Some(BuildTool::Javac)) {
            bail!(UsageError(format!(
                "the project of {bug} has no folder {folder}; fix subject.sources or subject.tests"
            )));
        }
        Ok(root)
    }

    /// The bug's project, without what may lie inside it and tell of a fix: the experiment, the diffs, old classes.
    fn project(&self, bug: &BugId) -> Result<Mirror> {
        let root = self.root(bug)?;
        let dir = self.dir.canonicalize()?;
        let own_files = [paths::SETTINGS, paths::MANIFEST].into_iter().chain(paths::OUTPUT);
        let mut excluded: Vec<PathBuf> = own_files.map(|name| dir.join(name)).collect();

        let diffs = self.settings.bugs.values().flat_map(|bug| bug.inject.iter().chain(&bug.fix));
        excluded.extend(diffs.filter_map(|diff| dir.join(diff).canonicalize().ok()));

        excluded.extend(old_builds(&self.settings, &root));
        excluded.push(dir);
        Mirror::without(&root, &excluded)
    }

    fn read_diff(&self, diff: &Path, tree: &Path) -> Result<Patch> {
        let usage = |why: String| UsageError(format!("cannot use {}: {why}", diff.display()));
        let bytes = patch::read_file(&self.dir.join(diff)).map_err(|error| usage(error.to_string()))?;
        let tree = Tree::open(tree, &[String::new()], &self.settings.encoding)?;
        let reading = patch::apply(&tree, &bytes, Options::default())?;
        Ok(reading.result.map_err(|refusal| usage(refusal.message))?)
    }

    /// Tests that a fix adds or changes belong to the bug's suite, for every patch alike. Returns the rest of the fix.
    fn adopt_tests(&self, fix: Patch, tree: &Path) -> Result<Patch> {
        let (of_tests, changes) =
            fix.changes.into_iter().partition(|change| role_of(&change.path, &self.settings) == Role::Test);
        Patch { changes: of_tests, repairs: Vec::new() }.write_to(tree)?;
        Ok(Patch { changes, repairs: Vec::new() })
    }
}

impl BugSource for LocalBugs {
    fn catalog(&self) -> Result<Catalog> {
        Ok(listed::catalog(&self.settings))
    }

    /// Any byte of the project counts, and its place does not, so that a moved folder keeps its cache.
    fn identity(&self, bug: &BugId) -> Result<String> {
        let own = self.bug(bug)?;
        let mut identity = format!("{:?} {:?} {:?}", self.settings.of_build(), own.triggers, own.relevant);

        let project = self.project(bug)?;
        let outside = libraries(&self.settings, project.source()).into_iter().filter(|entry| entry.starts_with('/'));
        for name in project.files().into_iter().chain(project.links()).chain(outside) {
            write!(identity, " {name} {}", content_hash(&project.source().join(&name)))?;
        }
        for diff in [&own.inject, &own.fix] {
            write!(identity, " {:?}", diff.as_ref().map(|diff| content_hash(&self.dir.join(diff))))?;
        }
        Ok(identity)
    }

    fn export(&self, tools: &Toolchain, bug: &BugId, tree: &Path) -> Result<Exported> {
        let own = self.bug(bug)?;
        self.project(bug)?.restore(tree)?;
        let injected = own.inject.as_ref().map(|diff| self.read_diff(diff, tree)).transpose()?;
        if let Some(patch) = &injected {
            patch.write_to(tree)?;
        }

        let given = own.fix.as_ref().map(|diff| self.read_diff(diff, tree)).transpose()?;
        let whole_fix = given.or(injected.map(|patch| patch.reversed()));
        let fix = whole_fix.map(|fix| self.adopt_tests(fix, tree)).transpose()?;
        let triggers = match &fix {
            Some(fix) if own.triggers.is_empty() => triggers_of(tools, &self.build, tree, fix, &[])?,
            _ => own.triggers.clone(),
        };
        let relevant = listed::relevant(own, &triggers);
        Ok(Exported {
            triggers,
            report_url: None,
            date: None,
            oracle: Oracle { fix, relevant, fix_comments: Vec::new() },
        })
    }

    fn build(&self) -> &dyn Build {
        &self.build
    }

    /// A project that a bug is injected into is the fixed version.
    fn secrets(&self) -> Vec<PathBuf> {
        listed::paths(&self.settings, &self.dir)
    }

    fn jars(&self) -> Vec<PathBuf> {
        let root = first_root(&self.settings, &self.dir);
        libraries(&self.settings, &root).iter().map(|entry| root.join(entry)).collect()
    }
}

/// The project's folder, or else that of the first bug which has its own.
fn first_root(settings: &SubjectSettings, dir: &Path) -> PathBuf {
    let of_bug = settings.bugs.values().find_map(|bug| bug.root.as_ref());
    let root = dir.join(settings.root.as_ref().or(of_bug).cloned().unwrap_or_default());
    // In a sandbox, no path leads through the experiment folder.
    root.canonicalize().unwrap_or(root)
}
