//! Reading, checking and rendering templates, and which guidance an arm gets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::config::{self, Settings, SolverKind, UsageError};
use crate::guidance::Guidance;
use crate::text;

const BUG: &str = include_str!("templates/bug.jinja");
const START: &str = include_str!("templates/start.jinja");

/// Each part of guidance is a variable too.
const COMMON_VARIABLES: [&str; 8] = [
    "project",
    "bug_id",
    "triggering_tests",
    "failure_summary",
    "fault_location",
    "code_context",
    "arm_specific_guidance",
    "patch_format",
];

/// The text of each arm's template, by arm. Relative paths start at `dir`.
pub fn templates(settings: &Settings, dir: &Path) -> Result<BTreeMap<String, String>> {
    let mut templates = BTreeMap::new();
    for arm in &settings.arms {
        let own = settings.arm.get(arm).and_then(|own| own.template.as_ref());
        let source = match own.or(settings.prompt.template.as_ref()) {
            None => built_in(settings.solver_of(arm)),
            Some(path) => read(&dir.join(path))
                .and_then(|source| check(&source, settings, arm).map(|()| source))
                .map_err(|error| UsageError(format!("the template {} of arm {arm}: {error:#}", path.display())))?,
        };
        templates.insert(arm.clone(), source);
    }
    Ok(templates)
}

fn built_in(solver: SolverKind) -> String {
    match solver {
        SolverKind::Chat => [BUG, include_str!("templates/chat.jinja")].concat(),
        SolverKind::Tools => [BUG, START, include_str!("templates/tools.jinja")].concat(),
        SolverKind::External => [BUG, START, include_str!("templates/external.jinja")].concat(),
    }
}

fn read(path: &Path) -> Result<String> {
    config::decode_text(&std::fs::read(path)?).context("it is not text, or was cut short. Save it again as UTF-8")
}

/// The parts of an arm's guidance, in the order in which they are shown.
pub fn guidance(settings: &Settings, arm: &str, template: &str) -> Vec<Guidance> {
    let own = settings.arm.get(arm);
    let listed = own.and_then(|own| own.guidance.clone());
    let named = || own?.template.is_some().then(|| parts_named_in(template));
    let mut parts = listed.or_else(|| config::built_in_guidance(arm)).or_else(named).unwrap_or_default();

    let mut seen = BTreeSet::new();
    parts.retain(|part| seen.insert(*part));
    parts
}

fn parts_named_in(template: &str) -> Vec<Guidance> {
    let named = variables_in(template).unwrap_or_default();
    Guidance::ALL.iter().copied().filter(|part| named.contains(part.as_str())).collect()
}

/// A variable that `values` lacks is empty.
pub(super) fn render(template: &str, values: &BTreeMap<&str, String>) -> Result<String> {
    let value = |name| (name, Value::from(values.get(name).map_or("", String::as_str)));
    Ok(environment()?.render_str(template, BTreeMap::from_iter(all_variables().map(value)))?)
}

fn check(template: &str, settings: &Settings, arm: &str) -> Result<()> {
    let named = variables_in(template)?;
    if let Some(unknown) = named.iter().find(|name| all_variables().all(|known| known != name.as_str())) {
        bail!("there is no variable `{unknown}`; {}", suggestion(unknown));
    }

    let single_braces = template.replace("{{", "");
    if let Some(name) = all_variables().find(|name| single_braces.contains(&format!("{{{name}}}"))) {
        bail!("`{{{name}}}` would be sent as it stands; write `{{{{ {name} }}}}`");
    }

    // No template shapes the later rounds.
    let is_shown = |part: &Guidance| named.contains("arm_specific_guidance") || named.contains(part.as_str());
    let parts = guidance(settings, arm, template);
    if let Some(part) = parts.iter().find(|part| part.is_in_first_round() && !is_shown(part)) {
        bail!("it would leave out the arm's `{part}` guidance; add `{{{{ arm_specific_guidance }}}}` to it");
    }

    let samples = all_variables().map(|name| (name, name.to_owned())).collect();
    render(template, &samples).map(drop)
}

fn suggestion(unknown: &str) -> String {
    match text::closest(unknown, all_variables()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the variables are {}", Vec::from_iter(all_variables()).join(", ")),
    }
}

fn all_variables() -> impl Iterator<Item = &'static str> {
    COMMON_VARIABLES.into_iter().chain(Guidance::ALL.iter().map(|part| part.as_str()))
}

fn variables_in(template: &str) -> Result<BTreeSet<String>> {
    let environment = environment()?;
    let mut named = environment.template_from_str(template)?.undeclared_variables(false);
    named.retain(|name| environment.globals().all(|(global, _)| global != name));
    Ok(named.into_iter().collect())
}

fn environment() -> Result<Environment<'static>> {
    let mut environment = Environment::new();
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).keep_trailing_newline(true).build()?);
    Ok(environment)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn load(settings: &str, template: impl AsRef<[u8]>) -> Result<BTreeMap<String, String>> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("t.jinja"), template).unwrap();
        templates(&toml::from_str(settings).unwrap(), dir.path())
    }

    #[test]
    fn the_default_template_passes_the_checks_of_a_users() {
        for solver in [SolverKind::Chat, SolverKind::Tools, SolverKind::External] {
            assert_eq!(load("prompt.template = 't.jinja'", built_in(solver)).unwrap().len(), 3);
        }
    }

    #[test]
    fn a_template_is_read_as_editors_save_it() {
        let text = "Répare {{ code_context }}";
        let marked = format!("\u{feff}{text}");
        let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [marked.as_bytes(), &utf16] {
            assert_eq!(load("arms = ['vanilla']\nprompt.template = 't.jinja'", bytes).unwrap()["vanilla"], text);
        }
    }

    #[test]
    fn a_faulty_template_is_a_usage_error_that_names_the_fix() {
        for (template, said) in [
            ("{{ code_contxt }}", "did you mean `code_context`"),
            ("{code_context}", "write `{{ code_context }}`"),
            ("{% if %}", "syntax error"),
            ("{{ code_context | shout }}", "shout"),
            ("{{ code_context }}", "leave out the arm's `ochiai` guidance"),
        ] {
            let error = load("prompt.template = 't.jinja'", template).unwrap_err();
            assert!(error.is::<UsageError>() && error.to_string().contains(said), "{template}: {error}");
        }
        assert!(load("prompt.template = 'absent.jinja'", "").unwrap_err().to_string().contains("absent.jinja"));
    }

    #[test]
    fn an_own_arm_gets_the_parts_that_it_lists_or_that_its_template_names() {
        let settings: Settings = toml::from_str(
            "arm.named.template = 't'\narm.listed.guidance = ['advice', 'advice']\narm.wide.context_tokens = 9\n\
             arm.diagnostic_advice.guidance = ['progress']",
        )
        .unwrap();
        let parts = |arm| guidance(&settings, arm, "{{ ochiai }}");
        assert_eq!(parts("named"), [Guidance::Ochiai]);
        assert_eq!(parts("listed"), [Guidance::Advice]);
        assert_eq!(parts("diagnostic_advice"), [Guidance::Progress]);
        assert_eq!(parts("wide"), []);
        assert_eq!(parts("vanilla"), []);
    }
}
