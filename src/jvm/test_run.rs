//! Running tests in a JVM, and what any runner reports of a test run.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use anyhow::Result;

use super::{End, Jvm};
use crate::failure::TestFailure;
use crate::process::Capture;
use crate::record::TestId;

/// Past this many bytes of traces, a failure keeps only the start of its own.
const TRACES_LIMIT: usize = 16 << 20;

/// A test class, or some of its methods.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub class: String,
    /// Empty for the whole class.
    pub methods: Vec<String>,
}

impl Target {
    pub fn class(class: &str) -> Self {
        Self { class: class.to_owned(), methods: Vec::new() }
    }

    /// One target for each class among `tests`, by name.
    pub fn group(tests: &[TestId]) -> Vec<Self> {
        let mut classes: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        for test in tests {
            classes.entry(test.class()).or_default().extend(test.method().map(String::from));
        }
        classes.into_iter().map(|(class, methods)| Self { class: class.to_owned(), methods }).collect()
    }
}

/// As `defects4j test -t` takes it.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.methods.is_empty() {
            f.write_str(&self.class)
        } else {
            write!(f, "{}::{}", self.class, self.methods.join(","))
        }
    }
}

#[derive(Clone, Debug)]
pub struct TestRun {
    /// In order. A parameterised test is here once for each of its cases.
    pub started: Vec<TestId>,
    pub failures: Vec<TestFailure>,
    pub end: End,
    /// What the tests and their runner printed.
    pub log: String,
    /// How much of its limit it used, which leaves out the waits of a busy machine.
    pub charged: Duration,
}

impl Default for TestRun {
    fn default() -> Self {
        Self {
            started: Vec::new(),
            failures: Vec::new(),
            end: End::Finished,
            log: String::new(),
            charged: Duration::ZERO,
        }
    }
}

/// Reads JUnit's `method(Class)` and `method[parameters](Class)`. Other names vary from run to run.
pub fn started_test(name: &str) -> Option<TestId> {
    let (method, class) = name.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let method = method.split('[').next()?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c));
    (is_name(method) && is_name(class)).then(|| TestId::new(format!("{class}::{method}")))
}

impl Jvm {
    /// Runs the targets in order, each in a new class loader. `progress` hears how many tests have ended.
    pub fn test(
        &mut self,
        targets: &[Target],
        skipped: &[TestId],
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let targets: Vec<String> = targets.iter().map(Target::to_string).collect();
        let skipped: Vec<&str> = skipped.iter().map(TestId::as_str).collect();
        let mut run = TestRun::default();
        let mut log = Capture::default();
        let (mut ended, mut trace_bytes) = (0, 0);
        let request = ["test".to_owned(), targets.join("\n"), skipped.join("\n")];
        let end = self.request(&request, limit, &mut |event| match event {
            [kind, name] if kind == "start" => run.started.extend(started_test(name)),
            [kind, _] if kind == "end" => {
                ended += 1;
                progress(ended);
            }
            [kind, text] if kind == "log" => log.push(text.trim_end_matches('\n')),
            [kind, test, trace] if kind == "fail" => {
                trace_bytes += trace.len();
                let kept = if trace_bytes > TRACES_LIMIT { 500 } else { usize::MAX };
                run.failures
                    .push(TestFailure { test: TestId::new(test), trace: crate::text::clip(trace, kept).into() });
            }
            _ => {}
        })?;
        Ok(TestRun { end, log: log.finish(), charged: self.charged, ..run })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn started_tests_lose_their_parameters() {
        assert_eq!(started_test("adds[0: f(1)](a.B$C)"), Some(TestId::new("a.B$C::adds")));
        assert_eq!(started_test("adds(a.B)"), Some(TestId::new("a.B::adds")));
        assert_eq!(started_test("case 7 at 12:00 (fast)"), None);
    }
}
