//! What counts in which table of one experiment.

use super::support::*;
use crate::board::fixture::{receipt, trial};
use crate::record::*;
use crate::report::{Format, Report};

#[test]
fn correct_is_a_range_until_the_reviews_are_in() {
    let fixture = experiment(&["Lang-1", "Lang-2", "Cli-1", "Cli-2"], "arms = ['vanilla']\nmax_rounds = 2");
    let [a, b, c] = ["Lang-1", "Lang-2", "Cli-1"].map(|bug| play(&fixture, &trial(bug, "vanilla"), "P"));
    play(&fixture, &trial("Cli-2", "vanilla"), "xx");
    assert_eq!(rows(&fixture, "arms"), ["vanilla 4 3 0–3 0 0 3 0"]);
    judge(&fixture, &a, "ann", Verdict::Correct);
    judge(&fixture, &b, "ann", Verdict::Incorrect);
    judge(&fixture, &c, "ann", Verdict::Correct);
    judge(&fixture, &c, "bob", Verdict::Incorrect);
    assert_eq!(rows(&fixture, "projects"), ["Cli vanilla 2 1 0–1 0 0 1 0", "Lang vanilla 2 2 1 1 0 0 0"]);
    assert!(comparison(&fixture).provisional);
    fixture.folder.publish_review(&Review { tie_break: true, ..review(&c, "cy", Verdict::Correct) }).unwrap();
    assert_eq!(rows(&fixture, "arms"), ["vanilla 4 3 2 1 0 0 0"]);
    assert!(!comparison(&fixture).provisional);

    judge(&fixture, &a, "bob", Verdict::Correct);
    judge(&fixture, &b, "bob", Verdict::Incorrect);
    assert_eq!(rows(&fixture, "agreement"), ["ann bob 3 2 0.400"]);
}

#[test]
fn arms_are_compared_only_on_the_bugs_that_all_finished() {
    let bugs: Vec<String> = (1..=9).map(|n| format!("Lang-{n}")).collect();
    let fixture = experiment(&bugs.iter().map(String::as_str).collect::<Vec<_>>(), TWO_ARMS);
    let mut fixes: Vec<Receipt> = bugs.iter().map(|bug| play(&fixture, &trial(bug, "ochiai"), "xP")).collect();
    for bug in &bugs[..5] {
        play(&fixture, &trial(bug, "vanilla"), "xx");
    }
    fixes.push(play(&fixture, &trial("Lang-6", "vanilla"), "P"));
    play(&fixture, &trial("Lang-7", "vanilla"), "x");
    fixture.halt(&trial("Lang-7", "vanilla"), HaltCause::Error, "the server is down");
    fixture.halt(&trial("Lang-8", "vanilla"), HaltCause::Unavailable, "no coverage");
    assert_eq!(rows(&fixture, "pairs"), ["plausible vanilla ochiai 0 5 0.0625 0.0625 too few bugs"]);
    assert!(render(&fixture, Format::Markdown, None).contains("Too few bugs for any conclusion"));

    // A limit ends a trial as a miss; an error does not.
    fixture.halt(&trial("Lang-9", "vanilla"), HaltCause::Limit, "out of tokens");
    fixes.iter().for_each(|fix| judge(&fixture, fix, "ann", Verdict::Incorrect));
    assert_eq!(
        rows(&fixture, "pairs"),
        [
            "plausible vanilla ochiai 0 6 0.0313 0.0313 ochiai is ahead",
            "correct vanilla ochiai 0 0 1.0000 1.0000 too few bugs"
        ]
    );
    assert_eq!(rows(&fixture, "arms"), ["vanilla 7 1 0 1 0 0 2", "ochiai 9 9 0 9 0 0 0"]);
    assert_eq!(rows(&fixture, "shares")[0], "vanilla 7 1 14.3% 2.6–51.3% 0 0.0% 0.0–35.4%");
    assert_eq!(rows(&fixture, "halts").len(), 3);
    assert_eq!((comparison(&fixture).only_one.len(), comparison(&fixture).warning()), (6, None));
}

#[test]
fn retries_edits_and_other_patches_improve_no_table() {
    let fixture = experiment(&["Lang-1", "Lang-2"], TWO_ARMS);
    play(&fixture, &trial("Lang-1", "vanilla"), "xx");
    play(&fixture, &trial("Lang-1", "ochiai"), "xx");
    play(&fixture, &trial("Lang-2", "ochiai"), "xx");
    let edited = trial("Lang-2", "vanilla");
    fixture.commit(&Receipt { origin: Origin::Edited, ..receipt(&edited.round(1, 1), Some(Rung::Compile)) });
    let scores = || ["arms", "shares", "pairs", "rounds", "tokens", "pass_at_k", "losses"].map(|t| rows(&fixture, t));
    let before = scores();

    fixture.commit(&receipt(&edited.round(1, 2), None));
    fixture.commit(&receipt(&trial("Lang-1", "vanilla").round(2, 1), None));
    fixture.halt(&trial("Lang-1", "ochiai"), HaltCause::Error, "a retry could not reach the server");
    fixture.commit(&Receipt { origin: Origin::Manual, ..receipt(&trial("Lang-1", "manual").round(1, 1), None) });
    assert_eq!(scores(), before);

    import(&fixture, "Lang-1", "tool");
    assert_eq!(rows(&fixture, "arms")[..2], before[0]);
    assert_eq!(before[0][0], "vanilla 2 0 0 0 0 0 0");
    assert_eq!(
        rows(&fixture, "apart"),
        ["edited vanilla 2", "imported tool 1", "manual manual 1", "retry vanilla 1"]
            .map(|s| format!("{s} 1 1 0–1 0 0 1"))
    );
}

