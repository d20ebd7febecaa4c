//! The tables that stand apart from the arms' scores: the reviewers' agreement, and all that
//! counts for no arm.

use std::collections::BTreeMap;

use super::counting::{self, Tally};
use super::scores::{VERDICT_COLUMNS, verdict_cells};
use super::table::{Cell, Table};
use crate::board::{Board, Round, Trial, TrialState};
use crate::record::Origin;
use crate::stats;

pub(super) fn agreement(board: &Board) -> Table {
    let mut pairs: BTreeMap<[&str; 2], Vec<_>> = BTreeMap::new();
    let (mut automatic, mut given, mut blind) = (0, 0, 0);
    for candidate in board.candidates.iter() {
        let mut reviews = board.reviews.standing(&candidate.bug_id, &candidate.tokens_hash);
        automatic += usize::from(reviews.iter().any(|review| review.automatic));
        reviews.retain(|review| !review.automatic && !review.tie_break);
        reviews.sort_by_key(|review| &review.reviewer);
        given += reviews.len();
        blind += reviews.iter().filter(|review| review.blind).count();
        for (at, a) in reviews.iter().enumerate() {
            for b in &reviews[at + 1..] {
                pairs.entry([&a.reviewer, &b.reviewer]).or_default().push((a.verdict, b.verdict));
            }
        }
    }
    let columns = [
        ("reviewer_a", "reviewer A"),
        ("reviewer_b", "reviewer B"),
        ("patches", "patches"),
        ("agreed", "agreed"),
        ("kappa", "Cohen's kappa"),
    ];
    let mut table = Table::new("agreement", "Agreement between reviewers", &columns);
    for ([a, b], verdicts) in pairs {
        let [patches, agreed] = [verdicts.len(), verdicts.iter().filter(|(a, b)| a == b).count()].map(Cell::Count);
        table.rows.push(vec![Cell::text(a), Cell::text(b), patches, agreed, Cell::Kappa(stats::kappa(&verdicts))]);
    }
    table.note("Over correct, incorrect and unsure, without tie-breaks and automatic verdicts.").note(format!(
        "Distinct plausible patches: {}. Equal to the developer's fix, and so correct automatically: {automatic}. \
         Reviewers' verdicts: {given}, of which blind: {blind}.",
        board.candidates.len()
    ))
}

/// Why a round that does not count does not.
fn kind(trial: &Trial, round: &Round) -> &'static str {
    match round.origin {
        Origin::Imported => "imported",
        Origin::Manual => "manual",
        Origin::Edited => "edited",
        _ if !trial.planned => "no longer planned",
        _ if round.attempt > 1 => "retry",
        _ => "edited",
    }
}

pub(super) fn other_rounds(board: &Board) -> Table {
    let mut groups: BTreeMap<(&str, &str), (usize, Tally)> = BTreeMap::new();
    for bug in board.bugs.iter() {
        let mut of_bug: BTreeMap<_, Vec<&Round>> = BTreeMap::new();
        for trial in &bug.trials {
            for round in &trial.rounds[counting::counted(trial).len()..] {
                of_bug.entry((kind(trial, round), trial.arm.as_str())).or_default().push(round);
            }
        }
        for (group, rounds) in of_bug {
            let (count, tally) = groups.entry(group).or_default();
            *count += rounds.len();
            tally.add(counting::best_of(board, bug, rounds));
        }
    }
    let first = [("kind", "kind"), ("arm", "arm"), ("rounds", "rounds"), ("tried", "bugs")];
    let mut table = Table::new("apart", "Rounds that count for no arm", &[&first[..], &VERDICT_COLUMNS].concat());
    for ((kind, arm), (rounds, tally)) in groups {
        let first = [Cell::text(kind), Cell::text(arm), Cell::Count(rounds), Cell::Count(tally.tried)];
        table.rows.push(first.into_iter().chain(verdict_cells(&tally)).collect());
    }
    table.note(
        "Retries, edited rounds and those after them, and manual and imported patches are in no other table of bugs.",
    )
}

pub(super) fn halts(board: &Board) -> Table {
    let columns = [("where", "bug or trial"), ("state", "state"), ("reason", "reason")];
    let mut table = Table::new("halts", "Halted trials and unreproducible bugs", &columns);
    let row =
        |(place, state, why): (String, TrialState, &str)| vec![Cell::Text(place), Cell::text(state), Cell::text(why)];
    table.rows = board.halts().into_iter().map(row).collect();
    table.note("A trial that reached its limit counts as tried. The others are not finished, and count against no arm.")
}
