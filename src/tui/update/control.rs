//! The keys of the run screen: steering the run, editing, copying, and opening pages.

use jiff::Timestamp;
use tui_input::Input;

use super::{Effect, navigate, panes};
use crate::board::{RunState, TrialState};
use crate::config::SubjectKind;
use crate::record::{BugId, Request, RoundKey, StepAction};
use crate::text;
use crate::tui::keys::{Copied, RunAction};
use crate::tui::layout::Pane;
use crate::tui::load::{Detail, Page};
use crate::tui::state::{Dialog, Purpose, State};
use crate::tui::theme::Ink;
use crate::tui::writer::Write;

const PATCH_GUIDE: &str = "\
# Patch the buggy version, with a unified diff or SEARCH/REPLACE blocks.
# Line numbers and counts need not be right. These first lines are dropped.
# Leave the file as it is, or empty, to send nothing.
";

/// A text for the user's editor, and where it goes then.
#[derive(Debug, PartialEq)]
pub struct Edit {
    pub text: String,
    target: Target,
}

#[derive(Debug, PartialEq)]
enum Target {
    Prompt(RoundKey),
    /// In place of the reply to a held round.
    Reply(RoundKey),
    Patch(BugId),
}

impl Edit {
    pub fn suffix(&self) -> &'static str {
        if matches!(self.target, Target::Prompt(_)) { ".md" } else { ".diff" }
    }
}

fn post(requests: Vec<Request>) -> Option<Effect> {
    Some(Effect::Write(Write::Post(requests)))
}

/// `dialog` is the one that the key answers.
pub fn act(state: &mut State, action: RunAction, dialog: Option<Dialog>) -> Option<Effect> {
    match (action, dialog) {
        (RunAction::Arm(by), _) => navigate::move_arm(state, by),
        (RunAction::Round(by), _) => navigate::move_round(state, by, false),
        (RunAction::Attempt(by), _) => navigate::move_round(state, by, true),
        (RunAction::NextForPerson, _) => navigate::next_for_person(state),
        (RunAction::Follow, _) => {
            state.following = Some(Timestamp::UNIX_EPOCH);
            state.cursor.iter_mut().for_each(|cursor| cursor.spot = None);
        }
        (RunAction::Sort, _) => {
            state.manifest.order = state.manifest.order.next();
            state.manifest.rebuild(&state.board, &state.triage);
            navigate::go_to(state, 0, None);
        }
        (RunAction::Expand, _) => state.reach = state.reach.next(),
        (RunAction::Pause, _) => return pause(state),
        (RunAction::Step, _) => {
            let on = !state.board.live.stepping;
            state.say(if on { "Step mode: each round is held before its call." } else { "Step mode is off." });
            return Some(Effect::Write(Write::Step(on)));
        }
        (RunAction::Send, _) => {
            return post(vec![Request::Step { key: state.held()?.0.clone(), action: StepAction::Send }]);
        }
        (RunAction::EditPrompt, _) => {
            let (key, draft) = state.held()?;
            return Some(Effect::Edit(Edit { text: draft.to_owned(), target: Target::Prompt(key.clone()) }));
        }
        (RunAction::EditPatch, _) => return edit_patch(state),
        (RunAction::Retry, _) => return retry(state),
        (RunAction::RetryErrors, _) => return retry_errors(state),
        (RunAction::Confirm, Some(Dialog::Confirm(_, write))) => {
            state.following = Some(state.now);
            state.say(if write == Write::Run { "Starting an engine." } else { "The retry is asked for." });
            return Some(Effect::Write(write));
        }
        (RunAction::AskMark, _) => ask_mark(state),
        (RunAction::Mark(verdict), Some(Dialog::Mark(candidate))) => {
            state.dialog = Some(Dialog::Input(Purpose::MarkNote(candidate, verdict), Input::default()));
        }
        (RunAction::Confirm | RunAction::Mark(_), _) => {}
        (RunAction::AskCopy, _) => state.dialog = Some(Dialog::Copy),
        (RunAction::Copy(what), _) => return copy(state, what),
        (RunAction::Compare, _) => compare(state),
        (RunAction::CompareOther, _) => {
            if let Some(Page::Compare { rounds, prompts }) = state.page.clone() {
                panes::open(state, Page::Compare { rounds, prompts: !prompts });
            }
        }
        (RunAction::Log(rung), _) => {
            let spot = if let Some(Page::Log(spot, _)) = &state.page { spot.clone() } else { state.spot()? };
            panes::open(state, Page::Log(spot, rung));
        }
        (RunAction::Choices, _) => panes::open(state, Page::Choices(state.cursor.as_ref()?.bug.clone())),
        (RunAction::Heat, _) => panes::open(state, Page::Heat(state.cursor.as_ref()?.bug.clone())),
        (RunAction::Errors, _) => panes::open(state, Page::Errors),
        (RunAction::Table, _) => panes::open(state, Page::Table),
        (RunAction::OnlyOneArm, _) => {
            (state.page, state.focus) = (None, Pane::Manifest);
            navigate::filter(state, "only");
            navigate::go_to(state, 0, None);
        }
    }
    None
}

