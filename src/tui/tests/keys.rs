//! What the keys of the run screen do.

use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::*;
use crate::board::fixture::activity;
use crate::tui::layout::Pane;

fn posted(requests: Vec<Request>) -> Option<Effect> {
    Some(Effect::Write(Write::Post(requests)))
}

fn listed(desk: &Desk) -> String {
    desk.state.manifest.rows.iter().map(|at| desk.state.board.bugs[*at].id.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_controls_are_a_bugs_first_rounds() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    assert_eq!(desk.spot(), "Lang-1/vanilla/1/2");
    desk.press("[[");
    desk.shows("control: fix");
    desk.shows("text.charAt(2)");
    desk.press("[[[[");
    desk.shows("control: empty");
    desk.press("}}");
    assert_eq!(desk.spot(), "Lang-1/vanilla/1/2");
}

#[test]
fn it_follows_the_run_until_the_user_moves() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    let run = |desk: &mut Desk, bug: &str, seconds| {
        fixture.beat(EngineState::Running, vec![activity(&trial(bug, "vanilla").round(1, 1), Stage::Calling)]);
        desk.state.now += jiff::SignedDuration::from_secs(seconds);
        desk.settle();
        desk.state.cursor.as_ref().unwrap().bug.to_string()
    };
    assert_eq!(run(&mut desk, "Lang-10", 0), "Lang-10");
    assert_eq!(run(&mut desk, "Cli-5", 1), "Lang-10", "the end of a trial stays long enough to be seen");
    assert_eq!(run(&mut desk, "Cli-5", 1), "Cli-5");
    desk.press("g");
    assert_eq!(run(&mut desk, "Cli-5", 9), "Lang-1");
    desk.press("f");
    assert_eq!(desk.spot(), "Cli-5/vanilla/1/1");
}

#[test]
fn filters_and_orders() {
    let fixture = experiment();
    round(&fixture, &trial("Cli-5", "ochiai").round(1, 1), "true", None);
    for arm in ["vanilla", "diagnostic_advice"] {
        (1..=3).for_each(|nth| round(&fixture, &trial("Cli-5", arm).round(1, nth), "false", Some(Rung::Compile)));
    }
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    for (filter, bugs) in [
        ("lang", "Lang-1 Lang-10"),
        ("LANG-1", "Lang-1"),
        ("lang plausible", "Lang-1"),
        ("-plausible", "Lang-10"),
        ("error", "Lang-10"),
        ("vanilla error", ""),
        ("vanilla failed", "Cli-5"),
        ("queued", "Lang-1 Cli-5"),
        ("ochiai only", "Cli-5"),
    ] {
        desk.press(&format!("/{filter}\n"));
        assert_eq!(listed(&desk), bugs, "{filter}");
        desk.press("⎋");
    }
    desk.press("o");
    assert_eq!(listed(&desk), "Cli-5 Lang-1 Lang-10");
    desk.press("to");
    assert_eq!((listed(&desk).as_str(), desk.state.page.is_none()), ("Cli-5", true));
}

#[test]
fn n_goes_around_what_needs_a_person() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    let stops: Vec<_> = (0..4)
        .map(|_| {
            desk.press("n");
            desk.state.cursor.as_ref().map(|cursor| format!("{}/{}", cursor.bug, cursor.arm)).unwrap()
        })
        .collect();
    assert_eq!(stops, ["Lang-1/ochiai", "Lang-1/diagnostic_advice", "Lang-10/ochiai", "Lang-1/vanilla"]);
}

#[test]
fn an_error_is_retried_at_once_and_an_ended_trial_after_a_question() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    assert_eq!(desk.press("rn"), None);
    assert_eq!(desk.press("ry"), posted(vec![Request::Retry { trial: trial("Lang-1", "vanilla") }]));
    let error = || posted(vec![Request::Retry { trial: trial("Lang-10", "ochiai") }]);
    assert_eq!(desk.press("R"), error());
    assert_eq!(desk.press("j→r"), error());
}

