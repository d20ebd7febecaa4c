//! What a reviewer needs of one candidate: how it differs from the fix, both patches, and the hints.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result};

use super::blindfold::Blindfold;
use super::files::Files;
use crate::record::{Day, Receipt};
use crate::review::{Candidate, Edit, Twins, disguise_hint, hints, memory_hints};
use crate::store::paths;
use crate::tui::doc::diff::{self, DiffView};
use crate::tui::doc::{Doc, Flow};

const NO_FIX: &str = "No fix is known for this bug.";

#[derive(Clone, Debug, PartialEq)]
pub struct CaseRequest {
    pub candidate: Candidate,
    /// All the candidates of its bug.
    pub siblings: Vec<Candidate>,
    pub view: DiffView,
    /// The names that would give the arm away; none once the review is not blind.
    pub hidden: Vec<String>,
}

pub struct Case {
    pub candidate: Candidate,
    pub view: DiffView,
    /// Of the rounds that gave this patch.
    pub receipts: Vec<Receipt>,
    pub hints: Vec<String>,
    pub report_url: Option<String>,
    /// Among the candidates of its bug.
    pub twins: Arc<Twins>,
    /// Whether the patch could be shown, and so can be judged.
    pub is_shown: bool,
}

impl Case {
    /// The rounds and the models that it came from.
    pub fn authors(&self) -> String {
        let models: BTreeSet<String> = self.receipts.iter().filter_map(|receipt| receipt.model.clone()).collect();
        self.candidate.rounds.iter().map(ToString::to_string).chain(models).collect::<Vec<_>>().join(", ")
    }
}

pub struct LoadedCase {
    pub case: Case,
    pub against_fix: Doc,
    pub candidate: Doc,
    pub fix: Doc,
}

impl Files {
    pub fn case(&mut self, request: &CaseRequest) -> LoadedCase {
        let id = &request.candidate.bug_id;
        let receipts = self.receipts(&request.candidate);
        let blindfold = Blindfold::over(&request.hidden, &receipts);
        let patch_file = receipts.iter().find_map(|receipt| receipt.patch_file.clone());
        let mut edits = patch_file.as_ref().and_then(|path| self.edits(id, path).ok()?);
        edits.iter_mut().flatten().for_each(|edit| blindfold.comments(edit));
        let fix = self.edits(id, &paths::fix(id));

        let against_fix = match (&edits, &fix) {
            (Some(edits), Ok(Some(fix))) => self.against_fix_pane(edits, fix, request.view),
            (_, Ok(None)) => Doc::note(NO_FIX),
            _ => Doc::note("The two cannot be compared; `patchdeck verify` names the missing file."),
        };
        let candidate = self.candidate_pane(edits.as_deref(), patch_file.as_deref(), request.view, &blindfold);
        let fix_pane = match &fix {
            Ok(Some(fix)) => self.diff(fix, request.view),
            Ok(None) => Doc::note(NO_FIX),
            Err(_) => Doc::or_error(self.raw_diff(&paths::fix(id), &Blindfold::none())),
        };

        let bug = self.folder.bug(id).ok().flatten();
        let triggers = bug.as_ref().map(|bug| self.trigger_source(bug)).unwrap_or_default();
        let mut hints = hints(&edits.unwrap_or_default(), &fix.ok().flatten().unwrap_or_default(), &triggers);
        hints.extend(self.hints_of_memory(request, &receipts, bug.as_ref().and_then(|bug| bug.date)));
        let case = Case {
            candidate: request.candidate.clone(),
            view: request.view,
            receipts,
            hints,
            report_url: bug.and_then(|bug| bug.report_url),
            twins: self.twins(&request.siblings),
            is_shown: candidate.is_ok(),
        };
        LoadedCase { case, against_fix, candidate: Doc::or_error(candidate), fix: fix_pane }
    }

    fn hints_of_memory(&self, request: &CaseRequest, receipts: &[Receipt], date: Option<Day>) -> Vec<String> {
        let settings = self.folder.plan().ok().flatten().map(|plan| plan.settings);
        let mut hints = memory_hints(receipts, date, settings.as_ref());
        let unless_blind = settings.filter(|_| request.hidden.is_empty());
        hints.extend(unless_blind.and_then(|settings| disguise_hint(&request.candidate, &request.siblings, &settings)));
        hints
    }

    /// The whole difference is what a reviewer judges, so a long changed line folds rather than hide its end.
    fn against_fix_pane(&mut self, candidate: &[Edit], fix: &[Edit], view: DiffView) -> Doc {
        let mut doc = self.diff(&diff::between(fix, candidate), view);
        doc.rows.iter_mut().filter(|row| row.first_change().is_some()).for_each(|row| row.flow = Flow::Fold);
        doc
    }

    fn candidate_pane(
        &mut self,
        edits: Option<&[Edit]>,
        patch_file: Option<&str>,
        view: DiffView,
        blindfold: &Blindfold,
    ) -> Result<Doc> {
        let path = patch_file.context("the patch's receipt cannot be read; `patchdeck verify` names it")?;
        match edits {
            Some(edits) => Ok(self.diff(edits, view)),
            None => self.raw_diff(path, blindfold),
        }
    }
}