fn pause(state: &mut State) -> Option<Effect> {
    let (board, run_state) = (&state.board, state.board.run_state());
    // Here may be a cluster's login node, so no engine starts unasked.
    if board.live.engines.is_empty() && (board.settings.is_none() || board.totals.ended() < board.totals.trials()) {
        state.dialog = Some(Dialog::Confirm("No engine is running. Start one here?".to_owned(), Write::Run));
    }
    match run_state {
        RunState::Running => return Some(Effect::Write(Write::Pause(true))),
        RunState::Pausing | RunState::Paused => return Some(Effect::Write(Write::Pause(false))),
        RunState::Finished => state.refuse("The run has finished, so there is nothing to pause."),
        RunState::Stopped | RunState::NotStarted => {}
    }
    None
}

fn retry(state: &mut State) -> Option<Effect> {
    let key = state.cursor.as_ref()?.trial(&state.board);
    let bug = state.board.bug(&key.bug_id)?;
    let Some(trial) = bug.trial(&key.arm, key.sample).filter(|trial| trial.planned) else {
        state.refuse(format!("{key} calls no model, so it cannot be retried; E mends its patch."));
        return None;
    };
    match state.board.state(bug, trial) {
        TrialState::Running => state.refuse(format!("{key} is running.")),
        // Another attempt costs money, and the key is easily hit.
        TrialState::Finished | TrialState::Limit => {
            let question = format!("{key} has ended. Start another attempt?");
            state.dialog = Some(Dialog::Confirm(question, Write::Post(vec![Request::Retry { trial: key }])));
        }
        _ => {
            state.say(format!("Retrying {key}."));
            state.following = Some(state.now);
            return post(vec![Request::Retry { trial: key }]);
        }
    }
    None
}

fn retry_errors(state: &mut State) -> Option<Effect> {
    let errors = state.board.trials().filter(|(_, state)| *state == TrialState::Error);
    let requests: Vec<_> = errors.map(|(trial, _)| Request::Retry { trial }).collect();
    if requests.is_empty() {
        state.say("No trial has an error.");
        return None;
    }
    state.say(format!("Retrying {}.", text::count(requests.len(), "trial")));
    post(requests)
}

fn ask_mark(state: &mut State) {
    let spot = state.spot();
    let key = spot.as_ref().and_then(|spot| spot.round());
    match key.and_then(|key| state.board.candidates.iter().find(|candidate| candidate.rounds.contains(key))).cloned() {
        Some(candidate) => {
            navigate::stay(state);
            state.triage.note_seen(&candidate.bug_id, &candidate.tokens_hash);
            state.dialog = Some(Dialog::Mark(candidate));
        }
        None => state.refuse("Only a plausible patch takes a verdict; n goes to the next."),
    }
}

