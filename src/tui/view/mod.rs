//! Where the panes are, and drawing the state into a frame. Only what is in sight is looked at.

mod action_list;
mod cells;
mod columns;
mod footer;
mod frame;
mod header;
mod hints;
pub mod layout;
pub mod manifest;
mod painter;
mod parts;
mod stack;

pub use frame::{draw, keep_detail};
