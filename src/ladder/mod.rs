//! The ladder: compile, trigger, relevant, full. It stops at the first rung that does not pass.

mod alone;
mod climb;
mod controls;
mod decide;
mod evidence;
mod expectations;
mod expected;
mod judge;
mod log;
mod outcome;
mod timeouts;
mod tryout;
mod warm_suite;

pub use controls::{ControlObservers, ControlRun, Controls, Freshness, broken_patch};
pub use judge::{Gate, Judge};
pub use outcome::{Climbed, LadderEvent, Outcome};
