//! Reading, checking and rendering templates, and which guidance an arm gets.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, bail};
use minijinja::syntax::SyntaxConfig;
use minijinja::{Environment, UndefinedBehavior, Value};

use crate::config::{Guidance, Settings, UsageError};
use crate::text;

const DEFAULT: &str = include_str!("default.jinja");

const VARIABLES: [&str; 12] = [
    "project",
    "bug_id",
    "triggering_tests",
    "failure_summary",
    "fault_location",
    "code_context",
    "arm_specific_guidance",
    "patch_format",
    "ochiai",
    "advice",
    "progress",
    "runtime_values",
];

/// The text of each arm's template, by arm. Relative paths start at `dir`.
pub fn templates(settings: &Settings, dir: &Path) -> Result<BTreeMap<String, String>> {
    let mut templates = BTreeMap::new();
    for arm in &settings.arms {
        let own = settings.arm.get(arm).and_then(|own| own.template.as_ref());
        let source = match own.or(settings.prompt.template.as_ref()) {
            None => DEFAULT.to_owned(),
            Some(path) => std::fs::read_to_string(dir.join(path))
                .map_err(anyhow::Error::from)
                .and_then(|source| check(&source, settings, arm).map(|()| source))
                .map_err(|error| UsageError(format!("the template {} of arm {arm}: {error:#}", path.display())))?,
        };
        templates.insert(arm.clone(), source);
    }
    Ok(templates)
}

/// The parts of an arm's guidance, in the order in which they are shown.
pub fn guidance(settings: &Settings, arm: &str, template: &str) -> Vec<Guidance> {
    let own = settings.arm.get(arm);
    let mut parts = match (own.and_then(|own| own.guidance.clone()), arm) {
        (Some(parts), _) => parts,
        (None, "vanilla") => Vec::new(),
        (None, "ochiai") => vec![Guidance::Ochiai],
        (None, "diagnostic_advice") => vec![Guidance::Advice, Guidance::Progress, Guidance::RuntimeValues],
        (None, _) if own.is_some_and(|own| own.template.is_some()) => {
            let named = variables(template).unwrap_or_default();
            let all = [Guidance::Ochiai, Guidance::Advice, Guidance::Progress, Guidance::RuntimeValues];
            all.into_iter().filter(|part| named.contains(part.as_str())).collect()
        }
        (None, _) => Vec::new(),
    };
    let mut seen = BTreeSet::new();
    parts.retain(|part| seen.insert(part.as_str()));
    parts
}

/// A variable that `values` lacks is empty.
pub(super) fn render(template: &str, values: &BTreeMap<&str, String>) -> Result<String> {
    let value = |name| (name, Value::from(values.get(name).map_or("", String::as_str)));
    Ok(environment()?.render_str(template, BTreeMap::from(VARIABLES.map(value)))?)
}

fn check(template: &str, settings: &Settings, arm: &str) -> Result<()> {
    let named = variables(template)?;
    if let Some(unknown) = named.iter().find(|name| !VARIABLES.contains(&name.as_str())) {
        match text::closest(unknown, VARIABLES) {
            Some(meant) => bail!("there is no variable `{unknown}`; did you mean `{meant}`?"),
            None => bail!("there is no variable `{unknown}`; the variables are {}", VARIABLES.join(", ")),
        }
    }
    if let Some(name) = VARIABLES.iter().find(|name| template.replace("{{", "").contains(&format!("{{{name}}}"))) {
        bail!("`{{{name}}}` would be sent as it stands; write `{{{{ {name} }}}}`");
    }
    let shown = |part: &Guidance| named.contains("arm_specific_guidance") || named.contains(part.as_str());
    // Progress belongs to later rounds, which no template shapes.
    if let Some(part) =
        guidance(settings, arm, template).iter().find(|part| **part != Guidance::Progress && !shown(part))
    {
        bail!("it would leave out the arm's `{part}` guidance; add `{{{{ arm_specific_guidance }}}}` to it");
    }
    render(template, &VARIABLES.map(|name| (name, name.to_owned())).into()).map(drop)
}

fn variables(template: &str) -> Result<BTreeSet<String>> {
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

    fn load(settings: &str, template: &str) -> Result<BTreeMap<String, String>> {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("t.jinja"), template).unwrap();
        templates(&toml::from_str(settings).unwrap(), dir.path())
    }

    #[test]
    fn the_default_template_passes_the_checks_of_a_users() {
        assert_eq!(load("prompt.template = 't.jinja'", DEFAULT).unwrap().len(), 3);
    }

    #[test]
    fn a_faulty_template_is_a_usage_error_that_names_the_mend() {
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
        assert_eq!((parts("wide"), parts("vanilla")), (vec![], vec![]));
    }
}
