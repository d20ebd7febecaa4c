//! The checks of each table but a model's.

use std::ops::RangeInclusive;

use super::agents::agent;
use super::model::model;
use super::problems::{Check, Problem, SECONDS};
use super::subject::subject;
use crate::config::arms::BUILT_IN_ARMS;
use crate::config::edition::Edition;
use crate::config::model::Provider;
use crate::config::settings::Settings;
use crate::config::validation::ValidationSettings;
use crate::record::MANUAL_ARM;
use crate::record::Runner;
use crate::text::{clip, closest};

const PROMPT_TOKENS: RangeInclusive<usize> = 0..=10_000_000;

pub fn problems(settings: &Settings) -> Vec<Problem> {
    let mut found = Vec::new();
    let mut check = Check::new(&mut found);
    check.range("max_rounds", Some(settings.max_rounds), 1..=1000);
    check.range("samples", Some(settings.samples), 1..=10_000);
    listed_arms(&mut check, settings);
    if let Some(main) = &settings.model {
        model(&mut check.table("model"), main);
    }
    further_models(&mut check.table("models"), settings);
    defined_arms(&mut check.table("arm"), settings);
    check.table("prompt").range("context_tokens", Some(settings.prompt.context_tokens), PROMPT_TOKENS);
    check.table("prompt").range("guidance_tokens", Some(settings.prompt.guidance_tokens), PROMPT_TOKENS);
    check.table("prompt").range("edition", settings.prompt.edition, 1..=Edition::LATEST as u32);
    validation(&mut check.table("validation"), &settings.validation);
    let has_one_sandbox = settings.validation.wrap.is_empty() || !settings.confines_builds();
    let message = "`wrap` cannot go with `sandbox`, which an arm with `agent` turns on too. Remove `wrap`";
    check.table("validation").require(has_one_sandbox, "wrap", message);
    check.table("refute").range("seconds", Some(settings.refute.seconds), 0.1..=86_400.0);
    limits(&mut check.table("limits"), settings);
    subject(&mut check.table("subject"), &settings.subject);
    found
}

fn listed_arms(check: &mut Check, settings: &Settings) {
    check.require(!settings.arms.is_empty(), "arms", "`arms` needs at least one arm, such as \"vanilla\"");
    for (at, arm) in settings.arms.iter().enumerate() {
        check.require(!settings.arms[..at].contains(arm), "arms", format_args!("`arms` has `{arm}` twice"));
        if arm == MANUAL_ARM {
            check.refuse("arms", reserved_arm());
        } else if !settings.defines(settings.base_arm(arm)) {
            check.refuse("arms", unknown_arm(arm, settings));
        }
    }
}

fn reserved_arm() -> String {
    format!("the arm `{MANUAL_ARM}` is reserved for hand-written patches; choose another name")
}

fn unknown_arm(arm: &str, settings: &Settings) -> String {
    let known: Vec<&str> = BUILT_IN_ARMS.into_iter().chain(settings.arm.keys().map(String::as_str)).collect();
    let hint = match closest(arm, known.iter().copied()) {
        Some(guess) => format!("did you mean `{guess}`? An arm of your own is defined in [arm.NAME]"),
        None => format!("choose from {}, or define it in [arm.NAME]", known.join(", ")),
    };
    format!("unknown arm `{}`; {hint}", clip(arm, 70))
}

fn defined_arms(check: &mut Check, settings: &Settings) {
    check.names("an arm", &BUILT_IN_ARMS, settings.arm.keys());
    for (name, arm) in &settings.arm {
        check.require(!name.eq_ignore_ascii_case(MANUAL_ARM), name, reserved_arm());
        let mut check = check.table(name);
        check.range("context_tokens", arm.context_tokens, PROMPT_TOKENS);
        let message =
            "an external agent works in the real tree, which cannot be disguised. Set `disguise = false` in its arm";
        check.require(arm.agent.is_none() || !settings.is_disguised(name), "disguise", message);
        agent(&mut check, arm, settings.model_of(name));
        if let Some(own) = &arm.model {
            model(&mut check.table("model"), own);
        }
    }
}

fn further_models(check: &mut Check, settings: &Settings) {
    check.names("a model", &[], settings.models.keys());
    for (name, further) in &settings.models {
        check.require(!name.contains('+'), name, "a model's name must not hold a `+`, which joins it to an arm's");
        model(&mut check.table(name), further);
    }
}

fn validation(check: &mut Check, validation: &ValidationSettings) {
    let is_possible = validation.full == Runner::Plain || validation.runner == Runner::Warm;
    check.require(is_possible, "full", "`full = \"warm\"` needs `runner = \"warm\"`. Remove one of the two");
    check.range("timeout_factor", Some(validation.timeout_factor), 1.0..=1000.0);
    check.range("min_timeout", Some(validation.min_timeout), SECONDS);
    check.range("setup_timeout", Some(validation.setup_timeout), SECONDS);
    let size = validation.heap.strip_suffix(['m', 'M', 'g', 'G']).filter(|size| !size.starts_with('+'));
    let is_size = size.and_then(|size| size.parse::<u32>().ok()).is_some_and(|size| size > 0);
    check.require(is_size, "heap", "`heap` must be a size such as \"512m\" or \"2g\"");
}

fn limits(check: &mut Check, settings: &Settings) {
    let mut called = settings.arms.iter().filter_map(|arm| settings.called_model(arm));
    let are_priced = called.all(|model| model.provider == Provider::Replay || model.input_price.is_some());
    for (key, dollars) in [("dollars", settings.limits.dollars), ("trial_dollars", settings.limits.trial_dollars)] {
        check.range(key, dollars, 0.0..=1e9);
        let message = "a limit in dollars needs `input_price` and `output_price` for every model";
        check.require(dollars.is_none() || are_priced, key, message);
    }
}