#[test]
fn p_pauses_resumes_or_starts() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    assert_eq!(desk.press("py"), Some(Effect::Write(Write::Run)));
    fixture.beat(EngineState::Running, Vec::new());
    desk.settle();
    assert_eq!(desk.press("p"), Some(Effect::Write(Write::Pause(true))));
    fixture.folder.set_pause(Some(&Pause::default())).unwrap();
    desk.settle();
    assert_eq!(desk.press("p"), Some(Effect::Write(Write::Pause(false))));
}

#[test]
fn a_held_round_is_sent_edited_or_answered() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    fixture.beat(EngineState::Running, vec![activity(&key, Stage::Step { draft: "Fix it.".into() })]);
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.shows("Fix it.");
    let step = |action| posted(vec![Request::Step { key: key.clone(), action }]);
    assert_eq!(desk.press("\n"), step(StepAction::Send));
    let mut append = |keys: &str, more: &str| {
        let Some(Effect::Edit(edit)) = desk.press(keys) else { panic!("{keys} opens no editor") };
        let saved = format!("{}{more}", edit.text);
        update(&mut desk.state, Msg::Edited(edit, Ok(saved)))
    };
    assert_eq!(append("e", "\n"), None);
    assert_eq!(append("e", " Please."), step(StepAction::Prompt("Fix it. Please.".into())));
    assert_eq!(append("E", "a diff"), step(StepAction::Patch("a diff".into())));
    let text = String::from_utf8(patch("digits >= 8").diff()).unwrap() + "more";
    assert_eq!(append("gE", "more"), posted(vec![Request::Patch { bug_id: BugId::new("Lang-1"), text }]));
}

#[test]
fn a_held_message_is_shown_once() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    let messages = [Message::user("Fix it.")];
    fixture.folder.write_json(&paths::prompt(&key), &messages).unwrap();
    fixture.beat(EngineState::Running, vec![activity(&key, Stage::Step { draft: "Fix it.".into() })]);
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.shows("Held by step mode");
    desk.hides("First prompt");
    assert_eq!(desk.state.pager(Pane::Prompt).doc.rows.len(), 2);
}

#[test]
fn y_copies_the_prompt_the_patch_or_the_commands() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    assert_eq!(desk.press("[yp"), Some(Effect::Copy("# Fix Lang-1\nGuidance of vanilla.".into())));
    assert_eq!(desk.press("yd"), Some(Effect::Copy(String::from_utf8(patch("digits > 9").diff()).unwrap())));
    let Some(Effect::Copy(commands)) = desk.press("yc") else { panic!("nothing was copied") };
    assert!(commands.starts_with("patchdeck try smoke Lang-1 smoke/patches/Lang-1/vanilla.s1.a1.r1.diff\n"));
    assert!(commands.contains("defects4j checkout -p Lang -v 1b"));
}

#[test]
fn prompts_compare_across_arms_and_any_pane_is_searched() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.press("[c→c\t");
    desk.shows("- Guidance of vanilla.");
    desk.shows("+ Guidance of ochiai.");
    desk.press("⎋5");
    desk.hides("tokens_hash");
    desk.press("/TOKENS_h\n");
    desk.shows("tokens_hash");
}

#[test]
fn the_mouse_picks_a_cell_and_scrolls_the_pane_under_it() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    let mouse = |desk: &mut Desk, kind, column, row| {
        update(
            &mut desk.state,
            Msg::Input(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })),
        );
        desk.settle();
    };
    mouse(&mut desk, MouseEventKind::Down(MouseButton::Left), 22, 4);
    assert_eq!(desk.spot(), "Lang-1/ochiai/1/1");
    desk.shows("m marks it");
    mouse(&mut desk, MouseEventKind::ScrollDown, 60, 21);
    desk.hides("m marks it");
}
