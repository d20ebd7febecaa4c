//! Turns a reply's edits into a patch. Every hunk is held against the pristine file, and all fit or none counts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::edit::{Action, FileEdit, Hunk, Kind};
use super::source::{Source, Splice, Style};
use super::tree::within;
use super::{FileChange, MAX_FILES, Patch, Refusal, Tree, locate, resolve};
use crate::text;

/// All that the reply wants of one file.
#[derive(Default)]
struct Work<'a> {
    action: Action,
    hunks: Vec<&'a Hunk>,
}

pub fn patch(tree: &Tree, edits: &[FileEdit], mut repairs: Vec<String>) -> Result<Patch> {
    let mut files: BTreeMap<String, Work> = BTreeMap::new();
    let mut unresolved = None;
    let mut named = BTreeSet::new();
    for edit in edits.iter().filter(|edit| !edit.hunks.is_empty() || edit.action != Action::Modify) {
        named.insert(&edit.names);
        if named.len() > MAX_FILES {
            return Err(Refusal::rejected(format!("The patch has more than the limit of {MAX_FILES} files.")).into());
        }
        // A forbidden file is the graver fault, so the search for one goes on past a file that is not found.
        let (path, action) = match target(tree, edit).map_err(anyhow::Error::downcast::<Refusal>) {
            Ok(target) => target,
            Err(Ok(refusal)) if refusal.status == super::ApplyStatus::Forbidden => return Err(refusal.into()),
            Err(Ok(refusal)) => {
                unresolved.get_or_insert(refusal);
                continue;
            }
            Err(Err(error)) => return Err(error),
        };
        match edit.names.iter().find(|name| !resolve::is_spelling(name, &path)) {
            Some(name) => repairs.push(format!("read the name {} as {path}", without_root(name))),
            None if edit.names.is_empty() => repairs.push(format!("found {path} by its content")),
            None => {}
        }
        let work = files.entry(path.clone()).or_insert_with(|| Work { action: action.clone(), hunks: Vec::new() });
        if work.action != action {
            return Err(Refusal::rejected(format!("The patch treats {path} in two ways. Name each file once.")).into());
        }
        work.hunks.extend(&edit.hunks);
    }
    if let Some(refusal) = unresolved {
        return Err(refusal.into());
    }
    let mut changes = Vec::new();
    for (path, work) in files {
        changes.extend(carry_out(tree, path, &work, &mut repairs)?);
    }
    finish(changes, repairs)
}

/// Drops what changes nothing, and refuses files that cannot exist together.
pub fn finish(mut changes: Vec<FileChange>, mut repairs: Vec<String>) -> Result<Patch> {
    changes.retain(|change| change.before != change.after);
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    for (at, change) in changes.iter().enumerate() {
        if let Some(other) = changes[at + 1..].iter().find(|other| within(&other.path, &change.path)) {
            return Err(Refusal::rejected(format!("{} and {} cannot both be made.", change.path, other.path)).into());
        }
    }
    repairs.dedup();
    Ok(Patch { changes, repairs })
}

/// Keeps the folders of someone's machine out of the receipt.
fn without_root(name: &str) -> String {
    match name.rsplit_once('/') {
        Some((_, file)) if name.starts_with('/') => format!("…/{}", text::clip(file, 200)),
        _ => text::clip(name, 200).into_owned(),
    }
}

fn target(tree: &Tree, edit: &FileEdit) -> Result<(String, Action)> {
    let fresh = || match edit.names.last() {
        Some(name) => Ok((resolve::fresh(tree, name)?, Action::Create)),
        None => {
            Err(Refusal::rejected("The patch only adds lines, and names no file. Start it with `---` and `+++`.")
                .into())
        }
    };
    if edit.action == Action::Create {
        return fresh();
    }
    let named = resolve::existing(tree, &edit.names)?;
    // `diff -N` marks a new file only by its range, `-0,0`.
    let from_nothing =
        edit.only_adds() && edit.hunks.iter().all(|hunk| hunk.stated_insertion && hunk.stated_start == Some(0));
    if edit.action == Action::Modify && from_nothing && named.is_empty() {
        return fresh();
    }
    let action = match &edit.action {
        Action::Move(name) => Action::Move(resolve::fresh(tree, name)?),
        action => action.clone(),
    };
    if let [path] = &named[..] {
        return Ok((path.clone(), action));
    }
    Ok((by_content(tree, edit, &named)?, action))
}

