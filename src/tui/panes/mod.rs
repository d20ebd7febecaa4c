//! The texts of the panes that follow the live board. They are short, and are made again for every frame.

pub mod counterexample;
mod excused;
pub mod ladder;
pub mod notes;
pub mod prompt;
pub mod receipt;
mod timeline;
mod trajectory;
