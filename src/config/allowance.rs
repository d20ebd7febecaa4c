//! The default of `max_output_tokens`. An experiment keeps the one with which it started.

use super::model::LEAST_DEFAULT_OUTPUT_TOKENS;
use super::settings::Settings;

/// Gives each model today's default for its provider.
pub fn set_defaults(settings: &mut Settings) {
    for model in settings.all_models_mut() {
        model.default_output_tokens.get_or_insert(model.provider.profile().output_tokens);
    }
}

/// Gives each model the default that the experiment has on record for its provider.
pub fn keep_recorded_defaults(settings: &mut Settings, recorded: &Settings) {
    for model in settings.all_models_mut() {
        if let Some(recorded) = recorded.all_models().find(|recorded| recorded.provider == model.provider) {
            model.default_output_tokens = recorded.default_output_tokens.or(Some(LEAST_DEFAULT_OUTPUT_TOKENS));
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::config::load::PLAN_FILE;
    use crate::config::{Plan, SETTINGS_FILE, check_resume, load, parse};

    #[test]
    fn the_default_has_room_for_reasoning_but_leaves_most_of_a_window_to_the_prompt() {
        for (keys, tokens) in [
            ("provider = 'anthropic'", 64_000),
            ("provider = 'openai'", 32_000),
            ("provider = 'openai', context_window = 40000", 10_000),
            ("provider = 'openai', max_output_tokens = 5", 5),
        ] {
            let model = parse(&format!("model = {{ name = 'm', {keys} }}")).unwrap().model.unwrap();
            assert_eq!(model.output_limit(), tokens, "{keys}");
        }
    }

    #[test]
    fn an_experiment_that_recorded_no_default_goes_on_with_8192_for_good() {
        let dir = tempfile::tempdir().unwrap();
        let write = |name, text: String| std::fs::write(dir.path().join(name), text).unwrap();
        write(SETTINGS_FILE, "model = { provider = 'anthropic', name = 'm' }".into());
        std::fs::create_dir(dir.path().join("prompts")).unwrap();
        let model = json!({"provider": "anthropic", "name": "m", "max_output_tokens": null});
        let mut recorded = json!({"format": 1, "settings": {"model": model}, "templates": {}, "bugs": []}).to_string();

        for _restart in 0..2 {
            write(PLAN_FILE, recorded.clone());
            let old: Plan = serde_json::from_str(&recorded).unwrap();
            let new = Plan { settings: load(dir.path()).unwrap().portable(dir.path()), ..old.clone() };
            assert_eq!(new.settings.model_of("vanilla").unwrap().output_limit(), 8192);
            check_resume(&old, &new, &["vanilla".into()]).unwrap();
            recorded = serde_json::to_string(&new).unwrap();
        }
    }
}
