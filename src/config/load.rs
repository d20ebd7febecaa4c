//! Reads `experiment.toml`. An error gives its line, but never quotes it: it may hold a key.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use toml::de::DeTable;

use super::{SETTINGS_FILE, Settings, UsageError, check, inherit, text_file};
use crate::text::{clip, closest};

/// The checked settings of the experiment in `dir`.
pub fn load(dir: &Path) -> Result<Settings> {
    parse(&text_file::read(&dir.join(SETTINGS_FILE), "Make an experiment with `patchdeck init DIR --bugs Lang-1`")?)
}

/// As [`load`], from the file's text.
pub fn parse(text: &str) -> Result<Settings> {
    let located = |offset: Option<usize>, message: &str| match offset {
        Some(offset) => {
            let line = text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1;
            format!("{SETTINGS_FILE}, line {line}: {message}")
        }
        None => format!("{SETTINGS_FILE}: {message}"),
    };
    let wrong =
        |error: toml::de::Error| UsageError(located(error.span().map(|span| span.start), &explain(&error, text)));
    let mut table = DeTable::parse(text).map_err(wrong)?;
    inherit::from_main_model(table.get_mut());
    let mut settings = Settings::deserialize(toml::Deserializer::from(table.clone())).map_err(wrong)?;
    let mut problems = check::problems(&settings);
    if problems.is_empty() {
        settings.expand_arms();
        problems = check::problems(&settings);
    }
    if problems.is_empty() {
        return Ok(settings);
    }
    let lines: Vec<String> =
        problems.iter().map(|problem| located(offset_of(table.get_ref(), &problem.path), &problem.message)).collect();
    Err(UsageError(lines.join("\n")).into())
}

/// Where a setting stands, or else the nearest table around it.
fn offset_of(table: &DeTable, path: &[String]) -> Option<usize> {
    let (name, rest) = path.split_first()?;
    let (key, value) = table.iter().find(|(key, _)| key.get_ref() == name)?;
    value.get_ref().as_table().and_then(|inner| offset_of(inner, rest)).or(Some(key.span().start))
}

/// Turns the parser's words into the user's.
fn explain(error: &toml::de::Error, text: &str) -> String {
    let message = error.message().trim();
    let mut quoted = message.split('`').skip(1).step_by(2);
    let word = clip(quoted.next().unwrap_or_default(), 60);
    let known: Vec<&str> = quoted.collect();
    let hint = match closest(&word, known.iter().copied()) {
        Some(guess) => format!("; did you mean `{guess}`?"),
        None => format!("; choose from {}", known.join(", ")),
    };
    if message.starts_with("unknown variant") {
        return format!("unknown value `{word}`{hint}");
    }
    if message.starts_with("unknown field") {
        return match (&*word, home_of(&word)) {
            ("api_key" | "key" | "token", _) => {
                "a key never goes in a file. Put it in an environment variable, and name that in `api_key_env`".into()
            }
            ("max_tokens", _) => "unknown setting `max_tokens`; did you mean `max_output_tokens`, in [model]?".into(),
            (_, Some(home)) => format!("`{word}` does not belong here, but {home}"),
            (_, None) => format!("unknown setting `{word}`{hint}"),
        };
    }
    if message.starts_with("missing field") {
        return format!("this table needs `{word}`");
    }
    let line_begin = error.span().and_then(|span| text.get(..span.start)?.rfind('\n')).map_or(0, |at| at + 1);
    let line = text.get(line_begin..).and_then(|rest| rest.lines().next()).unwrap_or_default();
    let setting = line.split_once('=').map(|(name, _)| format!("`{}`: ", clip(name.trim(), 60)));
    let is_syntax = !message.starts_with("invalid type");
    if is_syntax && line.contains(['\u{a0}', '\u{200b}', '“', '”', '‘', '’']) {
        return "this line has a curly quotation mark or an unusual space, as pasted text does. Type it again".into();
    }
    let plain = [
        ("expected u32", "expected a whole number, 0 or more, without quotes"),
        ("expected u64", "expected a whole number, 0 or more, without quotes"),
        ("expected usize", "expected a whole number, 0 or more, without quotes"),
        ("expected f64", "expected a number, without quotes"),
        ("expected a boolean", "expected true or false"),
        ("expected a sequence", "expected a list, such as [\"a\", \"b\"]"),
        ("expected struct", "expected a table"),
        ("expected a map", "expected a table"),
    ];
    let message = plain.iter().find(|(theirs, _)| message.contains(theirs)).map_or(message, |(_, ours)| ours);
    format!("{}{}", setting.unwrap_or_default(), clip(message, 300))
}

