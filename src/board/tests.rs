//! A board against folders that change under it.

use std::time::Duration;

use jiff::Timestamp;

use super::fixture::{Fixture, activity, receipt, trial};
use super::*;
use crate::record::*;
use crate::store::paths;

fn states(board: &Board, bug: &str) -> Vec<String> {
    let of_bug = board.trials().filter(|(key, _)| key.bug_id.as_str() == bug);
    of_bug.map(|(key, state)| format!("{} {state}", key.arm)).collect()
}

#[test]
fn every_trial_has_its_state() {
    let fixture = Fixture::new(&["Lang-1", "Lang-2", "Lang-3"]);
    fixture.commit(&receipt(&trial("Lang-1", "vanilla").round(1, 1), None));
    fixture.commit(&receipt(&trial("Lang-1", "ochiai").round(1, 1), Some(Rung::Trigger)));
    fixture
        .beat(EngineState::Running, vec![activity(&trial("Lang-1", "diagnostic_advice").round(1, 1), Stage::Calling)]);
    fixture.halt(&trial("Lang-2", "vanilla"), HaltCause::Error, "503");
    fixture.halt(&trial("Lang-2", "ochiai"), HaltCause::Unavailable, "no coverage");
    fixture.halt(&trial("Lang-2", "diagnostic_advice"), HaltCause::Limit, "tokens");
    fixture.prepare("Lang-3", |bug| bug.unreproducible = Some("the fix fails".into()));
    let board = Board::load(&fixture.folder).unwrap();
    assert_eq!(states(&board, "Lang-1"), ["diagnostic_advice running", "ochiai pending", "vanilla finished"]);
    assert_eq!(states(&board, "Lang-2"), ["diagnostic_advice limit", "ochiai unavailable", "vanilla error"]);
    assert_eq!(states(&board, "Lang-3")[0], "diagnostic_advice unreproducible");
    assert_eq!((board.totals.ended(), board.totals.trials(), board.totals.tokens), (6, 9, 6200));
}

#[test]
fn a_reader_follows_receipts_halts_and_a_growing_plan() {
    let fixture = Fixture::new(&["Lang-1"]);
    let mut reader = Reader::new(fixture.folder.clone());
    assert!(reader.refresh(None));
    assert!(!reader.refresh(None));
    let key = trial("Lang-1", "vanilla");
    fixture.halt(&key, HaltCause::Error, "503");
    assert!(reader.refresh(None));
    assert_eq!(states(reader.board(), "Lang-1")[2], "vanilla error");
    fixture.event(EventKind::Started { bug_id: key.bug_id.clone(), trial: Some(key.clone()) });
    (1..=3).for_each(|round| fixture.commit(&receipt(&key.round(1, round), Some(Rung::Compile))));
    reader.refresh(None);
    assert_eq!(states(reader.board(), "Lang-1")[2], "vanilla finished");
    fixture.plan(&["Cli-5", "Lang-1"], "max_rounds = 4");
    reader.refresh(None);
    assert_eq!(states(reader.board(), "Lang-1")[2], "vanilla pending");
    assert_eq!((reader.board().totals.trials(), reader.board().totals.rounds), (6, 3));
    assert_eq!(reader.board().bugs[0].id.as_str(), "Cli-5");
}

#[test]
fn loading_in_slices_gives_the_same_board() {
    let fixture = Fixture::new(&["Lang-1", "Lang-2", "Lang-3"]);
    fixture.commit(&receipt(&trial("Lang-3", "vanilla").round(1, 1), None));
    fixture.halt(&trial("Lang-1", "vanilla"), HaltCause::Error, "503");
    let mut reader = Reader::new(fixture.folder.clone());
    reader.refresh(Some(Duration::ZERO));
    assert_eq!(reader.board().unread, 2);
    while reader.board().unread > 0 {
        reader.refresh(Some(Duration::ZERO));
    }
    assert_eq!(reader.board().bugs, Board::load(&fixture.folder).unwrap().bugs);
}

