//! Moving the cursor: by hand, by following the run, and to what needs a person.

use crate::board::{Board, Bug, TrialState};
use crate::record::{Activity, BugId, MANUAL_ARM, ReviewStatus, RoundKey, Stage};
use crate::tui::cursor::{Cursor, Spot};
use crate::tui::layout::{self, Pane};
use crate::tui::state::{Screen, State};

/// Following stays this long on a trial that has ended, so that its end can be read.
const DWELL_MILLIS: i64 = 1500;

fn row(state: &State) -> Option<usize> {
    state.manifest.row(&state.board, &state.cursor.as_ref()?.bug)
}

fn first_arm(board: &Board) -> String {
    board.arms.first().map_or(MANUAL_ARM, String::as_str).to_owned()
}

/// With no `arm`, keeps the cursor's, unless the bug has nothing there.
fn place(state: &mut State, row: usize, arm: Option<String>) {
    let Some(bug) = state.manifest.rows.get(row).map(|at| &state.board.bugs[*at]) else { return };
    let kept = state.cursor.as_ref().map(|cursor| &cursor.arm);
    let used = kept.into_iter().chain(&state.board.arms).find(|arm| !bug.arm(arm).is_empty()).or(kept).cloned();
    let arm = arm.or(used).unwrap_or_else(|| first_arm(&state.board));
    state.cursor = Some(Cursor { bug: bug.id.clone(), arm, spot: None });
}

pub fn go_to(state: &mut State, row: usize, arm: Option<String>) {
    place(state, row, arm);
    state.following = None;
}

/// Stops following, and keeps to what is on screen.
pub fn stay(state: &mut State) {
    let spot = state.spot();
    state.following = None;
    if let Some(cursor) = &mut state.cursor {
        cursor.spot = spot;
    }
}

pub fn move_rows(state: &mut State, by: isize) {
    let last = state.manifest.rows.len().saturating_sub(1);
    go_to(state, row(state).map_or(0, |row| row.saturating_add_signed(by).min(last)), None);
}

/// Skips the arms that have nothing for this bug.
pub fn move_arm(state: &mut State, by: isize) {
    let (Some(row), Some(cursor)) = (row(state), &state.cursor) else { return };
    let bug = &state.board.bugs[state.manifest.rows[row]];
    let arms: Vec<_> = state.board.arms.iter().filter(|arm| **arm == cursor.arm || !bug.arm(arm).is_empty()).collect();
    let at = arms.iter().position(|arm| **arm == cursor.arm).unwrap_or(0);
    if let Some(arm) = at.checked_add_signed(by).and_then(|at| arms.get(at)) {
        go_to(state, row, Some((*arm).clone()));
    }
}

/// By one round, or `by_attempt` to the last round of the neighbouring sample or attempt.
pub fn move_round(state: &mut State, by: isize, by_attempt: bool) {
    let Some(cursor) = &mut state.cursor else { return };
    let timeline = cursor.timeline(&state.board);
    let group = |at: usize| timeline[at].round().map(|key| (key.sample, key.attempt));
    let is_stop = |at: &usize| !by_attempt || at + 1 == timeline.len() || group(*at) != group(at + 1);
    let here = cursor.position(&timeline);
    let next = if by > 0 { (here + 1..timeline.len()).find(is_stop) } else { (0..here).rfind(is_stop) };
    cursor.spot = Some(timeline[next.unwrap_or(here)].clone());
    state.following = None;
}

pub fn filter(state: &mut State, text: &str) {
    text.clone_into(&mut state.manifest.filter);
    state.manifest.rebuild(&state.board, &state.triage);
    keep_on_a_row(state);
}

pub fn keep_on_a_row(state: &mut State) {
    let is_armless = |cursor: &Cursor| !state.board.arms.is_empty() && !state.board.arms.contains(&cursor.arm);
    match row(state) {
        None => place(state, 0, None),
        Some(row) if state.following.is_some() && state.cursor.as_ref().is_some_and(is_armless) => {
            place(state, row, None)
        }
        Some(_) => {}
    }
}

pub fn reveal(state: &mut State) {
    let height = layout::size_of(state, Pane::Manifest).height.saturating_sub(1);
    if height > 0 {
        state.manifest.reveal(row(state).unwrap_or(0), height.into());
    }
}

