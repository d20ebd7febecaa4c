//! The folder's texts, patches and receipts, as a loader reads them.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::blindfold::Blindfold;
use crate::patch::Patch;
use crate::record::{BugId, ContextRecord, Message, Receipt, RoundKey};
use crate::review::{Candidate, Edit, Twins};
use crate::store::{Folder, paths};
use crate::text;
use crate::tui::doc::diff::{self, DiffView};
use crate::tui::doc::{Doc, Highlighter, Outlines, code};

pub struct Files {
    pub folder: Folder,
    pub highlighter: Highlighter,
    pub outlines: Outlines,
    /// The twins that were found last, with the candidates that they were found among.
    twins: (Vec<Candidate>, Arc<Twins>),
}

impl Files {
    pub fn new(folder: Folder) -> Self {
        Self { folder, highlighter: Highlighter::new(), outlines: Outlines::default(), twins: Default::default() }
    }

    /// `None` where there is no such file. So it is with the methods below.
    pub fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.folder.read(path)?.map(|bytes| text::decode(&bytes).into_owned()))
    }

    /// The buggy version of a file of the project.
    pub fn original(&self, bug: &BugId, file: &str) -> Option<String> {
        self.text(&paths::original(bug, file)).ok()?
    }

    pub fn context(&self, bug: &BugId) -> Result<Option<ContextRecord>> {
        self.folder.read_json(&paths::context(bug))
    }

    pub fn messages(&self, key: &RoundKey) -> Result<Vec<Message>> {
        Ok(self.folder.read_json(&paths::prompt(key))?.unwrap_or_default())
    }

    pub fn patch(&self, bug: &BugId, path: &str) -> Result<Option<Patch>> {
        let original = |file: &str| self.folder.read(&paths::original(bug, file)).ok()?;
        self.folder.read(path)?.map(|diff| Patch::from_canonical(&diff, original)).transpose()
    }

    pub fn edits(&self, bug: &BugId, path: &str) -> Result<Option<Vec<Edit>>> {
        Ok(self.patch(bug, path)?.as_ref().map(Edit::all_of))
    }

    pub fn diff(&mut self, edits: &[Edit], view: DiffView) -> Doc {
        if edits.is_empty() {
            return Doc::note("The patch changes nothing.");
        }
        diff::render(edits, view, &mut self.highlighter, &mut self.outlines)
    }

    /// A diff as it is written, for when the originals of its files are missing.
    pub fn raw_diff(&self, path: &str, blindfold: &Blindfold) -> Result<Doc> {
        let text = self.text(path)?.context("the patch's file is missing; `patchdeck verify` names it")?;
        Ok(Doc { rows: blindfold.prose(&text).lines().map(code::raw_diff_row).collect(), ..Doc::default() })
    }

    /// Not by arm, so that which of several spellings comes first says nothing of it.
    pub fn receipts(&self, candidate: &Candidate) -> Vec<Receipt> {
        let mut receipts: Vec<_> = candidate.rounds.iter().filter_map(|key| self.folder.receipt(key).ok()).collect();
        receipts.sort_by(|a, b| a.patch_hash.cmp(&b.patch_hash));
        receipts
    }

    /// `candidates` are all those of one bug.
    pub fn twins(&mut self, candidates: &[Candidate]) -> Arc<Twins> {
        if self.twins.0 != candidates {
            let patch =
                |candidate: &Candidate| self.patch(&candidate.bug_id, &paths::patch(&candidate.rounds[0])).ok()?;
            self.twins = (candidates.to_vec(), Arc::new(Twins::find(candidates, patch)));
        }
        Arc::clone(&self.twins.1)
    }
}
