//! Keeping the panes' texts in step with the state: what to load, and what to make of it.

use crate::tui::cursor::Spot;
use crate::tui::doc::{Anchor, Doc};
use crate::tui::load::{CaseRequest, Detail, LoadedCase, LoadedDetail};
use crate::tui::pages::Content;
use crate::tui::panes::{counterexample, ladder, notes, prompt, receipt};
use crate::tui::screen::{Pane, Screen};
use crate::tui::state::State;
use crate::tui::view::layout;
use crate::tui::want::{Loaded, Want};

/// What the panes need, and what the page needs.
pub fn wants(state: &State) -> [Option<Want>; 2] {
    let for_panes = match state.screen {
        Screen::Run => state.spot().map(|spot| detail_want(state, spot)),
        Screen::Review => case_want(state),
    };
    [for_panes, page_want(state)]
}

fn detail_want(state: &State, spot: Spot) -> Want {
    let stage = spot.activity(&state.board).map(|work| (std::mem::discriminant(&work.stage), work.saved_steps));
    let bug = state.board.bug(spot.bug());
    let rounds = spot.round().and_then(|key| Some(bug?.trial(&key.arm, key.sample)?.rounds.len()));
    let version = format!("{stage:?} {rounds:?} {:?}", bug.map(|bug| &bug.setup));
    Want::Detail { spot, view: state.diff_view, version }
}

fn case_want(state: &State) -> Option<Want> {
    let candidate = state.triage.current.clone()?;
    let siblings = state.board.candidates.iter().filter(|other| other.bug_id == candidate.bug_id).cloned().collect();
    Some(Want::Case(CaseRequest { candidate, siblings, view: state.diff_view, hidden: state.hidden_names() }))
}

fn page_want(state: &State) -> Option<Want> {
    let open = state.page.as_ref()?;
    let version = match open.page.content {
        Content::Summary(_) | Content::List(_) => return None,
        Content::Files(_) => 0,
        Content::GrowingFile(_) => state.now.as_second(),
    };
    Some(Want::Page { page: open.page, topic: open.topic.clone(), version })
}

pub fn take_loaded(state: &mut State, loaded: Loaded) {
    match loaded {
        Loaded::Detail(loaded) => take_detail(state, *loaded),
        Loaded::Case(loaded) => take_case(state, *loaded),
        Loaded::Page { page, topic, doc } => {
            if state.page.as_ref().is_some_and(|open| open.page == page && open.topic == *topic) {
                state.pager(Pane::Page).doc = doc;
            }
        }
    }
}

/// A text that is loaded again, with more colours or more files, keeps its place.
fn take_detail(state: &mut State, loaded: LoadedDetail) {
    let LoadedDetail { detail, mut prompt, diff } = loaded;
    let old = state.detail.take().filter(|old| old.spot == detail.spot);
    state.saved_prompt_rows = prompt.rows.len();

    if old.is_none() {
        state.open_step = None;
        [Pane::Prompt, Pane::Ladder, Pane::Receipt].into_iter().for_each(|pane| state.pager(pane).open(Doc::default()));
    }
    if state.pager(Pane::Prompt).doc.anchor == Anchor::End {
        prompt.anchor = Anchor::End;
    }
    state.pager(Pane::Prompt).doc = prompt;

    if old.is_none_or(|old| old.view != detail.view) {
        state.pager(Pane::Diff).open(Doc::default());
    }
    state.pager(Pane::Diff).doc = diff;
    state.detail = Some(detail);
}

fn take_case(state: &mut State, loaded: LoadedCase) {
    let LoadedCase { case, against_fix, candidate, fix } = loaded;
    let is_same =
        state.triage.case.as_ref().is_some_and(|old| old.candidate == case.candidate && old.view == case.view);
    for (pane, doc) in [(Pane::AgainstFix, against_fix), (Pane::Candidate, candidate), (Pane::Fix, fix)] {
        if is_same {
            state.pager(pane).doc = doc;
        } else {
            state.pager(pane).open(doc);
        }
    }
    if !is_same {
        state.pager(Pane::Counterexample).open(Doc::default());
    }
    state.triage.take_case(&state.board, case);
}

/// Makes again the texts that depend on the live board.
pub fn refresh(state: &mut State) {
    if state.screen == Screen::Review {
        state.pager(Pane::Notes).doc = notes::notes(state);
        state.pager(Pane::Counterexample).doc = counterexample::counterexample(state);
    } else if let Some(detail) = state.detail.take() {
        refresh_run(state, &detail);
        state.detail = Some(detail);
    }
}

fn refresh_run(state: &mut State, detail: &Detail) {
    let width = layout::size_of(state, Pane::Ladder).width.into();
    state.pager(Pane::Ladder).doc = ladder::ladder(state, detail, width);
    state.pager(Pane::Receipt).doc = receipt::receipt(state, detail);

    let mut doc = std::mem::take(&mut state.pager(Pane::Prompt).doc);
    doc.rows.truncate(state.saved_prompt_rows);
    prompt::add_live_part(&mut doc, state, detail);
    state.pager(Pane::Prompt).doc = doc;

    let plausible = detail.receipt.as_ref().filter(|receipt| receipt.plausible && state.page.is_none());
    if let Some(hash) = plausible.and_then(|receipt| receipt.tokens_hash.as_ref()) {
        state.triage.note_seen(detail.spot.bug(), hash);
    }
}
