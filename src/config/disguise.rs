//! Which arms are disguised, and what else tells two arms apart.

use serde_json::{Value, json};

use super::arms::built_in_guidance;
use super::settings::{ArmSettings, PromptSettings, Settings};
use super::subject::SubjectKind;

impl Settings {
    pub fn is_disguised(&self, arm: &str) -> bool {
        self.arm.get(arm).and_then(|own| own.disguise).or(self.prompt.disguise).unwrap_or(false)
    }

    /// `[prompt]` as it holds for an arm. A bug's name would undo a disguise, and in a git subject it leads to the fix.
    pub fn prompt_of(&self, arm: &str) -> PromptSettings {
        let may_name_bug = !self.is_disguised(arm) && self.subject.kind != SubjectKind::Git;
        PromptSettings { show_bug_id: self.prompt.show_bug_id && may_name_bug, ..self.prompt.clone() }
    }

    /// The same for an arm with a disguise and its plain twin.
    pub fn apart_from_disguise(&self, arm: &str) -> Value {
        let own = self.arm.get(arm).cloned().unwrap_or_default();
        let guidance = own.guidance.clone().or_else(|| built_in_guidance(arm)).filter(|parts| !parts.is_empty());
        let model = self.model_of(arm).map(|model| (model.provider, &model.name, model.temperature, &model.command));
        let own = ArmSettings { disguise: None, model: None, guidance, ..own };
        let prompt =
            PromptSettings { disguise: None, disguise_seed: None, show_bug_id: false, ..self.prompt.spelled_out() };
        json!([own, model, prompt, self.fault_location, self.max_rounds, self.samples])
    }
}
