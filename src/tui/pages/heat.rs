//! The spectrum as heat over the source.

use std::collections::BTreeMap;

use anyhow::Result;

use super::page::{Content, Page, Topic};
use crate::record::{BugId, ContextRecord, SuspiciousLine};
use crate::tui::doc::code::{excerpt, file_name};
use crate::tui::doc::{Doc, Row};
use crate::tui::keys::Place;
use crate::tui::load::Files;
use crate::tui::style::Ink;

pub const PAGE: Page = Page {
    name: "heat",
    keys: "h",
    place: Place::RUN,
    help: "the spectrum as heat over the source",
    tabs: &[],
    content: Content::Files(read),
};

const HOTTEST_METHODS: usize = 25;
/// The columns of the bar, the score and the counts of tests.
const HEAT_WIDTH: usize = 18;

fn read(files: &mut Files, topic: &Topic) -> Result<Doc> {
    let bug = topic.bug()?;
    let doc = match files.context(bug)? {
        Some(context) => heat(files, bug, &context),
        None => Doc::note("Coverage is measured when the bug's first trial starts."),
    };
    Ok(Doc { title: format!("Spectrum ─ {bug}"), ..doc })
}

fn heat(files: &mut Files, bug: &BugId, context: &ContextRecord) -> Doc {
    let Some(hottest) = context.spectrum.first() else {
        let why = context.coverage_error.as_deref().unwrap_or("no trigger ran a line of the project");
        return Doc::default().saying(&format!("There is no spectrum: {why}"), Ink::Warn);
    };

    let mut doc = Doc::note("Ochiai score, then the failing/passing tests that ran the line.");
    let methods = by_method(context);
    for (lines, rank) in methods.iter().take(HOTTEST_METHODS).zip(1..) {
        let top = lines[0];
        let tie = if top.tied > 1 { format!("  {} lines tie at {:.2}", top.tied, top.score) } else { String::new() };
        doc.heading(format!("{rank}. {}  {}{tie}", top.method, file_name(&top.path)));
        for (number, row) in method_rows(files, bug, lines) {
            let row = match lines.iter().find(|line| line.line as usize == number) {
                Some(line) => heated(row, line, hottest.score),
                None => row.gutter(" ".repeat(HEAT_WIDTH), Ink::Dim),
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

/// The most suspicious methods, each with its lines, the hottest first.
fn by_method(context: &ContextRecord) -> Vec<Vec<&SuspiciousLine>> {
    let mut positions = BTreeMap::new();
    let mut methods: Vec<Vec<&SuspiciousLine>> = Vec::new();
    for line in &context.spectrum {
        let at = *positions.entry((&line.path, &line.method)).or_insert(methods.len());
        match methods.get_mut(at) {
            Some(lines) => lines.push(line),
            None => methods.push(vec![line]),
        }
    }
    methods
}

/// The source of the method that holds these lines, each row with its number.
fn method_rows(files: &mut Files, bug: &BugId, lines: &[&SuspiciousLine]) -> Vec<(usize, Row)> {
    let top = lines[0];
    let Some(source) = files.original(bug, &top.path) else {
        return lines.iter().map(|line| (line.line as usize, Row::of("(source not kept)", Ink::Dim))).collect();
    };
    let methods = files.outlines.methods(&source);
    let method = methods.iter().find(|method| method.holds(top.line));
    let numbers = method.map_or(top.line..=top.line, |method| method.first_line..=method.last_line);

    let source: Vec<&str> = source.lines().take(*numbers.end() as usize).collect();
    let inks = files.highlighter.java(&source);
    excerpt(&source, &inks, (*numbers.start() as usize).saturating_sub(1)..source.len())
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
