//! Asks a JVM what the tests do. `jvm/java/trace/AsmTracer.java` is the other end.
//!
//! Nothing here sees the developer's fix: every main class is measured, and the tests to run follow
//! from what the triggers executed.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

use crate::failure::TestFailure;
use crate::jvm::{CallValues as Call, Condition, End, Event, Jvm, MethodUse, Request, Threw};
use crate::record::TestId;
use crate::text;
use crate::workspace::Workspace;

/// A trigger that would never end is stopped after this many lines, and so at the same place every time.
const ENDLESS_LINES: u64 = 5_000_000;
/// The most that a Java `long` holds.
const NO_LINE_LIMIT: u64 = u64::MAX >> 1;
/// Probes slow a test down, so that it gets this many times a trigger's timeout.
const SLOWDOWN: u32 = 5;
const TRIGGERS_WITH_VALUES: usize = 2;
/// What stands for a value that two runs disagree on.
const VARIES: &str = "<varies>";

/// Why a bug has no coverage, however often it is tried. Any other error is transient.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NoCoverage(pub String);

/// What one test did, run alone. A step is a line of the test that calls main code; they count from 1.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Traced {
    pub steps: u32,
    pub usages: Vec<Usage>,
    pub calls: Vec<Call>,
}

/// What a trigger did with one compiled method.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Usage {
    /// Below its source folder.
    pub file: String,
    /// 1 where the test calls it directly.
    pub depth: u32,
    pub last_step: u32,
    /// How many lines the trigger had run when it last ran one of these.
    pub last_tick: u64,
    /// Each line that ran, and the step in which it first did.
    pub lines: BTreeMap<u32, u32>,
}

/// Whether a test is known to come to an end.
#[derive(Clone, Copy)]
enum Length {
    Finite,
    /// It is stopped after [`ENDLESS_LINES`] or, if it waits, at a trigger's timeout.
    Endless,
}

/// A traced run, and how it ended.
struct TracedRun {
    traced: Traced,
    has_started: bool,
    /// `None` where the JVM ended before the trace was sent.
    has_failed: Option<bool>,
}

pub struct Tracer<'a> {
    pub workspace: &'a mut Workspace,
    trigger_timeout: Duration,
    jvm: Option<Jvm>,
}

impl<'a> Tracer<'a> {
    pub fn new(workspace: &'a mut Workspace, trigger_timeout: Duration) -> Self {
        Self { workspace, trigger_timeout, jvm: None }
    }

    /// One for each trigger, in order. `failures` are theirs without probes; one that hangs or exits has none.
    pub fn trace_triggers(&mut self, triggers: &[TestId], failures: &[TestFailure]) -> Result<Vec<Traced>> {
        let mut all = Vec::new();
        for trigger in triggers {
            let length = length_of(failures.iter().find(|failure| failure.test.without_parameters() == *trigger));
            let mut traced = self.trace_trigger(trigger, length)?;
            if all.len() < TRIGGERS_WITH_VALUES {
                traced.calls = self.values(trigger, length)?;
            }
            all.push(traced);
        }
        if all.iter().all(|traced| traced.usages.is_empty()) {
            bail!(NoCoverage("the triggers ran no main code that has line numbers".into()));
        }
        Ok(all)
    }

    /// What any test does, whether it fails or not.
    pub fn trace(&mut self, test: &TestId) -> Result<Traced> {
        Ok(self.run(trace, test, Length::Finite)?.traced)
    }

    /// The next request starts a new JVM, as it must after a stack overflow or a thread that lives on.
    pub fn renew_if_spoiled(&mut self) {
        self.jvm.take_if(|jvm| jvm.condition() >= Condition::Spoiled);
    }

    pub fn is_running(&self) -> bool {
        self.jvm.as_ref().is_some_and(|jvm| jvm.condition() != Condition::Dead)
    }

    pub fn request(&mut self, request: &Request, on_event: &mut dyn FnMut(Event)) -> Result<End> {
        let limit = self.trigger_timeout * SLOWDOWN;
        self.jvm()?.request(request, limit, on_event).map_err(classify)
    }

    /// The time is patchdeck's to keep, since a busy machine does not make its clock run out.
    fn request_or_interrupt(&mut self, request: &Request, on_event: &mut dyn FnMut(Event)) -> Result<End> {
        let limit = self.trigger_timeout;
        let jvm = self.jvm()?;
        match jvm.request(request, limit, on_event).map_err(classify)? {
            End::TimedOut => jvm.interrupt(limit * SLOWDOWN, on_event),
            end => Ok(end),
        }
    }

    fn jvm(&mut self) -> Result<&mut Jvm> {
        if let Err(advice) = &self.workspace.checkout.tools().jars.asm {
            bail!(NoCoverage(advice.clone()));
        }
        let running = self.jvm.take().filter(|jvm| jvm.condition() != Condition::Dead);
        let jvm = running.map_or_else(|| self.workspace.lend_jvm(), Ok)?;
        Ok(self.jvm.insert(jvm))
    }

