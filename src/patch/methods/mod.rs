//! Replies made of whole methods: each replaces the method of the same signature, or is added beside them.

mod members;

use std::collections::BTreeMap;

use anyhow::Result;

use self::members::{Identity, Member, Members};
use super::read::{Listing, mentioned_path};
use super::source::{Source, Splice, Style};
use super::{FileChange, MAX_FILES, Patch, Refusal, Tree, plan, resolve};
use crate::{java, text};

/// `None` where no listing declares anything.
pub fn patch(tree: &Tree, listings: &[Listing], mut repairs: Vec<String>) -> Result<Option<Patch>> {
    let mut files: BTreeMap<String, Vec<Members>> = BTreeMap::new();
    let mut changes = Vec::new();
    let mut previous = None;
    let style = Style { latin1: tree.latin1, ..Style::default() };
    if listings.len() > MAX_FILES {
        return Err(Refusal::rejected(format!("The reply has more than the limit of {MAX_FILES} listings.")).into());
    }
    for listing in listings {
        let given = Members::of_listing(&listing.code)?;
        if given.members.is_empty() && given.imports.is_empty() {
            continue;
        }
        let first_line = listing.code.lines().next().filter(|line| line.starts_with('/') || line.ends_with(".java"));
        let name =
            first_line.and_then(mentioned_path).or(listing.file.as_deref()).filter(|name| name.ends_with(".java"));
        let named = resolve::existing(tree, name.map(str::to_owned).as_slice())?;
        if let Some(name) = name.filter(|name| named.is_empty() && declares_file(&given, name)) {
            let whole = Splice { old: 0..0, new: given.lines.into_iter().filter(|line| line != name).collect() };
            let after = Some(Source::new(b"").spliced(&[whole], style));
            changes.push(FileChange { path: resolve::fresh(tree, name)?, before: None, after });
            continue;
        }
        let path = match &named[..] {
            [path] => path.clone(),
            _ => by_signature(tree, &given, &named, previous.take())?,
        };
        if name.is_none_or(|name| !resolve::is_spelling(name, &path)) {
            repairs.push(format!("took the methods to belong to {path}"));
        }
        files.entry(path.clone()).or_default().push(given);
        previous = Some(path);
    }
    if files.is_empty() && changes.is_empty() {
        return Ok(None);
    }
    for (path, listings) in files {
        let before = tree.read(&path)?;
        let source = Source::new(&before);
        let splices = splices(&path, &outline(&source), &listings)?;
        let after = Some(source.spliced(&splices, style));
        changes.push(FileChange { path, before: Some(before), after });
    }
    plan::finish(changes, repairs).map(Some)
}

fn outline(source: &Source) -> Members {
    Members::of_file(source.lines.iter().map(|line| line.to_string()).collect())
}

fn declares_file(given: &Members, name: &str) -> bool {
    let class = name.rsplit('/').next().and_then(|file| file.strip_suffix(".java")).unwrap_or_default();
    given.members.iter().any(|member| member.identity == Identity::Class(class.to_owned()))
}

/// The one file that declares the listing's methods. Methods that are all new go with the listing before them.
fn by_signature(tree: &Tree, given: &Members, named: &[String], previous: Option<String>) -> Result<String> {
    let methods: Vec<&Member> = given.members.iter().filter(|m| matches!(m.identity, Identity::Method(..))).collect();
    let is_candidate = |path: &&str| {
        path.ends_with(".java") && tree.is_editable(path) && (named.is_empty() || named.iter().any(|name| name == path))
    };
    let mut scored = Vec::new();
    for path in tree.files().filter(is_candidate) {
        let bytes = tree.read(path)?;
        let text = text::decode(&bytes);
        if !methods.iter().any(|method| text.contains(method.identity.name())) {
            continue;
        }
        let file = outline(&Source::new(&bytes));
        let best =
            |method: &&Member| twins(&file, method).map(|twin| shared_lines(given, method, &file, twin) + 1).max();
        scored.extend(methods.iter().filter_map(best).reduce(|a, b| a + b).map(|score| (score, path)));
    }
    let refusal =
        |why: &str| Refusal::rejected(format!("{why}. Put the file's full path on the line before the fence."));
    match (scored.is_empty(), clear_best(scored)) {
        (_, Some(path)) => Ok(path.to_owned()),
        (true, _) => Ok(previous.ok_or_else(|| refusal("No source file has a method of that signature"))?),
        (false, _) => Err(refusal("Several files have a method of that signature").into()),
    }
}

/// The file's members that `member` may replace.
fn twins<'a>(file: &'a Members, member: &Member) -> impl Iterator<Item = &'a Member> {
    let in_class = |twin: &Member| member.class.is_none() || twin.class == member.class;
    file.members.iter().filter(move |twin| twin.identity == member.identity && in_class(twin))
}

fn shared_lines(given: &Members, member: &Member, file: &Members, twin: &Member) -> usize {
    let is_shared = |line: &&String| file.text(twin).iter().any(|old| old.trim() == line.trim());
    given.text(member).iter().skip(1).filter(|line| line.contains(';')).filter(is_shared).count()
}

/// The only candidate, or the one that scores above all others.
fn clear_best<T>(mut scored: Vec<(usize, T)>) -> Option<T> {
    scored.sort_by_key(|(score, _)| *score);
    let (score, best) = scored.pop()?;
    scored.last().is_none_or(|(second, _)| *second < score).then_some(best)
}

