//! The keys of the review queue, other than the verdicts.

use tui_input::Input;

use super::verdict;
use crate::review::{Queue, REASONS};
use crate::tui::doc::Direction;
use crate::tui::keys::ReviewAction;
use crate::tui::screen::Screen;
use crate::tui::state::{Dialog, Effect, Purpose, State, Write};

pub fn open(state: &mut State) {
    state.show_screen(Screen::Review);
    if state.triage.place(&state.board).is_err() {
        state.triage.step(&state.board, Direction::Forward);
    }
}

pub fn act(state: &mut State, action: ReviewAction) -> Option<Effect> {
    let triage = &mut state.triage;
    match (action, triage.current.clone()) {
        (ReviewAction::Undo, _) => return undo(state),
        (ReviewAction::NextQueue, _) => next_queue(state),
        (_, None) => {}
        (ReviewAction::Reason(at), Some(_)) => triage.draft.toggle_reason(REASONS.get(at)?.0),
        (ReviewAction::Reject, Some(_)) => return verdict::reject(state),
        (ReviewAction::Note, Some(_)) => {
            state.dialog = Some(Dialog::Input(Purpose::Note, Input::new(triage.draft.note.clone())));
        }
        (ReviewAction::Unblind, Some(candidate)) => {
            triage.note_seen(&candidate.bug_id, &candidate.tokens_hash);
            triage.is_unblinded = !triage.is_unblinded;
        }
    }
    None
}

fn undo(state: &mut State) -> Option<Effect> {
    let review = state.triage.undo(&state.board, state.now);
    state.say(if review.is_some() { "Your verdict is undone." } else { "There is no verdict to undo." });
    review.map(|review| Effect::Write(Write::Review(review)))
}

fn next_queue(state: &mut State) {
    let triage = &mut state.triage;
    triage.queue = match triage.queue {
        Queue::Open => Queue::Disputed,
        Queue::Disputed => Queue::All,
        Queue::All => Queue::Open,
    };
    triage.rebuild(&state.board);
    triage.start_over(&state.board);
}

pub fn toggle_order(state: &mut State) {
    let triage = &mut state.triage;
    triage.puts_refuted_first = !triage.puts_refuted_first;
    triage.rebuild(&state.board);
    triage.start_over(&state.board);
    state.say(if state.triage.puts_refuted_first { "Refuted patches come first." } else { "The queue goes by bug." });
}

/// Takes up a patch that has come into an empty queue.
pub fn keep_one_in_hand(state: &mut State) {
    if state.screen == Screen::Review && state.triage.current.is_none() && state.board.unread == 0 {
        state.triage.step(&state.board, Direction::Forward);
    }
}
