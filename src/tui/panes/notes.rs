//! The pane under a review's diffs: what the reviewer should know of the patch, or why there is none.

use super::excused;
use crate::record::{Receipt, Review};
use crate::review::Queue;
use crate::text;
use crate::tui::doc::{Doc, Row};
use crate::tui::keys::{Action, LookAction, ReviewAction};
use crate::tui::load::Case;
use crate::tui::state::State;
use crate::tui::style::Ink;

pub fn notes(state: &State) -> Doc {
    match &state.triage.case {
        Some(case) if state.triage.current.is_some() => of_case(state, case),
        _ if state.triage.current.is_some() || state.board.unread > 0 => Doc::default(),
        _ => empty_queue(state),
    }
}

fn of_case(state: &State, case: &Case) -> Doc {
    let triage = &state.triage;
    let candidate = &case.candidate;
    let mut doc = Doc::default();
    let mut add = |label: &str, row: Row| doc.push(row.gutter(format!("{label:<8}"), Ink::Dim));

    if triage.is_unblinded && triage.case_in_hand().is_some() {
        add("from", Row::of(case.authors(), Ink::Warn));
    }
    if let Some(offer) = triage.twin_verdict(candidate).and_then(|review| twin_offer(state, review)) {
        add("twin", offer);
    }
    for review in triage.visible(&candidate.bug_id, &candidate.tokens_hash) {
        add("verdict", Row::of(review.summary(), Ink::Text));
    }
    if !triage.draft.reasons.is_empty() {
        add("reasons", Row::of(triage.draft.reasons.join(", "), Ink::Pass));
    }
    if !triage.draft.note.is_empty() {
        add("note", Row::of(&triage.draft.note, Ink::Text));
    }

    if let Some(receipt) = weakest(&case.receipts) {
        let rows = excused::warnings(receipt).into_iter().chain(excused::excused(&receipt.environment_failures));
        rows.for_each(|row| add("tests", row));
    }
    case.hints.iter().for_each(|hint| add("hint", Row::of(hint, Ink::Warn)));
    if let Some(url) = &case.report_url {
        add("report", Row::of(url, Ink::Dim).unwrapped());
    }
    if doc.rows.is_empty() { Doc::titled("none") } else { doc }
}

/// Of the receipts of one patch, the one with the most to warn of.
fn weakest(receipts: &[Receipt]) -> Option<&Receipt> {
    receipts.iter().max_by_key(|it| (it.flaky_tests.len() + it.excused_covering.len(), it.environment_failures.len()))
}

fn twin_offer(state: &State, earlier: &Review) -> Option<Row> {
    let verdict = earlier.verdict?;
    let twin = if earlier.automatic { "the developer's fix".to_owned() } else { format!("one you judged {verdict}") };
    let keys = format!("{} {}", state.key(Action::Judge(verdict)), state.key(Action::Accept));
    let row = Row::of(format!("But for names or brackets, it is {twin}. "), Ink::Pass);
    Some(row.bold(keys, Ink::Accent).with(" agrees", Ink::Dim))
}

fn empty_queue(state: &State) -> Doc {
    let triage = &state.triage;
    let said = match triage.queue {
        _ if state.board.candidates.is_empty() => "No patch is plausible yet. Each will appear here as it comes.",
        _ if triage.progress.total == 0 => "No plausible patch matches the filter.",
        Queue::Disputed => "No verdicts disagree.",
        _ if !triage.filter.is_empty() => "You have judged every patch that matches the filter.",
        _ => "You have judged every plausible patch.",
    };
    let next = match triage.queue {
        Queue::Open if triage.disputed > 0 => text::count(triage.disputed, "tie-break"),
        _ => "the next queue".to_owned(),
    };
    let back = if triage.filter.is_empty() { "goes to the run" } else { "clears the filter" };

    let mut doc = Doc::default().saying(said, Ink::Pass);
    doc.gap();
    for (action, does) in [
        (Action::Review(ReviewAction::NextQueue), format!("opens {next}")),
        (Action::Review(ReviewAction::Undo), "undoes your last verdict".to_owned()),
        (Action::Look(LookAction::Back), back.to_owned()),
    ] {
        doc.push(Row::strong(state.key(action), Ink::Accent).with(format!(" {does}"), Ink::Dim));
    }
    doc
}
