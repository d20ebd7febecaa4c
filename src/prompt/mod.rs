//! The messages sent to a model, and their ledger. It knows nothing but the text that it is handed.

pub mod advice;
pub mod progress;
mod template;

pub use template::{guidance, templates};

use std::collections::BTreeMap;

use anyhow::Result;

use crate::config::{Guidance, PatchFormat, PromptSettings};
use crate::record::{BugId, PromptSection, TestId};

const NAMED_TRIGGERS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub text: String,
    pub sections: Vec<PromptSection>,
}

/// What the settings allow the model to learn of the developer's fix. Nothing else here is oracle.
pub struct Disclosure(pub String);

/// What a first prompt is made from.
pub struct Ingredients<'a> {
    pub bug: &'a BugId,
    pub triggers: &'a [TestId],
    pub failure_summary: &'a str,
    /// Where there is one, it has also steered the choice of `code_context`.
    pub fault_location: Option<Disclosure>,
    pub code_context: &'a str,
    /// Whether `code_context` was chosen with coverage.
    pub traced: bool,
    pub guidance: &'a [(Guidance, String)],
}

pub fn first(template: &str, settings: &PromptSettings, from: &Ingredients) -> Result<Prompt> {
    let oracle = from.fault_location.is_some();
    let chosen_by = if from.traced { "coverage of the triggers" } else { "stack frames and calls" };
    let disclosure = from.fault_location.as_ref().map_or("", |disclosure| &disclosure.0);
    let triggers = trigger_list(from.triggers);
    let mut parts = vec![
        part("triggering_tests", "the subject", &triggers, false),
        part("failure_summary", "the triggers' failures", from.failure_summary, false),
        part("fault_location", "the developer's fix", disclosure, true),
        part("code_context", chosen_by, from.code_context, oracle),
    ];
    parts.extend(from.guidance.iter().map(|(kind, text)| guidance_part(*kind, text, oracle)));

    let render_without = |left_out: &str| {
        let kept = parts.iter().filter(|(section, _)| section.name != left_out);
        let mut values: BTreeMap<&str, String> =
            kept.map(|(section, text)| (section.name.as_str(), text.to_string())).collect();
        let guidance = from.guidance.iter().filter(|(kind, _)| kind.as_str() != left_out);
        values.insert("arm_specific_guidance", paragraphs(guidance.map(|(_, text)| text.as_str())));
        values.insert("patch_format", settings.patch_format.to_string());
        // A local bug's project is often its whole name, so the two are hidden together.
        if settings.show_bug_id {
            values.extend([("project", from.bug.project().to_owned()), ("bug_id", from.bug.to_string())]);
        }
        template::render(template, &values)
    };
    let text = render_without("")?;
    // A part is in the ledger if the prompt would be another without it.
    let shown = parts.iter().filter(|(section, _)| render_without(&section.name).ok().as_ref() != Some(&text));
    let sections = shown.map(|(section, _)| section.clone()).collect();
    Ok(with_instructions(text, sections, "the template"))
}

/// The message that answers a failed round. It holds `failure_summary` to the byte.
pub fn follow_up(format: PatchFormat, failure_summary: &str, guidance: &[(Guidance, String)]) -> Prompt {
    let mut parts = vec![part("failure_summary", "the last round's receipt", failure_summary, false)];
    parts.extend(guidance.iter().map(|(kind, text)| guidance_part(*kind, text, false)));
    let guidance = paragraphs(guidance.iter().map(|(_, text)| text.as_str()));
    let guidance = if guidance.is_empty() { guidance } else { format!("Guidance:\n{guidance}") };
    let wanted = match format {
        PatchFormat::Diff => "a unified diff",
        PatchFormat::Method => "whole methods, each in a ```java fence after its file's path",
    };
    let request = format!(
        "Try again, and return {wanted}, then a short rationale. Your last patch has been discarded: \
         the new one is applied to the pristine buggy version, so it must hold every change that is needed.\n"
    );
    let sections = parts.into_iter().map(|(section, _)| section).filter(|section| section.bytes > 0).collect();
    with_instructions(paragraphs([failure_summary, &guidance, &request]), sections, "patchdeck")
}

fn part<'a>(name: &str, source: &str, text: &'a str, oracle: bool) -> (PromptSection, &'a str) {
    (PromptSection { name: name.to_owned(), source: source.to_owned(), bytes: text.len(), oracle }, text)
}

