//! A project that needs no build tool: source folders, resource folders and a classpath, from the settings.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::config::{SubjectSettings, UsageError};
use crate::jvm::{Jars, Javac, Jvm, Layout, TestRun, Toolchain};
use crate::record::{Status, TestId};
use crate::subject::build::{Build, Built, Project, Selection, Unbuildable};
use crate::subject::mirror::Mirror;
use crate::{java, process, text};

const MAIN_OUTPUT: &str = ".patchdeck-build/classes";
const TEST_OUTPUT: &str = ".patchdeck-build/test-classes";

/// JUnit 4 would pass over their tests without a word.
const OTHER_FRAMEWORKS: [(&str, &str); 2] =
    [("import org.junit.jupiter.", "JUnit 5"), ("import org.testng.", "TestNG")];

pub struct JavacBuild {
    settings: SubjectSettings,
}

impl JavacBuild {
    pub fn new(settings: &SubjectSettings) -> Self {
        Self { settings: settings.clone() }
    }

    /// The settings' classpath, with each `folder/*` spelled out.
    pub fn libraries(&self, root: &Path) -> Vec<String> {
        let expand = |entry: &PathBuf| match entry.parent().filter(|_| entry.ends_with("*")) {
            Some(folder) => {
                Jars::list(&root.join(folder)).iter().filter_map(|jar| Some(folder.join(jar.file_name()?))).collect()
            }
            None => vec![entry.clone()],
        };
        self.settings.classpath.iter().flat_map(expand).map(|entry| entry.display().to_string()).collect()
    }

    /// Whether the file is a test's source or resource.
    pub fn belongs_to_tests(&self, file: &str) -> bool {
        is_in(file, &self.settings.tests) || is_in(file, &self.settings.test_resources)
    }

    fn layout(&self, tools: &Toolchain, tree: &Path) -> Result<Layout> {
        let settings = &self.settings;
        let libraries = self.libraries(tree);
        if let Some(missing) = libraries.iter().find(|entry| !tree.join(entry).exists()) {
            bail!(UsageError(format!(
                "subject.classpath names {missing}, which is neither inside the project nor an absolute path that exists"
            )));
        }
        let junit: Vec<String> = tools.jars.junit.iter().map(|jar| jar.display().to_string()).collect();
        let main_output = [MAIN_OUTPUT.to_owned()];
        let test_output = [TEST_OUTPUT.to_owned()];

        let mut sources = Mirror::of(tree)?.files();
        sources.retain(|file| file.ends_with(".java") && !file.ends_with("module-info.java"));
        sources.retain(|file| is_in(file, &settings.sources) || is_in(file, &settings.tests));
        let (test_files, main_files) = sources.into_iter().partition(|file| is_in(file, &settings.tests));

        let main = Javac {
            output: MAIN_OUTPUT.into(),
            options: self.javac_options(),
            classpath: [&main_output[..], &libraries].concat(),
            files: main_files,
        };
        let test = Javac {
            output: TEST_OUTPUT.into(),
            options: self.javac_options(),
            classpath: [&test_output[..], &main_output, &libraries, &junit].concat(),
            files: test_files,
        };
        // In Maven's order. The source folders serve the resources that lie among the sources.
        let test_classpath = [
            &test_output[..],
            &settings.test_resources,
            &main_output,
            &settings.resources,
            &libraries,
            &junit,
            &settings.tests,
            &settings.sources,
        ];
        let jvm_options = [&["-ea".to_owned()], &settings.jvm_options[..]].concat();
        Ok(Layout { main, test, test_classpath: test_classpath.concat(), jvm_options, programs: Vec::new() })
    }

    fn javac_options(&self) -> Vec<String> {
        let mut options = vec!["-g", "-nowarn", "-Xlint:none", "-encoding", &self.settings.encoding];
        if let Some(level) = &self.settings.source_level {
            options.extend(["-source", level, "-target", level]);
        }
        options.into_iter().map(String::from).collect()
    }

