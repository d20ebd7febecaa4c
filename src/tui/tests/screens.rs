//! What each screen looks like. After a change that is meant, `INSTA_UPDATE=always cargo test` takes the new look.

use insta::assert_snapshot;
use jiff::{SignedDuration, Timestamp};
use unicode_width::UnicodeWidthStr;

use super::desk::Desk;
use super::folders::{FILE, experiment, prompt, round};
use crate::board::fixture::{Fixture, activity, receipt, rungs, trial};
use crate::record::*;
use crate::store::paths;
use crate::tui::screen::Screen;

/// One snapshot holds the screen at the smallest, the usual and a large size.
#[track_caller]
fn snapshot(name: &str, desk: &mut Desk) {
    let screens = [(60, 16), (80, 24), (160, 48)].map(|(width, height)| {
        desk.resize(width, height);
        format!("{width}×{height}\n{}", desk.screen())
    });
    assert_screen(name, &screens.join("\n"));
}

#[track_caller]
fn assert_screen(name: &str, screen: &str) {
    insta::with_settings!({ prepend_module_to_snapshot => false, omit_expression => true }, {
        assert_snapshot!(name, screen);
    });
}

#[test]
fn the_run_with_each_pane_in_focus() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    snapshot("run", &mut desk);
    for (name, keys) in [("run_prompt", "[2"), ("run_diff", "3"), ("run_ladder", "4"), ("run_receipt", "5")] {
        desk.press(keys);
        snapshot(name, &mut desk);
    }
    desk.resize(80, 24);
    desk.press("1");
    assert_screen("run_ascii", &desk.ascii_screen());
}

#[test]
fn the_review_and_its_pages() {
    let fixture = experiment();
    let mut desk = Desk::reviewing(&fixture);
    for (name, keys) in [("review", ""), ("verdict", "i3"), ("failing_test", "⎋F"), ("rationale", "W")] {
        desk.press(keys);
        snapshot(name, &mut desk);
    }
}

fn write_context(fixture: &Fixture) {
    let line = |line, score, ep| SuspiciousLine {
        path: FILE.into(),
        line,
        method: "Numbers.parse(String)".into(),
        score,
        ef: 1,
        ep,
        tied: 1,
    };
    let choice = |name: &str, score, taken, why: &str| MethodChoice {
        path: FILE.into(),
        name: name.into(),
        first_line: 3,
        last_line: 11,
        score,
        taken,
        reasons: vec![why.into()],
    };
    let context = ContextRecord {
        methods: vec![
            choice("Numbers.parse(String)", 9.5, true, "a stack frame"),
            choice("Numbers.check(String)", 1.0, false, "over the budget"),
        ],
        spectrum: vec![line(10, 1.0, 0), line(7, 0.5, 3), line(4, 0.25, 15)],
        ..ContextRecord::default()
    };
    fixture.folder.write_json(&paths::context(&BugId::new("Lang-1")), &context).unwrap();
}

#[test]
fn the_pages_of_the_run() {
    let fixture = experiment();
    write_context(&fixture);
    std::fs::write(fixture.folder.engine_log().unwrap(), "09:00:01 INFO engine started\n09:00:07 WARN 503\n").unwrap();
    let mut desk = Desk::watching(&fixture);
    let pages = [("table", "t"), ("errors", "!"), ("methods", "w"), ("heat", "h"), ("harness_log", "L"), ("help", "?")];
    for (name, keys) in pages.into_iter().chain([("log", "[l"), ("compare", "P]P"), ("actions", ":diff")]) {
        desk.press(keys);
        snapshot(name, &mut desk);
        desk.press("⎋");
    }
}

#[test]
fn the_events_under_their_chart() {
    let fixture = Fixture::new(&["Lang-1"]);
    let mut events = String::new();
    for (arm, round, seconds) in [("vanilla", 1, 0), ("ochiai", 1, 1), ("ochiai", 2, 40), ("vanilla", 2, 95)] {
        let key = trial("Lang-1", arm).round(1, round);
        let at = Timestamp::from_second(36_000 + seconds).unwrap();
        let stop = (round == 1).then_some(Rung::Trigger);
        fixture
            .folder
            .publish_receipt(&Receipt { finished_at: at, cost_usd: Some(0.25), ..receipt(&key, stop) })
            .unwrap();
        events += &(serde_json::to_string(&Event { at, kind: EventKind::Committed { key } }).unwrap() + "\n");
    }
    fixture.folder.write(&format!("{}/engine.jsonl", paths::EVENTS), events.as_bytes()).unwrap();
    let mut desk = Desk::watching(&fixture);
    desk.press("a");
    snapshot("activity", &mut desk);
}

