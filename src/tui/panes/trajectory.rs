//! An agent's trajectory in the prompt pane: a line for each step, one of which may be open.

use serde_json::Value;

use crate::record::{AgentEnding, AgentRun, Reply, Step, ToolOutcome, ToolStep};
use crate::text::{self, count};
use crate::tui::doc::{Anchor, Doc, Row, code, markdown, short_count};
use crate::tui::load::Detail;
use crate::tui::style::Ink;

/// The pane is made again for every frame.
const MOST_OUTPUT_LINES: usize = 2000;

/// Returns the row of the step that is open.
pub fn add(doc: &mut Doc, detail: &Detail, open: Option<usize>) -> Option<usize> {
    let steps = &detail.trajectory.0;
    if steps.is_empty() {
        return None;
    }
    doc.heading("Trajectory");
    doc.anchor = Anchor::End;

    let mut open_row = None;
    let mut replies = 0;
    for (at, step) in steps.iter().enumerate() {
        replies += usize::from(matches!(step, Step::Model(_)));
        let number = if let Step::Model(_) = step { replies.to_string() } else { String::new() };
        let row = line(step).unwrapped().gutter(format!("{number:>2} "), Ink::Number);
        if open == Some(at) {
            open_row = Some(doc.rows.len());
            doc.push(Row { shade: Some(Ink::Selection), ..row });
            add_in_full(doc, step);
        } else {
            doc.push(row);
        }
    }
    if let Some(run) = detail.reply.as_ref().and_then(|reply| reply.agent.as_ref()) {
        add_ending(doc, run);
    }
    open_row
}

fn line(step: &Step) -> Row {
    match step {
        Step::Model(reply) => reply_line(reply),
        Step::Tool(tool) => tool_line(tool),
        Step::Output { text } => {
            Row::strong("output", Ink::Accent).with(format!("  {}", count(text.lines().count(), "line")), Ink::Dim)
        }
    }
}

fn reply_line(reply: &Reply) -> Row {
    let first_line =
        |text: &str| text.lines().find(|line| !line.trim().is_empty()).map(|line| text::clip(line, 200).into_owned());
    let row = match (first_line(&reply.text), first_line(&reply.reasoning)) {
        (Some(said), _) => Row::of(said, Ink::Text),
        (None, Some(thought)) => Row::of(thought, Ink::Dim),
        (None, None) => Row::of(count(reply.calls.len(), "call"), Ink::Dim),
    };
    let tokens = reply.input_tokens.zip(reply.output_tokens).map(|(input, output)| input.saturating_add(output));
    row.with(tokens.map(|tokens| format!("  {} tokens", short_count(tokens))).unwrap_or_default(), Ink::Dim)
}

fn tool_line(tool: &ToolStep) -> Row {
    let first_line = text::clip(tool.result.lines().next().unwrap_or_default(), 200).into_owned();
    let (sign, ink, result) = match tool.outcome {
        ToolOutcome::Done => ("·", Ink::Dim, count(tool.result.lines().count(), "line")),
        ToolOutcome::Submitted => ("·", Ink::Dim, String::new()),
        ToolOutcome::Refused => ("!", Ink::Warn, first_line),
        ToolOutcome::TestsPassed => ("✔", Ink::Pass, format!("passed, {}", text::duration(tool.millis))),
        ToolOutcome::TestsFailed => ("✗", Ink::Fail, first_line),
    };
    let input = tool.call.input().unwrap_or_default();
    let subjects = ["pattern", "name", "path", "tests"].iter().filter_map(|name| input.get(*name)).map(plain);
    let subject: String = subjects.filter(|it| !it.is_empty()).map(|it| format!(" {}", text::clip(&it, 80))).collect();
    Row::of(format!("{sign} "), ink)
        .bold(&tool.call.name, Ink::Accent)
        .with(subject, Ink::Text)
        .with(format!("  {result}"), ink)
}

fn add_in_full(doc: &mut Doc, step: &Step) {
    match step {
        Step::Model(reply) => {
            doc.text(&reply.reasoning, Ink::Dim);
            markdown::add(doc, &reply.text, None);
        }
        Step::Tool(tool) => {
            add_arguments(doc, tool);
            doc.text(&tool.result, Ink::Text);
        }
        Step::Output { text } => {
            let left_out = text.lines().count().saturating_sub(MOST_OUTPUT_LINES);
            doc.rows
                .extend((left_out > 0).then(|| Row::of(format!("{left_out} earlier lines are in the file"), Ink::Dim)));
            text.lines().skip(left_out).for_each(|line| doc.line(line, Ink::Text));
        }
    }
    doc.gap();
}

fn add_arguments(doc: &mut Doc, tool: &ToolStep) {
    let Ok(input) = tool.call.input() else { return doc.text(&tool.call.arguments, Ink::Dim) };
    for (name, value) in input.iter().map(|(name, value)| (name, plain(value))).filter(|(_, value)| !value.is_empty()) {
        if name == "patch" {
            doc.rows.extend(value.lines().map(code::raw_diff_row));
        } else {
            doc.text(&format!("{name}: {value}"), Ink::Dim);
        }
    }
}

fn add_ending(doc: &mut Doc, run: &AgentRun) {
    let ink = if run.ending == AgentEnding::Finished { Ink::Dim } else { Ink::Warn };
    doc.text(&run.summary(), ink);
    for warning in run.warnings() {
        doc.text(&warning, Ink::Warn);
    }
}

fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}
