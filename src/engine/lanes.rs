//! Which lane each arm's rounds take. Arms that call the same model share one.

use std::collections::HashMap;

use super::calls::shared_concurrency;
use super::job::NO_MODEL_LANE;
use crate::config::{ModelSettings, Settings};

/// For an external agent whose arm names no model, and so no `concurrency`.
const AGENTS_AT_ONCE: usize = 2;

pub struct Lanes {
    /// How many jobs each takes at once.
    pub widths: Vec<usize>,
    by_arm: HashMap<String, usize>,
}

impl Lanes {
    pub fn without_models() -> Self {
        Self { widths: vec![1], by_arm: HashMap::new() }
    }

    pub fn of(settings: &Settings) -> Self {
        let mut lanes = Self::without_models();
        let mut models: Vec<(&ModelSettings, usize)> = Vec::new();
        for arm in &settings.arms {
            let Some(model) = settings.model_of(arm) else {
                if settings.has_trials(arm) {
                    lanes.by_arm.insert(arm.clone(), lanes.widths.len());
                    lanes.widths.push(AGENTS_AT_ONCE);
                }
                continue;
            };
            let known = models.iter().find(|(other, _)| other.is_same_model(model)).map(|(_, lane)| *lane);
            let lane = known.unwrap_or(lanes.widths.len());
            if known.is_none() {
                models.push((model, lane));
                lanes.widths.push(shared_concurrency(settings, model));
            }
            lanes.by_arm.insert(arm.clone(), lane);
        }
        lanes
    }

    pub fn of_arm(&self, arm: &str) -> usize {
        self.by_arm.get(arm).copied().unwrap_or(NO_MODEL_LANE)
    }
}
