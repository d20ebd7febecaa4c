//! What Maven and Gradle have in common: how they are started, and how their answers become a project.
//!
//! The survey builds the project's own code, with the user's home and network, so that it can download what it needs.
//! Whatever runs a patch is offline, and confined like any other build.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow, bail, ensure};

use super::diagnosis;
use super::test_classes::{TestClass, test_classes_in};
use crate::config::{BuildTool, SubjectSettings};
use crate::jvm::{Layout, Module, TREE, Toolchain};
use crate::process::{self, Finished};
use crate::record::{Status, TestId};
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

/// These are patchdeck's to set, in the JVMs that it starts itself.
const PINNED_OPTIONS: [&str; 6] =
    ["-Duser.language", "-Duser.country", "-Duser.variant", "-Duser.dir", "-Djava.io.tmpdir", "-Dfile.encoding"];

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
    ensure!(program.exists(), "{} is gone. Run `patchdeck clean`, so that it is looked for again", program.display());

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

/// A module as its tool describes it, with absolute paths.
pub struct Surveyed {
    pub module: Module,
    /// Sources below it are generated.
    pub build_dir: String,
    /// Jars with which the tool completes JUnit 5.
    pub spare_jars: Vec<PathBuf>,
}

pub struct Survey<'a> {
    pub tools: &'a Toolchain,
    pub settings: &'a SubjectSettings,
    pub tree: &'a Path,
    pub tool: InstalledTool,
    /// Each after those that it depends on.
    pub modules: Vec<Surveyed>,
    pub build_ms: u64,
}

impl Survey<'_> {
    pub fn into_project(self, triggers: &[TestId]) -> Result<Project> {
        let modules: Vec<Module> = self.modules.iter().map(|surveyed| self.portable(surveyed)).collect();
        let mut layout = Layout { modules, tested: 0, programs: Vec::new() };
        let kind = self.tool.kind;
        ensure!(layout.main_calls().next().is_some(), "the {kind} build compiles no Java source with javac");

        let classes = layout.modules.iter().map(|module| test_classes_in(self.tree, &module.test));
        let mut classes = classes.collect::<Result<Vec<_>>>()?;
        let module_of = |test: &TestId| classes.iter().position(|of| of.iter().any(|it| it.name == test.outer_class()));
        let of_triggers: Vec<usize> = triggers.iter().filter_map(module_of).collect();
        layout.tested = of_triggers.first().copied().unwrap_or_default();
        let may_be_tested = if triggers.is_empty() { &classes[..] } else { &classes[layout.tested..=layout.tested] };
        let uses_testng = may_be_tested.iter().flatten().any(|class| class.imports("org.testng."));
        let classes = classes.swap_remove(layout.tested);

        let warm_obstacle = if of_triggers.iter().any(|at| *at != layout.tested) {
            Some("the triggers lie in several modules".to_owned())
        } else {
            uses_testng.then(|| "the tests use TestNG".to_owned())
        };
        let is_run = |class: &TestClass| class.has_tests() && (kind != BuildTool::Maven || class.is_run_by_maven());
        Ok(Project {
            main_dirs: layout.main_calls().flat_map(|call| call.roots.clone()).collect(),
            test_dirs: layout.test_calls().flat_map(|call| call.roots.clone()).collect(),
            test_classes: classes.into_iter().filter(is_run).map(|class| class.name).collect(),
            layout,
            warm_obstacle,
            is_layout_inferred: false,
            build_ms: self.build_ms,
            left_out_tests: Vec::new(),
            tool: Some(self.tool),
        })
    }

    /// The module as any copy of the tree has it.
    fn portable(&self, surveyed: &Surveyed) -> Module {
        let mut module = surveyed.module.clone();
        let jvm = &mut module.test_jvm;
        let classpath = Vec::from_iter(jvm.classpath.iter().map(Into::into));
        let junit = self.tools.jars.junit_of(&classpath, &surveyed.spare_jars);
        jvm.junit = junit.iter().map(|jar| jar.display().to_string()).collect();
        jvm.options.retain(|option| !PINNED_OPTIONS.iter().any(|pinned| option.starts_with(pinned)));
        jvm.options.extend(self.settings.jvm_options.iter().cloned());

        let inside = |path: &mut String| *path = relative(path, self.tree);
        let in_any_tree = |option: &mut String| *option = option.replace(&*self.tree.to_string_lossy(), TREE);
        jvm.classpath.iter_mut().chain(&mut jvm.junit).chain([&mut jvm.working_dir]).for_each(inside);
        jvm.options.iter_mut().for_each(in_any_tree);
        for call in [&mut module.main, &mut module.test] {
            call.roots.retain(|root| {
                Path::new(root).starts_with(self.tree) && !Path::new(root).starts_with(&surveyed.build_dir)
            });
            call.files.retain(|file| !file.ends_with("module-info.java"));
            if !call.output.is_empty() && !call.classpath.contains(&call.output) {
                call.classpath.insert(0, call.output.clone());
            }
            let paths = call.classpath.iter_mut().chain(&mut call.roots).chain(&mut call.files);
            paths.chain([&mut call.output]).for_each(inside);
            call.options.retain(|option| !option.starts_with("-J"));
            call.options.iter_mut().for_each(in_any_tree);
        }
        module
    }
}

pub fn relative(path: &str, tree: &Path) -> String {
    Path::new(path).strip_prefix(tree).map_or_else(|_| path.to_owned(), |inside| inside.display().to_string())
}
