//! Finding out whether a change fixes a bug, and which tests show that.

mod rolling_build;
mod runs;
mod triggers;

pub use rolling_build::RollingBuild;
pub use triggers::{Finding, examine, triggers_of};
