//! What settings must satisfy beyond their types.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::path::{Component, Path};

use super::{BUILT_IN_ARMS, ModelSettings, Provider, Settings, SubjectKind};
use crate::record::{MANUAL_ARM, is_safe_name};
use crate::text::{clip, closest};

const SECONDS: RangeInclusive<f64> = 0.01..=604_800.0;
const TOKENS: RangeInclusive<u64> = 1..=100_000_000;

/// Fields of a request that patchdeck writes, so that receipts can vouch for them.
const OWN_FIELDS: [&str; 12] = [
    "model",
    "messages",
    "input",
    "stream",
    "n",
    "temperature",
    "seed",
    "max_tokens",
    "max_completion_tokens",
    "max_output_tokens",
    "truncate",
    "truncation",
];

pub struct Problem {
    /// The keys that lead to the setting.
    pub path: Vec<String>,
    pub message: String,
}

pub fn problems(settings: &Settings) -> Vec<Problem> {
    let mut check = Check::default();
    check.range("max_rounds", Some(settings.max_rounds), 1..=1000);
    check.range("samples", Some(settings.samples), 1..=10_000);
    check.arms(settings);
    if let Some(model) = &settings.model {
        check.table(&["model"]).model(model);
    }
    check.table(&["models"]).names("a model", &[], settings.models.keys());
    for (name, model) in &settings.models {
        check.table(&["models"]).require(!name.contains('+'), name, "a model's name must not hold a `+`");
        check.table(&["models", name]).model(model);
    }
    for (name, arm) in &settings.arm {
        check.table(&["arm", name]).range("context_tokens", arm.context_tokens, 0..=10_000_000);
        if let Some(model) = &arm.model {
            check.table(&["arm", name, "model"]).model(model);
        }
    }
    check.table(&["prompt"]).range("context_tokens", Some(settings.prompt.context_tokens), 0..=10_000_000);
    check.range("guidance_tokens", Some(settings.prompt.guidance_tokens), 0..=10_000_000);
    check.table(&["validation"]).validation(settings);
    check.table(&["limits"]).limits(settings);
    check.table(&["subject"]).subject(settings);
    check.found
}

#[derive(Default)]
struct Check {
    table: Vec<String>,
    found: Vec<Problem>,
}

impl Check {
    /// Moves on to another table.
    fn table(&mut self, path: &[&str]) -> &mut Self {
        self.table = path.iter().map(|&key| key.to_owned()).collect();
        self
    }

    fn require(&mut self, holds: bool, key: &str, message: impl Display) {
        if !holds {
            let path = self.table.iter().cloned().chain([key.to_owned()]).collect();
            self.found.push(Problem { path, message: message.to_string() });
        }
    }

    fn range<T: PartialOrd + Display>(&mut self, key: &str, value: Option<T>, range: RangeInclusive<T>) {
        let holds = value.is_none_or(|value| range.contains(&value));
        self.require(holds, key, format_args!("`{key}` must be from {} to {}", range.start(), range.end()));
    }

