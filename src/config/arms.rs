//! Models × arms: each arm runs again on each `[models.NAME]`, as `ARM+NAME`.
//!
//! Loading writes those arms out in full, so the rest of the program takes them for the user's own.

use super::agents::SolverKind;
use super::settings::{ArmSettings, Settings};
use crate::guidance::Guidance;

/// The arms that need no `[arm.NAME]`.
pub const BUILT_IN_ARMS: [&str; 3] = ["vanilla", "ochiai", "diagnostic_advice"];

/// The parts of a built-in arm's guidance. `None` for any other arm.
pub fn built_in_guidance(arm: &str) -> Option<Vec<Guidance>> {
    match arm {
        "vanilla" => Some(Vec::new()),
        "ochiai" => Some(vec![Guidance::Ochiai]),
        "diagnostic_advice" => Some(vec![Guidance::Advice, Guidance::Progress, Guidance::RuntimeValues]),
        _ => None,
    }
}

impl Settings {
    /// `ochiai` for `ochiai+small`. Any other arm is its own base.
    pub fn base_arm<'a>(&self, arm: &'a str) -> &'a str {
        self.split_arm(arm).map_or(arm, |(base, _)| base)
    }

    /// `small` for `ochiai+small`. `None` for an arm that runs on `[model]`, or on a model of its own.
    pub fn model_name<'a>(&self, arm: &'a str) -> Option<&'a str> {
        self.split_arm(arm).map(|(_, model)| model)
    }

    fn split_arm<'a>(&self, arm: &'a str) -> Option<(&'a str, &'a str)> {
        arm.rsplit_once('+').filter(|(base, model)| self.models.contains_key(*model) && self.defines(base))
    }

    pub(super) fn defines(&self, arm: &str) -> bool {
        BUILT_IN_ARMS.contains(&arm) || self.arm.contains_key(arm)
    }

    /// Adds `ARM+NAME` for each arm and further model. Doing it twice changes nothing.
    pub(super) fn expand_arms(&mut self) {
        if self.models.is_empty() {
            return;
        }
        self.arms = self.expanded_names();
        for arm in self.arms.clone() {
            if let Some((base, model)) = self.split_arm(&arm) {
                let expanded = self.expanded_arm(&arm, base, model);
                self.arm.insert(arm, expanded);
            }
        }
    }

    /// Model by model. A base arm stays only if it has a model to run on. An external agent brings its own.
    fn expanded_names(&self) -> Vec<String> {
        let is_base = |arm: &&String| self.model_name(arm).is_none();
        let can_run = |arm: &&String| !is_base(arm) || self.has_trials(arm);
        let mut names: Vec<String> = self.arms.iter().filter(can_run).cloned().collect();
        for model in self.models.keys() {
            let bases = self.arms.iter().filter(is_base).filter(|arm| self.solver_of(arm) != SolverKind::External);
            let on_model = bases.map(|base| format!("{base}+{model}"));
            names.extend(on_model.filter(|name| !self.arms.contains(name)));
        }
        names
    }

    /// The base arm's settings on another model, under whatever `[arm."ARM+NAME"]` says.
    fn expanded_arm(&self, arm: &str, base: &str, model: &str) -> ArmSettings {
        let own = self.arm.get(arm).cloned().unwrap_or_default();
        let inherited = self.arm.get(base).cloned().unwrap_or_default();
        ArmSettings {
            template: own.template.or(inherited.template),
            guidance: own.guidance.or(inherited.guidance).or_else(|| built_in_guidance(base)),
            model: own.model.or_else(|| self.models.get(model).cloned()),
            context_tokens: own.context_tokens.or(inherited.context_tokens),
            feedback: own.feedback.or(inherited.feedback),
            disguise: own.disguise.or(inherited.disguise),
            tools: own.tools.or(inherited.tools),
            max_steps: own.max_steps.or(inherited.max_steps),
            agent: own.agent.or(inherited.agent),
            ..own
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse;

    const SETTINGS: &str = "arms = ['ochiai', 'a+b']\n\
        arm.'a+b' = { template = 'mine.md', feedback = false }\n\
        model = { provider = 'openai', name = 'big' }\n\
        models.small = { provider = 'ollama', name = 'tiny' }\n";

    #[test]
    fn every_arm_runs_on_each_model_with_its_own_settings() {
        let settings = parse(SETTINGS).unwrap();
        assert_eq!(settings.arms, ["ochiai", "a+b", "ochiai+small", "a+b+small"]);

        let models = settings.arms.iter().map(|arm| settings.model_of(arm).unwrap().name.as_deref().unwrap());
        assert_eq!(Vec::from_iter(models), ["big", "big", "tiny", "tiny"]);
        assert_eq!(settings.arm["ochiai+small"].guidance, Some(vec![Guidance::Ochiai]));
        assert_eq!(settings.arm["a+b+small"].template, Some("mine.md".into()));
        assert!(!settings.has_feedback("a+b+small"));
    }

    #[test]
    fn an_arm_tells_its_base_and_its_model() {
        let settings = parse(SETTINGS).unwrap();
        assert_eq!(settings.base_arm("a+b+small"), "a+b");
        assert_eq!(settings.model_name("a+b+small"), Some("small"));
        assert_eq!(settings.base_arm("a+b"), "a+b");
        assert_eq!(settings.model_name("a+b"), None);
    }

    #[test]
    fn without_a_main_model_only_the_named_ones_run() {
        let models = "models.a = { provider = 'ollama', name = 'a' }\nmodels.b = { provider = 'ollama', name = 'b' }";
        let settings = parse(&format!("arms = ['vanilla', 'ochiai+b']\n{models}")).unwrap();
        assert_eq!(settings.arms, ["ochiai+b", "vanilla+a", "vanilla+b"]);
    }

    #[test]
    fn settings_that_are_written_out_load_as_they_were() {
        let settings = parse(SETTINGS).unwrap();
        assert_eq!(parse(&toml::to_string(&settings).unwrap()).unwrap(), settings);
    }
}
