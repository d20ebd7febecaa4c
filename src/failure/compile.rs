//! Picks javac's errors out of a build's log.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;
use crate::text::clip;

const DETAIL_LINES: usize = 6;
const LINE_CHARS: usize = 200;

static DIAGNOSTIC: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:(\S.*?\.java):(\d+): )?(error|warning): (.*)$"));
static CLOSING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:\d+ (?:error|warning)s?$|Note: |only showing the first |BUILD FAILED|FAILURE: )"));
static TASK: LazyLock<Regex> = LazyLock::new(|| pattern(r"^ *\[([a-z][\w:.-]*)\](?: |$)"));
static BUILD_PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S+\.xml:\d+: "));

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Error<'a> {
    file: &'a str,
    line: u32,
    message: &'a str,
    /// The source line, the caret and javac's further words.
    details: Vec<&'a str>,
}

#[derive(Clone, Copy, PartialEq)]
enum Printed {
    Bare,
    /// After a task's name, such as `[javac]`.
    ByAnt,
}

/// Each error as javac prints it, sorted by file and line.
pub(super) fn errors(log: &str) -> Vec<String> {
    let mut errors = parse(log);

    // javac calls these errors, yet compiles on; Ant meets them in files that no patch touched.
    let is_harmless = |error: &Error| error.message.starts_with("unmappable character");
    if !errors.iter().all(is_harmless) {
        errors.retain(|error| !is_harmless(error));
    }

    // Errors on one line keep javac's order, in which the first is the cause of the rest.
    errors.sort_by_key(|error| (error.file, error.line));
    errors.dedup();
    errors.iter().map(render).collect()
}

/// The sources in which javac found an error, each once.
pub fn files_with_errors(log: &str) -> Vec<String> {
    let files: BTreeSet<&str> = parse(log).iter().map(|error| error.file).filter(|file| !file.is_empty()).collect();
    files.into_iter().map(String::from).collect()
}

/// The first of javac's errors, in one line.
pub fn first_error(log: &str) -> Option<String> {
    Some(errors(log).first()?.lines().next()?.to_owned())
}

/// In the log's order.
fn parse(log: &str) -> Vec<Error<'_>> {
    let mut errors: Vec<Error> = Vec::new();
    // How the error whose details may follow was printed.
    let mut open: Option<Printed> = None;
    for raw in log.lines() {
        let task = TASK.captures(raw).filter(|task| open != Some(Printed::Bare) || task[1].contains("javac"));
        let printed = if task.is_some() { Printed::ByAnt } else { Printed::Bare };
        let line = task.as_ref().map_or(raw, |task| &raw[task[0].len()..]).trim_end();

        if let Some(found) = DIAGNOSTIC.captures(line) {
            let group = |n| found.get(n).map_or("", |part| part.as_str());
            open = (group(3) == "error").then_some(printed);
            if open.is_some() {
                let line = group(2).parse().unwrap_or(0);
                errors.push(Error { file: group(1), line, message: group(4), details: Vec::new() });
            }
        } else if CLOSING.is_match(line) || open != Some(printed) {
            open = None;
        } else if let Some(error) = errors.last_mut().filter(|_| !line.is_empty()) {
            if line.starts_with(char::is_whitespace) || (error.details.is_empty() && error.line > 0) {
                error.details.push(line);
            } else {
                open = None;
            }
        }
    }
    errors
}

fn render(error: &Error) -> String {
    let place = if error.file.is_empty() { String::new() } else { format!("{}:{}: ", error.file, error.line) };
    let mut lines = vec![format!("{place}error: {}", clip(error.message, 2 * LINE_CHARS))];
    let mut details = error.details.as_slice();
    if let [source, caret, rest @ ..] = details
        && caret.trim() == "^"
    {
        lines.push(quote(source, caret));
        details = rest;
    }
    lines.extend(details.iter().take(DETAIL_LINES).map(|detail| clip(detail, LINE_CHARS).into_owned()));
    lines.join("\n")
}

/// The source line over its caret, without its indent, and cut so that the caret stays in view.
fn quote(source: &str, caret: &str) -> String {
    let indent = source.chars().take_while(|c| c.is_whitespace()).count();
    let column = caret.chars().count() - 1;
    let skip = if column > indent + LINE_CHARS - 20 { column - LINE_CHARS / 2 } else { indent.min(column) };
    let source: String = source.chars().skip(skip).collect();
    let source = source.replace('\t', " ");
    format!("    {}\n    {}^", clip(&source, LINE_CHARS), " ".repeat(column - skip))
}

/// What a build said that failed with no error of javac's, such as a generator that the patch broke.
pub(super) fn other_complaints(log: &str) -> Vec<String> {
    let mut complaints = Vec::new();
    let mut after_verdict = false;
    for raw in log.lines() {
        let line = TASK.replace(raw, "");
        let line = BUILD_PLACE.replace(line.trim(), "");
        after_verdict = (after_verdict || line == "BUILD FAILED") && !line.starts_with("Total time");

        let is_noise = line.is_empty()
            || ["BUILD FAILED", "at ", "... ", "The following error occurred"].iter().any(|s| line.starts_with(s));
        let complains = ["Exception", "Error", "error"].iter().any(|word| line.contains(word));
        let line = clip(&line, 2 * LINE_CHARS).into_owned();
        if !is_noise && (after_verdict || complains) && !complaints.contains(&line) {
            complaints.push(line);
        }
        if complaints.len() == DETAIL_LINES {
            break;
        }
    }
    complaints
}
