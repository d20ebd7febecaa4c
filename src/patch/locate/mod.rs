//! Finds the one place in a file that a hunk means. Content decides; line numbers only break ties.

mod choose;
mod explain;
mod fit;

use std::borrow::Cow;

use self::choose::choose;
use self::explain::explain;
use self::fit::{Fit, Slack, fits, is_known, is_verbatim};
use super::edit::{Hunk, Kind, Line};
use super::source::{Source, Splice};

/// A hunk in its place.
pub struct Placed {
    pub splices: Vec<Splice>,
    pub repairs: Vec<String>,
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
