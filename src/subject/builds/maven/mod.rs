//! Maven, with Surefire.

mod commands;
mod debug_log;
mod reports;

pub use commands::Maven;
