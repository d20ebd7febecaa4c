//! Merges the members that listings declare into one file.

use std::collections::BTreeMap;

use super::members::{Identity, Member, Members};
use crate::patch::refusal::Refusal;
use crate::patch::splice::{self, Splice};
use crate::{java, text};

/// A member, and the listing that it is in.
#[derive(Clone, Copy)]
struct Given<'a> {
    listing: &'a Members,
    member: &'a Member,
}

pub fn splices(path: &str, file: &Members, listings: &[Members]) -> Result<Vec<Splice>, Refusal> {
    let (known, new): (Vec<Given>, Vec<Given>) = listings
        .iter()
        .flat_map(|listing| outermost(listing, file))
        .partition(|it| file.twins(it.member).next().is_some());

    let mut replacements = Vec::new();
    let mut changed_class = None;
    for given in known {
        let twin = twin(path, file, given)?;
        changed_class = twin.class.as_deref();
        replacements.extend(replacement(given, file, twin)?);
    }
    // Two versions of a method collide here, while they are whole.
    let mut splices = splice::in_order(path, &file.lines, replacements)?;
    splices.extend(insertions(path, file, listings, &new, changed_class)?);

    let narrowed = splices.iter().flat_map(|splice| splice.narrowed(&file.lines, str::trim_end));
    splice::in_order(path, &file.lines, narrowed.collect())
}

/// The listing's members, but not a class that the file has, nor what is inside a new member.
fn outermost<'a>(listing: &'a Members, file: &Members) -> Vec<Given<'a>> {
    let mut found = Vec::new();
    let mut end_of_new = None;
    for member in &listing.members {
        if end_of_new.is_some_and(|end| *member.lines.start() <= end) {
            continue;
        }
        let is_new = file.twins(member).next().is_none();
        if is_new {
            end_of_new = Some(*member.lines.end());
        }
        if is_new || !matches!(member.identity, Identity::Class(_)) {
            found.push(Given { listing, member });
        }
    }
    found
}

/// The member that `given` replaces: the only one of its signature, or the one with which it shares the most.
fn twin<'a>(path: &str, file: &'a Members, given: Given) -> Result<&'a Member, Refusal> {
    let shared = |twin: &Member| given.listing.shared_statements(given.member, file, twin);
    let most = file.twins(given.member).map(shared).max();
    let best: Vec<&Member> = file.twins(given.member).filter(|twin| Some(shared(twin)) == most).collect();
    let [twin] = best[..] else {
        let name = given.member.identity.name();
        return Err(Refusal::rejected(format!(
            "Several classes in {path} declare {name}. Send it inside `class NAME {{ }}`."
        )));
    };
    Ok(twin)
}

/// `None` where the member is only quoted. The old Javadoc stays unless there is a new one.
fn replacement(given: Given, file: &Members, twin: &Member) -> Result<Option<Splice>, Refusal> {
    let Given { listing, member } = given;
    if java::tokens(&listing.code(member)) == java::tokens(&file.code(twin)) {
        return Ok(None);
    }

    let name = member.identity.name();
    if let Some(gap) = listing.gaps(member).find(|gap| !file.text(twin).iter().any(|old| old.trim() == gap.trim())) {
        let gap = text::clip(gap.trim(), 80);
        return Err(Refusal::rejected(format!("`{gap}` leaves out part of {name}. Send it whole.")));
    }
    if file.shares_a_line(twin) || listing.shares_a_line(member) {
        return Err(Refusal::rejected(format!(
            "{name} shares a line with other code. Send this change as a unified diff."
        )));
    }

    let start = if member.doc_line < *member.lines.start() { twin.doc_line } else { *twin.lines.start() };
    Ok(Some(Splice { old: start..twin.lines.end() + 1, new: indented(given, indent(&file.text(twin)[0])) }))
}

/// The new members and imports, with one splice for all that go to one place.
fn insertions(
    path: &str,
    file: &Members,
    listings: &[Members],
    new: &[Given],
    changed_class: Option<&str>,
) -> Result<Vec<Splice>, Refusal> {
    let mut additions: Vec<Splice> = Vec::new();
    for given in new {
        let name = given.member.identity.name();
        let no_class = || Refusal::rejected(format!("{path} has no class to which {name} can be added."));
        let addition = addition(*given, file, changed_class).ok_or_else(no_class)?;
        if !additions.contains(&addition) {
            additions.push(addition);
        }
    }
    additions.push(new_imports(file, listings));

    let mut by_line: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for addition in additions {
        by_line.entry(addition.old.start).or_default().extend(addition.new);
    }
    Ok(by_line.into_iter().map(|(at, new)| Splice { old: at..at, new }).collect())
}

fn new_imports(file: &Members, listings: &[Members]) -> Splice {
    let mut new: Vec<String> = Vec::new();
    for import in listings.iter().flat_map(|listing| listing.imports.iter().map(|&at| listing.lines[at].trim())) {
        if !file.lines.iter().chain(&new).any(|line| line.trim() == import) {
            new.push(import.to_owned());
        }
    }

    let package = || file.lines.iter().position(|line| line.starts_with("package "));
    let at = file.imports.last().copied().or_else(package).map_or(0, |last| last + 1);
    Splice { old: at..at, new }
}

/// A field goes after the last field of its class, and anything else at the end of the class.
fn addition(given: Given, file: &Members, changed_class: Option<&str>) -> Option<Splice> {
    let wanted = given.member.class.as_deref().or(changed_class);
    let is_wanted =
        |class: &&Member| matches!(&class.identity, Identity::Class(name) if wanted.is_none_or(|it| it == name));
    let class = file.members.iter().find(is_wanted).filter(|class| class.lines.start() < class.lines.end())?;
    let inside: Vec<&Member> =
        file.members.iter().filter(|it| it.class.as_deref() == Some(class.identity.name())).collect();

    let margin = inside.first().map_or("    ", |first| indent(&file.lines[*first.lines.start()]));
    let lines = indented(given, margin);
    let last_field = inside.iter().rfind(|member| member.is_field() && file.lines[*member.lines.end()].contains(';'));
    Some(match last_field.filter(|_| given.member.is_field()).map(|field| field.lines.end() + 1) {
        Some(at) => Splice { old: at..at, new: lines },
        None => Splice { old: *class.lines.end()..*class.lines.end(), new: [vec![String::new()], lines].concat() },
    })
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// The member's lines, with its Javadoc, moved to `margin`.
fn indented(Given { listing, member }: Given, margin: &str) -> Vec<String> {
    let own = indent(&listing.lines[*member.lines.end()]);
    let moved = |line: &String| match line.strip_prefix(own) {
        _ if line.trim().is_empty() => line.clone(),
        Some(rest) => format!("{margin}{rest}"),
        None => format!("{margin}{}", line.trim_start()),
    };
    listing.lines[member.doc_line..=*member.lines.end()].iter().map(moved).collect()
}
