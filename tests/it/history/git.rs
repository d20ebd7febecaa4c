//! `mine` and the git subject, on JUnit 5 with plain javac.

use std::fs;
use std::path::PathBuf;
use std::process::Command;
use std::time::SystemTime;

use super::support::{History, SPAN, holds_when};
use crate::support::ladder::{check, edit};
use crate::support::tiny::{files, said};

fn stamps(history: &History) -> Vec<(PathBuf, SystemTime)> {
    files(&history.repo).into_iter().map(|file| (file.clone(), file.metadata().unwrap().modified().unwrap())).collect()
}

#[test]
fn mining_goes_on_where_it_stopped_and_writes_nothing_to_the_repository() {
    let history = History::built_with("javac");
    let experiment = &history.experiment;
    let before = stamps(&history);
    let first = history.mine("--limit 1 --jobs 1");
    assert_eq!(first.len(), 3);

    // An interruption in the middle of a line.
    let record = fs::read_to_string(experiment.dir.join("candidates.jsonl")).unwrap();
    experiment.write("candidates.jsonl", &format!("{record}{{\"commit\":\"ab"));
    let all = history.mine("--jobs 1");
    assert_eq!(all[..3], first, "they are not tried again, so even their times are the same");
    history.assert_finds_the_bugs_and_no_decoy(&all);
    assert_eq!(history.mine("--since 2024-08-01"), first);

    let manifest = fs::read_to_string(experiment.dir.join("manifest.csv")).unwrap();
    assert_eq!(manifest, format!("bug_id\n{}\n{}\n", history.bug("bug-across-modules"), history.bug("bug-in-core")));
    assert_eq!(all[2]["date"], "2024-08-01");
    assert_eq!(stamps(&history), before);
}

#[test]
fn junit_5_is_judged_and_traced_and_nothing_of_the_fix_is_shown() {
    let history = History::built_with("javac");
    let experiment = &history.experiment;
    history.list_by_hand("", &[("one", "bug-in-core")]);
    let prompt = experiment.expect("prompt one diagnostic_advice", 0);
    for shown in ["SpanTest::countsBothEnds", "expected: <1> but was: <0>", "returned 0", "int countDays()"] {
        assert!(prompt.contains(shown), "{shown} is not in {prompt}");
    }
    assert!(!prompt.contains("inclusiveEnd") && !prompt.contains("bug id"), "{prompt}");
    let ochiai = experiment.expect("prompt one ochiai", 0);
    assert!(ochiai.contains("Span.countDays()"), "{ochiai}");

    let counts =
        |expression: &str| edit(SPAN, "        return lastDay - firstDay;", &format!("        return {expression};"));
    let fixed = counts("lastDay - firstDay + 1");
    let cases = [
        (counts("1"), "trigger fail", "expected: <5> but was: <1>"),
        (fixed.clone() + &holds_when("day > 0"), "relevant fail", "leavesOutFarDays"),
        (fixed.clone() + &holds_when("day == 3"), "full fail", "OldStyleTest::holdsTheFirstDay"),
        (fixed, "full pass", ""),
    ];
    check(experiment, "one", &cases);
    let record = experiment.read_json("bugs/one/bug.json");
    assert_eq!(record["triggers"][0], "org.tally.core.SpanTest::countsBothEnds");
    assert_eq!((record["date"].as_str(), record["runner"].as_str()), (Some("2024-02-01"), Some("warm")));
    assert!(!fs::read_to_string(experiment.dir.join("bugs/one/fix.diff")).unwrap().contains("NOTES"));
}

#[test]
fn a_test_that_needs_a_missing_jar_is_left_out_and_named() {
    let history = History::built_with("javac");
    history.git("checkout -q start");
    fs::write(history.repo.join("src/test/java/FarTest.java"), "class FarTest { org.far.Away away; }").unwrap();
    fs::write(history.repo.join("src/test/java/NearTest.java"), "class NearTest extends FarTest {}").unwrap();
    history.git("add -A");
    history.git("-c user.name=test -c user.email=test@localhost commit -qm far");
    history.git("-c user.name=test -c user.email=test@localhost cherry-pick bug-in-core feature");

    let candidates = history.mine("--jobs 1");
    assert!(
        candidates[0]["reason"].as_str().unwrap().starts_with("new feature") && candidates[1]["bug_id"].is_string()
    );
    let said = history.experiment.expect("controls", 0);
    assert!(said.contains("left out: src/test/java/FarTest.java\n  left out: src/test/java/NearTest.java"), "{said}");
}

#[test]
fn a_commit_that_is_no_bug_is_refused_with_the_cause() {
    let history = History::built_with("javac");
    let experiment = &history.experiment;
    let said_of = |commit: &str| {
        history.list_by_hand("", &[("one", commit)]);
        experiment.expect("controls", 1)
    };
    assert!(said_of("merge").contains("is a merge commit"));
    assert!(said_of("0123abc").contains("has no commit 0123abc"));
    assert!(said_of("refactoring").contains("unreproducible: no test fails before the fix and passes after it"));

    let whole = history.repo.with_file_name("whole");
    fs::rename(&history.repo, &whole).unwrap();
    let mut clone = Command::new("git");
    said(
        &clone.args(["clone", "-q", "--depth", "1", "--no-local"]).arg(&whole).arg(&history.repo).output().unwrap(),
        0,
    );
    assert!(said_of("HEAD").contains("git fetch --unshallow"));
    assert!(said(&history.mine_command("").output().unwrap(), 2).contains("git fetch --unshallow"));
}
