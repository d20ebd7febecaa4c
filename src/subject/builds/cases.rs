//! The test cases that Maven and Gradle report, under patchdeck's names. No verdict comes from their exit codes.

use crate::failure::TestFailure;
use crate::jvm::{End, TestRun};
use crate::process::Finished;
use crate::record::TestId;
use crate::subject::build::Selection;

/// One that was skipped or disabled is no case at all, so that it is missed if it passed in the controls.
#[derive(Debug, PartialEq)]
pub struct Case {
    pub test: TestId,
    /// Its stack trace, if it failed.
    pub trace: Option<String>,
}

/// `name` is the tool's, as `m`, `m()`, `m{String}[3]` or `m(String[])[3]`. Any other stands for the class.
pub fn test_id(class: &str, name: &str) -> TestId {
    let (method, rest) = name.split_at(name.find(['(', '{', '[']).unwrap_or(name.len()));
    let is_method = !method.is_empty() && method.chars().all(|c| c.is_alphanumeric() || "_$".contains(c));
    if !is_method || method == class || ["initializationError", "executionError", "classMethod"].contains(&method) {
        return TestId::new(class);
    }
    let label = if rest.starts_with(['(', '{']) { rest.split_once([')', '}']).map_or("", |it| it.1) } else { rest };
    TestId::new(format!("{class}::{method}{}", if label.starts_with('[') { label } else { "" }))
}

/// `running` is the test or the class that had not ended when the run did.
pub fn test_run(
    cases: Vec<Case>,
    running: Option<TestId>,
    end: End,
    selection: Selection,
    finished: Finished,
) -> TestRun {
    let skipped = match selection {
        Selection::Relevant { skipped, .. } | Selection::All { skipped } => skipped,
        Selection::Methods(_) | Selection::Watched { .. } => &[],
    };
    let log = finished.stdout + &finished.stderr;
    let mut run = TestRun { end, log, charged: finished.charged, busy: finished.busy, ..TestRun::default() };
    for Case { test, trace } in cases.into_iter().filter(|case| !skipped.contains(&case.test.without_parameters())) {
        run.started.extend(test.method().is_some().then(|| test.clone()));
        run.failures.extend(trace.map(|trace| TestFailure { test, trace }));
    }

    let only_test = match selection {
        Selection::Methods(target) if target.methods.len() == 1 => Some(TestId::new(target.to_string())),
        _ => None,
    };
    if end != End::Finished {
        run.started.extend(running.map(|running| only_test.unwrap_or(running)));
    }
    run
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_tools_names_become_those_of_the_warm_runner() {
        let named = [
            ("m", "a.T::m"),
            ("m()", "a.T::m"),
            ("m{String[], long}[3]", "a.T::m[3]"),
            ("m(String[])[3]", "a.T::m[3]"),
            ("f()[1][2]", "a.T::f[1][2]"),
            ("m[0: f(1)]", "a.T::m[0: f(1)]"),
            ("a.T", "a.T"),
            ("", "a.T"),
            ("initializationError", "a.T"),
        ];
        for (name, expected) in named {
            assert_eq!(test_id("a.T", name).as_str(), expected);
        }
    }
}
