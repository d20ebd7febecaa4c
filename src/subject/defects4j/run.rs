//! `defects4j compile` and `defects4j test`, whose exit codes say too little.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, bail};

use super::{Defects4j, ant_log};
use crate::failure::{self, TestFailure};
use crate::jvm::{End, TestRun, Toolchain, started_test};
use crate::record::{Status, TestId};
use crate::subject::{Built, Selection};
use crate::{process, store, text};

/// How much of `failing_tests` and of `all_tests` is read.
const RESULTS_LIMIT: u64 = 24 << 20;

/// In debug mode Defects4J asks svn for its version, and dies where there is none. Only Chart
/// needs the real one, which comes earlier on PATH.
const SVN_STAND_IN: &str = "#!/bin/sh\necho 'svn is not installed'\nexit 1\n";

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Quiet,
    /// Debug mode shows Ant's output, which alone tells how a build or a test run ended.
    Debug,
    /// Likewise, for work that may last long enough to gain from the optimising compiler.
    LongDebug,
}

impl Defects4j {
    pub(super) fn command(&self, tools: &Toolchain, dir: &Path, mode: Mode) -> Result<Command> {
        let mut options = tools.java_options(dir);
        if mode != Mode::LongDebug {
            options.extend(Toolchain::QUICK_START.map(String::from));
        }
        let mut variables = vec![("JAVA_TOOL_OPTIONS", options.join(" "))];
        if mode != Mode::Quiet {
            let svn = tools.cache.tools().join("bin/svn");
            if !svn.exists() {
                store::replace(&svn, SVN_STAND_IN.as_bytes())?;
            }
            fs::set_permissions(&svn, Permissions::from_mode(0o755))?;
            let path = format!("{}:{}", tools.search_path(), tools.cache.tools().join("bin").display());
            variables.extend([("D4J_DEBUG", "1".to_owned()), ("PATH", path)]);
        }
        Ok(tools.command(&self.program(), dir, &variables))
    }

    pub fn compile(&self, tools: &Toolchain, dir: &Path, limit: Duration) -> Result<Built> {
        let (status, log) = self.compile_verbosely(tools, dir, limit)?;
        Ok(Built { status, log: ant_log::readable(&log) })
    }

    pub(super) fn compile_verbosely(&self, tools: &Toolchain, dir: &Path, limit: Duration) -> Result<(Status, String)> {
        let mut command = self.command(tools, dir, Mode::Debug)?;
        command.arg("compile");
        let finished = process::run(command, limit, &mut || ())?;
        let log = finished.stderr;
        let status = match finished.code {
            None => Status::Timeout,
            // Time's build runs the patched code, which can end Ant early and with success.
            Some(0) if ant_log::succeeded(&log) => Status::Pass,
            Some(0) => Status::Fail,
            Some(_) if log.contains("\nBUILD FAILED") => Status::Fail,
            Some(_) => bail!("`defects4j compile` broke off: {}", ant_log::ending(&log)),
        };
        Ok((status, log))
    }

    pub fn test(
        &self,
        tools: &Toolchain,
        dir: &Path,
        selection: Selection,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let mode = if matches!(selection, Selection::Methods(_)) { Mode::Debug } else { Mode::LongDebug };
        let mut command = self.command(tools, dir, mode)?;
        command.arg("test");
        match selection {
            Selection::Methods(target) => command.args(["-t", &target.to_string()]),
            Selection::Relevant { .. } => command.arg("-r"),
            Selection::All { .. } => &mut command,
        };
        let (started_file, failing_file) = (dir.join("all_tests"), dir.join("failing_tests"));
        // Defects4J removes them too, but only if it gets that far.
        let _ = (fs::remove_file(&started_file), fs::remove_file(&failing_file));
        let finished = process::run(command, limit, &mut || progress(read(&started_file).lines().count() as u32))?;
        let (log, names) = (finished.stderr, read(&started_file));
        let end = match finished.code {
            None => End::TimedOut,
            // After `System.exit(0)` it prints "Failing tests: 0", and exits 0.
            Some(0) if ant_log::succeeded(&log) => End::Finished,
            // The file appears with the first test class.
            Some(_) if started_file.exists() => End::Exited,
            Some(_) => bail!("`defects4j test` broke off before any test: {}", ant_log::ending(&log)),
        };
        Ok(TestRun {
            started: names.lines().filter_map(started_test).collect(),
            failures: failure::parse_failing_tests(&read(&failing_file)).into_iter().map(without_parameters).collect(),
            end,
            charged: finished.charged,
            log: ant_log::readable(&log),
        })
    }
}

fn read(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(RESULTS_LIMIT).read_to_end(&mut bytes));
    text::decode(&bytes).into_owned()
}

/// Version 2 keeps a test's `[parameters]` in its name.
fn without_parameters(failure: TestFailure) -> TestFailure {
    match failure.test.as_str().split_once('[') {
        Some((name, _)) => TestFailure { test: TestId::new(name), ..failure },
        None => failure,
    }
}
