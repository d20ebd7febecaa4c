//! What every build tool answers: which roots, classpath and options; how does the project run its own suite?

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::config::BuildTool;
use crate::jvm::{Jvm, Layout, Recording, Target, TestRun, Toolchain};
use crate::record::{Status, TestId};

pub trait Build: Send + Sync {
    /// Builds the buggy version in `tree`, and describes it. The error is [`Unbuildable`] where it does not compile.
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project>;

    /// Compiles the main sources in `tree`, then the tests.
    fn compile(&self, tools: &Toolchain, tree: &Path, project: &Project, limit: Duration) -> Result<Built>;

    /// Whether `compile` and `test` both compile just the sources that have no class file yet.
    fn is_incremental(&self) -> bool {
        false
    }

    /// Tests what was compiled in `tree`, in a new JVM. `progress` hears how many tests have run.
    fn test(
        &self,
        tools: &Toolchain,
        tree: &Path,
        project: &Project,
        selection: Selection,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun>;
}

/// A project, as its build sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Project {
    pub main_dirs: Vec<String>,
    pub test_dirs: Vec<String>,
    /// In the order in which the suite runs them.
    pub test_classes: Vec<String>,
    pub layout: Layout,
    /// Why the warm runner cannot repeat the build, if it cannot.
    pub warm_obstacle: Option<String>,
    /// The build does not report its calls of javac, so that `layout` is made from what it left.
    pub is_layout_inferred: bool,
    /// How long the build from nothing took.
    pub build_ms: u64,
    /// The sources of tests that do not compile, where the project may do without such.
    pub left_out_tests: Vec<String>,
    /// Only for Maven and Gradle.
    pub tool: Option<InstalledTool>,
}

impl Project {
    /// A jar that its build tool had downloaded, or that tool's own folder, if one has been removed since.
    pub fn lost_file(&self) -> Option<&Path> {
        let home = self.tool.as_ref()?.home.as_path();
        self.layout.libraries().map(Path::new).chain([home]).find(|path| !path.exists())
    }
}

/// A build tool, as the survey found it on this machine.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct InstalledTool {
    pub kind: BuildTool,
    /// It holds `bin`. A wrapper has downloaded it by now.
    pub home: PathBuf,
    /// Where it keeps the libraries that it has downloaded.
    pub repository: PathBuf,
    /// The folders of the project into which its tests report.
    pub report_dirs: Vec<String>,
}

/// What came of a build.
pub struct Built {
    pub status: Status,
    pub log: String,
}

/// The buggy version does not build here.
#[derive(Debug, thiserror::Error)]
#[error("the buggy version does not compile")]
pub struct Unbuildable {
    pub log: String,
}

/// The project's build tool is not on this machine. It holds the message.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct MissingTool(pub String);

/// The settings name no triggers, and none were found.
#[derive(Debug, thiserror::Error)]
#[error("no test fails before the fix and passes after it ({0})")]
pub struct NoTriggers(pub String);

/// A test command had to compile first, and could not.
#[derive(Debug, thiserror::Error)]
#[error("the project's own build failed before any test")]
pub struct NotBuilt;

/// The tests of one run. `skipped` serves bugs with no known fix, whose triggers are left out of the controls.
#[derive(Clone, Copy, Debug)]
pub enum Selection<'a> {
    Methods(&'a Target),
    Relevant {
        classes: &'a [String],
        skipped: &'a [TestId],
    },
    All {
        skipped: &'a [TestId],
    },
    /// Only patchdeck's own JVMs can watch what each class does.
    Watched {
        classes: &'a [String],
        skipped: &'a [TestId],
        recording: Recording,
    },
}

impl Selection<'_> {
    /// Runs the selection in one of patchdeck's own JVMs.
    pub fn run_in(
        self,
        jvm: &mut Jvm,
        project: &Project,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let whole = |classes: &[String]| classes.iter().map(|class| Target::class(class)).collect::<Vec<_>>();
        match self {
            Self::Methods(target) => jvm.test(std::slice::from_ref(target), &[], limit, progress),
            Self::Relevant { classes, skipped } => jvm.test(&whole(classes), skipped, limit, progress),
            Self::All { skipped } => jvm.test(&whole(&project.test_classes), skipped, limit, progress),
            Self::Watched { classes, skipped, recording } => {
                jvm.test_watching(classes, skipped, recording, limit, progress)
            }
        }
    }
}
