//! What Maven and Gradle have in common: how they are started, and what their ending means.
//!
//! The survey builds the project's own code, with the user's home and network, so that it can download what it needs.
//! Whatever runs a patch is offline, and confined like any other build.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, anyhow, bail, ensure};

use super::diagnosis;
use crate::config::SubjectSettings;
use crate::jvm::Toolchain;
use crate::process::{self, Finished};
use crate::record::Status;
use crate::subject::build::{Built, InstalledTool, MissingTool, Project, Unbuildable};
use crate::{failure, text};

/// The user's variables that the survey gets.
const INHERITED: [&str; 10] = [
    "MAVEN_OPTS",
    "MAVEN_ARGS",
    "MAVEN_USER_HOME",
    "MVNW_REPOURL",
    "GRADLE_OPTS",
    "GRADLE_USER_HOME",
    "GRADLE_RO_DEP_CACHE",
    "http_proxy",
    "https_proxy",
    "no_proxy",
];

pub struct Names {
    pub title: &'static str,
    pub program: &'static str,
    pub wrapper: &'static str,
    /// Debian's, or where else to get it.
    pub how_to_install: &'static str,
}

pub fn survey_command(names: &Names, settings: &SubjectSettings, tools: &Toolchain, tree: &Path) -> Result<Command> {
    let mut command = if settings.build_command.is_empty() && tree.join(names.wrapper).is_file() {
        let mut shell = tools.bare_command(Path::new("sh"), tree);
        shell.arg(tree.join(names.wrapper));
        shell
    } else {
        let program = settings.build_command.first().map_or(names.program, String::as_str);
        let found = if program.contains('/') { Some(tree.join(program)) } else { process::find_program(program) };
        let Some(found) = found.filter(|found| found.is_file()) else {
            let Names { title, how_to_install, .. } = names;
            bail!(MissingTool(format!(
                "the project builds with {title}, but `{program}` was not found. {how_to_install}, \
                 or name it in subject.build_command, or set build = \"javac\" in [subject]"
            )));
        };
        tools.bare_command(&found, tree)
    };
    command.args(settings.build_command.iter().skip(1));
    command.envs(INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
    command.env("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1 -Duser.language=en -Duser.country=US");
    Ok(command)
}

/// For a build or a test of a patch. Each JVM that the tool starts gets the pinned options.
pub fn offline_command(
    names: &Names,
    settings: &SubjectSettings,
    tools: &Toolchain,
    tree: &Path,
    project: &Project,
    variables: &[(&str, String)],
) -> Result<Command> {
    let tool = installed(project)?;
    let program = tool.home.join("bin").join(names.program);

    let options = tools.java_options(tree).into_iter().chain(settings.jvm_options.iter().cloned());
    let quoted: Vec<String> =
        options.map(|it| if it.contains([' ', '\'']) { format!("\"{it}\"") } else { it }).collect();
    let variables = [variables, &[("JAVA_TOOL_OPTIONS", quoted.join(" "))]].concat();
    let mut needed = vec![tool.home.as_path(), &tool.repository];
    needed.extend(project.layout.libraries().map(Path::new));

    let mut command = tools.command_reading(&needed, &program, tree, &variables);
    command.args(settings.build_command.iter().skip(1));
    Ok(command)
}

pub fn installed(project: &Project) -> Result<&InstalledTool> {
    project.tool.as_ref().ok_or_else(|| anyhow!("the project was not built with a build tool"))
}

/// `log` has javac's errors in javac's own form. A build that fails without any is an error, not an outcome.
pub fn outcome(names: &Names, finished: &Finished, log: String, tools: &Toolchain) -> Result<Built> {
    let status = match finished.code {
        Some(0) => Status::Pass,
        None => Status::Timeout,
        Some(_) if failure::files_with_errors(&log).is_empty() && !log.contains("-Werror specified") => {
            diagnosis::check_jdk(&log, tools)?;
            diagnosis::check_dependencies(&log)?;
            bail!("{} failed, though not at compiling: {}", names.title, complaint(&log));
        }
        Some(_) => Status::Fail,
    };
    Ok(Built { status, log })
}

/// Refuses a survey that did not pass. `has_started` tells whether the tool itself has spoken, and not only a wrapper.
pub fn check_survey(
    names: &Names,
    finished: &Finished,
    log: String,
    has_started: bool,
    tools: &Toolchain,
) -> Result<()> {
    let title = names.title;
    ensure!(finished.code.is_some(), "{title} did not end in time. Check the network, or raise `setup_timeout`");
    if finished.code != Some(0) {
        diagnosis::check_jdk(&log, tools)?;
        ensure!(
            has_started,
            "{title} did not start: {}\nA wrapper needs a network the first time. \
             To use an installed one instead, set build_command = [\"{}\"] in [subject]",
            complaint(&log),
            names.program
        );
    }
    let built = outcome(names, finished, log, tools)?;
    ensure!(built.status == Status::Pass, Unbuildable { log: built.log });
    Ok(())
}

/// The lines in which the tool says what went wrong.
fn complaint(log: &str) -> String {
    let is_start = |line: &&str| {
        line.starts_with("[ERROR]") || line.starts_with("* What went wrong") || line.contains("Exception")
    };
    let from_start: Vec<&str> = log.lines().skip_while(|line| !is_start(line)).take(4).collect();
    let lines = if from_start.is_empty() { Vec::from_iter(log.trim().lines().last()) } else { from_start };
    text::clip(&lines.join("\n"), 800).into_owned()
}
