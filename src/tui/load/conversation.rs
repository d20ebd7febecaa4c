//! What the prompt pane shows from files: a round's conversation, or what a control is for.

use crate::record::{BugRecord, Control, ControlKind, Message, Origin, Reply, Role};
use crate::tui::doc::{Doc, Highlighter, markdown};
use crate::tui::style::Ink;

/// It opens at the last message sent, which is the one new in this round.
pub fn round(messages: &[Message], reply: Option<&Reply>, highlighter: &mut Highlighter) -> Doc {
    let mut doc = Doc::default();
    for (at, message) in messages.iter().enumerate() {
        doc.heading(match message.role {
            Role::User if at == 0 => "First prompt",
            Role::User | Role::Tool => "Feedback",
            Role::Assistant => "Earlier reply",
        });
        doc.open_here(0);
        markdown::add(&mut doc, &message.content, Some(highlighter));
    }
    let Some(reply) = reply else { return doc };

    if !reply.reasoning.is_empty() {
        doc.heading("Reasoning (no patch is taken from it)");
        doc.text(&reply.reasoning, Ink::Dim);
    }
    doc.heading(match (reply.origin, &reply.model) {
        (Origin::Scripted, _) => "Scripted reply (no model wrote this)".to_owned(),
        (Origin::Model, Some(model)) => format!("Reply of {model}"),
        (Origin::Model, None) => "Reply".to_owned(),
        (origin, _) => format!("Reply ({origin})"),
    });
    markdown::add(&mut doc, &reply.text, Some(highlighter));
    doc
}

pub fn purpose(kind: ControlKind) -> &'static str {
    match kind {
        ControlKind::Empty => "The empty patch must compile, and fail every trigger.",
        ControlKind::Broken => "A broken patch must stop at compile.",
        ControlKind::Fix => "The developer's fix must pass every rung.",
    }
}

pub fn control(control: &Control, bug: &BugRecord) -> Doc {
    let mut doc = Doc::note("A control checks the harness; no model is asked.");
    doc.text(purpose(control.kind), Ink::Text);
    if control.as_expected {
        doc.text("✔ It went as expected.", Ink::Pass);
    } else {
        doc.text("✗ It did not go as expected.", Ink::Error);
    }

    let lists = [("Triggers", &bug.triggers), ("Excused: they fail on the fix too", &bug.environment_failures)];
    for (heading, tests) in lists.into_iter().filter(|(_, tests)| !tests.is_empty()) {
        doc.heading(heading);
        tests.iter().for_each(|test| doc.text(test.as_str(), Ink::Text));
    }
    doc
}
