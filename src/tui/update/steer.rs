//! Steering the run: pause, step mode, retry, cancel, and a bug's controls.

use tui_input::Input;

use crate::board::{RunState, TrialState};
use crate::record::{Activity, Request, StepAction};
use crate::review::Candidate;
use crate::text;
use crate::tui::keys::{Action, RunAction};
use crate::tui::screen::Screen;
use crate::tui::state::{Answer, Dialog, Effect, Purpose, State, Write};
use crate::tui::work;

pub fn pause(state: &mut State) -> Option<Effect> {
    let board = &state.board;
    let run_state = board.run_state();
    let has_work_left = board.settings.is_none() || board.totals.ended() < board.totals.trials();
    // Here may be a cluster's login node, so no engine starts unasked.
    if board.live.engines.is_empty() && has_work_left {
        let start = Answer::new("start", Effect::Write(Write::Run)).saying("Starting an engine.");
        state.ask("No engine is running. Start one here?", vec![start]);
    }

    match run_state {
        RunState::Running => return Some(Effect::Write(Write::Pause)),
        RunState::Pausing | RunState::Paused => return Some(Effect::Write(Write::Resume)),
        RunState::Finished => state.refuse("The run has finished, so there is nothing to pause."),
        RunState::Stopped | RunState::NotStarted => {}
    }
    None
}

pub fn toggle_step_mode(state: &mut State) -> Option<Effect> {
    let on = !state.board.live.stepping;
    state.say(if on { "Step mode: each round is held before its call." } else { "Step mode is off." });
    Some(Effect::Write(Write::StepMode { on }))
}

pub fn send_held(state: &State) -> Option<Effect> {
    let (key, _) = state.held().filter(|_| state.screen == Screen::Run)?;
    Some(Effect::post([Request::Step { key: key.clone(), action: StepAction::Send }]))
}

pub fn retry(state: &mut State) -> Option<Effect> {
    if let Some(work) = state.work_in_view().cloned() {
        ask_to_cancel(state, &work);
        return None;
    }
    let key = state.cursor.as_ref()?.trial(&state.board);
    let trial = state.board.bug(&key.bug_id)?.trial(&key.arm, key.sample).filter(|trial| trial.planned);
    let retry = Effect::post([Request::Retry { trial: key.clone() }]);

    match trial.map(|trial| trial.state) {
        None => {
            let edit = state.key(Action::Run(RunAction::EditJava));
            state.refuse(format!("{key} calls no model, so it cannot be retried; {edit} edits its patch."));
        }
        // Another attempt costs money, and the key is easily hit.
        Some(TrialState::Finished | TrialState::Limit) => {
            let answer = Answer::new("retry", retry).saying(format!("Retrying {key}."));
            state.ask(format!("{key} has ended. Start another attempt?"), vec![answer]);
        }
        Some(_) => {
            state.say(format!("Retrying {key}."));
            state.following = Some(state.now);
            return Some(retry);
        }
    }
    None
}

pub fn retry_errors(state: &mut State) -> Option<Effect> {
    let errors = state.board.trials().filter(|(_, state)| *state == TrialState::Error);
    let requests: Vec<_> = errors.map(|(trial, _)| Request::Retry { trial }).collect();
    if requests.is_empty() {
        state.say("No trial has an error.");
        return None;
    }
    state.say(format!("Retrying {}.", text::count(requests.len(), "trial")));
    Some(Effect::post(requests))
}

/// The trial in view if the user chose it; otherwise the stalled call that the header names comes first.
pub fn cancel(state: &mut State) {
    let chosen = state.work_in_view().filter(|_| state.following.is_none() && state.page.is_none());
    match chosen.or(state.stalled_call()).or(state.work_in_view()).cloned() {
        Some(work) => ask_to_cancel(state, &work),
        None => state.refuse("The trial in view is not running, and no call has stalled."),
    }
}

fn ask_to_cancel(state: &mut State, work: &Activity) {
    let Some(trial) = work.round.as_ref().map(|key| key.trial()) else { return };
    let cancel = Request::Cancel { trial: trial.clone() };
    let retry = Request::Retry { trial: trial.clone() };
    let answers = vec![
        Answer::new("cancel and retry", Effect::post([cancel.clone(), retry]))
            .saying(format!("Cancelling and retrying {trial}. No round is used.")),
        Answer::new("only cancel", Effect::post([cancel]))
            .saying(format!("Cancelling {trial}. That is an error to retry, and uses no round.")),
    ];
    state.ask(format!("Cancel {trial} ({})?", work::describe(work, state.now)), answers);
}

pub fn refute(state: &mut State) -> Option<Effect> {
    let candidate = match state.screen {
        Screen::Review => state.triage.current.clone(),
        Screen::Run => state.candidate_in_view().cloned(),
    };
    let Some(Candidate { bug_id, tokens_hash, rounds }) = candidate else {
        state.refuse("Only a plausible patch can have a counterexample.");
        return None;
    };
    if state.board.refutations.counterexample(&bug_id, &tokens_hash).is_some() {
        state.refuse("This patch has a counterexample already.");
        return None;
    }
    if rounds.iter().any(|key| state.board.live.search(key).is_some()) {
        state.refuse("The search is under way.");
        return None;
    }
    state.say("Asked for a search for a counterexample.");
    Some(Effect::post([Request::Refute { key: rounds.into_iter().next()? }]))
}

pub fn ask_for_bug(state: &mut State) {
    state.dialog = Some(Dialog::Input(Purpose::AddBug, Input::default()));
}

pub fn run_controls(state: &mut State) -> Option<Effect> {
    let Some(bug_id) = state.cursor.as_ref().map(|cursor| cursor.bug.clone()) else {
        ask_for_bug(state);
        return None;
    };
    if state.board.live.setup(&bug_id).is_some() {
        state.refuse(format!("{bug_id} is being prepared already."));
        return None;
    }
    state.say(format!("Asked for the controls of {bug_id}. Those that the cache has are not run again."));
    Some(Effect::post([Request::Controls { bug_id }]))
}
