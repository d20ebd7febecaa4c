//! When several experiments may stand in one report, and when two arms of theirs are one.

use std::collections::BTreeMap;
use std::fmt::Display;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use crate::config::{ArmSettings, Plan, PromptSettings, Settings, UsageError};
use crate::record::BugRecord;

/// The settings of a model that bear on its replies, as opposed to its address, prices and patience.
const MODEL_KEYS: [&str; 7] = ["provider", "name", "command", "temperature", "seed", "max_output_tokens", "extra"];

/// Each experiment comes with its name. The settings of a trial bind only those that run trials.
pub fn check_settings(experiments: &[(&str, &Settings)]) -> Result<()> {
    require_same("subject.kind", experiments, |settings| settings.subject.kind)?;

    let runs_trials = |(_, settings): &(&str, &Settings)| settings.arms.iter().any(|arm| settings.has_trials(arm));
    let with_trials: Vec<_> = experiments.iter().copied().filter(runs_trials).collect();
    require_same("fault_location", &with_trials, |settings| settings.fault_location)?;
    require_same("max_rounds", &with_trials, |settings| settings.max_rounds)?;
    require_same("samples", &with_trials, |settings| settings.samples)
}

/// Each record comes with the name of its experiment.
pub fn check_bugs(records: &[(&str, &BugRecord)]) -> Result<()> {
    let of_defects4j: Vec<_> = records.iter().copied().filter(|(_, bug)| bug.versions.defects4j.is_some()).collect();
    require_same("the version of Defects4J", &of_defects4j, |bug| bug.versions.defects4j.clone().unwrap_or_default())?;

    let mut by_bug: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for &(name, record) in records.iter().filter(|(_, record)| record.unreproducible.is_none()) {
        by_bug.entry(&record.bug_id).or_default().push((name, record));
    }
    for (bug, records) in by_bug {
        require_same(&format!("the list of {bug}'s triggers"), &records, |record| {
            let mut triggers: Vec<&str> = record.triggers.iter().map(|test| test.short()).collect();
            triggers.sort_unstable();
            triggers.join(", ")
        })?;
        require_same(&format!("the hash of {bug}'s fix"), &records, |record| {
            format!("{:.12}", record.fix_tokens_hash.as_deref().unwrap_or("unknown"))
        })?;
    }
    Ok(())
}

/// Items of one and the same experiment may differ: its own report says so.
fn require_same<T, V: PartialEq + Display>(what: &str, items: &[(&str, &T)], value: impl Fn(&T) -> V) -> Result<()> {
    let mut distinct: Vec<(&str, V)> = Vec::new();
    for &(name, item) in items {
        let own = value(item);
        if let Some((other, theirs)) = distinct.iter().find(|(other, theirs)| *other != name && *theirs != own) {
            bail!(UsageError(format!(
                "{other} and {name} cannot be compared: {what} is {theirs} in {other}, and {own} in {name}. \
                 Report on each alone"
            )));
        }
        if !distinct.iter().any(|(other, theirs)| *other == name && *theirs == own) {
            distinct.push((name, own));
        }
    }
    Ok(())
}

/// All that makes an arm what it is. A template counts by its text, wherever its file lay.
pub fn arm_definition(plan: &Plan, arm: &str) -> Value {
    let settings = &plan.settings;
    let model = json!(settings.model_of(arm));
    let own = settings.arm.get(arm).cloned().unwrap_or_default();
    json!({
        "model": MODEL_KEYS.map(|key| &model[key]),
        "arm": ArmSettings { template: None, model: None, ..own },
        "prompt": PromptSettings { template: None, ..settings.prompt.spelled_out() },
        "template": plan.templates.get(arm),
        "limits": (settings.limits.trial_tokens, settings.limits.trial_calls, settings.limits.trial_dollars),
    })
}
