//! The tools of a model: what it is told of them, what it asks for, and those that only read.

mod action;
mod grep;
mod named;
mod project;
mod read;
mod specs;
#[cfg(test)]
mod tests;

pub use action::{Action, is_call_as_text};
pub use project::{MOST_RESULT_BYTES, ProjectFiles};
pub use specs::specs;
