//! Which arms and bugs a report is about, and what each arm did for each bug.

mod arms;
mod comparable;
mod comparison;
pub mod counting;
mod experiments;
mod grid;
mod period;

pub use arms::{Arm, ArmKind};
pub use comparison::{Comparison, Pair};
pub use counting::{Best, Tally};
pub use experiments::{Experiment, Experiments};
pub use grid::{BugRow, Entry, Study};
pub use period::Period;
