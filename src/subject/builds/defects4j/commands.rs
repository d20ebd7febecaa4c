//! `defects4j compile` and `defects4j test`, whose exit codes say too little.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::ant_log;
use super::results::{ResultFiles, SkipCounter};
use crate::jvm::{End, TestRun, Toolchain, Tuning};
use crate::process;
use crate::record::{Status, TestId};
use crate::subject::build::{Build, Built, Project, Selection, Unbuildable};
use crate::subject::defects4j::Defects4j;

pub struct Defects4jBuild(pub Defects4j);

impl Defects4jBuild {
    /// The log is Ant's whole output.
    fn compile_verbosely(&self, tools: &Toolchain, tree: &Path, limit: Duration) -> Result<Built> {
        let mut command = self.0.debug_command(tools, tree, Tuning::Brief)?;
        command.arg("compile");
        let finished = process::run(command, limit)?;
        let log = finished.stderr;
        let status = match finished.code {
            None => Status::Timeout,
            // Time's build runs the patched code, which can end Ant early and with success.
            Some(0) if ant_log::succeeded(&log) => Status::Pass,
            Some(0) => Status::Fail,
            Some(_) if log.contains("\nBUILD FAILED") => Status::Fail,
            Some(_) => bail!("`defects4j compile` broke off: {}", ant_log::ending(&log)),
        };
        Ok(Built { status, log })
    }
}

impl Build for Defects4jBuild {
    fn survey(&self, tools: &Toolchain, tree: &Path, triggers: &[TestId]) -> Result<Project> {
        let main_dir = source_folder(tree, "d4j.dir.src.classes")?;
        let test_dir = source_folder(tree, "d4j.dir.src.tests")?;

        let began = Instant::now();
        let built = self.compile_verbosely(tools, tree, tools.setup_timeout())?;
        let build_ms = began.elapsed().as_millis() as u64;
        if built.status != Status::Pass {
            bail!(Unbuildable { log: ant_log::readable(&built.log) });
        }

        // Exporting a classpath builds again, which on Mockito removes the test classes. Exporting
        // the tests, which comes after it, brings them back.
        let classpath = self.0.export(tools, tree, "cp.test")?.concat();
        let mut test_classes = self.0.export(tools, tree, "tests.all")?;
        // Where two have one simple name, a test that gives only that is taken for the trigger's.
        test_classes.sort_by_key(|class| !triggers.iter().any(|trigger| trigger.class() == class));
        let (mut layout, warm_obstacle) = ant_log::read_build(&built.log, tree, &main_dir, &test_dir);
        layout.test_classpath = ant_log::classpath(&classpath, tree);
        // Coverage needs the class folders even where the build's log does not show them.
        for (call, property) in [(&mut layout.main, "dir.bin.classes"), (&mut layout.test, "dir.bin.tests")] {
            if call.output.is_empty() {
                call.output = self.0.export(tools, tree, property)?.concat();
            }
        }
        Ok(Project {
            main_dirs: vec![main_dir],
            test_dirs: vec![test_dir],
            test_classes,
            layout,
            warm_obstacle,
            build_ms,
        })
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, limit: Duration) -> Result<Built> {
        let built = self.compile_verbosely(tools, tree, limit)?;
        Ok(Built { log: ant_log::readable(&built.log), ..built })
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
        let (tuning, arguments) = match selection {
            Selection::Methods(target) => (Tuning::Brief, vec!["-t".to_owned(), target.to_string()]),
            Selection::Relevant { .. } => (Tuning::Lasting, vec!["-r".to_owned()]),
            Selection::All { .. } => (Tuning::Lasting, Vec::new()),
        };
        let mut command = self.0.debug_command(tools, tree, tuning)?;
        command.arg("test").args(arguments);

        let files = ResultFiles::in_tree(tree);
        let mut skips = SkipCounter::default();
        let on_tick = &mut || progress(files.count_started());
        let finished = process::run_watching(command, limit, on_tick, &mut |line| skips.read(line))?;
        let log = finished.stderr;
        let end = match finished.code {
            None => End::TimedOut,
            // After `System.exit(0)` it prints "Failing tests: 0", and exits 0.
            Some(0) if ant_log::succeeded(&log) => End::Finished,
            Some(_) if files.have_begun() => End::Exited,
            Some(_) => bail!("`defects4j test` broke off before any test: {}", ant_log::ending(&log)),
        };
        Ok(TestRun {
            started: files.started(&project.test_classes),
            skipped: skips.skipped,
            failures: files.failures(),
            end,
            charged: finished.charged,
            log: ant_log::readable(&log),
        })
    }
}

fn source_folder(tree: &Path, property: &str) -> Result<String> {
    let properties = fs::read_to_string(tree.join("defects4j.build.properties"))?;
    let value = properties.lines().find_map(|line| line.strip_prefix(property)?.strip_prefix('='));
    let path = value.with_context(|| format!("the checkout has no {property}"))?;
    Ok(path.trim().trim_end_matches('/').to_owned())
}
