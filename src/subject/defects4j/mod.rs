//! Defects4J 2 and 3, through their own commands.

mod ant_log;
mod install;
mod run;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};

use super::checkout::Facts;
use super::{Oracle, Unbuildable};
use crate::jvm::{Build, Toolchain};
use crate::patch::{FileChange, Patch};
use crate::process;
use crate::record::{BugId, Status, TestId};

pub struct Defects4j {
    pub home: PathBuf,
    pub version: String,
}

impl Defects4j {
    /// Checks the buggy version out into `dir`, which does not exist yet.
    pub fn checkout(&self, tools: &Toolchain, bug: &BugId, dir: &Path) -> Result<Oracle> {
        let number = bug.number().with_context(|| format!("{bug} is no Defects4J bug"))?;
        let mut command = tools.bare_command(&self.program(), dir.parent().unwrap_or(dir));
        command.args(["checkout", "-p", bug.project(), "-v", &format!("{number}b"), "-w"]).arg(dir);
        process::output(command, tools.setup_timeout(), &format!("`defects4j checkout` of {bug}"))
            .map_err(install::explain)?;
        fs::create_dir_all(dir.join(Toolchain::TEMPORARY))?;
        let fix = read_fix(tools, dir, &format!("D4J_{}_{number}", bug.project()))?;
        Ok(Oracle { fix: Some(fix), relevant: self.export(tools, dir, "tests.relevant")? })
    }

    /// Builds the buggy version in `dir`, and describes it.
    pub fn survey(&self, tools: &Toolchain, bug: &BugId, dir: &Path) -> Result<Facts> {
        let properties = fs::read_to_string(dir.join("defects4j.build.properties"))?;
        let folder = |name: &str| {
            let value = properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
            value
                .map(|path| path.trim().trim_end_matches('/').to_owned())
                .with_context(|| format!("the checkout has no {name}"))
        };
        let (main_dir, test_dir) = (folder("d4j.dir.src.classes")?, folder("d4j.dir.src.tests")?);

        let began = Instant::now();
        let (status, log) = self.compile_verbosely(tools, dir, tools.setup_timeout())?;
        let build_ms = began.elapsed().as_millis() as u64;
        if status != Status::Pass {
            bail!(Unbuildable { log: ant_log::readable(&log) });
        }
        // Exporting a classpath builds again, which on Mockito removes the test classes. Exporting
        // the tests, which comes after it, brings them back.
        let classpath = self.export(tools, dir, "cp.test")?.concat();
        let test_classes = self.export(tools, dir, "tests.all")?;
        let triggers: Vec<TestId> = self.export(tools, dir, "tests.trigger")?.into_iter().map(TestId::new).collect();
        for trigger in &triggers {
            let is_safe = trigger.as_str().chars().all(|c| c.is_alphanumeric() || "._:".contains(c));
            ensure!(is_safe, "the name of the trigger {trigger} would not survive Defects4J's shell");
        }

        let (mut build, unmirrored) = ant_log::read_build(&log, dir, &main_dir, &test_dir);
        build.test_classpath = ant_log::classpath(&classpath, dir);
        self.name_outputs(tools, dir, &mut build)?;
        Ok(Facts {
            main_dirs: vec![main_dir],
            test_dirs: vec![test_dir],
            triggers,
            test_classes,
            report_url: self.report_url(bug),
            build,
            unmirrored,
            build_ms,
        })
    }

    /// Coverage needs the class folders even where the build's log does not show them.
    fn name_outputs(&self, tools: &Toolchain, dir: &Path, build: &mut Build) -> Result<()> {
        for (call, property) in [(&mut build.main, "dir.bin.classes"), (&mut build.test, "dir.bin.tests")] {
            if call.output.is_empty() {
                call.output = self.export(tools, dir, property)?.concat();
            }
        }
        Ok(())
    }

    fn export(&self, tools: &Toolchain, dir: &Path, property: &str) -> Result<Vec<String>> {
        let mut command = self.command(tools, dir, run::Mode::Quiet)?;
        command.args(["export", "-p", property]);
        let said = process::output(command, tools.setup_timeout(), &format!("`defects4j export -p {property}`"))?;
        Ok(said.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect())
    }
}

/// The difference between the tags of the buggy and the fixed version, as bytes. The patches that
/// Defects4J ships go the other way, and some do not reverse cleanly.
fn read_fix(tools: &Toolchain, dir: &Path, tag: &str) -> Result<Patch> {
    let git = |arguments: &[&str]| -> Result<Option<Vec<u8>>> {
        let output = tools.bare_command(Path::new("git"), dir).args(arguments).output().context("cannot start git")?;
        Ok(output.status.success().then_some(output.stdout))
    };
    let (buggy, fixed) = (format!("{tag}_BUGGY_VERSION"), format!("{tag}_FIXED_VERSION"));
    let differing = |filter: &str| -> Result<Vec<String>> {
        let names = git(&["diff", "--name-only", "--no-renames", "-z", filter, &buggy, &fixed])?;
        let names = names.with_context(|| format!("the checkout has no tag {fixed}"))?;
        let names = String::from_utf8_lossy(&names);
        let is_projects = |path: &&str| !["", ".defects4j.config", "defects4j.build.properties"].contains(path);
        Ok(names.split('\0').filter(is_projects).map(String::from).collect())
    };
    let mut changes = Vec::new();
    for path in differing("--diff-filter=d")? {
        let after = git(&["cat-file", "--filters", &format!("{fixed}:{path}")])?;
        let after = after.with_context(|| format!("git cannot read the fixed {path}"))?;
        changes.push(FileChange { before: fs::read(dir.join(&path)).ok(), after: Some(after), path });
    }
    for path in differing("--diff-filter=D")? {
        changes.push(FileChange { before: fs::read(dir.join(&path)).ok(), after: None, path });
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Patch { changes, repairs: Vec::new() })
}
