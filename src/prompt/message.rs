//! Writes the first prompt and the follow-ups, each with its ledger.

use std::collections::BTreeMap;

use anyhow::Result;

use super::template;
use crate::config::{PatchFormat, PromptSettings, SolverKind};
use crate::guidance::{Evidence, Guidance, Passage};
use crate::record::{BugId, PromptSection, TestId};

/// The shared context's name, in templates and in the ledger.
pub const CODE_CONTEXT: &str = "code_context";

const NAMED_TRIGGERS: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub struct Prompt {
    pub text: String,
    pub sections: Vec<PromptSection>,
}

impl Prompt {
    /// The ledger's sizes are scaled, so that they still add up.
    pub fn rewritten(&self, rewrite: impl Fn(&str) -> String) -> Self {
        let text = rewrite(&self.text);
        let scaled = |section: &PromptSection| PromptSection {
            bytes: section.bytes * text.len() / self.text.len().max(1),
            ..section.clone()
        };
        let mut sections: Vec<PromptSection> = self.sections.iter().map(scaled).collect();
        let counted = |sections: &[PromptSection]| sections.iter().map(|section| section.bytes).sum::<usize>();
        let lost = (counted(&self.sections) * text.len() / self.text.len().max(1)).saturating_sub(counted(&sections));
        sections.iter_mut().take(1).for_each(|section| section.bytes += lost);
        Self { text, sections }
    }

    /// Puts in the ledger how many bytes of the prompt are lines of comment that came with the developer's fix.
    pub fn note_fix_comments(&mut self, fix_comments: &[String]) {
        /// A shorter one may stand anywhere by chance.
        const SHORTEST: usize = 12;
        let is_shown = |comment: &&String| comment.len() >= SHORTEST && self.text.contains(*comment);
        let bytes: usize = fix_comments.iter().filter(is_shown).map(String::len).sum();
        // They are part of the code, which is the largest section.
        let Some(code) = self.sections.iter_mut().max_by_key(|section| section.bytes).filter(|_| bytes > 0) else {
            return;
        };
        code.bytes = code.bytes.saturating_sub(bytes);
        let source = "comments that came with the developer's fix".to_owned();
        self.sections.push(PromptSection { name: "fix_comments".into(), source, bytes, oracle: true });
    }
}

/// What the settings allow the model to learn of the developer's fix. Nothing else here is oracle.
pub struct Disclosure(pub String);

/// What a first prompt is made from.
pub struct Ingredients<'a> {
    pub bug: &'a BugId,
    pub evidence: &'a Evidence<'a>,
    /// Where there is one, it has also steered the choice of the shared context.
    pub fault_location: Option<Disclosure>,
    /// Whether the shared context was chosen with coverage.
    pub traced: bool,
    pub guidance: &'a [(Guidance, Passage)],
}

/// A piece of a message, with what the ledger says of it.
struct Section {
    name: &'static str,
    source: String,
    text: String,
    oracle: bool,
}

impl Section {
    fn new(name: &'static str, source: &str, text: &str) -> Self {
        Self { name, source: source.to_owned(), text: text.to_owned(), oracle: false }
    }

    fn of_guidance(kind: Guidance, text: &str) -> Self {
        Self::new(kind.as_str(), &kind.part().source(), text)
    }

    fn entry(&self) -> PromptSection {
        PromptSection {
            name: self.name.to_owned(),
            source: self.source.clone(),
            bytes: self.text.len(),
            oracle: self.oracle,
        }
    }
}

pub fn first(template: &str, settings: &PromptSettings, from: &Ingredients) -> Result<Prompt> {
    let sections = first_sections(from);
    let render_without = |left_out: &str| {
        let kept = sections.iter().filter(|section| section.name != left_out);
        let mut values: BTreeMap<&str, String> = kept.map(|section| (section.name, section.text.clone())).collect();
        let guidance = from.guidance.iter().filter(|(kind, _)| kind.as_str() != left_out);
        values.insert("arm_specific_guidance", paragraphs(guidance.map(|(_, passage)| passage.text.as_str())));
        values.insert("patch_format", settings.patch_format.to_string());
        // A local bug's project is often its whole name, so the two are hidden together.
        if settings.show_bug_id {
            values.extend([("project", from.bug.project().to_owned()), ("bug_id", from.bug.to_string())]);
        }
        template::render(template, &values)
    };
    let text = render_without("")?;

    // A section is in the ledger if the prompt would be another without it.
    let shown = sections.iter().filter(|section| render_without(section.name).ok().as_ref() != Some(&text));
    let ledger = shown.map(Section::entry).collect();
    Ok(with_instructions(text, ledger, "the template"))
}

