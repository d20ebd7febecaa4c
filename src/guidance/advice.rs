//! Advice for a kind of failure. It follows from the failure's text alone.

use std::collections::BTreeSet;

use super::part::{FirstRound, History, Part, RULES_VERSION};
use super::reading::{Symptom, symptoms};
use crate::text::clip;

const KINDS_SHOWN: usize = 3;

pub struct Advice;

impl Part for Advice {
    fn source(&self) -> String {
        format!("the failure, by rules v{RULES_VERSION}")
    }

    fn follows_context(&self) -> bool {
        false
    }

    fn first_round(&self) -> FirstRound {
        FirstRound::Short(|evidence| advice(&symptoms(evidence.failure_summary)))
    }

    /// The advice for the last failure that no earlier one has had.
    fn follow_up(&self, history: &History) -> String {
        let before = history.earlier.iter().chain([&history.baseline]);
        let given: Vec<String> = before.map(|summary| advice(&symptoms(summary))).collect();
        let is_new = |line: &&str| !given.iter().any(|given| given.contains(line));
        advice(&symptoms(history.last)).lines().filter(is_new).collect::<Vec<_>>().join("\n")
    }
}

/// Advice for each distinct kind among `symptoms`, the earliest first.
fn advice(symptoms: &[Symptom]) -> String {
    let mut kinds = BTreeSet::new();
    let distinct = symptoms.iter().map(advise).filter(|(_, remedy)| kinds.insert(*remedy)).take(KINDS_SHOWN);
    distinct.map(|(finding, remedy)| format!("- {finding} {remedy}")).collect::<Vec<_>>().join("\n")
}

