//! Asks the warm JVM what the tests do. `jvm/java/trace/AsmTracer.java` is the other end.
//!
//! Nothing here sees the developer's fix: every main class is measured, and the tests to run follow
//! from what the triggers executed.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use crate::failure::TestFailure;
use crate::jvm::{End, Jvm, started_test};
use crate::process;
use crate::record::TestId;
use crate::subject::Checkout;

/// A trigger that would never end is stopped after this many lines, and so at the same place every time.
const ENDLESS_LINES: u64 = 5_000_000;
/// Probes slow a test down, so that it gets this many times a trigger's timeout.
const SLOWDOWN: u32 = 5;
const TRIGGERS_WITH_VALUES: usize = 2;
/// What stands for a value that two runs disagree on.
const VARIES: &str = "<varies>";

/// What one trigger did, run alone. A step is a line of the test that calls main code; they count from 1.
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

/// The values of one call, from the last step that called its method.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub file: String,
    pub name: String,
    /// The test's `file:line`.
    pub step: String,
    /// Which of the step's calls of the method this is, and how many there were.
    pub number: u32,
    pub of: Option<u32>,
    pub last_line: u32,
    /// `returned`, `threw` or `stopped`; and with what.
    pub ending: String,
    pub result: String,
    pub arguments: Vec<(String, String)>,
    pub locals: Vec<(String, String)>,
}

/// How many passing tests ran each line that was asked about.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Passing {
    pub counts: Vec<u32>,
    /// The tests that failed or did not end.
    pub dropped: BTreeSet<TestId>,
}

pub struct Tracer<'a> {
    checkout: &'a Checkout,
    trigger_timeout: Duration,
    jvm: Option<Jvm>,
}

impl<'a> Tracer<'a> {
    pub fn new(checkout: &'a Checkout, trigger_timeout: Duration) -> Self {
        Self { checkout, trigger_timeout, jvm: None }
    }

    /// One for each trigger, in order. `failures` are theirs without probes; one that hangs or exits has none.
    pub fn trace(&mut self, triggers: &[TestId], failures: &[TestFailure]) -> Result<Vec<Traced>> {
        let mut all = Vec::new();
        for trigger in triggers {
            let failure = failures.iter().find(|failure| failure.test == *trigger);
            let is_endless = failure.is_none_or(|failure| {
                ["OutOfMemoryError", "test timed out after"].iter().any(|sign| failure.trace.contains(sign))
            });
            let mut traced = self.run("trace", trigger, is_endless)?;
            // Values need the trace before them in the same JVM, which a trigger that waits for ever ends.
            if all.len() < TRIGGERS_WITH_VALUES && self.is_running() {
                let first = self.run("values", trigger, is_endless)?.calls;
                if self.is_running() {
                    traced.calls = agreed(first, &self.run("values", trigger, is_endless)?.calls);
                }
            }
            all.push(traced);
        }
        ensure!(
            all.iter().any(|traced| !traced.usages.is_empty()),
            "the triggers ran no main code that has line numbers"
        );
        Ok(all)
    }

    fn run(&mut self, command: &str, trigger: &TestId, is_endless: bool) -> Result<Traced> {
        let (lines, millis) =
            if is_endless { (ENDLESS_LINES, self.trigger_timeout.as_millis()) } else { (u64::MAX >> 1, 0) };
        let checkout = self.checkout;
        let (mut traced, mut failed, mut started, mut broken) = (Traced::default(), None, false, None);
        let request = [command, trigger.as_str(), &lines.to_string(), &millis.to_string()];
        self.request(&request, &mut |event| match event {
            [kind, ..] if kind == "start" => started = true,
            [kind, _, trace] if kind == "fail" && trace.contains("java.lang.VerifyError") => {
                broken = Some(trace.clone())
            }
            [kind, fields @ ..] if kind == "method" => traced.usages.extend(usage(fields)),
            [kind, fields @ ..] if kind == "call" => traced.calls.extend(call(fields, checkout)),
            [kind, has_failed, steps] if kind == "traced" => {
                (failed, traced.steps) = (Some(has_failed == "true"), steps.parse().unwrap_or(0));
            }
            _ => {}
        })?;
        if let Some(trace) = broken {
            bail!("the JVM refused an instrumented class: {}", crate::text::clip(&trace, 300));
        }
        let failed = failed.with_context(|| format!("{trigger} did not end under coverage"))?;
        ensure!(started || trigger.method().is_none(), "{trigger} did not start under coverage");
        ensure!(failed || command == "values", "{trigger} does not fail under coverage");
        Ok(traced)
    }

