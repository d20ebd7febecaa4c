//! Reading from the folder what the panes and pages show. It runs on a loader's thread.

use anyhow::{Context, Result};

use super::cursor::Spot;
use super::doc::Doc;
use super::docs::diff::{self, Reach};
use super::docs::review::{self, Blindfold};
use super::docs::{context, excused, log, prompt};
use super::highlight::Highlighter;
use super::theme::Ink;
use crate::patch::Patch;
use crate::record::{BugId, BugRecord, ContextRecord, Message, Receipt, Reply, RoundKey, Rung, RungRecord, Status};
use crate::review::{Candidate, Edit, hints};
use crate::store::{Folder, paths};
use crate::text;

#[derive(Clone, Debug, PartialEq)]
pub enum Page {
    Help,
    Errors,
    Table,
    /// With no rung, of the one that stopped the patch.
    Log(Spot, Option<Rung>),
    Choices(BugId),
    Heat(BugId),
    Compare {
        rounds: [RoundKey; 2],
        prompts: bool,
    },
    Test(BugId),
    Rationale {
        candidate: Candidate,
        hidden: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    /// `progress` changes whenever the spot may have new files.
    Detail {
        spot: Spot,
        reach: Reach,
        progress: String,
    },
    /// `hidden` are the names that would give the arm away.
    Case {
        candidate: Candidate,
        reach: Reach,
        hidden: Vec<String>,
    },
    Page(Page),
}

pub enum Loaded {
    Detail(Box<Detail>, [Doc; 2]),
    Case(Box<Case>, [Doc; 2]),
    Page(Page, Doc),
}

/// A spot's files.
pub struct Detail {
    pub spot: Spot,
    pub reach: Reach,
    pub receipt: Option<Receipt>,
    pub bug: Option<BugRecord>,
    pub messages: Vec<Message>,
    pub reply: Option<Reply>,
    pub patch_file: Option<String>,
    pub patch: Option<String>,
    /// The patch of the round before, which one may want to mend.
    pub earlier_patch: Option<String>,
    /// How many of the prompt pane's rows come from files; the live ones follow.
    pub prompt_rows: usize,
    /// The row that heads the last of `messages`.
    pub last_heading: usize,
}

/// What a reviewer needs of a candidate, beside its diff and the developer's.
pub struct Case {
    pub candidate: Candidate,
    pub reach: Reach,
    pub hints: Vec<String>,
    /// The excused and the flaky tests.
    pub caveats: Vec<super::doc::Row>,
    pub report_url: Option<String>,
    pub models: Vec<String>,
    /// Whether the patch could be shown, and so can be judged.
    pub is_whole: bool,
}

pub struct Reading<'a> {
    pub folder: &'a Folder,
    pub highlighter: &'a mut Highlighter,
}

/// What cannot be read is said in the pane that would have shown it.
fn or_error(doc: Result<Doc>) -> Doc {
    doc.unwrap_or_else(|error| Doc::default().saying(&format!("! {error:#}"), Ink::Error))
}

fn note(text: &str) -> Doc {
    Doc::default().saying(text, Ink::Dim)
}

