//! A test rung's log.

use std::collections::BTreeSet;

use super::expected::Expected;
use crate::jvm::{End, TestRun};
use crate::process::Capture;
use crate::record::TestId;
use crate::text;

/// The failures that count come first, so that its first error is the one to read.
pub fn log_of(run: &TestRun, expected: &Expected) -> String {
    let last = run.started.last().map(|test| format!(", in or after {test}")).unwrap_or_default();
    let end = match run.end {
        End::Finished => "the run ended".to_owned(),
        End::TimedOut => format!("error: the run did not end in time, and was killed{last}"),
        End::Exited => format!("error: the JVM ended before the run did{last}"),
    };
    let mut log = Capture::default();
    log.push(&format!("{} started; {end}", text::count(run.started.len(), "test")));

    let counting = expected.counting(run);
    for failure in &counting {
        log.push(&format!("--- {}\n{}", failure.test, failure.trace.trim_end()));
    }
    let counted: BTreeSet<&TestId> = counting.iter().map(|failure| &failure.test).collect();
    for failure in run.failures.iter().filter(|failure| !counted.contains(&failure.test)) {
        log.push(&format!("excused, as it fails on the fixed version too: {}", failure.test));
    }
    for test in &run.skipped {
        log.push(&format!("skipped: {test}"));
    }
    if !run.log.is_empty() {
        log.push("\nOutput:");
        run.log.lines().for_each(|line| log.push(line));
    }
    log.finish()
}
