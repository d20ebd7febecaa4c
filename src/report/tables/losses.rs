//! Where each arm's rounds were lost, and how often its prompt did not hold the fault.

use std::collections::HashSet;

use super::doubts::is_lost_to_flakiness;
use super::receipts::BugReceipts;
use super::table::{Cell, Table};
use crate::record::{ApplyStatus, Receipt, Rung, Status, words};
use crate::report::study::{BugRow, Entry, Study};

words! {
    /// What became of a round.
    Fate {
        NoPatch = "no_patch",
        NotApplied = "not_applied",
        Compile = "compile",
        Trigger = "trigger",
        Regression = "regression",
        Timeout = "timeout",
        Repeat = "repeat",
        Flaky = "flaky",
        Plausible = "plausible",
    }
}

impl Fate {
    const ALL: [Self; 9] = [
        Self::NoPatch,
        Self::NotApplied,
        Self::Compile,
        Self::Trigger,
        Self::Regression,
        Self::Timeout,
        Self::Repeat,
        Self::Flaky,
        Self::Plausible,
    ];

    fn of(receipt: &Receipt, is_repeat: bool) -> Self {
        match (receipt.apply_status, receipt.stopped_at()) {
            _ if receipt.plausible => Self::Plausible,
            _ if is_lost_to_flakiness(receipt) => Self::Flaky,
            (ApplyStatus::NoPatch | ApplyStatus::Truncated, _) => Self::NoPatch,
            (ApplyStatus::Rejected | ApplyStatus::Forbidden | ApplyStatus::Empty, _) | (_, None) => Self::NotApplied,
            _ if is_repeat => Self::Repeat,
            (_, Some((_, Status::Timeout))) => Self::Timeout,
            (_, Some((Rung::Compile, _))) => Self::Compile,
            (_, Some((Rung::Trigger, _))) => Self::Trigger,
            (_, Some((Rung::Relevant | Rung::Full, _))) => Self::Regression,
        }
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::NoPatch => "no patch",
            Self::NotApplied => "not applied",
            other => other.as_str(),
        }
    }
}

/// One arm's rounds on one bug that it finished.
pub struct BugLosses {
    fates: Vec<Fate>,
    fix_in_prompt: Option<bool>,
    is_plausible: bool,
}

impl BugLosses {
    pub fn by_arm(bug: &BugRow, receipts: &BugReceipts) -> Vec<Option<Self>> {
        bug.entries.iter().map(|entry| Self::of(entry.as_ref()?, receipts)).collect()
    }

    fn of(entry: &Entry, receipts: &BugReceipts) -> Option<Self> {
        let is_plausible = entry.result?.is_plausible();
        let mut seen = HashSet::new();
        let mut fates = Vec::new();
        for receipt in receipts.counted_for(entry) {
            let is_repeat = receipt.tokens_hash.as_ref().is_some_and(|hash| !seen.insert((receipt.sample, hash)));
            fates.push(Fate::of(receipt, is_repeat));
        }
        let fix_in_prompt = receipts.counted_for(entry).find_map(|receipt| receipt.fix_in_prompt);
        Some(Self { fates, fix_in_prompt, is_plausible })
    }
}

/// Some bugs, and how many of them have a plausible patch.
#[derive(Clone, Copy)]
struct Bugs {
    all: usize,
    plausible: usize,
}

pub struct ArmLosses {
    /// How many rounds had each of [`Losses::fates`].
    pub rounds: Vec<usize>,
    fault_in: Bugs,
    fault_out: Bugs,
    fault_unknown: Bugs,
}

pub struct Losses {
    /// All of them, but for `Flaky` where no round was.
    pub fates: Vec<Fate>,
    pub arms: Vec<ArmLosses>,
}

impl Losses {
    /// `bugs` has, for each bug, what [`BugLosses::by_arm`] gave.
    pub fn of(study: &Study, bugs: &[Vec<Option<BugLosses>>]) -> Self {
        let has_flaky = bugs.iter().flatten().flatten().any(|losses| losses.fates.contains(&Fate::Flaky));
        let fates: Vec<Fate> = Fate::ALL.into_iter().filter(|fate| *fate != Fate::Flaky || has_flaky).collect();

        let of_arm = |arm: usize| {
            let finished = || bugs.iter().filter_map(|by_arm| by_arm[arm].as_ref());
            let rounds = |fate: &Fate| finished().flat_map(|bug| &bug.fates).filter(|own| *own == fate).count();
            let bugs_with = |fix_in_prompt: Option<bool>| {
                let these = || finished().filter(|bug| bug.fix_in_prompt == fix_in_prompt);
                Bugs { all: these().count(), plausible: these().filter(|bug| bug.is_plausible).count() }
            };
            ArmLosses {
                rounds: fates.iter().map(rounds).collect(),
                fault_in: bugs_with(Some(true)),
                fault_out: bugs_with(Some(false)),
                fault_unknown: bugs_with(None),
            }
        };
        let arms = (0..study.arms.len()).map(of_arm).collect();
        Self { fates, arms }
    }

    pub fn table(&self, study: &Study) -> Table {
        let mut columns = vec![("rounds", "rounds")];
        columns.extend(self.fates.iter().map(|fate| (fate.as_str(), fate.heading())));
        let cells = |losses: &ArmLosses| {
            let in_all = losses.rounds.iter().sum();
            [in_all].iter().chain(&losses.rounds).copied().map(Cell::Count).collect()
        };

        let flaky = "A flaky round failed tests that it passed in another run, which may be no fault of the model.";
        study
            .arm_table("losses", "Where rounds were lost", &columns, study.arms.iter().zip(self.arms.iter().map(cells)))
            .note(
                "Rounds of the bugs tried. A repeat has the Java tokens of an earlier patch of its trial, and counts \
                 only there.",
            )
            .note_if_any(self.fates.contains(&Fate::Flaky).then_some(flaky))
    }

    pub fn fault_table(&self, study: &Study) -> Table {
        let columns = [
            ("fault_in", "in the prompt"),
            ("fault_in_plausible", "of them plausible"),
            ("fault_out", "not in the prompt"),
            ("fault_out_plausible", "of them plausible"),
            ("fault_out_share", "share not in"),
            ("fault_unknown", "unknown"),
        ];
        let cells = |&ArmLosses { fault_in, fault_out, fault_unknown, .. }: &ArmLosses| {
            vec![
                Cell::Count(fault_in.all),
                Cell::Count(fault_in.plausible),
                Cell::Count(fault_out.all),
                Cell::Count(fault_out.plausible),
                Cell::share(fault_out.all, fault_in.all + fault_out.all),
                Cell::Count(fault_unknown.all),
            ]
        };
        let rows = study.model_arms().map(|(at, arm)| (arm, cells(&self.arms[at])));
        study
            .arm_table("fault", "Bugs by whether the fault was in the prompt", &columns, rows)
            .note("In the prompt: it held every existing method that the developer changed.")
    }
}
