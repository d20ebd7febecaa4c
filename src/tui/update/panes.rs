//! Keeping the panes' texts in step with the state: what to load, and what to make of it.

use crate::record::{ReviewStatus, Role, Stage};
use crate::text;
use crate::tui::cursor::Spot;
use crate::tui::doc::{Doc, Row, short_count};
use crate::tui::docs::{ladder, prompt, receipt, review, table};
use crate::tui::keys;
use crate::tui::layout::{self, Pane};
use crate::tui::load::{Detail, Loaded, Page, Want};
use crate::tui::state::{Screen, State};
use crate::tui::theme::Ink;

/// What the panes need, and what the page needs.
pub fn wants(state: &State) -> [Option<Want>; 2] {
    let for_panes = match state.screen {
        Screen::Run => state.spot().map(|spot| {
            let stage = spot.activity(&state.board).map(|work| std::mem::discriminant(&work.stage));
            let bug = state.board.bug(spot.bug());
            let rounds = spot.round().and_then(|key| Some(bug?.trial(&key.arm, key.sample)?.rounds.len()));
            let progress = format!("{stage:?} {rounds:?} {:?}", bug.map(|bug| &bug.setup));
            Want::Detail { spot, reach: state.reach, progress }
        }),
        Screen::Review => {
            let case = |candidate| Want::Case { candidate, reach: state.triage.reach, hidden: hidden(state) };
            state.triage.current.clone().map(case)
        }
    };
    let is_loaded = |page: &Page| !matches!(page, Page::Help | Page::Errors | Page::Table);
    [for_panes, state.page.clone().filter(is_loaded).map(Want::Page)]
}

/// The names that a blind review must not show.
pub fn hidden(state: &State) -> Vec<String> {
    if state.triage.revealed { Vec::new() } else { state.board.arms.clone() }
}

pub fn open(state: &mut State, page: Page) {
    let doc = if page == Page::Help { keys::help(state.screen == Screen::Review) } else { Doc::default() };
    state.pager(Pane::Page).open(doc);
    state.pager(Pane::Page).start_search("");
    state.page = Some(page);
    refresh_summary(state);
}

/// For the pages that sum up the board.
pub fn refresh_summary(state: &mut State) {
    match state.page {
        Some(Page::Errors) => state.pager(Pane::Page).doc = table::errors(&state.board),
        Some(Page::Table) => state.pager(Pane::Page).doc = table::comparison(&state.board),
        _ => {}
    }
}

/// A text loaded again, with more colours or more files, keeps its place.
fn show(state: &mut State, panes: [Pane; 2], docs: [Doc; 2], are_same: [bool; 2]) {
    for ((pane, doc), is_same) in panes.into_iter().zip(docs).zip(are_same) {
        let pager = state.pager(pane);
        match is_same {
            true if pager.doc.anchor == usize::MAX => pager.doc = Doc { anchor: usize::MAX, ..doc },
            true => pager.doc = doc,
            false => pager.open(doc),
        }
    }
}

pub fn loaded(state: &mut State, loaded: Loaded) {
    match loaded {
        Loaded::Detail(detail, docs) => {
            let old = state.detail.as_ref().filter(|old| old.spot == detail.spot);
            let are_same = [old.is_some(), old.is_some_and(|old| old.reach == detail.reach)];
            show(state, [Pane::Prompt, Pane::Diff], docs, are_same);
            if !are_same[0] {
                [Pane::Ladder, Pane::Receipt].into_iter().for_each(|pane| state.pager(pane).open(Doc::default()));
            }
            state.detail = Some(*detail);
        }
        Loaded::Case(case, docs) => {
            let is_same = state
                .triage
                .case
                .as_ref()
                .is_some_and(|old| old.candidate == case.candidate && old.reach == case.reach);
            show(state, [Pane::Candidate, Pane::Fix], docs, [is_same; 2]);
            state.triage.case = Some(*case);
        }
        Loaded::Page(page, doc) if state.page.as_ref() == Some(&page) => state.pager(Pane::Page).doc = doc,
        Loaded::Page(..) => {}
    }
}

/// Makes again the texts that depend on the live board, all of them short.
pub fn refresh(state: &mut State) {
    match state.screen {
        Screen::Review => state.pager(Pane::Notes).doc = notes(state),
        Screen::Run => {
            let Some(detail) = state.detail.take() else { return };
            state.pager(Pane::Ladder).doc = ladder::ladder(state, &detail);
            state.pager(Pane::Receipt).doc = receipt_pane(state, &detail);
            live_prompt(state, &detail);
            if let Some(receipt) = detail.receipt.as_ref().filter(|receipt| receipt.plausible && state.page.is_none()) {
                receipt.tokens_hash.iter().for_each(|hash| state.triage.note_seen(&receipt.bug_id, hash));
            }
            state.detail = Some(detail);
        }
    }
}

