//! Regular expressions over ASCII, which are quick to compile, and are compiled only once they are needed.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

pub struct Pattern {
    /// Laid out freely: white space counts for nothing, and `_` stands for a space.
    source: &'static str,
    compiled: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(source: &'static str) -> Self {
        Self { source, compiled: OnceLock::new() }
    }

    pub fn is_in(&self, text: &str) -> bool {
        let compile = || {
            let source = self.source.split_whitespace().collect::<String>().replace('_', " ");
            RegexBuilder::new(&source).unicode(false).build().expect("the tests compile every pattern")
        };
        !text.is_empty() && self.compiled.get_or_init(compile).is_match(text.as_bytes())
    }
}
