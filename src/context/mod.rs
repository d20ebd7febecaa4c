//! What a prompt shows of a bug: coverage, runtime values and the choice of methods.
//!
//! [`Context::gather`] is not given the developer's fix. That enters only as a [`FixPlace`].

mod cache;
mod candidates;
mod cover;
mod excerpt;
mod excused;
mod fix;
mod gathered;
mod score;
mod shared;
mod sources;
mod spectrum;
mod surroundings;
mod tracer;
mod triggers;
mod values;

pub use excused::ExcusedCoverage;
pub use fix::FixPlace;
pub use gathered::{Context, Coverage};
pub use shared::Shared;