/// The one file that the hunks fit: among `named`, or among all if the names led nowhere.
fn by_content(tree: &Tree, edit: &FileEdit, named: &[String]) -> Result<String> {
    let candidates: Vec<&str> = if named.is_empty() {
        tree.files().filter(|path| tree.is_editable(path) || (tree.is_test(path) && path.ends_with(".java"))).collect()
    } else {
        named.iter().map(String::as_str).collect()
    };
    let mut fitting = Vec::new();
    let mut near_misses = Vec::new();
    let clue = longest_word(edit);
    for &path in candidates.iter().filter(|_| !edit.hunks.is_empty() && !edit.only_adds()) {
        let bytes = tree.read(path)?;
        if candidates.len() > 1 && clue.is_some_and(|word| !text::decode(&bytes).contains(word)) {
            continue;
        }
        let source = Source::new(&bytes);
        if edit.hunks.iter().all(|hunk| locate::fits_somewhere(&source, hunk)) {
            fitting.push(path);
        } else if tree.is_editable(path) {
            near_misses.push(path);
        }
    }
    let (editable, tests): (Vec<&str>, Vec<&str>) = fitting.into_iter().partition(|path| tree.is_editable(path));
    let name = edit.names.first().map_or_else(|| "the file".to_owned(), |name| without_root(name));
    let several = |paths: &[&str]| {
        let listed = paths[..paths.len().min(5)].join(", ");
        Refusal::rejected(format!("It is not clear which file is meant: {listed}. Give its full path."))
    };
    Err(match (&editable[..], &tests[..], &near_misses[..]) {
        ([path], ..) => return Ok((*path).to_owned()),
        ([], [test, ..], _) => tree.forbid(test),
        // Its hunks will fail there, with a message that names the line.
        ([], [], [path]) if candidates.len() == 1 || !named.is_empty() => return Ok((*path).to_owned()),
        ([], ..) if !named.is_empty() => several(&candidates),
        ([], ..) => Refusal::rejected(format!(
            "Cannot find {name}, nor any source file with the lines that the patch quotes. \
             Give the file's full path, and copy its lines exactly."
        )),
        (paths, ..) => several(paths),
    }
    .into())
}

/// A word that any file which the hunks fit must hold: the longest of a removed line.
fn longest_word(edit: &FileEdit) -> Option<&str> {
    let removed = edit.hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.kind == Kind::Removed);
    removed.flat_map(|line| line.text.split_whitespace()).filter(|word| word.is_ascii()).max_by_key(|word| word.len())
}

fn carry_out(tree: &Tree, path: String, work: &Work, repairs: &mut Vec<String>) -> Result<Vec<FileChange>> {
    let style = Style {
        latin1: tree.latin1,
        crlf: work.hunks.iter().any(|hunk| hunk.crlf),
        final_newline: work.hunks.iter().rev().find_map(|hunk| hunk.final_newline),
    };
    if work.action == Action::Create {
        let after = Some(Source::new(b"").spliced(&[new_file(&path, &work.hunks)?], style));
        return Ok(vec![FileChange { path, before: None, after }]);
    }
    let before = tree.read(&path)?;
    let source = Source::new(&before);
    let mut splices: Vec<Splice> = Vec::new();
    for (hunk, number) in work.hunks.iter().zip(1..) {
        // A hunk that changes nothing only shows the reader around.
        if !hunk.has(Kind::Added) && !hunk.has(Kind::Removed) && hunk.doubtful.is_empty() {
            continue;
        }
        let placed =
            locate::place(&source, hunk).map_err(|why| Refusal::rejected(format!("Hunk {number} of {path} {why}")))?;
        repairs.extend(placed.repairs.iter().map(|repair| format!("{path}, hunk {number}: {repair}")));
        if placed.splices.iter().any(|splice| splices.contains(splice)) {
            repairs.push(format!("{path}, hunk {number}: made a repeated change once"));
        }
        let fresh: Vec<Splice> = placed.splices.into_iter().filter(|splice| !splices.contains(splice)).collect();
        splices.extend(fresh);
    }
    let after = source.spliced(&in_order(&path, splices)?, style);
    Ok(match &work.action {
        Action::Delete if !work.hunks.is_empty() && !after.trim_ascii().is_empty() => {
            let message = format!("The patch deletes {path}, but its hunks leave some of its lines. Remove them all.");
            return Err(Refusal::rejected(message).into());
        }
        Action::Delete => vec![FileChange { path, before: Some(before), after: None }],
        Action::Move(target) => vec![
            FileChange { path, before: Some(before), after: None },
            FileChange { path: target.clone(), before: None, after: Some(after) },
        ],
        _ => vec![FileChange { path, before: Some(before), after: Some(after) }],
    })
}

fn new_file(path: &str, hunks: &[&Hunk]) -> Result<Splice, Refusal> {
    let texts = |hunk: &Hunk| hunk.lines.iter().map(|line| line.text.clone()).collect::<Vec<_>>();
    let mut parts: Vec<Vec<String>> = hunks.iter().map(|hunk| texts(hunk)).collect();
    parts.dedup();
    if parts.len() > 1 || hunks.iter().any(|hunk| hunk.has(Kind::Removed)) {
        return Err(Refusal::rejected(format!("{path} is a new file, so it takes one hunk, with only `+` lines.")));
    }
    Ok(Splice { old: 0..0, new: parts.concat() })
}

pub fn in_order(path: &str, mut splices: Vec<Splice>) -> Result<Vec<Splice>, Refusal> {
    splices.sort_by_key(|splice| (splice.old.start, splice.old.end));
    match splices.windows(2).find(|pair| pair[0].old.end > pair[1].old.start || pair[0].old == pair[1].old) {
        Some(pair) => Err(Refusal::rejected(format!(
            "Two edits change line {} of {path} in different ways. Send one patch, against the original file.",
            pair[1].old.start + 1
        ))),
        None => Ok(splices),
    }
}
