//! Handing a prompt, a Java file or a diff to the user's editor, and sending on what it saved.

use super::navigate;
use crate::patch::Patch;
use crate::record::{Request, StepAction};
use crate::text;
use crate::tui::doc::code::file_name;
use crate::tui::keys::{Action, RunAction};
use crate::tui::load::{Detail, SourceFile};
use crate::tui::state::{Answer, Destination, EditJob, EditKind, Effect, State};

const DIFF_GUIDE: &str = "\
# Patch the buggy version, with a unified diff or SEARCH/REPLACE blocks.
# Line numbers and counts need not be right. These first lines are dropped.
# Leave the file as it is, or empty, to send nothing.
";

pub fn prompt(state: &mut State) -> Option<Effect> {
    let Some((key, draft)) = state.held().map(|(key, draft)| (key.clone(), draft.to_owned())) else {
        let step_mode = state.key(Action::Run(RunAction::StepMode));
        state.refuse(format!("Only a held prompt can be edited; {step_mode} turns step mode on."));
        return None;
    };
    if state.spot()?.activity(&state.board)?.saved_steps > 0 {
        state.refuse("The prompt has been sent. Only a round's first step can be edited.");
        return None;
    }
    let kind = EditKind::Prompt(key);
    Some(Effect::Edit(EditJob { file_name: "prompt.md".into(), bytes: draft.into(), line: 1, kind }))
}

fn destination(state: &State, detail: &Detail) -> Destination {
    match state.held() {
        Some((key, _)) => Destination::HeldRound(key.clone()),
        None => Destination::Manual(detail.spot.bug().clone()),
    }
}

/// It starts from the round's patch, or else its reply, or else the patch of the round before.
pub fn diff(state: &State) -> Option<Effect> {
    let detail = state.current()?;
    let reply = || detail.reply.as_ref().map(|reply| reply.text.clone());
    let start = detail.diff.clone().or_else(reply).unwrap_or_else(|| as_text(&detail.start));
    let bytes = format!("{DIFF_GUIDE}{}", if detail.spot.round().is_some() { &start } else { "" }).into_bytes();
    let kind = EditKind::Diff(destination(state, detail));
    Some(Effect::Edit(EditJob { file_name: "patch.diff".into(), bytes, line: DIFF_GUIDE.lines().count() + 1, kind }))
}

/// Asks which file, where there are several.
pub fn java(state: &mut State) -> Option<Effect> {
    let detail = state.current()?;
    let answer = |source: &SourceFile| {
        let job = source_job(source, &detail.start, destination(state, detail));
        Answer::new(file_name(&source.change.path), Effect::Edit(job))
    };
    let mut answers: Vec<Answer> = detail.sources.iter().map(answer).collect();

    match answers.len() {
        0 => {
            let controls = state.key(Action::Run(RunAction::Controls));
            let diff = state.key(Action::Run(RunAction::EditDiff));
            state.refuse(format!(
                "No source of this bug is here yet: {controls} runs its controls, {diff} edits a diff."
            ));
        }
        1 => return answers.pop()?.effect,
        _ => state.ask("Which file?", answers),
    }
    None
}

fn source_job(source: &SourceFile, start: &Patch, destination: Destination) -> EditJob {
    let path = source.change.path.clone();
    let mut patch = start.clone();
    if !patch.changes.contains(&source.change) {
        patch.changes.push(source.change.clone());
    }
    EditJob {
        file_name: file_name(&path).to_owned(),
        bytes: source.change.after.clone().unwrap_or_default(),
        line: source.line,
        kind: EditKind::Source { patch, path, destination },
    }
}

/// Line by line, since one diff can hold files of different encodings.
fn as_text(patch: &Patch) -> String {
    patch.diff().split_inclusive(|byte| *byte == b'\n').map(text::decode).collect()
}

pub fn finish(state: &mut State, job: EditJob, saved: Vec<u8>) -> Option<Effect> {
    if saved.trim_ascii_end() == job.bytes.trim_ascii_end() || saved.trim_ascii().is_empty() {
        state.refuse("Nothing was changed, so nothing was sent.");
        return None;
    }
    match job.kind {
        EditKind::Prompt(key) => {
            state.say("The edited prompt is on its way.");
            Some(Effect::post([Request::Step { key, action: StepAction::Prompt(text::decode(&saved).into_owned()) }]))
        }
        EditKind::Diff(destination) => {
            let text = text::decode(&saved).split_inclusive('\n').skip_while(|line| line.starts_with("# ")).collect();
            send_patch(state, destination, text)
        }
        EditKind::Source { mut patch, path, destination } => {
            patch.changes.iter_mut().find(|change| change.path == path)?.after = Some(saved);
            patch.changes.retain(|change| change.before != change.after);
            send_patch(state, destination, as_text(&patch))
        }
    }
}

fn send_patch(state: &mut State, destination: Destination, text: String) -> Option<Effect> {
    if text.trim().is_empty() {
        state.refuse("That leaves the buggy version as it is, so nothing was sent.");
        return None;
    }
    state.say("The patch is on its way up the ladder.");
    let request = match destination {
        Destination::HeldRound(key) => Request::Step { key, action: StepAction::Patch(text) },
        Destination::Manual(bug_id) => {
            navigate::go_to_manual_arm(state, &bug_id);
            Request::Patch { bug_id, text }
        }
    };
    Some(Effect::post([request]))
}
