//! The files of the round or control under the cursor.

use anyhow::{Context, Result};

use super::blindfold::Blindfold;
use super::conversation;
use super::files::Files;
use crate::patch::{FileChange, Patch};
use crate::record::{BugId, BugRecord, Control, Message, Receipt, Reply, RoundKey, Trajectory};
use crate::review::Edit;
use crate::store::paths;
use crate::tui::cursor::Spot;
use crate::tui::doc::Doc;
use crate::tui::doc::diff::DiffView;

/// So many files are offered for editing where there is no patch to start from.
const MOST_SOURCES: usize = 6;

pub struct Detail {
    pub spot: Spot,
    pub view: DiffView,
    pub bug: Option<BugRecord>,
    pub receipt: Option<Receipt>,
    pub messages: Vec<Message>,
    pub reply: Option<Reply>,
    /// Empty but for an agent.
    pub trajectory: Trajectory,
    pub patch_file: Option<String>,
    /// The text of `patch_file`.
    pub diff: Option<String>,
    /// What an edit starts from: this patch, or else that of the round before.
    pub start: Patch,
    /// The files that can be opened in an editor, the likeliest first.
    pub sources: Vec<SourceFile>,
}

/// A file as an edit starts with it, and the line to open it at.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceFile {
    pub change: FileChange,
    pub line: usize,
}

pub struct LoadedDetail {
    pub detail: Detail,
    pub prompt: Doc,
    pub diff: Doc,
}

impl Detail {
    pub fn control(&self) -> Option<&Control> {
        match self.spot {
            Spot::Control(_, at) => self.bug.as_ref()?.controls.get(at),
            _ => None,
        }
    }

    fn empty(spot: &Spot, view: DiffView) -> Self {
        Self {
            spot: spot.clone(),
            view,
            bug: None,
            receipt: None,
            messages: Vec::new(),
            reply: None,
            trajectory: Trajectory::default(),
            patch_file: None,
            diff: None,
            start: Patch::default(),
            sources: Vec::new(),
        }
    }
}

impl Files {
    pub fn detail(&mut self, spot: &Spot, view: DiffView) -> LoadedDetail {
        let detail = match self.read_detail(spot, view) {
            Ok(detail) => detail,
            Err(error) => {
                let detail = Detail::empty(spot, view);
                return LoadedDetail { detail, prompt: Doc::or_error(Err(error)), diff: Doc::default() };
            }
        };

        let diff = self.diff_pane(&detail);
        let prompt = match detail.control().zip(detail.bug.as_ref()) {
            Some((control, bug)) => conversation::control(control, bug),
            None => {
                // An agent's steps stand in for its reply.
                let reply = detail.reply.as_ref().filter(|reply| reply.agent.is_none());
                conversation::round(&detail.messages, reply, &mut self.highlighter)
            }
        };
        LoadedDetail { detail, prompt, diff }
    }

    fn read_detail(&self, spot: &Spot, view: DiffView) -> Result<Detail> {
        let bug = self.folder.bug(spot.bug())?;
        let key = spot.round();
        // The receipt comes first, so that it never stands beside files from before it.
        let receipt: Option<Receipt> = key.map_or(Ok(None), |key| self.folder.read_json(&paths::receipt(key)))?;
        let messages = key.map_or(Ok(Vec::new()), |key| self.messages(key))?;
        let reply = key.map_or(Ok(None), |key| self.folder.read_json(&paths::reply(key)))?;
        let trajectory = key.map_or(Ok(Trajectory::default()), |key| self.folder.trajectory(key))?;

        let patch_file = match spot {
            Spot::Bug(_) => None,
            Spot::Control(_, at) => {
                let control = bug.as_ref().and_then(|bug| bug.controls.get(*at)).context("the control is gone")?;
                control.patch_file.clone()
            }
            Spot::Round(key) => receipt.as_ref().and_then(|it| it.patch_file.clone()).or_else(|| self.patch_file(key)),
        };
        let diff = patch_file.as_ref().map_or(Ok(None), |path| self.text(path))?;

        let earlier = || self.patch_file(&RoundKey { round: key?.round.checked_sub(1)?, ..key?.clone() });
        let start = patch_file.clone().or_else(earlier).and_then(|path| self.patch(spot.bug(), &path).ok()?);
        let start = start.unwrap_or_default();
        let sources = if start.is_empty() { self.likely_sources(spot.bug()) } else { patched_sources(&start) };
        Ok(Detail {
            spot: spot.clone(),
            view,
            bug,
            receipt,
            messages,
            reply,
            trajectory,
            patch_file,
            diff,
            start,
            sources,
        })
    }

    fn patch_file(&self, key: &RoundKey) -> Option<String> {
        Some(paths::patch(key)).filter(|path| self.folder.path(path).exists())
    }

    fn diff_pane(&mut self, detail: &Detail) -> Doc {
        match (&detail.patch_file, &detail.receipt, &detail.spot) {
            (Some(path), ..) if detail.start.is_empty() && detail.diff.as_deref() != Some("") => {
                Doc::or_error(self.raw_diff(path, &Blindfold::none()))
            }
            (Some(_), ..) | (None, _, Spot::Control(..)) => self.diff(&Edit::all_of(&detail.start), detail.view),
            (None, Some(receipt), _) => Doc::note(&format!("No patch was applied: {}.", receipt.apply_status)),
            (None, None, _) => Doc::note("No patch yet."),
        }
    }

    /// The files of the methods in the prompt; before there is a prompt, those that the controls change.
    fn likely_sources(&self, bug: &BugId) -> Vec<SourceFile> {
        let methods = self.context(bug).ok().flatten().map(|context| context.methods).unwrap_or_default();
        let mut places: Vec<(String, usize)> =
            methods.into_iter().filter(|it| it.taken).map(|it| (it.path, it.first_line as usize)).collect();
        if places.is_empty() {
            let controls = [paths::fix(bug), paths::broken(bug)].map(|path| self.patch(bug, &path).ok().flatten());
            places.extend(controls.into_iter().flatten().flat_map(|patch| patch.changes).map(|it| (it.path, 1)));
        }

        let mut sources: Vec<SourceFile> = Vec::new();
        for (path, line) in places {
            let is_wanted = sources.len() < MOST_SOURCES && sources.iter().all(|source| source.change.path != path);
            if is_wanted && let Ok(Some(bytes)) = self.folder.read(&paths::original(bug, &path)) {
                let change = FileChange { path, before: Some(bytes.clone()), after: Some(bytes) };
                sources.push(SourceFile { change, line });
            }
        }
        sources
    }
}

fn patched_sources(patch: &Patch) -> Vec<SourceFile> {
    let source = |change: &FileChange| {
        let before = change.before.as_deref().unwrap_or_default();
        let shared = change.after.as_ref()?.iter().zip(before).take_while(|(new, old)| new == old);
        Some(SourceFile { change: change.clone(), line: 1 + shared.filter(|(byte, _)| **byte == b'\n').count() })
    };
    patch.changes.iter().filter_map(source).take(MOST_SOURCES).collect()
}
