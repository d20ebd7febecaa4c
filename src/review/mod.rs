//! Judging correctness: what the verdicts add up to.

mod consensus;

pub use consensus::Reviews;
