//! What each key and message does to the state. What must be done in the world comes back as an `Effect`.

mod act;
mod copy;
mod dialog;
mod edit;
mod look;
mod message;
mod navigate;
mod page;
mod review;
mod steer;
mod texts;
mod verdict;

pub use message::{Message, update};
pub use texts::wants;
