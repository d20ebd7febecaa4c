//! Finds the file that an edit is for: by its name, and only where that says too little, by its content.

use anyhow::{Result, bail};

use super::edit::{Action, FileEdit, Kind, Naming};
use super::read::mentions;
use super::refusal::Refusal;
use super::source::Source;
use super::tree::Tree;
use super::{locate, resolve};
use crate::text;

pub struct Target {
    pub path: String,
    pub action: Action,
}

/// `intro` is the prose before the edit.
pub fn find(tree: &Tree, edit: &FileEdit, intro: &str) -> Result<Target> {
    if edit.action == Action::Create {
        return new_file(tree, edit);
    }
    let named = match edit.naming {
        Naming::Header => resolve::existing(tree, &edit.names)?,
        Naming::Prose => resolve::any_existing(tree, &edit.names)?,
    };
    if edit.action == Action::Modify && named.is_empty() && edit.starts_from_nothing() {
        return new_file(tree, edit);
    }

    let action = match &edit.action {
        Action::Move(name) => Action::Move(resolve::fresh(tree, name)?),
        action => action.clone(),
    };
    let path = match &named[..] {
        [path] => path.clone(),
        [] => among_all(tree, edit, intro)?,
        _ => among_named(tree, edit, &named)?,
    };
    Ok(Target { path, action })
}

fn new_file(tree: &Tree, edit: &FileEdit) -> Result<Target> {
    let Some(name) = edit.names.last() else {
        bail!(Refusal::rejected("The patch only adds lines, and names no file. Start it with `---` and `+++`."));
    };
    Ok(Target { path: resolve::fresh(tree, name)?, action: Action::Create })
}

fn among_named(tree: &Tree, edit: &FileEdit, named: &[String]) -> Result<String> {
    let named: Vec<&str> = named.iter().map(String::as_str).collect();
    let fits = Fits::of(tree, edit, &named)?;
    match (&fits.whole[..], &fits.near[..]) {
        // A near miss will fail there, with a message that names the line.
        ([path], _) | ([], [path]) => Ok((*path).to_owned()),
        ([], _) => bail!(unclear(&named)),
        (several, _) => bail!(unclear(several)),
    }
}

fn among_all(tree: &Tree, edit: &FileEdit, intro: &str) -> Result<String> {
    let is_candidate = |path: &&str| tree.is_editable(path) || (tree.is_test(path) && path.ends_with(".java"));
    let candidates: Vec<&str> = tree.files().filter(is_candidate).collect();
    let fits = Fits::of(tree, edit, &candidates)?;
    let (editable, tests): (Vec<&str>, Vec<&str>) = fits.whole.into_iter().partition(|path| tree.is_editable(path));

    // The class that the prose blames is meant, even if the hunks fit another better.
    let blamed: Vec<&str> = tree.java_sources().filter(|path| mentions::blames(intro, path)).collect();
    if let [path] = blamed[..]
        && tests.is_empty()
    {
        return Ok(path.to_owned());
    }
    match (&mentions::favoured(intro, editable)[..], &tests[..], &fits.near[..]) {
        ([path], ..) => Ok((*path).to_owned()),
        ([], [test, ..], _) => bail!(tree.forbid(test)),
        ([], [], [path]) if candidates.len() == 1 => Ok((*path).to_owned()),
        ([], ..) => bail!(not_found(edit)),
        (several, ..) => bail!(unclear(several)),
    }
}

struct Fits<'a> {
    /// The files that all the hunks fit.
    whole: Vec<&'a str>,
    /// Editable files that they do not fit, but that have a telling word of theirs.
    near: Vec<&'a str>,
}

impl<'a> Fits<'a> {
    fn of(tree: &Tree, edit: &FileEdit, candidates: &[&'a str]) -> Result<Self> {
        let mut fits = Self { whole: Vec::new(), near: Vec::new() };
        if edit.gives_no_clue() {
            return Ok(fits);
        }

        let clue = longest_removed_word(edit).filter(|_| candidates.len() > 1);
        for &path in candidates {
            let bytes = tree.read(path)?;
            if clue.is_some_and(|word| !text::decode(&bytes).contains(word)) {
                continue;
            }
            let source = Source::new(&bytes);
            if edit.hunks.iter().all(|hunk| locate::fits_somewhere(&source, hunk)) {
                fits.whole.push(path);
            } else if tree.is_editable(path) {
                fits.near.push(path);
            }
        }
        Ok(fits)
    }
}

/// Any file that the hunks fit must hold this word.
fn longest_removed_word(edit: &FileEdit) -> Option<&str> {
    let removed = edit.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == Kind::Removed);
    removed.flat_map(|line| line.text.split_whitespace()).filter(|word| word.is_ascii()).max_by_key(|word| word.len())
}

fn unclear(paths: &[&str]) -> Refusal {
    let listed = paths[..paths.len().min(5)].join(", ");
    Refusal::rejected(format!("It is not clear which file is meant: {listed}. Give its full path."))
}

fn not_found(edit: &FileEdit) -> Refusal {
    let name = edit.names.first().map_or_else(|| "the file".to_owned(), |name| resolve::without_root(name));
    Refusal::rejected(format!(
        "Cannot find {name}, nor any source file with the lines that the patch quotes. \
         Give the file's full path, and copy its lines exactly."
    ))
}