fn receipt_pane(state: &State, detail: &Detail) -> Doc {
    match (&detail.receipt, &detail.bug, &detail.spot) {
        (Some(it), ..) => match it.tokens_hash.as_ref().filter(|_| it.plausible) {
            Some(hash) => {
                receipt::receipt(it, state.triage.status(&it.bug_id, hash), &state.triage.visible(&it.bug_id, hash))
            }
            None => receipt::receipt(it, ReviewStatus::NotApplicable, &[]),
        },
        (None, Some(bug), Spot::Control(..)) => receipt::environment(bug),
        _ => Doc::default().saying("No receipt yet.", Ink::Dim),
    }
}

/// Adds to the prompt pane what is in no file yet: that the last message is held, or the reply as it streams in.
fn live_prompt(state: &mut State, detail: &Detail) {
    const HELD: &str = "Held by step mode: not sent yet";
    let mut doc = std::mem::take(&mut state.pager(Pane::Prompt).doc);
    doc.rows.truncate(detail.prompt_rows);
    doc.title = prompt_title(state, detail);
    let work = detail.spot.activity(&state.board).filter(|_| detail.reply.is_none());
    match work.map(|work| (work, &work.stage)) {
        Some((_, Stage::Step { .. })) if !detail.messages.is_empty() => {
            if let Some(heading) = doc.rows.get_mut(detail.last_heading) {
                *heading = Row::heading(HELD);
            }
        }
        Some((_, Stage::Step { draft })) => {
            doc.anchor = doc.heading(HELD);
            prompt::markdown(&mut doc, draft, None);
        }
        Some((work, Stage::Calling)) if !work.reply.is_empty() => {
            doc.heading(if state.canned_replies() == Some("scripted") {
                "Scripted reply, streaming"
            } else {
                "Reply, streaming"
            });
            prompt::markdown(&mut doc, &work.reply, None);
            doc.anchor = usize::MAX;
        }
        Some((work, _)) if work.round.is_none() && doc.rows.is_empty() => {
            doc.text("Before any model is asked, three controls check the harness.", Ink::Dim);
            doc.rows.extend(work.control.map(|kind| Row::of(prompt::purpose(kind), Ink::Text)));
        }
        None if doc.rows.is_empty() => doc.text("No prompt yet.", Ink::Dim),
        _ => {}
    }
    state.pager(Pane::Prompt).doc = doc;
}

fn prompt_title(state: &State, detail: &Detail) -> String {
    let key = match &detail.spot {
        Spot::Round(key) => key,
        Spot::Bug(bug) => return bug.to_string(),
        Spot::Control(bug, at) => {
            let control = detail.bug.as_ref().and_then(|bug| bug.controls.get(*at));
            return format!("{bug} · control{}", control.map(|it| format!(": {}", it.kind)).unwrap_or_default());
        }
    };
    let trials = state.board.bug(&key.bug_id).map_or(&[][..], |bug| bug.arm(&key.arm));
    let mut parts = vec![key.bug_id.to_string(), key.arm.clone()];
    parts.extend((trials.len() > 1).then(|| format!("sample {}", key.sample)));
    parts.extend((key.attempt > 1).then(|| format!("attempt {}", key.attempt)));
    if let Some(settings) = state.board.settings.as_ref().filter(|_| trials.iter().any(|trial| trial.planned)) {
        parts.push(format!("round {}/{}", key.round, settings.max_rounds));
    }
    let estimate = detail.messages.iter().map(|message| text::estimate_tokens(&message.content) as u64).sum();
    let size = match detail.reply.as_ref().and_then(|reply| reply.input_tokens) {
        Some(tokens) => format!(" ─ {} tokens", short_count(tokens)),
        None if detail.messages.iter().any(|it| it.role == Role::User) => {
            format!(" ─ ~{} tokens", short_count(estimate))
        }
        None => String::new(),
    };
    // Where the end will be cut off, what the manifest does not show comes first.
    if parts.join(" · ").chars().count() + 14 > layout::size_of(state, Pane::Prompt).width.into() {
        parts.reverse();
    }
    parts.join(" · ") + &size
}

fn notes(state: &State) -> Doc {
    let triage = &state.triage;
    let Some(case) = triage.case.as_ref().filter(|_| triage.current.is_some()) else {
        return review::empty_queue(triage, &state.board);
    };
    let candidate = &case.candidate;
    let is_revealed = triage.revealed && triage.case_in_hand().is_some();
    let authors = is_revealed.then(|| {
        let rounds = candidate.rounds.iter().map(ToString::to_string);
        rounds.chain(case.models.iter().cloned()).collect::<Vec<_>>().join(", ")
    });
    review::notes(
        case,
        &triage.visible(&candidate.bug_id, &candidate.tokens_hash),
        &triage.draft,
        authors,
        state.size.height >= 32,
    )
}
