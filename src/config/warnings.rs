//! Settings that are valid, but seldom what the user meant.

use super::agents::SolverKind;
use super::arms::BUILT_IN_ARMS;
use super::model::Provider;
use super::settings::{Settings, Tool};

impl Settings {
    /// One sentence or two for each, to print before work starts.
    pub fn warnings(&self) -> Vec<String> {
        let of_arms = self.arms.iter().filter_map(|arm| self.silently_vanilla(arm));
        let of_agents = self.arms.iter().filter_map(|arm| self.may_reach_the_fix(arm));
        of_arms.chain(of_agents).chain(self.inherited_prices()).chain(self.unpriced_cache()).collect()
    }

    fn may_reach_the_fix(&self, arm: &str) -> Option<String> {
        let own = self.arm.get(arm)?;
        let runs_tests = own.tools.iter().flatten().any(|tool| *tool == Tool::RunTest);
        let is_confined = self.confines_builds() || !self.validation.wrap.is_empty();
        match own.solver() {
            SolverKind::External if !own.is_sandboxed() => Some(format!(
                "the agent `{arm}` runs without the sandbox, and can read the developer's fix. Its receipts will say so"
            )),
            SolverKind::Tools if runs_tests && !is_confined => Some(format!(
                "code that the arm `{arm}` tests can read your files, the developer's fix among them. \
                 Set `sandbox = true` in [validation]"
            )),
            _ => None,
        }
    }

    fn unpriced_cache(&self) -> Option<String> {
        let mut priced = self.all_models().filter(|model| model.input_price.is_some());
        let is_unpriced =
            priced.any(|model| model.provider == Provider::Anthropic && model.cache_write_price.is_none());
        is_unpriced.then(|| {
            "Anthropic charges more than `input_price` to write to its cache, and less to read from it. \
             For true costs, set `cache_write_price` and `cached_input_price`"
                .to_owned()
        })
    }

    fn silently_vanilla(&self, arm: &str) -> Option<String> {
        let own = self.arm.get(arm)?;
        let is_users = !BUILT_IN_ARMS.contains(&self.base_arm(arm)) && self.model_name(arm).is_none();
        let has_only_model =
            own.model.is_some() && own.guidance.is_none() && own.template.is_none() && own.solver() == SolverKind::Chat;
        (is_users && has_only_model).then(|| {
            format!(
                "the arm `{arm}` has a model but no `guidance` or `template`, so it is `vanilla` on that model. \
                 To run every arm on the model, use [models.NAME]; if you meant this, add `guidance = []`"
            )
        })
    }

    fn inherited_prices(&self) -> Vec<String> {
        let Some(main) = self.model.as_ref().filter(|main| main.input_price.is_some()) else { return Vec::new() };
        let alike = self.models.iter().filter(|(_, model)| {
            model.name != main.name && model.input_price == main.input_price && model.output_price == main.output_price
        });
        alike
            .map(|(name, _)| {
                format!("[models.{name}] is priced as [model] is. If it costs more or less, set its prices")
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use crate::config::parse;

    fn warnings(text: &str) -> String {
        parse(text).unwrap().warnings().join("\n")
    }

    #[test]
    fn an_arm_with_only_a_model_is_said_to_be_vanilla() {
        let arm =
            |name: &str| format!("arms = ['{name}']\n[arm.{name}]\nmodel = {{ provider = 'ollama', name = 'm' }}\n");
        assert!(
            warnings(&arm("mine")).contains("`mine` has a model but no `guidance` or `template`, so it is `vanilla`")
        );
        assert_eq!(warnings(&(arm("mine") + "guidance = []")), "");
        assert_eq!(warnings(&arm("ochiai")), "");
    }

    #[test]
    fn cache_writes_without_their_price_are_pointed_out() {
        let text = "[model]\nprovider = 'anthropic'\nname = 'a'\ninput_price = 1\noutput_price = 2\n";
        assert!(warnings(text).contains("set `cache_write_price`"));
        assert_eq!(warnings(&format!("{text}cache_write_price = 1.25")), "");
    }

    #[test]
    fn another_model_at_the_same_prices_is_pointed_out() {
        let text =
            "model = { provider = 'openai', name = 'a', input_price = 1, output_price = 2 }\nmodels.b.name = 'b'\n";
        assert!(warnings(text).contains("[models.b] is priced as [model]"));
        assert_eq!(warnings(&format!("{text}models.b.output_price = 1")), "");
    }
}