#[test]
fn a_round_that_climbs_and_a_bug_that_is_prepared() {
    let fixture = experiment();
    let mut desk = Desk::watching(&fixture);
    let key = trial("Lang-10", "vanilla").round(1, 1);
    prompt(&fixture, &key);
    let climbing = Activity {
        rungs: rungs(None)[..2].to_vec(),
        since: desk.state.now - SignedDuration::from_secs(7),
        ..activity(&key, Stage::Climbing { rung: Rung::Relevant, done: 121, total: 173 })
    };
    let preparing =
        Activity { bug_id: BugId::new("Cli-5"), round: None, control: Some(ControlKind::Fix), ..climbing.clone() };
    fixture.beat(EngineState::Running, vec![climbing, preparing]);
    desk.settle();
    snapshot("climbing", &mut desk);
    desk.press("G");
    snapshot("preparing", &mut desk);
}

#[test]
fn the_manifest_groups_arms_by_model() {
    let fixture = Fixture::new(&["Lang-1", "Lang-2"]);
    let settings = "[model]\nprovider = 'ollama'\nname = 'large-7'\n[models.small]\nprovider = 'ollama'\nname = 's'";
    let settings = crate::config::parse(settings).unwrap();
    let plan = crate::config::Plan { settings, ..fixture.folder.plan().unwrap().unwrap() };
    fixture.folder.write_json(paths::PLAN, &plan).unwrap();
    for arm in ["vanilla", "ochiai+small", "tool"] {
        fixture.commit(&receipt(&trial("Lang-1", arm).round(1, 1), None));
    }
    snapshot("models", &mut Desk::watching(&fixture));
}

#[test]
fn the_oracle_and_scripted_replies_are_named_on_every_screen_at_the_smallest_size() {
    let fixture = experiment();
    fixture.plan(&["Lang-1"], "fault_location = 'method'");
    let mut desk = Desk::watching(&fixture);
    desk.resize(60, 16);
    for keys in ["", "z", "?", "⎋v"] {
        desk.press(keys);
        desk.shows("fault_location=method");
        desk.shows("scripted replies");
    }
}

#[test]
fn a_fallback_to_the_plain_runner_says_why() {
    let fixture = experiment();
    fixture.prepare("Lang-1", |bug| {
        bug.runner = Runner::Plain;
        bug.runner_note = Some("its build generates code".into());
    });
    let mut desk = Desk::watching(&fixture);
    desk.press("4z");
    desk.shows("On the plain runner: its build generates code");
}

#[test]
fn excused_and_flaky_tests_are_named_in_the_ladder_and_in_review() {
    let fixture = Fixture::new(&["Lang-1"]);
    fixture.commit(&Receipt {
        environment_failures: vec![TestId::new("a.DateTest::zone"), TestId::new("a.NetTest::ping")],
        excused_covering: vec![TestId::new("a.DateTest::zone")],
        flaky_tests: vec![TestId::new("a.ClockTest::tick")],
        ..receipt(&trial("Lang-1", "vanilla").round(1, 1), None)
    });
    for (screen, keys) in [(Screen::Run, "4z"), (Screen::Review, "")] {
        let mut desk = Desk::open(&fixture, screen, "first");
        desk.press(keys);
        desk.shows("2 tests excused");
        desk.shows("NetTest::ping");
        desk.shows("run by 1 excused test: DateTest::zone");
        desk.shows("Flaky. Failed in some runs only: ClockTest::tick");
    }
}

#[test]
fn reasoning_stands_apart_from_the_reply() {
    let fixture = experiment();
    let reply = Reply { reasoning: "Perhaps nine?".into(), ..Reply::written("Eight.".into(), Origin::Model) };
    fixture.folder.write_json(&paths::reply(&trial("Lang-1", "vanilla").round(1, 2)), &reply).unwrap();
    let mut desk = Desk::watching(&fixture);
    desk.press("2z");
    let screen = desk.screen();
    let places = ["Reasoning", "Perhaps nine?", "Reply", "Eight."].map(|text| screen.find(text).expect(text));
    assert!(places.is_sorted(), "{screen}");
}

#[test]
fn odd_text_stays_inside_its_pane_at_every_size() {
    let fixture = experiment();
    let odd = format!("\"日本語のテキスト\x1b[2J\u{202e}e\u{301}\t{}\" == s", "長x".repeat(1500));
    round(&fixture, &trial("Lang-10", "vanilla").round(1, 1), &odd, None);
    fixture.halt(&trial("Lang-10", "ochiai"), HaltCause::Error, &odd);
    for (screen, keys) in
        [(Screen::Run, "j"), (Screen::Run, "j3G"), (Screen::Run, "!"), (Screen::Run, "a"), (Screen::Review, "[")]
    {
        let mut desk = Desk::open(&fixture, screen, "first");
        desk.press(keys);
        for (width, height) in
            [(0, 0), (1, 1), (59, 30), (60, 16), (61, 17), (79, 23), (110, 22), (120, 16), (121, 32), (250, 70)]
        {
            desk.resize(width, height);
            assert!(desk.ascii_screen().is_ascii());
            for line in desk.screen().lines() {
                assert!(!line.contains(|c: char| c.is_control() || c == '\u{202e}'), "{line:?}");
                assert!(
                    !line.starts_with('│')
                        || (line.ends_with(['│', '┃', '╮', '╯']) && line.width() == usize::from(width)),
                    "{line}"
                );
            }
        }
    }
}
