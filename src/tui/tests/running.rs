//! What the keys of the run screen do.

use crossterm::event::{Event, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::desk::Desk;
use super::folders::{experiment, patch, round};
use crate::board::fixture::{activity, trial};
use crate::record::*;
use crate::tui::state::{Effect, Write};
use crate::tui::update::{Message, update};

fn posted(request: [Request; 1]) -> Option<Effect> {
    Some(Effect::post(request))
}

fn listed(desk: &Desk) -> String {
    desk.state.manifest.rows.iter().map(|at| desk.state.board.bugs[*at].id.as_str()).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_controls_are_a_bugs_first_rounds() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    assert_eq!(desk.spot(), "Lang-1/vanilla/1/2");
    desk.press("[[");
    desk.shows("control: developer's fix");
    desk.shows("text.charAt(2)");
    desk.press("[[[[");
    desk.shows("control: empty");
    desk.press("}}");
    assert_eq!(desk.spot(), "Lang-1/vanilla/1/2");
}

#[test]
fn it_follows_the_run_until_the_user_moves() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let run = |desk: &mut Desk, bug: &str, seconds| {
        fixture.beat(EngineState::Running, vec![activity(&trial(bug, "vanilla").round(1, 1), Stage::Calling)]);
        desk.wait(seconds);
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
    let mut desk = Desk::watching(&fixture);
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
    desk.press("tO");
    assert_eq!((listed(&desk).as_str(), desk.state.page.is_none()), ("Cli-5", true));
}

#[test]
fn space_goes_around_what_needs_a_person() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let stops: Vec<_> = (0..4)
        .map(|_| {
            desk.press(" ");
            desk.state.cursor.as_ref().map(|cursor| format!("{}/{}", cursor.bug, cursor.arm)).unwrap()
        })
        .collect();
    assert_eq!(stops, ["Lang-1/ochiai", "Lang-1/diagnostic_advice", "Lang-10/ochiai", "Lang-1/vanilla"]);
}

#[test]
fn an_error_is_retried_at_once_and_an_ended_trial_after_a_question() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    assert_eq!(desk.press("rn"), None);
    assert_eq!(desk.press("r\n"), posted([Request::Retry { trial: trial("Lang-1", "vanilla") }]));
    let error = || posted([Request::Retry { trial: trial("Lang-10", "ochiai") }]);
    assert_eq!(desk.press("R"), error());
    assert_eq!(desk.press("j→r"), error());
}

#[test]
fn p_pauses_resumes_or_starts() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    assert_eq!(desk.press("p\n"), Some(Effect::Write(Write::Run)));
    fixture.beat(EngineState::Running, Vec::new());
    desk.settle();
    assert_eq!(desk.press("p"), Some(Effect::Write(Write::Pause)));
    fixture.folder.set_pause(Some(&Pause::default())).unwrap();
    desk.settle();
    assert_eq!(desk.press("p"), Some(Effect::Write(Write::Resume)));
}

#[test]
fn the_prompt_the_patch_or_the_commands_are_copied() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let mut copied = |keys| match desk.press(keys) {
        Some(Effect::Copy(clipping)) => clipping.text,
        other => panic!("nothing was copied, but {other:?}"),
    };
    assert_eq!(copied("[y1"), "# Fix Lang-1\nGuidance of vanilla.");
    assert_eq!(copied("y2").as_bytes(), patch("digits > 9").diff());
    let commands = copied("y3");
    assert!(commands.starts_with("patchdeck try smoke Lang-1 smoke/patches/Lang-1/vanilla.s1.a1.r1.diff\n"));
    assert!(commands.contains("defects4j checkout -p Lang -v 1b"));
}

#[test]
fn a_bug_is_added_by_name_and_its_controls_are_asked_for() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    assert_eq!(desk.press("GC"), posted([Request::Controls { bug_id: BugId::new("Cli-5") }]));
    assert_eq!(desk.press("+ lang 7\n"), Some(Effect::Write(Write::AddBug("lang 7".into()))));

    update(&mut desk.state, Message::BugAdded(BugId::new("Lang-7")));
    desk.settle();
    fixture.prepare("Lang-7", |_| {});
    desk.settle();
    desk.shows("▸Lang-7   controls passed");
}

#[test]
fn code_scrolls_sideways_and_a_far_change_is_in_sight_at_once() {
    let fixture = experiment();
    let long = format!("digits > 8 && {} && far", ["text.isEmpty()"; 8].join(" && "));
    round(&fixture, &trial("Lang-10", "vanilla").round(1, 1), &long, None);
    round(&fixture, &trial("Lang-10", "vanilla").round(2, 1), &long.replace("far", "farther"), None);
    let mut desk = Desk::watching(&fixture);
    desk.press("j3");
    desk.hides("farther");
    desk.press("→→→→→→→→");
    desk.shows("&& farther) {");

    desk.press("P[P");
    desk.shows("&& farther) {");
    desk.shows("&& far) {");
}

#[test]
fn prompts_compare_across_arms_and_any_pane_is_searched() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    desk.press("[P→P\t");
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
    let mut desk = Desk::watching(&fixture);
    let mouse = |desk: &mut Desk, kind, column, row| {
        update(
            &mut desk.state,
            Message::Input(Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE })),
        );
        desk.settle();
    };
    mouse(&mut desk, MouseEventKind::Down(MouseButton::Left), 20, 5);
    assert_eq!(desk.spot(), "Lang-1/ochiai/1/1");
    desk.press("5");
    desk.shows("origin");
    mouse(&mut desk, MouseEventKind::ScrollDown, 60, 21);
    desk.hides("origin");
}
