//! Gathers the parts of a reply as the readers of its formats find them.

use std::collections::HashSet;

use super::line_shape::{is_divider_after, is_edit_marker, is_sure_change};
use super::mentions;
use super::parts::{Content, Listing, Part, Scan};
use crate::patch::edit::{Action, FileEdit, Hunk};
use crate::patch::refusal::Refusal;
use crate::text;

#[derive(Default)]
pub struct Scanner {
    parts: Vec<Part>,
    prose: String,
    /// Where in `prose` the intro of the next part starts.
    intro_start: usize,
    /// The files that were named last, outside any edit.
    named: Vec<String>,
    /// No edit has gone to `named` yet.
    is_name_unused: bool,
    /// How much of `prose` has been searched for names.
    searched: usize,
    /// Lines outside any edit that look like part of one.
    strays: Vec<String>,
    repairs: Vec<String>,
    refusal: Option<Refusal>,
}

impl Scanner {
    pub fn refuse(&mut self, refusal: Refusal) {
        self.refusal.get_or_insert(refusal);
    }

    pub fn repair(&mut self, repair: &str) {
        if !self.repairs.iter().any(|known| known == repair) {
            self.repairs.push(repair.to_owned());
        }
    }

    pub fn add_prose(&mut self, line: &str) {
        let line = line.trim_end();
        if line.is_empty() && self.prose.ends_with("\n\n") {
            return;
        }
        let before = self.prose.lines().next_back().unwrap_or_default();
        if is_sure_change(line) || is_edit_marker(line) || is_divider_after(line, before) {
            self.strays.push(line.to_owned());
        }
        self.prose.push_str(line);
        self.prose.push('\n');
    }

    pub fn add_listing(&mut self, lines: &[&str]) {
        let markers = lines.iter().filter(|line| is_edit_marker(line));
        let dividers = lines.windows(2).filter(|pair| is_divider_after(pair[1], pair[0])).map(|pair| &pair[1]);
        self.strays.extend(markers.chain(dividers).map(|line| (*line).to_owned()));

        let code = lines.iter().flat_map(|line| [line.trim_end_matches('\r'), "\n"]).collect();
        let files = self.named_files();
        self.add_part(Content::Listing(Listing { files, code }));
    }

    /// Takes in an edit whose header names its file. What the prose named until now is forgotten.
    pub fn add_headed_edit(&mut self, edit: FileEdit) {
        self.name_files(Vec::new());
        self.add_edit(edit);
    }

    /// Takes in an edit of the file that was named last.
    pub fn add_unheaded_edit(&mut self, action: Action, hunks: Vec<Hunk>) {
        let names = self.named_files();
        self.add_edit(FileEdit::named_in_prose(names, action, hunks));
    }

    /// Takes in hunks with no header: of the file that the prose has just named, or else of the last edit's file.
    pub fn add_hunks(&mut self, hunks: Vec<Hunk>) {
        let names_file = !self.named_files().is_empty() && self.is_name_unused;
        let follows_directly = self.follows_edit_directly();
        match self.last_edit().filter(|_| !names_file) {
            Some(last) if follows_directly => last.hunks.extend(hunks),
            Some(last) => {
                let edit =
                    FileEdit { names: last.names.clone(), naming: last.naming, action: last.action.clone(), hunks };
                self.add_edit(edit);
            }
            None => self.add_unheaded_edit(Action::Modify, hunks),
        }
    }

    pub fn has_edits(&self) -> bool {
        self.parts.iter().any(|part| part.listing().is_none())
    }

    pub fn name_files(&mut self, names: Vec<String>) {
        self.named = names;
        self.is_name_unused = true;
        self.searched = self.prose.len();
    }

    pub fn finish(mut self, ends_in_fence: bool) -> Scan {
        if let Some(stray) = self.lost_line() {
            self.refuse(Refusal::rejected(format!(
                "`{}` looks like part of an edit that cannot be read. Send the whole patch again in one format, with \
                 every marker on a line of its own, and no fence or text inside it.",
                text::clip(stray.trim(), 80)
            )));
        }
        Scan { parts: self.parts, prose: self.prose, ends_in_fence, repairs: self.repairs, refusal: self.refusal }
    }

    /// The first stray line that does more than repeat a line of an edit. With no part at all, there is no patch.
    fn lost_line(&self) -> Option<&String> {
        let hunks = self.parts.iter().flat_map(Part::edits).flat_map(|edit| &edit.hunks);
        let lines = hunks.flat_map(|hunk| hunk.lines.iter().chain(&hunk.doubtful));
        let known: HashSet<&str> = lines.map(|line| line.text.trim()).collect();
        let is_repeated = |stray: &str| stray.strip_prefix(['+', '-']).is_some_and(|text| known.contains(text.trim()));
        self.strays.iter().find(|stray| !self.parts.is_empty() && !is_repeated(stray))
    }

    fn add_edit(&mut self, edit: FileEdit) {
        self.is_name_unused = false;
        let follows_directly = self.follows_edit_directly();
        match self.parts.last_mut() {
            Some(Part { content: Content::Edits(edits), .. }) if follows_directly => edits.push(edit),
            _ => self.add_part(Content::Edits(vec![edit])),
        }
    }

    fn add_part(&mut self, content: Content) {
        self.parts.push(Part { intro: self.prose[self.intro_start..].to_owned(), content });
        self.intro_start = self.prose.len();
    }

    fn follows_edit_directly(&self) -> bool {
        self.parts.last().is_some_and(|part| part.listing().is_none())
            && self.prose[self.intro_start..].trim().is_empty()
    }

    fn last_edit(&mut self) -> Option<&mut FileEdit> {
        self.parts.iter_mut().rev().find_map(|part| match &mut part.content {
            Content::Edits(edits) => edits.last_mut(),
            Content::Listing(_) => None,
        })
    }

    fn named_files(&mut self) -> Vec<String> {
        let newly_named = mentions::files(&self.prose[self.searched..]);
        self.searched = self.prose.len();
        if !newly_named.is_empty() {
            self.name_files(newly_named);
        }
        self.named.clone()
    }
}
