//! The ways in which a patch fails a rung.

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