fn splices(path: &str, file: &Members, listings: &[Members]) -> Result<Vec<Splice>, Refusal> {
    let mut splices = Vec::new();
    let mut additions: Vec<(&Members, &Member)> = Vec::new();
    let mut changed_class = None;
    for given in listings {
        let mut added_to = None;
        for member in &given.members {
            if added_to.is_some_and(|last| *member.lines.start() <= last) {
                continue;
            }
            let scored: Vec<_> =
                twins(file, member).map(|twin| (shared_lines(given, member, file, twin), twin)).collect();
            if scored.is_empty() {
                additions.push((given, member));
                added_to = Some(*member.lines.end());
            } else if !matches!(member.identity, Identity::Class(_)) {
                let name = member.identity.name();
                let twin = clear_best(scored).ok_or_else(|| {
                    Refusal::rejected(format!(
                        "Several classes in {path} declare {name}. Send it inside `class NAME {{ }}`."
                    ))
                })?;
                changed_class = twin.class.as_deref();
                splices.extend(replacement(given, member, file, twin)?.filter(|splice| !splices.contains(splice)));
            }
        }
    }
    let mut inserted: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    for (given, member) in additions {
        let (at, lines) = addition(given, member, file, changed_class).ok_or_else(|| {
            Refusal::rejected(format!("{path} has no class to which {} can be added.", member.identity.name()))
        })?;
        inserted.entry(at).or_default().extend(lines);
    }
    let package = || file.lines.iter().position(|line| line.starts_with("package "));
    let after_imports = file.imports.last().copied().or_else(package).map_or(0, |last| last + 1);
    for import in listings.iter().flat_map(|given| given.imports.iter().map(|&at| given.lines[at].trim())) {
        let lines = inserted.entry(after_imports).or_default();
        if !file.lines.iter().chain(&*lines).any(|line| line.trim() == import) {
            lines.push(import.to_owned());
        }
    }
    splices.extend(inserted.into_iter().map(|(at, new)| Splice { old: at..at, new }));
    plan::in_order(path, splices.into_iter().flat_map(|splice| narrowed(splice, file)).collect())
}

/// `None` where the member is only quoted. The old Javadoc stays unless there is a new one.
fn replacement(given: &Members, member: &Member, file: &Members, twin: &Member) -> Result<Option<Splice>, Refusal> {
    let (new, old) = (given.text(member), file.text(twin));
    let name = member.identity.name();
    if java::tokens(&new.join("\n")) == java::tokens(&old.join("\n")) {
        return Ok(None);
    }
    let is_gap =
        |line: &&String| line.trim().trim_start_matches(['/', '*', ' ']).starts_with("...") && !old.contains(line);
    if let Some(gap) = new.iter().find(is_gap) {
        return Err(Refusal::rejected(format!(
            "`{}` leaves out part of {name}. Send it whole.",
            text::clip(gap.trim(), 80)
        )));
    }
    let shares_line = |source: &Members, own: &Member| {
        let ends = |member: &Member| [*member.lines.start(), *member.lines.end()];
        let mut others = source.members.iter().filter(|other| !std::ptr::eq(*other, own));
        others.any(|other| ends(other).iter().any(|line| own.lines.contains(line)))
    };
    if shares_line(file, twin) || shares_line(given, member) {
        return Err(Refusal::rejected(format!(
            "{name} shares a line with other code. Send this change as a unified diff."
        )));
    }
    let start = if member.doc_line < *member.lines.start() { twin.doc_line } else { *twin.lines.start() };
    Ok(Some(Splice { old: start..twin.lines.end() + 1, new: indented(given, member, indent(&old[0])) }))
}

/// A field goes after the last field of its class, and anything else at the end of the class.
fn addition(
    given: &Members,
    member: &Member,
    file: &Members,
    changed_class: Option<&str>,
) -> Option<(usize, Vec<String>)> {
    let wanted = member.class.as_deref().or(changed_class);
    let is_home =
        |class: &&Member| matches!(&class.identity, Identity::Class(name) if wanted.is_none_or(|w| w == name));
    let home = file.members.iter().find(is_home).filter(|home| home.lines.start() < home.lines.end())?;
    let inside: Vec<&Member> =
        file.members.iter().filter(|m| m.class.as_deref() == Some(home.identity.name())).collect();
    let margin = inside.first().map_or("    ", |first| indent(&file.lines[*first.lines.start()]));
    let mut lines = indented(given, member, margin);
    let is_field = |member: &Member| matches!(member.identity, Identity::Field(_));
    match inside.iter().rfind(|last| is_field(last) && is_field(member) && file.lines[*last.lines.end()].contains(';'))
    {
        Some(last) => Some((last.lines.end() + 1, lines)),
        None => {
            lines.insert(0, String::new());
            Some((*home.lines.end(), lines))
        }
    }
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start().len()]
}

/// The member's lines, with its Javadoc, moved to `margin`.
fn indented(given: &Members, member: &Member, margin: &str) -> Vec<String> {
    let own = indent(&given.lines[*member.lines.end()]);
    let moved = |line: &String| match line.strip_prefix(own) {
        _ if line.trim().is_empty() => line.clone(),
        Some(rest) => format!("{margin}{rest}"),
        None => format!("{margin}{}", line.trim_start()),
    };
    given.lines[member.doc_line..=*member.lines.end()].iter().map(moved).collect()
}

/// Only the lines that differ by more than white space at their ends, so that the others keep their bytes.
fn narrowed(splice: Splice, file: &Members) -> Vec<Splice> {
    let old: Vec<&str> = file.lines[splice.old.clone()].iter().map(|line| line.trim_end()).collect();
    let new: Vec<&str> = splice.new.iter().map(|line| line.trim_end()).collect();
    let mut at = splice.old.start;
    let mut parts = Vec::new();
    for op in similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new) {
        let end = at + op.old_range().len();
        if op.tag() != similar::DiffTag::Equal {
            parts.push(Splice { old: at..end, new: splice.new[op.new_range()].to_vec() });
        }
        at = end;
    }
    parts
}
