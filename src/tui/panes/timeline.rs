//! The ladder pane's first row: where the cursor is among the bug's controls and the arm's rounds.

use crate::board::Bug;
use crate::tui::cursor::Spot;
use crate::tui::doc::Row;
use crate::tui::state::State;
use crate::tui::style::{Ink, glyphs};

/// `None` before the bug has controls or rounds.
pub fn timeline(state: &State, bug: &Bug, width: usize) -> Option<Row> {
    let cursor = state.cursor.as_ref().filter(|cursor| cursor.bug == bug.id)?;
    let spots = cursor.timeline(&state.board);
    let here = cursor.position(&spots);
    let controls = spots.iter().filter(|spot| matches!(spot, Spot::Control(..))).count();
    let rounds = spots.iter().filter(|spot| spot.round().is_some()).count();

    let mut row = match controls {
        0 if rounds == 0 => return None,
        0 => Row::default(),
        _ if here < controls => Row::strong(format!("[control {} of {controls}]  ", here + 1), Ink::Accent),
        _ if bug.setup.as_ref()?.unreproducible.is_some() => Row::of("controls failed  ", Ink::Warn),
        _ => Row::of("controls passed  ", Ink::Dim),
    };
    if rounds > 0 {
        row = row.with("rounds ", Ink::Dim);
        let room = width.saturating_sub(row.width());
        row = row.join(&signs(state, &spots[controls..], here.checked_sub(controls), room));
    }
    Some(row.unwrapped())
}

/// A sign for each round, as many around the cursor as fit. A bar parts samples and attempts.
fn signs(state: &State, rounds: &[Spot], here: Option<usize>, width: usize) -> Row {
    let fitting = (width.saturating_sub(2) / 2).max(1);
    let start = here.unwrap_or(0).saturating_sub(fitting / 2).min(rounds.len().saturating_sub(fitting));
    let end = rounds.len().min(start + fitting);
    let attempt = |at: usize| rounds[at].round().map(|key| (key.sample, key.attempt));

    let mut row = Row::of(if start > 0 { "‹" } else { "" }, Ink::Dim);
    for (at, spot) in rounds.iter().enumerate().take(end).skip(start) {
        let ended = spot.round().and_then(|key| state.board.round(key)).map(|round| glyphs::outcome(round.outcome));
        let glyph = ended.or(spot.activity(&state.board).map(|work| glyphs::stage(&work.stage)));
        let glyph = glyph.unwrap_or(glyphs::PENDING);
        if here == Some(at) {
            row = row.bold("[", Ink::Accent).with(glyph.sign, glyph.ink).bold("]", Ink::Accent);
            continue;
        }
        let gap = match at == start || here == Some(at - 1) {
            true => "",
            false if attempt(at) == attempt(at - 1) => " ",
            false => "│",
        };
        row = row.with(gap, Ink::Dim).with(glyph.sign, glyph.ink);
    }
    row.with(if end < rounds.len() { "›" } else { "" }, Ink::Dim)
}