/// What was seen, and where such a fault usually lies.
type Hint = (String, &'static str);

fn advise(symptom: &Symptom) -> Hint {
    match symptom {
        Symptom::Mismatch { expected, actual } => mismatch(expected, actual),
        Symptom::Thrown { exception, message } => thrown(exception.rsplit('.').next().unwrap_or_default(), message),
        Symptom::Hang => ("The test does not end.".into(), ENDLESS),
        Symptom::Exit => (
            "The JVM ends during the test.".into(),
            "Find the path that reaches System.exit or Runtime.halt, and return or throw there instead.",
        ),
    }
}

const ENDLESS: &str = "Find the loop whose condition this input never makes false: a path through its body that \
    does not advance, a bound that overflows, or an end of input that goes unnoticed.";

fn thrown(name: &str, message: &str) -> Hint {
    if matches!(name, "AssertionError" | "AssertionFailedError" | "ComparisonFailure" | "ArrayComparisonFailure") {
        return assertion(message);
    }
    let remedy = match name {
        "NullPointerException" => {
            "Find which reference is null in the top project frame, and where it came from. If null is legal there, \
             handle it as the Javadoc says; if not, mend the code that produced it rather than guarding its use."
        }
        _ if name.ends_with("OutOfBoundsException") || name == "NegativeArraySizeException" => {
            "Compare the index with the length in the top project frame. Check empty input, the first and last \
             element, < against <=, and any size that was computed or cached earlier."
        }
        "ClassCastException" | "ArrayStoreException" => {
            "The code assumes a narrower type than it gets. Test the type first, or mend where the object is made."
        }
        "StackOverflowError" => {
            "The repeating frames are a recursion that this input never leaves. Add the missing base case, detect \
             the cycle, or make each call work on something smaller."
        }
        "OutOfMemoryError" => "Something grows without bound: a loop that appends and never advances, or a wrong size.",
        "TestTimedOutException" => ENDLESS,
        "NumberFormatException" | "ParseException" => {
            "Compare the text that reaches the parser with the original input. Check prefixes, signs and \
             separators, and whether the chosen type can hold the value."
        }
        "ArithmeticException" => "Check for a zero divisor, and for an intermediate result that overflows.",
        "ConcurrentModificationException" => {
            "A collection changes while it is iterated. Iterate over a copy, or change it through the iterator."
        }
        "NoSuchElementException" | "EmptyStackException" | "EOFException" => {
            "More is consumed than there is. Check for the end before reading, and for a step that consumes twice."
        }
        "UnsupportedOperationException" => {
            "An unmodifiable view is changed, or a case is not implemented. Copy first, or implement the case."
        }
        "IllegalArgumentException" | "IllegalStateException" => {
            "A check refuses what the test holds to be valid. Either it is too strict, or a caller computed a \
             wrong value or left a wrong state: decide which before you relax it."
        }
        _ => {
            "Find the condition that leads to the throw, and why this input meets it. The fault is often in a \
             caller, or in state set earlier; catching the exception would only hide it."
        }
    };
    (format!("{name} is thrown."), remedy)
}

/// An assertion that shows no two values.
fn assertion(message: &str) -> Hint {
    let said = |words: &[&str]| words.iter().any(|word| message.to_lowercase().contains(word));
    if said(&["exception", "thrown", "should throw", "should fail", "should have failed"]) {
        (
            "The assertion is about an exception.".into(),
            "If the test expects one, add the missing check where the bad input is first seen, and throw the \
                 type that the test catches. If it expects none, find why this input is refused.",
        )
    } else {
        (
            "An assertion fails without showing two values.".into(),
            "Read the failing line. If it is fail(), the call before it should have thrown, or a catch block \
                 was entered; otherwise follow the asserted condition to the branch that decides it for this input.",
        )
    }
}

fn mismatch(expected: &str, actual: &str) -> Hint {
    let squeezed = |text: &str| text.split_whitespace().collect::<String>();
    let plain = |finding: &str, remedy| (finding.to_owned(), remedy);

    if expected == actual {
        plain(
            "The two values print alike but are not equal.",
            "Check their types, equals(), and any field that is not printed.",
        )
    } else if actual == "null" {
        plain(
            "The result is null where a value is expected.",
            "Find the lookup that misses, the early return, or the field that is never set.",
        )
    } else if expected == "null" {
        plain(
            "There is a value where null is expected.",
            "A case that should be refused or cleared falls through to the general path.",
        )
    } else if [expected, actual].iter().all(|value| matches!(*value, "true" | "false")) {
        plain(
            "A boolean is inverted.",
            "Find the condition that decides it: a missing case, a wrong comparison or a negation.",
        )
    } else if let (Ok(expected), Ok(actual)) = (expected.parse(), actual.parse()) {
        numbers(expected, actual)
    } else if squeezed(expected) == squeezed(actual) {
        plain("The values differ only in white space.", "Look at trimming, padding, indentation and line breaks.")
    } else if expected.to_lowercase() == actual.to_lowercase() {
        plain(
            "The values differ only in case.",
            "Look for a case conversion that is missing, needless or bound to a locale.",
        )
    } else if is_reordered(expected, actual) {
        plain(
            "The same items come in another order.",
            "Look at comparators, the point of insertion, and collections that keep no order.",
        )
    } else {
        texts(expected, actual)
    }
}

/// Whether both have the same words and the same punctuation, in any order.
fn is_reordered(expected: &str, actual: &str) -> bool {
    let is_sign = |c: char| !c.is_alphanumeric();
    expected.contains(char::is_alphanumeric)
        && sorted(expected.split(is_sign)) == sorted(actual.split(is_sign))
        && sorted(expected.matches(is_sign)) == sorted(actual.matches(is_sign))
}

fn sorted<'a>(items: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let mut items = Vec::from_iter(items);
    items.sort_unstable();
    items
}

