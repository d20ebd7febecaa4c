//! Giving a verdict, on either screen. Its key only proposes it, so that no slip of the finger records one.

use super::navigate;
use crate::record::{Review, ReviewStatus, Verdict};
use crate::review::{Candidate, Queue};
use crate::tui::doc::Direction;
use crate::tui::keys::{Action, ReviewAction, RunAction};
use crate::tui::screen::Screen;
use crate::tui::state::{Dialog, Draft, Effect, PendingVerdict, State, Write};

pub fn propose(state: &mut State, verdict: Verdict) {
    state.dialog = patch_on_screen(state).map(|candidate| Dialog::Verdict(pending(state, candidate, verdict)));
}

/// The counterexample is on screen, and the key means nothing without one, so it does not ask first.
pub fn reject(state: &mut State) -> Option<Effect> {
    let candidate = patch_on_screen(state)?;
    let Some(found) = state.board.refutations.counterexample(&candidate.bug_id, &candidate.tokens_hash) else {
        let key = state.key(Action::Judge(Verdict::Incorrect));
        state.refuse(format!("This patch has no counterexample; {key} judges it without one."));
        return None;
    };
    let draft = state.triage.draft.citing(found);
    Some(record(state, PendingVerdict { candidate, verdict: Verdict::Incorrect, draft }))
}

pub fn ask_which(state: &mut State) {
    state.dialog = patch_on_screen(state).map(Dialog::Mark);
}

/// A key that comes before its patch is on screen judges nothing.
fn patch_on_screen(state: &mut State) -> Option<Candidate> {
    if state.screen == Screen::Review {
        return state.triage.case_in_hand().filter(|case| case.is_shown).and(state.triage.current.clone());
    }

    state.current()?;
    let candidate = state.candidate_in_view().cloned();
    match &candidate {
        Some(candidate) => {
            navigate::stay(state);
            state.triage.note_seen(&candidate.bug_id, &candidate.tokens_hash);
        }
        None => {
            let next = state.key(Action::Run(RunAction::NextForPerson));
            state.refuse(format!("Only a plausible patch takes a verdict; {next} goes to the next."));
        }
    }
    candidate
}

/// With the reviewer's draft, or else with what they said when they gave a twin the same verdict.
pub fn pending(state: &State, candidate: Candidate, verdict: Verdict) -> PendingVerdict {
    let triage = &state.triage;
    let twin = triage.twin_verdict(&candidate).filter(|twin| twin.verdict == Some(verdict) && !twin.automatic);
    let draft = match state.screen {
        Screen::Run => Draft::default(),
        Screen::Review => twin.filter(|_| triage.draft == Draft::default()).map_or(triage.draft.clone(), Draft::of),
    };
    PendingVerdict { candidate, verdict, draft }
}

pub fn record(state: &mut State, pending: PendingVerdict) -> Effect {
    let PendingVerdict { candidate, verdict, draft } = pending;
    let triage = &mut state.triage;
    let review = Review {
        blind: triage.is_blind(&candidate),
        tie_break: state.screen == Screen::Review && triage.queue == Queue::Disputed,
        reasons: draft.reasons,
        note: draft.note,
        ..candidate.review(&triage.reviewer, Some(verdict), state.now)
    };
    let review = triage.judge(&state.board, &candidate, review);

    let effect = match triage.status(&candidate.bug_id, &candidate.tokens_hash) {
        ReviewStatus::Disputed => ", which another reviewer disputes".to_owned(),
        _ if review.tie_break => ", which breaks the tie".to_owned(),
        status if status.as_str() != verdict.as_str() => format!(", but a tie-break has made it {status}"),
        _ => String::new(),
    };
    let mut notice = format!("{}: {verdict}{effect}.", candidate.bug_id);
    if state.screen == Screen::Review {
        triage.step(&state.board, Direction::Forward);
        notice += &format!(" {} undoes it.", state.key(Action::Review(ReviewAction::Undo)));
    }
    state.say(notice);
    Effect::Write(Write::Review(review))
}
