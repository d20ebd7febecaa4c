//! Moving the cursor: by hand, by following the run, and to what needs a person.

use jiff::{SignedDuration, Timestamp};

use crate::board::{Board, Bug, TrialState};
use crate::record::{Activity, BugId, MANUAL_ARM, ReviewStatus, RoundKey, Stage};
use crate::tui::cursor::{Cursor, Spot};
use crate::tui::doc::Direction;
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::State;
use crate::tui::view::{layout, manifest};

/// Following stays this long on a trial that has ended, so that its end can be read.
const DWELL: SignedDuration = SignedDuration::from_millis(1500);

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
pub fn move_arm(state: &mut State, direction: Direction) {
    let Some((row, cursor)) = row(state).zip(state.cursor.as_ref()) else { return };
    let bug = &state.board.bugs[state.manifest.rows[row]];
    let arms: Vec<_> = state.board.arms.iter().filter(|arm| **arm == cursor.arm || !bug.arm(arm).is_empty()).collect();
    let at = arms.iter().position(|arm| **arm == cursor.arm).unwrap_or(0);
    if let Some(arm) = at.checked_add_signed(direction.sign()).and_then(|at| arms.get(at)) {
        go_to(state, row, Some((*arm).clone()));
    }
}

pub fn move_round(state: &mut State, direction: Direction) {
    move_in_timeline(state, direction, |_, _| true);
}

/// To the last round of the neighbouring sample or attempt.
pub fn move_sample(state: &mut State, direction: Direction) {
    let attempt = |spot: &Spot| spot.round().map(|key| (key.sample, key.attempt));
    move_in_timeline(state, direction, |spot, next| next.is_none_or(|next| attempt(spot) != attempt(next)));
}

/// To the nearest spot for which `is_stop` holds, given the one after it.
fn move_in_timeline(state: &mut State, direction: Direction, is_stop: impl Fn(&Spot, Option<&Spot>) -> bool) {
    let Some(cursor) = &mut state.cursor else { return };
    let timeline = cursor.timeline(&state.board);
    let is_stop = |at: &usize| is_stop(&timeline[*at], timeline.get(at + 1));
    let here = cursor.position(&timeline);
    let next = match direction {
        Direction::Forward => (here + 1..timeline.len()).find(is_stop),
        Direction::Back => (0..here).rfind(is_stop),
    };
    cursor.spot = Some(timeline[next.unwrap_or(here)].clone());
    state.following = None;
}

pub fn filter(state: &mut State, text: &str) {
    text.clone_into(&mut state.manifest.filter);
    state.manifest.rebuild(&state.board, &state.triage);
    keep_on_a_row(state);
}

pub fn next_order(state: &mut State) {
    state.manifest.order = state.manifest.order.next();
    state.manifest.rebuild(&state.board, &state.triage);
    go_to(state, 0, None);
}

pub fn keep_on_a_row(state: &mut State) {
    let arms = &state.board.arms;
    let has_lost_its_arm = state.cursor.as_ref().is_some_and(|cursor| !arms.is_empty() && !arms.contains(&cursor.arm));
    match row(state) {
        None => place(state, 0, None),
        Some(row) if state.following.is_some() && has_lost_its_arm => place(state, row, None),
        Some(_) => {}
    }
}

pub fn reveal(state: &mut State) {
    let Some(placed) = layout::panes(state).into_iter().find(|placed| placed.pane == Pane::Manifest) else { return };
    let height = manifest::list_area(state, placed.inner).height;
    if height > 0 {
        state.manifest.reveal(row(state).unwrap_or(0), height.into());
    }
}

/// Goes to where the user's own patch will appear.
pub fn go_to_manual_arm(state: &mut State, bug: &BugId) {
    state.cursor = Some(Cursor { bug: bug.clone(), arm: MANUAL_ARM.to_owned(), spot: None });
    state.following = None;
}

pub fn go_to_awaited_bug(state: &mut State) {
    let Some(bug) = state.awaited_bug.take_if(|bug| state.board.bug(bug).is_some()) else { return };
    if state.manifest.row(&state.board, &bug).is_none() {
        filter(state, "");
    }
    state.cursor = Some(Cursor { bug, arm: first_arm(&state.board), spot: None });
    state.following = None;
}