fn numbers(expected: f64, actual: f64) -> Hint {
    let gap = (expected - actual).abs();
    let (finding, remedy) = if !expected.is_finite() || !actual.is_finite() {
        ("One value is NaN or infinite.", "Look for 0/0, an overflow, or a special value that needs a case of its own.")
    } else if expected == -actual {
        ("Only the sign is wrong.", "Look for swapped operands, a lost negation or a reversed comparison.")
    } else if gap == 1.0 && expected.fract() == 0.0 {
        (
            "The result is off by one.",
            "Check bounds (< against <=), where counting starts, rounding, and an item that is skipped or counted twice.",
        )
    } else if gap <= 1e-3 * expected.abs() && (expected.fract() != 0.0 || actual.fract() != 0.0) || gap < 1e-6 {
        (
            "The result is close but not close enough.",
            "Look for lost precision: a narrow type, the order of operations, rounding, or a loop that stops early.",
        )
    } else if actual == 0.0 {
        ("The result is zero.", "Look for integer division, a value that is never updated, or an early return.")
    } else if expected * actual < 0.0 && gap > 1e9 {
        (
            "The result is huge and has the wrong sign.",
            "Look for an overflow in an intermediate result; widen it or reorder the operations.",
        )
    } else {
        (
            "The number is wrong by more than rounding.",
            "Work the formula through for this input, and check each term, each unit and the branch taken.",
        )
    };
    (finding.to_owned(), remedy)
}

fn texts(expected: &str, actual: &str) -> Hint {
    let expected: Vec<char> = expected.chars().collect();
    let actual: Vec<char> = actual.chars().collect();
    let start = expected.iter().zip(&actual).take_while(|(a, b)| a == b).count();
    let end = expected[start..].iter().rev().zip(actual[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    let middle = |all: &[char]| format!("{:?}", clip(&String::from_iter(&all[start..all.len() - end]), 60));

    if start + end == actual.len() {
        (
            format!("The result lacks {}.", middle(&expected)),
            "Find where that part should be produced: a skipped branch, a loop that ends early, or something dropped.",
        )
    } else if start + end == expected.len() {
        (
            format!("The result has an extra {}.", middle(&actual)),
            "Find what produces that part: a missing condition, a step done twice, or state that is not reset.",
        )
    } else {
        (
            format!("The result has {} where {} is expected.", middle(&actual), middle(&expected)),
            "Find the code that produces that part, and the branch that this input takes there.",
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn thrown(exception: &str, message: &str) -> Symptom {
        Symptom::Thrown { exception: exception.into(), message: message.into() }
    }

    #[test]
    fn assertions_are_told_apart_by_how_the_values_differ() {
        for (expected, actual, finding) in [
            ("3", "4", "off by one"),
            ("2.5", "-2.5", "sign"),
            ("0.3", "0.30000001", "close"),
            ("1.0", "NaN", "NaN"),
            ("7", "0", "zero"),
            ("3000000000", "-1294967296", "overflow"),
            ("1000000", "1000050", "more than rounding"),
            ("x", "null", "is null"),
            ("null", "x", "null is expected"),
            ("true", "false", "inverted"),
            ("a b", "a  b", "white space"),
            ("Ab", "ab", "case"),
            ("[a, b]", "[b, a]", "order"),
            ("a+b", "a-b", r#"has "-" where "+""#),
            ("aéa", "aa", r#"lacks "é""#),
            ("aa", "aaa", r#"extra "a""#),
            ("5", "5", "print alike"),
        ] {
            let text = advice(&[Symptom::Mismatch { expected: expected.into(), actual: actual.into() }]);
            assert!(text.contains(finding), "{expected} against {actual}: {text}");
        }
    }

    #[test]
    fn each_kind_is_advised_once() {
        let null = thrown("java.lang.NullPointerException", "");
        let text =
            advice(&[null.clone(), null, thrown("java.lang.AssertionError", "Expected exception: X"), Symptom::Hang]);
        let starts: Vec<&str> = text.lines().map(|line| line.split('.').next().unwrap()).collect();
        assert_eq!(
            starts,
            ["- NullPointerException is thrown", "- The assertion is about an exception", "- The test does not end"]
        );
    }
}
