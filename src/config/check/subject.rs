//! The checks of `[subject]`.

use std::path::{Component, Path};

use super::problems::Check;
use crate::config::subject::{BugSettings, BuildTool, SubjectKind, SubjectSettings};

const OF_LOCAL: &str = "this describes a local project; put kind = \"local\" in [subject]";
const OF_GIT: &str = "this describes a git repository; put kind = \"git\" in [subject]";

pub fn subject(check: &mut Check, subject: &SubjectSettings) {
    check.require(subject.root.is_none() || subject.kind == SubjectKind::Local, "root", OF_LOCAL);
    check.require(subject.repo.is_none() || subject.kind == SubjectKind::Git, "repo", OF_GIT);
    if subject.kind == SubjectKind::Defects4j {
        let advice = if subject.repo.is_some() { OF_GIT } else { OF_LOCAL };
        check.require(subject.bugs.is_empty(), "bugs", advice);
        check.require(subject.jvm_options.is_empty(), "jvm_options", advice);
        check.require(subject.build.is_none(), "build", advice);
        check.require(subject.build_command.is_empty(), "build_command", advice);
        return;
    }

    let has_bugs = !subject.bugs.is_empty() || subject.kind == SubjectKind::Git;
    check.require(has_bugs, "kind", "a local subject needs at least one [subject.bugs.NAME]");
    project_folders(check, subject);
    build(check, subject);
    bugs(&mut check.table("bugs"), subject);
}

fn project_folders(check: &mut Check, subject: &SubjectSettings) {
    let is_inside =
        |folder| Path::new(folder).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    let message = |key| format!("`{key}` must list folders inside the project, relative to `root`");
    for (key, folders) in [("sources", &subject.sources), ("tests", &subject.tests)] {
        check.require(!folders.is_empty() && folders.iter().all(is_inside), key, message(key));
    }
    for (key, folders) in [("resources", &subject.resources), ("test_resources", &subject.test_resources)] {
        check.require(folders.iter().all(is_inside), key, message(key));
    }
}

fn build(check: &mut Check, subject: &SubjectSettings) {
    let are_options = subject.jvm_options.iter().all(|word| word.starts_with('-'));
    let message = "each of `jvm_options` must start with `-`. Join an option to its value, as in \"--add-opens=…\"";
    check.require(are_options, "jvm_options", message);

    let names_program = subject.build_command.first().is_none_or(|word| !word.starts_with('-'));
    check.require(names_program, "build_command", "`build_command` starts with the program, as in [\"mvn\", \"-o\"]");
    match subject.build {
        Some(BuildTool::Javac) => {
            let message = "`build_command` is for Maven and Gradle. Remove it, or change `build`";
            check.require(subject.build_command.is_empty(), "build_command", message);
        }
        Some(tool) => {
            let message =
                format!("with build = \"{tool}\", the project gives `classpath` and `source_level`. Remove them");
            check.require(!subject.describe_javac(), "build", message);
        }
        None => {}
    }
}

fn bugs(check: &mut Check, subject: &SubjectSettings) {
    check.names("a bug", &[], subject.bugs.keys());
    for (name, bug) in &subject.bugs {
        let check = &mut check.table(name);
        let is_test = |class: &str| !class.is_empty() && !class.contains([' ', '#', '/', ':']);
        let has_fix = bug.fix.is_some() || bug.inject.is_some() || subject.kind == SubjectKind::Git;
        let holds = (has_fix || !bug.triggers.is_empty()) && bug.triggers.iter().all(|test| is_test(test.class()));
        check.require(
            holds,
            "triggers",
            "`triggers` must list the tests that the bug fails, each as \"pkg.Class::method\"",
        );
        match subject.kind {
            SubjectKind::Git => git_bug(check, bug, subject),
            _ => local_bug(check, bug),
        }
    }
}

fn local_bug(check: &mut Check, bug: &BugSettings) {
    check.require(bug.fix_commit.is_none(), "fix_commit", OF_GIT);
    check.require(bug.base_commit.is_none(), "base_commit", OF_GIT);
    check.require(bug.test_patch.is_none(), "test_patch", OF_GIT);
    check.require(bug.repo.is_none(), "repo", OF_GIT);
}

fn git_bug(check: &mut Check, bug: &BugSettings, subject: &SubjectSettings) {
    check.require(bug.root.is_none(), "root", OF_LOCAL);
    check.require(bug.inject.is_none(), "inject", OF_LOCAL);
    check.require(
        bug.repo.is_some() || subject.repo.is_some(),
        "repo",
        "a git subject needs `repo`, the folder of its clone",
    );
    let is_whole = match (&bug.fix_commit, &bug.base_commit) {
        (Some(_), None) => bug.fix.is_none() && bug.test_patch.is_none(),
        (None, Some(_)) => bug.fix.is_some(),
        _ => false,
    };
    check.require(is_whole, "fix_commit", "a bug of a git subject has `fix_commit`, or else `base_commit` and `fix`");
}
