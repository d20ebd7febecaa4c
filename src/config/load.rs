//! Reads `experiment.toml`. An error gives its line, but never quotes it: it may hold a key.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use toml::de::DeTable;

use super::check::{self, Problem};
use super::error::UsageError;
use super::explain::explain;
use super::plan::Plan;
use super::settings::Settings;
use super::{allowance, edition, inherit, text_file};

pub const SETTINGS_FILE: &str = "experiment.toml";
pub const PLAN_FILE: &str = "settings.json";

/// The checked settings of the experiment in `dir`.
pub fn load(dir: &Path) -> Result<Settings> {
    let advice = "Make an experiment with `patchdeck init DIR --bugs Lang-1`";
    let mut settings = parse(&text_file::read(&dir.join(SETTINGS_FILE), advice)?)?;
    let recorded = recorded_settings(dir);
    if let Some(recorded) = &recorded {
        allowance::keep_recorded_defaults(&mut settings, recorded);
    }
    edition::settle(&mut settings, recorded.as_ref(), dir);
    Ok(settings)
}

/// A damaged plan is reported by whatever needs the rest of it.
fn recorded_settings(dir: &Path) -> Option<Settings> {
    let plan: Plan = serde_json::from_slice(&std::fs::read(dir.join(PLAN_FILE)).ok()?).ok()?;
    Some(plan.settings)
}

/// The checked settings of a new experiment, from the file's text.
pub fn parse(text: &str) -> Result<Settings> {
    let unreadable = |error: toml::de::Error| {
        let offset = error.span().map(|span| span.start);
        UsageError(located(text, offset, &explain(&error, text)))
    };
    let mut file = DeTable::parse(text).map_err(unreadable)?;
    inherit::from_main_model(file.get_mut());
    let mut settings = Settings::deserialize(toml::Deserializer::from(file.clone())).map_err(unreadable)?;
    allowance::set_defaults(&mut settings);

    // First as written, so that a mistake is not reported again for each arm that is made of it.
    refuse(check::problems(&settings), file.get_ref(), text)?;
    settings.expand_arms();
    refuse(check::problems(&settings), file.get_ref(), text)?;
    Ok(settings)
}

fn refuse(problems: Vec<Problem>, file: &DeTable, text: &str) -> Result<(), UsageError> {
    let mut lines = Vec::new();
    for problem in problems {
        let line = located(text, offset_of(file, &problem.path), &problem.message);
        // Several models may have inherited one mistake.
        if !lines.contains(&line) {
            lines.push(line);
        }
    }
    if lines.is_empty() { Ok(()) } else { Err(UsageError(lines.join("\n"))) }
}

fn located(text: &str, offset: Option<usize>, message: &str) -> String {
    let Some(offset) = offset else { return format!("{SETTINGS_FILE}: {message}") };
    let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
    format!("{SETTINGS_FILE}, line {line}: {message}")
}

