//! Parses what javac and JUnit say of a failure, and summarises it for the model.
//!
//! A summary depends only on the bug and the patch: not on the runner, on the order in which tests
//! ran, or on anything else that changes from one run to the next.

mod comparison;
mod compile;
mod scrub;
mod summary;
#[cfg(test)]
mod tests;
mod trace;

pub use comparison::expected_actual;
pub use summary::{summarize, summarize_without_sources};
pub use trace::{Frame, Trace, parse_failing_tests, parse_trace};

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::record::TestId;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestFailure {
    pub test: TestId,
    /// As `printStackTrace` prints it.
    pub trace: String,
}

/// Why a rung did not pass. `regression` stands for the relevant and the full rung alike, since the
/// list of relevant tests derives from the developer's fix. Paths are already relative.
#[derive(Clone, Debug)]
pub enum Failure {
    /// `log` is javac's output, bare or inside Ant's.
    Compile {
        log: String,
    },
    CompileTimeout,
    /// `total` is how many triggers the bug has.
    Triggers {
        failures: Vec<TestFailure>,
        total: usize,
    },
    Regression {
        failures: Vec<TestFailure>,
    },
    Timeout {
        regression: bool,
        test: Option<TestId>,
    },
    /// The JVM ended before the tests did.
    Exit {
        regression: bool,
        test: Option<TestId>,
    },
    NotRun {
        regression: bool,
        tests: Vec<TestId>,
    },
}

/// What is known of a frame that lies in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub is_test: bool,
    /// The text of the frame's line.
    pub line: Option<String>,
}

/// Compiles one of this module's constant patterns, each of which the tests exercise.
fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern is valid")
}
