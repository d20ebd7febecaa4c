//! Triage from the keyboard.

use super::desk::Desk;
use super::folders::{FILE, SOURCE, experiment, patch, patch_to, round, round_of};
use crate::board::Board;
use crate::board::fixture::{Fixture, trial};
use crate::record::*;
use crate::store::paths;
use crate::tui::screen::Screen;
use crate::tui::state::{Effect, Write};
use crate::tui::update::{Message, update};

fn statuses(fixture: &Fixture) -> Vec<ReviewStatus> {
    let board = Board::load(&fixture.folder).unwrap();
    board.candidates.iter().map(|it| board.reviews.status(&it.bug_id, &it.tokens_hash)).collect()
}

#[test]
fn nothing_in_a_blind_review_names_an_arm_or_a_model() {
    let fixture = experiment();
    let mut desk = Desk::reviewing(&fixture);
    desk.resize(160, 48);
    for keys in ["", "x", "=", "W", "⎋F", "⎋]", "W", "⎋a", "t", "!", "z"] {
        desk.press(keys);
        ["vanilla", "ochiai", "diagnostic", "secret-model"].into_iter().for_each(|name| desk.hides(name));
    }
    assert!(desk.judge("zc\n").blind);
    desk.press("b");
    desk.shows("secret-model");
    assert!(!desk.judge("bc\n").blind, "what was seen stays seen");
}

#[test]
fn a_patch_seen_on_the_run_screen_is_not_judged_blind() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let seen = patch("digits >= 8").tokens_hash();
    for review in [desk.judge("vc\n"), desk.judge("c\n")] {
        assert_eq!(review.blind, review.tokens_hash != seen);
    }
}

#[test]
fn a_verdict_takes_reasons_and_a_note_and_can_be_undone() {
    let fixture = experiment();
    let mut desk = Desk::reviewing(&fixture);
    desk.shows("1 of 2 to review");
    let review = desk.judge("#only one value\ni3\n");
    assert_eq!((review.reasons, review.note.as_str()), (vec!["overfitting".to_owned()], "only one value"));
    assert_eq!(desk.judge("c\n").note, "");
    desk.shows("You have judged every plausible patch.");
    assert_eq!(statuses(&fixture), [ReviewStatus::Incorrect, ReviewStatus::Correct]);
    desk.press("uu");
    desk.shows("only one value");
    assert_eq!(statuses(&fixture), [ReviewStatus::Queued; 2]);
    desk.press("s\nddc\n");
    assert_eq!(statuses(&fixture)[0], ReviewStatus::Correct);
    desk.press("u");
    assert_eq!(statuses(&fixture)[0], ReviewStatus::Unsure, "undo restores the verdict before");
}

#[test]
fn a_second_reviewer_sees_nothing_of_the_first_until_the_tie_break() {
    let fixture = experiment();
    Desk::reviewing(&fixture).press("#looks right\nc\nc\n");
    let run = Desk::open(&fixture, Screen::Run, "second");
    ["★", "first"].into_iter().for_each(|text| run.hides(text));
    let mut desk = Desk::open(&fixture, Screen::Review, "second");
    desk.hides("first");
    desk.press("i\nc\n");
    assert_eq!(statuses(&fixture), [ReviewStatus::Disputed, ReviewStatus::Correct]);
    desk.press("d");
    desk.shows("first: correct (blind): looks right");
    assert!(desk.judge("i\n").tie_break);
    assert_eq!(statuses(&fixture), [ReviewStatus::Incorrect, ReviewStatus::Correct]);
}

#[test]
fn a_key_that_comes_before_its_patch_judges_nothing() {
    let fixture = experiment();
    let mut desk = Desk::reviewing(&fixture);
    let mut press = || desk.hit('c').or(desk.hit('\n'));
    assert!(press().is_some());
    assert_eq!(press(), None);
}

#[test]
fn a_verdict_that_was_not_saved_does_not_seem_to_stand() {
    let fixture = experiment();
    let mut desk = Desk::reviewing(&fixture);
    desk.hit('c');
    let Some(Effect::Write(Write::Review(review))) = desk.hit('\n') else { panic!("no verdict") };
    update(&mut desk.state, Message::Failed("the disk is full".into(), Some(review)));
    desk.shows("of 2 to review");
    desk.shows("the disk is full");
}

#[test]
fn m_marks_with_a_note_for_every_arm_with_the_same_tokens() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    assert_eq!(desk.press("[mc\n"), None, "round 1 is not plausible");
    let review = desk.judge("⎋]mcsame as the fix\n");
    assert_eq!(
        (review.verdict, review.note.as_str(), review.blind),
        (Some(Verdict::Correct), "same as the fix", false)
    );
    assert_eq!(desk.screen().lines().nth(5).unwrap().matches('★').count(), 2);
}

