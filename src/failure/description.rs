//! One test's paragraph of a failure summary: what was thrown, and the frames that matter.

use std::collections::BTreeMap;

use jiff::Timestamp;

use super::comparison;
use super::scrub::scrub;
use super::trace::{Frame, Trace};
use crate::record::TestId;
use crate::text::clip;

const MAIN_FRAMES: usize = 5;
/// One test's part leaves room for the heading, and for the count of the other tests.
const TEST_CHARS: usize = 1800;

/// What is known of a frame that lies in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Source {
    pub is_test: bool,
    /// The text of the frame's line.
    pub line: Option<String>,
}

pub(super) type Sources<'a> = &'a dyn Fn(&Frame) -> Option<Source>;

pub(super) fn describe(test: &TestId, trace: &Trace, sources: Sources) -> String {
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
