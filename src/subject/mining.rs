//! The commits of a history that may fix a bug, and the trial of each.

use std::path::Path;

use anyhow::Result;

use super::builds::{BrokenTests, ProjectBuild};
use super::git::{Change, Commit, Repository, Version, write_version};
use super::probe::{Finding, RollingBuild, examine};
use super::roles::{Role, role_of};
use crate::config::SubjectSettings;
use crate::jvm::Toolchain;
use crate::record::Day;

pub struct History {
    repository: Repository,
    settings: SubjectSettings,
    build: ProjectBuild,
}

/// It tries one commit at a time, and builds each from the one before.
pub struct Miner<'a> {
    history: &'a History,
    build: RollingBuild<'a>,
    /// What its folder of sources holds.
    version: Version,
}

impl History {
    pub fn open(repo: &Path, settings: &SubjectSettings) -> Result<Self> {
        let build = ProjectBuild::new(settings, BrokenTests::AreLeftOut);
        Ok(Self { repository: Repository::open(repo)?, settings: settings.clone(), build })
    }

    /// The commits that change both a main Java source and a test, the newest first.
    pub fn candidates(&self, since: Option<Day>) -> Result<Vec<Commit>> {
        let is_source = |file: &String| file.ends_with(".java") && role_of(file, &self.settings) == Role::Main;
        let is_test = |file: &String| role_of(file, &self.settings) == Role::Test;
        let mut commits = self.repository.history(since)?;
        commits.retain(|it| !it.parents.is_empty() && it.files.iter().any(is_source) && it.files.iter().any(is_test));
        Ok(commits)
    }

    /// Where older commits are missing, how to get them.
    pub fn advice_to_deepen(&self) -> Option<String> {
        self.repository.is_shallow().then(|| self.repository.advice_to_deepen())
    }

    pub fn miner<'a>(&'a self, tools: &'a Toolchain) -> Result<Miner<'a>> {
        Ok(Miner { history: self, build: RollingBuild::new(tools, &self.build)?, version: Version::new() })
    }
}

impl Miner<'_> {
    /// After an error, it must be given no other commit.
    pub fn examine(&mut self, commit: &Commit) -> Result<Finding> {
        let History { repository, settings, .. } = self.history;
        let Change { buggy, fix, tests } = Change::of_commit(repository, commit, settings)?;
        if tests.is_empty() {
            return Ok(Finding::NoTest);
        }
        let sources = self.build.spare_dir();
        self.build.note_changed(write_version(repository, &sources, &self.version, &buggy)?);
        self.version = buggy;
        examine(&mut self.build, &sources, &fix, &tests)
    }
}
