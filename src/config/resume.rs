//! The check that keeps the rounds of one arm comparable when a run goes on.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::error::UsageError;
use super::plan::Plan;
use super::settings::ArmSettings;
use crate::text::clip;

/// The settings of a model that have no bearing on what it replies.
const FREE: [&str; 12] = [
    "training_cutoff",
    "base_url",
    "api_key_env",
    "context_window",
    "input_price",
    "output_price",
    "cached_input_price",
    "cache_write_price",
    "timeout",
    "idle_timeout",
    "retries",
    "concurrency",
];

impl Plan {
    /// Keeps on record what the arms that have left `arms` were asked, since their rounds stay, and they may come back.
    pub fn keep_dropped_arms(&mut self, old: &Self, arms_with_model_rounds: &[String]) {
        for arm in arms_with_model_rounds.iter().filter(|arm| !self.settings.arms.contains(arm)) {
            self.templates.extend(old.templates.get(arm).map(|text| (arm.clone(), text.clone())));
            self.settings.arm.remove(arm);
            self.settings.arm.extend(old.settings.arm.get(arm).map(|own| (arm.clone(), own.clone())));
        }
    }
}

/// Refuses a change to what an arm with model rounds asks, or whom. Both plans hold portable settings.
pub fn check_resume(old: &Plan, new: &Plan, arms_with_model_rounds: &[String]) -> Result<()> {
    let mut arms_by_change: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for arm in arms_with_model_rounds {
        for change in changes(old, new, arm)? {
            arms_by_change.entry(change).or_default().push(arm);
        }
    }
    if arms_by_change.is_empty() {
        return Ok(());
    }
    let changes: String =
        arms_by_change.iter().map(|(change, arms)| format!("  {change}; arms: {}\n", arms.join(", "))).collect();
    bail!(UsageError(format!(
        "the settings have changed under arms that already have rounds, whose results would no longer compare:\n{changes}\
         To go on, undo the change. To try the new settings, give them to a new arm in [arm.NAME], \
         or copy experiment.toml and manifest.csv to a new folder"
    )))
}

/// What has changed for one arm, in words.
fn changes(old: &Plan, new: &Plan, arm: &str) -> Result<Vec<String>> {
    let before = terms(old, arm)?;
    let after = terms(new, arm)?;
    let show =
        |value: Option<&Value>| value.map_or("not set".into(), |value| clip(&value.to_string(), 80).into_owned());

    let names: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let changed = names.into_iter().filter(|&name| before.get(name) != after.get(name));
    let mut changes: Vec<String> = changed
        .map(|name| format!("{name} was {}, and is now {}", show(before.get(name)), show(after.get(name))))
        .collect();

    if template(old, arm).zip(template(new, arm)).is_some_and(|(before, after)| before != after) {
        changes.push("the template's text has changed (settings.json has the old one)".into());
    }
    Ok(changes)
}

/// Without the byte-order mark, which release 1 kept on record.
fn template<'a>(plan: &'a Plan, arm: &str) -> Option<&'a str> {
    Some(plan.templates.get(arm)?.trim_start_matches('\u{feff}'))
}

/// Every setting that shapes an arm's prompts and replies, by its dotted name.
fn terms(plan: &Plan, arm: &str) -> Result<BTreeMap<String, Value>> {
    let settings = &plan.settings;
    let mut terms = BTreeMap::new();
    flatten("fault_location".into(), json!(settings.fault_location), &mut terms);
    flatten("prompt".into(), serde_json::to_value(settings.prompt.spelled_out())?, &mut terms);
    flatten("model".into(), serde_json::to_value(settings.model_of(arm))?, &mut terms);
    let own = ArmSettings {
        model: None,
        agent_env: None,
        agent_paths: None,
        ..settings.arm.get(arm).cloned().unwrap_or_default()
    };
    flatten(format!("arm.{arm}"), serde_json::to_value(own)?, &mut terms);

    for name in FREE {
        terms.remove(&format!("model.{name}"));
    }
    // A template counts by its text, wherever the file is.
    terms.remove("prompt.template");
    terms.remove(&format!("arm.{arm}.template"));
    // The allowance counts by its size, whether that is set, a default, or follows from `context_window`.
    terms.remove("model.default_output_tokens");
    terms.extend(settings.model_of(arm).map(|model| ("model.max_output_tokens".into(), json!(model.output_limit()))));
    Ok(terms)
}

fn flatten(name: String, value: Value, terms: &mut BTreeMap<String, Value>) {
    match value {
        Value::Null => {}
        Value::Object(table) => {
            table.into_iter().for_each(|(key, value)| flatten(format!("{name}.{key}"), value, terms))
        }
        other => drop(terms.insert(name, other)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "arms = ['vanilla']\nmodel.provider = 'openai'\nmodel.name = 'a'\n";

    fn plan(text: &str, template: &str) -> Plan {
        Plan {
            format: 1,
            settings: crate::config::parse(text).unwrap(),
            templates: [("vanilla".to_owned(), template.to_owned())].into(),
            bugs: Vec::new(),
        }
    }

    fn resume(text: &str, template: &str) -> Result<()> {
        check_resume(&plan(OLD, "t"), &plan(text, template), &["vanilla".to_owned()])
    }

    #[test]
    fn a_byte_order_mark_on_record_is_no_change() {
        check_resume(&plan(OLD, "\u{feff}t"), &plan(OLD, "t"), &["vanilla".to_owned()]).unwrap();
    }

    #[test]
    fn more_work_and_a_moved_server_just_work() {
        let more = "samples = 9\nmax_rounds = 9\nlimits.calls = 9\nmodel.base_url = 'http://localhost'\n\
                    model.api_key_env = 'K'\nmodel.concurrency = 9\nmodels.small.name = 's'\n\
                    arm.new.model = { provider = 'ollama', name = 'b' }";
        resume(&format!("{}{more}", OLD.replace("'vanilla'", "'vanilla', 'new'")), "t").unwrap();
    }

    #[test]
    fn a_change_is_named() {
        for (text, template, expected) in [
            (OLD.replace("'a'", "'b'"), "t", r#"model.name was "a", and is now "b"; arms: vanilla"#),
            (format!("{OLD}model.temperature = 0.5"), "t", "model.temperature was not set, and is now 0.5"),
            (format!("{OLD}fault_location = 'line'"), "t", "fault_location was"),
            (format!("{OLD}prompt.context_tokens = 1"), "t", "prompt.context_tokens was"),
            (format!("{OLD}arm.vanilla.feedback = false"), "t", "arm.vanilla.feedback was"),
            (format!("{OLD}model.max_output_tokens = 9"), "t", "model.max_output_tokens was 32000, and is now 9"),
            (OLD.to_owned(), "u", "template's text"),
        ] {
            let error = resume(&text, template).unwrap_err().to_string();
            assert!(error.contains(expected) && error.contains("undo the change"), "{error}");
        }
    }
}
