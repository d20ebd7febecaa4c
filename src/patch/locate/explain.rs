//! Says why a hunk fits nowhere, so that the model can correct it.

use super::fit::{is_known, same};
use crate::patch::edit::{Hunk, Kind, Line};
use crate::patch::source::Source;
use crate::text;

/// Names the first line at which the hunk and the file part ways.
pub fn explain(source: &Source, hunk: &Hunk) -> String {
    let wanted: Vec<&Line> = hunk.old().filter(|line| !line.is_blank()).collect();
    let present: Vec<usize> = (0..source.lines.len()).filter(|&at| !source.lines[at].trim().is_empty()).collect();
    let fault = match wanted.iter().find(|line| line.kind == Kind::Removed && !is_known(source, line)) {
        Some(line) => absent_line(source, &present, line),
        None => first_difference(source, &present, &wanted),
    };
    format!("{fault} Copy the `-` and context lines exactly from the original file.")
}

fn absent_line(source: &Source, present: &[usize], line: &Line) -> String {
    let sought = text::clip(line.text.trim(), 200);
    let likeness = |&at: &usize| (strsim::sorensen_dice(&sought, &text::clip(source.lines[at].trim(), 200)), at);
    let closest = present.iter().map(likeness).filter(|(score, _)| *score > 0.6).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = closest.map(|(_, at)| format!(" The closest is line {}: {}.", at + 1, quote(&source.lines[at])));
    format!("removes a line that is not in the file: {}.{}", quote(&line.text), hint.unwrap_or_default())
}

fn first_difference(source: &Source, present: &[usize], wanted: &[&Line]) -> String {
    let agreed = |from: usize| {
        wanted.iter().zip(&present[from..]).take_while(|&(line, &at)| same(line, &source.lines[at])).count()
    };
    let from = (0..present.len()).rev().max_by_key(|&from| agreed(from)).unwrap_or(0);
    let length = agreed(from);
    match (wanted.get(length), present.get(from + length)) {
        (Some(line), Some(&at)) if length > 0 => format!(
            "does not match the file: it has {} where line {} is {}.",
            quote(&line.text),
            at + 1,
            quote(&source.lines[at])
        ),
        (Some(line), None) if length > 0 => format!("goes on past the end of the file with {}.", quote(&line.text)),
        (Some(line), _) => format!("has a context line that is not in the file: {}.", quote(&line.text)),
        (None, _) => "has only blank lines to go by, and they are not in the file.".to_owned(),
    }
}

fn quote(line: &str) -> String {
    format!("`{}`", text::clip(line.trim(), 160))
}