fn edit_patch(state: &mut State) -> Option<Effect> {
    let detail = state.current()?;
    let reply = detail.reply.as_ref().map(|reply| &reply.text);
    let start =
        detail.patch.as_ref().or(reply).or(detail.earlier_patch.as_ref()).filter(|_| detail.spot.round().is_some());
    let text = format!("{PATCH_GUIDE}{}", start.map_or("", String::as_str));
    let target =
        state.held().map_or_else(|| Target::Patch(detail.spot.bug().clone()), |(key, _)| Target::Reply(key.clone()));
    Some(Effect::Edit(Edit { text, target }))
}

pub fn edited(state: &mut State, edit: Edit, saved: Result<String, String>) -> Option<Effect> {
    let saved = saved.map_err(|error| state.notify(format!("! {error}"), Ink::Error, 30)).ok()?;
    let patch: String = saved.split_inclusive('\n').skip_while(|line| line.starts_with("# ")).collect();
    let is_prompt = matches!(edit.target, Target::Prompt(_));
    if saved.trim_end() == edit.text.trim_end() || (if is_prompt { &saved } else { &patch }).trim().is_empty() {
        state.refuse("Nothing was changed, so nothing was sent.");
        return None;
    }
    state.say(if is_prompt { "The edited prompt is on its way." } else { "The patch is on its way up the ladder." });
    post(vec![match edit.target {
        Target::Prompt(key) => Request::Step { key, action: StepAction::Prompt(saved) },
        Target::Reply(key) => Request::Step { key, action: StepAction::Patch(patch) },
        Target::Patch(bug_id) => {
            navigate::await_manual(state, &bug_id);
            Request::Patch { bug_id, text: patch }
        }
    }])
}

fn copy(state: &mut State, what: Copied) -> Option<Effect> {
    let detail = state.current()?;
    let (name, text) = match what {
        Copied::Prompt => {
            let sent = detail.messages.last().map(|message| message.content.as_str());
            ("prompt", state.held().map(|(_, draft)| draft).or(sent).map(str::to_owned))
        }
        Copied::Patch => ("patch", detail.patch.clone()),
        Copied::Commands => ("commands", commands(state, detail)),
    };
    match &text {
        Some(text) => state.say(format!("Sent the {name} to the terminal's clipboard ({} bytes).", text.len())),
        None => {
            state.refuse(format!("Here there is no {} to copy.", if what == Copied::Prompt { name } else { "patch" }))
        }
    }
    text.map(Effect::Copy)
}

/// With patchdeck, and for a Defects4J bug also without it.
fn commands(state: &State, detail: &Detail) -> Option<String> {
    let (dir, bug) = (&state.dir, detail.spot.bug());
    let patch = format!("{dir}/{}", text::shell_word(detail.patch_file.as_ref()?));
    let mut commands = format!("patchdeck try {dir} {bug} {patch}\n");
    let is_defects4j = state.board.settings.as_ref().is_some_and(|it| it.subject.kind == SubjectKind::Defects4j);
    if let Some(number) = bug.number().filter(|_| is_defects4j) {
        let checkout = format!("defects4j checkout -p {} -v {number}b -w {bug}b", bug.project());
        commands += &format!("{checkout} && (cd {bug}b && git apply {patch} && defects4j compile && defects4j test)\n");
    }
    Some(commands)
}

fn compare(state: &mut State) {
    let Some(key) = state.spot().and_then(|spot| spot.round().cloned()) else {
        return state.refuse("Only rounds can be compared.");
    };
    match state.pinned.take() {
        None => {
            navigate::stay(state);
            state.say(format!("Pinned {key}. Go to another round, and press c again."));
            state.pinned = Some(key);
        }
        Some(pinned) if pinned == key => state.say("Unpinned."),
        Some(pinned) => {
            panes::open(state, Page::Compare { rounds: [pinned, key], prompts: state.focus == Pane::Prompt })
        }
    }
}