    /// The classes that Maven would run, and those of the triggers.
    fn test_classes(&self, tree: &Path, files: &[String], triggers: &[TestId]) -> Result<Vec<String>> {
        let mut classes: Vec<String> = triggers.iter().map(|trigger| trigger.class().to_owned()).collect();
        for file in files {
            let bytes = fs::read(tree.join(file))?;
            let source = text::decode(&bytes);
            refuse_other_frameworks(file, &source)?;
            classes.extend(self.class_of(file).filter(|class| is_runnable_test(class, &source)));
        }
        classes.sort();
        classes.dedup();
        Ok(classes)
    }

    fn class_of(&self, file: &str) -> Option<String> {
        let inside = self.settings.tests.iter().find_map(|folder| Path::new(file).strip_prefix(normal(folder)).ok())?;
        Some(inside.to_str()?.strip_suffix(".java")?.replace('/', "."))
    }
}

impl Build for JavacBuild {
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project> {
        let layout = self.layout(tools, tree)?;
        let test_classes = self.test_classes(tree, &layout.test.files, triggers)?;

        let began = Instant::now();
        let built = self.compile(tools, tree, tools.setup_timeout())?;
        if built.status != Status::Pass {
            bail!(Unbuildable { log: built.log });
        }
        Ok(Project {
            main_dirs: self.settings.sources.iter().map(|folder| normal(folder)).collect(),
            test_dirs: self.settings.tests.iter().map(|folder| normal(folder)).collect(),
            test_classes,
            layout,
            warm_obstacle: None,
            is_layout_inferred: false,
            build_ms: began.elapsed().as_millis() as u64,
        })
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, limit: Duration) -> Result<Built> {
        let layout = self.layout(tools, tree)?;
        let mut command = tools.command(&tools.jdk.tool("java"), tree, &[]);
        command.args(tools.java_options(tree)).arg(Toolchain::COLLECTOR);
        command.arg("-cp").arg(tools.classes()?.join("host")).arg("patchdeck.Javac");
        command.arg(write_arguments(tree, &layout.main)?).arg(write_arguments(tree, &layout.test)?);

        let finished = process::run(command, limit)?;
        let log = finished.stdout + &finished.stderr;
        match finished.code {
            Some(0) => Ok(Built { status: Status::Pass, log }),
            None => Ok(Built { status: Status::Timeout, log }),
            Some(code) if code <= 2 && log.contains("error: ") => Ok(Built { status: Status::Fail, log }),
            Some(code) => bail!("javac itself failed, with exit code {code}: {}", text::clip(log.trim(), 1000)),
        }
    }

    fn is_incremental(&self) -> bool {
        false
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

fn refuse_other_frameworks(file: &str, source: &str) -> Result<()> {
    for line in source.lines().map(|line| line.trim_start().replacen("import static ", "import ", 1)) {
        if let Some((_, framework)) = OTHER_FRAMEWORKS.iter().find(|(import, _)| line.starts_with(import)) {
            bail!(UsageError(format!(
                "{file} uses {framework}, and patchdeck runs only JUnit 3 and 4. \
                 Set subject.tests to folders that hold none of its tests"
            )));
        }
    }
    Ok(())
}

/// Named `Test*`, `*Test`, `*Tests` or `*TestCase`, and not abstract.
fn is_runnable_test(class: &str, source: &str) -> bool {
    let name = class.rsplit('.').next().unwrap_or(class);
    if !name.starts_with("Test") && !["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end)) {
        return false;
    }
    let tokens = java::tokens(source);
    let declaration = tokens.windows(2).position(|pair| pair == ["class", name]);
    declaration.is_some_and(|at| !tokens[at.saturating_sub(2)..at].contains(&"abstract"))
}

fn is_in(file: &str, folders: &[String]) -> bool {
    folders.iter().any(|folder| Path::new(file).starts_with(normal(folder)))
}

/// `./src/` as `src`, and `.` as nothing.
fn normal(folder: &str) -> String {
    folder.split('/').filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/")
}
