//! Why each method was taken into a bug's prompts, or left.

use anyhow::Result;

use super::page::{Content, Page, Topic};
use crate::record::{ContextRecord, MethodChoice};
use crate::text;
use crate::tui::doc::code::file_name;
use crate::tui::doc::{Doc, Row};
use crate::tui::keys::Place;
use crate::tui::load::Files;
use crate::tui::style::{Ink, glyphs};

pub const PAGE: Page = Page {
    name: "methods",
    keys: "w",
    place: Place::RUN,
    help: "why each method was taken into the prompt, or left",
    tabs: &[],
    content: Content::Files(read),
};

fn read(files: &mut Files, topic: &Topic) -> Result<Doc> {
    let bug = topic.bug()?;
    let doc = match files.context(bug)? {
        Some(context) => choices(&context),
        None => Doc::note("The methods are chosen when the bug's first trial starts."),
    };
    Ok(Doc { title: format!("Methods for the prompt ─ {bug}"), ..doc })
}

fn choices(context: &ContextRecord) -> Doc {
    let mut doc = Doc::default();
    if let Some(why) = &context.coverage_error {
        doc.text(&format!("No coverage, so only stack frames and calls chose: {why}"), Ink::Warn);
    }

    let (taken, left): (Vec<_>, Vec<_>) = context.methods.iter().partition(|method| method.taken);
    for (heading, glyph, methods) in [("Taken", glyphs::PLAUSIBLE, taken), ("Left", glyphs::PENDING, left)] {
        doc.heading(format!("{heading}: {}", text::count(methods.len(), "method")));
        for method in methods {
            let row = Row::of(&method.name, Ink::Text).with(format!("  {}", chief_reason(method)), Ink::Dim);
            doc.push(row.signed(glyph).gutter(format!("{:>6.2}  ", method.score), glyph.ink));
        }
    }
    if !context.dropped_tests.is_empty() {
        doc.heading("Tests that failed under coverage, and count for nothing");
        context.dropped_tests.iter().for_each(|test| doc.text(test.as_str(), Ink::Text));
    }

    for method in &context.methods {
        let place = format!("{}:{}-{}", file_name(&method.path), method.first_line, method.last_line);
        doc.heading(format!("{}  {place}  {}", method.name, if method.taken { "taken" } else { "left" }));
        method.reasons.iter().for_each(|reason| doc.text(reason, Ink::Text));
    }
    doc
}

/// A reason that starts with no points decided the method's fate outright; otherwise it is the one worth most.
fn chief_reason(method: &MethodChoice) -> &str {
    let reasons = method.reasons.iter().map(|reason| {
        let scored = reason.split_once(' ').and_then(|(points, words)| Some((points.parse().ok()?, words)));
        scored.unwrap_or((f64::INFINITY, reason))
    });
    reasons.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |(_, words)| words)
}
