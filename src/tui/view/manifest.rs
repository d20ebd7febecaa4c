//! The manifest pane: a row for each bug, a column for each arm, and a sign for each round.

use ratatui::layout::{Position, Rect};
use ratatui::style::Modifier;

use super::paint::Painter;
use crate::board::{Bug, Round, Trial, TrialState};
use crate::tui::doc::{Row, fit};
use crate::tui::glyphs::{self, Glyph};
use crate::tui::layout;
use crate::tui::manifest::Order;
use crate::tui::state::State;
use crate::tui::theme::Ink;

/// The cursor's mark, the name, and the sign of the controls, with their gaps.
fn lead(state: &State) -> usize {
    state.manifest.name_width + 4
}

/// The signs of a full trial, its verdict, and a gap.
fn narrowest_column(state: &State) -> usize {
    let settings = state.board.settings.as_ref();
    let signs = settings.map_or(0, |it| if it.samples > 1 { it.samples } else { it.max_rounds + 1 });
    (signs as usize + 1).clamp(7, 12)
}

fn widest_column(state: &State) -> usize {
    state.board.arms.iter().map(|arm| arm.len() + 5).max().unwrap_or(0).min(23).max(narrowest_column(state))
}

pub fn wanted_width(state: &State) -> u16 {
    let column = widest_column(state).min(if state.size.width < 110 { 8 } else { 13 }).max(narrowest_column(state));
    u16::try_from(lead(state) + state.board.arms.len() * column).unwrap_or(u16::MAX)
}

/// The arms in sight, which include the cursor's, each with its column.
fn columns(state: &State, inner: Rect) -> Vec<(&String, Rect)> {
    let (arms, room) = (&state.board.arms, usize::from(inner.width).saturating_sub(lead(state)) + 1);
    let count = (room / narrowest_column(state)).max(1).min(arms.len());
    let width = (room / count.max(1)).min(widest_column(state));
    let at = state.cursor.as_ref().and_then(|cursor| arms.iter().position(|arm| *arm == cursor.arm)).unwrap_or(0);
    let first = (at / count.max(1) * count).min(arms.len() - count);
    let area =
        |nth: usize| Rect { x: inner.x + (lead(state) + nth * width) as u16, width: (width - 1) as u16, ..inner };
    arms[first..first + count].iter().enumerate().map(|(nth, arm)| (arm, area(nth).intersection(inner))).collect()
}

/// The row, and the arm if any, under the mouse.
pub fn hit(state: &State, inner: Rect, at: Position) -> Option<(usize, Option<String>)> {
    let row = state.manifest.top + usize::from(at.y.checked_sub(inner.y + 1).filter(|_| inner.contains(at))?);
    Some((row, columns(state, inner).into_iter().find(|(_, area)| area.contains(at)).map(|(arm, _)| arm.clone())))
}

pub fn draw(painter: &mut Painter, state: &State, area: Rect, is_active: bool) {
    let (manifest, inner) = (&state.manifest, layout::inner(area));
    let columns = columns(state, inner);
    painter.frame(area, layout::Pane::Manifest.name(), &title(state, columns.len()), is_active);
    let mut lines = inner.rows();
    let Some(head) = lines.next() else { return };
    if manifest.rows.is_empty() {
        let why = match state.board.bugs.is_empty() {
            true if state.board.unread > 0 => "",
            true => "Nothing has run here yet.",
            false => "No bug matches; esc clears.",
        };
        return painter.line(head, &Row::of(why, Ink::Dim));
    }
    painter.line(head, &Row::of(" bug", Ink::Dim));
    for (arm, column) in &columns {
        let count = state.board.totals.plausible_by_arm.get(*arm).map(|count| format!(" {count}")).unwrap_or_default();
        let name = fit(arm, usize::from(column.width).saturating_sub(count.len()));
        let ink = if state.cursor.as_ref().is_some_and(|cursor| cursor.arm == **arm) { Ink::Accent } else { Ink::Dim };
        painter.line(column.intersection(head), &Row::of(name.trim_end(), ink).with(count, Ink::Pass));
    }
    for (line, at) in lines.zip(manifest.rows.iter().skip(manifest.top)) {
        let bug = &state.board.bugs[*at];
        let cursor = state.cursor.as_ref().filter(|cursor| cursor.bug == bug.id);
        let (name, (sign, ink)) = (fit(bug.id.as_str(), manifest.name_width), controls(state, bug));
        let row = match cursor {
            Some(_) => Row::of("▸", Ink::Accent).bold(name, Ink::Accent),
            None => Row::of(format!(" {name}"), Ink::Text),
        };
        painter.line(line, &row.with(format!(" {sign}"), ink));
        for (arm, column) in &columns {
            let cell = column.intersection(line);
            if cursor.is_some_and(|cursor| cursor.arm == **arm) {
                painter.shade(cell, Ink::Selection, Modifier::REVERSED);
            }
            painter.line(cell, &signs(state, bug, bug.arm(arm), cell.width.into()));
        }
    }
    let shown = usize::from(inner.height) - 1;
    if manifest.rows.len() > shown {
        painter.thumb(area, manifest.top..manifest.top + shown, manifest.rows.len(), is_active);
    }
}

fn title(state: &State, columns: usize) -> String {
    let (manifest, arms) = (&state.manifest, state.board.arms.len());
    let parts = [
        (!manifest.filter.is_empty())
            .then(|| format!("/{} {}/{}", manifest.filter, manifest.rows.len(), state.board.bugs.len())),
        (manifest.order != Order::Listed).then(|| format!("by {}", manifest.order)),
        state.pinned.as_ref().map(|key| format!("pinned {key}")),
        (state.following.is_some() && !state.board.live.engines.is_empty()).then(|| "following".to_owned()),
        (columns < arms).then(|| format!("← {arms} arms →")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" ─ ")
}

fn controls(state: &State, bug: &Bug) -> Glyph {
    match bug.trouble() {
        _ if state.board.live.setup(&bug.id).is_some() => glyphs::state(TrialState::Running),
        Some((trouble, _)) => glyphs::state(trouble),
        None if bug.setup.is_some() => ("c", Ink::Dim),
        None => (" ", Ink::Dim),
    }
}

/// With one trial, a sign for each round of its latest attempt; with several, one for each trial.
fn signs(state: &State, bug: &Bug, trials: &[Trial], width: usize) -> Row {
    let verdict = |round: &Round| Some(glyphs::review(state.triage.status(&bug.id, round.tokens_hash.as_ref()?)));
    let standing = |trial: &Trial| match state.board.live.activity(&bug.id, &trial.arm, trial.sample) {
        Some(work) => Some(glyphs::stage(&work.stage)),
        None => (trial.state != TrialState::Finished).then(|| glyphs::state(trial.state)),
    };
    let signs: Vec<Glyph> = match trials {
        [trial] => {
            let rounds = trial.latest().iter().map(|round| glyphs::outcome(round.outcome));
            rounds.chain(trial.rounds.last().and_then(verdict)).chain(standing(trial)).collect()
        }
        _ => {
            let ending = |last: &Round| verdict(last).unwrap_or(glyphs::outcome(last.outcome));
            let recent = &trials[trials.len().saturating_sub(width + 1)..];
            recent.iter().filter_map(|trial| standing(trial).or_else(|| trial.rounds.last().map(ending))).collect()
        }
    };
    let skipped = if signs.len() > width { signs.len() + 1 - width } else { 0 };
    let start = Row::of(if skipped > 0 { "‹" } else { "" }, Ink::Dim);
    signs.into_iter().skip(skipped).fold(start, |row, (sign, ink)| row.with(sign, ink))
}
