//! The most that a run can cost, for `run --dry-run`.

use super::amount::{Amount, CallCost};
use crate::agent::MOST_RESULT_BYTES;
use crate::config::{Limits, ModelSettings, Plan, Provider, SolverKind};
use crate::text::count;

/// Room for the failure summary, the list of triggers and the words around them, in bytes.
const FEEDBACK_BYTES: u64 = 4000;
const ASSUMPTIONS: &str = "\
    This takes every trial to its last round, every reply to max_output_tokens, and a prompt at one token a byte.\n\
    Tries that are lost midway, and new attempts, come on top unless [limits] stops them.";

/// A line for each arm, and one for the run.
pub fn worst_case(plan: &Plan) -> String {
    let settings = &plan.settings;
    let trials = plan.bugs.len() as u64 * u64::from(settings.samples);
    let mut lines = Vec::new();
    let mut all_calls = Vec::new();
    let mut is_priced = true;
    for arm in &settings.arms {
        if settings.solver_of(arm) == SolverKind::External {
            lines.push(format!(
                "{arm}: up to {} of an agent, whose cost is unknown and comes on top",
                count(trials as usize * settings.max_rounds as usize, "run")
            ));
            continue;
        }
        let Some(model) = settings.model_of(arm).filter(|model| model.provider != Provider::Replay) else {
            lines.push(format!("{arm}: calls no model"));
            continue;
        };
        let calls = calls_of_trial(plan, arm, model);
        let of_arm = calls.iter().copied().sum::<Amount>().times(trials);
        lines.push(format!("{arm}: at most {}", describe(of_arm, model.input_price.map(|_| of_arm.dollars))));
        is_priced &= model.input_price.is_some();
        all_calls.extend(calls);
    }

    let total = all_calls.iter().copied().sum::<Amount>().times(trials);
    let capped = within_limits(total, &all_calls, &settings.limits);
    let why = if capped == total { "" } else { ", as [limits] pauses it first" };
    lines.push(format!("the run: at most {}{why}", describe(capped, is_priced.then_some(capped.dollars))));
    lines.push(ASSUMPTIONS.to_owned());
    lines.join("\n")
}

/// The worst case of each call that one trial's limits let it make.
fn calls_of_trial(plan: &Plan, arm: &str, model: &ModelSettings) -> Vec<Amount> {
    let settings = &plan.settings;
    let context = settings.arm.get(arm).and_then(|own| own.context_tokens).unwrap_or(settings.prompt.context_tokens);
    let template = plan.templates.get(arm).map_or(0, String::len);
    let first_prompt = (template + 4 * (context + settings.prompt.guidance_tokens)) as u64 + FEEDBACK_BYTES;
    let growth = if settings.has_feedback(arm) { model.output_limit() + FEEDBACK_BYTES } else { 0 };

    let steps = settings.arm.get(arm).filter(|own| own.tools.is_some()).map_or(1, |own| u64::from(own.step_limit()));
    let growth_by_step = model.output_limit() + MOST_RESULT_BYTES as u64;
    let of_round = |round: u64| (0..steps).map(move |step| first_prompt + round * growth + step * growth_by_step);

    let mut calls = Vec::new();
    let mut spent = Amount::default();
    for prompt_bytes in (0..u64::from(settings.max_rounds)).flat_map(of_round) {
        if spent.trial_limit_reached(&settings.limits).is_some() {
            break;
        }
        let call = CallCost::new(model, prompt_bytes).worst();
        spent = spent + call;
        calls.push(call);
    }
    calls
}

/// A limit of the run is overshot by one call at most.
fn within_limits(total: Amount, calls: &[Amount], limits: &Limits) -> Amount {
    let most_tokens = calls.iter().map(|call| call.tokens).max().unwrap_or(0);
    let most_dollars = calls.iter().map(|call| call.dollars).fold(0.0, f64::max);
    Amount {
        calls: total.calls.min(limits.calls.unwrap_or(u64::MAX)),
        tokens: total.tokens.min(limits.tokens.map_or(u64::MAX, |limit| limit.saturating_add(most_tokens))),
        dollars: total.dollars.min(limits.dollars.map_or(f64::MAX, |limit| limit + most_dollars)),
    }
}

fn describe(amount: Amount, dollars: Option<f64>) -> String {
    let price = dollars.map_or("no prices set".to_owned(), |dollars| format!("${dollars:.2}"));
    format!("{}, {}, {price}", count(amount.calls as usize, "call"), count(amount.tokens as usize, "token"))
}
