//! The passing half of the spectrum: which of the other tests run the lines that the triggers run.

use std::collections::BTreeSet;

use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::tracer::Tracer;
use crate::jvm::{Died, End, Event, Request};
use crate::record::TestId;

/// How many passing tests ran each line that was asked about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Passing {
    pub counts: Vec<u32>,
    /// The tests that failed or did not end, twice.
    pub dropped: BTreeSet<TestId>,
}

/// What went wrong in one run of a test class.
#[derive(Default, PartialEq)]
struct Trouble {
    failed: BTreeSet<TestId>,
    /// The test that hung or ended the JVM; or its class, if no test was running.
    stuck: Option<TestId>,
}

struct Cover<'a, 'w> {
    tracer: &'a mut Tracer<'w>,
    lines: &'a [String],
    passing: Passing,
    skipped: Vec<TestId>,
    /// By JUnit's names. A suite runs tests that also run on their own.
    counted: BTreeSet<String>,
}

/// Runs every test but the triggers that can reach one of `lines`, each of which is `file:line`.
pub fn cover(tracer: &mut Tracer, lines: &[String]) -> Result<Passing> {
    let triggers = tracer.workspace.checkout.facts.triggers.clone();
    let passing = Passing { counts: vec![0; lines.len()], dropped: BTreeSet::new() };
    let mut cover = Cover { tracer, lines, passing, skipped: triggers.clone(), counted: BTreeSet::new() };
    for class in cover.watch()?.iter().filter(|class| !triggers.contains(&TestId::new(*class))) {
        cover.class(class)?;
    }
    cover.passing.dropped.retain(|test| !triggers.contains(test));
    Ok(cover.passing)
}

impl Cover<'_, '_> {
    /// Returns the test classes that can reach a line.
    fn watch(&mut self) -> Result<Vec<String>> {
        let test_classes = self.tracer.workspace.checkout.facts.project.test_classes.clone();
        let mut reaching = Vec::new();
        let end =
            self.tracer.request(&Request::Watch { lines: self.lines, test_classes: &test_classes }, &mut |event| {
                if let Event::Reaches { class } = event {
                    reaching.push(class);
                }
            })?;
        ensure!(end == End::Finished, "the project's classes could not be read in time");
        Ok(reaching)
    }

    /// A test is dropped only for what recurs, so that a busy machine does not change the spectrum.
    fn class(&mut self, class: &str) -> Result<()> {
        loop {
            let first = self.run(class)?;
            if first == Trouble::default() {
                return Ok(());
            }
            let second = self.run(class)?;
            self.passing.dropped.extend(second.failed.intersection(&first.failed).cloned());
            let Some(culprit) = second.stuck else { return Ok(()) };
            if first.stuck.as_ref() != Some(&culprit) {
                bail!("{culprit} hung or ended the JVM under coverage, though only once");
            }

            // The class runs again without the test, if that can be left out.
            self.passing.dropped.insert(culprit.clone());
            if culprit.method().is_none() || self.skipped.contains(&culprit) {
                return Ok(());
            }
            self.skipped.push(culprit);
        }
    }

    fn run(&mut self, class: &str) -> Result<Trouble> {
        if !self.tracer.is_running() {
            self.watch()?;
        }
        let mut failed = BTreeSet::new();
        let mut running: Option<TestId> = None;
        let mut to_count: Option<String> = None;
        let mut newly_counted = Vec::new();
        let end = self.tracer.request(&Request::Cover { class, skipped: &self.skipped }, &mut |event| match event {
            Event::Started { name, test } => {
                running = test.map(|test| test.without_parameters());
                to_count = Some(name).filter(|name| !self.counted.contains(name));
            }
            Event::Failed { test, .. } => {
                to_count = None;
                failed.insert(test.without_parameters());
            }
            Event::Hits { lines } if to_count.is_some() => {
                newly_counted.extend(to_count.take());
                for (count, hit) in self.passing.counts.iter_mut().zip(lines.bytes()) {
                    *count += u32::from(hit == b'1');
                }
            }
            Event::Ended => running = None,
            _ => {}
        });
        self.counted.extend(newly_counted);
        match end {
            Ok(End::Finished) => Ok(Trouble { failed, stuck: None }),
            Err(error) if !error.is::<Died>() => Err(error),
            _ => Ok(Trouble { failed, stuck: running.or_else(|| Some(TestId::new(class))) }),
        }
    }
}
