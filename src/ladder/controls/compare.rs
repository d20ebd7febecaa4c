//! What the controls say of a bug: whether it reproduces, what patches are held to, and whether `warm` can be used.
//!
//! The developer's fix runs first, since the timeouts of the others scale from it.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::patches::{ControlBench, ControlRun, Empty, Learnt};
use crate::jvm::TestRun;
use crate::ladder::expectations::{EarlyRungs, Expectations, WarmUse};
use crate::ladder::expected::Expected;
use crate::ladder::outcome::Outcome;
use crate::ladder::timeouts::RungTimes;
use crate::record::{ControlKind, Runner, TestId};
use crate::text;

/// A bug is unreproducible where more tests than this, and more than a quarter of its suite, would be excused.
const MANY_EXCUSES: usize = 20;

/// What the controls found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Controls {
    /// In the order empty, broken, fix; on `plain`, then on `warm`.
    pub runs: Vec<ControlRun>,
    /// Or why the bug is unreproducible.
    pub expectations: Result<Expectations, String>,
}

pub fn on_plain(bench: &mut ControlBench) -> Result<Controls> {
    let tools = bench.workspace.checkout.tools();
    let settings = tools.validation.clone();
    let unlimited = RungTimes::all(tools.setup_timeout());
    let classes = bench.oracle.relevant.clone();
    let version =
        if bench.oracle.fix.is_some() { "the developer's fix" } else { "the buggy version, without its triggers," };

    let reference = bench.reference(Runner::Plain, &classes, unlimited)?;
    let outcome = reference.outcome;
    let Some((relevant, full)) = reference.relevant.zip(reference.full) else {
        let reason = format!("{version} does not pass here: {}", text::clip(&outcome.summary, 600));
        return Ok(Controls { runs: fix_control(bench, Runner::Plain, outcome, false), expectations: Err(reason) });
    };
    let excused = relevant.expected.excused().chain(full.expected.excused()).collect::<BTreeSet<_>>().len();
    if excused > MANY_EXCUSES && excused * 4 > full.expected.cases as usize {
        let reason = format!("{version} fails {excused} of {} tests here", full.expected.cases);
        return Ok(Controls { runs: fix_control(bench, Runner::Plain, outcome, false), expectations: Err(reason) });
    }

    let passing_times = RungTimes {
        compile: Duration::from_millis(outcome.rungs.first().map_or(0, |compile| compile.record.millis)),
        trigger: reference.trigger.as_ref().unwrap_or(&relevant).run.charged,
        relevant: relevant.run.charged,
        full: full.run.charged,
    };
    let timeouts = passing_times.timeouts(&settings);
    let empty = bench.empty(Runner::Plain, timeouts)?;
    let broken = bench.broken(Runner::Plain, timeouts)?;

    let expectations = match unreproducible(&empty, &broken) {
        Some(reason) => Err(reason),
        None => {
            let trigger = expected_of_triggers(bench, reference.trigger, &empty.run);
            Ok(Expectations {
                relevant_classes: in_running_order(classes, &relevant.run),
                full: if bench.oracle.fix.is_some() { full.expected } else { full.expected.with(&trigger) },
                on_plain: EarlyRungs { trigger, relevant: relevant.expected },
                on_warm: WarmUse::NotAsked,
                flaky_on_fix: outcome.flaky_tests.iter().map(TestId::without_parameters).collect(),
                passing_times,
                trigger_failures: empty.run.failures,
                failure_summary: empty.control.outcome.summary.clone(),
            })
        }
    };
    let runs = [vec![empty.control, broken], fix_control(bench, Runner::Plain, outcome, true)].concat();
    Ok(Controls { runs, expectations })
}

/// Repeats the controls that `plain` has passed.
pub fn on_warm(bench: &mut ControlBench, plain_runs: &[ControlRun], plain: &Expectations) -> Result<Controls> {
    if let Some(obstacle) = warm_obstacle(bench) {
        return Ok(with_warm(plain_runs.to_vec(), plain, WarmUse::Refused(obstacle)));
    }
    let timeouts = plain.passing_times.timeouts(&bench.workspace.checkout.tools().validation);
    let mut empty = bench.empty(Runner::Warm, timeouts)?;
    empty.control.as_expected &=
        plain_runs.first().is_some_and(|it| it.outcome.statuses() == empty.control.outcome.statuses());
    let broken = bench.broken(Runner::Warm, timeouts)?;
    let reference = bench.reference(Runner::Warm, &plain.relevant_classes, timeouts)?;

    let relevant =
        reference.relevant.map(|learnt| learnt.expected).filter(|it| it.agrees_with(&plain.on_plain.relevant));
    let flaky: Vec<TestId> = reference.outcome.flaky_tests.iter().map(TestId::without_parameters).collect();
    let fix = fix_control(bench, Runner::Warm, reference.outcome, relevant.is_some());
    let warm_runs = [vec![empty.control, broken], fix].concat();

    let warm_use = match (warm_runs.iter().find(|run| !run.as_expected), relevant) {
        (Some(run), _) => WarmUse::Refused(format!("the two runners disagree on the {} control", run.kind)),
        (None, None) => WarmUse::Refused("the two runners disagree on the relevant tests".into()),
        (None, Some(relevant)) => WarmUse::Agrees(EarlyRungs {
            trigger: expected_of_triggers(bench, reference.trigger, &empty.run),
            relevant: relevant.excusing_as(&plain.on_plain.relevant),
        }),
    };
    let mut expectations = plain.clone();
    expectations.flaky_on_fix.extend(flaky);
    Ok(with_warm([plain_runs, &warm_runs].concat(), &expectations, warm_use))
}

pub fn with_warm(runs: Vec<ControlRun>, plain: &Expectations, on_warm: WarmUse) -> Controls {
    Controls { runs, expectations: Ok(Expectations { on_warm, ..plain.clone() }) }
}

pub fn warm_obstacle(bench: &ControlBench) -> Option<String> {
    let cannot_vouch = bench.oracle.fix.as_ref().is_some_and(|fix| bench.workspace.warm_obstacle(fix).is_some());
    let reason = "the developer's fix changes more than Java sources, so it cannot vouch for the warm runner";
    bench.workspace.checkout.facts.project.warm_obstacle.clone().or(cannot_vouch.then(|| reason.to_owned()))
}

fn unreproducible(empty: &Empty, broken: &ControlRun) -> Option<String> {
    match &empty.passing_trigger {
        Some(test) => Some(format!("the trigger {test} does not fail on the buggy version")),
        None if !broken.as_expected => Some("a patch that is not Java was not stopped at the compile rung".into()),
        None => None,
    }
}

/// None where no fix is known.
fn fix_control(bench: &ControlBench, runner: Runner, outcome: Outcome, as_expected: bool) -> Vec<ControlRun> {
    let control = ControlRun { kind: ControlKind::Fix, runner, outcome, as_expected };
    bench.oracle.fix.is_some().then_some(control).into_iter().collect()
}

fn expected_of_triggers(bench: &ControlBench, on_fix: Option<Learnt>, on_bug: &TestRun) -> Expected {
    match on_fix {
        Some(learnt) => learnt.expected,
        None => Expected::all_cases_of(&bench.workspace.checkout.facts.triggers, on_bug),
    }
}

fn in_running_order(mut classes: Vec<String>, run: &TestRun) -> Vec<String> {
    // `defects4j test -r` picks source files, and so passes over nested classes.
    classes.retain(|class| !class.contains('$'));
    classes.sort_by_cached_key(|class| run.started.iter().position(|test| test.class() == class).unwrap_or(usize::MAX));
    classes
}
