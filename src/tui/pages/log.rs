//! A rung's log, opened at its first error.

use anyhow::{Context, Result};

use super::page::{Content, Page, Topic};
use crate::record::{Receipt, Rung, RungRecord, Status, status_of};
use crate::store::paths;
use crate::tui::cursor::Spot;
use crate::tui::doc::{Anchor, Doc};
use crate::tui::keys::Place;
use crate::tui::load::Files;
use crate::tui::style::Ink;

pub const PAGE: Page = Page {
    name: "log",
    keys: "l",
    place: Place::RUN,
    help: "the log of the rung that stopped the patch",
    tabs: &["compile", "trigger", "relevant", "full"],
    content: Content::Files(read),
};

/// Stack frames in these packages are dimmed.
const FOREIGN_PACKAGES: [&str; 7] =
    ["java.", "jdk.", "sun.", "junit.", "org.junit.", "org.apache.tools.", "patchdeck."];

fn read(files: &mut Files, topic: &Topic) -> Result<Doc> {
    let (name, rungs) = climbed(files, topic.spot.as_ref().context("there is no round to show yet")?)?;
    let telling = rungs.iter().max_by_key(|it| (it.status != Status::Pass, it.log_file.is_some(), it.rung));
    let rung = topic.tab.map(|tab| Rung::ALL[tab]).or(telling.map(|record| record.rung)).unwrap_or(Rung::Compile);

    let doc = match rungs.iter().find(|record| record.rung == rung).map(|record| &record.log_file) {
        Some(Some(path)) => coloured(&files.text(path)?.with_context(|| format!("{path} is missing"))?),
        Some(None) => Doc::note("The rung had nothing to say."),
        None if rungs.is_empty() => Doc::note("No rung has a log yet. The logs come with the receipt."),
        None => Doc::note("The patch did not reach this rung."),
    };
    Ok(Doc { title: format!("Log ─ {rung} {} ─ {name}", status_of(&rungs, rung)), tab: rung as usize, ..doc })
}

/// The spot's name, and its rungs.
fn climbed(files: &Files, spot: &Spot) -> Result<(String, Vec<RungRecord>)> {
    Ok(match spot {
        Spot::Round(key) => {
            let receipt: Option<Receipt> = files.folder.read_json(&paths::receipt(key))?;
            (key.to_string(), receipt.map(|receipt| receipt.rungs).unwrap_or_default())
        }
        Spot::Control(bug, at) => {
            let control = files.folder.bug(bug)?.and_then(|bug| bug.controls.into_iter().nth(*at));
            control.map(|control| (format!("{bug} control {}", control.kind), control.rungs)).unwrap_or_default()
        }
        Spot::Bug(bug) => (bug.to_string(), Vec::new()),
    })
}

/// Whether the line starts one of javac's errors, a failing test or an exception.
fn is_error(line: &str) -> bool {
    let line = line.trim_start();
    let first_word = line.split([':', ' ']).next().unwrap_or_default();
    line.contains("error: ")
        || ["--- ", "FAIL", "BUILD FAILED", "Exception in thread"].iter().any(|start| line.starts_with(start))
        || (first_word.contains('.') && ["Exception", "Error", "Failure"].iter().any(|end| first_word.ends_with(end)))
}

fn coloured(log: &str) -> Doc {
    let mut doc = Doc::default();
    for line in log.lines() {
        let ink = match line.trim_start().strip_prefix("at ") {
            Some(frame) if FOREIGN_PACKAGES.iter().any(|package| frame.starts_with(package)) => Ink::Dim,
            None if is_error(line) => Ink::Fail,
            _ => Ink::Text,
        };
        if ink == Ink::Fail && doc.anchor == Anchor::Start {
            doc.anchor = Anchor::Row { row: doc.rows.len(), lead: 2 };
        }
        doc.line(line, ink);
    }
    doc
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_opens_at_its_first_error() {
        for error in ["  [javac] A.java:3: error: ';' expected", "--- a.FooTest::bar", "java.lang.AssertionError"] {
            let noise = "Running ant\nA.java:1: warning: old\nErrors: 0\n\n";
            let doc = coloured(&format!("{noise}{error}\nBUILD FAILED"));
            assert_eq!(doc.anchor, Anchor::Row { row: 4, lead: 2 }, "{error}");
        }
    }
}
