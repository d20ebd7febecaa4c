//! Writes the failure summary: all that the model learns of why its patch did not pass.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

use super::scrub::scrub;
use super::{Failure, Frame, Source, TestFailure, Trace, comparison, compile, parse_trace};
use crate::record::TestId;
use crate::text::{clip, count, neutralise};

/// The most characters that a summary has.
pub(super) const LIMIT: usize = 2000;
const TESTS_IN_FULL: usize = 3;
const COMPILE_ERRORS: usize = 5;
const MAIN_FRAMES: usize = 5;
/// One test's part leaves room for the heading, and for the count of the other tests.
const TEST_CHARS: usize = 1800;

type Sources<'a> = &'a dyn Fn(&Frame) -> Option<Source>;

/// `sources` gives `None` for a frame outside the project.
pub fn summarize(failure: &Failure, sources: Sources) -> String {
    let tests = |regression: bool| if regression { "Regression: a test that passed before" } else { "A trigger test" };
    let named = |test: &Option<TestId>| test.as_ref().map_or(".".into(), |test| format!(": {}", plain(test).short()));
    let text = match failure {
        Failure::Compile { log } => compile_errors(log),
        Failure::CompileTimeout => "The build did not finish in time.".to_owned(),
        Failure::Triggers { failures, total } => triggers(failures, *total, sources),
        Failure::Regression { failures } => {
            let heading = "Regression: the trigger tests pass, but the patch breaks what passed before.";
            fill(heading, describe_all(failures, sources).into_values().take(TESTS_IN_FULL), LIMIT).0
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
    clip(&neutralise(&text), LIMIT).into_owned()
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
    let (mut text, mut taken) = (heading.to_owned(), 0);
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

fn triggers(failures: &[TestFailure], total: usize, sources: Sources) -> String {
    let described = describe_all(failures, sources);
    let failed = described.len();
    let of_total =
        if total > failed { format!("{failed} of {total} trigger tests") } else { count(failed, "trigger test") };
    let heading = format!("{of_total} {}.", if failed == 1 { "fails" } else { "fail" });
    let (mut text, shown) = fill(&heading, described.values().take(TESTS_IN_FULL).cloned(), LIMIT - 120);
    let others: Vec<&str> = described.keys().skip(shown).map(TestId::short).collect();
    let room = LIMIT.saturating_sub(text.chars().count());
    let lists = (0..=others.len().min(8)).rev().map(|n| match (others[..n].join(", "), others.len() - n) {
        (names, 0) => format!("\n\nAlso failing: {names}"),
        (_, more) if n == 0 => format!("\n\nAlso failing: {}", count(more, "more test")),
        (names, more) => format!("\n\nAlso failing: {names} and {more} more"),
    });
    if !others.is_empty() {
        text.extend(lists.into_iter().find(|list| list.chars().count() <= room));
    }
    text
}

/// The test's name as every runner gives it: without parameters, and without the method that
/// JUnit makes up for a class that cannot run.
fn plain(test: &TestId) -> TestId {
    match test.method().and_then(|method| method.split('[').next()) {
        None | Some("initializationError" | "warning" | "classMethod" | "null") => TestId::new(test.class()),
        Some(method) => TestId::new(format!("{}::{method}", test.class())),
    }
}

/// One description for each test: the least, where it failed with several parameters.
fn describe_all(failures: &[TestFailure], sources: Sources) -> BTreeMap<TestId, String> {
    let mut traces: BTreeMap<TestId, BTreeSet<&str>> = BTreeMap::new();
    for failure in failures {
        traces.entry(plain(&failure.test)).or_default().insert(&failure.trace);
    }
    let described = traces.into_iter().enumerate().map(|(n, (test, traces))| {
        let shown = traces.into_iter().filter(|_| n < TESTS_IN_FULL);
        let text = shown.map(|trace| describe(&test, &parse_trace(trace), sources)).min();
        (test, text.unwrap_or_default())
    });
    described.collect()
}

fn describe(test: &TestId, trace: &Trace, sources: Sources) -> String {
    let mut lines = vec![clip(test.short(), 200).into_owned()];
    let chain = || std::iter::once(trace).chain(&trace.causes);
    let involves = |error: &str| chain().any(|link| link.exception.ends_with(error));
    // Where these three strike is chance, and so are the frames on top.
    if involves(".OutOfMemoryError") {
        lines.push("OutOfMemoryError: the test filled the heap. Look for a loop that never ends.".to_owned());
    } else if involves(".StackOverflowError") || trace.message.contains("(StackOverflowError)") {
        lines.push("StackOverflowError: a recursion does not end.".to_owned());
        let deepest = chain().max_by_key(|link| link.frames.len()).unwrap_or(trace);
        lines.extend(recursion(&deepest.frames, sources));
    } else if trace.message.starts_with("test timed out after") {
        lines.push(trace.message.clone());
    } else {
        lines.push(headline(trace));
        lines.extend(frames(test, &trace.frames, sources));
        // Ant drops an assertion's cause.
        if let Some(root) = trace.causes.last().filter(|_| !is_assertion(trace)) {
            let repeats = !root.message.is_empty() && trace.message.contains(&root.message);
            let cause = if repeats { simple_name(&root.exception).to_owned() } else { headline(root) };
            lines.push(format!("Caused by: {}", clip(&cause, 300)));
            lines.extend(frames(test, &root.frames, sources));
        }
    }
    clip(&lines.join("\n"), TEST_CHARS).into_owned()
}

/// Ant turns every `AssertionError` into JUnit 3's `AssertionFailedError`, so none is named.
fn is_assertion(trace: &Trace) -> bool {
    let name = simple_name(&trace.exception);
    name.is_empty()
        || (name.contains("Assertion") && !name.ends_with("Exception"))
        || name.ends_with("ComparisonFailure")
        || (trace.exception.starts_with("org.mockito.exceptions.verification.") && !name.ends_with("Exception"))
}

fn simple_name(class: &str) -> &str {
    class.rsplit('.').next().unwrap_or(class)
}

fn headline(trace: &Trace) -> String {
    let message = comparison::shorten(&scrub(&trace.message, Timestamp::now()));
    match (is_assertion(trace), message.as_str()) {
        (true, "" | "null") => "Assertion failed".to_owned(),
        (true, _) if message.contains('\n') => format!("Assertion failed:\n{message}"),
        (true, _) => format!("Assertion failed: {message}"),
        (false, "") => simple_name(&trace.exception).to_owned(),
        (false, _) => format!("{}: {message}", simple_name(&trace.exception)),
    }
}

fn in_project<'a>(frames: &'a [Frame], sources: Sources) -> Vec<(&'a Frame, Source)> {
    let written = frames.iter().filter(|frame| frame.line.is_some() && !frame.method.starts_with("access$"));
    written.filter_map(|frame| Some((frame, sources(frame)?))).collect()
}

/// The project's innermost frames, the one by which the test entered it, and the test's own.
fn frames(test: &TestId, frames: &[Frame], sources: Sources) -> Vec<String> {
    let mut frames = in_project(frames, sources);
    // What lies below the test is the runner's, even where the project brings its own.
    let own = frames.iter().rposition(|(frame, source)| source.is_test && Some(frame.method.as_str()) == test.method());
    if let Some(last) = own.or_else(|| frames.iter().rposition(|(_, source)| source.is_test)) {
        frames.truncate(last + 1);
    }
    // A test's helpers often hand on through several overloads, of which the innermost says it all.
    frames.dedup_by(|(a, source), (b, _)| a == b || (source.is_test && (&a.class, &a.method) == (&b.class, &b.method)));
    let first_test = frames.iter().position(|(_, source)| source.is_test);
    let mut lines = Vec::new();
    for (n, (frame, source)) in frames.iter().enumerate() {
        let is_own = source.is_test && n + 1 == frames.len();
        let with_text = n == 0 || Some(n) == first_test || is_own;
        if n < MAIN_FRAMES || with_text || Some(n + 1) == first_test {
            lines.push(place(frame, source.line.as_deref().filter(|_| with_text)));
        } else if lines.last().is_some_and(|line| line != "  ...") {
            lines.push("  ...".to_owned());
        }
    }
    lines
}

/// The frames that repeat, in an order that does not depend on where the cycle was cut.
fn recursion(frames: &[Frame], sources: Sources) -> Vec<String> {
    let mut times: BTreeMap<&Frame, usize> = BTreeMap::new();
    for frame in &frames[frames.len() / 4..] {
        *times.entry(frame).or_default() += 1;
    }
    let cycle: Vec<Frame> = times.into_iter().filter(|(_, n)| *n > 1).map(|(frame, _)| frame.clone()).collect();
    let shown = in_project(&cycle, sources).into_iter().take(8);
    shown.map(|(frame, source)| place(frame, source.line.as_deref())).collect()
}

fn place(frame: &Frame, text: Option<&str>) -> String {
    let is_lambda = frame.method.starts_with("lambda$");
    let method = frame.method.rsplit_once('$').filter(|_| is_lambda).map_or(frame.method.as_str(), |(name, _)| name);
    let file = frame.file.as_deref().unwrap_or("?");
    let at = format!("  at {}.{method}({file}:{})", simple_name(&frame.class), frame.line.unwrap_or(0));
    match text.map(str::trim).filter(|text| !text.is_empty()) {
        Some(text) => format!("{at}\n      {}", clip(text, 160)),
        None => at,
    }
}
