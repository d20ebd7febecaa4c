//! Looking around on any screen: focus, zoom, scrolling, search and the mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::{Effect, navigate, panes};
use crate::tui::keys::ViewAction;
use crate::tui::layout::{self, Pane};
use crate::tui::load::Page;
use crate::tui::state::{Dialog, Purpose, Screen, State};
use crate::tui::view::manifest;

pub fn act(state: &mut State, action: ViewAction) -> Option<Effect> {
    let pane = state.active();
    let height = layout::size_of(state, pane).height as isize;
    match action {
        ViewAction::Line(by) => scroll(state, pane, by),
        ViewAction::HalfPage(by) => scroll(state, pane, by * (height / 2).max(1)),
        ViewAction::End(by) if pane == Pane::Manifest => {
            navigate::move_rows(state, by * state.manifest.rows.len() as isize)
        }
        ViewAction::End(by) => {
            let pager = state.pager(pane);
            pager.jump(if by > 0 { pager.doc.rows.len() } else { 0 });
        }
        ViewAction::NextPane(_) | ViewAction::Zoom if pane == Pane::Page => {}
        ViewAction::NextPane(by) => {
            let panes = Pane::of(state.screen);
            let at = panes.iter().position(|pane| *pane == state.focus).unwrap_or(0);
            state.focus = panes[(at as isize + by).rem_euclid(panes.len() as isize) as usize];
        }
        ViewAction::Focus(pane) => state.focus = pane,
        ViewAction::Zoom => state.zoomed = !state.zoomed,
        ViewAction::Search if pane == Pane::Manifest => {
            state.dialog = Some(Dialog::Input(Purpose::Filter, Input::new(state.manifest.filter.clone())));
        }
        ViewAction::Search => state.dialog = Some(Dialog::Input(Purpose::Search, Input::default())),
        ViewAction::Find(by) => find(state, by > 0),
        ViewAction::Back => back(state),
        ViewAction::Help if state.page == Some(Page::Help) => state.page = None,
        ViewAction::Help => panes::open(state, Page::Help),
        ViewAction::Theme => return Some(Effect::NextTheme),
        ViewAction::Redraw => return Some(Effect::Redraw),
        ViewAction::Detach => return Some(Effect::Detach),
    }
    None
}

fn scroll(state: &mut State, pane: Pane, by: isize) {
    if pane == Pane::Manifest {
        return navigate::move_rows(state, by);
    }
    // Reading a pane is a move too: following would take the text away.
    if state.screen == Screen::Run && pane != Pane::Page {
        navigate::stay(state);
    }
    let size = layout::size_of(state, pane);
    state.pager(pane).scroll(by, size);
}

pub fn find(state: &mut State, forward: bool) {
    let pane = state.active();
    let size = layout::size_of(state, pane);
    let pager = state.pager(pane);
    let (found, search) = (pager.find(forward, size), pager.search.clone());
    match found {
        Some((nth, of)) => state.say(format!("/{search}  {nth} of {of}; n and N move, esc ends")),
        None if search.is_empty() => {}
        None => state.refuse(format!("/{search}  is not in this pane")),
    }
}

/// Undoes the innermost of what narrows the view.
fn back(state: &mut State) {
    if state.is_searching() {
        state.pager(state.active()).start_search("");
    } else if state.page.is_some() {
        state.page = None;
    } else if state.zoomed {
        state.zoomed = false;
    } else if state.screen == Screen::Review {
        (state.screen, state.focus) = (Screen::Run, Pane::Manifest);
    } else if state.focus != Pane::Manifest {
        state.focus = Pane::Manifest;
    } else if state.pinned.take().is_none() {
        navigate::filter(state, "");
    }
}

pub fn mouse(state: &mut State, mouse: MouseEvent) {
    let at = Position::new(mouse.column, mouse.row);
    let Some((pane, area)) = layout::panes(state).into_iter().find(|(_, area)| area.contains(at)) else { return };
    let step = if pane == Pane::Manifest { 1 } else { 3 };
    match mouse.kind {
        MouseEventKind::ScrollDown => scroll(state, pane, step),
        MouseEventKind::ScrollUp => scroll(state, pane, -step),
        MouseEventKind::Down(MouseButton::Left) if pane != Pane::Page => {
            state.focus = pane;
            if pane == Pane::Manifest
                && let Some((row, arm)) = manifest::hit(state, layout::inner(area), at)
            {
                navigate::go_to(state, row, arm);
            }
        }
        _ => {}
    }
}
