//! The receipt pane: every field of a round's receipt, with its ledger and verdicts.

use serde_json::Value;

use crate::record::{BugRecord, FaultLocation, Origin, Receipt, Review, ReviewStatus};
use crate::text;
use crate::tui::doc::{Doc, Row, fit};
use crate::tui::glyphs;
use crate::tui::theme::Ink;

const LABEL: usize = 18;

/// Shown in this order, the hashes cut short; any other field follows them, and the hashes in full.
const FIRST: [&str; 14] = [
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
const APART: [&str; 7] =
    ["origin", "correct_review_status", "fault_location", "prompt_sections", "rationale", "failure_summary", "rungs"];

fn field(label: &str, value: Row) -> Row {
    value.gutter(fit(label, LABEL), Ink::Dim)
}

fn add(doc: &mut Doc, name: &str, value: &Value) {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    match value {
        Value::Null => doc.push(field(name, Row::of("null", Ink::Dim))),
        Value::Object(fields) => {
            doc.push(field(name, Row::default()));
            fields.iter().for_each(|(inner, value)| add(doc, &format!("  {inner}"), value));
        }
        Value::Array(items) if items.is_empty() => doc.push(field(name, Row::of("none", Ink::Dim))),
        Value::Array(items) => {
            let labels = [name].into_iter().chain(std::iter::repeat(""));
            doc.rows.extend(labels.zip(items).map(|(label, item)| field(label, Row::of(plain(item), Ink::Text))));
        }
        _ => doc.push(field(name, Row::of(plain(value), Ink::Text))),
    }
}

/// `status` and `verdicts` are what this reviewer may see.
pub fn receipt(receipt: &Receipt, status: ReviewStatus, verdicts: &[&Review]) -> Doc {
    let mut doc = Doc::titled(receipt.outcome());
    if receipt.plausible {
        let (glyph, ink) = glyphs::review(status);
        let words = if status == ReviewStatus::Queued { "queued; m marks it" } else { status.as_str() };
        doc.push(field("review", Row::of(format!("{glyph} {words}"), ink)));
        doc.rows.extend(verdicts.iter().map(|review| field("", Row::of(review.summary(), Ink::Text))));
    }
    let warned = |is_usual: bool| if is_usual { Ink::Text } else { Ink::Warn };
    doc.push(field("origin", Row::of(receipt.origin.as_str(), warned(receipt.origin == Origin::Model))));
    let location = receipt.fault_location;
    doc.push(field("fault_location", Row::of(location.as_str(), warned(location == FaultLocation::None))));
    let fields = serde_json::to_value(receipt).unwrap_or_default();
    let (said, unsaid): (Vec<&str>, Vec<&str>) =
        FIRST.iter().partition(|name| !fields[**name].is_null() && fields[**name] != Value::Array(Vec::new()));
    for name in said {
        match fields[name].as_str().filter(|_| name.ends_with("_hash")) {
            Some(hash) => doc.push(field(name, Row::of(text::clip(hash, 13), Ink::Text))),
            None => add(&mut doc, name, &fields[name]),
        }
    }
    if !receipt.prompt_sections.is_empty() {
        doc.heading("Ledger");
    }
    for part in &receipt.prompt_sections {
        let row = Row::of(&part.name, Ink::Text).bold(if part.oracle { "  ORACLE" } else { "" }, Ink::Warn);
        doc.push(
            row.with(format!("  {}", part.source), Ink::Dim).gutter(format!("{:>6} B  ", part.bytes), Ink::Number),
        );
    }
    if !receipt.rationale.is_empty() {
        doc.heading("Rationale");
        doc.text(&receipt.rationale, Ink::Text);
    }
    doc.heading("Other fields");
    for (name, value) in fields.as_object().into_iter().flatten() {
        let is_above = FIRST.contains(&name.as_str()) && !unsaid.contains(&name.as_str()) && !name.ends_with("_hash");
        if !APART.contains(&name.as_str()) && !is_above {
            add(&mut doc, name, value);
        }
    }
    doc
}

/// A control has no receipt, so the pane shows what the controls settled.
pub fn environment(bug: &BugRecord) -> Doc {
    let mut doc = Doc::titled("environment");
    let timeouts = bug.environment.timeouts_ms.map(text::duration).join(", ");
    let fields = [
        ("runner", Some(bug.runner.as_str())),
        ("runner_note", bug.runner_note.as_deref()),
        ("jdk", Some(&bug.versions.jdk)),
        ("defects4j", bug.versions.defects4j.as_deref()),
        ("locale", Some(&bug.environment.locale)),
        ("time_zone", Some(&bug.environment.time_zone)),
        ("heap", Some(&bug.environment.heap)),
        ("timeouts", Some(&timeouts)),
        ("report", bug.report_url.as_deref()),
    ];
    doc.rows.extend(fields.into_iter().filter_map(|(name, value)| Some(field(name, Row::of(value?, Ink::Text)))));
    doc
}