pub fn start_following(state: &mut State) {
    state.following = Some(Timestamp::UNIX_EPOCH);
    if let Some(cursor) = &mut state.cursor {
        cursor.spot = None;
    }
}

/// Keeps to the trial in view while it runs, then goes to other work that the filter shows.
pub fn follow(state: &mut State) {
    let is_watching = state.dialog.is_none() && state.page.is_none() && state.screen == Screen::Run;
    let Some(since) = state.following.filter(|_| is_watching) else { return };
    let board = &state.board;
    let sample = state.spot().and_then(|spot| spot.round().map(|key| key.sample));
    let is_in_bug = |work: &Activity| state.cursor.as_ref().is_some_and(|cursor| cursor.bug == work.bug_id);
    let is_in_view = |work: &Activity| {
        let is_its_trial = |(key, cursor): (&RoundKey, &Cursor)| {
            key.arm == cursor.arm && sample.is_none_or(|sample| sample == key.sample)
        };
        is_in_bug(work) && work.round.as_ref().zip(state.cursor.as_ref()).is_none_or(is_its_trial)
    };

    let shown = board.live.work().filter(|work| state.manifest.row(board, &work.bug_id).is_some());
    let nearest = shown.min_by_key(|work| (!is_in_view(work), work.round.is_none(), !is_in_bug(work)));
    if let Some(work) = nearest.filter(|work| is_in_view(work) || state.now.duration_since(since) >= DWELL) {
        state.cursor = Some(cursor_on(board, work));
        state.following = Some(state.now);
    }
}

fn cursor_on(board: &Board, work: &Activity) -> Cursor {
    let Some(key) = &work.round else { return Cursor { bug: work.bug_id.clone(), arm: first_arm(board), spot: None } };
    // With one sample the latest round is the trial's, even one too quick for any heartbeat.
    let is_alone = board.bug(&key.bug_id).is_some_and(|bug| bug.arm(&key.arm).len() <= 1);
    if is_alone { Cursor { spot: None, ..Cursor::at(key) } } else { Cursor::at(key) }
}

/// The places in a bug that need a person, in the order of its arms, each with why.
fn needs(state: &State, bug: &Bug) -> Vec<(Cursor, &'static str)> {
    let mut found = Vec::new();
    for trial in state.board.arms.iter().flat_map(|arm| bug.arm(arm)) {
        let key = |attempt, round| bug.key(trial).round(attempt, round);
        for round in &trial.rounds {
            let why = match round.tokens_hash.as_ref().map(|hash| state.triage.status(&bug.id, hash)) {
                Some(ReviewStatus::Queued) => "A plausible patch, which waits for a verdict.",
                Some(ReviewStatus::Disputed) => "A disputed patch, which waits in the review queue for a tie-break.",
                _ => continue,
            };
            found.push((Cursor::at(&key(round.attempt, round.round)), why));
        }

        let work = state.board.live.activity(&bug.id, &trial.arm, trial.sample);
        if let Some(held) = work.filter(|work| matches!(work.stage, Stage::Step { .. })) {
            found.extend(held.round.iter().map(|key| (Cursor::at(key), "Held by step mode, and not sent yet.")));
        } else if work.is_none() && trial.state == TrialState::Error {
            let spot = trial.rounds.last().map(|last| Spot::Round(key(last.attempt, last.round)));
            let cursor = Cursor { bug: bug.id.clone(), arm: trial.arm.clone(), spot };
            found.push((cursor, "An error, not a failed patch. It can be retried."));
        }
    }
    found
}

pub fn next_for_person(state: &mut State) {
    let board = &state.board;
    let rows = &state.manifest.rows;
    let order = |cursor: &Cursor| {
        (board.arms.iter().position(|arm| *arm == cursor.arm), cursor.resolve(board).round().cloned())
    };
    let here = state.cursor.as_ref().map(order);
    let start = row(state).unwrap_or(0);

    let found = (0..=rows.len()).find_map(|step| {
        let bug = &board.bugs[rows[(start + step).checked_rem(rows.len())?]];
        needs(state, bug).into_iter().find(|(cursor, _)| step > 0 || Some(order(cursor)) > here)
    });
    match found {
        Some((cursor, why)) => {
            state.cursor = Some(cursor);
            state.following = None;
            state.say(why);
        }
        None if state.manifest.filter.is_empty() => state.say("Nothing needs you."),
        None => state.say("Nothing in the filtered bugs needs you."),
    }
}
