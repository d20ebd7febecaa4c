//! What the manifest says of a bug: signs under each arm or, before it has rounds, a few words.

use crate::board::{Bug, Round, Trial, TrialState};
use crate::record::Stage;
use crate::text;
use crate::tui::doc::Row;
use crate::tui::state::State;
use crate::tui::style::Ink;
use crate::tui::style::glyphs::{self, Glyph};
use crate::tui::work;

/// What stands across the arms' columns while there are no rounds to show.
pub fn remark(state: &State, bug: &Bug) -> Option<Row> {
    let live = &state.board.live;
    let has_begun = |trial: &Trial| !trial.rounds.is_empty() || trial.halt.is_some();
    if bug.trials.iter().any(has_begun) || live.work().any(|work| work.bug_id == bug.id && work.round.is_some()) {
        return None;
    }

    if let Some(work) = live.setup(&bug.id) {
        // The ladder pane has the room to say which control it is, and how many tests have run.
        let doing = match (&work.stage, work::elapsed(work, state.now)) {
            (Stage::Climbing { rung, .. }, Some(elapsed)) => format!("controls: {rung}, {elapsed}"),
            _ => work::describe(work, state.now),
        };
        return Some(Row::of(format!("{} {doing}", glyphs::RUNNING.sign), Ink::Accent));
    }
    if let Some((trouble, why)) = bug.trouble() {
        let glyph = glyphs::state(trouble);
        return Some(Row::of(format!("{} {trouble}: {}", glyph.sign, text::clip(why, 200)), glyph.ink));
    }
    bug.setup.as_ref().map(|_| Row::of("controls passed", Ink::Dim))
}

/// With one trial, a sign for each round of its latest attempt; with several, one for each of the last `most`.
pub fn signs(state: &State, bug: &Bug, arm: &str, most: usize) -> Vec<Glyph> {
    let verdict = |round: &Round| Some(glyphs::review(state.triage.status(&bug.id, round.tokens_hash.as_ref()?)));
    let unfinished = |trial: &Trial| match state.board.live.activity(&bug.id, &trial.arm, trial.sample) {
        Some(work) => Some(glyphs::stage(&work.stage)),
        None => (trial.state != TrialState::Finished).then(|| glyphs::state(trial.state)),
    };

    match bug.arm(arm) {
        [trial] => {
            let rounds = trial.latest().iter().map(|round| glyphs::outcome(round.outcome));
            rounds.chain(trial.rounds.last().and_then(verdict)).chain(unfinished(trial)).collect()
        }
        trials => {
            let ending = |last: &Round| verdict(last).unwrap_or(glyphs::outcome(last.outcome));
            let recent = &trials[trials.len().saturating_sub(most)..];
            recent.iter().filter_map(|trial| unfinished(trial).or_else(|| trial.rounds.last().map(ending))).collect()
        }
    }
}

/// The last signs that fit `width`.
pub fn cell(state: &State, bug: &Bug, arm: &str, width: usize) -> Row {
    let signs = signs(state, bug, arm, width + 1);
    let skipped = if signs.len() > width { signs.len() + 1 - width } else { 0 };
    let start = Row::of(if skipped > 0 { "‹" } else { "" }, Ink::Dim);
    signs.into_iter().skip(skipped).fold(start, |row, glyph| row.with(glyph.sign, glyph.ink))
}
