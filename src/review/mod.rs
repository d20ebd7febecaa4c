//! Judging correctness: the queue, what the verdicts add up to, and hints for the reviewer.

mod consensus;
mod edit;
mod hints;
mod memory;
mod queue;
mod recall;
mod twins;

pub use consensus::Reviews;
pub use edit::Edit;
pub use hints::hints;
pub use memory::{disguise_hint, memory_hints};
pub use queue::{Candidate, Queue, REASONS, check_reviewer};
pub use recall::recalled;
pub use twins::Twins;

#[cfg(test)]
mod tests;
