//! The messages that reach the cockpit, and where each goes.

use std::sync::Arc;

use crossterm::event::{Event, KeyEventKind};

use super::{act, dialog, edit, look, navigate, page, review, texts};
use crate::board::Board;
use crate::record::{BugId, Review};
use crate::tui::keys::key_name;
use crate::tui::state::{EditJob, Effect, State};
use crate::tui::want::Loaded;

pub enum Message {
    Input(Event),
    Board(Arc<Board>),
    Loaded(Loaded),
    /// What the editor saved, or why it failed.
    Edited(Box<EditJob>, Result<Vec<u8>, String>),
    /// It is in the manifest, and its controls are asked for.
    BugAdded(BugId),
    /// A write failed; with the review, if it was one.
    Failed(String, Option<Review>),
    /// Follows every batch of the others, before a frame is drawn.
    Tick,
}

pub fn update(state: &mut State, message: Message) -> Option<Effect> {
    match message {
        Message::Input(event) => return input(state, &event),
        Message::Edited(job, Ok(saved)) => return edit::finish(state, *job, saved),
        Message::Edited(_, Err(error)) => state.report_error(&error),
        Message::Board(board) => take_board(state, board),
        Message::Loaded(loaded) => texts::take_loaded(state, loaded),
        Message::BugAdded(bug) => {
            state.say(format!("{bug} is in the manifest, and its controls are asked for."));
            state.awaited_bug = Some(bug);
        }
        Message::Failed(error, review) => {
            if let Some(review) = review {
                state.triage.forget(&state.board, &review);
            }
            state.report_error(&error);
        }
        Message::Tick => tick(state),
    }
    None
}

fn tick(state: &mut State) {
    state.notice.take_if(|notice| notice.until <= state.now);
    navigate::go_to_awaited_bug(state);
    navigate::follow(state);
    review::keep_one_in_hand(state);
    texts::refresh(state);
    page::refresh(state);
    navigate::reveal(state);
}

fn input(state: &mut State, event: &Event) -> Option<Effect> {
    match event {
        // The terminal may have moved or dropped cells, even if it ends at its old size.
        Event::Resize(..) => {
            page::outdate(state);
            Some(Effect::Redraw)
        }
        Event::Key(key) if key.kind == KeyEventKind::Release => None,
        Event::Key(_) | Event::Paste(_) if state.dialog.is_some() => dialog::answer(state, event),
        Event::Key(key) => {
            let action = key_name(*key).and_then(|name| state.keymap.action(&state.scopes(), &name));
            state.notice = None;
            act::act(state, action?)
        }
        Event::Mouse(mouse) if state.dialog.is_none() => {
            look::mouse(state, *mouse);
            None
        }
        _ => None,
    }
}

fn take_board(state: &mut State, board: Arc<Board>) {
    let old = std::mem::replace(&mut state.board, Arc::clone(&board));
    let are_bugs_new = !Arc::ptr_eq(&old.bugs, &board.bugs);
    let is_work_new = !old.live.work().map(|work| &work.round).eq(board.live.work().map(|work| &work.round));
    let are_reviews_new = !Arc::ptr_eq(&old.candidates, &board.candidates)
        || !Arc::ptr_eq(&old.reviews, &board.reviews)
        || !Arc::ptr_eq(&old.refutations, &board.refutations);

    if are_reviews_new || (are_bugs_new && !state.triage.filter.is_empty()) {
        state.triage.rebuild(&board);
    }
    if are_reviews_new || are_bugs_new || is_work_new {
        state.manifest.rebuild(&board, &state.triage);
        navigate::keep_on_a_row(state);
        page::outdate(state);
    }
}
