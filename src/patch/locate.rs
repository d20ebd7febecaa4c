//! Finds the one place in a file that a hunk means. Content decides; line numbers only break ties.

use std::borrow::Cow;

use super::edit::{Hunk, Kind, Line};
use super::source::{Source, Splice};
use crate::text;

/// Beyond this many lines from a place, a line number says nothing for it.
const NEAR: usize = 25;

/// A hunk in its place.
pub struct Placed {
    pub splices: Vec<Splice>,
    pub repairs: Vec<String>,
}

/// Which lines may be missing from the hunk, or from the file.
#[derive(Clone, Copy, PartialEq)]
enum Slack {
    None,
    Blanks,
    Comments,
}

/// For each old line of a hunk, the file's line that it stands for.
struct Fit {
    /// Where the hunk's first line is, or would be.
    start: usize,
    lines: Vec<Option<usize>>,
}

impl Slack {
    fn covers(self, line: &str) -> bool {
        let line = line.trim();
        let is_comment = || line == "*" || ["//", "/*", "* ", "*/"].iter().any(|sign| line.starts_with(sign));
        match self {
            Self::None => false,
            Self::Blanks => line.is_empty(),
            Self::Comments => line.is_empty() || is_comment(),
        }
    }
}

/// The error continues a sentence that begins with the hunk's name.
pub fn place(source: &Source, hunk: &Hunk) -> Result<Placed, String> {
    let hunk = &settled(source, hunk);
    place_strictly(source, hunk).or_else(|why| {
        let idle = changes_only_layout(source, hunk);
        let repairs = vec!["left out, since it has no clear place and changes only white space".to_owned()];
        idle.then_some(Placed { splices: Vec::new(), repairs }).ok_or(why)
    })
}

/// Wherever the hunk went, the code would stay the same; and it removes nothing that the file lacks.
fn changes_only_layout(source: &Source, hunk: &Hunk) -> bool {
    let side = |without: Kind| {
        let lines = hunk.lines.iter().filter(move |line| line.kind != without);
        lines.map(|line| line.text.trim()).filter(|text| !text.is_empty())
    };
    let mut removed = hunk.lines.iter().filter(|line| line.kind == Kind::Removed);
    side(Kind::Added).eq(side(Kind::Removed)) && removed.all(|line| is_known(source, line))
}

fn is_known(source: &Source, line: &Line) -> bool {
    line.text.trim().is_empty() || source.lines.iter().any(|text| same(line, text))
}

fn place_strictly(source: &Source, hunk: &Hunk) -> Result<Placed, String> {
    let old: Vec<&Line> = hunk.old().collect();
    if old.is_empty() {
        return place_insertion(source, hunk);
    }
    let all_blank = old.iter().all(|line| line.text.trim().is_empty());
    let mut slack = if all_blank { Slack::None } else { Slack::Blanks };
    let mut found = fits(source, &old, slack);
    if is_reversed(source, hunk, &found) {
        return Err("is reversed, or repeats what the file has already: its `+` lines are there now. \
                    Mark the lines of the original file with `-`, and the new ones with `+`."
            .to_owned());
    }
    if found.is_empty() {
        slack = Slack::Comments;
        found = fits(source, &old, slack);
    }
    if found.is_empty() {
        return Err(explain(source, &old));
    }
    let mut repairs = Vec::new();
    let fit = choose(source, hunk, &old, found, &mut repairs)?;
    if let Some(stated) = hunk.stated_start.filter(|&stated| stated != fit.start) {
        repairs.push(format!("found at line {}, not {}", fit.start + 1, stated + 1));
    }
    if slack == Slack::Comments {
        repairs.push("ignored differences in comments".to_owned());
    } else if !is_verbatim(source, &old, &fit) {
        repairs.push("ignored differences in white space".to_owned());
    }
    Ok(Placed { splices: splices(source, hunk, &fit), repairs })
}

/// Whether the hunk fits at all, be it in several places.
pub fn fits_somewhere(source: &Source, hunk: &Hunk) -> bool {
    let old: Vec<&Line> = hunk.old().collect();
    changes_only_layout(source, hunk)
        || old.iter().all(|line| line.text.trim().is_empty())
        || [Slack::Blanks, Slack::Comments].into_iter().any(|slack| !fits(source, &old, slack).is_empty())
}

/// Takes in the doubtful lines that the file has: they are removals, and not a rationale.
fn settled(source: &Source, hunk: &Hunk) -> Hunk {
    let mut hunk = hunk.clone();
    let taken = hunk.doubtful.iter().take_while(|line| is_known(source, line)).count();
    let taken = hunk.doubtful[..taken].iter().rposition(|line| line.kind == Kind::Removed).map_or(0, |at| at + 1);
    hunk.lines.extend(hunk.doubtful.drain(..taken));
    hunk
}

fn place_insertion(source: &Source, hunk: &Hunk) -> Result<Placed, String> {
    let stated = hunk.stated_start.filter(|&at| hunk.stated_insertion && at <= source.lines.len());
    let at_end = (hunk.at_end || source.lines.is_empty()).then_some(source.lines.len());
    let at =
        at_end.or(stated).ok_or("has no context, so its place is unknown. Add three unchanged lines around it.")?;
    let new = hunk.lines.iter().map(|line| line.text.clone()).collect();
    let repairs = at_end.is_none().then(|| "placed by its line number alone".to_owned());
    Ok(Placed { splices: vec![Splice { old: at..at, new }], repairs: repairs.into_iter().collect() })
}

