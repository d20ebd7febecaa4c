//! What a reviewer reads beside the two diffs, and how it is kept blind.

use regex::{Regex, RegexBuilder};

use super::source::excerpt;
use crate::board::Board;
use crate::java;
use crate::record::{BugRecord, ControlKind, Review, TestId};
use crate::review::{Edit, Queue, REASONS};
use crate::text;
use crate::tui::doc::{Doc, Row};
use crate::tui::highlight::Highlighter;
use crate::tui::load::Case;
use crate::tui::theme::Ink;
use crate::tui::triage::{Draft, Triage};

/// Hides the names of arms and models, which tools write into comments and models into rationales.
pub struct Blindfold(Option<Regex>);

impl Blindfold {
    pub fn new(names: &[String]) -> Self {
        let mut names: Vec<String> = names.iter().map(|name| regex::escape(name).replace('_', "[_ ]")).collect();
        names.sort_by_key(|name| std::cmp::Reverse(name.len()));
        let pattern = RegexBuilder::new(&format!(r"\b({})\b", names.join("|"))).case_insensitive(true).build();
        Self(pattern.ok().filter(|_| !names.is_empty()))
    }

    pub fn prose(&self, text: &str) -> String {
        self.0.as_ref().map_or_else(|| text.to_owned(), |names| names.replace_all(text, "[hidden]").into_owned())
    }

    /// Only in the comments of new lines: the code must stay as it was judged.
    pub fn comments(&self, edit: &mut Edit) {
        let mut masked = String::new();
        let mut from = 0;
        let offset = |token: &str| token.as_ptr() as usize - edit.after.as_ptr() as usize;
        let tokens = java::tokens(&edit.after).into_iter().map(|token| (offset(token), token));
        for (start, token) in tokens.chain([(edit.after.len(), "")]) {
            for line in edit.after[from..start].split_inclusive('\n') {
                let hidden = self.prose(line);
                masked.push_str(if hidden == line || edit.before.contains(line) { line } else { &hidden });
            }
            masked.push_str(token);
            from = start + token.len();
        }
        edit.after = masked;
    }
}

/// The source file of a trigger, and the lines of its method there, from 0.
pub fn trigger_method<'a>(test: &TestId, files: &'a [String]) -> Option<(&'a str, std::ops::Range<usize>)> {
    let named = |file: &'a String| {
        let methods = java::methods(file).into_iter().filter(|method| Some(&*method.name) == test.method());
        methods.map(move |method| (file, method))
    };
    // An inherited test is declared in another class.
    let (file, method) = files.iter().flat_map(named).min_by_key(|(_, method)| method.class != test.class())?;
    Some((file, (method.first_line as usize).saturating_sub(1)..method.last_line as usize))
}

pub fn failing_tests(bug: &BugRecord, files: &[String], highlighter: &mut Highlighter) -> Doc {
    let mut doc = Doc::default();
    if let Some(url) = &bug.report_url {
        doc.push(Row::of("Bug report  ", Ink::Dim).with(url, Ink::Accent));
    }
    if let Some(empty) = bug.controls.iter().find(|control| control.kind == ControlKind::Empty) {
        doc.heading("With no patch");
        doc.text(&empty.failure_summary, Ink::Text);
    }
    for test in &bug.triggers {
        doc.heading(test.short());
        let Some((file, range)) = trigger_method(test, files) else {
            doc.text("Its source is not in the experiment folder.", Ink::Dim);
            continue;
        };
        let lines: Vec<&str> = file.lines().take(range.end).collect();
        let rows = excerpt(&lines, &highlighter.java(&lines), range);
        doc.rows.extend(rows.into_iter().map(|(number, row)| row.gutter(format!("{number:>5}  "), Ink::Dim)));
    }
    doc
}

/// The pane under the diffs. `authors` is `None` while the review is blind.
pub fn notes(case: &Case, verdicts: &[&Review], draft: &Draft, authors: Option<String>, has_room: bool) -> Doc {
    let mut doc = Doc::titled(if has_room { "" } else { "1 to 6 add a reason code; ? lists them" });
    let mut add = |label: &str, row: Row| doc.push(row.gutter(format!("{label:<9}"), Ink::Dim));
    if let Some(authors) = authors {
        add("from", Row::of(authors, Ink::Warn));
    }
    verdicts.iter().for_each(|review| add("verdict", Row::of(review.summary(), Ink::Text)));
    case.caveats.iter().for_each(|row| add("tests", row.clone()));
    case.hints.iter().for_each(|hint| add("hint", Row::of(hint, Ink::Warn)));
    if let Some(url) = &case.report_url {
        add("report", Row::of(url, Ink::Dim));
    }
    let mut reasons = Row::default();
    for ((code, _), digit) in REASONS.iter().zip(1..) {
        reasons = match draft.reasons.iter().any(|chosen| chosen == code) {
            true => reasons.bold(format!("✔\u{a0}{code}  "), Ink::Pass),
            false if !has_room => reasons,
            false => reasons.with(format!("{digit}\u{a0}"), Ink::Accent).with(format!("{code}  "), Ink::Dim),
        };
    }
    if reasons.width() > 0 {
        add("reasons", reasons);
    }
    if !draft.note.is_empty() {
        add("note", Row::of(&draft.note, Ink::Text));
    }
    doc
}

pub fn empty_queue(triage: &Triage, board: &Board) -> Doc {
    let said = match triage.queue {
        _ if board.unread > 0 || triage.current.is_some() => return Doc::default(),
        _ if board.candidates.is_empty() => "No patch is plausible yet. Each will appear here as it comes.",
        Queue::Disputed => "No verdicts disagree.",
        _ => "You have judged every plausible patch.",
    };
    let mut doc = Doc::default().saying(said, Ink::Pass);
    doc.gap();
    let next = match triage.queue {
        Queue::Open if triage.disputed > 0 => format!("d opens {}", text::count(triage.disputed, "tie-break")),
        _ => "d opens the next queue".to_owned(),
    };
    doc.saying(&format!("{next}, u undoes your last verdict, and esc goes to the run."), Ink::Dim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_leave_new_comments_and_rationales_but_not_the_code() {
        let blindfold = Blindfold::new(&["ACS".into(), "diagnostic_advice".into()]);
        let before = "// acs is old\nint a;\n".to_owned();
        let after = format!("{before}int acs = f(\"// ACS\"); // ACS's patch\n");
        let mut edit = Edit { path: "A.java".into(), before, after };
        blindfold.comments(&mut edit);
        assert_eq!(edit.after, "// acs is old\nint a;\nint acs = f(\"// ACS\"); // [hidden]'s patch\n");
        assert_eq!(blindfold.prose("As the Diagnostic advice says of macs"), "As the [hidden] says of macs");
    }
}
