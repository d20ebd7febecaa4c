//! The controls: patches whose outcome is known, run before any model is asked.
//!
//! The developer's fix runs first, since the timeouts of the others scale from it.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::climb::Climb;
use super::runners::Runners;
use super::{Observer, Outcome, Standard, Step};
use crate::config::ValidationSettings;
use crate::failure::TestFailure;
use crate::jvm::{End, Target, TestRun};
use crate::patch::{FileChange, Patch};
use crate::process::Stopped;
use crate::record::{ControlKind, Rung, Runner, Status, TestId};
use crate::subject::{Checkout, Oracle, Selection};
use crate::{store, text};

/// The floor of the compile rung's timeout.
const LEAST_COMPILE_TIMEOUT: Duration = Duration::from_secs(120);

/// What the controls found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Baseline {
    pub controls: Vec<ControlRun>,
    pub unreproducible: Option<String>,
    pub standard: Standard,
    pub runner: Runner,
    pub runner_note: Option<String>,
    /// How the buggy version fails its triggers.
    pub trigger_failures: Vec<TestFailure>,
    pub failure_summary: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ControlRun {
    pub kind: ControlKind,
    pub runner: Runner,
    pub outcome: Outcome,
    pub as_expected: bool,
}

impl Standard {
    /// The same on both runners, so that they agree on what is too slow.
    pub(super) fn timeouts(&self, settings: &ValidationSettings) -> [Duration; 4] {
        let scaled =
            |ms: u64| Duration::from_secs_f64((ms as f64 / 1000.0 * settings.timeout_factor).max(settings.min_timeout));
        let [compile, trigger, relevant, full] = self.passing_ms.map(scaled);
        [compile.max(LEAST_COMPILE_TIMEOUT), trigger, relevant, full]
    }
}

/// A source of the project, with a line after it that is not Java.
pub fn broken_patch(checkout: &Checkout, oracle: &Oracle) -> Result<Patch> {
    let compiled = &checkout.facts.build.main.files;
    let fixed = oracle
        .fix
        .iter()
        .flat_map(|fix| &fix.changes)
        .filter(|change| change.before.is_some())
        .map(|change| &change.path);
    let path = fixed
        .filter(|path| path.ends_with(".java"))
        .chain(compiled)
        .next()
        .context("the project has no Java source")?;
    let before = fs::read(checkout.pristine().join(path))?;
    let after = [&before[..], b"\nthis line is not Java\n"].concat();
    Ok(Patch {
        changes: vec![FileChange { path: path.clone(), before: Some(before), after: Some(after) }],
        repairs: Vec::new(),
    })
}

/// Only controls that passed are kept: what broke the others may have been mended since.
pub(super) fn cached(runners: &mut Runners, oracle: &Oracle, afresh: bool, observe: Observer) -> Result<Baseline> {
    let checkout = std::sync::Arc::clone(&runners.checkout);
    let load =
        |name: &str| store::read_json::<Baseline>(&checkout.cache_dir().join(name)).ok().flatten().filter(|_| !afresh);
    let save = |name: &str, baseline: &Baseline| {
        store::replace(&checkout.cache_dir().join(name), &serde_json::to_vec(baseline)?)
    };
    let wants_warm = checkout.tools().validation.runner == Runner::Warm;
    if let Some(baseline) = load("controls-warm.json").filter(|_| wants_warm) {
        return Ok(baseline);
    }
    let mut controls = Controls { runners, oracle, observe };
    let mut baseline = load("controls-plain.json").map_or_else(|| controls.on_plain(), Ok)?;
    if baseline.unreproducible.is_some() {
        return Ok(baseline);
    }
    save("controls-plain.json", &baseline)?;
    if wants_warm {
        match controls.on_warm(&mut baseline) {
            Ok(objection) => {
                baseline.runner = if objection.is_some() { Runner::Plain } else { Runner::Warm };
                baseline.runner_note = objection;
                save("controls-warm.json", &baseline)?;
            }
            Err(error) if error.is::<Stopped>() => return Err(error),
            Err(error) => {
                baseline.runner_note =
                    Some(checkout.relative(&format!("the warm runner failed in the controls: {error:#}")))
            }
        }
    }
    Ok(baseline)
}

struct Controls<'a> {
    runners: &'a mut Runners,
    oracle: &'a Oracle,
    observe: Observer<'a>,
}

