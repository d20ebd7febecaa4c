//! A project that needs no build tool: source folders, resource folders and a classpath, from the settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::diagnosis;
use super::test_classes::{TestClass, test_classes_in};
use crate::config::{SubjectSettings, UsageError};
use crate::jvm::{Jars, Javac, Jvm, Layout, Module, TestJvm, TestRun, Toolchain};
use crate::record::{Status, TestId};
use crate::subject::build::{Build, Built, Project, Selection, Unbuildable};
use crate::subject::mirror::Mirror;
use crate::subject::roles::{is_in, normal};
use crate::{failure, process, text};

const MAIN_OUTPUT: &str = ".patchdeck-build/classes";
const TEST_OUTPUT: &str = ".patchdeck-build/test-classes";

/// What becomes of test sources that do not compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BrokenTests {
    FailTheBuild,
    /// For a history: no one classpath serves all the tests that a project has ever had.
    AreLeftOut,
}

pub struct JavacBuild<'a> {
    pub settings: &'a SubjectSettings,
    pub broken_tests: BrokenTests,
}

/// The settings' classpath, with each `folder/*` spelled out.
pub fn libraries(settings: &SubjectSettings, root: &Path) -> Vec<String> {
    let expand = |entry: &PathBuf| match entry.parent().filter(|_| entry.ends_with("*")) {
        Some(folder) => {
            Jars::list(&root.join(folder)).iter().filter_map(|jar| Some(folder.join(jar.file_name()?))).collect()
        }
        None => vec![entry.clone()],
    };
    spelled(&Vec::from_iter(settings.classpath.iter().flat_map(expand)))
}

/// The sources that a failed compilation blames, if they are all tests.
pub fn tests_to_leave_out(log: &str, tree: &Path, test_dirs: &[String]) -> Option<Vec<String>> {
    let files = failure::files_with_errors(&log.replace(&format!("{}/", tree.display()), ""));
    (!files.is_empty() && files.iter().all(|file| is_in(file, test_dirs))).then_some(files)
}

impl JavacBuild<'_> {
    /// The main sources in `tree`, and those of the tests.
    fn sources(&self, tree: &Path) -> Result<(Vec<String>, Vec<String>)> {
        let settings = self.settings;
        let mut sources = Mirror::of(tree)?.files();
        sources.retain(|file| file.ends_with(".java") && !file.ends_with("module-info.java"));
        sources.retain(|file| is_in(file, &settings.sources) || is_in(file, &settings.tests));
        Ok(sources.into_iter().partition(|file| !is_in(file, &settings.tests)))
    }

    fn module(&self, tools: &Toolchain, tree: &Path) -> Result<Module> {
        let settings = self.settings;
        let libraries = libraries(settings, tree);
        if let Some(missing) = libraries.iter().find(|entry| !tree.join(entry).exists()) {
            bail!(UsageError(format!(
                "subject.classpath names {missing}, which is neither inside the project nor an absolute path that exists"
            )));
        }
        let (main_files, test_files) = self.sources(tree)?;
        if main_files.is_empty() {
            let folders = settings.sources.join(", ");
            bail!(UsageError(format!(
                "the project has no Java source in {folders}. Set subject.sources, or subject.build"
            )));
        }

        let main_output = [MAIN_OUTPUT.to_owned()];
        let test_output = [TEST_OUTPUT.to_owned()];
        let main = self.call(MAIN_OUTPUT, &settings.sources, [&main_output[..], &libraries].concat(), main_files);
        let mut test = self.call(TEST_OUTPUT, &settings.tests, Vec::new(), test_files);
        let own_junit = junit_for(tools, tree, &libraries, &test_classes_in(tree, &test)?)?;
        let junit = [own_junit.clone(), spelled(&tools.jars.junit)].concat();
        test.classpath = [&test_output[..], &main_output, &libraries, &junit].concat();

        // In Maven's order. The source folders serve the resources that lie among the sources.
        let classpath = [
            &test_output[..],
            &settings.test_resources,
            &main_output,
            &settings.resources,
            &libraries,
            &junit,
            &settings.tests,
            &settings.sources,
        ];
        let options = [&["-ea".to_owned()], &settings.jvm_options[..]].concat();
        let test_jvm = TestJvm { working_dir: String::new(), classpath: classpath.concat(), junit: own_junit, options };
        Ok(Module { main, test, test_jvm })
    }

    fn call(&self, output: &str, roots: &[String], classpath: Vec<String>, files: Vec<String>) -> Javac {
        let mut options = vec!["-g", "-nowarn", "-Xlint:none", "-encoding", &self.settings.encoding];
        if self.broken_tests == BrokenTests::AreLeftOut && output == TEST_OUTPUT {
            // So that one call names all the sources that must go.
            options.extend(["-Xmaxerrs", "10000"]);
        }
        if let Some(level) = &self.settings.source_level {
            options.extend(["-source", level, "-target", level]);
        }
        let options = options.into_iter().map(String::from).collect();
        Javac { output: output.into(), options, classpath, roots: roots.iter().map(|it| normal(it)).collect(), files }
    }

    /// Compiles the module. Returns the tests that it had to leave out, which the module then lacks.
    fn build_first(&self, tools: &Toolchain, tree: &Path, module: &mut Module) -> Result<Vec<String>> {
        let mut left_out = Vec::new();
        let mut built = run_javac(tools, tree, &[&module.main, &module.test], tools.setup_timeout())?;
        while built.status != Status::Pass {
            diagnosis::check_jdk(&built.log, tools)?;
            let broken = tests_to_leave_out(&built.log, tree, &module.test.roots);
            let Some(broken) = broken.filter(|_| self.broken_tests == BrokenTests::AreLeftOut) else {
                bail!(Unbuildable { log: built.log });
            };
            module.test.files.retain(|file| !broken.contains(file));
            left_out.extend(broken);
            Mirror::empty().restore(&tree.join(TEST_OUTPUT))?;
            built = run_javac(tools, tree, &[&module.test], tools.setup_timeout())?;
        }
        left_out.sort();
        Ok(left_out)
    }
}

