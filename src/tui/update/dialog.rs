//! Answering a dialog: by a key, or by typing a line.

use crossterm::event::{Event, KeyCode, KeyModifiers};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::{act, look, verdict};
use crate::review::REASONS;
use crate::tui::doc::Direction;
use crate::tui::keys::{Action, LookAction, key_name};
use crate::tui::state::{Dialog, Effect, PendingVerdict, Purpose, Question, State, Write};

const LONGEST_PASTE: usize = 2000;

/// The dialog closes, unless what handles the event opens it again.
pub fn answer(state: &mut State, event: &Event) -> Option<Effect> {
    let key = event.as_key_event().and_then(key_name);
    let action = key.and_then(|key| state.keymap.action(&state.scopes(), &key));
    state.notice = None;

    match state.dialog.take()? {
        Dialog::Question(question) => choose(state, question, action?),
        Dialog::Verdict(pending) => confirm(state, pending, action),
        Dialog::Mark(candidate) => {
            let Action::Judge(given) = action? else { return None };
            let pending = verdict::pending(state, candidate, given);
            let note = Input::new(pending.draft.note.clone());
            state.dialog = Some(Dialog::Input(Purpose::VerdictNote(pending), note));
            None
        }
        Dialog::Input(purpose, input) => type_line(state, purpose, input, event),
        Dialog::Actions { query, selected } => search_actions(state, query, selected, event),
    }
}

fn choose(state: &mut State, question: Question, action: Action) -> Option<Effect> {
    let at = match action {
        Action::Accept => 0,
        Action::Look(LookAction::Pick(at)) => at,
        _ => return None,
    };
    let answer = question.answers.into_iter().nth(at)?;
    if let Some(notice) = answer.notice {
        state.say(notice);
    }
    // Whoever starts work wants to see it.
    if matches!(answer.effect, Some(Effect::Write(_))) {
        state.following = Some(state.now);
    }
    answer.effect
}

fn confirm(state: &mut State, mut pending: PendingVerdict, action: Option<Action>) -> Option<Effect> {
    match action {
        Some(Action::Accept) => return Some(verdict::record(state, pending)),
        Some(Action::Look(LookAction::Pick(at))) if at < REASONS.len() => {
            pending.draft.toggle_reason(REASONS[at].0);
            state.dialog = Some(Dialog::Verdict(pending));
        }
        _ => state.say("No verdict was recorded."),
    }
    None
}

enum Typing {
    GoesOn,
    Accepted,
    Abandoned,
}

fn type_into(input: &mut Input, event: &Event) -> Typing {
    match event {
        Event::Key(key) if key.code == KeyCode::Enter => return Typing::Accepted,
        Event::Key(key) if key.code == KeyCode::Esc => return Typing::Abandoned,
        Event::Key(key) if key.code == KeyCode::Char('c') && key.modifiers == KeyModifiers::CONTROL => {
            return Typing::Abandoned;
        }
        Event::Paste(text) => {
            for c in text.chars().take(LONGEST_PASTE) {
                input.handle(InputRequest::InsertChar(if c.is_control() { ' ' } else { c }));
            }
        }
        _ => drop(input.handle_event(event)),
    }
    Typing::GoesOn
}

fn type_line(state: &mut State, purpose: Purpose, mut input: Input, event: &Event) -> Option<Effect> {
    match type_into(&mut input, event) {
        Typing::Accepted => return accept(state, purpose, input.value().trim()),
        Typing::Abandoned => preview(state, &purpose, ""),
        Typing::GoesOn => {
            preview(state, &purpose, input.value());
            state.dialog = Some(Dialog::Input(purpose, input));
        }
    }
    None
}

fn preview(state: &mut State, purpose: &Purpose, text: &str) {
    match purpose {
        Purpose::Filter => look::set_filter(state, text),
        Purpose::Search => state.pager(state.active()).start_search(text),
        Purpose::AddBug | Purpose::Note | Purpose::VerdictNote(_) => {}
    }
}

fn accept(state: &mut State, purpose: Purpose, text: &str) -> Option<Effect> {
    match purpose {
        Purpose::Search | Purpose::AddBug if text.is_empty() => {}
        Purpose::Filter => look::set_filter(state, text),
        Purpose::Search => look::go_to_match(state, Direction::Forward),
        Purpose::AddBug => {
            state.say(format!("Adding {text}."));
            return Some(Effect::Write(Write::AddBug(text.to_owned())));
        }
        Purpose::Note => text.clone_into(&mut state.triage.draft.note),
        Purpose::VerdictNote(mut pending) => {
            text.clone_into(&mut pending.draft.note);
            return Some(verdict::record(state, pending));
        }
    }
    None
}

fn search_actions(state: &mut State, mut query: Input, selected: usize, event: &Event) -> Option<Effect> {
    let actions: Vec<Action> = state.matching_commands(query.value()).iter().map(|command| command.action).collect();
    let selected = match event.as_key_event().map(|key| key.code) {
        Some(KeyCode::Up | KeyCode::BackTab) => Direction::Back.around(selected, actions.len()),
        Some(KeyCode::Down | KeyCode::Tab) => Direction::Forward.around(selected, actions.len()),
        _ => match type_into(&mut query, event) {
            Typing::Accepted => return act::act(state, *actions.get(selected)?),
            Typing::Abandoned => return None,
            Typing::GoesOn => 0,
        },
    };
    state.dialog = Some(Dialog::Actions { query, selected });
    None
}
