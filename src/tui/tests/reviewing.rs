//! Triage from the keyboard.

use super::*;

fn statuses(fixture: &Fixture) -> Vec<ReviewStatus> {
    let board = Board::load(&fixture.folder).unwrap();
    board.candidates.iter().map(|it| board.reviews.status(&it.bug_id, &it.tokens_hash)).collect()
}

#[track_caller]
fn written(effect: Option<Effect>) -> Review {
    let Some(Effect::Write(Write::Review(review))) = effect else { panic!("no verdict, but {effect:?}") };
    review
}

#[test]
fn nothing_in_a_blind_review_names_an_arm_or_a_model() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Review, "first");
    desk.resize(160, 48);
    for keys in ["", "x", "w", "⎋t", "⎋]", "w", "⎋z"] {
        desk.press(keys);
        ["vanilla", "ochiai", "diagnostic", "secret-model"].into_iter().for_each(|name| desk.hides(name));
    }
    assert!(written(desk.press("zc")).blind);
    desk.press("b");
    desk.shows("secret-model");
    assert!(!written(desk.press("bc")).blind, "what was seen stays seen");
}

#[test]
fn a_patch_seen_on_the_run_screen_is_not_judged_blind() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    let seen = patch("digits >= 8").tokens_hash();
    for review in [written(desk.press("vc")), written(desk.press("c"))] {
        assert_eq!(review.blind, review.tokens_hash != seen);
    }
}

#[test]
fn one_key_judges_and_u_undoes() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Review, "first");
    desk.shows("1 of 2 to review");
    let review = written(desk.press("3nonly one value\ni"));
    assert_eq!((review.reasons, review.note.as_str()), (vec!["overfitting".to_owned()], "only one value"));
    assert_eq!(written(desk.press("c")).note, "");
    desk.shows("You have judged every plausible patch.");
    assert_eq!(statuses(&fixture), [ReviewStatus::Incorrect, ReviewStatus::Correct]);
    desk.press("uu");
    desk.shows("only one value");
    assert_eq!(statuses(&fixture), [ReviewStatus::Queued; 2]);
    desk.press("sddc");
    assert_eq!(statuses(&fixture)[0], ReviewStatus::Correct);
    desk.press("u");
    assert_eq!(statuses(&fixture)[0], ReviewStatus::Unsure, "undo restores the verdict before");
}

#[test]
fn a_second_reviewer_sees_nothing_of_the_first_until_the_tie_break() {
    let fixture = experiment();
    Desk::open(&fixture, Screen::Review, "first").press("nlooks right\ncc");
    let run = Desk::open(&fixture, Screen::Run, "second");
    ["★", "first"].into_iter().for_each(|text| run.hides(text));
    let mut desk = Desk::open(&fixture, Screen::Review, "second");
    desk.hides("first");
    desk.press("ic");
    assert_eq!(statuses(&fixture), [ReviewStatus::Disputed, ReviewStatus::Correct]);
    desk.press("d");
    desk.shows("first: correct (blind): looks right");
    assert!(written(desk.press("i")).tie_break);
    assert_eq!(statuses(&fixture), [ReviewStatus::Incorrect, ReviewStatus::Correct]);
}

#[test]
fn a_key_that_comes_before_its_patch_judges_nothing() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Review, "first");
    let mut press = || update(&mut desk.state, Msg::Input(Event::Key(KeyCode::Char('c').into())));
    assert!(press().is_some());
    assert_eq!(press(), None);
}

#[test]
fn a_verdict_that_was_not_saved_does_not_seem_to_stand() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Review, "first");
    let review = written(update(&mut desk.state, Msg::Input(Event::Key(KeyCode::Char('c').into()))));
    update(&mut desk.state, Msg::Failed("the disk is full".into(), Some(review)));
    desk.shows("of 2 to review");
    desk.shows("the disk is full");
}

#[test]
fn m_marks_with_a_note_for_every_arm_with_the_same_tokens() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    assert_eq!(desk.press("[mc"), None, "round 1 is not plausible");
    let review = written(desk.press("⎋]mcsame as the fix\n"));
    assert_eq!(
        (review.verdict, review.note.as_str(), review.blind),
        (Some(Verdict::Correct), "same as the fix", false)
    );
    assert_eq!(desk.screen().lines().nth(4).unwrap().matches('★').count(), 2);
}
