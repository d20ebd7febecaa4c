//! Finds the file that a listing's methods belong to.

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
    /// Other files are in question, but less likely.
    Likeliest(String),
}

/// A file that declares some of the listing's methods.
pub struct Candidate<'a> {
    path: &'a str,
    pub file: Members,
    /// How many statements its methods share with the listing's.
    likeness: usize,
}

/// What a reply says around a listing.
#[derive(Clone, Copy)]
pub struct Prose<'a> {
    pub intro: &'a str,
    pub whole: &'a str,
}

/// Methods that are all new go to `previous`, the file of the listing before.
pub fn find(tree: &Tree, listing: &Listing, prose: Prose, given: &Members, previous: Option<&str>) -> Result<Home> {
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
    Ok(choose(given, prose, &candidates)?)
}

/// Where several classes of the file have a method, gives it to the one that `intro` names.
pub fn with_classes(mut given: Members, file: &Members, intro: &str) -> Members {
    // The file's name says nothing for its outermost class.
    let intro = intro.replace(".java", "_java");
    for member in &mut given.members {
        let classes: Vec<&str> = file.twins(member).filter_map(|twin| twin.class.as_deref()).collect();
        if classes.len() > 1
            && let [class] = mentions::favoured(&intro, classes)[..]
        {
            member.class = Some(class.to_owned());
        }
    }
    given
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
    if let Some(other) = others.iter().find(|other| missing_members(given, &file, &other.file) > 0) {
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
            candidates.push(Candidate { path, likeness: likeness(given, &file), file });
        }
    }
    Ok(candidates)
}

/// These decide in turn: the prose before the listing, how many of its methods a file has, the members that they use,
/// their likeness, and the rest of the prose.
fn choose(given: &Members, prose: Prose, candidates: &[Candidate]) -> Result<Home, Refusal> {
    let mut favoured = favoured_by(prose.intro, candidates.iter().collect());
    if favoured.iter().all(|one| candidates.iter().any(|other| rules_out(given, other, one))) {
        return Err(several_files());
    }

    let declared = |it: &Candidate| given.methods().filter(|method| it.file.twins(method).next().is_some()).count();
    let most = favoured.iter().map(|it| declared(it)).max();
    favoured.retain(|it| Some(declared(it)) == most);

    let possible = unbeaten(favoured, |one, other| rules_out(given, one, other));
    if let [only] = possible[..] {
        return Ok(Home::Found(only.path.to_owned()));
    }
    let likely = unbeaten(possible, is_far_likelier);
    match favoured_by(prose.whole, likely)[..] {
        [only] => Ok(Home::Likeliest(only.path.to_owned())),
        _ => Err(several_files()),
    }
}

fn favoured_by<'a>(prose: &str, mut candidates: Vec<&'a Candidate<'a>>) -> Vec<&'a Candidate<'a>> {
    let paths = mentions::favoured(prose, candidates.iter().map(|candidate| candidate.path).collect());
    candidates.retain(|candidate| paths.contains(&candidate.path));
    candidates
}

fn unbeaten<'a>(all: Vec<&'a Candidate<'a>>, beats: impl Fn(&Candidate, &Candidate) -> bool) -> Vec<&'a Candidate<'a>> {
    all.iter().copied().filter(|one| !all.iter().any(|other| beats(other, one))).collect()
}

/// A member may be inherited, so its absence counts against no file whose method is the more alike.
fn rules_out(given: &Members, one: &Candidate, other: &Candidate) -> bool {
    one.likeness >= other.likeness
        && missing_members(given, &other.file, &one.file) > missing_members(given, &one.file, &other.file)
}

/// How many members the listing uses that `other` declares, and of which `file` has never heard.
fn missing_members(given: &Members, file: &Members, other: &Members) -> usize {
    given.free_names.iter().filter(|name| !file.mentions(name) && other.declares(name)).count()
}

/// A sibling class often has the same method, fixed already, so a statement or two more in common prove nothing.
fn is_far_likelier(one: &Candidate, other: &Candidate) -> bool {
    one.likeness >= 2 && one.likeness > 2 * other.likeness
}

fn likeness(given: &Members, file: &Members) -> usize {
    let best = |method: &Member| file.twins(method).map(|twin| given.shared_statements(method, file, twin)).max();
    given.methods().filter_map(best).sum()
}

fn several_files() -> Refusal {
    ask_for_path("Several files have a method of that signature")
}

fn ask_for_path(why: &str) -> Refusal {
    Refusal::rejected(format!("{why}. Put the file's full path on the line before the fence."))
}
