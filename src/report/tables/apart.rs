//! The tables that stand apart from the arms' scores: the reviewers' agreement, and all that
//! counts for no arm.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use super::scores::{VERDICT_COLUMNS, verdict_cells};
use super::table::{Cell, Table};
use crate::board::{Round, Trial};
use crate::record::{Origin, Review};
use crate::report::study::Study;
use crate::report::study::counting::{self, Best, Tally};
use crate::stats;

pub fn agreement(study: &Study) -> Table {
    let patches = standing_reviews(study);
    let automatic = patches.iter().filter(|reviews| reviews.iter().any(|review| review.automatic)).count();

    let mut given: Vec<&Review> = Vec::new();
    let mut pairs: BTreeMap<[&str; 2], Vec<_>> = BTreeMap::new();
    for reviews in &patches {
        let mut reviews: Vec<&Review> =
            reviews.iter().copied().filter(|one| !one.automatic && !one.tie_break).collect();
        reviews.sort_by_key(|review| &review.reviewer);
        for (at, a) in reviews.iter().enumerate() {
            for b in &reviews[at + 1..] {
                pairs.entry([&a.reviewer, &b.reviewer]).or_default().push((a.verdict, b.verdict));
            }
        }
        given.extend(reviews);
    }

    let columns = [
        ("reviewer_a", "reviewer A"),
        ("reviewer_b", "reviewer B"),
        ("patches", "patches"),
        ("agreed", "agreed"),
        ("kappa", "Cohen's kappa"),
    ];
    let rows = pairs.iter().map(|([a, b], verdicts)| {
        let agreed = verdicts.iter().filter(|(a, b)| a == b).count();
        let kappa = Cell::Kappa(stats::kappa(verdicts));
        vec![Cell::text(a), Cell::text(b), Cell::Count(verdicts.len()), Cell::Count(agreed), kappa]
    });
    Table::new("agreement", "Agreement between reviewers", &columns, rows.collect())
        .note("Over correct, incorrect and unsure, without tie-breaks and automatic verdicts.")
        .note(format!(
            "Distinct plausible patches: {}. Equal to the developer's fix, and so correct automatically: {automatic}. \
             Reviewers' verdicts: {}, of which blind: {}.",
            patches.len(),
            given.len(),
            given.iter().filter(|review| review.blind).count()
        ))
}

/// For each distinct plausible patch, its verdicts.
fn standing_reviews<'a>(study: &Study<'a>) -> Vec<Vec<&'a Review>> {
    let bugs: HashSet<_> = study.bugs.iter().map(|bug| bug.id).collect();
    let mut seen = BTreeSet::new();
    let mut patches = Vec::new();
    for board in &study.boards {
        for candidate in board.candidates.iter().filter(|candidate| bugs.contains(&candidate.bug_id)) {
            if seen.insert((&candidate.bug_id, &candidate.tokens_hash)) {
                patches.push(board.reviews.standing(&candidate.bug_id, &candidate.tokens_hash));
            }
        }
    }
    patches
}

/// Why a round counts for no arm.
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

pub fn other_rounds(study: &Study) -> Table {
    let mut groups: BTreeMap<(&str, String), (usize, Tally)> = BTreeMap::new();
    for bug in &study.bugs {
        let mut of_bug: BTreeMap<_, Vec<Best>> = BTreeMap::new();
        for &(experiment, place) in &bug.places {
            for trial in &place.trials {
                for round in &trial.rounds[counting::counted(trial).len()..] {
                    let best = Best::of([round], bug.id, &study.boards[experiment].reviews);
                    of_bug.entry((kind(trial, round), study.arm_name(experiment, &trial.arm))).or_default().push(best);
                }
            }
        }
        for (group, results) in of_bug {
            let (rounds, tally) = groups.entry(group).or_default();
            *rounds += results.len();
            tally.add(results.into_iter().max().unwrap_or(Best::NotPlausible));
        }
    }

    let rows = groups.into_iter().map(|((kind, arm), (rounds, tally))| {
        let first = [Cell::text(kind), Cell::Text(arm), Cell::Count(rounds), Cell::Count(tally.tried)];
        first.into_iter().chain(verdict_cells(&tally)).collect()
    });
    let first = [("kind", "kind"), ("arm", "arm"), ("rounds", "rounds"), ("tried", "bugs")];
    let on_tools =
        "An imported tool also has rows of its own there. Here, its bugs are those that it gave a patch for.";
    Table::new("apart", "Rounds that count for no arm", &[&first[..], &VERDICT_COLUMNS].concat(), rows.collect())
        .note("Retries, edited rounds and those after them, and manual patches are in no other table of bugs.")
        .note_if_any(study.has_tools().then_some(on_tools))
}

pub fn halts(study: &Study) -> Table {
    let bugs: HashSet<&str> = study.bugs.iter().map(|bug| bug.id.as_str()).collect();
    let mut rows = Vec::new();
    for board in &study.boards {
        let experiment = if study.boards.len() > 1 { format!(" in {}", board.name) } else { String::new() };
        for (place, state, reason) in board.halts() {
            if place.split('/').next().is_some_and(|bug| bugs.contains(bug)) {
                rows.push(vec![Cell::Text(place + &experiment), Cell::text(state), Cell::text(reason)]);
            }
        }
    }

    let columns = [("where", "bug or trial"), ("state", "state"), ("reason", "reason")];
    Table::new("halts", "Halted trials and unreproducible bugs", &columns, rows)
        .note("A trial that reached its limit counts as tried. The others are not finished, and count against no arm.")
}