impl Build for JavacBuild<'_> {
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project> {
        let mut module = self.module(tools, tree)?;
        let began = Instant::now();
        let left_out_tests = self.build_first(tools, tree, &mut module)?;
        let build_ms = began.elapsed().as_millis() as u64;

        // The classes that Maven would run, and those of the triggers.
        let named = test_classes_in(tree, &module.test)?.into_iter().filter(TestClass::is_run_by_maven);
        let has_platform = Jars::has_launcher(&Vec::from_iter(module.test_jvm.junit.iter().map(|it| tree.join(it))));
        let of_triggers = triggers.iter().map(|test| if has_platform { test.outer_class() } else { test.class() });
        let mut test_classes: Vec<String> =
            named.map(|class| class.name).chain(of_triggers.map(String::from)).collect();
        test_classes.sort();
        test_classes.dedup();
        Ok(Project {
            main_dirs: module.main.roots.clone(),
            test_dirs: module.test.roots.clone(),
            test_classes,
            layout: Layout::of_one(module),
            warm_obstacle: None,
            is_layout_inferred: false,
            build_ms,
            left_out_tests,
            tool: None,
        })
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, project: &Project, limit: Duration) -> Result<Built> {
        let Module { main, test, .. } = project.layout.tested_module();
        let (files, _) = self.sources(tree)?;
        run_javac(tools, tree, &[&Javac { files, ..main.clone() }, test], limit)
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
        let mut jvm = Jvm::start(tools, tree, &project.layout)?;
        selection.run_in(&mut jvm, project, limit, progress)
    }
}

/// The project's own JUnit, and the system's JUnit 5 where the tests need one and the project brings none.
fn junit_for(tools: &Toolchain, tree: &Path, libraries: &[String], classes: &[TestClass]) -> Result<Vec<String>> {
    if let Some(class) = classes.iter().find(|class| class.imports("org.testng.")) {
        bail!(UsageError(format!(
            "{} uses TestNG, and patchdeck runs only JUnit. Set subject.tests to folders that hold none of its tests",
            class.file
        )));
    }
    let mut jars: Vec<PathBuf> = libraries.iter().map(|entry| tree.join(entry)).collect();
    if !Jars::has_jupiter(&jars) && classes.iter().any(|class| class.source.contains("org.junit.jupiter.")) {
        jars.extend_from_slice(tools.jars.platform()?);
    }
    let junit = tools.jars.junit_of(&jars, &[]);
    Ok(junit.iter().map(|jar| jar.strip_prefix(tree).unwrap_or(jar).display().to_string()).collect())
}

fn run_javac(tools: &Toolchain, tree: &Path, calls: &[&Javac], limit: Duration) -> Result<Built> {
    let libraries: Vec<&Path> =
        calls.iter().flat_map(|call| &call.classpath).map(Path::new).filter(|it| it.is_absolute()).collect();
    let mut command = tools.command_reading(&libraries, &tools.jdk.tool("java"), tree, &[]);
    command.args(tools.java_options(tree)).arg(Toolchain::COLLECTOR);
    command.arg("-cp").arg(tools.classes()?.join("host")).arg("patchdeck.Javac");
    for call in calls.iter().filter(|call| !call.files.is_empty()) {
        command.arg(write_arguments(tree, call)?);
    }

    let finished = process::run(command, limit)?;
    let log = finished.stdout + &finished.stderr;
    match finished.code {
        Some(0) => Ok(Built { status: Status::Pass, log }),
        None => Ok(Built { status: Status::Timeout, log }),
        Some(code) if code <= 2 && log.contains("error: ") => Ok(Built { status: Status::Fail, log }),
        Some(code) => bail!("javac itself failed, with exit code {code}: {}", text::clip(log.trim(), 1000)),
    }
}

/// Writes javac's argument file, and returns its path.
fn write_arguments(tree: &Path, call: &Javac) -> Result<String> {
    fs::create_dir_all(tree.join(&call.output))?;
    let paths = ["-d", &call.output, "-sourcepath", &call.output, "-cp", &call.classpath.join(":")].map(String::from);
    let quote = |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
    let arguments: String = call.options.iter().chain(&paths).chain(&call.files).map(quote).collect();
    let path = format!("{}.arguments", call.output);
    fs::write(tree.join(&path), arguments)?;
    Ok(path)
}

fn spelled(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}
