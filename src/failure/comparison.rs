//! Finds expected and actual values in an assertion's message, and shortens long ones.

use std::sync::LazyLock;

use regex::Regex;

use super::pattern::pattern;
use super::trace::Trace;
use crate::text::clip;

const MESSAGE_CHARS: usize = 520;
const MESSAGE_LINES: usize = 12;
const VALUE_CHARS: usize = 220;
/// How much of two long values is shown before their first difference.
const LEAD_CHARS: usize = 60;

/// JUnit's, Hamcrest's and the Closure Compiler's ways to put it. Each has three groups: the
/// test's own words, the expected value and the actual one.
static FORMS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?s)^(.*?)expected(?: same)?: ?(?:[\w.$\[;]+)?<(.*)> (?:but was|was not): ?(?:[\w.$\[;]+)?<(.*)>",
        r"(?s)^(.*?)Expected: (.*?)\n\s*(?:but: (?:was )?|got: )(.*)",
        r"(?s)^(.*?)Expected: ?(.*?)\nResult: ?(.*?)(?:\nNode tree inequality.*)?$",
    ]
    .map(pattern)
});

fn split(message: &str) -> Option<[&str; 3]> {
    FORMS.iter().find_map(|form| form.captures(message)).map(|found| found.extract().1)
}

/// The expected and the actual value, where the failure is a comparison. JUnit's `[` and `]`
/// around the part that differs stay.
pub fn expected_actual(trace: &Trace) -> Option<(String, String)> {
    split(&trace.message).map(|[_, expected, actual]| (expected.to_owned(), actual.to_owned()))
}

/// The message itself where it is short; else its start, or the place where its two values part.
pub(super) fn shorten(message: &str) -> String {
    if message.chars().count() <= MESSAGE_CHARS && message.lines().count() <= MESSAGE_LINES {
        return message.to_owned();
    }
    match split(message) {
        Some([words, expected, actual]) => around_difference(words, expected, actual),
        None => first_lines(message),
    }
}

fn first_lines(message: &str) -> String {
    let mut lines = message.lines().map(str::trim_end).filter(|line| !line.is_empty());
    let start = lines.by_ref().take(MESSAGE_LINES).collect::<Vec<_>>().join("\n");
    let ellipsis = if lines.next().is_some() { " …" } else { "" };
    clip(&format!("{start}{ellipsis}"), MESSAGE_CHARS).into_owned()
}

fn around_difference(words: &str, expected: &str, actual: &str) -> String {
    let fits = |value: &str| value.chars().count() <= VALUE_CHARS;
    let shared = expected.chars().zip(actual.chars()).take_while(|(a, b)| a == b).count();
    let skip =
        if expected == actual || (fits(expected) && fits(actual)) { 0 } else { shared.saturating_sub(LEAD_CHARS) };
    let window = |value: &str| {
        let rest: String = value.chars().skip(skip).collect();
        format!("{}{}", if skip > 0 { "…" } else { "" }, clip(&rest, VALUE_CHARS).replace('\n', "\\n"))
    };

    let words = words.split_whitespace().collect::<Vec<_>>().join(" ");
    format!("{}\nexpected: <{}>\n but was: <{}>", clip(&words, 160), window(expected), window(actual))
        .trim_start()
        .to_owned()
}
