//! A trigger compiles before the fix, fails each time before it, and passes each time after it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use anyhow::{Result, bail};

use super::rolling_build::RollingBuild;
use super::runs::{Results, Runs};
use crate::config::BuildTool;
use crate::failure;
use crate::jvm::{Javac, Target, Toolchain};
use crate::patch::Patch;
use crate::record::TestId;
use crate::subject::build::{NoTriggers, Project, Unbuildable};
use crate::subject::builds::{ProjectBuild, TestClass, test_classes_in};
use crate::text::{clip, count};

#[derive(Debug)]
pub enum Finding {
    Bug(Vec<TestId>),
    /// With a test that does not compile before the fix.
    NewFeature(String),
    Refactoring,
    Flaky(TestId),
    /// The test fails on both sides.
    NotFixed(TestId),
    DoesNotBuild(String),
    NoTest,
    /// Before any of its tests.
    ClassFails(TestId),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bug(triggers) => {
                write!(f, "bug: {} before the fix, and none after", count(triggers.len(), "failing test"))
            }
            Self::NewFeature(file) => write!(f, "new feature: {} compiles only with the change", file_name(file)),
            Self::Refactoring => write!(f, "refactoring: its tests pass without the change too"),
            Self::Flaky(test) => write!(f, "flaky: {} fails only in some runs", test.short()),
            Self::NotFixed(test) => write!(f, "not fixed: {} fails with the change too", test.short()),
            Self::DoesNotBuild(why) => write!(f, "does not build: {why}"),
            Self::ClassFails(class) => write!(f, "no test: {} fails as a whole, before its tests run", class.short()),
            Self::NoTest => write!(f, "no test: none of those that it changes runs here"),
        }
    }
}

/// The triggers of the buggy version in `tree`, among the changed `tests` or, with none, among all.
pub fn triggers_of(
    tools: &Toolchain,
    build: &ProjectBuild,
    tree: &Path,
    fix: &Patch,
    tests: &[String],
) -> Result<Vec<TestId>> {
    match examine(&mut RollingBuild::new(tools, build)?, tree, fix, tests)? {
        Finding::Bug(triggers) => Ok(triggers),
        other => bail!(NoTriggers(other.to_string())),
    }
}

/// `sources` holds the buggy version, and does so again afterwards.
pub fn examine(build: &mut RollingBuild, sources: &Path, fix: &Patch, tests: &[String]) -> Result<Finding> {
    let mut buggy = match build_buggy(build, sources, fix, tests)? {
        Ok(project) => project,
        Err(finding) => return Ok(finding),
    };
    let lacks_jar =
        |test: &String| format!("{} compiles on neither side. Does `classpath` lack a jar?", file_name(test));
    let left_out = tests.iter().find(|test| buggy.left_out_tests.contains(test));
    let mut finding = left_out.map_or(Finding::NoTest, |test| Finding::DoesNotBuild(lacks_jar(test)));
    let mut is_buggy_built = true;
    for (module, classes) in affected_modules(&buggy, &build.tree, tests)? {
        if !std::mem::replace(&mut is_buggy_built, true) {
            buggy = build.update(sources, &[])??;
        }
        buggy.layout.tested = module;
        match steady_failures(&mut Runs { build, project: &buggy }, &classes)? {
            Ok(failing) => match confirm_on_fix(build, sources, fix, &failing, module)? {
                Finding::Bug(triggers) => return Ok(Finding::Bug(triggers)),
                other => {
                    finding = other;
                    is_buggy_built = false;
                }
            },
            Err(Finding::NoTest) => {}
            Err(other) => finding = other,
        }
    }
    Ok(finding)
}

/// A changed test that does not compile before the fix is of a new feature, if it compiles after it.
fn build_buggy(
    build: &mut RollingBuild,
    sources: &Path,
    fix: &Patch,
    tests: &[String],
) -> Result<Result<Project, Finding>> {
    let buggy = build.update(sources, tests)?;
    let mut broken = match &buggy {
        Ok(project) => project.left_out_tests.clone(),
        Err(Unbuildable { log }) => failure::files_with_errors(log),
    };
    broken.retain(|file| tests.contains(file));
    if broken.is_empty() {
        return Ok(buggy.map_err(does_not_build));
    }

    let fixed = match build_fixed(build, sources, fix, &broken)? {
        Ok(project) => project,
        Err(error) => return Ok(Err(does_not_build(error))),
    };
    match broken.into_iter().find(|test| !fixed.left_out_tests.contains(test)) {
        Some(test) => Ok(Err(Finding::NewFeature(test))),
        None => Ok(build.update(sources, &[])?.map_err(does_not_build)),
    }
}

