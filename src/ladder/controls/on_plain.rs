//! The controls on `plain`: whether a bug reproduces, and what its patches are held to.
//!
//! The timeouts of all patches scale from the developer's fix.

use std::collections::BTreeSet;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::patches::{ControlBench, ControlRun, Learnt};
use super::reference::ReferenceClimb;
use super::rejections::Rejections;
use crate::jvm::TestRun;
use crate::ladder::expectations::{EarlyRungs, Expectations, WarmUse};
use crate::ladder::outcome::Outcome;
use crate::ladder::timeouts::RungTimes;
use crate::record::{Runner, TestId};
use crate::text;

/// A bug is unreproducible where more tests than this, and more than a quarter of its suite, would be excused.
const MANY_EXCUSES: usize = 20;
/// A suite that takes longer than this, and has a core for less than half of it, counts as sleeping.
const LONG_SUITE: Duration = Duration::from_secs(10);

/// What the controls found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Controls {
    /// In the order empty, broken, fix; on `plain`, then on `warm`.
    pub runs: Vec<ControlRun>,
    /// Or why the bug is unreproducible.
    pub expectations: Result<Expectations, String>,
}

/// What the warm controls need from these. It is known before the whole suite runs.
pub struct Lead {
    /// In the order that `plain` runs them.
    pub relevant_classes: Vec<String>,
    /// Those that are not known yet are as long as a timeout can be.
    pub passing_times: RungTimes,
}

impl Lead {
    pub fn of(expectations: &Expectations) -> Self {
        Self { relevant_classes: expectations.relevant_classes.clone(), passing_times: expectations.passing_times }
    }
}

/// The ends of the channels to a thread that runs the other controls meanwhile.
pub struct Beside {
    pub lead: Sender<Lead>,
    pub rejections: Receiver<Rejections>,
}

/// What each rung showed of the reference version, if it was climbed on its own and passed.
struct Reference {
    outcome: Outcome,
    trigger: Option<Learnt>,
    relevant: Option<Learnt>,
    full: Option<Learnt>,
}

pub fn run(bench: &mut ControlBench, beside: Option<Beside>) -> Result<Controls> {
    let tell = &mut |lead| drop(beside.as_ref().map(|beside| beside.lead.send(lead)));
    let (Reference { outcome, trigger, relevant, full }, lead) = climb_reference(bench, tell)?;
    let Some(full) = full else {
        let fault = format!("does not pass here: {}", text::clip(&outcome.summary, 600));
        return Ok(of_failing_reference(bench, outcome, &fault));
    };
    let excused: BTreeSet<_> = relevant.iter().chain([&full]).flat_map(|learnt| learnt.expected.excused()).collect();
    if excused.len() > MANY_EXCUSES && excused.len() * 4 > full.expected.cases as usize {
        let fault = format!("fails {} of {} tests here", excused.len(), full.expected.cases);
        return Ok(of_failing_reference(bench, outcome, &fault));
    }

    let relevant_time = relevant.as_ref().unwrap_or(&full).run.charged;
    let passing_times = RungTimes { relevant: relevant_time, full: full.run.charged, ..lead.passing_times };
    let timeouts = passing_times.timeouts(&bench.workspace.checkout.tools().validation);
    let ahead = beside.and_then(|beside| beside.rejections.recv().ok()).filter(|ahead| ahead.hold_for(timeouts));
    let rejections = ahead.map_or_else(|| Rejections::run(bench, timeouts), Ok)?;
    let reproduces = rejections.check();
    let Rejections { empty, broken, .. } = rejections;

    let trigger = empty.expected_of_triggers(trigger, &bench.workspace.checkout.facts.triggers);
    let relevant = relevant.map(|learnt| learnt.expected);
    let expectations = reproduces.map(|()| Expectations {
        relevant_classes: lead.relevant_classes,
        suite_sleeps: full.run.charged > LONG_SUITE && full.run.busy * 2 < full.run.charged,
        full: if bench.oracle.fix.is_some() { full.expected } else { full.expected.with(&trigger) },
        on_plain: EarlyRungs { trigger, trigger_time: passing_times.trigger, relevant },
        on_warm: WarmUse::NotAsked,
        warm_suite: None,
        flaky_on_fix: outcome.flaky_tests.iter().map(TestId::without_parameters).collect(),
        passing_times,
        trigger_failures: empty.run.failures,
        failure_summary: empty.control.outcome.summary.clone(),
    });
    let fix = bench.fix_control(Runner::Plain, outcome, true);
    Ok(Controls { runs: [empty.control, broken].into_iter().chain(fix).collect(), expectations })
}

fn climb_reference(bench: &mut ControlBench, tell: &mut dyn FnMut(Lead)) -> Result<(Reference, Lead)> {
    let unlimited = bench.workspace.checkout.tools().setup_timeout();
    let clean_build = Duration::from_millis(bench.workspace.checkout.facts.project.build_ms);
    let classes = bench.oracle.relevant.clone();
    let mut climb = ReferenceClimb::begin(bench, Runner::Plain, RungTimes::all(unlimited))?;
    let trigger = climb.trigger()?;
    let relevant = climb.relevant(&classes)?;

    let time_of = |learnt: Option<&Learnt>| learnt.map_or(unlimited, |learnt| learnt.run.charged);
    let lead = || Lead {
        relevant_classes: in_running_order(&classes, relevant.as_ref().map(|learnt| &learnt.run)),
        passing_times: RungTimes {
            compile: clean_build,
            trigger: time_of(trigger.as_ref().or(relevant.as_ref())),
            relevant: time_of(relevant.as_ref()),
            full: unlimited,
        },
    };
    if climb.has_passed() {
        tell(lead());
    }
    let full = climb.full(&classes)?;
    let lead = lead();
    Ok((Reference { outcome: climb.finish(), trigger, relevant, full }, lead))
}

fn of_failing_reference(bench: &ControlBench, outcome: Outcome, fault: &str) -> Controls {
    let version =
        if bench.oracle.fix.is_some() { "the developer's fix" } else { "the buggy version, without its triggers," };
    let runs = bench.fix_control(Runner::Plain, outcome, false).into_iter().collect();
    Controls { runs, expectations: Err(format!("{version} {fault}")) }
}

fn in_running_order(classes: &[String], run: Option<&TestRun>) -> Vec<String> {
    // `defects4j test -r` picks source files, and so passes over nested classes.
    let mut classes: Vec<String> = classes.iter().filter(|class| !class.contains('$')).cloned().collect();
    let place = |class: &String| run?.started.iter().position(|test| test.class() == class);
    classes.sort_by_cached_key(|class| place(class).unwrap_or(usize::MAX));
    classes
}
