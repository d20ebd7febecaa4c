//! The prompt pane: a round's conversation and reply, or what a control is for.

use super::diff::raw_line;
use super::source::code;
use crate::record::{BugRecord, Control, ControlKind, Message, Origin, Reply, Role};
use crate::tui::doc::{Doc, Row};
use crate::tui::highlight::Highlighter;
use crate::tui::theme::Ink;

/// It opens at the last message sent, which is the one new in this round.
pub fn conversation(messages: &[Message], reply: Option<&Reply>, highlighter: &mut Highlighter) -> Doc {
    let mut doc = Doc::default();
    for (at, message) in messages.iter().enumerate() {
        doc.anchor = doc.heading(match message.role {
            Role::User if at == 0 => "First prompt",
            Role::User => "Feedback",
            Role::Assistant => "Earlier reply",
        });
        markdown(&mut doc, &message.content, Some(highlighter));
    }
    if let Some(reply) = reply {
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
        markdown(&mut doc, &reply.text, Some(highlighter));
    }
    doc
}

/// Colours the headings and fenced blocks, and hides nothing: this is the text that was sent.
pub fn markdown(doc: &mut Doc, text: &str, mut highlighter: Option<&mut Highlighter>) {
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let ticks = line.len() - line.trim_start_matches('`').len();
        if ticks < 3 {
            doc.text(
                if line.is_empty() { "\n" } else { line },
                if line.starts_with('#') { Ink::Accent } else { Ink::Text },
            );
            continue;
        }
        let mut closing = None;
        let inside = |inner: &&str| {
            closing = inner.starts_with(&line[..ticks]).then(|| Row::of(inner, Ink::Dim));
            closing.is_none()
        };
        let block: Vec<&str> = lines.by_ref().take_while(inside).collect();
        doc.push(Row::of(line, Ink::Dim));
        match (line[ticks..].trim(), highlighter.as_deref_mut()) {
            ("diff" | "patch", _) => doc.rows.extend(block.iter().map(|line| raw_line(line))),
            ("java", Some(highlighter)) => {
                let inks = highlighter.java(&block);
                doc.rows.extend(block.iter().enumerate().map(|(at, line)| code(line, inks.get(at), &[], 0)));
            }
            _ => doc.text(&block.join("\n"), Ink::Text),
        }
        doc.rows.extend(closing);
    }
}

pub fn purpose(kind: ControlKind) -> &'static str {
    match kind {
        ControlKind::Empty => "The empty patch must compile, and fail every trigger.",
        ControlKind::Broken => "A broken patch must stop at compile.",
        ControlKind::Fix => "The developer's fix must pass every rung.",
    }
}

pub fn control(control: &Control, bug: &BugRecord) -> Doc {
    let mut doc = Doc::default().saying("A control checks the harness; no model is asked.", Ink::Dim);
    doc.text(purpose(control.kind), Ink::Text);
    doc.push(match control.as_expected {
        true => Row::of("✔ It went as expected.", Ink::Pass),
        false => Row::of("✗ It did not go as expected.", Ink::Error),
    });
    for (heading, tests) in
        [("Triggers", &bug.triggers), ("Failing on the fixed version too", &bug.environment_failures)]
    {
        if !tests.is_empty() {
            doc.heading(heading);
            tests.iter().for_each(|test| doc.text(test.as_str(), Ink::Text));
        }
    }
    doc
}
