//! `[subject]`: where the bugs come from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{Day, TestId, words};

words! {
    #[derive(Default)]
    SubjectKind { #[default] Defects4j = "defects4j", Local = "local", Git = "git" }
}

words! {
    /// What builds a project of the user's own.
    BuildTool { Javac = "javac", Maven = "maven", Gradle = "gradle" }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SubjectSettings {
    pub kind: SubjectKind,
    /// Where Defects4J is installed. The default is the `defects4j` on PATH.
    pub home: Option<PathBuf>,
    pub java_home: Option<PathBuf>,
    /// A local project's folder. The folders below and `classpath` start there.
    pub root: Option<PathBuf>,
    /// The git repository of a git subject. It is only read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<PathBuf>,
    /// The default is found from the project's files.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub build: Option<BuildTool>,
    /// Maven's or Gradle's program, and options for it. The default is the project's wrapper, or the one on PATH.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub build_command: Vec<String>,
    pub sources: Vec<String>,
    pub tests: Vec<String>,
    /// Folders whose files the main classes find on the classpath. One that is missing is passed over.
    pub resources: Vec<String>,
    /// Likewise for the tests.
    pub test_resources: Vec<String>,
    pub classpath: Vec<PathBuf>,
    /// More options for the JVMs that run a local project's tests. They come after `-ea`, so `-da` undoes that.
    pub jvm_options: Vec<String>,
    /// javac's `-source` and `-target`.
    pub source_level: Option<String>,
    pub encoding: String,
    /// The bugs of a local or a git subject, by name.
    pub bugs: BTreeMap<String, BugSettings>,
}

impl Default for SubjectSettings {
    fn default() -> Self {
        Self {
            kind: SubjectKind::Defects4j,
            home: None,
            java_home: None,
            root: None,
            repo: None,
            build: None,
            build_command: Vec::new(),
            sources: vec!["src/main/java".into()],
            tests: vec!["src/test/java".into()],
            resources: vec!["src/main/resources".into()],
            test_resources: vec!["src/test/resources".into()],
            classpath: Vec::new(),
            jvm_options: Vec::new(),
            source_level: None,
            encoding: "UTF-8".into(),
            bugs: BTreeMap::new(),
        }
    }
}

impl SubjectSettings {
    /// Whether they tell javac what Maven or Gradle would.
    pub fn describe_javac(&self) -> bool {
        !self.classpath.is_empty() || self.source_level.is_some()
    }

    /// All that bears on how a project is built, and nothing of where it lies.
    pub fn of_build(&self) -> Self {
        Self { root: None, repo: None, java_home: None, bugs: BTreeMap::new(), ..self.clone() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct BugSettings {
    /// `pkg.Class::method` of each test that the bug fails. The default is those that fail before the fix and pass after.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<TestId>,
    /// The test classes of the relevant rung. The default is the triggers' classes.
    pub relevant: Option<Vec<String>>,
    /// This bug's own copy of the project.
    pub root: Option<PathBuf>,
    /// A diff that puts the bug into a sound project. Its reverse is the default `fix`.
    pub inject: Option<PathBuf>,
    /// The developer's fix, as a diff against the buggy version.
    pub fix: Option<PathBuf>,
    /// The commit that fixes it, and that brings its tests.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix_commit: Option<String>,
    /// In place of `fix_commit`: the commit to which `test_patch` and `fix` apply.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_commit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test_patch: Option<PathBuf>,
    /// This bug's own repository.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo: Option<PathBuf>,
    /// When it was fixed. The default is the day of `fix_commit`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Day>,
}

impl BugSettings {
    /// Each file or folder that it names.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.root, &self.repo, &self.inject, &self.fix, &self.test_patch].into_iter().flatten()
    }
}
