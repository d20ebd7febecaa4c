//! Orders failing tests so that the first few tell the most.

use std::collections::HashSet;

use super::kinds::TestFailure;
use super::trace::parse_trace;
use crate::record::TestId;

/// The same tests. Each next one is the first that differs from those before it in the most ways.
pub fn most_varied_first(tests: &[TestId], failures: &[TestFailure]) -> Vec<TestId> {
    let mut left: Vec<(&TestId, Vec<String>)> = tests.iter().map(|test| (test, traits(test, failures))).collect();
    let mut seen = HashSet::new();
    let mut ordered = Vec::new();
    while !left.is_empty() {
        let novelty = |at: &usize| left[*at].1.iter().filter(|it| !seen.contains(*it)).count();
        let best = (0..left.len()).rev().max_by_key(novelty).unwrap_or_default();
        let (test, traits) = left.remove(best);
        seen.extend(traits);
        ordered.push(test.clone());
    }
    ordered
}

/// What was thrown, from where, with which kind of message; and the test's class and name, which may be inherited.
fn traits(test: &TestId, failures: &[TestFailure]) -> Vec<String> {
    let failure = failures.iter().find(|failure| failure.test.without_parameters() == *test);
    let trace = failure.map(|failure| parse_trace(&failure.trace)).unwrap_or_default();
    let root = trace.causes.last().unwrap_or(&trace);

    let is_library =
        |class: &str| ["java.", "jdk.", "sun.", "junit.", "org.junit."].iter().any(|it| class.starts_with(it));
    let origin = root.frames.iter().find(|frame| !is_library(&frame.class));
    let origin = origin.filter(|frame| Some(frame.method.as_str()) != test.method());
    // Runners name a failed assertion differently.
    let is_assertion = root.exception.contains("Assertion") || root.exception.contains("Comparison");
    let first_words: Vec<&str> = root.message.split(|c: char| !c.is_alphabetic()).take(2).collect();
    vec![
        format!("throws {}", if is_assertion { "" } else { &root.exception }),
        format!("at {:?}", origin.map(|frame| (&frame.class, frame.line))),
        format!("says {first_words:?}"),
        format!("in {}", test.class()),
        format!("named {:?}", test.method()),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_that_fails_in_another_way_comes_before_more_of_the_same() {
        let failure = |name: &str, thrown: &str| TestFailure {
            test: TestId::new(format!("ATest::{name}")),
            trace: format!("{thrown}\n\tat ATest.{name}(ATest.java:9)\n"),
        };
        let wrong = "java.lang.AssertionError: expected:<1> but was:<2>";
        let crash = "java.lang.NullPointerException\n\tat A.run(A.java:3)";
        let failures = [failure("a", wrong), failure("b", wrong), failure("c", wrong), failure("d", crash)];
        let tests: Vec<TestId> = failures.iter().map(|failure| failure.test.clone()).collect();
        let ordered = most_varied_first(&tests, &failures);
        assert_eq!(ordered.iter().filter_map(TestId::method).collect::<String>(), "adbc");
    }
}
