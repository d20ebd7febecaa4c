//! Looking for a counterexample: a test that the developer's fix passes and a plausible patch fails.
//!
//! This side builds the two versions, and keeps a JVM at the search. `jvm/java/refute` is the search itself.

mod search;
mod versions;

pub use search::{Found, Order, Source, search};
pub use versions::Versions;
