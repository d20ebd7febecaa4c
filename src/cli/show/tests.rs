//! What `show` says of excused tests, flaky tests and reasoning.

use super::{Args, shown};
use crate::board::fixture::{Fixture, receipt, trial};
use crate::record::{Origin, Receipt, Reply, Rung, TestId};
use crate::store::paths;

fn show(fixture: &Fixture, selector: &str) -> String {
    let dir = fixture.folder.root().to_owned();
    shown(Args { dir, selector: selector.parse().unwrap(), attempt: None, json: false, spectrum: false }).unwrap()
}

#[test]
fn excused_and_flaky_tests_are_named() {
    let fixture = Fixture::new(&["Lang-1"]);
    let excused = ["a.T::zone", "a.T::locale"].map(TestId::new).to_vec();
    fixture.prepare("Lang-1", |record| record.environment_failures = excused.clone());
    let key = |round| trial("Lang-1", "vanilla").round(1, round);
    fixture.commit(&Receipt { flaky_tests: vec![TestId::new("a.T::race")], ..receipt(&key(1), Some(Rung::Full)) });
    let excused_covering = vec![excused[1].clone()];
    fixture.commit(&Receipt { environment_failures: excused, excused_covering, ..receipt(&key(2), None) });

    let overview = show(&fixture, "Lang-1");
    assert!(overview.contains("excused  2 tests") && overview.contains("a.T::zone\n"), "{overview}");
    assert!(overview.contains("full fail, 1 flaky test\n") && overview.contains("run by 1 excused test\n"));
    assert!(show(&fixture, "Lang-1/vanilla/1/1").contains("in some runs only\n  a.T::race\n"));
    let round = show(&fixture, "Lang-1/vanilla/1/2");
    assert!(round.contains("2 excused tests, failing on the fixed version too\n  a.T::zone\n  a.T::locale  WARNING"));
}

#[test]
fn reasoning_stands_apart_from_the_reply() {
    let fixture = Fixture::new(&["Lang-1"]);
    let key = trial("Lang-1", "vanilla").round(1, 1);
    let reply = Reply { reasoning: "Maybe \x1b[2J7?".into(), ..Reply::written("Use 8.".into(), Origin::Model) };
    fixture.folder.write_json(&paths::reply(&key), &reply).unwrap();
    fixture.commit(&Receipt {
        prompt_file: Some(paths::prompt(&key)),
        reply_file: Some(paths::reply(&key)),
        ..receipt(&key, None)
    });
    assert!(show(&fixture, "Lang-1/vanilla/1/1").ends_with("\nReasoning\n  Maybe �[2J7?\n\nReply\n  Use 8.\n"));
}