#[test]
fn a_damaged_receipt_is_named_and_the_rest_is_read() {
    let fixture = Fixture::new(&["Lang-1"]);
    fixture.commit(&receipt(&trial("Lang-1", "vanilla").round(1, 1), None));
    let damaged = paths::receipt(&trial("Lang-1", "ochiai").round(1, 1));
    fixture.folder.write(&damaged, b"{\"format\": 1,").unwrap();
    let board = Board::load(&fixture.folder).unwrap();
    assert_eq!(board.problems.keys().collect::<Vec<_>>(), [&damaged]);
    assert_eq!(board.totals.rounds, 1);
}

#[test]
fn retries_and_edits_do_not_count_for_an_arm() {
    let fixture = Fixture::new(&["Lang-1"]);
    fixture.commit(&receipt(&trial("Lang-1", "vanilla").round(2, 1), None));
    fixture.commit(&Receipt { origin: Origin::Edited, ..receipt(&trial("Lang-1", "ochiai").round(1, 1), None) });
    fixture.commit(&receipt(&trial("Lang-1", "diagnostic_advice").round(1, 1), None));
    let totals = Board::load(&fixture.folder).unwrap().totals;
    assert_eq!(totals.plausible, 3);
    assert_eq!(totals.plausible_by_arm, [("diagnostic_advice".to_owned(), 1)].into());
}

#[test]
fn patches_with_the_same_tokens_are_one_candidate() {
    let fixture = Fixture::new(&["Lang-1"]);
    for (arm, hash) in [("ochiai", "b"), ("vanilla", "a"), ("tool", "b")] {
        fixture.commit(&Receipt { tokens_hash: Some(hash.into()), ..receipt(&trial("Lang-1", arm).round(1, 1), None) });
    }
    let board = Board::load(&fixture.folder).unwrap();
    let found: Vec<_> = board.candidates.iter().map(|one| (one.tokens_hash.as_str(), one.rounds.len())).collect();
    assert_eq!(found, [("a", 1), ("b", 2)]);
    assert_eq!(board.arms, ["vanilla", "ochiai", "diagnostic_advice", "tool"]);
}

#[test]
fn pausing_paused_and_stopped_differ() {
    let fixture = Fixture::new(&["Lang-1"]);
    let state = || Board::load(&fixture.folder).unwrap().run_state();
    assert_eq!(state(), RunState::Stopped);
    fixture.beat(EngineState::Running, Vec::new());
    assert_eq!(state(), RunState::Running);
    fixture.folder.set_pause(Some(&Pause::default())).unwrap();
    assert_eq!(state(), RunState::Pausing);
    fixture.beat(EngineState::Paused, Vec::new());
    assert_eq!(state(), RunState::Paused);
}

#[test]
fn time_left_follows_the_pace_of_the_live_engines() {
    let fixture = Fixture::new(&["Lang-1"]);
    fixture.beat(EngineState::Running, Vec::new());
    let started = fixture.folder.heartbeats().unwrap()[0].started_at;
    let finished_at = Timestamp::from_second(started.as_second() + 60).unwrap();
    fixture.commit(&Receipt { finished_at, ..receipt(&trial("Lang-1", "vanilla").round(1, 1), None) });
    let board = Board::load(&fixture.folder).unwrap();
    assert_eq!(board.totals.seconds_left(&board.live), Some(120));
}

#[test]
fn a_limit_ends_a_trial_but_an_error_in_a_retry_reopens_it() {
    let fixture = Fixture::new(&["Lang-1"]);
    for arm in ["vanilla", "ochiai"] {
        fixture.commit(&receipt(&trial("Lang-1", arm).round(1, 1), None));
    }
    fixture.halt(&trial("Lang-1", "vanilla"), HaltCause::Error, "503");
    fixture.halt(&trial("Lang-1", "diagnostic_advice"), HaltCause::Limit, "tokens");

    let board = Board::load(&fixture.folder).unwrap();
    assert_eq!(states(&board, "Lang-1"), ["diagnostic_advice limit", "ochiai finished", "vanilla error"]);
    let ends: Vec<_> = board.bugs[0].trials.iter().map(|trial| trial.progress().end(3)).collect();
    assert_eq!(ends, [Some(TrialEnd::Limit), Some(TrialEnd::Plausible), Some(TrialEnd::Plausible)]);
    assert_eq!(board.recent_events.len(), 4);
}
