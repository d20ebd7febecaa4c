//! Where the panes are, at any size from 60×16 up. Drawing, scrolling and the mouse all ask here.
//!
//! Under 120 columns every pane of code has the whole width, and the panes stand one above the other.

use ratatui::layout::{Margin, Rect, Size};

use super::painter::Framing;
use super::stack::{Claim, share};
use super::{columns, header};
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::State;

pub const SMALLEST: Size = Size::new(60, 16);
/// From here on, two panes of code fit side by side.
const WIDE: u16 = 120;
/// From here on, a wide screen can spare the rows for boxes.
const TALL: u16 = 32;
const LADDER_WIDTH: u16 = 35;

#[derive(Clone, Copy, Debug)]
pub struct Placed {
    pub pane: Pane,
    /// With its frame.
    pub area: Rect,
    pub inner: Rect,
}

pub fn framing(state: &State) -> Framing {
    if state.size.width >= WIDE && state.size.height >= TALL { Framing::Box } else { Framing::Rule }
}

/// Between the header and the bottom line.
pub fn body(state: &State) -> Rect {
    let top = header::height(state);
    Rect::new(0, top, state.size.width, state.size.height.saturating_sub(top + 1))
}

/// The panes in sight.
pub fn panes(state: &State) -> Vec<Placed> {
    let body = body(state);
    match state.screen {
        _ if state.page.is_some() => vec![place(state, Pane::Page, body)],
        Screen::Review if state.triage.current.is_none() => vec![place(state, Pane::Notes, body)],
        _ if state.is_zoomed => vec![place(state, state.focus, body)],
        Screen::Run => run(state, body),
        Screen::Review => review(state, body),
    }
}

/// Of what the pane can show; zero where it is out of sight.
pub fn size_of(state: &State, pane: Pane) -> Size {
    panes(state).into_iter().find(|placed| placed.pane == pane).map_or(Size::ZERO, |placed| placed.inner.as_size())
}

fn place(state: &State, pane: Pane, area: Rect) -> Placed {
    let inner = match framing(state) {
        Framing::Box => area.inner(Margin::new(2, 1)),
        Framing::Rule => below_first_row(area.inner(Margin::new(1, 0))),
    };
    let has_tabs = pane == Pane::Page && state.page.as_ref().is_some_and(|open| !open.page.tabs.is_empty());
    Placed { pane, area, inner: if has_tabs { below_first_row(inner) } else { inner } }
}

fn below_first_row(area: Rect) -> Rect {
    Rect { y: area.y + 1, height: area.height.saturating_sub(1), ..area }
}

fn split(area: Rect, left_width: u16) -> (Rect, Rect) {
    let width = left_width.min(area.width);
    (Rect { width, ..area }, Rect { x: area.x + width, width: area.width - width, ..area })
}

/// A pane, or two side by side, across a column.
struct Band {
    pane: Pane,
    /// The pane on the right, and the width of the one on the left.
    beside: Option<(Pane, u16)>,
    /// The percentage of the column that it gets before any other grows.
    least: u16,
    priority: u8,
}

fn band(pane: Pane, least: u16, priority: u8) -> Band {
    Band { pane, beside: None, least, priority }
}

impl Band {
    fn place(&self, state: &State, area: Rect) -> Vec<Placed> {
        let Some((other, width)) = self.beside else { return vec![place(state, self.pane, area)] };
        let (left, right) = split(area, width);
        vec![place(state, self.pane, left), place(state, other, right)]
    }

    fn claim(&self, state: &State, column: Rect, room: u16) -> Claim {
        let placed = self.place(state, column);
        let wanted = placed.iter().map(|placed| content_height(state, placed, room)).max().unwrap_or(1);
        // The manifest has the focus while one looks over all the panes, so it does not take their room.
        let has_focus = state.focus != Pane::Manifest && placed.iter().any(|placed| placed.pane == state.focus);
        let least = (room * self.least).div_ceil(100).max(u16::from(has_focus));
        Claim { wanted, least, priority: if has_focus { 0 } else { self.priority }, has_focus }
    }
}

fn content_height(state: &State, placed: &Placed, most: u16) -> u16 {
    match placed.pane {
        Pane::Manifest => columns::height(state).min(most.into()) as u16,
        pane => state.pagers.get(&pane).map_or(0, |pager| pager.height(placed.inner.width, most)),
    }
}

fn stack(state: &State, column: Rect, bands: &[Band]) -> Vec<Placed> {
    let frame_rows = framing(state).rows();
    let room = column.height.saturating_sub(frame_rows * bands.len() as u16);
    let claims: Vec<Claim> = bands.iter().map(|band| band.claim(state, column, room)).collect();

    let mut placed = Vec::new();
    let mut y = column.y;
    for (band, rows) in bands.iter().zip(share(&claims, room)) {
        placed.extend(band.place(state, Rect { y, height: rows + frame_rows, ..column }.intersection(column)));
        y += rows + frame_rows;
    }
    placed
}

fn run(state: &State, body: Rect) -> Vec<Placed> {
    let manifest_width = columns::width(state).saturating_add(2 * framing(state).rows());
    if body.width < WIDE || manifest_width > body.width / 2 + 5 {
        return stack(state, body, &narrow_run(state, manifest_width));
    }

    let (left, right) = split(body, manifest_width.saturating_add(4).max(body.width * 38 / 100));
    let overview = if state.focus == Pane::Manifest { 50 } else { 25 };
    let on_left = [band(Pane::Manifest, overview, 1), band(Pane::Ladder, 30, 2), band(Pane::Receipt, 10, 3)];
    let on_right = [band(Pane::Prompt, 30, 2), band(Pane::Diff, 30, 1)];
    [stack(state, left, &on_left), stack(state, right, &on_right)].concat()
}

fn narrow_run(state: &State, manifest_width: u16) -> Vec<Band> {
    let is_overview = state.focus == Pane::Manifest && state.held().is_none();
    let least = |percent| if is_overview { percent } else { 0 };
    let manifest = band(Pane::Manifest, if is_overview { 40 } else { 18 }, 1);

    let ladder_fits_beside = manifest_width.saturating_add(LADDER_WIDTH) <= state.size.width;
    let mut bands = match ladder_fits_beside && state.focus != Pane::Ladder {
        true => {
            vec![Band { beside: Some((Pane::Ladder, manifest_width.max(state.size.width * 45 / 100))), ..manifest }]
        }
        false => vec![manifest, band(Pane::Ladder, least(25), 3)],
    };
    let prompt_least = if state.focus == Pane::Manifest && !is_overview { 60 } else { least(18) };
    bands.extend([band(Pane::Prompt, prompt_least, 4), band(Pane::Diff, least(30), 2), band(Pane::Receipt, 0, 5)]);
    bands
}

fn review(state: &State, body: Rect) -> Vec<Placed> {
    let is_wide = body.width >= WIDE;
    let mut bands = vec![band(Pane::Counterexample, 60, 1), band(Pane::AgainstFix, if is_wide { 25 } else { 0 }, 2)];
    if is_wide {
        bands.push(Band { beside: Some((Pane::Fix, body.width / 2)), ..band(Pane::Candidate, 30, 3) });
    } else {
        bands.extend([band(Pane::Candidate, 0, 3), band(Pane::Fix, 0, 4)]);
    }
    bands.push(band(Pane::Notes, 22, 1));
    stack(state, body, &bands)
}
