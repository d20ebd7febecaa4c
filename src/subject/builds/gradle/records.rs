//! What `init.gradle` writes into the tree.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use crate::config::BuildTool;
use crate::jvm::{Jars, Javac, Module, TestJvm};
use crate::record::TestId;
use crate::store;
use crate::subject::build::InstalledTool;
use crate::subject::builds::cases::{Case, test_id};
use crate::subject::builds::survey::Surveyed;

const FILE: &str = ".patchdeck-gradle.jsonl";

pub struct Records(Vec<Record>);

#[derive(Deserialize)]
#[serde(tag = "record", rename_all = "snake_case")]
enum Record {
    Tool {
        home: PathBuf,
        user_home: PathBuf,
    },
    Module(Box<GradleModule>),
    Started(Test),
    Ended {
        result: String,
        trace: String,
        #[serde(flatten)]
        test: Test,
    },
}

#[derive(Deserialize)]
struct GradleModule {
    build_dir: String,
    jar: String,
    /// The folders that its jar is made of.
    main_outputs: Vec<String>,
    main: Javac,
    test: Javac,
    working_dir: String,
    test_classpath: Vec<String>,
    jvm_options: Vec<String>,
}

#[derive(Deserialize)]
struct Test {
    class: String,
    /// Its own, and then those of its containers.
    names: Vec<String>,
}

impl Records {
    /// Reads them, and removes their file. A line that a kill has cut is passed over.
    pub fn take(tree: &Path) -> Result<Self> {
        let bytes = store::read(&tree.join(FILE))?.unwrap_or_default();
        store::remove(&tree.join(FILE))?;
        Ok(Self(bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect()))
    }

    /// About how many tests have ended so far. Each has two records.
    pub fn count_ended(tree: &Path) -> u32 {
        let bytes = store::read(&tree.join(FILE)).ok().flatten().unwrap_or_default();
        bytes.iter().filter(|byte| **byte == b'\n').count() as u32 / 2
    }

    pub fn survey(self) -> Result<(InstalledTool, Vec<Surveyed>)> {
        let mut tool = None;
        let mut modules = Vec::new();
        for record in self.0 {
            match record {
                Record::Tool { home, user_home } => {
                    let repository = user_home.join("caches/modules-2");
                    tool = Some(InstalledTool { kind: BuildTool::Gradle, home, repository, report_dirs: Vec::new() });
                }
                Record::Module(module) => modules.push(*module),
                Record::Started(_) | Record::Ended { .. } => {}
            }
        }
        let tool = tool.context("the Gradle build has no project with the `java` plugin")?;
        // Before version 9, Gradle brings a launcher of its own.
        let spare_jars = Jars::list(&tool.home.join("lib/plugins"));
        let surveyed = modules.iter().map(|module| module.surveyed(&modules, &spare_jars)).collect();
        Ok((tool, in_build_order(surveyed)))
    }

    /// The cases that have ended, and the last that has only started.
    pub fn cases(self) -> (Vec<Case>, Option<TestId>) {
        let mut cases = Vec::new();
        let mut running = None;
        for record in self.0 {
            match record {
                Record::Started(test) => running = Some(test.id()),
                // Gradle also calls a test skipped whose JVM has ended under it.
                Record::Ended { result, .. } if result == "SKIPPED" => {}
                Record::Ended { result, trace, test } => {
                    running = None;
                    cases.push(Case { test: test.id(), trace: (result == "FAILURE").then_some(trace) });
                }
                Record::Tool { .. } | Record::Module(_) => {}
            }
        }
        (cases, running)
    }
}

impl Test {
    /// A method that fails to give its cases has one made up below it.
    fn id(&self) -> TestId {
        let mut ids = self.names.iter().take(2).map(|name| test_id(&self.class, name));
        ids.find(|id| id.method().is_some()).unwrap_or_else(|| TestId::new(&self.class))
    }
}

impl GradleModule {
    fn surveyed(&self, all: &[Self], spare_jars: &[PathBuf]) -> Surveyed {
        // A jar would hide a patch of the module that it is made of.
        let unpacked = |classpath: &[String]| -> Vec<String> {
            let folders = |entry: &String| all.iter().find(|it| it.jar == *entry).map(|it| it.main_outputs.clone());
            classpath.iter().flat_map(|entry| folders(entry).unwrap_or_else(|| vec![entry.clone()])).collect()
        };
        let with_unpacked_path =
            |option: &String| unpacked(&Vec::from_iter(option.split(':').map(String::from))).join(":");
        let call = |call: &Javac| match call.files.is_empty() {
            true => Javac::default(),
            false => Javac {
                classpath: unpacked(&call.classpath),
                options: call.options.iter().map(with_unpacked_path).collect(),
                ..call.clone()
            },
        };
        let test_jvm = TestJvm {
            working_dir: self.working_dir.clone(),
            classpath: unpacked(&self.test_classpath),
            junit: Vec::new(),
            options: self.jvm_options.iter().filter(|option| !option.contains("jacocoagent")).cloned().collect(),
        };
        let module = Module { main: call(&self.main), test: call(&self.test), test_jvm };
        Surveyed { module, build_dir: self.build_dir.clone(), spare_jars: spare_jars.to_vec() }
    }
}

/// Each after the modules whose classes its main sources are compiled against.
fn in_build_order(mut modules: Vec<Surveyed>) -> Vec<Surveyed> {
    modules.sort_by(|a, b| a.build_dir.cmp(&b.build_dir));
    let mut ordered = Vec::new();
    while !modules.is_empty() {
        let waits =
            |one: &Surveyed| modules.iter().any(|other| one.module.main.classpath.contains(&other.module.main.output));
        let next = modules.iter().position(|module| !waits(module)).unwrap_or_default();
        ordered.push(modules.remove(next));
    }
    ordered
}
