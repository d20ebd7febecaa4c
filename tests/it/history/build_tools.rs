//! The real Maven and Gradle, on a project of two modules.

use std::fs;
use std::process::Command;

use super::support::{History, SPAN, fix_for, holds_when};
use crate::support::ladder::{check, edit};
use crate::support::model::{ModelServer, Response};
use crate::support::tiny::{Running, said, wait_until};

fn mine_and_run(tool: &str) -> History {
    let history = History::built_with(tool);
    let experiment = &history.experiment;
    history.assert_finds_the_bugs_and_no_decoy(&history.mine("--jobs 2"));

    let server = ModelServer::start(|request| Response::text(fix_for(request.messages()[0])));
    let mined = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    experiment.write("experiment.toml", &format!("{mined}\n{}", server.settings("openai")));
    experiment.expect("run --headless --jobs 2", 0);

    let receipts = experiment.receipts();
    assert_eq!(receipts.len(), 2 * 3);
    for receipt in &receipts {
        let runners: Vec<_> = receipt["rungs"].as_array().unwrap().iter().map(|rung| &rung["runner"]).collect();
        assert_eq!(runners, ["warm", "warm", "warm", "plain"], "{receipt:#}");
        assert_eq!(receipt["plausible"], true);
        assert_eq!(receipt["fix_in_prompt"], true);
    }
    history
}

#[test]
fn maven_takes_a_history_to_receipts() {
    let history = mine_and_run("maven");
    let across_modules = [
        // The other module's classes are not on this one's classpath.
        (holds_when("new org.tally.app.Invoice() != null"), "compile fail", "org.tally.app does not exist"),
        (
            edit(SPAN, "    public boolean holds(int day) {", "    boolean holds(int day) {"),
            "compile fail",
            "Invoice.java",
        ),
        (holds_when("\"\".formatted().isEmpty()"), "compile fail", "formatted"),
        (holds_when("day == 5"), "relevant fail", "InvoiceTest::chargesTheFirstDay"),
    ];
    check(&history.experiment, &history.bug("bug-across-modules"), &across_modules);
}

/// What only the build tool's own suite can see: the tests of the module that holds no trigger.
fn check_the_other_module(history: &History) {
    let far_day = |statement: &str| {
        edit(
            SPAN,
            "        return firstDay <= day && day < lastDay;",
            &format!("if (day == 9) {statement}\nreturn firstDay <= day && day <= lastDay;"),
        )
    };
    let cases = [
        (far_day("return true;"), "full fail", "SpanTest::leavesOutFarDays"),
        (far_day("System.exit(0);"), "full fail", ""),
    ];
    check(&history.experiment, &history.bug("bug-across-modules"), &cases);
}

#[test]
#[ignore = "takes minutes: Debian's Surefire waits ten seconds for each module"]
fn maven_fails_what_only_its_own_suite_sees() {
    let history = History::built_with("maven");
    history.mine("--limit 1");
    check_the_other_module(&history);
}

#[test]
#[ignore = "needs Gradle 8 or later on PATH"]
fn gradle_takes_a_history_to_receipts_and_leaves_no_daemon() {
    let history = mine_and_run("gradle");
    check_the_other_module(&history);

    let experiment = &history.experiment;
    let settings = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
    experiment.write("experiment.toml", &settings.replace("sandbox = true", "sandbox = false"));
    experiment.write("hang.txt", &holds_when("firstDay <= day && day <= lastDay; } static { while (new java.io.File(\"../core\").exists() && !new java.io.File(\"src/test/resources\").exists()) { }"));
    let mut command = experiment.command(&format!("try {}", history.bug("bug-across-modules")));
    let engine = Running::start(command.arg(experiment.dir.join("hang.txt")));
    let processes = || said(&Command::new("ps").args(["-eww", "-o", "etimes=,args="]).output().unwrap(), 0);
    let own = |name: &str| {
        let cache = experiment.cache.display().to_string();
        Vec::from_iter(
            processes().lines().filter(|line| line.contains(name) && line.contains(&cache)).map(String::from),
        )
    };
    let has_hung = |line: &String| line.split_whitespace().next().unwrap().parse::<u32>().unwrap() > 15;
    wait_until("a test hangs under Gradle", || own("Gradle Test Executor").iter().any(has_hung));
    drop(engine);
    wait_until("Gradle's processes have ended", || own("radle").is_empty());
}

#[test]
fn what_the_machine_lacks_is_named_with_its_fix() {
    let history = History::built_with("maven");
    let experiment = &history.experiment;
    let with = |subject: &str| {
        history.list_by_hand("", &[("one", "bug-in-core")]);
        let settings = fs::read_to_string(experiment.dir.join("experiment.toml")).unwrap();
        experiment.write("experiment.toml", &format!("{settings}{subject}\n"));
        experiment.expect("controls", 1)
    };
    let said = with("build_command = ['no-such-mvn']");
    assert!(said.contains("`no-such-mvn` was not found") && said.contains("apt-get install maven"), "{said}");
    let said = with("build_command = ['mvn', '-Dmaven.compiler.release=99']");
    assert!(said.contains("cannot be built with JDK") && said.contains("java_home"), "{said}");
    let empty = experiment.dir.join("no-jars").display().to_string();
    let said = with(&format!("build_command = ['mvn', {:?}]", format!("-Dmaven.repo.local={empty}")));
    assert!(said.contains("a dependency of the project cannot be had") && said.contains("build = \"javac\""), "{said}");
    assert!(!experiment.dir.join("bugs/one/bug.json").exists(), "the bug was blamed");
}
