//! Counterexamples in the cockpit.

use jiff::Timestamp;

use super::desk::Desk;
use super::folders::{experiment, patch};
use crate::board::fixture::{Fixture, trial};
use crate::record::*;
use crate::store::paths;
use crate::tui::state::Effect;

/// The second in the queue.
const OVERFITTING: &str = "digits > 8 || text.equals(\"0x80000000\") /* ochiai */";

fn searched(fixture: &Fixture, condition: &str, finding: Finding) {
    let refutation = Refutation {
        format: FORMAT,
        bug_id: BugId::new("Lang-1"),
        tokens_hash: patch(condition).tokens_hash(),
        finding,
        seed: 1,
        tried: Tried { inputs: 900, reaching: 700, seconds: 10.0 },
        at: Timestamp::UNIX_EPOCH,
    };
    fixture.folder.write_json(&paths::refutation(&refutation.bug_id, &refutation.tokens_hash), &refutation).unwrap();
}

fn refuted(statements: usize) -> Finding {
    let mut call = vec!["Numbers.reset();".to_owned(); statements];
    call.push("Numbers.parse(\"0x80000001\")".into());
    let evidence = Evidence {
        test: TestId::new("Test::test"),
        call,
        fix: "returns 2147483649L".into(),
        patch: "throws NumberFormatException".into(),
        buggy_passes: false,
    };
    Finding::Refuted { counterexample: Counterexample { file: "Test.java".into(), hash: String::new(), evidence } }
}

#[test]
fn a_refuted_patch_can_come_first_and_one_key_rejects_it() {
    let fixture = experiment();
    searched(&fixture, OVERFITTING, refuted(1));
    let mut desk = Desk::reviewing(&fixture);
    desk.shows("1 refuted");
    assert_eq!(desk.press("I"), None, "the patch in hand has no counterexample");

    desk.press("o");
    let screen = desk.screen();
    let places =
        ["Numbers.parse(\"0x80000001\")", "fix    returns 2147483649L", "patch  throws Number", "against the fix"];
    assert!(places.map(|text| screen.find(text).expect(&screen)).is_sorted(), "{screen}");
    assert!(fixture.folder.review_files().unwrap().is_empty(), "a counterexample is no verdict");

    let review = desk.judge("I");
    assert_eq!(review.tokens_hash, patch(OVERFITTING).tokens_hash());
    assert_eq!((review.verdict, &review.reasons[..]), (Some(Verdict::Incorrect), &["incomplete".to_owned()][..]));
    assert!(review.note.contains("0x80000001") && review.note.contains("Test.java"), "{}", review.note);
}

#[test]
fn the_results_stay_in_sight_below_a_long_call() {
    let fixture = experiment();
    searched(&fixture, OVERFITTING, refuted(40));
    let mut desk = Desk::reviewing(&fixture);
    desk.press("/refuted\n");
    desk.shows("1 of 1 to review");
    desk.shows("throws NumberFormatException");
}

#[test]
fn a_key_asks_for_a_search_and_its_result_comes_by_itself() {
    let fixture = experiment();
    let mut desk = Desk::reviewing(&fixture);
    desk.shows("not searched");
    let key = trial("Lang-1", "diagnostic_advice").round(1, 1);
    assert_eq!(desk.press("K"), Some(Effect::post([Request::Refute { key }])));

    searched(&fixture, "digits >= 8", Finding::NothingFound);
    desk.settle();
    desk.shows("none in 900 inputs");
    desk.shows("proves nothing");
}