/// The ranking and the values are fitted to the shared context, so they are oracle whenever it is.
fn guidance_part(kind: Guidance, text: &str, oracle_context: bool) -> (PromptSection, &str) {
    let (source, oracle) = match kind {
        Guidance::Ochiai => ("coverage per test".to_owned(), oracle_context),
        Guidance::RuntimeValues => ("the triggers on the buggy version".to_owned(), oracle_context),
        Guidance::Advice => (format!("the failure, by rules v{}", advice::VERSION), false),
        Guidance::Progress => (format!("the failure summaries, by rules v{}", advice::VERSION), false),
    };
    part(kind.as_str(), &source, text, oracle)
}

/// Puts whatever the sections do not account for first in the ledger.
fn with_instructions(text: String, mut sections: Vec<PromptSection>, source: &str) -> Prompt {
    let bytes = text.len().saturating_sub(sections.iter().map(|section| section.bytes).sum());
    sections.insert(0, PromptSection { name: "instructions".into(), source: source.into(), bytes, oracle: false });
    Prompt { text, sections }
}

fn paragraphs<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    texts.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n")
}

fn trigger_list(triggers: &[TestId]) -> String {
    let named = triggers.iter().take(NAMED_TRIGGERS).map(TestId::as_str).collect::<Vec<_>>().join(", ");
    match triggers.len().saturating_sub(NAMED_TRIGGERS) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Settings;

    fn prompt(template: Option<&str>, settings: &PromptSettings, fault_location: Option<Disclosure>) -> Prompt {
        let default = templates(&Settings::default(), std::path::Path::new("")).unwrap();
        let from = Ingredients {
            bug: &BugId::new("Lang-1"),
            triggers: &[TestId::new("a.BTest::c")],
            failure_summary: "expected <1>",
            fault_location,
            code_context: "if (a < b) {{ x }}",
            traced: true,
            guidance: &[(Guidance::Ochiai, "ranking".into())],
        };
        first(template.unwrap_or(&default["vanilla"]), settings, &from).unwrap()
    }

    fn names(prompt: &Prompt) -> Vec<&str> {
        prompt.sections.iter().map(|section| section.name.as_str()).collect()
    }

    #[test]
    fn the_ledger_accounts_for_every_byte_and_code_is_not_escaped() {
        let prompt = prompt(None, &PromptSettings::default(), None);
        assert_eq!(names(&prompt), ["instructions", "triggering_tests", "failure_summary", "code_context", "ochiai"]);
        assert_eq!(prompt.sections.iter().map(|section| section.bytes).sum::<usize>(), prompt.text.len());
        assert!(prompt.sections.iter().all(|section| !section.oracle));
        assert!(prompt.text.contains("if (a < b) {{ x }}") && prompt.text.contains("- bug id: Lang-1\n"));
    }

    #[test]
    fn the_ledger_lists_only_what_the_template_shows() {
        let prompt = prompt(Some("{{ ochiai | upper }}"), &PromptSettings::default(), None);
        assert_eq!((prompt.text.as_str(), names(&prompt)), ("RANKING", vec!["instructions", "ochiai"]));
    }

    #[test]
    fn a_disclosure_marks_all_that_it_steers_as_oracle() {
        let prompt = prompt(None, &PromptSettings::default(), Some(Disclosure("B.java".into())));
        let oracle: Vec<_> = prompt.sections.iter().filter(|section| section.oracle).map(|s| s.name.as_str()).collect();
        assert_eq!(oracle, ["fault_location", "code_context", "ochiai"]);
    }

    #[test]
    fn the_bug_can_go_unnamed_and_methods_can_be_asked_for() {
        let settings = PromptSettings { show_bug_id: false, patch_format: PatchFormat::Method, ..Default::default() };
        let text = prompt(None, &settings, None).text;
        assert!(!text.contains("Lang") && !text.contains("diff") && text.contains("whole methods"), "{text}");
    }

    #[test]
    fn a_follow_up_holds_the_summary_to_the_byte() {
        let prompt = follow_up(PatchFormat::Diff, " odd\r\n", &[(Guidance::Advice, String::new())]);
        assert!(prompt.text.starts_with(" odd\r\n\n\nTry again"));
        assert_eq!(names(&prompt), ["instructions", "failure_summary"]);
    }
}
