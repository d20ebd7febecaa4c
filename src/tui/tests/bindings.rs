//! The default keys, the preset of release 1, and the list of actions.

use std::collections::HashSet;

use super::desk::Desk;
use super::folders::experiment;
use crate::tui::keys::load_keymap;
use crate::tui::state::{Effect, Write};

#[test]
fn a_default_key_means_one_thing_and_the_manual_names_every_action() {
    let manual = include_str!("../../../docs/keys.md");
    let mut keys = HashSet::new();
    let mut names = HashSet::new();
    for command in &Desk::watching(&experiment()).state.keymap.commands {
        assert!(names.insert(command.name), "two actions are named {}", command.name);
        assert!(manual.contains(&format!("`{}`", command.name)), "docs/keys.md lacks {}", command.name);
        for key in command.keys.split_whitespace() {
            assert!(keys.insert(key), "{key} is bound twice");
        }
    }
}

#[test]
fn the_preset_brings_back_the_keys_of_release_1() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let path = fixture.folder.path("keys.toml");
    std::fs::write(&path, "\u{feff}preset = 'release-1'\r\n").unwrap();
    desk.state.keymap = load_keymap(desk.state.keymap.clone(), &path).unwrap();

    assert_eq!(desk.press("s"), Some(Effect::Write(Write::StepMode { on: true })));
    assert!(matches!(desk.press("yd"), Some(Effect::Copy(clipping)) if clipping.name == "patch"));
    assert!(matches!(desk.press("ry"), Some(Effect::Write(Write::Post(_)))));
    desk.press("c3→c");
    desk.shows("Lang-1/vanilla/1/2 (−) with Lang-1/ochiai/1/1 (+)");
    desk.press("qn");
    assert_eq!(desk.spot(), "Lang-1/diagnostic_advice/1/1");
    assert_eq!(desk.judge("mcfine\n").note, "fine");

    desk.press("vt");
    desk.shows("Failing test");
    assert_eq!(desk.press("q3nnarrow\ni"), None, "a verdict still asks first");
    let review = desk.judge("\n");
    assert_eq!((review.reasons, review.note), (vec!["overfitting".into()], "narrow".into()));
}

#[test]
fn an_action_is_found_by_its_words_and_run() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    desk.press(":STEP hold");
    desk.shows("step mode: hold each round before its call");
    desk.hides("retry");
    assert_eq!(desk.press("\n"), Some(Effect::Write(Write::StepMode { on: true })));

    desk.press(":log↓\n");
    desk.shows("Harness log");
    desk.press("⎋:undo\n");
    desk.shows("That belongs to the review queue; v goes there.");
}
