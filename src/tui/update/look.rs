//! Looking around on any screen: focus, zoom, scrolling, filters, search and the mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;
use tui_input::Input;

use super::{navigate, page};
use crate::tui::doc::Direction;
use crate::tui::doc::diff::DiffView;
use crate::tui::keys::{Action, LookAction};
use crate::tui::pages::Content;
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::{Dialog, Effect, Purpose, State};
use crate::tui::view::{layout, manifest};

pub fn act(state: &mut State, action: LookAction) -> Option<Effect> {
    let pane = state.active();
    let size = layout::size_of(state, pane);
    match action {
        LookAction::Line(direction) => scroll(state, pane, direction.sign()),
        LookAction::HalfPage(direction) => scroll(state, pane, direction.sign() * (size.height as isize / 2).max(1)),
        LookAction::End(direction) if pane == Pane::Manifest => {
            navigate::move_rows(state, direction.sign() * state.manifest.rows.len() as isize);
        }
        LookAction::End(direction) => state.pager(pane).go_to_end(direction),
        LookAction::Sideways(direction) if pane == Pane::Manifest => navigate::move_arm(state, direction),
        LookAction::Sideways(direction) => {
            start_reading(state);
            state.pager(pane).scroll_sideways(direction, size);
        }
        LookAction::Pane(direction) => pick_neighbour(state, direction),
        LookAction::Pick(at) => pick(state, at),
        LookAction::Zoom if pane == Pane::Page => {}
        LookAction::Zoom => state.is_zoomed = !state.is_zoomed,
        LookAction::Find => state.dialog = Some(filter_dialog(state).unwrap_or_else(search_dialog)),
        LookAction::Search if pane == Pane::Manifest => state.dialog = filter_dialog(state),
        LookAction::Search => state.dialog = Some(search_dialog()),
        LookAction::Match(direction) => go_to_match(state, direction),
        LookAction::Change(direction) => go_to_change(state, direction),
        LookAction::Expand => change_diff_view(state, DiffView::expand),
        LookAction::Layout => change_diff_view(state, DiffView::toggle_layout),
        LookAction::Back => back(state),
        LookAction::Actions => state.dialog = Some(Dialog::Actions { query: Input::default(), selected: 0 }),
        LookAction::Theme => return Some(Effect::NextTheme),
        LookAction::Redraw => return Some(Effect::Redraw),
        LookAction::Detach => return Some(Effect::Detach),
    }
    None
}

/// Opens the neighbouring step of an agent's trajectory. Past either end, all are closed again.
pub fn open_step(state: &mut State, direction: Direction) {
    let count = state.current().map_or(0, |detail| detail.trajectory.0.len());
    if count == 0 {
        return state.refuse("This round has no steps. Only an agent's has.");
    }
    let next = direction.around(state.open_step.unwrap_or(count), count + 1);
    show_step(state, Some(next).filter(|next| *next < count));
}

fn show_step(state: &mut State, step: Option<usize>) {
    start_reading(state);
    state.open_step = step;
    state.focus = Pane::Prompt;
    let doc = std::mem::take(&mut state.pager(Pane::Prompt).doc);
    state.pager(Pane::Prompt).open(doc);
}

/// Following would take the text away.
fn start_reading(state: &mut State) {
    if state.screen == Screen::Run && state.page.is_none() {
        navigate::stay(state);
    }
}

fn scroll(state: &mut State, pane: Pane, by: isize) {
    if pane == Pane::Manifest {
        return navigate::move_rows(state, by);
    }
    start_reading(state);
    let size = layout::size_of(state, pane);
    state.pager(pane).scroll(by, size);
}

/// The tab of a page, or else the pane.
fn pick(state: &mut State, at: usize) {
    if state.page.is_some() {
        page::show_tab(state, at);
    } else if let Some(pane) = state.screen.panes().get(at) {
        state.focus = *pane;
    }
}

fn pick_neighbour(state: &mut State, direction: Direction) {
    let panes = state.screen.panes();
    let next = match state.page.as_ref().map(|open| open.page.tabs.len()) {
        Some(tabs) => direction.around(state.pager(Pane::Page).doc.tab, tabs),
        None => direction.around(panes.iter().position(|pane| *pane == state.focus).unwrap_or(0), panes.len()),
    };
    pick(state, next);
}

