//! The pane above the diffs of a review: the call on which the patch and the fix part, and what each does.

use crate::record::{Evidence, Finding, Refutation};
use crate::review::Candidate;
use crate::text;
use crate::tui::doc::{Anchor, Doc, Row};
use crate::tui::keys::{Action, ReviewAction};
use crate::tui::load::Case;
use crate::tui::state::State;
use crate::tui::style::Ink;
use crate::tui::work;

/// A long result is cut to so many characters before the place where it first differs from the other.
const SHOWN_BEFORE: usize = 40;
const MOST_SHOWN: usize = 130;
/// Of a statement. The test's file has all of it.
const LONGEST_LINE: usize = 600;

pub fn counterexample(state: &State) -> Doc {
    // The case lags the patch in hand while it loads, and the diffs below are the case's.
    let Some(Case { candidate, .. }) = &state.triage.case else { return Doc::default() };
    if let Some(doing) = search_under_way(state, candidate) {
        return Doc::titled(doing);
    }
    match state.board.refutations.of(&candidate.bug_id, &candidate.tokens_hash) {
        None => Doc::titled(format!("not searched ─ {} searches", state.key(Action::Refute))),
        Some(Refutation { finding: Finding::Refuted { counterexample }, .. }) => found(state, &counterexample.evidence),
        Some(failed) if failed.is_error() => Doc::titled("error").saying(&failed.summary(), Ink::Error),
        Some(refutation) => Doc::note(&refutation.summary()),
    }
}

fn search_under_way(state: &State, candidate: &Candidate) -> Option<String> {
    let live = &state.board.live;
    let search = candidate.rounds.iter().find_map(|key| live.search(key));
    Some(work::describe(search.or(live.setup(&candidate.bug_id))?, state.now))
}

fn found(state: &State, evidence: &Evidence) -> Doc {
    let mut doc = Doc::titled(format!("{} marks it incorrect", state.key(Action::Review(ReviewAction::Reject))));
    for (number, line) in (1..).zip(&evidence.call) {
        let ink = if number == evidence.call.len() { Ink::Accent } else { Ink::Text };
        doc.push(Row::of(text::clip(line, LONGEST_LINE), ink).gutter(format!("{number:>2} "), Ink::Dim));
    }
    let shared = shared_start(&evidence.fix, &evidence.patch);
    doc.push(result(&evidence.fix, shared, Ink::Pass).gutter("   fix    ", Ink::Dim));
    doc.push(result(&evidence.patch, shared, Ink::Fail).gutter("   patch  ", Ink::Dim));
    doc.line(evidence.diagnosis(), Ink::Warn);
    // Where the statements do not all fit, the results still do.
    Doc { anchor: Anchor::End, ..doc }
}

/// In bytes.
fn shared_start(one: &str, other: &str) -> usize {
    one.chars().zip(other.chars()).take_while(|(a, b)| a == b).map(|(same, _)| same.len_utf8()).sum()
}

/// What comes after the `shared` start stands out.
fn result(words: &str, shared: usize, ink: Ink) -> Row {
    let (same, own) = words.split_at(shared);
    let lead = match same.char_indices().rev().nth(SHOWN_BEFORE) {
        Some((cut, _)) if same.len() > SHOWN_BEFORE + "returns …".len() => format!("returns …{}", &same[cut..]),
        _ => same.to_owned(),
    };
    Row::of(&lead, Ink::Text).bold(text::clip(own, MOST_SHOWN - lead.chars().count()), ink)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_result_is_cut_around_its_first_difference() {
        let [fix, patch] =
            ["left", "right"].map(|own| format!("returns \"{}{own}{}\"", "é".repeat(500), "z".repeat(500)));
        let shown = result(&patch, shared_start(&fix, &patch), Ink::Fail).text;
        assert!(shown.starts_with("returns …é") && shown.contains("éérightzz") && shown.ends_with('…'), "{shown}");
        assert!(shown.chars().count() <= MOST_SHOWN + 1, "{shown}");
    }
}
