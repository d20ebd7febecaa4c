//! Opening pages, and keeping those that are made from the board up to date.

use super::navigate;
use crate::tui::doc::{Doc, Pager};
use crate::tui::keys::{Action, RunAction};
use crate::tui::pages::{self, Content, Scene, Topic};
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::{OpenPage, State};
use crate::tui::view::layout;

/// The key of the page that is open closes it.
pub fn toggle(state: &mut State, name: &str) {
    if state.page.take().is_some_and(|open| open.page.name == name) {
        return;
    }
    let topic = Topic {
        spot: state.spot().filter(|_| state.screen == Screen::Run),
        pinned: state.pinned.clone(),
        candidate: state.triage.current.clone().filter(|_| state.screen == Screen::Review),
        hidden: state.hidden_names(),
        view: state.diff_view,
        tab: None,
    };
    let page = pages::ALL.iter().find(|page| page.name == name);
    state.page = page.map(|page| OpenPage { page, topic, filter: String::new(), made_at: None });
    *state.pager(Pane::Page) = Pager::default();
}

pub fn show_tab(state: &mut State, tab: usize) {
    if let Some(open) = state.page.as_mut().filter(|open| tab < open.page.tabs.len()) {
        open.topic.tab = Some(tab);
        open.made_at = None;
        let title = state.pager(Pane::Page).doc.title.clone();
        state.pager(Pane::Page).open(Doc { tab, ..Doc::titled(title) });
    }
}

pub fn outdate(state: &mut State) {
    if let Some(open) = &mut state.page {
        open.made_at = None;
    }
}

/// Makes the text again if it is outdated, and once a second for the times in it.
pub fn refresh(state: &mut State) {
    let second = Some(state.now.as_second());
    let Some(open) = state.page.as_ref().filter(|open| open.made_at != second) else { return };
    let (Content::Summary(make) | Content::List(make)) = open.page.content else { return };
    let doc = make(&Scene {
        board: &state.board,
        keymap: &state.keymap,
        screen: state.screen,
        now: state.now,
        time_zone: &(state.time_zone)(),
        width: layout::size_of(state, Pane::Page).width.into(),
        tab: open.topic.tab.unwrap_or(0),
        filter: &open.filter,
    });
    state.pager(Pane::Page).doc = doc;
    state.page.iter_mut().for_each(|open| open.made_at = second);
}

pub fn pin_or_compare(state: &mut State) {
    let Some(key) = state.spot().and_then(|spot| spot.round().cloned()) else {
        return state.refuse("Only rounds can be compared.");
    };
    match &state.pinned {
        None => {
            navigate::stay(state);
            let again = state.key(Action::Run(RunAction::Pin));
            state.say(format!("Pinned {key}. Go to another round, and press {again} again."));
            state.pinned = Some(key);
        }
        Some(pinned) if *pinned == key => {
            state.pinned = None;
            state.say("Unpinned.");
        }
        Some(_) => {
            toggle(state, "compare");
            show_tab(state, usize::from(state.focus == Pane::Prompt));
            state.pinned = None;
        }
    }
}
