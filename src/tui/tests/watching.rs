//! Watching work that runs, waits or is stuck.

use super::desk::Desk;
use super::folders::{experiment, prompt};
use crate::board::fixture::{activity, trial};
use crate::record::*;
use crate::tui::state::Effect;

#[test]
fn a_reply_is_followed_as_it_streams_in() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    prompt(&fixture, &key);
    let reply = format!("{}the newest words", "older words\n".repeat(40));
    fixture.beat(EngineState::Running, vec![Activity { reply, ..activity(&key, Stage::Calling) }]);
    Desk::watching(&fixture).shows("the newest words");
}

#[test]
fn a_trajectory_grows_by_a_line_for_each_step_and_each_step_opens() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    prompt(&fixture, &key);
    let call = ToolCall { name: "grep".into(), arguments: r#"{"pattern": "hex"}"#.into(), ..ToolCall::default() };
    let steps = [
        Step::Model(Box::new(Reply::written("I will search.\nThen read.".into(), Origin::Model))),
        Step::Tool(ToolStep { call, result: "A.java:7: \x1b[2Jhex".into(), outcome: ToolOutcome::Done, millis: 1 }),
    ];
    let save = |saved_steps: usize| {
        fixture.folder.write_json(&crate::store::paths::trajectory(&key), &&steps[..saved_steps]).unwrap();
        fixture.beat(EngineState::Running, vec![Activity { saved_steps, ..activity(&key, Stage::Calling) }]);
    };
    save(1);
    let mut desk = Desk::watching(&fixture);
    desk.shows("1 I will search.");
    save(2);
    desk.wait(1);
    desk.shows("grep hex  1 line");
    desk.hides("Then read.");

    desk.press(")");
    desk.shows("Then read.");
    desk.press(")");
    desk.hides("Then read.");
    desk.shows("A.java:7: \u{fffd}[2Jhex");
    desk.press(")");
    desk.hides("A.java:7");
}

#[test]
fn a_stalled_call_is_named_and_cancelled_from_anywhere_in_the_manifest() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let stuck = trial("Lang-10", "vanilla");
    let since = desk.state.now - jiff::SignedDuration::from_secs(70);
    let call = Activity { since, last_heard: Some(desk.state.now), ..activity(&stuck.round(1, 1), Stage::Calling) };
    fixture.beat(EngineState::Running, vec![call]);
    desk.wait(1);
    desk.hides("No byte");
    desk.wait(3);
    desk.shows("No byte from the model for 4 s: Lang-10/vanilla/1 (X cancels)");
    desk.shows("calling the model, 1 min 14 s");

    let cancel = Request::Cancel { trial: stuck.clone() };
    let retry = Request::Retry { trial: stuck };
    assert_eq!(desk.press("gXj"), None);
    assert_eq!(desk.press("X2"), Some(Effect::post([cancel.clone()])));
    assert_eq!(desk.press("gX\n"), Some(Effect::post([cancel, retry])));
}

#[test]
fn all_that_runs_says_what_it_waits_for() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let since = desk.state.now;
    let waiting = |arm, stage| Activity { since, ..activity(&trial("Cli-5", arm).round(1, 1), stage) };
    let for_lock = Stage::Waiting { reason: "the cache's lock".into() };
    fixture.beat(EngineState::Running, vec![waiting("vanilla", Stage::Queued), waiting("ochiai", for_lock)]);
    desk.wait(9);
    desk.press("a2");
    desk.shows("Cli-5/vanilla/1  waiting for a free workspace, 9 s");
    desk.shows("Cli-5/ochiai/1  waiting for the cache's lock, 9 s");
}

#[test]
fn events_come_in_as_they_happen_and_can_be_filtered() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    desk.press("a/ERROR -cli\n");
    desk.hides("round 1");
    desk.shows("Lang-10/ochiai/1  error: the provider answered 503");
    fixture.halt(&trial("Lang-10", "vanilla"), HaltCause::Error, "the disk is full");
    fixture.halt(&trial("Cli-5", "vanilla"), HaltCause::Error, "no route");
    desk.settle();
    desk.shows("the disk is full");
    desk.hides("no route");
}

#[test]
fn the_harness_log_is_followed_as_it_grows() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    desk.press("aL");
    desk.shows("No engine has logged anything");
    std::fs::write(fixture.folder.engine_log().unwrap(), "older\n".repeat(100_000) + "the newest line\n").unwrap();
    desk.wait(1);
    desk.shows("the newest line");
}

#[test]
fn a_backoff_counts_down_and_a_self_pause_says_why() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let until = desk.state.now + jiff::SignedDuration::from_secs(12);
    let waiting = activity(&trial("Lang-10", "vanilla").round(1, 1), Stage::Backoff { until, reason: "429".into() });
    fixture.beat(EngineState::Running, vec![waiting]);
    desk.settle();
    desk.shows("Calling again in 12 s: 429");
    desk.wait(5);
    desk.shows("Calling again in 7 s");
    fixture.folder.set_pause(Some(&Pause { reason: Some("the key was refused".into()), ..Pause::default() })).unwrap();
    desk.settle();
    desk.shows("◐ pausing");
    fixture.beat(EngineState::Paused, Vec::new());
    desk.settle();
    desk.shows("‖ paused");
    desk.shows("The run paused itself (p resumes): the key was refused");
}
