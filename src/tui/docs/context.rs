//! How a bug's prompts were made: why each method was taken or left, and the spectrum as heat over the source.

use std::collections::BTreeMap;

use super::source::{excerpt, file_name};
use crate::java;
use crate::record::{ContextRecord, MethodChoice, SuspiciousLine};
use crate::text;
use crate::tui::doc::{Doc, Row};
use crate::tui::highlight::Highlighter;
use crate::tui::theme::Ink;

const HOTTEST_METHODS: usize = 25;

pub fn choices(context: &ContextRecord) -> Doc {
    let mut doc = Doc::default();
    if let Some(why) = &context.coverage_error {
        doc.text(&format!("No coverage, so only stack frames and calls chose: {why}"), Ink::Warn);
    }
    for (taken, heading, glyph, ink) in [(true, "Taken", "✔", Ink::Pass), (false, "Left", "·", Ink::Dim)] {
        let methods: Vec<_> = context.methods.iter().filter(|method| method.taken == taken).collect();
        doc.heading(format!("{heading}: {}", text::count(methods.len(), "method")));
        for method in methods {
            let row = Row::of(&method.name, Ink::Text).with(format!("  {}", chief_reason(method)), Ink::Dim);
            doc.push(row.gutter(format!("{glyph} {:>6.2}  ", method.score), ink));
        }
    }
    if !context.dropped_tests.is_empty() {
        doc.heading("Tests that failed under coverage, and count for nothing");
        context.dropped_tests.iter().for_each(|test| doc.text(test.as_str(), Ink::Text));
    }
    for method in &context.methods {
        let (file, fate) = (file_name(&method.path), if method.taken { "taken" } else { "left" });
        doc.heading(format!("{}  {file}:{}-{}  {fate}", method.name, method.first_line, method.last_line));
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

/// The most suspicious methods, each with its lines, the hottest first.
fn by_method(context: &ContextRecord) -> Vec<Vec<&SuspiciousLine>> {
    let mut places = BTreeMap::new();
    let mut methods: Vec<Vec<&SuspiciousLine>> = Vec::new();
    for line in &context.spectrum {
        let at = *places.entry((&line.path, &line.method)).or_insert(methods.len());
        match methods.get_mut(at) {
            Some(lines) => lines.push(line),
            None => methods.push(vec![line]),
        }
    }
    methods
}

pub fn heat(context: &ContextRecord, original: impl Fn(&str) -> Option<String>, highlighter: &mut Highlighter) -> Doc {
    let Some(hottest) = context.spectrum.first() else {
        let why = context.coverage_error.as_deref().unwrap_or("no trigger ran a line of the project");
        return Doc::default().saying(&format!("There is no spectrum: {why}"), Ink::Warn);
    };
    let mut doc = Doc::default().saying("Ochiai score, then the failing/passing tests that ran the line.", Ink::Dim);
    let methods = by_method(context);
    for (lines, rank) in methods.iter().take(HOTTEST_METHODS).zip(1..) {
        let top = lines[0];
        let tie = if top.tied > 1 { format!("  {} lines tie at {:.2}", top.tied, top.score) } else { String::new() };
        doc.heading(format!("{rank}. {}  {}{tie}", top.method, file_name(&top.path)));
        let source = original(&top.path).unwrap_or_default();
        let method = java::methods(&source).into_iter().find(|method| method.holds(top.line));
        let (first, last) = method.map_or((top.line, top.line), |method| (method.first_line, method.last_line));
        let source: Vec<&str> = source.lines().collect();
        let inks = highlighter.java(&source[..source.len().min(last as usize)]);
        let mut rows = excerpt(&source, &inks, (first as usize).saturating_sub(1)..last as usize);
        if rows.is_empty() {
            rows = lines.iter().map(|line| (line.line as usize, Row::of("(source not kept)", Ink::Dim))).collect();
        }
        for (number, row) in rows {
            let row = match lines.iter().find(|line| line.line as usize == number) {
                Some(line) => heated(row, line, hottest.score),
                None => row.gutter(" ".repeat(18), Ink::Dim),
            };
            doc.push(row.gutter(format!("{number:>5}  "), Ink::Dim));
        }
    }
    if methods.len() > HOTTEST_METHODS {
        doc.gap();
        doc.text(&format!("{} more: patchdeck show DIR BUG --spectrum", methods.len() - HOTTEST_METHODS), Ink::Dim);
    }
    doc
}

fn heated(row: Row, line: &SuspiciousLine, hottest: f64) -> Row {
    let (bar, ink, shade) = match line.score / hottest {
        0.999.. => ("████", Ink::Fail, Some(Ink::Removed)),
        0.75.. => ("███", Ink::Fail, None),
        0.5.. => ("██", Ink::Warn, None),
        _ => ("█", Ink::Dim, None),
    };
    let tests = format!("{:>3}/{:<5}", line.ef, line.ep);
    Row { shade, ..row }.gutter(format!("{bar:<4} {:.2}", line.score), ink).gutter(tests, Ink::Dim)
}