/// The tests that fail whenever they run, with their class or on their own. Or else why there is none.
fn steady_failures(runs: &mut Runs, classes: &[Target]) -> Result<Result<Vec<TestId>, Finding>> {
    let together = runs.repeat(classes, 1)?;
    let (steady, flaky): (Vec<_>, Vec<_>) = failed_methods(&together).partition(|test| !together.has_ever_passed(test));
    if steady.is_empty() {
        let otherwise = match together.ever_failed.first() {
            Some(class) => Finding::ClassFails(class.clone()),
            None if together.has_any_test() => Finding::Refactoring,
            None => Finding::NoTest,
        };
        return Ok(Err(flaky.into_iter().next().map_or(otherwise, Finding::Flaky)));
    }

    let alone = runs.repeat(&Target::group(&steady), 1)?;
    let failing: Vec<TestId> = failed_methods(&alone).filter(|test| !alone.has_ever_passed(test)).collect();
    Ok(if failing.is_empty() { Err(Finding::Flaky(steady[0].clone())) } else { Ok(failing) })
}

fn failed_methods(results: &Results) -> impl Iterator<Item = TestId> {
    results.ever_failed.iter().filter(|test| test.method().is_some()).cloned()
}

fn confirm_on_fix(
    build: &mut RollingBuild,
    sources: &Path,
    fix: &Patch,
    failing: &[TestId],
    module: usize,
) -> Result<Finding> {
    let mut fixed = match build_fixed(build, sources, fix, &[])? {
        Ok(project) => project,
        Err(error) => return Ok(does_not_build(error)),
    };
    fixed.layout.tested = module.min(fixed.layout.modules.len() - 1);
    let results = Runs { build, project: &fixed }.repeat(&Target::group(failing), 2)?;

    let triggers: Vec<TestId> = failing.iter().filter(|test| results.has_always_passed(test)).cloned().collect();
    Ok(match failing.iter().find(|test| results.has_ever_passed(test)) {
        _ if !triggers.is_empty() => Finding::Bug(triggers),
        Some(test) => Finding::Flaky(test.clone()),
        None => Finding::NotFixed(failing[0].clone()),
    })
}

fn build_fixed(
    build: &mut RollingBuild,
    sources: &Path,
    fix: &Patch,
    tests: &[String],
) -> Result<Result<Project, Unbuildable>> {
    let paths = || fix.changes.iter().map(|change| change.path.clone());
    fix.write_to(sources)?;
    build.note_changed(paths());
    let built = build.update(sources, tests);
    fix.reversed().write_to(sources)?;
    build.note_changed(paths());
    built
}

/// Each module that has some of the tests to run, with those.
fn affected_modules(project: &Project, tree: &Path, changed: &[String]) -> Result<Vec<(usize, Vec<Target>)>> {
    let classes = project.layout.modules.iter().map(|module| affected_classes(project, &module.test, tree, changed));
    let classes = classes.collect::<Result<Vec<_>>>()?;
    Ok(classes.into_iter().enumerate().filter(|(_, classes)| !classes.is_empty()).collect())
}

/// The call's classes that are among the changed files, or that name one which is no test of its own, such as
/// a base class or a resource.
fn affected_classes(project: &Project, call: &Javac, tree: &Path, changed: &[String]) -> Result<Vec<Target>> {
    let classes = test_classes_in(tree, call)?;
    let is_maven = project.tool.as_ref().is_some_and(|tool| tool.kind == BuildTool::Maven);
    let runs = |class: &&TestClass| class.has_tests() && (!is_maven || class.is_run_by_maven());
    let is_changed = |class: &&TestClass| changed.is_empty() || changed.contains(&class.file);
    let own: Vec<&TestClass> = classes.iter().filter(is_changed).filter(runs).collect();

    let helpers = changed.iter().filter(|file| own.iter().all(|class| class.file != **file));
    let names: BTreeSet<&str> = helpers.map(|file| file_name(file).trim_end_matches(".java")).collect();
    let names_helper = |class: &&TestClass| !is_changed(class) && names.iter().any(|name| class.source.contains(name));
    let users = classes.iter().filter(names_helper).filter(runs);
    Ok(own.into_iter().chain(users).map(|class| Target::class(&class.name)).collect())
}

fn does_not_build(Unbuildable { log }: Unbuildable) -> Finding {
    let error = failure::first_error(&log).unwrap_or_else(|| "the build did not end in time".into());
    let (place, what) = error.split_once(": ").unwrap_or(("", &error));
    Finding::DoesNotBuild(clip(&format!("{}: {what}", file_name(place)), 200).into_owned())
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
