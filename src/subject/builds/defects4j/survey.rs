//! Building a checkout for the first time, and learning how that goes.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, bail};

use super::ant_build::{self, Sources};
use super::ant_log;
use crate::jvm::{Javac, Layout, Module, Toolchain};
use crate::record::Status;
use crate::subject::build::{Project, Unbuildable};
use crate::subject::defects4j::{Defects4j, exported_lines, property};
use crate::subject::mirror::Mirror;

/// The version of a class file, less this, is the Java that it is for.
const CLASS_VERSION_OFFSET: u8 = 44;

struct Survey<'a> {
    defects4j: &'a Defects4j,
    tools: &'a Toolchain,
    tree: &'a Path,
    /// All that Ant has said.
    log: String,
}

pub fn survey(defects4j: &Defects4j, tools: &Toolchain, tree: &Path) -> Result<Project> {
    let main_dir = property(tree, "d4j.dir.src.classes")?.trim_end_matches('/').to_owned();
    let test_dir = property(tree, "d4j.dir.src.tests")?.trim_end_matches('/').to_owned();
    let mut survey = Survey { defects4j, tools, tree, log: String::new() };

    // The first export compiles the sources, and the second the tests, which on Mockito the first would remove.
    let began = Instant::now();
    let classpath = survey.run(&["export", "-p", "cp.test"])?.concat();
    let test_classes = survey.run(&["export", "-p", "tests.all"])?;
    if !ant_build::shows_javac(&survey.log) {
        survey.run(&["compile"])?;
    }
    let build_ms = began.elapsed().as_millis() as u64;

    let test_classpath = ant_log::classpath(&classpath, tree);
    let sources = Sources { tree, main_dir: &main_dir, test_dir: &test_dir, build_file: &defects4j.build_file(tree) };
    let is_layout_inferred = !ant_build::shows_javac(&survey.log);
    let (mut layout, warm_obstacle) = match is_layout_inferred {
        true => (survey.infer_layout(&sources, &test_classpath)?, None),
        false => ant_build::read(&survey.log, &sources),
    };
    survey.add_outputs(&mut layout.modules[0])?;
    layout.modules[0].test_jvm.classpath = test_classpath;
    Ok(Project {
        main_dirs: vec![main_dir],
        test_dirs: vec![test_dir],
        test_classes,
        layout,
        warm_obstacle,
        is_layout_inferred,
        build_ms,
        left_out_tests: Vec::new(),
        tool: None,
    })
}

impl Survey<'_> {
    /// The lines that a command which builds prints.
    fn run(&mut self, arguments: &[&str]) -> Result<Vec<String>> {
        let finished = self.defects4j.run_build(self.tools, self.tree, arguments, self.tools.setup_timeout())?;
        let is_mere_answer = finished.code == Some(0) && !ant_log::has_run(&finished.stderr);
        if !is_mere_answer && ant_log::status_of_build(&finished)? != Status::Pass {
            bail!(Unbuildable { log: ant_log::readable(&finished.stderr) });
        }
        self.log += &finished.stderr;
        Ok(exported_lines(&finished.stdout))
    }

    /// Coverage needs the class folders even where the build's log does not show them.
    fn add_outputs(&self, module: &mut Module) -> Result<()> {
        for (call, name) in [(&mut module.main, "dir.bin.classes"), (&mut module.test, "dir.bin.tests")] {
            if call.output.is_empty() {
                call.output = self.defects4j.export(self.tools, self.tree, name)?.concat();
            }
        }
        Ok(())
    }

    /// For a build that hides its calls of javac, as Gradle does. The controls check that these give the same classes.
    fn infer_layout(&self, sources: &Sources, classpath: &[String]) -> Result<Layout> {
        let mut outputs = Module::default();
        self.add_outputs(&mut outputs)?;
        let Module { main, test, test_jvm } = outputs;
        let files = Mirror::of(self.tree)?.files();
        let without_tests = classpath.iter().filter(|entry| **entry != test.output).cloned().collect();
        Ok(Layout::of_one(Module {
            main: self.infer_javac(main.output, sources.main_dir, without_tests, &files),
            test: self.infer_javac(test.output, sources.test_dir, classpath.to_vec(), &files),
            test_jvm,
        }))
    }

    fn infer_javac(&self, output: String, source_dir: &str, classpath: Vec<String>, files: &[String]) -> Javac {
        let is_in = |file: &str, dir: &str, ending: &str| Path::new(file).starts_with(dir) && file.ends_with(ending);
        let class = files.iter().find(|file| is_in(file, &output, ".class"));
        let version = class.and_then(|file| fs::read(self.tree.join(file)).ok()?.get(7).copied());
        let level = version.unwrap_or_default().saturating_sub(CLASS_VERSION_OFFSET).to_string();
        let options = ["-g", "-encoding", "UTF-8", "-source", &level, "-target", &level].map(String::from).into();
        let files = files.iter().filter(|file| is_in(file, source_dir, ".java")).cloned().collect();
        Javac { output, options, classpath, roots: Vec::new(), files }
    }
}
