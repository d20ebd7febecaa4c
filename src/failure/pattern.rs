//! Compiles the constant patterns of this module.

use regex::Regex;

/// The tests exercise each of them.
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a constant pattern is valid")
}