#[test]
fn no_key_pressed_once_or_held_down_records_a_verdict() {
    let fixture = experiment();
    for screen in [Screen::Run, Screen::Review] {
        for key in ('!'..='~').chain([' ', '\n', '\t']) {
            Desk::open(&fixture, screen, "first").press(&key.to_string().repeat(3));
        }
        Desk::open(&fixture, screen, "first").press("cj\nic\ns⎋\n");
    }
    assert_eq!(fixture.folder.review_files().unwrap(), [""; 0]);
}

#[test]
fn the_queue_is_filtered_and_shows_how_far_along_it_is() {
    let fixture = experiment();
    round(&fixture, &trial("Lang-10", "vanilla").round(1, 1), "digits > 7", None);
    let mut desk = Desk::reviewing(&fixture);
    desk.shows("0/3 judged");
    desk.press("/lang-10\n");
    desk.shows("1 of 1 to review");
    assert_eq!(desk.judge("c\n").bug_id.as_str(), "Lang-10");
    desk.shows("1/1 judged");
    desk.press("⎋");
    desk.shows("1/3 judged");

    let of_one_arm = desk.judge("/ochiai\ni\n");
    assert!(!of_one_arm.blind, "the filter told the arm");
    assert!(desk.judge("⎋i\n").blind);
}

#[test]
fn a_twin_follows_its_like_with_the_earlier_verdict_offered() {
    let fixture = experiment();
    let renamed = SOURCE.replace("digits > 8", "(digits >= 8)").replace("digits", "count");
    round_of(&fixture, &trial("Lang-1", "tool").round(1, 1), &patch_to(SOURCE, &renamed), None);
    for (arm, condition) in [("a", "digits > 1"), ("b", "digits > 2"), ("c", "digits > 3"), ("d", "digits > 4")] {
        round(&fixture, &trial("Lang-1", arm).round(1, 1), condition, None);
    }
    let mut desk = Desk::reviewing(&fixture);
    let is_a_twin = |desk: &Desk| desk.screen().contains(">=");
    for _ in 0..7 {
        if !is_a_twin(&desk) {
            desk.press("]");
        }
    }
    desk.hides("one you judged");

    let first = desk.judge("i4\n");
    desk.shows("it is one you judged incorrect");
    assert_eq!(statuses(&fixture).iter().filter(|status| **status != ReviewStatus::Queued).count(), 1);
    let second = desk.judge("i\n");
    assert!(second.tokens_hash != first.tokens_hash && second.reasons == ["incomplete"]);
}

#[test]
fn a_reformatted_method_shows_its_changed_operator_at_once_and_keys_go_from_change_to_change() {
    let fixture = Fixture::new(&["Lang-1"]);
    let bug = BugId::new("Lang-1");
    let body: String =
        (0..20).map(|n| format!("        if (x > {n})\n        {{\n            y += {n};\n        }}\n")).collect();
    let buggy = format!("class Numbers {{\n    void f() {{\n{body}    }}\n}}\n");
    let fixed = buggy.replace("x > 3)", "x > 30)");
    let reformatted =
        fixed.replace(")\n        {", ") { // why").replace("        ", "\t").replace("x > 17", "x >= 17");
    fixture.folder.write(&paths::original(&bug, FILE), buggy.as_bytes()).unwrap();
    fixture.folder.write(&paths::fix(&bug), &patch_to(&buggy, &fixed).diff()).unwrap();
    round_of(&fixture, &trial("Lang-1", "vanilla").round(1, 1), &patch_to(&buggy, &reformatted), None);

    let mut review = Desk::reviewing(&fixture);
    review.shows("against the fix (−) ─ 1 change ─ layout hidden");
    review.shows("+ if (x >= 17)");
    review.press("=z");
    review.hides("x >= 17");

    let mut run = Desk::watching(&fixture);
    run.press("xx");
    run.shows("x > 30");
    run.hides("x >= 17");
    run.press(".");
    run.shows("x >= 17");
    run.press(",");
    run.shows("x > 30");
}

#[test]
fn a_long_line_shows_both_ends_of_its_difference_from_the_fix() {
    let fixture = experiment();
    let long = format!("first() && {} && last()", ["text.isEmpty()"; 6].join(" && "));
    round(&fixture, &trial("Lang-10", "vanilla").round(1, 1), &long, None);
    let mut desk = Desk::reviewing(&fixture);
    desk.press("/lang-10\nz");
    desk.shows("first()");
    desk.shows("last()");
}