/// All that a template may show.
fn first_sections(from: &Ingredients) -> Vec<Section> {
    let context_is_oracle = from.fault_location.is_some();
    let chosen_by = if from.traced { "coverage of the triggers" } else { "stack frames and calls" };
    let disclosure = from.fault_location.as_ref().map_or("", |disclosure| &disclosure.0);
    let mut sections = vec![
        Section::new("triggering_tests", "the subject", &trigger_list(from.evidence.triggers)),
        Section::new("failure_summary", "the triggers' failures", from.evidence.failure_summary),
        Section { oracle: true, ..Section::new("fault_location", "the developer's fix", disclosure) },
        Section { oracle: context_is_oracle, ..Section::new(CODE_CONTEXT, chosen_by, from.evidence.code_context) },
    ];

    for (kind, passage) in from.guidance {
        let oracle = context_is_oracle && kind.part().follows_context();
        sections.push(Section { oracle, ..Section::of_guidance(*kind, &passage.text) });
    }
    sections
}

/// The message that answers a failed round. It holds `failure_summary` to the byte.
pub fn follow_up(
    solver: SolverKind,
    format: PatchFormat,
    failure_summary: &str,
    guidance: &[(Guidance, String)],
) -> Prompt {
    let mut sections = vec![Section::new("failure_summary", "the last round's receipt", failure_summary)];
    sections.extend(guidance.iter().map(|(kind, text)| Section::of_guidance(*kind, text)));
    let ledger = sections.iter().filter(|section| !section.text.is_empty()).map(Section::entry).collect();

    let guidance = paragraphs(guidance.iter().map(|(_, text)| text.as_str()));
    let guidance = if guidance.is_empty() { guidance } else { format!("Guidance:\n{guidance}") };
    let text = paragraphs([failure_summary, &guidance, &request_for_patch(solver, format)]);
    with_instructions(text, ledger, "patchdeck")
}

fn request_for_patch(solver: SolverKind, format: PatchFormat) -> String {
    let wanted = match format {
        PatchFormat::Diff => "a unified diff",
        PatchFormat::Method => "whole methods, each in a ```java fence after its file's path",
    };
    let request = match solver {
        SolverKind::Chat => format!("return {wanted}, then a short rationale"),
        SolverKind::Tools => format!("submit {wanted}"),
        SolverKind::External => {
            return "Try again. Your last changes have been undone, so make every change that is needed.\n".to_owned();
        }
    };
    format!(
        "Try again, and {request}. Your last patch has been discarded: \
         the new one is applied to the pristine buggy version, so it must hold every change that is needed.\n"
    )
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
        let default = template::templates(&Settings::default(), std::path::Path::new("")).unwrap();
        let evidence = Evidence {
            triggers: &[TestId::new("a.BTest::c")],
            failure_summary: "expected <1>",
            code_context: "if (a < b) {{ x }}",
            ranking: &|_| Ok("ranking".to_owned().into()),
            runtime_values: &|_| Ok(Passage::default()),
        };
        let guidance = &crate::prompt::first_guidance(&[Guidance::Ochiai], &evidence, 100).unwrap();
        let from =
            Ingredients { bug: &BugId::new("Lang-1"), evidence: &evidence, fault_location, traced: true, guidance };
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
    fn a_comment_of_the_fix_is_in_the_ledger_only_if_it_is_shown() {
        let mut prompt = prompt(None, &PromptSettings::default(), None);
        prompt.note_fix_comments(&["not in this prompt".into()]);
        assert!(!names(&prompt).contains(&"fix_comments"));

        prompt.note_fix_comments(&["if (a < b) {{ x }}".into()]);
        assert!(
            prompt.sections.last().is_some_and(|last| last.name == "fix_comments" && last.oracle && last.bytes == 18)
        );
        assert_eq!(prompt.sections.iter().map(|section| section.bytes).sum::<usize>(), prompt.text.len());
    }

    #[test]
    fn a_follow_up_holds_the_summary_to_the_byte() {
        let prompt = follow_up(SolverKind::Chat, PatchFormat::Diff, " odd\r\n", &[(Guidance::Advice, String::new())]);
        assert!(prompt.text.starts_with(" odd\r\n\n\nTry again"));
        assert_eq!(names(&prompt), ["instructions", "failure_summary"]);
    }
}
