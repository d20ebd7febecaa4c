//! Reads a failure summary back: where the patch stopped, and how each test failed.

use crate::failure::{Trace, expected_actual};

/// How one test failed.
#[derive(Clone, Debug, PartialEq)]
pub enum Symptom {
    Thrown { exception: String, message: String },
    Mismatch { expected: String, actual: String },
    Hang,
    Exit,
}

/// Where a summary says that a patch stopped.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Untested,
    Compile,
    /// How many triggers fail.
    Triggers(usize),
    Timeout,
    Exit,
    Regression,
}

/// One test's paragraph of a summary.
#[derive(Debug, PartialEq)]
struct FailedTest<'a> {
    test: &'a str,
    message: String,
    /// The test's own frame. Those above it move with every patch.
    place: &'a str,
}

/// How each test that a summary describes failed.
pub fn symptoms(summary: &str) -> Vec<Symptom> {
    let heading = summary.lines().next().unwrap_or_default();
    if heading.contains("did not finish in time") && stop(summary) != Stop::Compile {
        return vec![Symptom::Hang];
    } else if heading.contains("was cut short") {
        return vec![Symptom::Exit];
    }
    failed(summary).iter().map(|failed| symptom(&failed.message)).collect()
}

fn symptom(headline: &str) -> Symptom {
    let Some(message) = headline.strip_prefix("Assertion failed") else {
        if headline.starts_with("test timed out") {
            return Symptom::Hang;
        }
        let (exception, message) = headline.split_once(':').unwrap_or((headline, ""));
        return Symptom::Thrown { exception: exception.to_owned(), message: message.to_owned() };
    };

    let message = message.replace(">\n but was", "> but was");
    match expected_actual(&Trace { message: message.clone(), ..Trace::default() }) {
        Some((expected, actual)) => without_brackets(expected, actual),
        None => Symptom::Thrown { exception: "AssertionError".into(), message },
    }
}

/// JUnit puts brackets around the part in which two strings differ.
fn without_brackets(mut expected: String, mut actual: String) -> Symptom {
    let start = expected.bytes().zip(actual.bytes()).take_while(|(a, b)| a == b).count();
    let ends = expected.bytes().skip(start).rev().zip(actual.bytes().skip(start).rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    if expected.as_bytes()[..start].ends_with(b"[") && expected.as_bytes()[expected.len() - end..].starts_with(b"]") {
        for value in [&mut expected, &mut actual] {
            value.remove(value.len() - end);
            value.remove(start - 1);
        }
    }
    Symptom::Mismatch { expected, actual }
}

pub fn stop(summary: &str) -> Stop {
    let heading = summary.lines().next().unwrap_or_default();
    let failing = heading.split(' ').next().and_then(|number| number.parse().ok());
    match failing {
        Some(failing) if heading.contains(" trigger test") => Stop::Triggers(failing),
        _ if heading.starts_with("Regression") => Stop::Regression,
        _ if heading.starts_with("The code does not compile") || heading.starts_with("The build ") => Stop::Compile,
        _ if heading.starts_with("A trigger test did not finish") => Stop::Timeout,
        _ if heading.starts_with("A trigger test") => Stop::Exit,
        _ => Stop::Untested,
    }
}

/// Whether two summaries tell of the same failure, though the patches may have moved its lines.
pub fn same_failure(left: &str, right: &str) -> bool {
    left == right || (stop(left) == stop(right) && !failed(left).is_empty() && failed(left) == failed(right))
}

fn failed(summary: &str) -> Vec<FailedTest<'_>> {
    if !matches!(stop(summary), Stop::Triggers(_) | Stop::Regression) {
        return Vec::new();
    }

    let mut found: Vec<FailedTest> = Vec::new();
    let mut after_blank = false;
    for line in summary.lines().skip(1) {
        let is_name = !line.contains(' ') && (line.contains("::") || found.is_empty());
        if after_blank && !line.is_empty() && is_name {
            found.push(FailedTest { test: line, message: String::new(), place: "" });
        } else if let Some(failed) = found.last_mut() {
            failed.read(line);
        }
        after_blank = line.is_empty();
    }
    found
}

impl<'a> FailedTest<'a> {
    /// Takes in the paragraph's next line. The message ends at the first frame.
    fn read(&mut self, line: &'a str) {
        if line.starts_with("  at ") {
            let is_own = self.test.split_once("::").is_some_and(|(_, method)| line.contains(&format!(".{method}(")));
            if is_own {
                self.place = line;
            } else if self.place.is_empty() {
                self.place = "elsewhere";
            }
        } else if self.place.is_empty() && !line.starts_with("Also failing") {
            self.message = format!("{}\n{line}", self.message).trim_start().to_owned();
        }
    }
}
