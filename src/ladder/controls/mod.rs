//! The controls: patches whose outcome is known, run before any model is asked.

mod cache;
mod on_plain;
mod on_warm;
mod patches;
mod reference;
mod rejections;

pub use cache::{ControlObservers, Freshness};
pub use on_plain::Controls;
pub use patches::{ControlRun, broken_patch};
