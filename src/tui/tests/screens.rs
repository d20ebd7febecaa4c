//! What each screen looks like. After a change that is meant, `INSTA_UPDATE=always cargo test` takes the new look.

use insta::assert_snapshot;

use super::*;
use crate::board::fixture::{activity, rungs};

#[test]
fn the_run_at_three_sizes_and_in_ascii() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    assert_snapshot!("run_80x24", desk.screen());
    desk.press("[");
    assert_snapshot!("run_ascii", text_of(&desk.frame(true)));
    desk.resize(60, 16);
    assert_snapshot!("run_60x16", desk.screen());
    desk.resize(130, 40);
    assert_snapshot!("run_130x40", desk.screen());
}

#[test]
fn the_review_stacked_and_side_by_side() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Review, "first");
    assert_snapshot!("review_80x24", desk.screen());
    desk.resize(130, 24);
    desk.press("]x");
    assert_snapshot!("review_130x24", desk.screen());
}

#[test]
fn the_pages() {
    let fixture = experiment();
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
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.resize(80, 18);
    for (name, keys) in
        [("table", "t"), ("errors", "!"), ("why", "w"), ("heat", "h"), ("log", "[l"), ("compare", "c]c")]
    {
        desk.press(keys);
        assert_snapshot!(name, desk.screen());
        desk.press("⎋");
    }
}

#[test]
fn a_live_round_streams_and_climbs() {
    let fixture = experiment();
    let key = trial("Lang-10", "vanilla").round(1, 1);
    prompt(&fixture, &key);
    let reply = format!("{}the newest words", "older words\n".repeat(40));
    fixture.beat(EngineState::Running, vec![Activity { reply, ..activity(&key, Stage::Calling) }]);
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.shows("the newest words");
    let climbing = activity(&key, Stage::Climbing { rung: Rung::Relevant, done: 121, total: 173 });
    fixture.beat(EngineState::Running, vec![Activity { rungs: rungs(None)[..2].to_vec(), ..climbing }]);
    desk.settle();
    assert_snapshot!("climbing", desk.screen());
}

#[test]
fn a_backoff_counts_down_and_a_self_pause_says_why() {
    let fixture = experiment();
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    let until = desk.state.now + jiff::SignedDuration::from_secs(12);
    let waiting = activity(&trial("Lang-10", "vanilla").round(1, 1), Stage::Backoff { until, reason: "429".into() });
    fixture.beat(EngineState::Running, vec![waiting]);
    desk.settle();
    desk.shows("Calling again in 12 s: 429");
    desk.state.now += jiff::SignedDuration::from_secs(5);
    desk.shows("Calling again in 7 s");
    fixture.folder.set_pause(Some(&Pause { reason: Some("the key was refused".into()), ..Pause::default() })).unwrap();
    desk.settle();
    desk.shows("◐ pausing");
    fixture.beat(EngineState::Paused, Vec::new());
    desk.settle();
    desk.shows("‖ paused");
    desk.shows("The run paused itself (p resumes): the key was refused");
}

#[test]
fn the_oracle_and_scripted_replies_are_named_on_every_screen_at_the_smallest_size() {
    let fixture = experiment();
    fixture.plan(&["Lang-1"], "fault_location = 'method'");
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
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
        (bug.runner, bug.runner_note) = (Runner::Plain, Some("its build generates code".into()))
    });
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.press("4z");
    desk.shows("On the plain runner: its build generates code");
}

#[test]
fn odd_text_stays_inside_its_pane_at_every_size() {
    let fixture = experiment();
    let odd = format!("\"日本語のテキスト\x1b[2J\u{202e}e\u{301}\t{}\" == s", "長x".repeat(1500));
    round(&fixture, &trial("Lang-10", "vanilla").round(1, 1), &odd, None);
    fixture.halt(&trial("Lang-10", "ochiai"), HaltCause::Error, &odd);
    for (screen, keys) in [(Screen::Run, "j"), (Screen::Run, "j3G"), (Screen::Run, "!"), (Screen::Review, "[")] {
        let mut desk = Desk::open(&fixture, screen, "first");
        desk.press(keys);
        for (width, height) in [(0, 0), (1, 1), (59, 30), (60, 16), (61, 17), (79, 23), (110, 22), (111, 31), (250, 70)]
        {
            desk.resize(width, height);
            assert!(text_of(&desk.frame(true)).is_ascii());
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
    let mut desk = Desk::open(&fixture, Screen::Run, "first");
    desk.press("2z");
    let screen = desk.screen();
    let places = ["Reasoning", "Perhaps nine?", "Reply", "Eight."].map(|text| screen.find(text).expect(text));
    assert!(places.is_sorted(), "{screen}");
}
