//! The experiment folder as a live, read-only snapshot.
//!
//! A board holds a few bytes per round. Whoever needs a whole receipt reads it from the folder.

mod bug;
mod live;
mod reader;
mod refutations;
mod review_files;
mod round;
mod snapshot;
mod totals;
mod trial;

pub use bug::Bug;
pub use reader::Reader;
pub use round::{Outcome, Round};
pub use snapshot::{Board, RunState};
pub use trial::{Trial, TrialState};

#[cfg(test)]
pub mod fixture;
#[cfg(test)]
mod tests;
