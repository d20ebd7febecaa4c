//! Puts a hunk in its place, and says what it changes there.

use super::choose::{ambiguous, choose};
use super::explain::explain;
use super::fit::{Fit, Slack, fits, is_known, is_verbatim};
use super::{anchors, fragment};
use crate::patch::edit::{Hunk, Kind, Line};
use crate::patch::source::Source;
use crate::patch::splice::Splice;

pub struct Placed {
    pub splices: Vec<Splice>,
    pub repairs: Vec<String>,
}

impl Placed {
    fn repaired(splices: Vec<Splice>, repair: &str) -> Self {
        Self { splices, repairs: vec![repair.to_owned()] }
    }
}

/// The error continues a sentence that begins with the hunk's name. `signpost` is that of the hunk before.
pub fn place(source: &Source, hunk: &Hunk, signpost: Option<usize>) -> Result<Placed, String> {
    let hunk = &with_doubts_settled(source, hunk);
    if !hunk.has(Kind::Added) && !hunk.has(Kind::Removed) {
        return check_context(source, hunk);
    }

    let placed =
        if hunk.old().next().is_none() { insert(source, hunk, signpost) } else { replace(source, hunk, signpost) };
    if placed.is_err() && changes_only_layout(source, hunk) {
        return Ok(Placed::repaired(Vec::new(), "left out, since it has no clear place and changes only white space"));
    }
    placed
}

/// A statement that the file lacks, in a hunk with no marks, is an edit that has lost them.
fn check_context(source: &Source, hunk: &Hunk) -> Result<Placed, String> {
    let is_new_statement = |line: &&Line| line.text.trim_end().ends_with(';') && !is_known(source, line);
    match hunk.lines.iter().find(is_new_statement) {
        Some(_) => Err(format!("has no `-` or `+` line, and {}", explain(source, hunk))),
        None => Ok(Placed { splices: Vec::new(), repairs: Vec::new() }),
    }
}

/// The last line of code that a hunk quotes, if it changes nothing and has one clear place. It leads to the next.
pub fn signpost(source: &Source, hunk: &Hunk, signpost: Option<usize>) -> Option<usize> {
    if !changes_only_layout(source, hunk) {
        return None;
    }
    let fit = choose(source, hunk, fits(source, hunk, Slack::Blanks), signpost).ok()?.fit;
    fit.lines.into_iter().flatten().rfind(|&at| !source.lines[at].trim().is_empty())
}

/// Whether the hunk fits at all, be it in several places.
pub fn fits_somewhere(source: &Source, hunk: &Hunk) -> bool {
    if hunk.old().all(Line::is_blank) {
        return !hunk.is_anchored() || !anchors::scopes(source, &hunk.anchors).is_empty();
    }
    changes_only_layout(source, hunk)
        || [Slack::Blanks, Slack::Comments].into_iter().any(|slack| !fits(source, hunk, slack).is_empty())
        || !fragment::splices(source, hunk).is_empty()
}

/// Wherever the hunk went, the code would stay the same; and it removes nothing that the file lacks.
fn changes_only_layout(source: &Source, hunk: &Hunk) -> bool {
    let code = |kind: Kind| hunk.side(kind).map(str::trim).filter(|text| !text.is_empty());
    let mut removed = hunk.lines.iter().filter(|line| line.kind == Kind::Removed);
    code(Kind::Removed).eq(code(Kind::Added)) && removed.all(|line| is_known(source, line))
}

/// Takes in the doubtful lines that the file has: they are removals, and not a rationale.
fn with_doubts_settled(source: &Source, hunk: &Hunk) -> Hunk {
    let known = hunk.doubtful.iter().take_while(|line| is_known(source, line)).count();
    let taken = hunk.doubtful[..known].iter().rposition(|line| line.kind == Kind::Removed).map_or(0, |at| at + 1);
    Hunk { lines: [&hunk.lines[..], &hunk.doubtful[..taken]].concat(), doubtful: Vec::new(), ..hunk.clone() }
}

fn insert(source: &Source, hunk: &Hunk, signpost: Option<usize>) -> Result<Placed, String> {
    let before = |at: usize| vec![Splice { old: at..at, new: hunk.side(Kind::Added).map(str::to_owned).collect() }];
    if hunk.at_end || source.lines.is_empty() {
        return Ok(Placed { splices: before(source.lines.len()), repairs: Vec::new() });
    }
    if let Some(at) = hunk.stated_start.filter(|&at| hunk.stated_insertion && at <= source.lines.len()) {
        return Ok(Placed::repaired(before(at), "placed by its line number alone"));
    }
    if hunk.is_anchored()
        && let Some(at) = anchors::insertion_point(source, &hunk.anchors, signpost)
    {
        return Ok(Placed::repaired(before(at), "placed after the line that its `@@` names"));
    }
    Err("has no context, so its place is unknown. Add three unchanged lines around it.".to_owned())
}

