//! Makes a project of the modules that Maven or Gradle has described.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::test_classes::{TestClass, test_classes_in};
use crate::config::{BuildTool, SubjectSettings};
use crate::jvm::{Javac, Layout, Module, TREE, TestJvm, Toolchain};
use crate::record::TestId;
use crate::subject::build::{InstalledTool, Project};

/// These are patchdeck's to set, in the JVMs that it starts itself.
const PINNED_OPTIONS: [&str; 6] =
    ["-Duser.language", "-Duser.country", "-Duser.variant", "-Duser.dir", "-Djava.io.tmpdir", "-Dfile.encoding"];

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
    fn portable(&self, Surveyed { module, build_dir, spare_jars }: &Surveyed) -> Module {
        Module {
            main: self.portable_call(&module.main, build_dir),
            test: self.portable_call(&module.test, build_dir),
            test_jvm: self.portable_jvm(&module.test_jvm, spare_jars),
        }
    }

    fn portable_call(&self, call: &Javac, build_dir: &str) -> Javac {
        let is_editable =
            |root: &&String| Path::new(root).starts_with(self.tree) && !Path::new(root).starts_with(build_dir);
        // A file that is compiled alone needs the classes of the others.
        let own_classes = Some(&call.output).filter(|output| !output.is_empty() && !call.classpath.contains(output));
        Javac {
            output: relative(&call.output, self.tree),
            options: self.options(call.options.iter().filter(|option| !option.starts_with("-J"))),
            classpath: self.paths(own_classes.into_iter().chain(&call.classpath)),
            roots: self.paths(call.roots.iter().filter(is_editable)),
            files: self.paths(call.files.iter().filter(|file| !file.ends_with("module-info.java"))),
        }
    }

    fn portable_jvm(&self, jvm: &TestJvm, spare_jars: &[PathBuf]) -> TestJvm {
        let junit = self.tools.jars.junit_of(&Vec::from_iter(jvm.classpath.iter().map(PathBuf::from)), spare_jars);
        let junit: Vec<String> = junit.iter().map(|jar| jar.display().to_string()).collect();
        let is_free = |option: &&String| !PINNED_OPTIONS.iter().any(|pinned| option.starts_with(pinned));
        TestJvm {
            working_dir: relative(&jvm.working_dir, self.tree),
            classpath: self.paths(jvm.classpath.iter()),
            junit: self.paths(junit.iter()),
            options: self.options(jvm.options.iter().filter(is_free).chain(&self.settings.jvm_options)),
        }
    }

    /// A jar that is missing now is left out, so that one which goes missing later can be noticed.
    fn paths<'p>(&self, absolute: impl Iterator<Item = &'p String>) -> Vec<String> {
        let present = absolute.filter(|path| !path.ends_with(".jar") || Path::new(path).exists());
        present.map(|path| relative(path, self.tree)).collect()
    }

    fn options<'o>(&self, options: impl Iterator<Item = &'o String>) -> Vec<String> {
        options.map(|option| option.replace(&*self.tree.to_string_lossy(), TREE)).collect()
    }
}

pub fn relative(path: &str, tree: &Path) -> String {
    Path::new(path).strip_prefix(tree).map_or_else(|_| path.to_owned(), |inside| inside.display().to_string())
}
