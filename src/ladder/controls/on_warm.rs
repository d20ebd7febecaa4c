//! The controls on `warm`, which may judge a bug's patches only if they show what those on `plain` do.

use anyhow::Result;

use super::on_plain::{Controls, Lead};
use super::patches::{ControlBench, ControlRun, Empty, Learnt};
use super::reference::ReferenceClimb;
use crate::jvm::Changes;
use crate::ladder::expectations::{EarlyRungs, Expectations, WarmUse};
use crate::ladder::expected::Expected;
use crate::ladder::outcome::Outcome;
use crate::ladder::timeouts::RungTimes;
use crate::ladder::warm_suite::WarmSuite;
use crate::record::{Runner, TestId};
use crate::subject::{Checkout, Oracle};
use crate::text;
use crate::workspace::Workspace;

pub struct WarmRuns {
    empty: Empty,
    broken: ControlRun,
    /// None where no fix is known.
    fix: Option<ControlRun>,
    has_reference_passed: bool,
    trigger: Option<Learnt>,
    relevant: Option<Learnt>,
    /// Only for `full = "warm"`.
    suite: Option<Result<Recorded, String>>,
}

struct Recorded {
    learnt: Learnt,
    changes: Changes,
}

/// Why they need not even run.
pub fn obstacle(workspace: &Workspace, oracle: &Oracle) -> Option<String> {
    let cannot_vouch = oracle.fix.as_ref().is_some_and(|fix| workspace.warm_obstacle(fix).is_some());
    let reason = "the developer's fix changes more than Java sources, so it cannot vouch for the warm runner";
    workspace.checkout.facts.project.warm_obstacle.clone().or(cannot_vouch.then(|| reason.to_owned()))
}

pub fn run(bench: &mut ControlBench, lead: &Lead) -> Result<WarmRuns> {
    let tools = bench.workspace.checkout.tools();
    let is_suite_wanted = tools.validation.full == Runner::Warm;
    let timeouts = RungTimes { full: tools.setup_timeout(), ..lead.passing_times.timeouts(&tools.validation) };
    let empty = bench.empty(Runner::Warm, timeouts)?;
    let broken = bench.broken(Runner::Warm, timeouts)?;

    let mut climb = ReferenceClimb::begin(bench, Runner::Warm, timeouts)?;
    let trigger = climb.trigger()?;
    let relevant = climb.relevant(&lead.relevant_classes)?;
    let has_reference_passed = climb.has_passed();
    let outcome = climb.finish();

    let suite = (is_suite_wanted && has_reference_passed).then(|| record_suite(bench, timeouts)).transpose()?;
    let fix = bench.fix_control(Runner::Warm, outcome, has_reference_passed);
    Ok(WarmRuns { empty, broken, fix, has_reference_passed, trigger, relevant, suite })
}

fn record_suite(bench: &mut ControlBench, timeouts: RungTimes) -> Result<Result<Recorded, String>> {
    let has_fix = bench.oracle.fix.is_some();
    let mut climb = ReferenceClimb::begin(bench, Runner::Warm, timeouts)?;
    let changes = if has_fix { climb.changes()? } else { Changes::none() };
    let learnt = climb.recorded_suite()?;
    let Outcome { summary, .. } = climb.finish();
    let fault = || format!("the suite does not pass on the warm runner: {}", text::clip(&summary, 300));
    Ok(learnt.map(|learnt| Recorded { learnt, changes }).ok_or_else(fault))
}

pub fn refuse(plain: Controls, reason: String) -> Controls {
    let refused = |expectations| Expectations { on_warm: WarmUse::Refused(reason), ..expectations };
    Controls { expectations: plain.expectations.map(refused), ..plain }
}

pub fn compare(plain: Controls, mut warm: WarmRuns, checkout: &Checkout) -> Controls {
    let Ok(mut expectations) = plain.expectations.clone() else { return plain };
    let with_triggers = warm.trigger.as_ref().or(warm.relevant.as_ref());
    let trigger_time = with_triggers.map_or(expectations.on_plain.trigger_time, |learnt| learnt.run.charged);
    let on_plain = expectations.on_plain.relevant.as_ref();
    let on_warm = warm.relevant.take().map(|learnt| learnt.expected);
    let agrees = warm.has_reference_passed && on_warm.iter().zip(on_plain).all(|(warm, plain)| warm.agrees_with(plain));
    warm.fix.iter_mut().for_each(|fix| fix.as_expected = agrees);
    warm.empty.control.as_expected &= plain.runs[0].outcome.statuses() == warm.empty.control.outcome.statuses();

    let trigger = warm.empty.expected_of_triggers(warm.trigger.take(), &checkout.facts.triggers);
    let relevant = on_warm.zip(on_plain).map(|(warm, plain)| warm.excusing_as(plain));
    match warm.disagreement(agrees, checkout) {
        Some(reason) => expectations.on_warm = WarmUse::Refused(reason),
        None => {
            expectations.warm_suite =
                warm.suite.take().map(|suite| warm.suite_of(suite?, &trigger, &expectations.full));
            expectations.on_warm = WarmUse::Agrees(EarlyRungs { trigger, trigger_time, relevant });
        }
    }
    let flaky = warm.fix.iter().flat_map(|fix| &fix.outcome.flaky_tests);
    expectations.flaky_on_fix.extend(flaky.map(TestId::without_parameters));
    let runs = plain.runs.into_iter().chain([warm.empty.control, warm.broken]).chain(warm.fix).collect();
    Controls { runs, expectations: Ok(expectations) }
}

impl WarmRuns {
    fn disagreement(&self, agrees_on_relevant: bool, checkout: &Checkout) -> Option<String> {
        let mut runs = [&self.empty.control, &self.broken].into_iter().chain(&self.fix);
        // The empty control has compiled every source, and the hash takes in the classes that came out otherwise.
        let has_same_classes = self.empty.control.outcome.bytecode_hash == Some(text::sha256(""));
        if let Some(run) = runs.find(|run| !run.as_expected) {
            Some(format!("the two runners disagree on the {} control", run.kind))
        } else if !agrees_on_relevant {
            Some("the two runners disagree on the relevant tests".into())
        } else if checkout.facts.project.is_layout_inferred && !has_same_classes {
            Some("the build does not show how it calls javac, and the usual options give other classes".into())
        } else {
            None
        }
    }

    fn suite_of(&self, recorded: Recorded, trigger: &Expected, plain: &Expected) -> Result<WarmSuite, String> {
        let Learnt { mut expected, run } = recorded.learnt;
        let mut classes = run.classes;
        if self.fix.is_none() {
            // The triggers were left out, and a patch must pass them too.
            expected = expected.with(trigger);
            for class in &mut classes {
                class.cases.extend(self.empty.run.started.iter().filter(|test| test.class() == class.name).cloned());
            }
        }
        match expected.failing_beyond(plain) {
            Some(test) => Err(format!("{test} fails on the warm runner only")),
            None if !expected.agrees_with(plain) => Err("the warm runner finds fewer tests".into()),
            None => Ok(WarmSuite { expected: expected.excusing_as(plain), classes, of_reference: recorded.changes }),
        }
    }
}
