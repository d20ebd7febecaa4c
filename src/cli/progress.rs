//! What an engine does, on standard error: a line for each thing that happens and, on a terminal, a bar below them.

use std::io::{self, IsTerminal, Write};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::engine::Notice;
use crate::record::{BugId, BugRecord, Origin, Receipt, TestId};
use crate::text;

/// A line names at most so many tests.
const NAMED_TESTS: usize = 3;

pub struct Progress {
    bar: ProgressBar,
}

impl Progress {
    /// `total` counts the `things`, and is asked only where a bar is shown.
    pub fn new(things: &'static str, total: impl FnOnce() -> usize) -> Self {
        if !io::stderr().is_terminal() {
            return Self::without_bar();
        }
        let style = ProgressStyle::with_template("{spinner} {wide_bar} {pos}/{len} {prefix}  {elapsed}");
        let bar = ProgressBar::new(total() as u64).with_prefix(things);
        bar.set_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        bar.enable_steady_tick(Duration::from_millis(250));
        Self { bar }
    }

    pub fn without_bar() -> Self {
        Self { bar: ProgressBar::hidden() }
    }

    /// One more of the things is done.
    pub fn advance(&self) {
        self.bar.inc(1);
    }

    /// Whatever prints while the bar is shown goes through here.
    pub fn above_bar<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    pub fn say(&self, line: &str) {
        // A run goes on when no one is left to read this.
        let _ = self.above_bar(|| writeln!(io::stderr(), "{}", text::neutralise(line)));
    }

    pub fn tell(&self, notice: Notice) {
        let line = match notice {
            Notice::Waiting { bug, reason } => format!("{bug}: waiting for {reason}"),
            Notice::Preparing(bug) => format!("{bug}: checkout and controls"),
            Notice::Prepared(record) => prepared(record),
            Notice::Backoff { key, until, reason } => {
                let seconds = until.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0);
                format!("{key}: trying again in {seconds:.0} s: {reason}")
            }
            Notice::Committed(receipt) | Notice::Judged { receipt, .. } => committed(receipt),
            Notice::Searched { key, refutation } => format!("{key}: counterexample: {}", refutation.summary()),
            Notice::Halted { subject, cause, message } => format!("{subject}: {cause}: {message}"),
            Notice::Paused => "paused; `patchdeck resume` lifts the pause".to_owned(),
            Notice::TrialOver | Notice::Revalidated { .. } => return self.advance(),
        };
        self.say(&line);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

pub fn prepared(record: &BugRecord) -> String {
    let BugRecord { bug_id, runner, .. } = record;
    if let Some(reason) = &record.unreproducible {
        return format!("{bug_id}: unreproducible: {reason}");
    }
    let mut line = format!("{bug_id}: controls pass; runner {runner}");
    line.extend(record.runner_note.iter().map(|note| format!(", as {note}")));
    line.extend(record.full_note.iter().map(|note| format!("; the full rung stays on plain, as {note}")));
    if !record.environment_failures.is_empty() {
        line += &format!(
            "; {} excused, failing whatever the patch",
            text::count(record.environment_failures.len(), "test")
        );
    }
    if !record.left_out_tests.is_empty() {
        line += &format!("; {} left out, not compiling", text::count(record.left_out_tests.len(), "test source"));
    }
    line
}

pub fn committed(receipt: &Receipt) -> String {
    let mut line = format!("{}: {}", receipt.key(), receipt.outcome());
    if receipt.origin == Origin::Scripted {
        line += " (scripted reply)";
    }
    line.extend(
        receipt.duplicate_of.as_ref().or(receipt.same_bytecode_as.as_ref()).map(|twin| format!(" (as {twin})")),
    );
    if !receipt.flaky_tests.is_empty() {
        line += &format!("; flaky: {}", names(&receipt.flaky_tests));
    }
    if receipt.plausible && !receipt.excused_covering.is_empty() {
        line += &format!("; warning: excused, but runs a changed line: {}", names(&receipt.excused_covering));
    }
    line
}

pub fn left_out(bug: &BugId, error: &anyhow::Error) -> String {
    format!("error: patches of {bug} are left out: {error:#}")
}

fn names(tests: &[TestId]) -> String {
    let named: Vec<&str> = tests.iter().take(NAMED_TESTS).map(TestId::short).collect();
    match tests.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
