//! `results.csv` after each kind of change to its folder.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use jiff::Timestamp;

use crate::board::fixture::{Fixture, receipt, trial};
use crate::record::{Receipt, Rung, Verdict};
use crate::review::Candidate;
use crate::store::paths;

const BUGS: [&str; 4] = ["Cli-1", "Lang-2", "Lang-10", "v1.2.3"];

fn plausible(bug: &str) -> Receipt {
    receipt(&trial(bug, "ochiai").round(1, 1), None)
}

/// Each bug has two receipts, old enough for their rows to be kept.
fn experiment() -> Fixture {
    let fixture = Fixture::new(&BUGS);
    for bug in BUGS {
        let failed = receipt(&trial(bug, "vanilla").round(1, 1), Some(Rung::Trigger));
        fixture.commit(&Receipt { failure_summary: "expected \"a\",\nbut was b".into(), ..failed });
        fixture.commit(&plausible(bug));
        let dir = File::open(fixture.folder.path(paths::RECEIPTS).join(bug)).unwrap();
        dir.set_modified(SystemTime::now() - Duration::from_secs(60)).unwrap();
    }
    fixture.folder.rebuild_results().unwrap();
    fixture
}

fn judge(fixture: &Fixture, bug: &str, verdict: Verdict) -> String {
    let Receipt { bug_id, tokens_hash, .. } = plausible(bug);
    let candidate = Candidate { bug_id, tokens_hash: tokens_hash.unwrap(), rounds: Vec::new() };
    let review = candidate.review("ann", Some(verdict), Timestamp::now());
    fixture.folder.publish_review(&review).unwrap();
    paths::review(&review)
}

/// The file after an update, which must be what a start from nothing gives.
#[track_caller]
fn updated(fixture: &Fixture) -> String {
    fixture.folder.rebuild_results().unwrap();
    let found = fs::read_to_string(fixture.folder.path(paths::RESULTS)).unwrap();
    assert_eq!(found, String::from_utf8(fixture.folder.render_results().unwrap()).unwrap());
    found
}

#[test]
fn an_update_follows_every_kind_of_change() {
    let fixture = experiment();
    for (judged, bug) in (1..).zip(BUGS) {
        judge(&fixture, bug, Verdict::Incorrect);
        assert_eq!(updated(&fixture).matches(",true,incorrect,").count(), judged);
    }

    let review = fixture.folder.path(&judge(&fixture, "Lang-2", Verdict::Correct));
    let renamed = review.with_file_name("mine.json");
    fs::rename(&review, &renamed).unwrap();
    assert!(updated(&fixture).contains(",true,correct,"));
    fs::remove_file(renamed).unwrap();
    assert!(!updated(&fixture).contains(",true,correct,"));

    fixture.commit(&receipt(&trial("Cli-1", "vanilla").round(1, 2), None));
    fixture.commit(&plausible("Lang-3"));
    assert_eq!(updated(&fixture).matches(",true,queued,").count(), 2);
    fs::remove_dir_all(fixture.folder.path("receipts/Lang-2")).unwrap();
    assert!(!updated(&fixture).contains("Lang-2"));

    let edited = updated(&fixture).replace("Lang-10", "Lang-9");
    fs::write(fixture.folder.path(paths::RESULTS), edited).unwrap();
    assert!(updated(&fixture).contains("Lang-10"));
}

#[test]
fn an_update_reads_only_the_bugs_that_changed_and_a_rewrite_reads_all() {
    let fixture = experiment();
    fs::write(fixture.folder.path(&paths::receipt(&plausible("Cli-1").key())), "{").unwrap();
    judge(&fixture, "Lang-10", Verdict::Correct);
    fixture.folder.rebuild_results().unwrap();
    assert!(fixture.folder.rewrite_results().unwrap_err().to_string().contains("Cli-1"));

    let names = fs::read_dir(fixture.folder.root()).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(names.filter(|name| name.to_string_lossy().starts_with(".tmp")).count(), 0);
}

#[test]
fn no_control_character_or_formula_reaches_the_file() {
    let fixture = Fixture::new(&["Lang-1"]);
    fixture.commit(&Receipt {
        model: Some("=m\x07".into()),
        changed_files: vec!["A\x00.java".into(), "@B.java".into()],
        failure_summary: "a\x1b[2J\u{9b}\rb\r\n\tc".into(),
        ..plausible("Lang-1")
    });
    let table = updated(&fixture);
    let row = csv::Reader::from_reader(table.as_bytes()).into_records().next().unwrap().unwrap();
    assert_eq!([&row[7], &row[14], &row[21]], ["'=m�", "A�.java;'@B.java", "a�[2J��b\n\tc"]);
}
