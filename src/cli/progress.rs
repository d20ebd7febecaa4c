//! What an engine does, as lines on standard error.

use std::io::{self, Write};

use crate::engine::Note;
use crate::record::{BugRecord, Origin, Receipt};
use crate::text;

pub fn print(note: Note) {
    let line = match note {
        Note::Waiting(bug) => format!("{bug}: waiting for the engine that works on it"),
        Note::Preparing(bug) => format!("{bug}: checkout and controls"),
        Note::Prepared(record) => prepared(record),
        Note::Backoff { key, until, reason } => {
            let seconds = until.duration_since(jiff::Timestamp::now()).as_secs_f64().max(0.0);
            format!("{key}: trying again in {seconds:.0} s: {reason}")
        }
        Note::Committed(receipt) => committed(receipt),
        Note::Halted { subject, cause, message } => format!("{subject}: {cause}: {message}"),
        Note::Paused => "paused; `patchdeck resume` lifts the pause".to_owned(),
    };
    // A run goes on when no one is left to read this.
    let _ = writeln!(io::stderr(), "{}", text::neutralise(&line));
}

pub fn prepared(record: &BugRecord) -> String {
    let BugRecord { bug_id, runner, .. } = record;
    if let Some(reason) = &record.unreproducible {
        return format!("{bug_id}: unreproducible: {reason}");
    }
    let mut line = format!("{bug_id}: controls pass; runner {runner}");
    line.extend(record.runner_note.iter().map(|note| format!(", as {note}")));
    if !record.environment_failures.is_empty() {
        line += &format!("; {} failing whatever the patch", text::count(record.environment_failures.len(), "test"));
    }
    line
}

pub fn committed(receipt: &Receipt) -> String {
    let mut line = format!("{}: {}", receipt.key(), receipt.outcome());
    if receipt.origin == Origin::Scripted {
        line += " (scripted reply)";
    }
    line.extend(receipt.duplicate_of.iter().map(|twin| format!(" (as {twin})")));
    line
}
