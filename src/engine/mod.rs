//! The engine: it runs trials, round by round.

pub mod budget;
mod caller;
mod conversation;
pub mod prompter;
pub mod survey;
