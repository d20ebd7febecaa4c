//! What each message does to the state. What must be done in the world comes back as an [`Effect`].

mod control;
mod dialog;
mod look;
mod navigate;
mod panes;
mod review;

pub use control::Edit;
pub use panes::wants;

use std::sync::Arc;

use crossterm::event::{Event, KeyEventKind};

use super::keys::{self, Action};
use super::load::Loaded;
use super::state::{Dialog, State};
use super::theme::Ink;
use super::writer::Write;
use crate::board::Board;
use crate::record::Review;

pub enum Msg {
    Input(Event),
    Board(Arc<Board>),
    Loaded(Loaded),
    /// What the editor saved.
    Edited(Edit, Result<String, String>),
    /// A write failed; with the review, if it was one.
    Failed(String, Option<Review>),
    /// Follows every batch of the others, before a frame is drawn.
    Tick,
}

#[derive(Debug, PartialEq)]
pub enum Effect {
    Write(Write),
    Copy(String),
    Edit(Edit),
    NextTheme,
    Redraw,
    Detach,
}

pub fn update(state: &mut State, msg: Msg) -> Option<Effect> {
    match msg {
        Msg::Input(event) => return input(state, &event),
        Msg::Edited(edit, saved) => return control::edited(state, edit, saved),
        Msg::Board(board) => take_board(state, board),
        Msg::Loaded(loaded) => panes::loaded(state, loaded),
        Msg::Failed(message, review) => {
            review.inspect(|review| state.triage.forget(&state.board, review));
            state.notify(format!("! {message}"), Ink::Error, 30);
        }
        Msg::Tick => {
            state.notice.take_if(|(_, _, until)| *until <= state.now);
            navigate::follow(state);
            review::keep_one_in_hand(state);
            panes::refresh(state);
            navigate::reveal(state);
        }
    }
    None
}

fn input(state: &mut State, event: &Event) -> Option<Effect> {
    if matches!(state.dialog, Some(Dialog::Input(..))) {
        return dialog::typed(state, event);
    }
    match event {
        Event::Key(key) if key.kind != KeyEventKind::Release => {
            let action = keys::name(*key).and_then(|name| keys::action(&state.scopes(), &name));
            state.notice = None;
            // Any key but its answers closes a dialog.
            let dialog = state.dialog.take();
            match action? {
                Action::View(action) => look::act(state, action),
                Action::Run(action) => control::act(state, action, dialog),
                Action::Review(action) => review::act(state, action),
            }
        }
        Event::Mouse(mouse) if state.dialog.is_none() => {
            look::mouse(state, *mouse);
            None
        }
        // The terminal may have moved or dropped cells, even if it ends at its old size.
        Event::Resize(..) => Some(Effect::Redraw),
        _ => None,
    }
}

fn take_board(state: &mut State, board: Arc<Board>) {
    let old = std::mem::replace(&mut state.board, board);
    let board = &state.board;
    let is_judged = !Arc::ptr_eq(&old.candidates, &board.candidates) || !Arc::ptr_eq(&old.reviews, &board.reviews);
    if is_judged {
        state.triage.rebuild(board);
    }
    let is_same_work = old.live.work().map(|work| &work.round).eq(board.live.work().map(|work| &work.round));
    if is_judged || !is_same_work || !Arc::ptr_eq(&old.bugs, &board.bugs) {
        state.manifest.rebuild(board, &state.triage);
        navigate::keep_on_a_row(state);
        panes::refresh_summary(state);
    }
}