/// Where a setting stands, or else the nearest table around it.
fn offset_of(table: &DeTable, path: &[String]) -> Option<usize> {
    let (name, rest) = path.split_first()?;
    let (key, value) = table.iter().find(|(key, _)| key.get_ref() == name)?;
    value.get_ref().as_table().and_then(|inner| offset_of(inner, rest)).or(Some(key.span().start))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODEL: &str = "[model]\nprovider = 'openai'\nname = 'm'\n";

    const LOCAL: &str = "[subject]\nkind = 'local'\nbugs.a.triggers = ['A::b']\n";

    fn error(text: &str) -> String {
        parse(&text.replace("MODEL", MODEL).replace("LOCAL", LOCAL)).unwrap_err().downcast::<UsageError>().unwrap().0
    }

    #[test]
    fn an_empty_file_is_the_defaults() {
        assert_eq!(parse("").unwrap(), Settings::default());
    }

    #[test]
    fn a_wrong_setting_gets_its_line_and_a_fix() {
        for (text, expected) in [
            ("\nmax_round = 3", "line 2: unknown setting `max_round`; did you mean `max_rounds`?"),
            ("[model]\nprovider = 'opnai'", "line 2: unknown value `opnai`; did you mean `openai`?"),
            ("MODELsamples = 3", "line 4: `samples` does not belong here, but at the top"),
            ("temperature = 1", "but in [model]"),
            ("samples = -1", "line 1: `samples`: expected a whole number"),
            ("\nfault_location = “line”", "line 2: this line has a curly"),
            ("```toml\nsamples = 2\n```", "line 1: this line is a Markdown fence"),
            ("samples = 0", "line 1: `samples` must be"),
            ("arms = 'vanilla'", "expected a list"),
            ("arms = ['ochai']", "did you mean `ochiai`?"),
            ("arms = ['manual']", "is reserved"),
            ("arms = ['vanilla', 'vanilla']", "twice"),
            ("arms = []", "at least one"),
            ("\n[arm.'../x']", "line 2: `../x` cannot name an arm"),
            ("[arm.Vanilla]", "only in letter case"),
            ("MODELtemperature = nan", "line 4: `temperature` must be"),
            ("MODELbase_url = 'localhost:8000'", "line 4: `base_url` must start with http"),
            ("MODEL[limits]\ndollars = 5", "line 5: a limit in dollars needs"),
            ("MODELinput_price = 1", "go together"),
            ("MODELextra.stream = false", "line 4: `extra` must not set `stream`"),
            ("MODELcontext_window = 1000\nmax_output_tokens = 1000", "no room"),
            ("MODELconcurrency = 0", "line 4: `concurrency` must be from 1"),
            ("MODELcached_input_price = 1", "line 4: `cached_input_price` needs `input_price`"),
            ("MODELheaders.'a b' = 'c'", "line 4: a header's name"),
            ("MODELheaders.a = '${B'", "line 4: the header `a` must name an environment variable"),
            ("MODEL[models.x]\ntemperature = 3", "line 5: `temperature` must be"),
            ("MODEL[models.'a+b']", "line 4: a model's name must not hold"),
            ("MODEL[models]\nname = 'm'", "line 5: `name`: expected a table"),
            ("[models.x]\nname = 'm'", "line 1: this table needs `provider`"),
            ("models.x = { provider = 'ollama', name = 'm' }\nlimits.dollars = 5", "line 2: a limit in dollars needs"),
            ("LOCALjvm_options = ['-da', 'Main']", "line 4: each of `jvm_options` must start with `-`"),
            ("LOCALresources = ['../other']", "line 4: `resources` must list folders inside"),
            ("LOCALtest_resources = ['/data']", "line 4: `test_resources` must list folders inside"),
            ("[model]\nprovider = 'anthropic'", "line 1: provider `anthropic` needs `name`"),
            ("[model]\nprovider = 'command'", "needs `command`"),
            ("[model]\nname = 'm'", "needs `provider`"),
            ("[validation]\nheap = 'lots'", "line 2: `heap`"),
            ("[validation]\nfull = 'warm'\nrunner = 'plain'", "line 2: `full = \"warm\"` needs"),
            ("[validation]\nmin_timeout = inf", "line 2: `min_timeout`"),
            ("[validation]\nsandbox = true\nwrap = ['box']", "line 3: `wrap` cannot go with"),
            ("[prompt]\nedition = 9", "line 2: `edition` must be from 1 to 2"),
            ("[arm.a]\ntools = ['reed']", "did you mean `read`?"),
            ("[arm.a]\ntools = []\nmax_steps = 0", "line 3: `max_steps` must be"),
            ("[arm.a]\nmax_steps = 5", "line 2: `max_steps` needs `tools`"),
            ("[arm.a]\ntools = []\nagent = ['x']", "either `tools` or `agent`"),
            ("model = { provider = 'command', command = ['x'] }\narms = ['a']\narm.a.tools = []", "cannot call tools"),
            ("[arm.a]\nagent = []", "line 2: `agent` must be a command"),
            ("[arm.a]\nagent_timeout = 5", "line 2: `agent_timeout` needs `agent`"),
            ("[arm.a]\nagent = ['x']\nagent_env = ['A B']", "line 3: each of `agent_env`"),
            ("[arm.a]\nagent = ['x']\nagent_network = 'model'", "needs the model's address"),
            ("[arm.a]\nagent = ['x']\nagent_network = 'none'\nagent_sandbox = false", "only the sandbox"),
            ("[subject]\nkind = 'local'", "needs at least one [subject.bugs.NAME]"),
            ("[subject]\nkind = 'local'\n[subject.bugs.a]\ntriggers = []", "line 4: `triggers`"),
            ("[subject.bugs.a]\ntriggers = ['A::b']", "kind = \"local\""),
        ] {
            assert!(error(text).contains(expected), "{text}: {}", error(text));
        }
    }

    #[test]
    fn a_pasted_key_is_refused_and_not_repeated() {
        let message = error("[arm.a]\nagent = ['x']\nagent_env = ['MY_KEY=hush']");
        assert!(message.contains("line 3") && !message.contains("hush"), "{message}");
        for line in [
            "api_key = 'sk-hush'",
            "api_key_env = 'sk-hush'",
            "api_key_env = sk-hush",
            "headers = { api-key = 'hush' }",
            "headers = { Authorization = 'Bearer hush' }",
            "headers = { api-key = '${sk-hush}' }",
            "headers = { 'api-key: hush' = '' }",
            "headers = 'api-key: hush'",
            "base_url = 'https://me:hush@example.org/v1'",
            "base_url = 'https://example.org/v1?api_key=hush'",
        ] {
            let message = error(&format!("MODEL{line}"));
            assert!(message.contains("line 4") && !message.contains("hush"), "{message}");
        }
    }
}
