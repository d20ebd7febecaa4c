//! Several reviewers on one patch.

use jiff::Timestamp;

use super::*;
use crate::record::Verdict::{Correct, Incorrect, Unsure};
use crate::record::{BugId, Review, ReviewStatus, Verdict};

fn candidate() -> Candidate {
    Candidate { bug_id: BugId::new("Lang-1"), tokens_hash: "abc".into(), rounds: Vec::new() }
}

/// In the order given. A name that ends in `!` gives a tie-break.
fn reviews(verdicts: &[(&str, Option<Verdict>)]) -> Vec<Review> {
    let review = |((name, verdict), second): (&(&str, Option<Verdict>), i64)| Review {
        tie_break: name.ends_with('!'),
        automatic: *name == "automatic",
        ..candidate().review(name.trim_end_matches('!'), *verdict, Timestamp::from_second(second).unwrap())
    };
    verdicts.iter().zip(0..).map(review).collect()
}

#[test]
fn verdicts_add_up_in_whatever_order_their_files_are_read() {
    let yes = Some(Correct);
    let no = Some(Incorrect);
    for (verdicts, expected) in [
        (&[][..], ReviewStatus::Queued),
        (&[("a", yes), ("b", yes)], ReviewStatus::Correct),
        (&[("a", Some(Unsure))], ReviewStatus::Unsure),
        (&[("a", yes), ("b", Some(Unsure))], ReviewStatus::Disputed),
        (&[("a", yes), ("a", no)], ReviewStatus::Incorrect),
        (&[("a", yes), ("a", None)], ReviewStatus::Queued),
        (&[("a", yes), ("b", no), ("c", no)], ReviewStatus::Disputed),
        (&[("a", yes), ("b", no), ("a!", no)], ReviewStatus::Incorrect),
        (&[("a", yes), ("b", no), ("a!", no), ("c!", yes)], ReviewStatus::Correct),
        (&[("a", yes), ("b", no), ("a!", no), ("a!", None)], ReviewStatus::Disputed),
    ] {
        let forward: Reviews = reviews(verdicts).into_iter().collect();
        let backward: Reviews = reviews(verdicts).into_iter().rev().collect();
        for all in [forward, backward] {
            assert_eq!(all.status(&candidate().bug_id, "abc"), expected, "{verdicts:?}");
        }
    }
}

#[test]
fn a_reviewer_sees_the_others_only_after_their_own_verdict() {
    let all: Reviews = reviews(&[("a", Some(Correct)), ("b", Some(Incorrect))]).into_iter().collect();
    let bug = candidate().bug_id;
    assert_eq!(all.visible_to("a", &bug, "abc").len(), 2);
    assert!(all.visible_to("c", &bug, "abc").is_empty());
    assert_eq!(all.status_for("c", &bug, "abc"), ReviewStatus::Queued);
    assert!(Queue::Open.holds(&candidate(), &all, "c") && !Queue::Open.holds(&candidate(), &all, "a"));
    assert!(Queue::Disputed.holds(&candidate(), &all, "a"));
}

#[test]
fn an_automatic_verdict_leaves_nothing_to_review() {
    let all: Reviews = reviews(&[("automatic", Some(Correct))]).into_iter().collect();
    assert!(!Queue::Open.holds(&candidate(), &all, "a"));
    assert!(check_reviewer("automatic").is_err() && check_reviewer("../a").is_err() && check_reviewer("a.b").is_ok());
}