fn search_dialog() -> Dialog {
    Dialog::Input(Purpose::Search, Input::default())
}

fn filter_dialog(state: &State) -> Option<Dialog> {
    Some(Dialog::Input(Purpose::Filter, Input::new(filter(state)?.to_owned())))
}

/// The filter of the list that the keys move in, if they move in one.
fn filter(state: &State) -> Option<&str> {
    match (&state.page, state.screen) {
        (Some(open), _) => matches!(open.page.content, Content::List(_)).then_some(&open.filter),
        (None, Screen::Review) => Some(&state.triage.filter),
        (None, Screen::Run) => (state.focus == Pane::Manifest).then_some(&state.manifest.filter),
    }
}

pub fn set_filter(state: &mut State, text: &str) {
    match (&mut state.page, state.screen) {
        (Some(open), _) => text.clone_into(&mut open.filter),
        (None, Screen::Review) => state.triage.set_filter(&state.board, text),
        (None, Screen::Run) => navigate::filter(state, text),
    }
    page::outdate(state);
}

pub fn go_to_match(state: &mut State, direction: Direction) {
    if !state.is_searching() {
        let key = state.key(Action::Look(LookAction::Search));
        return state.refuse(format!("There is no search here; {key} starts one."));
    }
    start_reading(state);
    let pane = state.active();
    let size = layout::size_of(state, pane);
    let search = state.pager(pane).search.clone();
    match state.pager(pane).go_to_match(direction, size) {
        Some(stop) => state.say(format!("/{search}  match {} of {}", stop.number, stop.count)),
        None => state.refuse(format!("/{search}  is not in this pane")),
    }
}

/// In the pane in focus if that is a diff, and otherwise in the screen's first diff.
fn go_to_change(state: &mut State, direction: Direction) {
    let pane = match state.active() {
        Pane::Manifest | Pane::Prompt | Pane::Ladder | Pane::Receipt => Pane::Diff,
        Pane::Notes | Pane::Counterexample => Pane::AgainstFix,
        diff => diff,
    };
    if layout::size_of(state, pane).height == 0 {
        state.focus = pane;
    }
    start_reading(state);
    let size = layout::size_of(state, pane);
    match state.pager(pane).go_to_change(direction, size) {
        Some(stop) => state.say(format!("Change {} of {}", stop.number, stop.count)),
        None => state.refuse("There is no change to go to."),
    }
}

fn change_diff_view(state: &mut State, change: fn(&mut DiffView)) {
    change(&mut state.diff_view);
    if let Some(open) = &mut state.page {
        open.topic.view = state.diff_view;
    }
}

/// Undoes the innermost of what narrows the view.
fn back(state: &mut State) {
    let is_filtered = filter(state).is_some_and(|filter| !filter.is_empty());
    if state.is_searching() {
        state.pager(state.active()).start_search("");
    } else if state.open_step.is_some() && state.active() == Pane::Prompt {
        show_step(state, None);
    } else if state.is_zoomed && state.page.is_none() {
        state.is_zoomed = false;
    } else if is_filtered {
        set_filter(state, "");
    } else if state.page.is_some() {
        state.page = None;
    } else if state.screen == Screen::Review || state.focus != Pane::Manifest {
        state.show_screen(Screen::Run);
    } else {
        state.pinned = None;
    }
}

pub fn mouse(state: &mut State, mouse: MouseEvent) {
    let at = Position::new(mouse.column, mouse.row);
    let Some(placed) = layout::panes(state).into_iter().find(|placed| placed.area.contains(at)) else { return };
    let pane = placed.pane;
    let step = if pane == Pane::Manifest { 1 } else { 3 };
    match mouse.kind {
        MouseEventKind::ScrollDown => scroll(state, pane, step),
        MouseEventKind::ScrollUp => scroll(state, pane, -step),
        MouseEventKind::ScrollLeft => state.pager(pane).scroll_sideways(Direction::Back, placed.inner.as_size()),
        MouseEventKind::ScrollRight => state.pager(pane).scroll_sideways(Direction::Forward, placed.inner.as_size()),
        MouseEventKind::Down(MouseButton::Left) if pane != Pane::Page => {
            state.focus = pane;
            if pane == Pane::Manifest
                && let Some((row, arm)) = manifest::hit(state, placed.inner, at)
            {
                navigate::go_to(state, row, arm);
            }
        }
        _ => {}
    }
}
