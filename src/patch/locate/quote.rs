//! Quotes the lines that a hunk most likely meant, so that the model can write it again without guessing.

use super::place::fits_somewhere;
use crate::patch::edit::Hunk;
use crate::patch::source::Source;
use crate::text;

const AROUND: usize = 3;
const MOST_LINES: usize = 40;
/// With the rest of the message, it stays within a failure summary's limit.
const MOST_CHARS: usize = 1200;
/// Two lines that are less alike have nothing to do with each other.
const LEAST_LIKENESS: f64 = 0.5;

/// A paragraph to follow the refusal. `None` where the hunk does fit, or nothing in the file is like it.
pub fn likely_place(source: &Source, hunk: &Hunk) -> Option<String> {
    if fits_somewhere(source, hunk) {
        return None;
    }
    let wanted: Vec<&str> = hunk.old().map(|line| line.text.trim()).take(MOST_LINES).collect();
    let start = best_start(&source.lines.iter().map(|line| line.trim()).collect::<Vec<_>>(), &wanted)?;

    let first = start.saturating_sub(AROUND);
    let mut quoted = String::new();
    for line in source.lines.iter().skip(first).take(wanted.len() + 2 * AROUND) {
        if quoted.len() + line.len() > MOST_CHARS {
            break;
        }
        quoted.extend([line, "\n"]);
    }
    (!quoted.is_empty()).then(|| format!("\n\nFrom line {} on, the file reads:\n```\n{quoted}```", first + 1))
}

/// Each of the hunk's lines votes for the start that its likes in the file imply, and a little for those near it.
fn best_start(lines: &[&str], wanted: &[&str]) -> Option<usize> {
    let mut votes = vec![0.0; lines.len()];
    for (offset, sought) in wanted.iter().enumerate().filter(|(_, line)| line.contains(char::is_alphanumeric)) {
        let sought = text::clip(sought, 200);
        for (at, line) in lines.iter().enumerate() {
            let likeness = strsim::sorensen_dice(&sought, &text::clip(line, 200));
            if likeness >= LEAST_LIKENESS {
                let start = at.saturating_sub(offset);
                let near = votes.iter_mut().enumerate().take(start + AROUND + 1).skip(start.saturating_sub(AROUND));
                near.for_each(|(near, vote)| *vote += likeness.powi(3) / (1 + near.abs_diff(start)) as f64);
            }
        }
    }
    let best = (0..votes.len()).rev().max_by(|&a, &b| votes[a].total_cmp(&votes[b]))?;
    (votes[best] > 0.0).then_some(best)
}
