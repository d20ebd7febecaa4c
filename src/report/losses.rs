//! Where each arm's rounds were lost, and how often its prompt did not hold the fault.

use std::collections::HashSet;

use super::counting::{self, Best};
use super::table::{Cell, Table};
use crate::board::{Board, Bug};
use crate::record::{ApplyStatus, Receipt, Rung, Status};

/// What may become of a round, in the order of [`Fate`]: key and heading.
pub(super) const FATES: [(&str, &str); 8] = [
    ("no_patch", "no patch"),
    ("not_applied", "not applied"),
    ("compile", "compile"),
    ("trigger", "trigger"),
    ("regression", "regression"),
    ("timeout", "timeout"),
    ("repeat", "repeat"),
    ("plausible", "plausible"),
];

enum Fate {
    NoPatch,
    NotApplied,
    Compile,
    Trigger,
    Regression,
    Timeout,
    Repeat,
    Plausible,
}

fn fate(receipt: &Receipt, is_repeat: bool) -> Fate {
    match (receipt.apply_status, receipt.stopped_at()) {
        _ if receipt.plausible => Fate::Plausible,
        (ApplyStatus::NoPatch | ApplyStatus::Truncated, _) => Fate::NoPatch,
        (ApplyStatus::Rejected | ApplyStatus::Forbidden | ApplyStatus::Empty, _) | (_, None) => Fate::NotApplied,
        _ if is_repeat => Fate::Repeat,
        (_, Some((_, Status::Timeout))) => Fate::Timeout,
        (_, Some((Rung::Compile, _))) => Fate::Compile,
        (_, Some((Rung::Trigger, _))) => Fate::Trigger,
        (_, Some((Rung::Relevant | Rung::Full, _))) => Fate::Regression,
    }
}

#[derive(Default)]
pub(super) struct ArmLosses {
    pub arm: String,
    pub rounds: [usize; FATES.len()],
    /// Bugs, and those of them with a plausible patch, by whether the fault was in the prompt.
    fault_out: (usize, usize),
    fault_in: (usize, usize),
    fault_unknown: usize,
}

pub(super) struct Losses(pub Vec<ArmLosses>);

impl Losses {
    pub fn new(board: &Board) -> Self {
        Self(counting::arms(board).into_iter().map(|arm| ArmLosses { arm: arm.into(), ..Default::default() }).collect())
    }

    /// `receipts` are all the bug's, in order.
    pub fn add(&mut self, board: &Board, bug: &Bug, receipts: &[Receipt]) {
        for losses in &mut self.0 {
            let Some(best) = counting::result(board, bug, &losses.arm) else { continue };
            let (mut seen, mut in_prompt) = (HashSet::new(), None);
            for receipt in receipts.iter().filter(|one| one.arm == losses.arm && counting::counts(bug, one)) {
                let is_repeat = receipt.tokens_hash.as_ref().is_some_and(|hash| !seen.insert((receipt.sample, hash)));
                losses.rounds[fate(receipt, is_repeat) as usize] += 1;
                in_prompt = in_prompt.or(receipt.fix_in_prompt);
            }
            let Some(in_prompt) = in_prompt else {
                losses.fault_unknown += 1;
                continue;
            };
            let (bugs, plausible) = if in_prompt { &mut losses.fault_in } else { &mut losses.fault_out };
            *bugs += 1;
            *plausible += usize::from(best != Best::NotPlausible);
        }
    }

    pub fn table(&self) -> Table {
        let columns = [&[("arm", "arm"), ("rounds", "rounds")][..], &FATES].concat();
        let mut table = Table::new("losses", "Where rounds were lost", &columns);
        for ArmLosses { arm, rounds, .. } in &self.0 {
            let all = [Cell::text(arm), Cell::Count(rounds.iter().sum())];
            table.rows.push(all.into_iter().chain(rounds.map(Cell::Count)).collect());
        }
        table.note("Rounds of the bugs tried. A repeat has the Java tokens of an earlier patch of its trial, and counts only there.")
    }

    pub fn fault_table(&self) -> Table {
        let columns = [
            ("arm", "arm"),
            ("fault_in", "in the prompt"),
            ("fault_in_plausible", "of them plausible"),
            ("fault_out", "not in the prompt"),
            ("fault_out_plausible", "of them plausible"),
            ("fault_out_share", "share not in"),
            ("fault_unknown", "unknown"),
        ];
        let mut table = Table::new("fault", "Bugs by whether the fault was in the prompt", &columns);
        for ArmLosses { arm, fault_in, fault_out, fault_unknown, .. } in &self.0 {
            let mut row = vec![Cell::text(arm)];
            row.extend([fault_in.0, fault_in.1, fault_out.0, fault_out.1].map(Cell::Count));
            row.extend([Cell::share(fault_out.0, fault_in.0 + fault_out.0), Cell::Count(*fault_unknown)]);
            table.rows.push(row);
        }
        table.note("In the prompt: it held every existing method that the developer changed.")
    }
}
