//! Says why a hunk fits nowhere, so that the model can mend it.

use super::fit::{is_known, same};
use crate::patch::edit::{Kind, Line};
use crate::patch::source::Source;
use crate::text;

/// Names the first line at which the hunk and the file part ways.
pub fn explain(source: &Source, old: &[&Line]) -> String {
    const MEND: &str = "Copy the `-` and context lines exactly from the original file.";
    let quote = |line: &str| format!("`{}`", text::clip(line.trim(), 160));
    let wanted: Vec<&Line> = old.iter().copied().filter(|line| !line.text.trim().is_empty()).collect();
    let present: Vec<usize> = (0..source.lines.len()).filter(|&at| !source.lines[at].trim().is_empty()).collect();
    if let Some(line) = wanted.iter().find(|line| line.kind == Kind::Removed && !is_known(source, line)) {
        let sought = text::clip(line.text.trim(), 200);
        let likeness = |&at: &usize| (strsim::sorensen_dice(&sought, &text::clip(source.lines[at].trim(), 200)), at);
        let closest = present.iter().map(likeness).filter(|(score, _)| *score > 0.6).max_by(|a, b| a.0.total_cmp(&b.0));
        let hint = closest.map(|(_, at)| format!(" The closest is line {}: {}.", at + 1, quote(&source.lines[at])));
        return format!(
            "removes a line that is not in the file: {}.{} {MEND}",
            quote(&line.text),
            hint.unwrap_or_default()
        );
    }
    let agreed = |from: usize| {
        wanted.iter().zip(&present[from..]).take_while(|&(line, &at)| same(line, &source.lines[at])).count()
    };
    let (length, from) =
        (0..present.len()).rev().map(|from| (agreed(from), from)).max_by_key(|best| best.0).unwrap_or((0, 0));
    match (wanted.get(length), present.get(from + length)) {
        (Some(line), Some(&at)) if length > 0 => format!(
            "does not match the file: it has {} where line {} is {}. {MEND}",
            quote(&line.text),
            at + 1,
            quote(&source.lines[at])
        ),
        (Some(line), None) if length > 0 => {
            format!("goes on past the end of the file with {}. {MEND}", quote(&line.text))
        }
        (Some(line), _) => format!("has a context line that is not in the file: {}. {MEND}", quote(&line.text)),
        (None, _) => format!("has only blank lines to go by, and they are not in the file. {MEND}"),
    }
}
