//! Writes the failure summary: all that the model learns of why its patch did not pass.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::compile;
use super::description::{Source, Sources, describe};
use super::kinds::{Failure, TestFailure};
use super::scrub::scrub;
use super::trace::{Frame, parse_trace};
use crate::record::TestId;
use crate::text::{clip, count, neutralise};

/// The most characters that a summary has.
pub(super) const LIMIT: usize = 2000;
const TESTS_IN_FULL: usize = 3;
const COMPILE_ERRORS: usize = 5;
const NAMED_OTHERS: usize = 8;
/// The room that is kept for the line about the triggers that are not described.
const OTHERS_CHARS: usize = 120;

/// `sources` gives `None` for a frame outside the project.
pub fn summarize(failure: &Failure, sources: Sources) -> String {
    let tests = |regression: bool| if regression { "Regression: a test that passed before" } else { "A trigger test" };
    let named = |test: &Option<TestId>| test.as_ref().map_or(".".into(), |test| format!(": {}", plain(test).short()));

    let text = match failure {
        Failure::Compile { log } => compile_errors(log),
        Failure::CompileTimeout => "The build did not finish in time.".to_owned(),
        Failure::Triggers { failures, total } => failing(failures, *total, "trigger test", &[], sources),
        Failure::Regression { failures } => {
            let heading = "Regression: the trigger tests pass, but the patch breaks what passed before.";
            let described = describe_all(failures, &[], sources).into_iter().map(|(_, text)| text);
            fill(heading, described.take(TESTS_IN_FULL), LIMIT).0
        }
        Failure::Timeout { regression, test } => {
            format!(
                "{} did not finish in time{}\nLook for a loop or a wait that never ends.",
                tests(*regression),
                named(test)
            )
        }
        Failure::Exit { regression, test } => format!(
            "{} was cut short{}\nThe JVM ended while it ran, as on a call of System.exit.",
            tests(*regression),
            named(test)
        ),
        Failure::NotRun { regression, tests: missing } => {
            format!("{} did not run{}", tests(*regression), named(&missing.iter().map(plain).min()))
        }
    };
    within_limit(&text)
}

/// The summary of failing triggers, which describes them in the order of `triggers`.
pub fn summarize_varied(failures: &[TestFailure], triggers: &[TestId], sources: Sources) -> String {
    within_limit(&failing(failures, triggers.len(), "trigger test", triggers, sources))
}

/// The summary of `total` tests that an agent has chosen to run.
pub fn summarize_tests(failures: &[TestFailure], total: usize, sources: Sources) -> String {
    within_limit(&failing(failures, total, "test", &[], sources))
}

fn within_limit(text: &str) -> String {
    clip(&neutralise(text), LIMIT).into_owned()
}

/// The summary of failing triggers where the project is not at hand, so that its frames, and those
/// of its tests, are told by their names.
pub fn summarize_without_sources(failures: Vec<TestFailure>) -> String {
    const LIBRARIES: [&str; 12] = [
        "java.",
        "javax.",
        "jdk.",
        "sun.",
        "com.sun.",
        "$",
        "junit.",
        "org.junit.",
        "org.hamcrest.",
        "org.fest.",
        "org.assertj.",
        "org.apache.tools.ant.",
    ];

    let classes: BTreeSet<String> = failures.iter().map(|failure| failure.test.class().to_owned()).collect();
    let sources = |frame: &Frame| {
        let name = frame.file.as_deref()?.strip_suffix(".java")?;
        let is_test = classes.contains(frame.class.split('$').next()?)
            || ["Test", "Tests", "TestCase", "TestBase"].iter().any(|suffix| name.ends_with(suffix));
        (!LIBRARIES.iter().any(|library| frame.class.starts_with(library))).then_some(Source { is_test, line: None })
    };
    summarize(&Failure::Triggers { failures, total: 0 }, &sources)
}

/// The heading, and as many of the parts as fit; and how many those are.
fn fill(heading: &str, parts: impl Iterator<Item = String>, limit: usize) -> (String, usize) {
    let mut text = heading.to_owned();
    let mut taken = 0;
    for part in parts {
        if taken > 0 && text.chars().count() + 2 + part.chars().count() > limit {
            break;
        }
        text = format!("{text}\n\n{part}");
        taken += 1;
    }
    (text, taken)
}

/// It gives no count of errors: that depends on which files the runner compiled.
fn compile_errors(log: &str) -> String {
    let errors = compile::errors(log);
    if errors.is_empty() {
        let complaints = scrub(&compile::other_complaints(log).join("\n"), Timestamp::now());
        return format!("The build failed, with no error from the compiler.\n\n{complaints}").trim_end().to_owned();
    }
    fill("The code does not compile.", errors.into_iter().take(COMPILE_ERRORS), LIMIT).0
}

/// `total` tests of the kind that `noun` names have run. Those of `first` are described before the others.
fn failing(failures: &[TestFailure], total: usize, noun: &str, first: &[TestId], sources: Sources) -> String {
    let described = describe_all(failures, first, sources);
    let failed = described.len();
    let of_total = if total > failed { format!("{failed} of {total} {noun}s") } else { count(failed, noun) };
    let heading = format!("{of_total} {}.", if failed == 1 { "fails" } else { "fail" });

    let in_full = described.iter().take(TESTS_IN_FULL).map(|(_, text)| text.clone());
    let (text, shown) = fill(&heading, in_full, LIMIT - OTHERS_CHARS);
    let others: Vec<&str> = described.iter().skip(shown).map(|(test, _)| test.short()).collect();
    if others.is_empty() {
        return text;
    }

    let room = LIMIT.saturating_sub(text.chars().count());
    let mut longest_first = (0..=others.len().min(NAMED_OTHERS)).rev().map(|named| also_failing(&others, named));
    let list = longest_first.find(|list| list.chars().count() <= room).unwrap_or_default();
    format!("{text}{list}")
}

/// Names the first `named` of the tests, and counts the rest.
fn also_failing(tests: &[&str], named: usize) -> String {
    let names = tests[..named].join(", ");
    match tests.len() - named {
        0 => format!("\n\nAlso failing: {names}"),
        more if named == 0 => format!("\n\nAlso failing: {}", count(more, "more test")),
        more => format!("\n\nAlso failing: {names} and {more} more"),
    }
}

/// The test's name as every runner gives it: without parameters, and without the method that
/// JUnit makes up for a class that cannot run.
fn plain(test: &TestId) -> TestId {
    match test.method().and_then(|method| method.split('[').next()) {
        None | Some("initializationError" | "warning" | "classMethod" | "null") => TestId::new(test.class()),
        Some(method) => TestId::new(format!("{}::{method}", test.class())),
    }
}

/// One description for each test: the least, where it failed with several parameters. They go by name, after `first`.
fn describe_all(failures: &[TestFailure], first: &[TestId], sources: Sources) -> Vec<(TestId, String)> {
    let mut traces: BTreeMap<TestId, BTreeSet<&str>> = BTreeMap::new();
    for failure in failures {
        traces.entry(plain(&failure.test)).or_default().insert(&failure.trace);
    }

    let mut traces = Vec::from_iter(traces);
    traces.sort_by_key(|(test, _)| first.iter().position(|it| it == test).unwrap_or(first.len()));

    let described = traces.into_iter().enumerate().map(|(n, (test, traces))| {
        let shown = traces.into_iter().filter(|_| n < TESTS_IN_FULL);
        let text = shown.map(|trace| describe(&test, &parse_trace(trace), sources)).min();
        (test, text.unwrap_or_default())
    });
    described.collect()
}
