//! Parses what javac and JUnit say of a failure, and summarises it for the model.
//!
//! A summary depends only on the bug and the patch: not on the runner, on the order in which tests
//! ran, or on anything else that changes from one run to the next.

mod comparison;
mod compile;
mod description;
mod kinds;
mod pattern;
mod scrub;
mod summary;
#[cfg(test)]
mod tests;
mod trace;
mod variety;

pub use comparison::expected_actual;
pub use compile::{files_with_errors, first_error};
pub use description::Source;
pub use kinds::{Failure, TestFailure};
pub use summary::{summarize, summarize_tests, summarize_varied, summarize_without_sources};
pub use trace::{Frame, Trace, parse_failing_tests, parse_trace};
pub use variety::most_varied_first;
