//! The edition of the prompts. An experiment keeps the one with which it started.

use std::path::Path;

use super::settings::{PromptSettings, Settings};

/// How prompts and feedback are made from a bug.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edition {
    First = 1,
    /// Adds imports, signatures, siblings and varied triggers, and quotes the file where a hunk is rejected.
    Second = 2,
}

impl Edition {
    pub const LATEST: Self = Self::Second;
}

impl PromptSettings {
    /// A plan that records none is of the first.
    pub fn edition(&self) -> Edition {
        if self.edition.is_none_or(|number| number == Edition::First as u32) { Edition::First } else { Edition::Second }
    }

    /// These settings with the edition spelled out, so that they compare.
    pub fn spelled_out(&self) -> Self {
        Self { edition: Some(self.edition() as u32), ..self.clone() }
    }
}

/// `recorded` are the settings with which work last started in `dir`.
pub fn settle(settings: &mut Settings, recorded: Option<&Settings>, dir: &Path) {
    let started_with = recorded.filter(|_| dir.join("prompts").is_dir()).map(|recorded| recorded.prompt.edition());
    settings.prompt.edition.get_or_insert(started_with.unwrap_or(Edition::LATEST) as u32);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{SETTINGS_FILE, load};

    #[test]
    fn an_experiment_keeps_its_edition_from_its_first_prompt_on() {
        let dir = tempfile::tempdir().unwrap();
        let write = |name, text: &str| std::fs::write(dir.path().join(name), text).unwrap();
        let edition = || load(dir.path()).unwrap().prompt.edition();
        write(SETTINGS_FILE, "");
        write("settings.json", r#"{"format": 1, "settings": {"prompt": {}}, "templates": {}, "bugs": []}"#);
        assert_eq!(edition(), Edition::LATEST);

        std::fs::create_dir(dir.path().join("prompts")).unwrap();
        assert_eq!(edition(), Edition::First);
    }
}