/// A removed line may differ in the width of its white space; a context line also in where it has any.
fn same(line: &Line, text: &str) -> bool {
    if line.kind == Kind::Removed {
        return line.text.split_whitespace().eq(text.split_whitespace());
    }
    line.text.chars().filter(|c| !c.is_whitespace()).eq(text.chars().filter(|c| !c.is_whitespace()))
}

fn matches(line: &Line, text: &str, slack: Slack) -> bool {
    fn code(text: &str) -> &str {
        text.split(" //").next().unwrap_or(text).trim()
    }
    same(line, text) || (slack == Slack::Comments && line.kind == Kind::Context && code(&line.text) == code(text))
}

/// Every place where the lines that `slack` does not cover follow each other as in the hunk.
fn fits(source: &Source, old: &[&Line], slack: Slack) -> Vec<Fit> {
    let wanted: Vec<usize> = (0..old.len()).filter(|&at| !slack.covers(&old[at].text)).collect();
    let present: Vec<usize> = (0..source.lines.len()).filter(|&at| !slack.covers(&source.lines[at])).collect();
    if wanted.is_empty() {
        return Vec::new();
    }
    present
        .windows(wanted.len())
        .filter(|window| wanted.iter().zip(*window).all(|(&line, &at)| matches(old[line], &source.lines[at], slack)))
        .filter_map(|window| align(source, old, &wanted, window, slack))
        .collect()
}

/// Pairs off the lines between and around the matched ones. Only a blank line can be removed without being there.
fn align(source: &Source, old: &[&Line], wanted: &[usize], window: &[usize], slack: Slack) -> Option<Fit> {
    let mut lines = vec![None; old.len()];
    let covered = |at: &usize| slack.covers(&source.lines[*at]);
    let mut before = (0..window[0]).rev().take_while(covered);
    for line in (0..wanted[0]).rev() {
        lines[line] = take_match(&mut before, source, old[line]);
    }
    for (index, (&first, &at)) in wanted.iter().zip(window).enumerate() {
        lines[first] = Some(at);
        let mut after = (at + 1..source.lines.len()).take_while(covered);
        for line in first + 1..wanted.get(index + 1).copied().unwrap_or(old.len()) {
            lines[line] = take_match(&mut after, source, old[line]);
        }
    }
    let lost = |(line, at): (&&Line, &Option<usize>)| {
        line.kind == Kind::Removed && at.is_none() && !line.text.trim().is_empty()
    };
    (!old.iter().zip(&lines).any(lost)).then(|| Fit { start: window[0].saturating_sub(wanted[0]), lines })
}

/// Advances `free` past its first line that matches, and leaves it alone if none does.
fn take_match(free: &mut (impl Iterator<Item = usize> + Clone), source: &Source, line: &Line) -> Option<usize> {
    let mut ahead = free.clone();
    let at = ahead.find(|&at| same(line, &source.lines[at]))?;
    *free = ahead;
    Some(at)
}

fn is_verbatim(source: &Source, old: &[&Line], fit: &Fit) -> bool {
    let mut pairs = old.iter().zip(&fit.lines).zip(fit.start..);
    pairs.all(|((line, &at), expected)| at == Some(expected) && source.lines[expected] == line.text)
}

/// The file has the hunk's new lines where it should have the old ones.
fn is_reversed(source: &Source, hunk: &Hunk, forward: &[Fit]) -> bool {
    let adds_words =
        hunk.lines.iter().any(|line| line.kind == Kind::Added && line.text.contains(char::is_alphanumeric));
    let adds = |line: Option<&Line>| !hunk.has(Kind::Removed) && line.is_some_and(|line| line.kind == Kind::Added);
    let (opens, closes) = (adds(hunk.lines.first()), adds(hunk.lines.last()));
    if !adds_words || !(forward.is_empty() || opens || closes) {
        return false;
    }
    let reversed = hunk.reversed();
    let backward = fits(source, &reversed.old().collect::<Vec<_>>(), Slack::Blanks);
    // At an end of the file an insertion has context on one side only, and fits whether or not it has been made.
    let is_code = |line: &Cow<str>| !line.trim().is_empty();
    let (first, last) = (source.lines.iter().position(is_code), source.lines.iter().rposition(is_code));
    let at_edge = |back: &&Fit| (opens && back.lines.contains(&first)) || (closes && back.lines.contains(&last));
    let is_made = |fit: &Fit| {
        backward.iter().filter(at_edge).any(|back| fit.lines.iter().flatten().all(|&at| back.lines.contains(&Some(at))))
    };
    !backward.is_empty() && forward.iter().all(is_made)
}

fn choose(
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

fn splices(source: &Source, hunk: &Hunk, fit: &Fit) -> Vec<Splice> {
    let mut done: Vec<Splice> = Vec::new();
    let mut places = fit.lines.iter();
    let mut next = fit.lines.iter().flatten().next().copied().unwrap_or(fit.start);
    let mut changing = false;
    for line in &hunk.lines {
        let place = if line.kind == Kind::Added { None } else { places.next().copied().flatten() };
        match (line.kind, place, done.last_mut().filter(|_| changing)) {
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
        changing = line.kind != Kind::Context;
        next = place.map_or(next, |at| at + 1);
    }
    done
}

/// Names the first line at which the hunk and the file part ways.
fn explain(source: &Source, old: &[&Line]) -> String {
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
