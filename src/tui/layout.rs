//! Where the panes are, at any size from 60×16 up. Drawing, scrolling and the mouse all ask here.

use ratatui::layout::{Margin, Rect, Size};

use super::state::{Screen, State};
use super::view::{header, manifest};

pub const SMALLEST: Size = Size::new(60, 16);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pane {
    #[default]
    Manifest,
    Prompt,
    Diff,
    Ladder,
    Receipt,
    Candidate,
    Fix,
    Notes,
    Page,
}

impl Pane {
    pub fn of(screen: Screen) -> &'static [Self] {
        match screen {
            Screen::Run => &[Self::Manifest, Self::Prompt, Self::Diff, Self::Ladder, Self::Receipt],
            Screen::Review => &[Self::Candidate, Self::Fix, Self::Notes],
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Manifest => "1 Manifest",
            Self::Prompt => "2 Prompt",
            Self::Diff => "3 Diff",
            Self::Ladder => "4 Ladder",
            Self::Receipt => "5 Receipt",
            Self::Candidate => "Candidate",
            Self::Fix => "Developer's fix",
            Self::Notes => "Notes",
            Self::Page => "",
        }
    }
}

fn rows(area: Rect, upper: u16) -> (Rect, Rect) {
    let height = upper.min(area.height);
    (Rect { height, ..area }, Rect { y: area.y + height, height: area.height - height, ..area })
}

fn columns(area: Rect, left: u16) -> (Rect, Rect) {
    let width = left.min(area.width);
    (Rect { width, ..area }, Rect { x: area.x + width, width: area.width - width, ..area })
}

/// Between the header and the hint bar.
pub fn body(state: &State) -> Rect {
    rows(Rect::new(0, 0, state.size.width, state.size.height.saturating_sub(1)), header::height(state)).1
}

/// Inside the border, and a column of padding where there is room for it.
pub fn inner(area: Rect) -> Rect {
    area.inner(Margin::new(if area.width >= 50 { 2 } else { 1 }, 1))
}

/// The panes in sight.
pub fn panes(state: &State) -> Vec<(Pane, Rect)> {
    let body = body(state);
    match state.screen {
        _ if state.page.is_some() => vec![(Pane::Page, body)],
        Screen::Review if state.triage.current.is_none() => vec![(Pane::Notes, body)],
        _ if state.zoomed => vec![(state.focus, body)],
        Screen::Run => run(state, body),
        Screen::Review => review(state, body),
    }
}

pub fn size_of(state: &State, pane: Pane) -> Size {
    panes(state).into_iter().find(|(shown, _)| *shown == pane).map_or(Size::ZERO, |(_, area)| inner(area).as_size())
}

fn run(state: &State, body: Rect) -> Vec<(Pane, Rect)> {
    let share = |length: u16, percent: u32| (u32::from(length) * percent / 100) as u16;
    let wanted = manifest::wanted_width(state).saturating_add(4);
    let (left, right) = columns(body, wanted.clamp(share(body.width, 38), share(body.width, 50)).max(31));
    let listed = u16::try_from(state.board.bugs.len().max(2) + 3).unwrap_or(u16::MAX);
    let (manifest, ladder) = rows(left, listed.min(share(left.height, 55)).min(left.height.saturating_sub(7)));
    // A short manifest leaves room for the receipt, and so more for the prompt and the diff.
    if ladder.height >= 26 {
        let (ladder, receipt) = rows(ladder, share(ladder.height, if state.focus == Pane::Receipt { 30 } else { 55 }));
        let (prompt, diff) = rows(right, share(right.height, if state.focus == Pane::Prompt { 70 } else { 50 }));
        return Pane::of(Screen::Run).iter().copied().zip([manifest, prompt, diff, ladder, receipt]).collect();
    }
    let mut panes = vec![(Pane::Manifest, manifest), (Pane::Ladder, ladder)];
    if right.height < 19 {
        let (upper, diff) = rows(right, right.height / 2);
        panes.extend([
            (if state.focus == Pane::Receipt { Pane::Receipt } else { Pane::Prompt }, upper),
            (Pane::Diff, diff),
        ]);
        return panes;
    }
    // The pane in focus gets more of the column.
    let (prompt, diff) = match state.focus {
        Pane::Manifest if state.held().is_some() => (70, 15),
        Pane::Prompt => (55, 27),
        Pane::Diff => (27, 55),
        Pane::Receipt => (22, 25),
        _ => (36, 44),
    };
    let (prompt, rest) = rows(right, share(right.height, prompt));
    let (diff, receipt) = rows(rest, share(right.height, diff));
    panes.extend([(Pane::Prompt, prompt), (Pane::Diff, diff), (Pane::Receipt, receipt)]);
    panes
}

fn review(state: &State, body: Rect) -> Vec<(Pane, Rect)> {
    let width = usize::from(inner(body).width);
    let needed = |pane| {
        let rows = state.pagers.get(&pane).into_iter().flat_map(|pager| &pager.doc.rows);
        rows.take(200).map(|row| row.wrap(width).len()).sum::<usize>().clamp(1, 200) as u16 + 2
    };
    let (diffs, notes) = rows(body, body.height - needed(Pane::Notes).min(body.height / 3));
    let (candidate, fix) = if body.width >= 110 {
        columns(diffs, diffs.width / 2)
    } else {
        // A short diff leaves its room to the other.
        let half = diffs.height.div_ceil(2);
        rows(diffs, needed(Pane::Candidate).min(half.max(diffs.height.saturating_sub(needed(Pane::Fix)))))
    };
    vec![(Pane::Candidate, candidate), (Pane::Fix, fix), (Pane::Notes, notes)]
}