impl Controls<'_> {
    fn on_plain(&mut self) -> Result<Baseline> {
        let (standard, reference, mut unreproducible) = self.reference()?;
        let mut controls = Vec::new();
        let (mut trigger_failures, mut failure_summary) = Default::default();
        if unreproducible.is_none() {
            let (empty, run, passing) = self.empty(Runner::Plain, &standard)?;
            let broken = self.broken(Runner::Plain, &standard)?;
            unreproducible = passing
                .map(|test| format!("the trigger {test} does not fail on the buggy version"))
                .or((!broken.as_expected)
                    .then(|| "a patch that is not Java was not stopped at the compile rung".to_owned()));
            (trigger_failures, failure_summary) = (run.failures, empty.outcome.summary.clone());
            controls.extend([empty, broken]);
        }
        controls.extend(reference);
        Ok(Baseline {
            controls,
            unreproducible,
            standard,
            runner: Runner::Plain,
            runner_note: None,
            trigger_failures,
            failure_summary,
        })
    }

    /// Learns the standard from the fixed version; or, where no fix is known, from the buggy one
    /// without its triggers. Returns the fix's control too, and what is wrong if something is.
    fn reference(&mut self) -> Result<(Standard, Option<ControlRun>, Option<String>)> {
        let checkout = std::sync::Arc::clone(&self.runners.checkout);
        let triggers = &checkout.facts.triggers;
        let fix = self.oracle.fix.as_ref();
        let seen = if fix.is_some() { triggers.iter().cloned().collect() } else { BTreeSet::new() };
        let first = Standard {
            relevant: self.oracle.relevant.clone(),
            expected: [(BTreeSet::new(), 0), (seen, 0)],
            ..Standard::default()
        };
        let (empty, limits) = (Patch::default(), [checkout.tools().setup_timeout(); 4]);
        (self.observe)(Step::Control(if fix.is_some() { ControlKind::Fix } else { ControlKind::Empty }));
        let mut climb = Climb::new(self.runners, &first, limits, Runner::Plain, fix.unwrap_or(&empty), self.observe);
        climb.is_reference = true;
        let mut passed = true;
        if fix.is_some() {
            passed = climb.compile()? && climb.trigger()?;
        } else {
            climb.skipped = triggers;
            climb.compile_as_checked_out()?;
        }
        passed = passed && climb.regression(Rung::Relevant)? && climb.regression(Rung::Full)?;
        let Climb { outcome, runs, .. } = climb;

        let version = if fix.is_some() { "the developer's fix" } else { "the buggy version, without its triggers," };
        let (standard, fault) = match &runs[..] {
            [.., relevant, full] if passed => {
                let standard = learn(&first.relevant, &runs[0], [relevant, full], &outcome, triggers);
                let (failing, all) = (standard.environment_failures.len(), standard.expected[1].0.len());
                let is_broken = failing > 20 && failing * 4 > all;
                (standard, is_broken.then(|| format!("{version} fails {failing} of {all} tests here")))
            }
            _ => (first, Some(format!("{version} does not pass here: {}", text::clip(&outcome.summary, 600)))),
        };
        let control = fix.map(|_| ControlRun {
            kind: ControlKind::Fix,
            runner: Runner::Plain,
            outcome,
            as_expected: fault.is_none(),
        });
        Ok((standard, control, fault))
    }

    /// The empty patch, its run of the triggers, and a trigger that does not fail if there is one.
    fn empty(&mut self, runner: Runner, standard: &Standard) -> Result<(ControlRun, TestRun, Option<TestId>)> {
        let triggers = self.runners.checkout.facts.triggers.clone();
        let (patch, limits) = (Patch::default(), standard.timeouts(&self.runners.checkout.tools().validation));
        (self.observe)(Step::Control(ControlKind::Empty));
        let mut climb = Climb::new(self.runners, standard, limits, runner, &patch, self.observe);
        climb.expects_failure = true;
        let compiled = match runner {
            Runner::Plain => climb.compile_as_checked_out().map(|()| true)?,
            // With no file changed, it compiles them all, which shows that it can.
            Runner::Warm => climb.compile()?,
        };
        if compiled {
            climb.trigger()?;
        }
        let run = climb.runs.pop().unwrap_or_default();
        let mut passing = None;
        for trigger in triggers.iter().filter(|trigger| !has_failed(&run, trigger)) {
            // A hang or an exit hides the triggers after it.
            let is_hidden = run.end != End::Finished && !run.started.contains(trigger);
            let alone = &Target::group(std::slice::from_ref(trigger))[0];
            if !is_hidden || !has_failed(&climb.run(Rung::Trigger, runner, Selection::Methods(alone), (0, 1))?, trigger)
            {
                passing = Some(trigger.clone());
                break;
            }
        }
        Ok((
            ControlRun { kind: ControlKind::Empty, runner, outcome: climb.outcome, as_expected: passing.is_none() },
            run,
            passing,
        ))
    }

    fn broken(&mut self, runner: Runner, standard: &Standard) -> Result<ControlRun> {
        let patch = broken_patch(&self.runners.checkout, self.oracle)?;
        let limits = standard.timeouts(&self.runners.checkout.tools().validation);
        (self.observe)(Step::Control(ControlKind::Broken));
        let mut climb = Climb::new(self.runners, standard, limits, runner, &patch, self.observe);
        climb.compile()?;
        let as_expected = statuses(&climb.outcome) == [Status::Fail];
        Ok(ControlRun { kind: ControlKind::Broken, runner, outcome: climb.outcome, as_expected })
    }

    /// Repeats the controls on the warm runner. Returns why it may not be used, if it may not.
    fn on_warm(&mut self, baseline: &mut Baseline) -> Result<Option<String>> {
        let checkout = std::sync::Arc::clone(&self.runners.checkout);
        let fix = self.oracle.fix.as_ref();
        if checkout.facts.unmirrored.is_some() {
            return Ok(checkout.facts.unmirrored.clone());
        }
        if fix.is_some_and(|fix| self.runners.warm.objection(fix).is_some()) {
            return Ok(Some(
                "the developer's fix changes more than Java sources, so it cannot vouch for the warm runner".into(),
            ));
        }
        let standard = &baseline.standard;
        let (mut empty, ..) = self.empty(Runner::Warm, standard)?;
        empty.as_expected &=
            baseline.controls.first().is_some_and(|plain| statuses(&plain.outcome) == statuses(&empty.outcome));
        let mut controls = vec![empty, self.broken(Runner::Warm, standard)?];

        let (unchanged, limits) = (Patch::default(), standard.timeouts(&checkout.tools().validation));
        let mut without_triggers = standard.clone();
        without_triggers.expected[0].0.retain(|test| !checkout.facts.triggers.contains(test));
        (self.observe)(Step::Control(if fix.is_some() { ControlKind::Fix } else { ControlKind::Empty }));
        let held_to = if fix.is_some() { standard } else { &without_triggers };
        let mut climb =
            Climb::new(self.runners, held_to, limits, Runner::Warm, fix.unwrap_or(&unchanged), self.observe);
        if fix.is_none() {
            climb.skipped = &checkout.facts.triggers;
        }
        let passed = climb.compile()? && (fix.is_none() || climb.trigger()?) && climb.regression(Rung::Relevant)?;
        let outcome = climb.outcome;
        self.runners.warm.finish();
        controls.extend(fix.map(|_| ControlRun {
            kind: ControlKind::Fix,
            runner: Runner::Warm,
            outcome,
            as_expected: passed,
        }));

        let differing =
            controls.iter().find(|control| !control.as_expected).map(|control| format!("the {} control", control.kind));
        let differing = differing.or((!passed).then(|| "the relevant tests".to_owned()));
        baseline.controls.extend(controls);
        Ok(differing.map(|what| format!("the two runners disagree on {what}")))
    }
}

