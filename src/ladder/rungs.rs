//! What a test run means: the rules of the test rungs, apart from any process.

use std::collections::BTreeSet;

use crate::failure::{Failure, TestFailure};
use crate::jvm::{End, TestRun};
use crate::record::TestId;

/// Why a run does not pass, if it does not. A run passes only where it reached its end, every
/// `expected` test was seen, and nothing failed that `counts`.
pub fn fault_of(
    run: &TestRun,
    expected: &BTreeSet<TestId>,
    counts: &dyn Fn(&TestId) -> bool,
    regression: bool,
) -> Option<Failure> {
    let test = run.started.last().cloned();
    let failures: Vec<TestFailure> = run.failures.iter().filter(|failure| counts(&failure.test)).cloned().collect();
    let seen: BTreeSet<&TestId> = run.started.iter().collect();
    // A class that the environment breaks now and then starts none of its tests.
    let excused: BTreeSet<&str> = run
        .failures
        .iter()
        .filter(|failure| failure.test.method().is_none())
        .map(|failure| failure.test.class())
        .collect();
    let unseen: Vec<TestId> =
        expected.iter().filter(|test| !seen.contains(test) && !excused.contains(test.class())).cloned().collect();
    match run.end {
        End::TimedOut => Some(Failure::Timeout { regression, test }),
        End::Exited => Some(Failure::Exit { regression, test }),
        End::Finished if failures.is_empty() => {
            (!unseen.is_empty()).then_some(Failure::NotRun { regression, tests: unseen })
        }
        End::Finished if regression => Some(Failure::Regression { failures }),
        End::Finished => Some(Failure::Triggers { failures, total: expected.len() }),
    }
}

/// What two runs' faults have in common.
pub fn recurring(earlier: &Failure, later: &Failure) -> Option<Failure> {
    let agreed = |a: &Option<TestId>, b: &Option<TestId>| a.clone().filter(|_| a == b);
    match (earlier, later) {
        (Failure::Timeout { regression, test: a }, Failure::Timeout { test: b, .. }) => {
            Some(Failure::Timeout { regression: *regression, test: agreed(a, b) })
        }
        (Failure::Exit { regression, test: a }, Failure::Exit { test: b, .. }) => {
            Some(Failure::Exit { regression: *regression, test: agreed(a, b) })
        }
        (Failure::Regression { failures: a }, Failure::Regression { failures: b }) => {
            let again: BTreeSet<&TestId> = b.iter().map(|failure| &failure.test).collect();
            let failures: Vec<TestFailure> =
                a.iter().filter(|failure| again.contains(&failure.test)).cloned().collect();
            (!failures.is_empty()).then_some(Failure::Regression { failures })
        }
        (Failure::NotRun { regression, tests: a }, Failure::NotRun { tests: b, .. }) => {
            let tests: Vec<TestId> = a.iter().filter(|test| b.binary_search(test).is_ok()).cloned().collect();
            (!tests.is_empty()).then_some(Failure::NotRun { regression: *regression, tests })
        }
        _ => None,
    }
}

/// A test rung's log: the failures that count come first, so that its first error is the one to read.
pub fn log_of(run: &TestRun, counts: &dyn Fn(&TestId) -> bool) -> String {
    let end = match run.end {
        End::Finished => "the run ended",
        End::TimedOut => "error: the run did not end in time, and was killed",
        End::Exited => "error: the JVM ended before the run did",
    };
    let last = run.started.last().filter(|_| run.end != End::Finished).map(|test| format!(", in or after {test}"));
    let mut log = crate::process::Capture::default();
    log.push(&format!("{} started; {end}{}", crate::text::count(run.started.len(), "test"), last.unwrap_or_default()));
    let (counted, excused): (Vec<&TestFailure>, Vec<&TestFailure>) =
        run.failures.iter().partition(|failure| counts(&failure.test));
    for failure in counted {
        log.push(&format!("--- {}\n{}", failure.test, failure.trace.trim_end()));
    }
    for failure in excused {
        log.push(&format!("not counted, as it is the environment's: {}", failure.test));
    }
    if !run.log.is_empty() {
        log.push("\nOutput:");
        run.log.lines().for_each(|line| log.push(line));
    }
    log.finish()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(started: &[&str], failed: &[&str], end: End) -> TestRun {
        TestRun {
            started: started.iter().copied().map(TestId::new).collect(),
            failures: failed
                .iter()
                .map(|test| TestFailure { test: TestId::new(*test), trace: "boom".into() })
                .collect(),
            end,
            ..TestRun::default()
        }
    }

    fn fault(run: &TestRun) -> Option<Failure> {
        fault_of(run, &["A::a", "B::b"].map(TestId::new).into(), &|test| test.as_str() != "Env::e", true)
    }

    #[test]
    fn no_failures_is_not_enough_to_pass() {
        assert!(fault(&run(&["A::a", "B::b", "Env::e"], &["Env::e"], End::Finished)).is_none());
        assert!(matches!(fault(&run(&["A::a"], &[], End::Finished)), Some(Failure::NotRun { .. })));
        assert!(matches!(fault(&run(&["A::a", "B::b"], &[], End::Exited)), Some(Failure::Exit { .. })));
    }

    #[test]
    fn only_what_fails_twice_recurs() {
        let failing = |tests: &[&str]| fault(&run(&["A::a", "B::b"], tests, End::Finished)).unwrap();
        assert!(recurring(&failing(&["A::a"]), &failing(&["B::b"])).is_none());
        let Some(Failure::Regression { failures }) = recurring(&failing(&["A::a", "B::b"]), &failing(&["B::b"])) else {
            panic!("B::b failed twice");
        };
        assert_eq!(failures.iter().map(|failure| failure.test.as_str()).collect::<Vec<_>>(), ["B::b"]);
    }
}
