//! What the listings of a reply amount to: quotations, changed methods, or new files.

use std::collections::BTreeMap;

use anyhow::{Result, bail};

use super::home::{self, Home, Prose};
use super::members::{Member, Members};
use super::merge;
use crate::java;
use crate::patch::change::Patch;
use crate::patch::file_change::FileChange;
use crate::patch::read::{Listing, Part};
use crate::patch::refusal::Refusal;
use crate::patch::resolve;
use crate::patch::source::{Source, Style};
use crate::patch::splice::Splice;
use crate::patch::tree::Tree;

/// False for a snippet that merely illustrates the rationale.
pub fn declares_something(listing: &Listing) -> bool {
    !Members::of_listing(&listing.code).is_ok_and(|given| given.members.is_empty() && given.imports.is_empty())
}

/// The indexes of the parts that declare something, without those that only quote a file, unless all do.
pub fn proposals(tree: &Tree, parts: &[Part]) -> Result<Vec<usize>> {
    let declaring: Vec<usize> =
        (0..parts.len()).filter(|&at| parts[at].listing().is_some_and(declares_something)).collect();
    if declaring.len() < 2 {
        return Ok(declaring);
    }

    let mut changing = Vec::new();
    for &at in &declaring {
        match is_quotation(tree, &parts[at]) {
            Ok(true) => {}
            // A listing that would be refused may yet turn out to be a draft.
            Err(error) if !error.is::<Refusal>() => return Err(error),
            _ => changing.push(at),
        }
    }
    Ok(if changing.is_empty() { declaring } else { changing })
}

fn is_quotation(tree: &Tree, part: &Part) -> Result<bool> {
    let Some(listing) = part.listing() else { return Ok(false) };
    let given = Members::of_listing(&listing.code)?;
    let (Home::Named(path) | Home::Found(path) | Home::Likeliest(path)) =
        home::find(tree, listing, Prose { intro: &part.intro, whole: "" }, &given, None)?
    else {
        return Ok(false);
    };
    Ok(merge::splices(&path, &Members::of_file(&tree.read(&path)?), &[given])?.is_empty())
}

/// `prose` is all that the reply says.
pub fn patch(tree: &Tree, parts: &[&Part], prose: &str) -> Result<Patch> {
    let style = Style { latin1: tree.latin1, ..Style::default() };
    let mut files: BTreeMap<String, Vec<Members>> = BTreeMap::new();
    let mut changes = Vec::new();
    let mut repairs = Vec::new();
    let mut guessed = Vec::new();
    let mut previous: Option<String> = None;
    for (listing, intro) in parts.iter().filter_map(|part| Some((part.listing()?, &part.intro))) {
        let given = Members::of_listing(&listing.code)?;
        let path = match home::find(tree, listing, Prose { intro, whole: prose }, &given, previous.as_deref())? {
            Home::New(name) => {
                changes.push(new_file(tree, &name, given, style)?);
                continue;
            }
            Home::Named(path) => path,
            Home::Found(path) => {
                repairs.push(format!("took the methods to belong to {path}"));
                path
            }
            Home::Likeliest(path) => {
                repairs.push(format!("took the methods to belong to {path}, the likeliest of several files"));
                guessed.push(path.clone());
                path
            }
        };

        let file = Members::of_file(&tree.read(&path)?);
        let given = home::with_classes(given, &file, intro);
        if given.methods().any(|method| file.twins(method).count() > 1) {
            guessed.push(path.clone());
        }
        previous = Some(path.clone());
        files.entry(path).or_default().push(given);
    }

    for (path, listings) in files {
        let before = tree.read(&path)?;
        let splices = merge::splices(&path, &Members::of_file(&before), &listings)?;
        // The method that fits best may be the model for the fix, and the one to change in another class.
        if splices.is_empty() && guessed.contains(&path) {
            bail!(Refusal::rejected(format!(
                "The method is just as {path} has it already, and another class has one of that signature. \
                 Put the path of the file to change on the line before the fence, and the method inside its class."
            )));
        }
        let after = Source::new(&before).spliced(&splices, style);
        changes.push(FileChange { path, before: Some(before), after: Some(after) });
    }
    Ok(Patch::assemble(changes, repairs)?)
}

fn new_file(tree: &Tree, name: &str, given: Members, style: Style) -> Result<FileChange, Refusal> {
    let whole = Splice { old: 0..0, new: given.lines.into_iter().filter(|line| line != name).collect() };
    let after = Source::new(b"").spliced(&[whole], style);
    Ok(FileChange { path: resolve::fresh(tree, name)?, before: None, after: Some(after) })
}

/// The name of a method in `listing` that is a change of its own: it is not as it was, nor as `patch` leaves it.
pub fn unapplied(tree: &Tree, listing: &Listing, patch: &Patch) -> Result<Option<String>> {
    let Ok(given) = Members::of_listing(&listing.code) else { return Ok(None) };
    let rivals = home::files_declaring(tree, &given, tree.java_sources())?;
    let patched: Vec<Members> =
        patch.changes.iter().filter_map(|it| it.after.as_deref()).map(Members::of_file).collect();
    let versions = || rivals.iter().map(|rival| &rival.file).chain(&patched);

    let is_unapplied = |method: &&Member| {
        let mut twins = versions().flat_map(|file| file.twins(method).map(|twin| file.code(twin))).peekable();
        if twins.peek().is_none() {
            return patched.iter().any(|file| file.calls_undeclared(method.identity.name()));
        }
        let code = given.code(method);
        !twins.any(|twin| java::tokens(&twin) == java::tokens(&code))
    };
    let mut whole_methods =
        given.methods().filter(|method| given.gaps(method).next().is_none() && given.code(method).contains('{'));
    Ok(whole_methods.find(is_unapplied).map(|method| method.identity.name().to_owned()))
}
