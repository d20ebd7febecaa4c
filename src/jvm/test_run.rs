//! Running tests in a JVM, and what any runner reports of a test run.

use std::collections::BTreeMap;
use std::fmt;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::event::Event;
use super::footprint::Footprint;
use super::request::{Recording, Request};
use super::server::{End, Jvm};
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

/// A test case is named `Class::method[parameters]`, as far as its runner tells.
#[derive(Clone, Debug, Default)]
pub struct TestRun {
    /// In order.
    pub started: Vec<TestId>,
    /// The cases that an assumption aborted. Where the runner only counts them, each is named by its class.
    pub skipped: Vec<TestId>,
    pub failures: Vec<TestFailure>,
    pub end: End,
    /// What the tests and their runner printed.
    pub log: String,
    /// How much of its limit it used, which leaves out the waits of a busy machine.
    pub charged: Duration,
    /// About how much CPU time it used.
    pub busy: Duration,
    /// Only of a run whose classes were watched.
    pub classes: Vec<ClassRun>,
}

/// What one test class did.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ClassRun {
    pub name: String,
    /// A suite starts those of other classes.
    pub cases: Vec<TestId>,
    /// Empty unless it was recorded.
    pub footprint: Footprint,
    pub leftovers: Leftovers,
    /// By the clock.
    pub took: Duration,
}

/// What a test class leaves to the next, in files or in the JDK.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Leftovers {
    Nothing,
    Digest(String),
    /// Perhaps something that cannot be compared from run to run.
    Unseen,
}

impl Leftovers {
    fn of(digest: Option<String>) -> Self {
        match digest {
            Some(digest) if digest.is_empty() => Self::Nothing,
            Some(digest) => Self::Digest(digest),
            None => Self::Unseen,
        }
    }
}

impl TestRun {
    /// Whether it computed until its time ran out, as an endless loop does, and did not wait for something.
    pub fn has_spun(&self) -> bool {
        self.end == End::TimedOut && self.busy * 2 > self.charged
    }

    /// Those of any case of the test.
    pub fn failures_of(&self, test: &TestId) -> impl Iterator<Item = &TestFailure> {
        self.failures.iter().filter(move |failure| failure.test.without_parameters() == *test)
    }

    /// Adds the run that came after this one. Each had a limit of its own.
    pub fn append(&mut self, later: Self) {
        self.started.extend(later.started);
        self.skipped.extend(later.skipped);
        self.failures.extend(later.failures);
        self.end = later.end;
        self.log += &later.log;
        self.charged = self.charged.max(later.charged);
        self.busy += later.busy;
        self.classes.extend(later.classes);
    }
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
        self.run_tests(&Request::Test { targets: &targets, skipped }, limit, progress)
    }

    /// Likewise whole classes, and tells what each did.
    pub fn test_watching(
        &mut self,
        classes: &[String],
        skipped: &[TestId],
        recording: Recording,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        self.run_tests(&Request::Suite { classes, skipped, recording }, limit, progress)
    }

    fn run_tests(&mut self, request: &Request, limit: Duration, progress: &mut dyn FnMut(u32)) -> Result<TestRun> {
        let mut run = TestRun::default();
        let mut footprint = Footprint::default();
        let mut first_of_class = 0;
        let mut class_began = Instant::now();
        let mut log = Capture::default();
        let mut ended = 0;
        let mut trace_bytes = 0;
        let end = self.request(request, limit, &mut |event| match event {
            Event::Started { test, .. } => run.started.extend(test),
            Event::Skipped { test } => run.skipped.push(test),
            Event::Failed { test, trace } => {
                trace_bytes += trace.len();
                let trace = if trace_bytes > TRACES_LIMIT { crate::text::clip(&trace, 500).into() } else { trace };
                run.failures.push(TestFailure { test, trace });
            }
            Event::Ended => {
                ended += 1;
                progress(ended);
            }
            Event::Footprint { parts } => footprint = Footprint(parts),
            Event::ClassEnded { class, leftovers } => {
                let cases = run.started[first_of_class..].to_vec();
                first_of_class = run.started.len();
                let footprint = std::mem::take(&mut footprint);
                let took = std::mem::replace(&mut class_began, Instant::now()).elapsed();
                let leftovers = Leftovers::of(leftovers);
                run.classes.push(ClassRun { name: class, cases, footprint, leftovers, took });
            }
            Event::Log { text } => log.push(text.trim_end_matches('\n')),
            _ => {}
        })?;
        Ok(TestRun { end, log: log.finish(), charged: self.charged(), busy: self.busy(), ..run })
    }
}