impl Reading<'_> {
    pub fn load(&mut self, want: &Want) -> Loaded {
        match want {
            Want::Detail { spot, reach, .. } => self.detail(spot, *reach),
            Want::Case { candidate, reach, hidden } => self.case(candidate, *reach, hidden),
            Want::Page(page) => Loaded::Page(page.clone(), or_error(self.page(page))),
        }
    }

    fn text(&self, path: &str) -> Result<Option<String>> {
        Ok(self.folder.read(path)?.map(|bytes| text::decode(&bytes).into_owned()))
    }

    fn originals(&self, bug: &BugId, files: &[String]) -> Vec<String> {
        files.iter().filter_map(|file| self.text(&paths::original(bug, file)).ok()?).collect()
    }

    /// `None` where there is no such diff.
    fn edits(&self, bug: &BugId, path: &str) -> Result<Option<Vec<Edit>>> {
        let Some(diff) = self.folder.read(path)? else { return Ok(None) };
        let patch = Patch::from_canonical(&diff, |file| self.folder.read(&paths::original(bug, file)).ok()?)?;
        let side = |bytes: Option<Vec<u8>>| text::decode(&bytes.unwrap_or_default()).into_owned();
        let edits =
            patch.changes.into_iter().map(|it| Edit { path: it.path, before: side(it.before), after: side(it.after) });
        Ok(Some(edits.collect()))
    }

    /// Without the originals of its files, a diff is shown as it is written.
    fn diff(&mut self, bug: &BugId, path: &str, reach: Reach, blindfold: &Blindfold) -> Result<Doc> {
        match self.edits(bug, path) {
            Ok(Some(edits)) if edits.is_empty() => Ok(note("The patch changes nothing.")),
            Ok(Some(mut edits)) => {
                edits.iter_mut().for_each(|edit| blindfold.comments(edit));
                Ok(diff::diff(&edits, reach, self.highlighter))
            }
            _ => {
                let text = self.text(path)?.context("the patch's file is missing; `patchdeck verify` names it")?;
                Ok(Doc { rows: blindfold.prose(&text).lines().map(diff::raw_line).collect(), ..Doc::default() })
            }
        }
    }

    fn detail(&mut self, spot: &Spot, reach: Reach) -> Loaded {
        let mut detail = Detail {
            spot: spot.clone(),
            reach,
            receipt: None,
            bug: None,
            messages: Vec::new(),
            reply: None,
            patch_file: None,
            patch: None,
            earlier_patch: None,
            prompt_rows: 0,
            last_heading: 0,
        };
        let prompt = or_error(self.fill(&mut detail));
        (detail.prompt_rows, detail.last_heading) = (prompt.rows.len(), prompt.anchor);
        let diff = match (&detail.patch_file, &detail.receipt, spot) {
            (Some(path), ..) => or_error(self.diff(spot.bug(), path, reach, &Blindfold::new(&[]))),
            (None, Some(receipt), _) => note(&format!("No patch was applied: {}.", receipt.apply_status)),
            (None, None, Spot::Control(..)) => note("The patch changes nothing."),
            (None, None, _) => note("No patch yet."),
        };
        Loaded::Detail(Box::new(detail), [prompt, diff])
    }

    /// Returns the prompt pane.
    fn fill(&mut self, detail: &mut Detail) -> Result<Doc> {
        detail.bug = self.folder.bug(detail.spot.bug())?;
        let key = match &detail.spot {
            Spot::Bug(_) => return Ok(Doc::default()),
            Spot::Control(_, at) => {
                let bug = detail.bug.as_ref().context("the bug's controls are gone")?;
                let control = bug.controls.get(*at).context("the control is gone")?;
                detail.patch_file = control.patch_file.clone();
                detail.patch = control.patch_file.as_ref().map(|path| self.text(path)).transpose()?.flatten();
                return Ok(prompt::control(control, bug));
            }
            Spot::Round(key) => key,
        };
        // The receipt comes first, so that it never stands beside files from before it.
        detail.receipt = self.folder.read_json(&paths::receipt(key))?;
        detail.messages = self.folder.read_json(&paths::prompt(key))?.unwrap_or_default();
        detail.reply = self.folder.read_json(&paths::reply(key))?;
        detail.patch = self.text(&paths::patch(key))?;
        detail.patch_file = detail.patch.as_ref().map(|_| paths::patch(key));
        if let Some(named) = detail.receipt.as_ref().and_then(|receipt| receipt.patch_file.clone()) {
            detail.patch_file = Some(named);
        }
        detail.earlier_patch =
            self.text(&paths::patch(&RoundKey { round: key.round.saturating_sub(1), ..key.clone() }))?;
        Ok(prompt::conversation(&detail.messages, detail.reply.as_ref(), self.highlighter))
    }

    fn receipts(&self, candidate: &Candidate) -> Vec<Receipt> {
        let mut receipts: Vec<Receipt> =
            candidate.rounds.iter().filter_map(|key| self.folder.receipt(key).ok()).collect();
        // Not by arm, so that which of several spellings is shown says nothing of it.
        receipts.sort_by(|a, b| a.patch_hash.cmp(&b.patch_hash));
        receipts
    }

    fn case(&mut self, candidate: &Candidate, reach: Reach, hidden: &[String]) -> Loaded {
        let (id, receipts) = (&candidate.bug_id, self.receipts(candidate));
        let bug = self.folder.bug(id).ok().flatten();
        let patch_file = receipts.iter().find_map(|receipt| receipt.patch_file.clone());
        let ours = (patch_file.as_ref().context("the patch's receipt cannot be read; `patchdeck verify` names it"))
            .and_then(|path| self.diff(id, path, reach, &blindfold(hidden, &receipts)));
        let fix = self.edits(id, &paths::fix(id));
        let theirs = match fix {
            Ok(None) => note("No fix is known for this bug."),
            _ => or_error(self.diff(id, &paths::fix(id), reach, &Blindfold::new(&[]))),
        };
        let mut triggers = String::new();
        if let Some(bug) = &bug {
            let files = self.originals(id, &bug.trigger_files);
            for (file, lines) in bug.triggers.iter().take(20).filter_map(|test| review::trigger_method(test, &files)) {
                triggers.extend(file.split_inclusive('\n').take(lines.end).skip(lines.start));
            }
        }
        let edits = patch_file.and_then(|path| self.edits(id, &path).ok()?).unwrap_or_default();
        let mut models: Vec<String> = receipts.iter().filter_map(|receipt| receipt.model.clone()).collect();
        models.sort();
        models.dedup();
        let case = Case {
            candidate: candidate.clone(),
            reach,
            hints: hints(&edits, &fix.ok().flatten().unwrap_or_default(), &triggers),
            caveats: receipts
                .iter()
                .take(1)
                .flat_map(|receipt| {
                    excused::warnings(receipt).into_iter().chain(excused::excused(&receipt.environment_failures))
                })
                .collect(),
            report_url: bug.and_then(|bug| bug.report_url),
            models,
            is_whole: ours.is_ok(),
        };
        Loaded::Case(Box::new(case), [or_error(ours), theirs])
    }

    fn page(&mut self, page: &Page) -> Result<Doc> {
        let context = |bug: &BugId| self.folder.read_json::<ContextRecord>(&paths::context(bug));
        let not_yet = || note("The context is worked out when the bug's first trial starts.");
        let (title, doc) = match page {
            Page::Help | Page::Errors | Page::Table => return Ok(Doc::default()),
            Page::Log(spot, rung) => return self.log(spot, *rung),
            Page::Compare { rounds, prompts } => return self.compare(rounds, *prompts),
            Page::Choices(bug) => (
                format!("Methods for the prompt ─ {bug}"),
                context(bug)?.as_ref().map_or_else(not_yet, context::choices),
            ),
            Page::Heat(bug) => {
                let folder = self.folder;
                let original =
                    |file: &str| Some(text::decode(&folder.read(&paths::original(bug, file)).ok()??).into_owned());
                let heat = context(bug)?.map(|record| context::heat(&record, original, self.highlighter));
                (format!("Spectrum ─ {bug}"), heat.unwrap_or_else(not_yet))
            }
            Page::Test(id) => {
                let bug = self.folder.bug(id)?.with_context(|| format!("{} is missing", paths::bug(id)))?;
                let files = self.originals(id, &bug.trigger_files);
                (format!("Failing test ─ {id}"), review::failing_tests(&bug, &files, self.highlighter))
            }
            Page::Rationale { candidate, hidden } => {
                let receipts = self.receipts(candidate);
                let rationale = receipts.iter().map(|receipt| receipt.rationale.trim()).find(|text| !text.is_empty());
                let shown = |text| Doc::default().saying(&blindfold(hidden, &receipts).prose(text), Ink::Text);
                ("Rationale".to_owned(), rationale.map_or_else(|| note("The patch came with no rationale."), shown))
            }
        };
        Ok(Doc { title, ..doc })
    }

    fn log(&self, spot: &Spot, rung: Option<Rung>) -> Result<Doc> {
        let (name, rungs): (String, Vec<RungRecord>) = match spot {
            Spot::Round(key) => {
                let receipt: Option<Receipt> = self.folder.read_json(&paths::receipt(key))?;
                (key.to_string(), receipt.map(|receipt| receipt.rungs).unwrap_or_default())
            }
            Spot::Control(bug, at) => {
                let control = self.folder.bug(bug)?.and_then(|bug| bug.controls.into_iter().nth(*at));
                control.map(|it| (format!("{bug} control {}", it.kind), it.rungs)).unwrap_or_default()
            }
            Spot::Bug(bug) => (bug.to_string(), Vec::new()),
        };
        let telling = || {
            rungs.iter().max_by_key(|record| (record.status != Status::Pass, record.log_file.is_some(), record.rung))
        };
        let rung = rung.or_else(|| Some(telling()?.rung)).unwrap_or(Rung::Compile);
        let record = rungs.iter().find(|record| record.rung == rung);
        let doc = match record.map(|record| &record.log_file) {
            Some(Some(path)) => log::log(&self.text(path)?.with_context(|| format!("{path} is missing"))?),
            Some(None) => note("The rung had nothing to say."),
            None if rungs.is_empty() => note("No rung has a log yet. The logs come with the receipt."),
            None => note("The patch did not reach this rung."),
        };
        let status = record.map_or(Status::Skipped, |record| record.status);
        Ok(Doc { title: format!("Log ─ {rung} {status} ─ {name}"), ..doc })
    }

    /// Patches are compared by the files that they give, so that only their effects differ.
    fn compare(&mut self, [a, b]: &[RoundKey; 2], prompts: bool) -> Result<Doc> {
        let edits = if prompts {
            let said = |key: &RoundKey| -> Result<String> {
                let messages: Vec<Message> = self.folder.read_json(&paths::prompt(key))?.unwrap_or_default();
                Ok(messages.iter().map(|message| format!("[{}]\n{}\n", message.role, message.content)).collect())
            };
            vec![Edit { path: "prompt".to_owned(), before: said(a)?, after: said(b)? }]
        } else {
            let patch = |key: &RoundKey| self.edits(&key.bug_id, &paths::patch(key)).map(Option::unwrap_or_default);
            let mut edits: Vec<Edit> =
                patch(a)?.into_iter().map(|it| Edit { before: it.after, after: it.before, ..it }).collect();
            for second in patch(b)? {
                match edits.iter_mut().find(|edit| edit.path == second.path) {
                    Some(edit) => edit.after = second.after,
                    None => edits.push(second),
                }
            }
            edits
        };
        let doc = if edits.is_empty() {
            note("Neither round has a patch.")
        } else {
            diff::diff(&edits, Reach::Lines, self.highlighter)
        };
        Ok(Doc { title: format!("{} ─ {a} → {b}", if prompts { "Prompts" } else { "Patches" }), ..doc })
    }
}

/// With no arm to hide, the review is not blind, and the models need no hiding either.
fn blindfold(arms: &[String], receipts: &[Receipt]) -> Blindfold {
    let models = receipts.iter().filter_map(|receipt| receipt.model.clone()).filter(|_| !arms.is_empty());
    Blindfold::new(&arms.iter().cloned().chain(models).collect::<Vec<_>>())
}
