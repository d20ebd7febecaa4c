//! The keys of the review screen.

use tui_input::Input;

use super::{Effect, panes};
use crate::record::{Review, ReviewStatus, Verdict};
use crate::review::{Candidate, Queue, REASONS};
use crate::tui::keys::ReviewAction;
use crate::tui::layout::Pane;
use crate::tui::load::Page;
use crate::tui::state::{Dialog, Purpose, Screen, State};
use crate::tui::triage::Draft;
use crate::tui::writer::Write;

pub fn act(state: &mut State, action: ReviewAction) -> Option<Effect> {
    let current = state.triage.current.clone();
    match action {
        ReviewAction::Open => {
            (state.screen, state.focus, state.zoomed) = (Screen::Review, Pane::Candidate, false);
            if state.triage.place(&state.board).is_err() {
                state.triage.step(&state.board, 1);
            }
        }
        ReviewAction::Judge(verdict) => {
            // A key that comes before its patch is on screen judges nothing.
            let candidate = state.triage.case_in_hand().filter(|case| case.is_whole).and(current)?;
            let (draft, tie_break) = (state.triage.draft.clone(), state.triage.queue == Queue::Disputed);
            let effect = judge(state, &candidate, verdict, draft, tie_break);
            state.triage.step(&state.board, 1);
            return effect;
        }
        ReviewAction::Undo => {
            let review = state.triage.undo(&state.board, state.now);
            state.say(if review.is_some() { "Your verdict is undone." } else { "There is no verdict to undo." });
            return review.map(|review| Effect::Write(Write::Review(review)));
        }
        ReviewAction::Skip(by) => state.triage.step(&state.board, by),
        ReviewAction::NextQueue => {
            state.triage.queue = match state.triage.queue {
                Queue::Open => Queue::Disputed,
                Queue::Disputed => Queue::All,
                Queue::All => Queue::Open,
            };
            state.triage.rebuild(&state.board);
            state.triage.take(None);
            state.triage.step(&state.board, 1);
        }
        ReviewAction::Reason(at) => {
            let (code, meaning) = REASONS.get(at).filter(|_| current.is_some())?;
            let reasons = &mut state.triage.draft.reasons;
            match reasons.iter().position(|chosen| chosen == code) {
                Some(at) => drop(reasons.remove(at)),
                None => {
                    reasons.push((*code).to_owned());
                    state.say(format!("{code}: {meaning}"));
                }
            }
        }
        ReviewAction::Note => {
            state.dialog = current.map(|_| Dialog::Input(Purpose::Note, Input::new(state.triage.draft.note.clone())));
        }
        ReviewAction::Expand => state.triage.reach = state.triage.reach.next(),
        ReviewAction::Test => panes::open(state, Page::Test(current?.bug_id)),
        ReviewAction::Rationale => {
            panes::open(state, Page::Rationale { candidate: current?, hidden: panes::hidden(state) })
        }
        ReviewAction::CopyLink => {
            let link = state.triage.case_in_hand()?.report_url.clone();
            state.say(if link.is_some() {
                "Sent the link to the terminal's clipboard."
            } else {
                "This bug has no report."
            });
            return link.map(Effect::Copy);
        }
        ReviewAction::Reveal => {
            let candidate = current?;
            state.triage.note_seen(&candidate.bug_id, &candidate.tokens_hash);
            state.triage.revealed = !state.triage.revealed;
        }
    }
    None
}

pub fn judge(
    state: &mut State,
    candidate: &Candidate,
    verdict: Verdict,
    draft: Draft,
    tie_break: bool,
) -> Option<Effect> {
    let review = Review { tie_break, ..state.triage.verdict(candidate, verdict, draft, state.now) };
    let review = state.triage.judge(&state.board, candidate, review);
    let outcome = match state.triage.status(&candidate.bug_id, &candidate.tokens_hash) {
        ReviewStatus::Disputed => ", which another reviewer disputes".to_owned(),
        _ if tie_break => ", which breaks the tie".to_owned(),
        status if status.as_str() != verdict.as_str() => format!(", but a tie-break has made it {status}"),
        _ => String::new(),
    };
    let undo = if state.screen == Screen::Review { " u undoes it." } else { "" };
    state.say(format!("{}: {verdict}{outcome}.{undo}", candidate.bug_id));
    Some(Effect::Write(Write::Review(review)))
}

/// Takes up a patch that has come into an empty queue.
pub fn keep_one_in_hand(state: &mut State) {
    if state.screen == Screen::Review && state.triage.current.is_none() && state.board.unread == 0 {
        state.triage.step(&state.board, 1);
    }
}
