//! `patchdeck mine`: an experiment of the bugs in a git history.

mod command;
mod experiment;
mod walk;

pub use command::{Args, run};
