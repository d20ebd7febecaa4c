//! Typing in the bottom line: a filter, a search or a note.

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use tui_input::InputRequest;
use tui_input::backend::crossterm::EventHandler;

use super::{Effect, look, navigate, review};
use crate::tui::state::{Dialog, Purpose, Screen, State};
use crate::tui::triage::Draft;

pub fn typed(state: &mut State, event: &Event) -> Option<Effect> {
    let Some(Dialog::Input(purpose, mut input)) = state.dialog.take() else { return None };
    match event {
        Event::Key(key) if key.kind == KeyEventKind::Release => {}
        Event::Key(key) if key.code == KeyCode::Enter => return accept(state, purpose, input.value().trim()),
        Event::Key(key)
            if key.code == KeyCode::Esc || (key.code, key.modifiers) == (KeyCode::Char('c'), KeyModifiers::CONTROL) =>
        {
            preview(state, &purpose, "");
            return None;
        }
        Event::Paste(text) => {
            for c in text.chars().take(2000) {
                input.handle(InputRequest::InsertChar(if c.is_control() { ' ' } else { c }));
            }
        }
        _ => drop(input.handle_event(event)),
    }
    preview(state, &purpose, input.value());
    state.dialog = Some(Dialog::Input(purpose, input));
    matches!(event, Event::Resize(..)).then_some(Effect::Redraw)
}

fn preview(state: &mut State, purpose: &Purpose, text: &str) {
    match purpose {
        Purpose::Filter => navigate::filter(state, text),
        Purpose::Search => state.pager(state.active()).start_search(text),
        Purpose::Note | Purpose::MarkNote(..) => {}
    }
}

fn accept(state: &mut State, purpose: Purpose, text: &str) -> Option<Effect> {
    match purpose {
        Purpose::Filter => navigate::filter(state, text),
        Purpose::Search => {
            if state.screen == Screen::Run && state.page.is_none() {
                navigate::stay(state);
            }
            look::find(state, true);
        }
        Purpose::Note => text.clone_into(&mut state.triage.draft.note),
        Purpose::MarkNote(candidate, verdict) => {
            let draft = Draft { note: text.to_owned(), ..Draft::default() };
            return review::judge(state, &candidate, verdict, draft, false);
        }
    }
    None
}