    /// Names become file names, on file systems that may ignore letter case.
    fn names<'a>(&mut self, what: &str, taken: &[&'a str], names: impl Iterator<Item = &'a String>) {
        let mut seen: BTreeMap<String, &str> = taken.iter().map(|&name| (name.to_lowercase(), name)).collect();
        for name in names {
            let rule = "use up to 64 letters, digits and _ - . +, starting with a letter or digit";
            self.require(is_safe_name(name), name, format_args!("`{}` cannot name {what}: {rule}", clip(name, 70)));
            let other = *seen.entry(name.to_lowercase()).or_insert(name);
            self.require(other == name, name, format_args!("`{name}` differs from `{other}` only in letter case"));
        }
    }

    fn arms(&mut self, settings: &Settings) {
        let reserved = format!("the arm `{MANUAL_ARM}` is reserved for hand-written patches; choose another name");
        let known: Vec<&str> = BUILT_IN_ARMS.into_iter().chain(settings.arm.keys().map(String::as_str)).collect();
        self.require(!settings.arms.is_empty(), "arms", "`arms` needs at least one arm, such as \"vanilla\"");
        for (at, arm) in settings.arms.iter().enumerate() {
            self.require(!settings.arms[..at].contains(arm), "arms", format_args!("`arms` has `{arm}` twice"));
            if arm == MANUAL_ARM {
                self.require(false, "arms", &reserved);
            } else if !settings.defines(settings.base_arm(arm)) {
                let hint = closest(arm, known.iter().copied()).map_or_else(
                    || format!("choose from {}, or define it in [arm.NAME]", known.join(", ")),
                    |guess| format!("did you mean `{guess}`? An arm of your own is defined in [arm.NAME]"),
                );
                self.require(false, "arms", format_args!("unknown arm `{}`; {hint}", clip(arm, 70)));
            }
        }
        self.table(&["arm"]).names("an arm", &BUILT_IN_ARMS, settings.arm.keys());
        for name in settings.arm.keys() {
            self.require(!name.eq_ignore_ascii_case(MANUAL_ARM), name, &reserved);
        }
    }

    fn model(&mut self, model: &ModelSettings) {
        let provider = model.provider;
        let (key, given) = match provider {
            Provider::Command => {
                ("command", model.command.iter().flatten().next().is_some_and(|name| !name.is_empty()))
            }
            Provider::Replay => ("replies", model.replies.is_some()),
            _ => ("name", model.name.as_ref().is_some_and(|name| !name.trim().is_empty())),
        };
        self.require(given, key, format_args!("provider `{provider}` needs `{key}`"));
        self.range("temperature", model.temperature, 0.0..=if provider == Provider::Anthropic { 1.0 } else { 2.0 });
        self.range("max_output_tokens", model.max_output_tokens, TOKENS);
        self.range("context_window", model.context_window, 256..=*TOKENS.end());
        self.range("input_price", model.input_price, 0.0..=1e6);
        self.range("output_price", model.output_price, 0.0..=1e6);
        self.range("timeout", model.timeout, SECONDS);
        self.range("idle_timeout", model.idle_timeout, SECONDS);
        self.range("retries", model.retries, 0..=1000);
        self.range("concurrency", model.concurrency, 1..=1024);
        let priced = if model.input_price.is_some() { "input_price" } else { "output_price" };
        let paired = model.input_price.is_some() == model.output_price.is_some();
        self.require(paired, priced, "`input_price` and `output_price` go together; set both");
        let has_room = model.context_window.is_none_or(|window| model.output_limit() < window);
        self.require(
            has_room,
            "max_output_tokens",
            "`max_output_tokens` leaves no room in `context_window` for a prompt",
        );
        if let Some(name) = &model.api_key_env {
            let is_name = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
            let is_key = name.len() > 30 && name.contains(char::is_lowercase) && name.contains(char::is_numeric);
            let message =
                "`api_key_env` takes the name of an environment variable, such as OPENAI_API_KEY, never the key";
            self.require(is_name && !is_key, "api_key_env", message);
        }
        if let Some(url) = &model.base_url {
            self.base_url(url);
        }
        for field in OWN_FIELDS.into_iter().filter(|field| model.extra.contains_key(*field)) {
            self.require(false, "extra", format_args!("`extra` must not set `{field}`, which patchdeck sends itself"));
        }
    }

    fn base_url(&mut self, url: &str) {
        let rest = url.strip_prefix("http://").or_else(|| url.strip_prefix("https://"));
        let host = rest.and_then(|rest| rest.split(['/', '?']).next()).unwrap_or_default();
        self.require(!host.is_empty(), "base_url", "`base_url` must start with http:// or https://, and name a host");
        let mut parameters = url.split(['?', '&']).skip(1).filter_map(|pair| pair.split('=').next());
        let secret = |name: &str| {
            ["key", "token", "secret", "password", "sig"].iter().any(|word| name.to_lowercase().contains(word))
        };
        let message = "`base_url` must hold no password or key, since the folder gets shared. \
                       Put the key in an environment variable, and name that in `api_key_env`";
        self.require(!host.contains('@') && !parameters.any(secret), "base_url", message);
    }

    fn validation(&mut self, settings: &Settings) {
        let validation = &settings.validation;
        self.range("timeout_factor", Some(validation.timeout_factor), 1.0..=1000.0);
        self.range("min_timeout", Some(validation.min_timeout), SECONDS);
        self.range("setup_timeout", Some(validation.setup_timeout), SECONDS);
        let size = validation.heap.strip_suffix(['m', 'M', 'g', 'G']).filter(|size| !size.starts_with('+'));
        let is_size = size.and_then(|size| size.parse::<u32>().ok()).is_some_and(|size| size > 0);
        self.require(is_size, "heap", "`heap` must be a size such as \"512m\" or \"2g\"");
    }

    fn limits(&mut self, settings: &Settings) {
        let limits = &settings.limits;
        let mut paid = settings.arms.iter().filter_map(|arm| settings.model_of(arm));
        let priced = paid.all(|model| model.provider == Provider::Replay || model.input_price.is_some());
        for (key, dollars) in [("dollars", limits.dollars), ("trial_dollars", limits.trial_dollars)] {
            self.range(key, dollars, 0.0..=1e9);
            let message = "a limit in dollars needs `input_price` and `output_price` for every model";
            self.require(dollars.is_none() || priced, key, message);
        }
    }

    fn subject(&mut self, settings: &Settings) {
        let subject = &settings.subject;
        if subject.kind == SubjectKind::Defects4j {
            let message = "this describes a local project; add kind = \"local\" to [subject]";
            self.require(subject.bugs.is_empty(), "bugs", message);
            self.require(subject.root.is_none(), "root", message);
            return;
        }
        self.require(!subject.bugs.is_empty(), "kind", "a local subject needs at least one [subject.bugs.NAME]");
        for (key, folders) in [("sources", &subject.sources), ("tests", &subject.tests)] {
            let inside = |folder| {
                Path::new(folder).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
            };
            let holds = !folders.is_empty() && folders.iter().all(inside);
            self.require(holds, key, format_args!("`{key}` must list folders inside the project, relative to `root`"));
        }
        self.table(&["subject", "bugs"]).names("a bug", &[], subject.bugs.keys());
        for (name, bug) in &subject.bugs {
            let is_test = |class: &str| !class.is_empty() && !class.contains([' ', '#', '/', ':']);
            let holds = !bug.triggers.is_empty() && bug.triggers.iter().all(|test| is_test(test.class()));
            let message = "`triggers` must list the tests that the bug fails, each as \"pkg.Class::method\"";
            self.table(&["subject", "bugs", name]).require(holds, "triggers", message);
        }
    }
}
