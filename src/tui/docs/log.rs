//! A rung's log, opened at its first error.

use crate::tui::doc::Doc;
use crate::tui::theme::Ink;

/// Whether the line starts one of javac's errors, a failing test or an exception.
fn is_error(line: &str) -> bool {
    let line = line.trim_start();
    let first_word = line.split([':', ' ']).next().unwrap_or_default();
    line.contains("error: ")
        || ["--- ", "FAIL", "BUILD FAILED", "Exception in thread"].iter().any(|start| line.starts_with(start))
        || (first_word.contains('.') && ["Exception", "Error", "Failure"].iter().any(|end| first_word.ends_with(end)))
}

pub fn log(text: &str) -> Doc {
    let mut doc = Doc::default();
    let mut first_error = None;
    for line in text.lines() {
        let frame = line.trim_start().strip_prefix("at ");
        let foreign = ["java.", "jdk.", "sun.", "junit.", "org.junit.", "org.apache.tools.", "patchdeck."];
        let ink = match frame {
            Some(frame) if foreign.iter().any(|package| frame.starts_with(package)) => Ink::Dim,
            None if is_error(line) => {
                first_error.get_or_insert(doc.rows.len());
                Ink::Fail
            }
            _ => Ink::Text,
        };
        doc.text(if line.is_empty() { "\n" } else { line }, ink);
    }
    (doc.anchor, doc.lead) = (first_error.unwrap_or(0), 2);
    doc
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_opens_at_its_first_error() {
        for error in ["  [javac] A.java:3: error: ';' expected", "--- a.FooTest::bar", "java.lang.AssertionError"] {
            let noise = "Running ant\nA.java:1: warning: old\nErrors: 0\n\n";
            assert_eq!(log(&format!("{noise}{error}\nBUILD FAILED")).anchor, 4, "{error}");
        }
    }
}