    /// Runs every test but the triggers that can reach one of `lines`, each of which is `file:line`.
    pub fn cover(&mut self, lines: &[String]) -> Result<Passing> {
        let mut passing = Passing { counts: vec![0; lines.len()], dropped: BTreeSet::new() };
        let mut skipped: Vec<String> = self.checkout.facts.triggers.iter().map(TestId::to_string).collect();
        // A suite runs tests that also run on their own.
        let mut seen = BTreeSet::new();
        let mut classes = self.watch(lines)?;
        classes.retain(|class| !skipped.contains(class));
        for class in classes {
            loop {
                if !self.is_running() {
                    self.watch(lines)?;
                }
                let (mut running, mut failed, mut counted) = (None::<String>, false, Vec::new());
                let end = self.request(&["cover", &class, &skipped.join("\n")], &mut |event| match event {
                    [kind, name] if kind == "start" => (running, failed) = (Some(name.clone()), false),
                    [kind, test, _] if kind == "fail" => {
                        failed = true;
                        passing.dropped.insert(TestId::new(test));
                    }
                    [kind, hits] if kind == "hits" => {
                        let Some(name) = running.take().filter(|name| !failed && !seen.contains(name)) else { return };
                        counted.push(name);
                        for (count, hit) in passing.counts.iter_mut().zip(hits.bytes()) {
                            *count += u32::from(hit == b'1');
                        }
                    }
                    _ => {}
                });
                seen.extend(counted);
                match end {
                    Ok(End::Finished) => break,
                    Err(error) if !Jvm::died(&error) => return Err(error),
                    _ => process::check_stop()?,
                }
                // A test hung or ended the JVM. The class runs again without it, if it can be named.
                let culprit =
                    running.as_deref().and_then(started_test).filter(|test| !skipped.contains(&test.to_string()));
                passing.dropped.insert(culprit.clone().unwrap_or_else(|| TestId::new(&class)));
                let Some(culprit) = culprit else { break };
                skipped.push(culprit.to_string());
            }
        }
        passing.dropped.retain(|test| !self.checkout.facts.triggers.contains(test));
        Ok(passing)
    }

    fn watch(&mut self, lines: &[String]) -> Result<Vec<String>> {
        let mut classes = Vec::new();
        let request = ["watch", &lines.join("\n"), &self.checkout.facts.test_classes.join("\n")];
        let end = self.request(&request, &mut |event| match event {
            [kind, class] if kind == "reaches" => classes.push(class.clone()),
            _ => {}
        })?;
        ensure!(end == End::Finished, "the project's classes could not be read in time");
        Ok(classes)
    }

    /// The next request starts a new JVM, as it must after a stack overflow or a thread that lives on.
    pub fn renew_if_tainted(&mut self) {
        self.jvm.take_if(|jvm| !jvm.is_clean());
    }

    fn is_running(&self) -> bool {
        self.jvm.as_ref().is_some_and(Jvm::is_alive)
    }

    fn request(&mut self, fields: &[&str], on_event: &mut dyn FnMut(&[String])) -> Result<End> {
        if let Err(mend) = &self.checkout.tools().jars.asm {
            bail!("{mend}");
        }
        let jvm = match self.jvm.take().filter(Jvm::is_alive) {
            Some(jvm) => jvm,
            None => {
                self.checkout.restore_warm()?;
                Jvm::start_briefly(self.checkout.tools(), &self.checkout.warm_dir(), &self.checkout.facts.build)?
            }
        };
        self.jvm.insert(jvm).request(fields, self.trigger_timeout * SLOWDOWN, on_event)
    }
}

fn usage(fields: &[String]) -> Option<Usage> {
    let [file, depth, last_step, last_tick, ran] = fields else { return None };
    let mut lines = BTreeMap::new();
    for (line, step) in ran.split(' ').filter_map(|pair| pair.split_once(':')) {
        // Where only part of a line is new, the line is.
        let first = lines.entry(line.parse().ok()?).or_insert(0);
        *first = step.parse::<u32>().ok()?.max(*first);
    }
    let (depth, last_step, last_tick) = (depth.parse().ok()?, last_step.parse().ok()?, last_tick.parse().ok()?);
    Some(Usage { file: file.clone(), depth, last_step, last_tick, lines })
}

fn call(fields: &[String], checkout: &Checkout) -> Option<Call> {
    let [file, name, step, number, of, last_line, ending, result, variables @ ..] = fields else { return None };
    let named = |kind: &str| {
        let of_kind = variables.chunks_exact(3).filter(|variable| variable[0] == kind);
        of_kind.map(|variable| (variable[1].clone(), checkout.relative(&variable[2]))).collect()
    };
    Some(Call {
        file: file.clone(),
        name: name.clone(),
        step: step.clone(),
        number: number.parse().ok()?,
        of: of.parse().ok(),
        last_line: last_line.parse().ok()?,
        ending: ending.clone(),
        result: checkout.relative(result),
        arguments: named("argument"),
        locals: named("local"),
    })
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
        let ours = call.arguments.iter_mut().chain(&mut call.locals).map(|(_, value)| value).chain([&mut call.result]);
        ours.zip(theirs).filter(|(ours, theirs)| ours != theirs).for_each(|(ours, _)| *ours = VARIES.into());
        Some((call, overflowed))
    };
    let calls: Vec<(Call, bool)> = first.into_iter().filter_map(agree).collect();
    let overflowed = calls.iter().any(|(_, overflowed)| *overflowed);
    let kept = calls.into_iter().filter(|(call, _)| !overflowed || call.number == 1);
    kept.map(|(call, _)| Call { of: call.of.filter(|_| !overflowed), ..call }).collect()
}
