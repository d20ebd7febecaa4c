//! The tools of a model: what it is told of them, what it asks for, and those that only read.

mod action;
mod grep;
mod named;
mod read;
mod sources;
mod specs;
#[cfg(test)]
mod tests;

pub use action::{Action, is_call_as_text};
pub use sources::{MOST_RESULT_BYTES, Sources};
pub use specs::specs;
