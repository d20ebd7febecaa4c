//! Reads Java stack traces, and Defects4J's `failing_tests` files of them.

use std::sync::LazyLock;

use regex::Regex;

use super::kinds::TestFailure;
use super::pattern::pattern;
use crate::record::TestId;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Frame {
    /// The binary name, with its package and any `$`.
    pub class: String,
    pub method: String,
    pub file: Option<String>,
    pub line: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The class's full name; empty where its `toString` leaves that out.
    pub exception: String,
    pub message: String,
    /// Innermost first. A cause lacks those that it shares with the exception around it.
    pub frames: Vec<Frame>,
    /// The chain of causes, the root last. They have no causes of their own.
    pub causes: Vec<Trace>,
}

static HEADER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^--- ((?:[\w$]+\.)*[\w$]+(?:::\S.*)?)$"));
static BROKEN_HEADER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^--- broken test input (.*?)((?:java|javax|junit|org|com)\.[\w.$]+(?:Error|Exception|Failure)\b.*)?$")
});
static THROWN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)^((?:[\w$]+\.)+[A-Z$][\w$]*|[A-Z][\w$]*(?:Exception|Error))(?::(?:\s(.*))?|\s*)$"));

/// The failures in a `failing_tests` file, in its order.
pub fn parse_failing_tests(text: &str) -> Vec<TestFailure> {
    let mut failures: Vec<TestFailure> = Vec::new();
    let mut after_frame = true;
    for line in text.trim_start_matches('\u{feff}').lines() {
        // Inside a message, `--- expected` is more likely the head of a diff than a class's name.
        let header = HEADER.captures(line.trim_end()).filter(|found| after_frame || is_test_name(&found[1]));
        if let Some(found) = header {
            failures.push(TestFailure { test: TestId::new(&found[1]), trace: String::new() });
        } else if let Some(found) = BROKEN_HEADER.captures(line) {
            let trace = found.get(2).map_or_else(String::new, |glued| format!("{}\n", glued.as_str()));
            failures.push(TestFailure { test: TestId::new(found[1].trim()), trace });
        } else if let Some(failure) = failures.last_mut() {
            failure.trace.push_str(line);
            failure.trace.push('\n');
        }
        after_frame = failures.is_empty() || line.starts_with("\tat ") || line.starts_with("\t... ");
    }
    failures
}

fn is_test_name(name: &str) -> bool {
    name.contains("::") || name.rsplit_once('.').is_some_and(|(_, class)| class.starts_with(char::is_uppercase))
}

/// Reads what `printStackTrace` printed. Suppressed exceptions are left out.
pub fn parse_trace(text: &str) -> Trace {
    let mut chain = Vec::new();
    let mut head = Vec::new();
    let mut frames = Vec::new();
    let mut suppressed = false;
    for line in text.lines() {
        if let Some(cause) = line.strip_prefix("Caused by: ") {
            chain.push(thrown(&head.join("\n"), std::mem::take(&mut frames)));
            head = vec![cause];
            suppressed = false;
        } else if suppressed || line.starts_with("\tSuppressed: ") {
            suppressed = true;
        } else if let Some(frame) = parse_frame(line) {
            frames.push(frame);
        } else if !is_elision(line) && (frames.is_empty() || !line.trim().is_empty()) {
            // Text after frames: those were part of the message, and differ from runner to runner.
            frames.clear();
            head.push(line);
        }
    }
    chain.push(thrown(&head.join("\n"), frames));

    let mut chain = chain.into_iter();
    let outermost = chain.next().unwrap_or_default();
    Trace { causes: chain.collect(), ..outermost }
}

fn is_elision(line: &str) -> bool {
    line.starts_with("\t[CIRCULAR REFERENCE")
        || (line.starts_with("\t... ") && (line.ends_with(" more") || line.ends_with(" trimmed")))
}

fn thrown(head: &str, frames: Vec<Frame>) -> Trace {
    let head = head.trim();
    let (exception, message) = match THROWN.captures(head) {
        Some(found) => (found[1].to_owned(), found.get(2).map_or("", |message| message.as_str())),
        None => (String::new(), head),
    };
    Trace { exception, message: message.trim().to_owned(), frames, causes: Vec::new() }
}

/// `\tat loader/module@9/pkg.Class.method(File.java:12)`
fn parse_frame(line: &str) -> Option<Frame> {
    let (name, place) = line.strip_prefix("\tat ")?.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let (class, method) = name.rsplit_once('.')?;
    let class = class.rsplit('/').find(|part| !part.starts_with(|c: char| c.is_ascii_digit()))?;
    let (file, line) = place.rsplit_once(':').map_or((place, None), |(file, line)| (file, line.parse().ok()));
    let file = file.contains('.').then(|| file.to_owned());
    Some(Frame { class: class.to_owned(), method: method.to_owned(), file, line })
}