/// Where a setting of this name belongs.
fn home_of(name: &str) -> Option<String> {
    let top = serde_json::to_value(toml::from_str::<Settings>("model.provider = 'openai'").ok()?).ok()?;
    if let Some(value) = top.get(name) {
        return Some(match value {
            Value::Object(_) if name == "model" => "is a table: write [model], and under it `name = \"…\"`".to_owned(),
            Value::Object(_) => format!("is a table of its own: [{name}]"),
            _ => "at the top of the file, above the first [table]".to_owned(),
        });
    }
    let homes: BTreeSet<String> = (top.as_object()?.iter())
        .filter(|(_, table)| table.get(name).is_some())
        .map(|(table, _)| format!("[{table}]"))
        .collect();
    (!homes.is_empty()).then(|| format!("in {}", Vec::from_iter(homes).join(" or ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODEL: &str = "[model]\nprovider = 'openai'\nname = 'm'\n";

    fn error(text: &str) -> String {
        parse(&text.replace("MODEL", MODEL)).unwrap_err().downcast::<UsageError>().unwrap().0
    }

    #[test]
    fn an_empty_file_is_the_defaults() {
        assert_eq!(parse("").unwrap(), Settings::default());
    }

    #[test]
    fn a_wrong_setting_gets_its_line_and_a_mend() {
        for (text, expected) in [
            ("\nmax_round = 3", "line 2: unknown setting `max_round`; did you mean `max_rounds`?"),
            ("[model]\nprovider = 'opnai'", "line 2: unknown value `opnai`; did you mean `openai`?"),
            ("MODELsamples = 3", "line 4: `samples` does not belong here, but at the top"),
            ("temperature = 1", "but in [model]"),
            ("samples = -1", "line 1: `samples`: expected a whole number"),
            ("\nfault_location = “line”", "line 2: this line has a curly"),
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
            ("[model]\nprovider = 'anthropic'", "line 1: provider `anthropic` needs `name`"),
            ("[model]\nprovider = 'command'", "needs `command`"),
            ("[model]\nname = 'm'", "needs `provider`"),
            ("[validation]\nheap = 'lots'", "line 2: `heap`"),
            ("[validation]\nmin_timeout = inf", "line 2: `min_timeout`"),
            ("[subject]\nkind = 'local'", "needs at least one [subject.bugs.NAME]"),
            ("[subject]\nkind = 'local'\n[subject.bugs.a]\ntriggers = []", "line 4: `triggers`"),
            ("[subject.bugs.a]\ntriggers = ['A::b']", "kind = \"local\""),
        ] {
            assert!(error(text).contains(expected), "{text}: {}", error(text));
        }
    }

    #[test]
    fn a_pasted_key_is_refused_and_not_repeated() {
        for line in [
            "api_key = 'sk-hush'",
            "api_key_env = 'sk-hush'",
            "api_key_env = sk-hush",
            "base_url = 'https://me:hush@example.org/v1'",
            "base_url = 'https://example.org/v1?api_key=hush'",
        ] {
            let message = error(&format!("MODEL{line}"));
            assert!(message.contains("line 4") && !message.contains("hush"), "{message}");
        }
    }
}