fn replace(source: &Source, hunk: &Hunk, signpost: Option<usize>) -> Result<Placed, String> {
    let strict = if hunk.old().all(Line::is_blank) { Slack::None } else { Slack::Blanks };
    let strict_fits = fits(source, hunk, strict);
    if is_reversed(source, hunk, &strict_fits) {
        return Err("is reversed, or repeats what the file has already: its `+` lines are there now. \
                    Mark the lines of the original file with `-`, and the new ones with `+`."
            .to_owned());
    }

    let ignores_comments = strict_fits.is_empty();
    let found = if ignores_comments { fits(source, hunk, Slack::Comments) } else { strict_fits };
    if found.is_empty() {
        return replace_within_lines(source, hunk);
    }

    let choice = choose(source, hunk, found, signpost)?;
    let fit = choice.fit;
    let mut repairs = Vec::from_iter(choice.repair);
    if let Some(stated) = hunk.stated_start.filter(|&stated| stated != fit.start) {
        repairs.push(format!("found at line {}, not {}", fit.start + 1, stated + 1));
    }
    if ignores_comments {
        repairs.push("ignored differences in comments".to_owned());
    } else if !is_verbatim(source, hunk, &fit) {
        repairs.push("ignored differences in white space".to_owned());
    }
    Ok(Placed { splices: splices(source, hunk, &fit), repairs })
}

fn replace_within_lines(source: &Source, hunk: &Hunk) -> Result<Placed, String> {
    let splices = fragment::splices(source, hunk);
    match splices.len() {
        0 => Err(explain(source, hunk)),
        1 => Ok(Placed::repaired(splices, "found as part of a line")),
        _ => Err(ambiguous(&splices.iter().map(|splice| splice.old.start).collect::<Vec<_>>())),
    }
}

/// The file has the hunk's new lines where it should have the old ones.
fn is_reversed(source: &Source, hunk: &Hunk, forward: &[Fit]) -> bool {
    let adds_words =
        hunk.lines.iter().any(|line| line.kind == Kind::Added && line.text.contains(char::is_alphanumeric));
    let only_adds = |line: Option<&Line>| !hunk.has(Kind::Removed) && line.is_some_and(|line| line.kind == Kind::Added);
    let adds_at_start = only_adds(hunk.lines.first());
    let adds_at_end = only_adds(hunk.lines.last());
    if !adds_words || !(forward.is_empty() || adds_at_start || adds_at_end) {
        return false;
    }

    // At an end of the file an insertion has context on one side only, and fits whether or not it has been made.
    let first_code = source.lines.iter().position(|line| !line.trim().is_empty());
    let last_code = source.lines.iter().rposition(|line| !line.trim().is_empty());
    let is_at_edge = |fit: &&Fit| {
        (adds_at_start && fit.lines.contains(&first_code)) || (adds_at_end && fit.lines.contains(&last_code))
    };
    let backward = fits(source, &hunk.reversed(), Slack::Blanks);
    let is_made = |fit: &Fit| backward.iter().filter(is_at_edge).any(|made| made.covers(fit));
    !backward.is_empty() && forward.iter().all(is_made)
}

fn splices(source: &Source, hunk: &Hunk, fit: &Fit) -> Vec<Splice> {
    let mut done: Vec<Splice> = Vec::new();
    let mut places = fit.lines.iter();
    let mut next = fit.lines.iter().flatten().next().copied().unwrap_or(fit.start);
    let mut is_changing = false;
    for line in &hunk.lines {
        let place = if line.kind == Kind::Added { None } else { places.next().copied().flatten() };
        match (line.kind, place, done.last_mut().filter(|_| is_changing)) {
            (Kind::Added, _, Some(open)) => open.new.push(line.text.clone()),
            (Kind::Added, _, None) => done.push(Splice { old: next..next, new: vec![line.text.clone()] }),
            // Blank lines that the hunk forgot inside a removed stretch go with it.
            (Kind::Removed, Some(at), Some(open)) if source.lines[next..at].iter().all(|gap| gap.trim().is_empty()) => {
                open.old.end = at + 1;
            }
            (Kind::Removed, Some(at), _) => done.push(Splice { old: at..at + 1, new: Vec::new() }),
            (Kind::Context, Some(_), _) => {}
            (_, None, _) => continue,
        }
        is_changing = line.kind != Kind::Context;
        next = place.map_or(next, |at| at + 1);
    }
    done
}
