//! What a report compares: the arms that call a model, and then the imported tools.

use std::collections::BTreeSet;

use crate::board::Board;
use crate::config::Settings;
use crate::record::Origin;

#[derive(Clone, Debug)]
pub struct Arm {
    /// Such as `ochiai+small`, or `ochiai@pilot` where another experiment has another `ochiai`.
    pub name: String,
    /// What tells it from the other arms of its model.
    pub short_name: String,
    pub kind: ArmKind,
    /// Its name in its experiments.
    pub own_name: String,
    /// Which of the report's experiments hold its rounds.
    pub experiments: Vec<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ArmKind {
    /// With the name of its model.
    Model(String),
    Imported,
}

impl Arm {
    /// The arms and tools of one experiment, which is the report's `experiment`-th.
    pub fn all_of(board: &Board, experiment: usize) -> Vec<Self> {
        let arm = |name: &str, short_name: &str, kind| Self {
            name: name.to_owned(),
            short_name: short_name.to_owned(),
            kind,
            own_name: name.to_owned(),
            experiments: vec![experiment],
        };

        let mut arms = Vec::new();
        if let Some(settings) = &board.settings {
            for name in &settings.arms {
                let model = model_label(settings, name);
                arms.extend(model.map(|model| arm(name, settings.base_arm(name), ArmKind::Model(model))));
            }
        }
        for tool in imported_tools(board) {
            // Such an arm was added after the import. The patches of the tool are then listed apart.
            if !arms.iter().any(|arm| arm.name == tool) {
                arms.push(arm(tool, tool, ArmKind::Imported));
            }
        }
        arms
    }

    pub fn is_imported(&self) -> bool {
        self.kind == ArmKind::Imported
    }

    /// `name`, as people read it.
    pub fn marked(&self, name: &str) -> String {
        if self.is_imported() { format!("{name} (imported)") } else { name.to_owned() }
    }
}

/// `qwen3 (small)` for `[models.small]`. `None` for an arm that has no model, and so does not run.
fn model_label(settings: &Settings, arm: &str) -> Option<String> {
    let Some(model) = settings.model_of(arm) else {
        return settings.has_trials(arm).then(|| "the agent's own".to_owned());
    };
    Some(match (model.name.as_deref(), settings.model_name(arm)) {
        (Some(name), Some(key)) if name != key => format!("{name} ({key})"),
        (Some(name), _) | (None, Some(name)) => name.to_owned(),
        (None, None) => model.provider.to_string(),
    })
}

fn imported_tools(board: &Board) -> BTreeSet<&str> {
    let unplanned = board.bugs.iter().flat_map(|bug| &bug.trials).filter(|trial| !trial.planned);
    let imported = unplanned.filter(|trial| trial.rounds.iter().any(|round| round.origin == Origin::Imported));
    imported.map(|trial| trial.arm.as_str()).collect()
}
