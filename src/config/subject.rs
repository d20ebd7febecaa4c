//! `[subject]`: where the bugs come from.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::record::{TestId, words};

words! {
    #[derive(Default)]
    SubjectKind { #[default] Defects4j = "defects4j", Local = "local" }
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
    /// A local project's bugs, by name.
    pub bugs: BTreeMap<String, LocalBug>,
}

impl Default for SubjectSettings {
    fn default() -> Self {
        Self {
            kind: SubjectKind::Defects4j,
            home: None,
            java_home: None,
            root: None,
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

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LocalBug {
    /// `pkg.Class::method` of each test that the bug fails.
    pub triggers: Vec<TestId>,
    /// The test classes of the relevant rung. The default is the triggers' classes.
    pub relevant: Option<Vec<String>>,
    /// This bug's own copy of the project.
    pub root: Option<PathBuf>,
    /// A diff that puts the bug into a sound project. Its reverse is the default `fix`.
    pub inject: Option<PathBuf>,
    /// The developer's fix, as a diff against the buggy version.
    pub fix: Option<PathBuf>,
}
