//! The receipt pane: every field of a round's receipt, with its ledger and verdicts.

use serde_json::Value;

use super::excused;
use crate::record::{BugRecord, FaultLocation, Origin, Receipt};
use crate::text;
use crate::tui::doc::{Doc, Row, fit};
use crate::tui::load::Detail;
use crate::tui::state::State;
use crate::tui::style::{Ink, glyphs};
use crate::tui::work;

const LABEL_WIDTH: usize = 21;

/// Shown in this order where they have a value, the hashes cut short. All other fields follow the ledger.
const FIRST: [&str; 16] = [
    "disguised",
    "recalled",
    "model",
    "temperature",
    "seed",
    "input_tokens",
    "output_tokens",
    "cost_usd",
    "prompt_hash",
    "patch_hash",
    "apply_status",
    "changed_lines",
    "changed_files",
    "repairs",
    "fix_in_prompt",
    "fix_ochiai_rank",
];

/// Shown in a form of their own, here or in the ladder pane.
const APART: [&str; 8] = [
    "origin",
    "agent",
    "correct_review_status",
    "fault_location",
    "prompt_sections",
    "rationale",
    "failure_summary",
    "rungs",
];

pub fn receipt(state: &State, detail: &Detail) -> Doc {
    match (&detail.receipt, &detail.bug) {
        (Some(receipt), _) => fields(state, receipt),
        (None, Some(bug)) if detail.control().is_some() => environment(bug),
        _ => Doc::note("No receipt yet."),
    }
}

fn fields(state: &State, receipt: &Receipt) -> Doc {
    let mut doc = Doc::titled(excused::outcome(receipt));
    add_review(&mut doc, state, receipt);
    let unusual = |is_unusual: bool| if is_unusual { Ink::Warn } else { Ink::Text };
    doc.push(field("origin", receipt.origin.as_str(), unusual(receipt.origin != Origin::Model)));
    let location = receipt.fault_location;
    doc.push(field("fault_location", location.as_str(), unusual(location != FaultLocation::None)));
    if let Some(run) = &receipt.agent {
        doc.push(field("agent", &run.summary(), Ink::Text));
        doc.rows.extend(run.warnings().iter().map(|warning| field("", warning, Ink::Warn)));
    }

    let values = serde_json::to_value(receipt).unwrap_or_default();
    let has_value = |name: &str| !values[name].is_null() && values[name] != Value::Array(Vec::new());
    for name in FIRST.into_iter().filter(|name| has_value(name)) {
        match values[name].as_str().filter(|_| name.ends_with("_hash")) {
            Some(hash) => doc.push(field(name, &text::clip(hash, 13), Ink::Text)),
            None => add_value(&mut doc, name, &values[name]),
        }
    }

    add_ledger(&mut doc, receipt);
    if !receipt.rationale.is_empty() {
        doc.heading("Rationale");
        doc.text(&receipt.rationale, Ink::Text);
    }

    doc.heading("Other fields");
    for (name, value) in values.as_object().into_iter().flatten() {
        let is_above = FIRST.contains(&name.as_str()) && has_value(name) && !name.ends_with("_hash");
        if !is_above && !APART.contains(&name.as_str()) {
            add_value(&mut doc, name, value);
        }
    }
    doc
}

/// As far as this reviewer may see it.
fn add_review(doc: &mut Doc, state: &State, receipt: &Receipt) {
    let Some(hash) = receipt.tokens_hash.as_ref().filter(|_| receipt.plausible) else { return };
    let glyph = glyphs::review(state.triage.status(&receipt.bug_id, hash));
    doc.title += &format!(" ─ {}", glyph.label);
    doc.push(field("review", &format!("{} {}", glyph.sign, glyph.label), glyph.ink));
    let verdicts = state.triage.visible(&receipt.bug_id, hash);
    doc.rows.extend(verdicts.iter().map(|review| field("", &review.summary(), Ink::Text)));

    if let Some(search) = state.board.live.search(&receipt.key()) {
        doc.push(field("counterexample", &work::describe(search, state.now), Ink::Accent));
    } else if let Some(refutation) = state.board.refutations.of(&receipt.bug_id, hash) {
        let is_refuted = refutation.counterexample().is_some();
        doc.title += if is_refuted { " ─ refuted" } else { "" };
        doc.push(field("counterexample", &refutation.summary(), if is_refuted { Ink::Warn } else { Ink::Dim }));
    }
}

fn add_ledger(doc: &mut Doc, receipt: &Receipt) {
    if !receipt.prompt_sections.is_empty() {
        doc.heading("Ledger");
    }
    for section in &receipt.prompt_sections {
        let row = Row::of(&section.name, Ink::Text)
            .bold(if section.oracle { "  ORACLE" } else { "" }, Ink::Warn)
            .with(format!("  {}", section.source), Ink::Dim);
        doc.push(row.gutter(format!("{:>6} B  ", section.bytes), Ink::Number));
    }
}

fn field(label: &str, value: &str, ink: Ink) -> Row {
    Row::of(value, ink).gutter(fit(label, LABEL_WIDTH), Ink::Dim)
}

fn add_value(doc: &mut Doc, name: &str, value: &Value) {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Null => doc.push(field(name, "null", Ink::Dim)),
        Value::Object(fields) => {
            doc.push(field(name, "", Ink::Text));
            fields.iter().for_each(|(inner, value)| add_value(doc, &format!("  {inner}"), value));
        }
        Value::Array(items) if items.is_empty() => doc.push(field(name, "none", Ink::Dim)),
        Value::Array(items) => {
            let labels = [name].into_iter().chain(std::iter::repeat(""));
            doc.rows.extend(labels.zip(items).map(|(label, item)| field(label, &plain(item), Ink::Text)));
        }
        _ => doc.push(field(name, &plain(value), Ink::Text)),
    }
}

/// A control has no receipt, so the pane shows what the controls settled.
fn environment(bug: &BugRecord) -> Doc {
    let timeouts = bug.environment.timeouts_ms.map(text::duration).join(", ");
    let date = bug.date.map(|day| day.to_string());
    let left_out = (!bug.left_out_tests.is_empty()).then(|| bug.left_out_tests.join(", "));
    let fields = [
        ("runner", Some(bug.runner.as_str())),
        ("runner_note", bug.runner_note.as_deref()),
        ("full_note", bug.full_note.as_deref()),
        ("jdk", Some(&bug.versions.jdk)),
        ("defects4j", bug.versions.defects4j.as_deref()),
        ("locale", Some(&bug.environment.locale)),
        ("time_zone", Some(&bug.environment.time_zone)),
        ("heap", Some(&bug.environment.heap)),
        ("timeouts", Some(&timeouts)),
        ("report", bug.report_url.as_deref()),
        ("date", date.as_deref()),
        ("left_out_tests", left_out.as_deref()),
    ];
    let rows = fields.into_iter().filter_map(|(name, value)| Some(field(name, value?, Ink::Text))).collect();
    Doc { rows, ..Doc::titled("environment") }
}
