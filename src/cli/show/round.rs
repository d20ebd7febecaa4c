//! One round in full.

use std::fmt::Write;

use anyhow::{Context, Result};

use crate::record::{PromptSection, Receipt, Refutation, Reply, ReviewStatus, RungRecord, TestId};
use crate::review::Reviews;
use crate::store::Folder;
use crate::text;

/// `plausible, judged correct`, and any doubt that the tests leave.
pub fn headline(receipt: &Receipt) -> String {
    let mut parts = vec![receipt.outcome()];
    match receipt.correct_review_status {
        ReviewStatus::NotApplicable => {}
        ReviewStatus::Queued => parts.push("not reviewed".to_owned()),
        verdict => parts.push(format!("judged {verdict}")),
    }
    if !receipt.flaky_tests.is_empty() {
        parts.push(text::count(receipt.flaky_tests.len(), "flaky test"));
    }
    if !receipt.excused_covering.is_empty() {
        let tests = text::count(receipt.excused_covering.len(), "excused test");
        parts.push(format!("warning: changes a line that is run by {tests}"));
    }
    parts.join(", ")
}

pub fn in_full(folder: &Folder, reviews: &Reviews, receipt: &Receipt) -> Result<String> {
    let mut out = format!("{}: {}\n", receipt.key(), headline(receipt));
    let model = receipt.model.as_ref().map(|model| format!(", model {model}")).unwrap_or_default();
    writeln!(out, "origin {}{model}, fault_location {}", receipt.origin, receipt.fault_location)?;
    if let Some(first) = &receipt.duplicate_of {
        writeln!(out, "the same patch as {first}, whose outcome it reuses")?;
    } else if let Some(first) = &receipt.same_bytecode_as {
        writeln!(out, "the same bytecode as {first}, whose relevant and full rungs it reuses")?;
    }

    out += &section("Agent", receipt.agent.iter().flat_map(|run| [vec![run.summary()], run.warnings()].concat()));
    out += &section("Ladder", receipt.rungs.iter().map(rung_line).chain(receipt.runner_note.clone()));
    out += &section("Failure summary", receipt.failure_summary.lines());
    out += &section("Flaky tests, which failed in some runs only", receipt.flaky_tests.iter().map(TestId::as_str));
    out += &excused_section(receipt);
    out += &section("Repairs to the diff", &receipt.repairs);
    out += &section("Ledger", receipt.prompt_sections.iter().map(ledger_line));
    out += &section("Counterexample", folder.refutation_of(receipt)?.iter().flat_map(Refutation::lines));
    out += &verdict_section(reviews, receipt);
    out += &section(
        "Files",
        [&receipt.prompt_file, &receipt.trajectory_file, &receipt.reply_file, &receipt.patch_file]
            .into_iter()
            .flatten(),
    );

    // A reply with no call behind it is the patch as someone gave it.
    let reply = receipt.reply_file.as_ref().filter(|_| receipt.prompt_file.is_some());
    if let Some(reply) = reply.map(|path| folder.read_json::<Reply>(path)).transpose()?.flatten() {
        out += &section("Reasoning", reply.reasoning.trim().lines());
        out += &section("Reply", reply.text.trim().lines());
    }
    if let Some(path) = &receipt.patch_file {
        let patch = folder.read(path)?.with_context(|| format!("{path} is missing"))?;
        write!(out, "\n{}", text::decode(&patch))?;
    }
    Ok(out)
}

/// Nothing, where there are no lines.
fn section(title: &str, lines: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let body: String = lines.into_iter().map(|line| format!("  {}\n", line.as_ref())).collect();
    if body.is_empty() { body } else { format!("\n{title}\n{body}") }
}

fn rung_line(record: &RungRecord) -> String {
    let RungRecord { rung, status, runner, tests_run, tests_failed, .. } = record;
    let time = text::duration(record.millis);
    let tests = if *tests_run > 0 { format!("{tests_failed} of {tests_run} failed") } else { String::new() };
    let log = record.log_file.as_deref().unwrap_or_default();
    format!("{rung:<9}{status:<8}{runner:<6}{time:>8}  {tests:<18} {log}").trim_end().to_owned()
}

fn excused_section(receipt: &Receipt) -> String {
    let tests = &receipt.environment_failures;
    let line = |test: &TestId| {
        let covers = receipt.excused_covering.contains(test);
        format!("{test}{}", if covers { "  WARNING: it runs a line that this patch changed" } else { "" })
    };
    let title = format!("{}, failing on the fixed version too", text::count(tests.len(), "excused test"));
    section(&title, tests.iter().map(line))
}

fn ledger_line(part: &PromptSection) -> String {
    let oracle = if part.oracle { "ORACLE: " } else { "" };
    format!("{:<24}{:>7} bytes  {oracle}{}", part.name, part.bytes, part.source)
}

fn verdict_section(reviews: &Reviews, receipt: &Receipt) -> String {
    let hash = receipt.tokens_hash.iter().filter(|_| receipt.plausible);
    let verdicts = hash.flat_map(|hash| reviews.standing(&receipt.bug_id, hash));
    section("Verdicts", verdicts.map(|review| review.summary()))
}
