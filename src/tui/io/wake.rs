//! What the threads wake the loop with.

use std::sync::{Arc, Mutex, PoisonError};

use crate::board::Board;
use crate::tui::update::Message;

pub enum Wake {
    Message(Message),
    Board(Mailbox),
    /// One of the user's themes was saved.
    Themes,
    Leave,
    Panic,
}

/// Holds the newest board only, so that none pile up behind an open editor or a stalled link.
#[derive(Clone, Default)]
pub struct Mailbox(Arc<Mutex<Option<Arc<Board>>>>);

impl Mailbox {
    /// Returns the board that was still waiting, if one was.
    pub fn put(&self, board: Board) -> Option<Arc<Board>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).replace(Arc::new(board))
    }

    pub fn take(&self) -> Option<Arc<Board>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take()
    }
}
