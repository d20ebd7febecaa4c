//! The build of a user's own project: the one that the settings name, or else the one that its files show.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use super::gradle::Gradle;
use super::javac::{BrokenTests, JavacBuild};
use super::maven::Maven;
use crate::config::{BuildTool, SubjectSettings};
use crate::jvm::{TestRun, Toolchain};
use crate::record::TestId;
use crate::subject::build::{Build, Built, Project, Selection};

const BUILD_FILES: [(&str, BuildTool); 5] = [
    ("pom.xml", BuildTool::Maven),
    ("build.gradle", BuildTool::Gradle),
    ("build.gradle.kts", BuildTool::Gradle),
    ("settings.gradle", BuildTool::Gradle),
    ("settings.gradle.kts", BuildTool::Gradle),
];

pub struct ProjectBuild {
    settings: SubjectSettings,
    broken_tests: BrokenTests,
}

/// What builds the project in `tree`.
pub fn tool_of(settings: &SubjectSettings, tree: &Path) -> BuildTool {
    let shown = BUILD_FILES.iter().find(|(file, _)| !settings.describe_javac() && tree.join(file).is_file());
    settings.build.or(shown.map(|(_, tool)| *tool)).unwrap_or(BuildTool::Javac)
}

impl ProjectBuild {
    pub fn new(settings: &SubjectSettings, broken_tests: BrokenTests) -> Self {
        Self { settings: settings.clone(), broken_tests }
    }

    pub fn broken_tests(&self) -> BrokenTests {
        self.broken_tests
    }

    fn with(&self, tool: BuildTool) -> Box<dyn Build + '_> {
        match tool {
            BuildTool::Javac => Box::new(JavacBuild { settings: &self.settings, broken_tests: self.broken_tests }),
            BuildTool::Maven => Box::new(Maven(&self.settings)),
            BuildTool::Gradle => Box::new(Gradle(&self.settings)),
        }
    }

    fn of(&self, project: &Project) -> Box<dyn Build + '_> {
        self.with(project.tool.as_ref().map_or(BuildTool::Javac, |tool| tool.kind))
    }
}

impl Build for ProjectBuild {
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project> {
        self.with(tool_of(&self.settings, tree)).survey(tools, tree, triggers)
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, project: &Project, limit: Duration) -> Result<Built> {
        self.of(project).compile(tools, tree, project, limit)
    }

    fn test(
        &self,
        tools: &Toolchain,
        tree: &Path,
        project: &Project,
        selection: Selection,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        self.of(project).test(tools, tree, project, selection, limit, progress)
    }
}
