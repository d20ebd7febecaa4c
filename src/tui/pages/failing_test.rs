//! A bug's triggers, and how they fail with no patch.

use anyhow::{Context, Result};

use super::page::{Content, Page, Topic};
use crate::record::ControlKind;
use crate::tui::doc::code::excerpt;
use crate::tui::doc::{Doc, Row};
use crate::tui::keys::Place;
use crate::tui::load::{Files, trigger_method};
use crate::tui::style::Ink;

pub const PAGE: Page = Page {
    name: "failing_test",
    keys: "F",
    place: Place::Anywhere,
    help: "the bug's failing test, with its failure",
    tabs: &[],
    content: Content::Files(read),
};

fn read(files: &mut Files, topic: &Topic) -> Result<Doc> {
    let id = topic.bug()?;
    let bug = files.folder.bug(id)?.with_context(|| format!("the controls of {id} have not run yet"))?;

    let mut doc = Doc::titled(format!("Failing test ─ {id}"));
    if let Some(url) = &bug.report_url {
        doc.push(Row::of("Bug report  ", Ink::Dim).with(url, Ink::Accent));
    }
    if let Some(empty) = bug.controls.iter().find(|control| control.kind == ControlKind::Empty) {
        doc.heading("With no patch");
        doc.text(&empty.failure_summary, Ink::Text);
    }

    let sources = files.trigger_files(&bug);
    for test in &bug.triggers {
        doc.heading(test.short());
        let Some((source, range)) = trigger_method(test, &sources) else {
            doc.text("Its source is not in the experiment folder.", Ink::Dim);
            continue;
        };
        let lines: Vec<&str> = source.lines().take(range.end).collect();
        let rows = excerpt(&lines, &files.highlighter.java(&lines), range);
        doc.rows.extend(rows.into_iter().map(|(number, row)| row.gutter(format!("{number:>5}  "), Ink::Dim)));
    }
    Ok(doc)
}
