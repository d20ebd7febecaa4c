//! `gradle testClasses` and `gradle test`.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::records::Records;
use crate::config::SubjectSettings;
use crate::jvm::{End, TestRun, Toolchain};
use crate::process::{self, Finished};
use crate::record::{Status, TestId};
use crate::subject::build::{Build, Built, NotBuilt, Project, Selection};
use crate::subject::builds::cases;
use crate::subject::builds::survey::Survey;
use crate::subject::builds::tool::{self, Names};
use crate::{store, text};

const NAMES: Names =
    Names { title: "Gradle", program: "gradle", wrapper: "gradlew", how_to_install: "Install it from gradle.org" };

const INIT_SCRIPT: &str = include_str!("init.gradle");
/// In the tree, where the script looks for it: the tests to run, a pattern to a line.
const WANTED_TESTS: &str = ".patchdeck-gradle.tests";

/// No daemon stays, and nothing comes from an earlier build.
const OPTIONS: [&str; 5] = [
    "--no-daemon",
    "--no-build-cache",
    "--console=plain",
    "-Dorg.gradle.configuration-cache=false",
    "-Dorg.gradle.parallel=false",
];

/// What Gradle says of a test JVM that has ended too soon.
const OF_AN_EXIT: [&str; 2] = ["finished with non-zero exit value", "Test process encountered an unexpected problem"];

pub struct Gradle<'a>(pub &'a SubjectSettings);

impl Gradle<'_> {
    /// Gradle's home is the tree's own. It only reads what the survey has downloaded into the user's.
    fn offline(&self, tools: &Toolchain, tree: &Path, project: &Project) -> Result<Command> {
        let downloads = &tool::installed(project)?.repository;
        let caches = downloads.parent().filter(|_| downloads.exists());
        let variables = Vec::from_iter(caches.map(|dir| ("GRADLE_RO_DEP_CACHE", dir.display().to_string())));
        let mut command = tool::offline_command(&NAMES, self.0, tools, tree, project, &variables)?;
        add_common_options(&mut command, tools)?;
        command.arg("--offline");
        Ok(command)
    }
}

impl Build for Gradle<'_> {
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project> {
        let mut command = tool::survey_command(&NAMES, self.0, tools, tree)?;
        add_common_options(&mut command, tools)?;
        command.arg("patchdeckSurvey");

        let began = Instant::now();
        let finished = process::run(command, tools.setup_timeout())?;
        let build_ms = began.elapsed().as_millis() as u64;
        let log = readable(&finished);
        let has_started = log.contains("BUILD FAILED") || log.contains("FAILURE: ");
        tool::check_survey(&NAMES, &finished, log, has_started, tools)?;

        let (tool, modules) = Records::take(tree)?.survey()?;
        // It is of this folder, and would only slow each copy down.
        let _ = fs::remove_dir_all(tree.join(".gradle"));
        Survey { tools, settings: self.0, tree, tool, modules, build_ms }.into_project(triggers)
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, project: &Project, limit: Duration) -> Result<Built> {
        let mut command = self.offline(tools, tree, project)?;
        command.arg("testClasses");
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
        fs::write(tree.join(WANTED_TESTS), patterns(selection)?.join("\n"))?;
        let mut command = self.offline(tools, tree, project)?;
        command.args(["--continue", "test"]);
        let on_tick = &mut || progress(Records::count_ended(tree));
        let finished = process::run_watching(command, Stdio::null(), limit, on_tick, &mut |_| ())?;

        let log = readable(&finished);
        let (cases, running) = Records::take(tree)?.cases();
        let end = match finished.code {
            None => End::TimedOut,
            Some(_) if OF_AN_EXIT.iter().any(|sign| log.contains(sign)) => End::Exited,
            Some(_) if tool::outcome(&NAMES, &finished, log, tools)?.status == Status::Fail => bail!(NotBuilt),
            Some(_) => End::Finished,
        };
        Ok(cases::test_run(cases, running, end, selection, finished))
    }
}

fn add_common_options(command: &mut Command, tools: &Toolchain) -> Result<()> {
    let script = tools.classes()?.join(format!("init-{:.16}.gradle", text::sha256(INIT_SCRIPT)));
    if !script.exists() {
        store::replace(&script, INIT_SCRIPT.as_bytes())?;
    }
    command.args(OPTIONS).arg("--init-script").arg(script);
    Ok(())
}

/// None for the whole suite.
fn patterns(selection: Selection) -> Result<Vec<String>> {
    Ok(match selection {
        Selection::All { .. } => Vec::new(),
        Selection::Relevant { classes, .. } => classes.to_vec(),
        Selection::Methods(target) if target.methods.is_empty() => vec![target.class.clone()],
        Selection::Methods(target) => {
            target.methods.iter().map(|method| format!("{}.{method}", target.class)).collect()
        }
        Selection::Watched { .. } => bail!("Gradle cannot watch its test classes"),
    })
}

/// Gradle repeats javac's errors below its verdict, indented, where they are not read as such.
fn readable(finished: &Finished) -> String {
    format!("{}{}", finished.stdout, finished.stderr)
}
