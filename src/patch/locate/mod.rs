//! Finds the one place in a file that a hunk means. Content decides; line numbers and anchors only break ties.

mod anchors;
mod choose;
mod explain;
mod fit;
mod fragment;
mod place;
mod quote;

pub use place::{fits_somewhere, place, signpost};
pub use quote::likely_place;
