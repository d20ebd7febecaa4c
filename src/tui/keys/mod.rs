//! The actions, and the keys bound to them. The help, the hints and the list of actions are all made from here.

mod action;
mod commands;
mod config;
mod keymap;
mod names;

pub use action::{Action, Command, LookAction, Place, ReviewAction, RunAction};
pub use config::load_keymap;
pub use keymap::{Keymap, Scope};
pub use names::key_name;
