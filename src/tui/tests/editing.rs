//! Step mode, and what goes to the user's editor and comes back.

use super::desk::Desk;
use super::folders::{FILE, SOURCE, experiment, patch, round_of};
use crate::board::fixture::{activity, trial};
use crate::patch::{FileChange, Patch};
use crate::record::*;
use crate::store::paths;
use crate::tui::screen::Pane;
use crate::tui::state::{EditJob, Effect};
use crate::tui::update::{self, update};

#[track_caller]
fn opened(desk: &mut Desk, keys: &str) -> EditJob {
    let Some(Effect::Edit(job)) = desk.press(keys) else { panic!("{keys} opens no editor:\n{}", desk.screen()) };
    job
}

#[track_caller]
fn edit(desk: &mut Desk, keys: &str, change: impl Fn(&str) -> String) -> Option<Effect> {
    let job = opened(desk, keys);
    let saved = change(std::str::from_utf8(&job.bytes).unwrap());
    update(&mut desk.state, update::Message::Edited(Box::new(job), Ok(saved.into())))
}

fn as_text(patch: &Patch) -> String {
    String::from_utf8(patch.diff()).unwrap()
}

fn manual(text: String) -> Option<Effect> {
    Some(Effect::post([Request::Patch { bug_id: BugId::new("Lang-1"), text }]))
}

#[test]
fn a_held_round_is_sent_edited_or_answered() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    fixture.beat(EngineState::Running, vec![activity(&key, Stage::Step { draft: "Fix it.".into() })]);
    let mut desk = Desk::watching(&fixture);
    desk.shows("Fix it.");

    let step = |action| Some(Effect::post([Request::Step { key: key.clone(), action }]));
    assert_eq!(desk.press("\n"), step(StepAction::Send));
    assert_eq!(edit(&mut desk, "e", |text| format!("{text}\n")), None);
    assert_eq!(edit(&mut desk, "e", |text| format!("{text} Do.")), step(StepAction::Prompt("Fix it. Do.".into())));
    assert_eq!(edit(&mut desk, "D", |text| format!("{text}a diff")), step(StepAction::Patch("a diff".into())));
    let written = step(StepAction::Patch(as_text(&patch("digits > 7"))));
    assert_eq!(edit(&mut desk, "E", |text| text.replace("> 8", "> 7")), written);
    assert_eq!(desk.press("v\n"), None, "in review, enter sends nothing");
}

#[test]
fn a_held_message_is_shown_once() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    fixture.folder.write_json(&paths::prompt(&key), &[Message::user("Fix it.")]).unwrap();
    fixture.beat(EngineState::Running, vec![activity(&key, Stage::Step { draft: "Fix it.".into() })]);
    let mut desk = Desk::watching(&fixture);
    desk.shows("Held by step mode");
    desk.hides("First prompt");
    assert_eq!(desk.state.pager(Pane::Prompt).doc.rows.len(), 2);
}

#[test]
fn the_java_file_opens_patched_at_its_change_and_comes_back_as_a_diff() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let job = opened(&mut desk, "E");
    assert_eq!((job.file_name.as_str(), job.line), ("Numbers.java", 7));
    assert_eq!(job.bytes, SOURCE.replace("> 8", ">= 8").as_bytes());

    assert_eq!(edit(&mut desk, "E", |_| SOURCE.into()), None, "the buggy version is no patch");
    assert_eq!(edit(&mut desk, "E", |text| text.replace(">= 8", ">= 9")), manual(as_text(&patch("digits >= 9"))));
}

#[test]
fn the_raw_diff_can_be_edited_too() {
    let fixture = experiment();
    let sent = edit(&mut Desk::watching(&fixture), "D", |text| format!("{text}more"));
    assert_eq!(sent, manual(as_text(&patch("digits >= 8")) + "more"));
}

#[test]
fn of_a_patch_to_two_files_one_is_edited_and_the_other_kept() {
    let fixture = experiment();
    let with_helper = |source: &str| {
        let helper = FileChange { path: "src/Helper.java".into(), before: None, after: Some(source.into()) };
        Patch { changes: [patch("digits > 9").changes, vec![helper]].concat(), repairs: Vec::new() }
    };
    round_of(&fixture, &trial("Lang-1", "vanilla").round(2, 1), &with_helper("class Helper {}\n"), None);
    let mut desk = Desk::watching(&fixture);
    assert!(FILE.ends_with(&opened(&mut desk, "E2").file_name));
    let sent = edit(&mut desk, "E1", |text| text.replace("class", "enum"));
    assert_eq!(sent, manual(as_text(&with_helper("enum Helper {}\n"))));
}