    fn trace_trigger(&mut self, test: &TestId, length: Length) -> Result<Traced> {
        let mut run = self.run(trace, test, length)?;
        if run.has_failed == Some(false) {
            // It may be flaky.
            self.jvm = None;
            run = self.run(trace, test, length)?;
        }
        let lack = match run.has_failed {
            None => "did not end",
            _ if !run.has_started && test.method().is_some() => "did not start",
            Some(false) => "does not fail",
            Some(true) => return Ok(run.traced),
        };
        bail!(NoCoverage(format!("{test} {lack} under coverage")))
    }

    /// Values need the trace before them in the same JVM, which a trigger that waits for ever ends.
    fn values(&mut self, test: &TestId, length: Length) -> Result<Vec<Call>> {
        let mut runs = Vec::new();
        while runs.len() < 2 && self.is_running() {
            runs.push(self.run(values, test, length)?.traced.calls);
        }
        Ok(<[_; 2]>::try_from(runs).map(|[first, second]| agreed(first, &second)).unwrap_or_default())
    }

    fn run(&mut self, request: fn(&TestId, u64) -> Request, test: &TestId, length: Length) -> Result<TracedRun> {
        let mut run = TracedRun { traced: Traced::default(), has_started: false, has_failed: None };
        let mut refusal = None;
        let mut on_event = |event| match event {
            Event::Started { .. } => run.has_started = true,
            Event::Failed { trace, .. } if trace.contains("java.lang.VerifyError") => refusal = Some(trace),
            Event::Method(used) => run.traced.usages.push(used.into()),
            Event::Call(call) => run.traced.calls.push(call),
            Event::Traced { failed, steps } => {
                run.has_failed = Some(failed);
                run.traced.steps = steps;
            }
            _ => {}
        };
        let end = match length {
            Length::Finite => self.request(&request(test, NO_LINE_LIMIT), &mut on_event)?,
            Length::Endless => self.request_or_interrupt(&request(test, ENDLESS_LINES), &mut on_event)?,
        };

        if let Some(trace) = refusal {
            bail!(NoCoverage(format!("the JVM refused an instrumented class: {}", text::clip(&trace, 300))));
        }
        if end == End::TimedOut {
            bail!("{test} did not end in time under coverage. If that recurs, raise `min_timeout`");
        }
        for value in run.traced.calls.iter_mut().flat_map(values_of) {
            *value = self.workspace.relative(value);
        }
        Ok(run)
    }
}

fn trace(test: &TestId, most_lines: u64) -> Request<'_> {
    Request::Trace { test, most_lines }
}

fn values(test: &TestId, most_lines: u64) -> Request<'_> {
    Request::Values { test, most_lines }
}

/// `failure` is the trigger's without probes.
fn length_of(failure: Option<&TestFailure>) -> Length {
    let signs = ["OutOfMemoryError", "timed out after"];
    let is_endless = failure.is_none_or(|failure| signs.iter().any(|sign| failure.trace.contains(sign)));
    if is_endless { Length::Endless } else { Length::Finite }
}

impl From<MethodUse> for Usage {
    fn from(used: MethodUse) -> Self {
        let mut lines = BTreeMap::new();
        for (line, step) in used.lines {
            // Where only part of a line is new, the line is.
            let first = lines.entry(line).or_insert(0);
            *first = step.max(*first);
        }
        Self { file: used.file, depth: used.depth, last_step: used.last_step, last_tick: used.last_tick, lines }
    }
}

/// What our own Java code throws at a class, it throws every time, unless the memory or the disk is to blame.
fn classify(error: anyhow::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Threw(trace)) if !trace.contains("OutOfMemoryError") && !trace.contains("IOException") => {
            NoCoverage(error.to_string()).into()
        }
        _ => error,
    }
}

fn values_of(call: &mut Call) -> impl Iterator<Item = &mut String> {
    call.arguments.iter_mut().chain(&mut call.locals).map(|(_, value)| value).chain([&mut call.result])
}

/// What two runs agree on. Clocks, random numbers and identity hashes do not pass this.
fn agreed(first: Vec<Call>, second: &[Call]) -> Vec<Call> {
    let names = |variables: &[(String, String)]| variables.iter().map(|(name, _)| name.clone()).collect::<Vec<_>>();
    let agree = |mut call: Call| {
        // Where a stack overflows is chance, and so is the number of calls before it.
        let overflowed = call.result == "StackOverflowError";
        let twin = second.iter().find(|other| {
            let shape = |c: &Call| (c.number, c.last_line, c.ending.clone(), names(&c.arguments), names(&c.locals));
            other.file == call.file
                && other.name == call.name
                && other.step == call.step
                && shape(other) == shape(&call)
        })?;
        let theirs = twin.arguments.iter().chain(&twin.locals).map(|(_, value)| value).chain([&twin.result]);
        values_of(&mut call)
            .zip(theirs)
            .filter(|(ours, theirs)| ours != theirs)
            .for_each(|(ours, _)| *ours = VARIES.into());
        Some((call, overflowed))
    };
    let calls: Vec<(Call, bool)> = first.into_iter().filter_map(agree).collect();
    let overflowed = calls.iter().any(|(_, overflowed)| *overflowed);
    let kept = calls.into_iter().filter(|(call, _)| !overflowed || call.number == 1);
    kept.map(|(call, _)| Call { of: call.of.filter(|_| !overflowed), ..call }).collect()
}