fn statuses(outcome: &Outcome) -> Vec<Status> {
    outcome.rungs.iter().map(|rung| rung.record.status).collect()
}

/// Whether the run shows that very test failing, hanging or ending the JVM.
fn has_failed(run: &TestRun, test: &TestId) -> bool {
    // JUnit 3 fails a method that does not exist.
    let missing = format!("Method \"{}\" not found", test.method().unwrap_or_default());
    run.failures.iter().any(|failure| failure.test == *test && !failure.trace.contains(&missing))
        || (run.end != End::Finished && run.started.last() == Some(test))
}

/// `trigger` is the triggers' passing run, or the nearest thing to it.
fn learn(
    classes: &[String],
    trigger: &TestRun,
    runs: [&TestRun; 2],
    outcome: &Outcome,
    triggers: &[TestId],
) -> Standard {
    // `defects4j test -r` picks source files, and so passes over nested classes.
    let mut relevant: Vec<String> = classes.iter().filter(|class| !class.contains('$')).cloned().collect();
    relevant.sort_by_cached_key(|class| {
        runs[0].started.iter().position(|test| test.class() == class).unwrap_or(usize::MAX)
    });
    let mut expected =
        runs.map(|run| (run.started.iter().cloned().collect::<BTreeSet<TestId>>(), run.started.len() as u32));
    expected[1].0.extend(triggers.iter().cloned());
    let [trigger_ms, relevant_ms, full_ms] = [trigger, runs[0], runs[1]].map(|run| run.charged.as_millis() as u64);
    Standard {
        relevant,
        expected,
        environment_failures: runs.iter().flat_map(|run| &run.failures).map(|failure| failure.test.clone()).collect(),
        passing_ms: [
            outcome.rungs.first().map_or(0, |compile| compile.record.millis),
            trigger_ms,
            relevant_ms,
            full_ms,
        ],
    }
}
