//! What the source and the stack trace of a trigger say.

use std::collections::BTreeSet;

use super::excerpt::{Excerpts, Javadoc};
use super::sources::{Located, Sources};
use crate::config::Edition;
use crate::failure::{TestFailure, Trace, parse_trace};
use crate::java::Method;
use crate::record::TestId;

/// A longer test is shown only around its failing line.
const TEST_LINES: u32 = 45;
pub const TESTS_SHOWN: usize = 3;
/// Where a stack overflows, the frames on top are chance.
const OVERFLOW_SKIPPED: usize = 100;

pub struct Trigger {
    pub id: TestId,
    pub message: String,
    /// The test's method, which it may inherit.
    pub test: Option<Located>,
    /// The project's frames and their lines, the innermost of the root cause first.
    pub frames: Vec<(Located, u32)>,
    /// The methods of its class and its superclasses that the test calls or that set it up.
    pub helpers: Vec<Located>,
}

impl Trigger {
    pub fn new(id: &TestId, failures: &[TestFailure], sources: &Sources) -> Self {
        let trace = failures
            .iter()
            .find(|failure| failure.test.without_parameters() == *id)
            .map(|failure| parse_trace(&failure.trace))
            .unwrap_or_default();
        let frames = project_frames(&trace, sources);

        let lineage = sources.of_class(id.class(), None).map(|file| sources.lineage(&file)).unwrap_or_default();
        let members: Vec<Located> =
            lineage.iter().filter(|file| file.is_test).flat_map(|file| file.methods()).collect();
        let test = members.iter().filter(|member| Some(member.method().name.as_str()) == id.method());
        let test = test.min_by_key(|member| member.method().parameters.len()).cloned();
        let helpers = test.iter().flat_map(|test| helpers(test, &members)).collect();

        // A message may hold the time or an address, which must not sway the choice of methods.
        let message =
            trace.message.split(|c: char| !c.is_alphanumeric()).filter(|word| word.chars().all(char::is_alphabetic));
        Self { id: id.clone(), message: message.collect::<Vec<_>>().join(" "), test, frames, helpers }
    }

    /// The line of the test's method at which it failed.
    pub fn failing_line(&self) -> Option<u32> {
        let test = self.test.as_ref()?.key();
        self.frames.iter().find(|(frame, _)| frame.key() == test).map(|(_, line)| *line)
    }

    /// With no gap before the failing line, since any earlier line may set up what fails there. A test that is too long
    /// for that is shown only if it is the first, and then around that line.
    fn add_test_from_start(&self, excerpts: &mut Excerpts, is_first: bool) {
        let Some(test) = &self.test else { return };
        let Method { first_line, last_line, .. } = *test.method();
        let failing = self.failing_line().unwrap_or(last_line);
        let is_added = (last_line - failing < TEST_LINES / 2 && excerpts.add_method(test, Javadoc::Summary))
            || [TEST_LINES / 6, 0].iter().any(|after| excerpts.add_part(test, first_line..=failing + after));
        if !is_added && is_first {
            self.add_test(excerpts);
        }
    }

    fn add_test(&self, excerpts: &mut Excerpts) {
        let Some(test) = &self.test else { return };
        let first = test.method().first_line;
        let last = test.method().last_line;
        if last - first < TEST_LINES && excerpts.add_method(test, Javadoc::Summary) {
            return;
        }

        // What follows the failing line never ran, but a patch has to pass it too.
        let failing = self.failing_line().unwrap_or(first + TEST_LINES / 2);
        for before in [TEST_LINES / 2, TEST_LINES / 8, 0] {
            let start = first..=first + before / 2;
            if excerpts.add_part(test, start.chain(failing.saturating_sub(before)..=failing + before / 3)) {
                return;
            }
        }
    }
}

fn project_frames(trace: &Trace, sources: &Sources) -> Vec<(Located, u32)> {
    let mut frames = Vec::new();
    for link in trace.causes.iter().rev().chain([trace]) {
        let overflowed = link.exception.ends_with("StackOverflowError");
        let is_chance = link.exception.ends_with("OutOfMemoryError") || link.message.starts_with("test timed out");
        let mut stack: Vec<_> = link.frames.iter().skip(if overflowed { OVERFLOW_SKIPPED } else { 0 }).collect();
        if overflowed {
            stack.sort();
            stack.dedup();
        }
        frames.extend(stack.into_iter().filter_map(|frame| {
            let file =
                sources.of_class(&frame.class, frame.file.as_deref()).filter(|file| file.is_test || !is_chance)?;
            Some((file.method_at(frame.line?)?, frame.line?))
        }));
    }
    frames
}

fn helpers(test: &Located, members: &[Located]) -> Vec<Located> {
    let mut found = vec![test.clone()];
    let mut next = 0;
    while let Some(caller) = found.get(next).cloned() {
        for call in &caller.method().calls {
            let fits = |member: &&Located| {
                member.method().called_as() == call.name && member.method().parameters.len() == call.arguments
            };
            let new = members.iter().find(fits).filter(|member| found.iter().all(|known| known.key() != member.key()));
            found.extend(new.cloned());
        }
        next += 1;
    }

    let sets_up = |member: &&Located| member.method().name == "setUp" || member.source().starts_with("@Before");
    found.into_iter().skip(1).chain(members.iter().filter(sets_up).cloned()).collect()
}

/// The first few triggers, then the helpers in which they failed, then their other helpers.
pub fn add_tests(triggers: &[Trigger], edition: Edition, excerpts: &mut Excerpts) {
    let shown = &triggers[..triggers.len().min(TESTS_SHOWN)];
    for (at, trigger) in shown.iter().enumerate() {
        match edition {
            Edition::First => trigger.add_test(excerpts),
            Edition::Second => trigger.add_test_from_start(excerpts, at == 0),
        }
    }

    let failed_in =
        shown.iter().flat_map(|trigger| trigger.frames.iter().filter(|(frame, _)| frame.file.is_test).take(2));
    for (helper, line) in failed_in {
        let is_test = shown.iter().flat_map(|trigger| &trigger.test).any(|test| test.key() == helper.key());
        if !is_test && !excerpts.add_method(helper, Javadoc::Summary) {
            excerpts.add_part(helper, line.saturating_sub(TEST_LINES / 8)..=*line);
        }
    }

    let mut seen = BTreeSet::new();
    for helper in shown.iter().flat_map(|trigger| &trigger.helpers).filter(|helper| seen.insert(helper.key())) {
        if helper.method().last_line - helper.method().first_line < TEST_LINES {
            excerpts.add_method(helper, Javadoc::Summary);
        }
    }
}
