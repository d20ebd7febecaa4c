//! The controls: patches whose outcome is known, run before any model is asked.

mod cache;
mod compare;
mod patches;

pub use cache::Freshness;
pub use compare::Controls;
pub use patches::{ControlRun, broken_patch};
