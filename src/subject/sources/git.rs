//! The bugs in a git repository: each is a commit that fixes it, or a commit and two diffs.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::listed::{self, content_hash};
use crate::config::{BugSettings, Catalog, SubjectSettings, UsageError};
use crate::jvm::Toolchain;
use crate::record::{BugId, Day};
use crate::subject::bug_source::{BugSource, Exported, Oracle};
use crate::subject::build::Build;
use crate::subject::builds::{BrokenTests, ProjectBuild, libraries};
use crate::subject::git::{Change, Commit, Repository, Version, write_version};
use crate::subject::probe::triggers_of;

pub struct GitBugs {
    settings: SubjectSettings,
    /// The experiment folder.
    dir: PathBuf,
    build: ProjectBuild,
}

impl GitBugs {
    pub fn new(settings: &SubjectSettings, dir: &Path) -> Self {
        Self {
            settings: settings.clone(),
            dir: dir.to_owned(),
            build: ProjectBuild::new(settings, BrokenTests::AreLeftOut),
        }
    }

    fn repository(&self, own: &BugSettings) -> Result<Repository> {
        let given = own.repo.as_ref().or(self.settings.repo.as_ref()).context("the settings have no subject.repo")?;
        Repository::open(&self.dir.join(given))
    }

    /// The change that fixes the bug, and its day if a commit tells that.
    fn change(&self, own: &BugSettings, repository: &Repository) -> Result<(Change, Option<Day>)> {
        let commit = named_commit(own, repository)?;
        let Some(fix) = &own.fix else {
            return Ok((Change::of_commit(repository, &commit, &self.settings)?, commit.date));
        };
        let apply = |revision: String, diff: &PathBuf| repository.apply(&revision, &self.dir.join(diff));
        let with_tests = own.test_patch.iter().try_fold(commit.hash.clone(), apply)?;
        let fixed = apply(with_tests.clone(), fix)?;

        let base = repository.version(&commit.hash)?;
        let tests = Change::between(repository, base, &fixed, &self.settings)?.tests;
        let change = Change::between(repository, repository.version(&with_tests)?, &fixed, &self.settings)?;
        Ok((Change { tests, ..change }, None))
    }

    fn outside_jars(&self) -> impl Iterator<Item = PathBuf> {
        libraries(&self.settings, Path::new("/nowhere")).into_iter().map(PathBuf::from).filter(|jar| jar.is_absolute())
    }
}

impl BugSource for GitBugs {
    fn catalog(&self) -> Result<Catalog> {
        Ok(listed::catalog(&self.settings))
    }

    fn identity(&self, bug: &BugId) -> Result<String> {
        let own = listed::bug(&self.settings, bug)?;
        let commit = named_commit(own, &self.repository(own)?)?.hash;
        let diffs = own.test_patch.iter().chain(&own.fix).map(|diff| self.dir.join(diff));
        let hashes: Vec<String> = diffs.chain(self.outside_jars()).map(|file| content_hash(&file)).collect();
        Ok(format!("{commit} {:?} {:?} {:?} {hashes:?}", self.settings.of_build(), own.triggers, own.relevant))
    }

    fn export(&self, tools: &Toolchain, bug: &BugId, tree: &Path) -> Result<Exported> {
        let own = listed::bug(&self.settings, bug)?;
        let repository = self.repository(own)?;
        let (Change { buggy, fix, tests }, date) = self.change(own, &repository)?;
        let advice = "Check its commit, and subject.sources and subject.tests";
        ensure!(!fix.is_empty(), UsageError(format!("the fix of {bug} changes no main source. {advice}")));
        write_version(&repository, tree, &Version::new(), &buggy)?;

        let found = || triggers_of(tools, &self.build, tree, &fix, &tests);
        let triggers = if own.triggers.is_empty() { found()? } else { own.triggers.clone() };
        let relevant = listed::relevant(own, &triggers);
        Ok(Exported {
            triggers,
            report_url: None,
            date,
            oracle: Oracle { fix: Some(fix), relevant, fix_comments: Vec::new() },
        })
    }

    fn build(&self) -> &dyn Build {
        &self.build
    }

    fn jars(&self) -> Vec<PathBuf> {
        self.outside_jars().collect()
    }

    /// A work tree may keep its history elsewhere.
    fn secrets(&self) -> Vec<PathBuf> {
        let mut paths = listed::paths(&self.settings, &self.dir);
        let histories = paths.iter().filter(|path| path.is_dir()).filter_map(|path| Repository::open(path).ok());
        paths.extend(Vec::from_iter(histories.map(|repository| repository.git_dir)));
        paths
    }

    /// A name may hold the hash of its fix, or the number of its pull request.
    fn has_telling_names(&self) -> bool {
        true
    }

    fn missing_for(&self, bug: &BugId) -> Option<String> {
        let own = listed::bug(&self.settings, bug).ok()?;
        let found = self.repository(own).and_then(|repository| named_commit(own, &repository));
        found.err().map(|error| format!("{bug}: {error:#}"))
    }
}

fn named_commit(own: &BugSettings, repository: &Repository) -> Result<Commit> {
    repository.commit(own.fix_commit.as_ref().or(own.base_commit.as_ref()).context("the bug names no commit")?)
}
