//! Checks an experiment folder against itself: what is missing, altered or stray. It writes nothing.

mod bug;
mod folder;
mod inspector;
mod refutations;
mod replay;
mod results;
mod round;
mod strays;
mod tokens;

pub use folder::{Audit, CHECKSUMS};
pub use inspector::Depth;
