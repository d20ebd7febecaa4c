//! Turns a reply's edits into a patch. Every hunk is held against the pristine file, and all fit or none counts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::change::Patch;
use super::edit::{Action, FileEdit, Hunk, Kind};
use super::file_change::FileChange;
use super::limits::MAX_FILES;
use super::options::Options;
use super::read::Part;
use super::refusal::Refusal;
use super::source::{Source, Style};
use super::splice::{self, Splice};
use super::target::{self, Target};
use super::tree::Tree;
use super::{locate, resolve};
use crate::record::ApplyStatus;

/// All that the reply wants of one file.
struct FilePlan<'a> {
    action: Action,
    edits: Vec<&'a FileEdit>,
}

impl<'a> FilePlan<'a> {
    fn hunks(&self) -> impl DoubleEndedIterator<Item = &'a Hunk> {
        self.edits.iter().flat_map(|edit| &edit.hunks)
    }
}

pub fn patch(tree: &Tree, parts: &[&Part], options: Options) -> Result<Patch> {
    let names: BTreeSet<_> = parts.iter().flat_map(|part| part.edits()).map(|edit| &edit.names).collect();
    if names.len() > MAX_FILES {
        bail!(Refusal::over_limit(MAX_FILES, "files"));
    }

    let mut repairs = Vec::new();
    let mut changes = Vec::new();
    for (path, plan) in by_file(tree, parts, &mut repairs)? {
        changes.extend(carry_out(tree, path, &plan, options, &mut repairs)?);
    }
    Ok(Patch::assemble(changes, repairs)?)
}

fn by_file<'a>(tree: &Tree, parts: &[&'a Part], repairs: &mut Vec<String>) -> Result<BTreeMap<String, FilePlan<'a>>> {
    let mut files: BTreeMap<String, FilePlan> = BTreeMap::new();
    let mut first_refusal = None;
    let edits = parts.iter().flat_map(|part| part.edits().iter().map(|edit| (edit, &part.intro)));
    for (edit, intro) in edits.filter(|(edit, _)| !edit.hunks.is_empty() || edit.action != Action::Modify) {
        let Target { path, action } = match target::find(tree, edit, intro) {
            Ok(target) => target,
            // A forbidden file is the graver fault, so the search for one goes on past a file that is not found.
            Err(error) if error.downcast_ref().is_some_and(|it: &Refusal| it.status != ApplyStatus::Forbidden) => {
                first_refusal.get_or_insert(error);
                continue;
            }
            Err(error) => return Err(error),
        };
        repairs.extend(naming_repair(edit, &path));

        let plan = files.entry(path.clone()).or_insert_with(|| FilePlan { action: action.clone(), edits: Vec::new() });
        if plan.action != action {
            bail!(Refusal::rejected(format!("The patch treats {path} in two ways. Name each file once.")));
        }
        plan.edits.push(edit);
    }
    first_refusal.map_or(Ok(files), Err)
}

fn naming_repair(edit: &FileEdit, path: &str) -> Option<String> {
    if edit.names.is_empty() {
        return Some(format!("found {path} by its content"));
    }
    let name = edit.names.iter().find(|name| !resolve::is_spelling(name, path))?;
    Some(format!("read the name {} as {path}", resolve::without_root(name)))
}

fn carry_out(
    tree: &Tree,
    path: String,
    plan: &FilePlan,
    options: Options,
    repairs: &mut Vec<String>,
) -> Result<Vec<FileChange>> {
    let style = Style {
        latin1: tree.latin1,
        crlf: plan.hunks().any(|hunk| hunk.crlf),
        final_newline: plan.hunks().rev().find_map(|hunk| hunk.final_newline),
    };
    if plan.action == Action::Create {
        let after = Source::new(b"").spliced(&[whole_file(&path, plan)?], style);
        return Ok(vec![FileChange { path, before: None, after: Some(after) }]);
    }

    let before = tree.read(&path)?;
    let is_bare = options.hides_comments && path.ends_with(".java");
    let source = if is_bare { Source::without_comments(&before) } else { Source::new(&before) };
    let after = source.spliced(&splices(&path, &source, plan, options, repairs)?, style);
    Ok(match &plan.action {
        Action::Delete if plan.hunks().next().is_some() && !after.trim_ascii().is_empty() => {
            let message = format!("The patch deletes {path}, but its hunks leave some of its lines. Remove them all.");
            bail!(Refusal::rejected(message));
        }
        Action::Delete => vec![FileChange { path, before: Some(before), after: None }],
        Action::Move(target) => vec![
            FileChange { path, before: Some(before), after: None },
            FileChange { path: target.clone(), before: None, after: Some(after) },
        ],
        Action::Modify | Action::Create => vec![FileChange { path, before: Some(before), after: Some(after) }],
    })
}

fn splices(
    path: &str,
    source: &Source,
    plan: &FilePlan,
    options: Options,
    repairs: &mut Vec<String>,
) -> Result<Vec<Splice>, Refusal> {
    let mut splices: Vec<Splice> = Vec::new();
    let mut number = 0;
    for edit in &plan.edits {
        // A hunk that changes nothing shows the way to the next.
        let mut signpost = None;
        for hunk in &edit.hunks {
            number += 1;
            let placed = locate::place(source, hunk, signpost).map_err(|why| {
                let quote = options.quotes_file.then(|| locate::likely_place(source, hunk)).flatten();
                Refusal::rejected(format!("Hunk {number} of {path} {why}{}", quote.unwrap_or_default()))
            })?;
            signpost = locate::signpost(source, hunk, signpost);

            repairs.extend(placed.repairs.iter().map(|repair| format!("{path}, hunk {number}: {repair}")));
            let (repeated, fresh): (Vec<_>, Vec<_>) = placed.splices.into_iter().partition(|it| splices.contains(it));
            if !repeated.is_empty() {
                repairs.push(format!("{path}, hunk {number}: made a repeated change once"));
            }
            splices.extend(fresh);
        }
    }
    splice::in_order(path, &source.lines, splices)
}

fn whole_file(path: &str, plan: &FilePlan) -> Result<Splice, Refusal> {
    let texts = |hunk: &Hunk| hunk.lines.iter().map(|line| line.text.clone()).collect::<Vec<_>>();
    let mut versions: Vec<Vec<String>> = plan.hunks().map(texts).collect();
    versions.dedup();
    if versions.len() > 1 || plan.hunks().any(|hunk| hunk.has(Kind::Removed)) {
        return Err(Refusal::rejected(format!("{path} is a new file, so it takes one hunk, with only `+` lines.")));
    }
    Ok(Splice { old: 0..0, new: versions.concat() })
}
