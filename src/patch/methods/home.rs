//! Finds the file that a listing's methods belong to.

use std::collections::BTreeSet;

use anyhow::{Result, bail};

use super::members::{Identity, Member, Members};
use crate::patch::read::{Listing, mentions};
use crate::patch::refusal::Refusal;
use crate::patch::resolve;
use crate::patch::tree::Tree;
use crate::text;

pub enum Home {
    /// The listing is a whole class, under a name that no file has.
    New(String),
    /// The reply gives its full path.
    Named(String),
    /// Nothing else is in question.
    Found(String),
    /// Other files are in question, but their methods are far less like the listing's.
    Likeliest(String),
}

/// A file that declares some of the listing's methods.
pub struct Candidate<'a> {
    path: &'a str,
    pub file: Members,
}

/// `intro` is the prose before the listing. Methods that are all new go to `previous`, the file of the listing before.
pub fn find(tree: &Tree, listing: &Listing, intro: &str, given: &Members, previous: Option<&str>) -> Result<Home> {
    let names = names(listing);
    let named = resolve::any_existing(tree, &names)?;
    if let Some(name) = names.iter().find(|name| named.is_empty() && declares_class_of(given, name)) {
        return Ok(Home::New(name.clone()));
    }
    if let [path] = &named[..] {
        check_not_anothers(tree, given, path)?;
        let is_spelled_out = names.iter().any(|name| resolve::is_spelling(name, path));
        return Ok(if is_spelled_out { Home::Named(path.clone()) } else { Home::Found(path.clone()) });
    }

    let in_question = tree.java_sources().filter(|path| named.is_empty() || named.iter().any(|name| name == path));
    let candidates = files_declaring(tree, given, in_question)?;
    if candidates.is_empty() {
        let path = previous.ok_or_else(|| ask_for_path("No source file has a method of that signature"))?;
        return Ok(Home::Found(path.to_owned()));
    }
    choose(given, intro, candidates)
}

/// The Java files that the listing's first line names, or else the text before it.
fn names(listing: &Listing) -> Vec<String> {
    let first_line = listing.code.lines().next().filter(|line| line.starts_with('/') || line.ends_with(".java"));
    let own = first_line.map(mentions::files).filter(|names| !names.is_empty());
    own.unwrap_or_else(|| listing.files.clone()).into_iter().filter(|name| name.ends_with(".java")).collect()
}

fn declares_class_of(given: &Members, name: &str) -> bool {
    let class = name.rsplit('/').next().and_then(|file| file.strip_suffix(".java")).unwrap_or_default();
    given.members.iter().any(|member| member.identity == Identity::Class(class.to_owned()))
}

/// Refuses to add methods to the named file where they plainly replace those of another.
fn check_not_anothers(tree: &Tree, given: &Members, path: &str) -> Result<()> {
    let file = Members::of_file(&tree.read(path)?);
    if given.methods().any(|method| file.twins(method).next().is_some()) {
        return Ok(());
    }
    let others = files_declaring(tree, given, tree.java_sources())?;
    if let Some(other) = others.iter().find(|other| lacks_members_of(given, &file, &other.file)) {
        bail!(ask_for_path(&format!("The reply names {path}, but its method uses the members of {}", other.path)));
    }
    Ok(())
}

pub fn files_declaring<'a>(
    tree: &Tree,
    given: &Members,
    paths: impl Iterator<Item = &'a str>,
) -> Result<Vec<Candidate<'a>>> {
    if given.methods().next().is_none() {
        return Ok(Vec::new());
    }
    let mut candidates = Vec::new();
    for path in paths {
        let bytes = tree.read(path)?;
        let text = text::decode(&bytes);
        if !given.methods().any(|method| text.contains(method.identity.name())) {
            continue;
        }
        let file = Members::of_file(&bytes);
        if given.methods().any(|method| file.twins(method).next().is_some()) {
            candidates.push(Candidate { path, file });
        }
    }
    Ok(candidates)
}

/// These decide in turn: the prose, how many of the methods a file has, the members that they use, and their likeness.
fn choose(given: &Members, intro: &str, mut candidates: Vec<Candidate>) -> Result<Home> {
    let favoured = mentions::favoured(intro, candidates.iter().map(|candidate| candidate.path).collect());
    let is_contradicted = |candidate: &Candidate| {
        let mut others = candidates.iter().filter(|other| !favoured.contains(&other.path));
        others.any(|other| {
            is_far_likelier(given, other, candidate) && lacks_members_of(given, &candidate.file, &other.file)
        })
    };
    if candidates.iter().filter(|candidate| favoured.contains(&candidate.path)).all(is_contradicted) {
        bail!(several_files());
    }
    candidates.retain(|candidate| favoured.contains(&candidate.path));

    let declared =
        |candidate: &Candidate| given.methods().filter(|it| candidate.file.twins(it).next().is_some()).count();
    let most = candidates.iter().map(declared).max();
    candidates.retain(|candidate| Some(declared(candidate)) == most);

    // A member may be inherited, so its absence counts against no file whose method is the more alike.
    let rules_out = |one: &Candidate, other: &Candidate| {
        lacks_members_of(given, &other.file, &one.file)
            && !lacks_members_of(given, &one.file, &other.file)
            && likeness(given, one) >= likeness(given, other)
    };
    let beats_all = |one: &Candidate, beats: &dyn Fn(&Candidate) -> bool| {
        candidates.iter().all(|other| other.path == one.path || beats(other))
    };
    if let Some(only) = candidates.iter().find(|one| beats_all(one, &|other| rules_out(one, other))) {
        return Ok(Home::Found(only.path.to_owned()));
    }
    let likeliest = candidates
        .iter()
        .find(|one| beats_all(one, &|other| rules_out(one, other) || is_far_likelier(given, one, other)));
    Ok(Home::Likeliest(likeliest.ok_or_else(several_files)?.path.to_owned()))
}

/// Whether the listing uses a member that `other` declares, and of which `file` has never heard.
fn lacks_members_of(given: &Members, file: &Members, other: &Members) -> bool {
    let declared: BTreeSet<&str> = other.members.iter().flat_map(|member| member.identity.names()).collect();
    given.free_names().iter().any(|name| declared.contains(name.as_str()) && !file.mentions(name))
}

/// A sibling class often has the same method, fixed already, so a statement or two more in common prove nothing.
fn is_far_likelier(given: &Members, one: &Candidate, other: &Candidate) -> bool {
    let shared = likeness(given, one);
    shared >= 2 && shared > 2 * likeness(given, other)
}

/// How many statements the listing's methods share with the candidate's.
fn likeness(given: &Members, candidate: &Candidate) -> usize {
    let file = &candidate.file;
    let best = |method: &Member| file.twins(method).map(|twin| given.shared_statements(method, file, twin)).max();
    given.methods().filter_map(best).sum()
}

pub fn several_files() -> Refusal {
    ask_for_path("Several files have a method of that signature")
}

fn ask_for_path(why: &str) -> Refusal {
    Refusal::rejected(format!("{why}. Put the file's full path on the line before the fence."))
}
