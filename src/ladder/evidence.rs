//! When a fault counts against a patch: at first sight, or once it has recurred.

use std::collections::BTreeSet;

use crate::failure::{Failure, Frame, TestFailure, parse_trace};
use crate::patch::Patch;
use crate::record::TestId;

/// Whether a trigger's failure is plainly the patch's: it comes out of a file that the patch changed, or strikes at
/// the line of the test where the bug does. Any other may be the machine's, or an earlier patch's.
pub fn speaks_for_itself(failure: &TestFailure, patch: &Patch, of_the_bug: &[TestFailure]) -> bool {
    let own_frames = frames(failure);
    let is_patched = |frame: &Frame| {
        let file = frame.file.as_deref().unwrap_or_default();
        patch.changes.iter().any(|change| change.path.rsplit('/').next() == Some(file))
    };
    let test = failure.test.without_parameters();
    let line_in_test = |frames: &[Frame]| {
        frames.iter().find(|frame| Some(frame.method.as_str()) == test.method()).map(|frame| frame.line)
    };
    let strikes_alike = |known: &TestFailure| {
        known.test.without_parameters() == test && line_in_test(&frames(known)) == line_in_test(&own_frames)
    };
    own_frames.iter().any(is_patched) || of_the_bug.iter().any(strikes_alike)
}

fn frames(failure: &TestFailure) -> Vec<Frame> {
    let trace = parse_trace(&failure.trace);
    trace.frames.into_iter().chain(trace.causes.into_iter().flat_map(|cause| cause.frames)).collect()
}

/// What two runs' faults have in common.
pub fn recurring(earlier: &Failure, later: &Failure) -> Option<Failure> {
    let again: BTreeSet<TestId> = tests_of(later).into_iter().collect();
    let repeated = |failures: &[TestFailure]| {
        let repeated: Vec<TestFailure> = failures.iter().filter(|it| again.contains(&it.test)).cloned().collect();
        (!repeated.is_empty()).then_some(repeated)
    };
    let agreed = |test: &Option<TestId>| test.clone().filter(|test| again.contains(test));
    match (earlier, later) {
        (Failure::Timeout { regression, test }, Failure::Timeout { .. }) => {
            Some(Failure::Timeout { regression: *regression, test: agreed(test) })
        }
        (Failure::Exit { regression, test }, Failure::Exit { .. }) => {
            Some(Failure::Exit { regression: *regression, test: agreed(test) })
        }
        (Failure::Triggers { failures, total }, Failure::Triggers { .. }) => {
            Some(Failure::Triggers { failures: repeated(failures)?, total: *total })
        }
        (Failure::Regression { failures }, Failure::Regression { .. }) => {
            Some(Failure::Regression { failures: repeated(failures)? })
        }
        (Failure::NotRun { regression, tests }, Failure::NotRun { .. }) => {
            let tests: Vec<TestId> = tests.iter().filter(|test| again.contains(test)).cloned().collect();
            (!tests.is_empty()).then_some(Failure::NotRun { regression: *regression, tests })
        }
        _ => None,
    }
}

/// The tests that a fault names.
pub fn tests_of(fault: &Failure) -> Vec<TestId> {
    match fault {
        Failure::Compile { .. } | Failure::CompileTimeout => Vec::new(),
        Failure::Triggers { failures, .. } | Failure::Regression { failures } => {
            failures.iter().map(|failure| failure.test.clone()).collect()
        }
        Failure::Timeout { test, .. } | Failure::Exit { test, .. } => test.iter().cloned().collect(),
        Failure::NotRun { tests, .. } => tests.clone(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::patch::FileChange;

    fn failure(test: &str, frames: &[&str]) -> TestFailure {
        let frames: String = frames.iter().map(|frame| format!("\tat {frame}\n")).collect();
        TestFailure { test: TestId::new(test), trace: format!("java.lang.AssertionError\n{frames}") }
    }

    #[test]
    fn only_what_fails_twice_recurs() {
        let failing =
            |tests: &[&str]| Failure::Regression { failures: tests.iter().map(|it| failure(it, &[])).collect() };
        assert!(recurring(&failing(&["A::a"]), &failing(&["B::b"])).is_none());
        let twice = recurring(&failing(&["A::a", "B::b"]), &failing(&["B::b"])).unwrap();
        assert_eq!(tests_of(&twice), [TestId::new("B::b")]);
    }

    #[test]
    fn a_failure_in_a_new_place_needs_a_second_look() {
        let change = FileChange { path: "src/a/Calc.java".into(), before: None, after: None };
        let patch = Patch { changes: vec![change], repairs: Vec::new() };
        let of_the_bug = [failure("a.CalcTest::abs", &["a.CalcTest.abs(CalcTest.java:9)"])];
        let is_plain = |frames: &[&str]| speaks_for_itself(&failure("a.CalcTest::abs", frames), &patch, &of_the_bug);
        assert!(is_plain(&["a.CalcTest.abs(CalcTest.java:9)"]));
        assert!(is_plain(&["a.Calc.abs(Calc.java:3)", "a.CalcTest.abs(CalcTest.java:7)"]));
        assert!(!is_plain(&["a.Net.ask(Net.java:3)", "a.CalcTest.abs(CalcTest.java:7)"]));
    }
}
