//! From receipts and reviews to the tables of a paper, their audit, and a package for others.
//!
//! `study` decides what counts for which arm, `tables` works out the figures, `build` gathers them
//! in a [`Report`], and `render` gives that a format.

mod audit;
mod build;
mod export;
mod render;
#[cfg(test)]
mod schemas;
mod setting;
mod study;
mod tables;
#[cfg(test)]
mod tests;

pub use audit::Audit;
pub use build::{Report, Scope};
pub use export::{Private, export};
pub use render::Format;
pub use study::{Comparison, Experiments, Period};
