//! The manifest pane: a row for each bug, a column for each arm, and a sign for each round.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::cells;
use super::columns::{self, Column, TOTALS_LABEL};
use super::layout::Placed;
use super::painter::Painter;
use crate::board::Bug;
use crate::text;
use crate::tui::doc::{Row, fit};
use crate::tui::keys::{Action, LookAction, RunAction};
use crate::tui::state::{Order, State};
use crate::tui::style::Ink;

/// The totals are left out where they would take the place of one of fewer bugs than this.
const BUGS_BEFORE_TOTALS: usize = 4;

/// The part of the pane's inside in which the bugs are listed.
pub fn list_area(state: &State, inner: Rect) -> Rect {
    let head = columns::head_rows(state).min(inner.height);
    let height = inner.height - head;
    let has_totals = usize::from(height) > state.manifest.rows.len().min(BUGS_BEFORE_TOTALS);
    Rect { y: inner.y + head, height: height - u16::from(has_totals), ..inner }
}

/// The row, and the arm if any, under the mouse.
pub fn hit(state: &State, inner: Rect, at: Position) -> Option<(usize, Option<String>)> {
    let list = Some(list_area(state, inner)).filter(|list| list.contains(at))?;
    let column = columns::in_sight(state, inner).into_iter().find(|column| column.area.contains(at));
    Some((state.manifest.top + usize::from(at.y - list.y), column.map(|column| column.arm.to_owned())))
}

pub fn draw(painter: &mut Painter, state: &State, placed: Placed) {
    let Placed { pane, area, inner } = placed;
    let manifest = &state.manifest;
    let columns = columns::in_sight(state, inner);
    let is_active = pane == state.active();
    painter.frame(area, pane.name(), &title(state, columns.len()), is_active);
    if manifest.rows.is_empty() {
        return inner
            .rows()
            .zip(why_empty(state))
            .for_each(|(line, text)| painter.line(line, &Row::of(text, Ink::Dim)));
    }

    let list = list_area(state, inner);
    draw_head(painter, state, &columns, Rect { height: list.y - inner.y, ..inner });
    for (line, at) in list.rows().zip(manifest.rows.iter().skip(manifest.top)) {
        draw_bug(painter, state, &columns, &state.board.bugs[*at], line);
    }

    let shown = manifest.rows.len().min(list.height.into());
    draw_totals(painter, state, &columns, Rect { y: list.y + shown as u16, height: 1, ..inner }.intersection(inner));
    if shown < manifest.rows.len() {
        painter.thumb(area, inner, manifest.top..manifest.top + shown, manifest.rows.len(), is_active);
    }
}

fn why_empty(state: &State) -> Vec<String> {
    if state.board.unread > 0 {
        return Vec::new();
    }
    if !state.board.bugs.is_empty() {
        return vec![format!("No bug matches; {} clears.", state.key(Action::Look(LookAction::Back)))];
    }
    vec![
        "Nothing has run here yet.".to_owned(),
        format!("{} runs a bug's controls.", state.key(Action::Run(RunAction::AddBug))),
        format!("{} starts the run.", state.key(Action::Run(RunAction::Pause))),
    ]
}

fn title(state: &State, arms_in_sight: usize) -> String {
    let manifest = &state.manifest;
    let bugs = state.board.bugs.len();
    let arms = state.board.arms.len();
    let parts = [
        (!manifest.filter.is_empty()).then(|| format!("/{}: {} of {bugs} bugs", manifest.filter, manifest.rows.len())),
        (arms_in_sight < arms).then(|| format!("← {} →", text::count(arms - arms_in_sight, "more arm"))),
        (manifest.order != Order::Listed).then(|| format!("by {}", manifest.order)),
        state.pinned.as_ref().map(|key| format!("pinned {key}")),
        (state.following.is_some() && !state.board.live.engines.is_empty()).then(|| "following".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ─ ")
}

/// The arms' names, under those of their models where there are several.
fn draw_head(painter: &mut Painter, state: &State, columns: &[Column], head: Rect) {
    let mut lines = head.rows().rev();
    let Some(names) = lines.next() else { return };
    painter.line(names, &Row::of(" bug", Ink::Dim));
    for column in columns {
        let is_chosen = state.cursor.as_ref().is_some_and(|cursor| cursor.arm == column.arm);
        let ink = if is_chosen { Ink::Accent } else { Ink::Dim };
        painter.line(column.area.intersection(names), &Row::of(column.label, ink));
    }

    let Some(models) = lines.next() else { return };
    painter.line(models, &Row::of(" model", Ink::Dim));
    let groups: Vec<&[Column]> = columns.chunk_by(|a, b| a.group == b.group).collect();
    for (at, group) in groups.iter().enumerate() {
        let span = group[0].area.union(group[group.len() - 1].area);
        let name = Row::strong(group[0].group, Ink::Text).with(" ", Ink::Text);
        let rule = "─".repeat(usize::from(span.width).saturating_sub(name.width()));
        let right = groups.get(at + 1).map_or(models.right(), |next| next[0].area.x);
        painter.line(Rect { x: span.x, width: right.saturating_sub(span.x), ..models }, &name.with(rule, Ink::Border));
    }
}

fn draw_bug(painter: &mut Painter, state: &State, columns: &[Column], bug: &Bug, line: Rect) {
    let cursor = state.cursor.as_ref().filter(|cursor| cursor.bug == bug.id);
    let name_width = columns::name_width(state);
    let name = fit(bug.id.as_str(), name_width - 1);
    let name = match cursor {
        Some(_) => Row::of("▸", Ink::Accent).bold(name, Ink::Accent),
        None => Row::of(format!(" {name}"), Ink::Text),
    };
    painter.line(line, &name);

    if let Some(remark) = cells::remark(state, bug) {
        let x = columns.first().map_or(line.x + name_width as u16 + 1, |column| column.area.x);
        return painter.line(Rect { x, ..line }.intersection(line), &remark);
    }
    for column in columns {
        let cell = column.area.intersection(line);
        if cursor.is_some_and(|cursor| cursor.arm == column.arm) {
            painter.shade(cell, Ink::Selection, Modifier::REVERSED);
        }
        painter.line(cell, &cells::cell(state, bug, column.arm, cell.width.into()));
    }
}

fn draw_totals(painter: &mut Painter, state: &State, columns: &[Column], line: Rect) {
    if !columns.is_empty() {
        painter.line(line, &Row::of(TOTALS_LABEL, Ink::Dim));
    }
    for column in columns {
        let count = state.board.totals.plausible_by_arm.get(column.arm).copied().unwrap_or(0);
        let ink = if count > 0 { Ink::Pass } else { Ink::Dim };
        painter.line(column.area.intersection(line), &Row::of(count.to_string(), ink));
    }
}
