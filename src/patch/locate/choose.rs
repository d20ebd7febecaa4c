//! Breaks the tie between places that a hunk fits, or refuses to.

use super::anchors;
use super::fit::{Fit, is_verbatim};
use crate::patch::edit::Hunk;
use crate::patch::source::Source;

/// Beyond this many lines from a place, a line number says nothing for it.
const NEAR: usize = 25;

pub struct Choice {
    pub fit: Fit,
    /// What broke the tie, if there was one.
    pub repair: Option<String>,
}

/// The places that are still in question.
struct Tie {
    fits: Vec<Fit>,
    /// The last reason that ruled any out.
    reason: Option<&'static str>,
}

impl Tie {
    /// Keeps the places that the reason speaks for, unless it speaks for none.
    fn narrow(&mut self, reason: &'static str, keep: impl Fn(&Fit) -> bool) {
        if self.fits.len() > 1 && self.fits.iter().any(&keep) {
            self.fits.retain(keep);
            self.reason = Some(reason);
        }
    }
}

/// `signpost` is the last line of a hunk just before this one that changes nothing.
pub fn choose(source: &Source, hunk: &Hunk, fits: Vec<Fit>, signpost: Option<usize>) -> Result<Choice, String> {
    let places = fits.len();
    let mut tie = Tie { fits, reason: None };
    if places > 1 {
        narrow_by_position(&mut tie, source, hunk, signpost);
        narrow_by_nearness(&mut tie, source, hunk);
    }

    match <[Fit; 1]>::try_from(tie.fits) {
        Ok([fit]) => Ok(Choice { fit, repair: tie.reason.map(|why| format!("chose among {places} places by {why}")) }),
        Err(fits) => Err(ambiguous(&fits.iter().map(|fit| fit.start).collect::<Vec<_>>())),
    }
}

/// Continues a sentence that begins with the hunk's name.
pub fn ambiguous(starts: &[usize]) -> String {
    let lines: Vec<String> = starts.iter().take(5).map(|start| (start + 1).to_string()).collect();
    let more = if starts.len() > lines.len() { ", …" } else { "" };
    format!(
        "fits {} places (lines {}{more}). Add unchanged lines around it until only one fits.",
        starts.len(),
        lines.join(", ")
    )
}

fn narrow_by_position(tie: &mut Tie, source: &Source, hunk: &Hunk, signpost: Option<usize>) {
    let is_as_stated = |fit: &Fit| Some(fit.start) == hunk.stated_start;
    tie.narrow("its line number", |fit| is_as_stated(fit) && is_verbatim(source, hunk, fit));
    tie.narrow("its line number", is_as_stated);

    let last_code = source.lines.iter().rposition(|line| !line.trim().is_empty());
    tie.narrow("the end of the file", |fit| hunk.at_end && fit.lines.contains(&last_code));

    let scopes = anchors::scopes(source, &hunk.anchors);
    tie.narrow("its heading", |fit| scopes.iter().any(|scope| scope.contains(&fit.last_line())));

    if let Some(signpost) = signpost {
        let scope = anchors::scope_from(source, signpost);
        tie.narrow("the hunk before it", |fit| fit.last_line() > signpost);
        tie.narrow("the hunk before it", |fit| scope.contains(&fit.last_line()));
    }
}

/// Indentation and a near line number each count only if the other does not speak against it.
fn narrow_by_nearness(tie: &mut Tie, source: &Source, hunk: &Hunk) {
    let exact: Vec<usize> = tie.fits.iter().filter(|fit| is_verbatim(source, hunk, fit)).map(|fit| fit.start).collect();
    match hunk.stated_start.and_then(|stated| clearly_nearest(&tie.fits, stated)) {
        Some(start) if exact.is_empty() || exact.contains(&start) => {
            tie.narrow("its line number", |fit| fit.start == start);
        }
        Some(_) => {}
        None => tie.narrow("its white space", |fit| is_verbatim(source, hunk, fit)),
    }
}

fn clearly_nearest(fits: &[Fit], stated: usize) -> Option<usize> {
    let mut distances: Vec<(usize, usize)> = fits.iter().map(|fit| (fit.start.abs_diff(stated), fit.start)).collect();
    distances.sort_unstable();
    match distances[..] {
        [(best, start), (second, _), ..] if best <= NEAR && second > 3 * best => Some(start),
        _ => None,
    }
}
