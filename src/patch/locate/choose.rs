//! Breaks the tie between places that a hunk fits, or refuses to.

use super::explain::explain;
use super::fit::{Fit, is_verbatim};
use crate::patch::edit::{Hunk, Line};
use crate::patch::source::Source;

/// Beyond this many lines from a place, a line number says nothing for it.
const NEAR: usize = 25;

pub fn choose(
    source: &Source,
    hunk: &Hunk,
    old: &[&Line],
    mut fits: Vec<Fit>,
    repairs: &mut Vec<String>,
) -> Result<Fit, String> {
    let places = fits.len();
    let mut narrow = |reason: &str, fits: &mut Vec<Fit>, keep: &dyn Fn(&Fit) -> bool| {
        if fits.len() > 1 && fits.iter().any(keep) {
            fits.retain(keep);
            if fits.len() == 1 {
                repairs.push(format!("chose among {places} places by {reason}"));
            }
        }
    };
    let verbatim = |fit: &Fit| is_verbatim(source, old, fit);
    narrow("its line number", &mut fits, &|fit| Some(fit.start) == hunk.stated_start && verbatim(fit));
    narrow("its line number", &mut fits, &|fit| Some(fit.start) == hunk.stated_start);
    let last_code = source.lines.iter().rposition(|line| !line.trim().is_empty());
    narrow("the end of the file", &mut fits, &|fit| hunk.at_end && fit.lines.contains(&last_code));
    let scope = scope(source, &hunk.heading);
    narrow("its heading", &mut fits, &|fit| scope.contains(&fit.lines.iter().flatten().last().copied().unwrap_or(0)));
    // Indentation and a near line number each count only if the other does not speak against it.
    let nearest = hunk.stated_start.and_then(|stated| clearly_nearest(&fits, stated));
    let exact: Vec<usize> = fits.iter().filter(|fit| verbatim(fit)).map(|fit| fit.start).collect();
    match nearest {
        Some(start) if exact.is_empty() || exact.contains(&start) => {
            narrow("its line number", &mut fits, &|fit| fit.start == start);
        }
        Some(_) => {}
        None => narrow("its white space", &mut fits, &verbatim),
    }
    if fits.len() > 1 {
        let lines: Vec<String> = fits.iter().take(5).map(|fit| (fit.start + 1).to_string()).collect();
        return Err(format!(
            "fits {} places (lines {}{}). Add unchanged lines around it until only one fits.",
            fits.len(),
            lines.join(", "),
            if fits.len() > lines.len() { ", …" } else { "" }
        ));
    }
    fits.pop().ok_or_else(|| explain(source, old))
}

fn clearly_nearest(fits: &[Fit], stated: usize) -> Option<usize> {
    let mut distances: Vec<(usize, usize)> = fits.iter().map(|fit| (fit.start.abs_diff(stated), fit.start)).collect();
    distances.sort_unstable();
    match distances[..] {
        [(best, start), (second, _), ..] if best <= NEAR && second > 3 * best => Some(start),
        _ => None,
    }
}

/// The block that the only line starting with `heading` opens, going by indentation.
fn scope(source: &Source, heading: &str) -> std::ops::Range<usize> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut openers = (0..source.lines.len()).filter(|&at| !heading.is_empty() && source.lines[at].contains(heading));
    let (Some(start), None) = (openers.next(), openers.next()) else { return 0..0 };
    let closes = |&at: &usize| {
        let line = &source.lines[at];
        !matches!(line.trim(), "" | "{") && indent(line) <= indent(&source.lines[start])
    };
    start..(start + 1..source.lines.len()).find(closes).map_or(source.lines.len(), |end| end + 1)
}
