//! `mvn test-compile` and `mvn test`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use regex::Regex;

use super::debug_log::DebugLog;
use super::reports;
use crate::config::SubjectSettings;
use crate::jvm::{End, Target, TestRun, Toolchain};
use crate::process::{self, Finished, Line};
use crate::record::{Status, TestId};
use crate::subject::build::{Build, Built, NotBuilt, Project, Selection};
use crate::subject::builds::cases;
use crate::subject::builds::survey::Survey;
use crate::subject::builds::tool::{self, Names};

const NAMES: Names = Names {
    title: "Maven",
    program: "mvn",
    wrapper: "mvnw",
    how_to_install: "Install it, as with `sudo apt-get install maven`",
};

/// Plugins that judge style or licences, rewrite sources, measure coverage, or look for a history that is gone.
const SKIPPED_PLUGINS: [&str; 19] = [
    "rat",
    "license",
    "checkstyle",
    "enforcer",
    "pmd",
    "cpd",
    "spotbugs",
    "findbugs",
    "animal.sniffer",
    "forbiddenapis",
    "modernizer",
    "spotless.check",
    "spotless.apply",
    "formatter",
    "fmt",
    "impsort",
    "jacoco",
    "maven.gitcommitid",
    "maven.buildNumber",
];

/// Every module runs, whatever fails, and each failure has its whole trace. The last is Surefire 3's name.
const TEST_OPTIONS: [&str; 4] = [
    "-Dmaven.test.failure.ignore=true",
    "-DtrimStackTrace=false",
    "-DfailIfNoTests=false",
    "-Dsurefire.failIfNoSpecifiedTests=false",
];

const OF_A_DEAD_FORK: [&str; 3] =
    ["The forked VM terminated without", "There was an error in the forked process", "There was a timeout"];

pub struct Maven<'a>(pub &'a SubjectSettings);

impl Maven<'_> {
    fn offline(&self, tools: &Toolchain, tree: &Path, project: &Project) -> Result<Command> {
        let variables = Vec::from_iter(std::env::var("MAVEN_ARGS").map(|value| ("MAVEN_ARGS", value)));
        let mut command = tool::offline_command(&NAMES, self.0, tools, tree, project, &variables)?;
        add_common_options(&mut command);
        command.arg("--offline").arg(format!("-Dmaven.repo.local={}", tool::installed(project)?.repository.display()));
        // The user's settings.xml stays out, with its passwords. Maven would refuse what came from a mirror named there.
        command.arg("-Daether.enhancedLocalRepository.trackingFilename=untracked");
        Ok(command)
    }
}

impl Build for Maven<'_> {
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project> {
        let mut command = tool::survey_command(&NAMES, self.0, tools, tree)?;
        add_common_options(&mut command);
        // Surefire downloads its provider only once it has a class to look at.
        // One thread keeps the lines of each module together.
        command.args(["-X", "--threads=1", "test", "-Dtest=*Test*#patchdeckRunsNoTest"]).args(TEST_OPTIONS);

        let began = Instant::now();
        let mut log = DebugLog::default();
        let on_line = &mut |line: &Line| log.read(line.text());
        let finished = process::run_watching(command, Stdio::null(), tools.setup_timeout(), &mut || (), on_line)?;
        let build_ms = began.elapsed().as_millis() as u64;
        tool::check_survey(&NAMES, &finished, readable(&finished), log.has_started(), tools)?;

        let (tool, modules) = log.finish(tree)?;
        remove_reports(tree, &tool.report_dirs);
        Survey { tools, settings: self.0, tree, tool, modules, build_ms }.into_project(triggers)
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, project: &Project, limit: Duration) -> Result<Built> {
        let mut command = self.offline(tools, tree, project)?;
        command.arg("test-compile");
        let finished = process::run(command, limit)?;
        tool::outcome(&NAMES, &finished, readable(&finished), tools)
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
        let report_dirs = &tool::installed(project)?.report_dirs;
        remove_reports(tree, report_dirs);
        let mut command = self.offline(tools, tree, project)?;
        command.arg("test").args(TEST_OPTIONS).args(test_filter(selection)?);

        let mut console = Console::default();
        let on_line = &mut |line: &Line| console.read(line.text(), progress);
        let finished = process::run_watching(command, Stdio::null(), limit, &mut || (), on_line)?;
        let end = match finished.code {
            None => End::TimedOut,
            Some(_) if console.has_fork_died => End::Exited,
            Some(_) if tool::outcome(&NAMES, &finished, readable(&finished), tools)?.status == Status::Fail => {
                bail!(NotBuilt)
            }
            Some(_) => End::Finished,
        };
        let cases = reports::read(tree, report_dirs, end)?;
        Ok(cases::test_run(cases, console.running, end, selection, finished))
    }
}

fn add_common_options(command: &mut Command) {
    command.args(["--batch-mode", "-Dstyle.color=never"]);
    command.args(SKIPPED_PLUGINS.map(|plugin| format!("-D{plugin}.skip=true")));
}

/// Surefire leaves those of earlier runs.
fn remove_reports(tree: &Path, dirs: &[String]) {
    for dir in dirs {
        let _ = fs::remove_dir_all(tree.join(dir));
    }
}

fn test_filter(selection: Selection) -> Result<Option<String>> {
    let patterns = match selection {
        Selection::All { .. } => return Ok(None),
        Selection::Methods(target) => vec![pattern_of(target)],
        Selection::Relevant { classes, .. } => classes.to_vec(),
        Selection::Watched { .. } => bail!("Maven cannot watch its test classes"),
    };
    Ok(Some(format!("-Dtest={}", patterns.join(","))))
}

/// JUnit 4 has the parameters in a method's name.
fn pattern_of(target: &Target) -> String {
    let methods: Vec<String> = target.methods.iter().map(|method| format!("{method}+{method}[*]")).collect();
    if methods.is_empty() { target.class.clone() } else { format!("{}#{}", target.class, methods.join("+")) }
}

/// The log without its debugging, and with javac's errors as javac spells them.
fn readable(finished: &Finished) -> String {
    static ERROR: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\[ERROR\] (/.*\.java):\[(\d+),\d+\] (?:error: )?").unwrap());
    let lines = finished.stdout.lines().chain(finished.stderr.lines());
    // Maven's summary has each error once more.
    let lines = lines.take_while(|line| {
        !line.starts_with("[ERROR] Failed to execute goal") || !line.contains("Compilation failure")
    });
    let own = lines.filter(|line| !line.starts_with("[DEBUG]"));
    own.map(|line| {
        ERROR.replace(line, "$1:$2: error: ").replace("[ERROR] warnings found", "error: warnings found") + "\n"
    })
    .collect()
}

/// What Surefire prints as it goes. Its reports come only as each class ends.
#[derive(Default)]
struct Console {
    running: Option<TestId>,
    ended: u32,
    has_fork_died: bool,
}

impl Console {
    fn read(&mut self, line: &str, progress: &mut dyn FnMut(u32)) {
        if let Some(class) = line.trim_start_matches("[INFO] ").strip_prefix("Running ") {
            self.running = Some(TestId::new(class.trim()));
        }
        if let Some((_, counts)) = line.split_once("Tests run: ").filter(|_| line.contains("Time elapsed")) {
            self.ended += counts.split(',').next().and_then(|count| count.parse::<u32>().ok()).unwrap_or(0);
            progress(self.ended);
        }
        self.has_fork_died |= line.starts_with("[ERROR]") && OF_A_DEAD_FORK.iter().any(|sign| line.contains(sign));
    }
}
