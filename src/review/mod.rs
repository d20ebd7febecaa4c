//! Judging correctness: the queue, what the verdicts add up to, and hints for the reviewer.

mod consensus;
mod hints;
mod queue;

pub use consensus::Reviews;
pub use hints::{Edit, hints};
pub use queue::{Candidate, Queue, REASONS, check_reviewer};

#[cfg(test)]
mod tests;