#[test]
fn samples_give_pass_at_k_and_share_one_budget() {
    let fixture = experiment(&["Lang-1", "Lang-2"], "arms = ['vanilla']\nmax_rounds = 2\nsamples = 3");
    let sample = |bug, sample, script| play(&fixture, &TrialKey { sample, ..trial(bug, "vanilla") }, script);
    sample("Lang-1", 1, "xx");
    judge(&fixture, &sample("Lang-1", 2, "P"), "ann", Verdict::Incorrect);
    judge(&fixture, &sample("Lang-1", 3, "xP"), "ann", Verdict::Correct);
    sample("Lang-2", 1, "P");
    assert_eq!(
        rows(&fixture, "pass_at_k"),
        ["vanilla 1 66.7% 33.3%", "vanilla 2 100.0% 66.7%", "vanilla 3 100.0% 100.0%"]
    );
    assert_eq!(
        rows(&fixture, "bugs")[3..5],
        ["Lang-2 vanilla 1 1 0–1 1 100.0% 0.0–100.0%", "Lang-2 vanilla 1 1 0–1 2 n/a n/a"]
    );
    assert_eq!(rows(&fixture, "rounds")[1..], ["2 vanilla 0 0", "3 vanilla 1 0", "4 vanilla 1 0", "5 vanilla 1 1"]);
    assert_eq!(rows(&fixture, "dollars")[4..6], ["$0.25 vanilla 0 0", "$0.30 vanilla 1 0"]);
    assert_eq!(rows(&fixture, "tokens")[3..5], ["8000 vanilla 0 0", "10000 vanilla 1 0"]);
}

#[test]
fn an_unknown_cost_is_not_taken_for_nothing() {
    let fixture = experiment(&["Lang-1"], TWO_ARMS);
    play(&fixture, &trial("Lang-1", "vanilla"), "P");
    fixture.commit(&Receipt { input_tokens: None, ..receipt(&trial("Lang-1", "ochiai").round(1, 1), None) });
    assert_eq!(rows(&fixture, "tokens"), [""; 0]);
    assert!(render(&fixture, Format::Markdown, Some("tokens")).contains("1 bug with a round of unknown tokens"));
}

#[test]
fn each_lost_round_has_one_cause() {
    let fixture = experiment(&["Lang-1"], "arms = ['vanilla']\nmax_rounds = 9");
    let key = |round| trial("Lang-1", "vanilla").round(1, round);
    let stopped = |round, rung| Receipt { fix_in_prompt: Some(false), ..receipt(&key(round), Some(rung)) };
    for receipt in [
        Receipt { apply_status: ApplyStatus::Truncated, ..Receipt::blank(&key(1), Origin::Scripted) },
        Receipt { apply_status: ApplyStatus::Forbidden, ..Receipt::blank(&key(2), Origin::Scripted) },
        stopped(3, Rung::Compile),
        stopped(4, Rung::Trigger),
        stopped(5, Rung::Relevant),
        stopped(6, Rung::Full),
        Receipt { full_status: Status::Timeout, ..stopped(7, Rung::Full) },
        Receipt { tokens_hash: stopped(4, Rung::Trigger).tokens_hash, ..stopped(8, Rung::Trigger) },
        receipt(&key(9), None),
    ] {
        fixture.commit(&receipt);
    }
    assert_eq!(rows(&fixture, "losses"), ["vanilla 9 1 1 1 1 2 1 1 1"]);
    assert_eq!(rows(&fixture, "fault"), ["vanilla 0 0 1 1 100.0% 0"]);
}

#[test]
fn a_damaged_receipt_stops_the_report() {
    let fixture = experiment(&["Lang-1"], TWO_ARMS);
    let path = crate::store::paths::receipt(&play(&fixture, &trial("Lang-1", "vanilla"), "P").key());
    fixture.folder.write(&path, b"{").unwrap();
    assert!(Report::of(&fixture.folder).err().unwrap().to_string().contains(&path));
}

#[test]
fn flaky_rounds_and_excused_tests_are_in_plain_sight() {
    let fixture = experiment(&["Lang-1", "Lang-2"], "arms = ['vanilla']\nmax_rounds = 3");
    let [zone, locale, race] = ["T::zone", "T::locale", "T::race"].map(TestId::new);
    fixture.prepare("Lang-2", |record| record.environment_failures = vec![zone.clone()]);
    let key = |round| trial("Lang-1", "vanilla").round(1, round);
    fixture.commit(&Receipt { flaky_tests: vec![race.clone()], ..receipt(&key(1), Some(Rung::Full)) });
    fixture.commit(&receipt(&key(2), Some(Rung::Full)));
    fixture.commit(&Receipt {
        flaky_tests: vec![race],
        environment_failures: vec![locale, zone.clone()],
        excused_covering: vec![zone],
        ..receipt(&key(3), None)
    });

    assert_eq!(rows(&fixture, "losses"), ["vanilla 3 0 0 0 0 1 0 0 1 1"]);
    assert_eq!(rows(&fixture, "flaky"), ["Lang-1 vanilla 1 1 1 T::race"]);
    assert_eq!(rows(&fixture, "excused"), ["Lang-1 2 1 T::zone (!), T::locale", "Lang-2 1 0 T::zone"]);
    for format in [Format::Markdown, Format::Latex, Format::Html] {
        let text = render(&fixture, format, None);
        assert!(text.contains("Excused: 3 tests of 2 bugs. Warning: 1 plausible patch"), "{format}");
        assert!(text.contains("Flaky: 1 round"), "{format}");
    }
}
