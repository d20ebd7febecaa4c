//! The engine: it runs trials, round by round.

pub mod budget;
mod caller;
mod conversation;
