//! `results.csv`: one row per receipt, derived from receipts and reviews.

mod index;
mod rows;
#[cfg(test)]
mod tests;
mod update;

pub use rows::{results_header, results_rows};