/// Keeps to the trial in view while it runs, then goes to other work that the filter shows.
pub fn follow(state: &mut State) {
    let is_watching = state.dialog.is_none() && state.page.is_none() && state.screen == Screen::Run;
    let Some(since) = state.following.filter(|_| is_watching) else { return };
    let board = &state.board;
    let here = state.cursor.as_ref();
    let sample = state.spot().and_then(|spot| spot.round().map(|key| key.sample));
    let is_here = |work: &Activity| {
        let is_trial = |at: &Cursor| {
            work.round.as_ref().is_none_or(|key| key.arm == at.arm && sample.is_none_or(|n| n == key.sample))
        };
        here.is_some_and(|at| at.bug == work.bug_id && is_trial(at))
    };
    let shown = board.live.work().filter(|work| state.manifest.row(board, &work.bug_id).is_some());
    let is_near = |work: &Activity| here.is_some_and(|at| at.bug == work.bug_id);
    let Some(work) = shown.min_by_key(|work| (!is_here(work), work.round.is_none(), !is_near(work))) else { return };
    if is_here(work) || state.now.as_millisecond() - since.as_millisecond() >= DWELL_MILLIS {
        let setup = || Cursor { bug: work.bug_id.clone(), arm: first_arm(board), spot: None };
        let cursor = work.round.as_ref().map_or_else(setup, Cursor::at);
        // With one sample the latest round is the trial's, even one too quick for any heartbeat.
        let is_alone = board.bug(&cursor.bug).is_some_and(|bug| bug.arm(&cursor.arm).len() <= 1);
        state.cursor = Some(Cursor { spot: cursor.spot.clone().filter(|_| !is_alone), ..cursor });
        state.following = Some(state.now);
    }
}

/// The places in a bug that need a person, in the order of its arms, each with why.
fn needs(state: &State, bug: &Bug) -> Vec<(Cursor, &'static str)> {
    let mut found = Vec::new();
    for trial in state.board.arms.iter().flat_map(|arm| bug.arm(arm)) {
        let key = |attempt, round| -> RoundKey { bug.key(trial).round(attempt, round) };
        for round in &trial.rounds {
            let why = match round.tokens_hash.as_ref().map(|hash| state.triage.status(&bug.id, hash)) {
                Some(ReviewStatus::Queued) => "A plausible patch: m marks it, v opens the blind queue",
                Some(ReviewStatus::Disputed) => "A disputed patch: v, then d, opens the tie-breaks",
                _ => continue,
            };
            found.push((Cursor::at(&key(round.attempt, round.round)), why));
        }
        let work = state.board.live.activity(&bug.id, &trial.arm, trial.sample);
        if let Some(held) = work.filter(|work| matches!(work.stage, Stage::Step { .. })) {
            found.extend(held.round.iter().map(|key| (Cursor::at(key), "Held by step mode: enter sends it")));
        } else if work.is_none() && trial.state == TrialState::Error {
            let spot = trial.rounds.last().map(|last| Spot::Round(key(last.attempt, last.round)));
            let cursor = Cursor { bug: bug.id.clone(), arm: trial.arm.clone(), spot };
            found.push((cursor, "An error, not a failed patch: r retries it, R retries all"));
        }
    }
    found
}

pub fn next_for_person(state: &mut State) {
    let (rows, start, spot) = (&state.manifest.rows, row(state).unwrap_or(0), state.spot());
    let order = |cursor: &Cursor, spot: Option<Spot>| {
        (state.board.arms.iter().position(|arm| *arm == cursor.arm), spot.as_ref().and_then(Spot::round).cloned())
    };
    let here = state.cursor.as_ref().map(|cursor| order(cursor, spot));
    let found = (0..=rows.len()).find_map(|step| {
        let bug = &state.board.bugs[rows[(start + step).checked_rem(rows.len())?]];
        let is_ahead = |cursor: &Cursor| Some(order(cursor, Some(cursor.resolve(&state.board)))) > here;
        needs(state, bug).into_iter().find(|(cursor, _)| step > 0 || is_ahead(cursor))
    });
    match found {
        Some((cursor, why)) => {
            (state.cursor, state.following) = (Some(cursor), None);
            state.say(why);
        }
        None if state.manifest.filter.is_empty() => state.say("Nothing needs you."),
        None => state.say("Nothing in the filtered bugs needs you."),
    }
}

/// Goes to where the user's own patch will appear.
pub fn await_manual(state: &mut State, bug: &BugId) {
    state.cursor = Some(Cursor { bug: bug.clone(), arm: MANUAL_ARM.to_owned(), spot: None });
    state.following = None;
}
