//! `defects4j compile` and `defects4j test`, whose exit codes say too little.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Result, bail};

use super::results::{ResultFiles, SkipCounter};
use super::{ant_log, survey};
use crate::jvm::{End, TestRun, Toolchain};
use crate::process::{self, Line};
use crate::record::TestId;
use crate::subject::build::{Build, Built, NotBuilt, Project, Selection};
use crate::subject::defects4j::{Defects4j, property};

pub struct Defects4jBuild(pub Defects4j);

impl Build for Defects4jBuild {
    fn survey(&self, tools: &Toolchain, tree: &Path, _triggers: &[TestId]) -> Result<Project> {
        survey::survey(&self.0, tools, tree)
    }

    fn compile(&self, tools: &Toolchain, tree: &Path, _project: &Project, limit: Duration) -> Result<Built> {
        let finished = self.0.run_build(tools, tree, &["compile"], limit)?;
        Ok(Built { status: ant_log::status_of_build(&finished)?, log: ant_log::readable(&finished.stderr) })
    }

    fn is_incremental(&self) -> bool {
        true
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
        let arguments = match selection {
            Selection::Methods(target) => vec!["-t".to_owned(), target.to_string()],
            Selection::Relevant { .. } => vec!["-r".to_owned()],
            Selection::All { .. } => Vec::new(),
            Selection::Watched { .. } => bail!("`defects4j test` cannot watch its test classes"),
        };
        let mut command = self.0.debug_command(tools, tree)?;
        command.arg("test").args(arguments);

        let files = ResultFiles::in_tree(tree);
        let mut skips = SkipCounter::default();
        let on_tick = &mut || progress(files.count_started());
        let on_line = &mut |line: &Line| {
            if let Line::Stderr(text) = line {
                skips.read(text);
            }
        };
        let finished = process::run_watching(command, Stdio::null(), limit, on_tick, on_line)?;
        let log = finished.stderr;
        let end = match finished.code {
            None => End::TimedOut,
            // After `System.exit(0)` it prints "Failing tests: 0", and exits 0.
            Some(0) if ant_log::succeeded(&log) => End::Finished,
            Some(_) if files.have_begun() => End::Exited,
            Some(_) if ant_log::has_failed(&log) && log.contains(": error: ") => bail!(NotBuilt),
            Some(_) => bail!("`defects4j test` broke off before any test: {}", ant_log::ending(&log)),
        };
        Ok(TestRun {
            started: files.started(&triggers_first(project, tree)),
            skipped: skips.skipped,
            failures: files.failures(),
            end,
            charged: finished.charged,
            busy: finished.busy,
            log: ant_log::readable(&log),
            classes: Vec::new(),
        })
    }
}

/// Where two test classes have one simple name, a test that gives only that is taken for the trigger's.
fn triggers_first(project: &Project, tree: &Path) -> Vec<String> {
    let triggers = property(tree, "d4j.tests.trigger").unwrap_or_default();
    let mut classes = project.test_classes.clone();
    classes.sort_by_key(|class| !triggers.contains(&format!("{class}::")));
    classes
}
