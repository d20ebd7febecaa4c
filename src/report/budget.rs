//! Bugs fixed against what each was allowed to cost, so that arms compare at an equal budget.

use super::counting::{self, Best};
use super::table::{Cell, Table};
use crate::board::{Board, Bug, Round};
use crate::text::count;

/// A table has at most this many budgets.
const STEPS: f64 = 10.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Rounds,
    Tokens,
    Dollars,
}

impl Unit {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rounds => "rounds",
            Self::Tokens => "tokens",
            Self::Dollars => "dollars",
        }
    }

    fn cost(self, round: &Round) -> Option<f64> {
        match self {
            Self::Rounds => Some(1.0),
            Self::Tokens => round.tokens.map(|tokens| tokens as f64),
            Self::Dollars => round.dollars,
        }
    }

    pub fn cell(self, amount: f64) -> Cell {
        if self == Self::Dollars { Cell::Dollars(amount) } else { Cell::Count(amount as usize) }
    }
}

/// What an arm had spent on a bug when it first had a patch of each kind.
#[derive(Clone, Copy, Default)]
pub(super) struct Spent {
    pub plausible: Option<f64>,
    not_ruled_out: Option<f64>,
    correct: Option<f64>,
    in_all: f64,
}

pub(super) struct Curves {
    pub unit: Unit,
    /// Each arm's spending on each bug, of those whose every cost is known.
    pub arms: Vec<(String, Vec<Spent>)>,
    pub bugs: usize,
    left_out: usize,
}

impl Curves {
    pub fn all(board: &Board) -> Vec<Self> {
        let (names, shared) = (counting::arms(board), counting::shared_bugs(board));
        let curves = |unit| {
            let of_bug = |bug| names.iter().map(|arm| spent(board, bug, arm, unit)).collect::<Option<Vec<_>>>();
            let known: Vec<Vec<Spent>> = shared.iter().filter_map(|(bug, _)| of_bug(bug)).collect();
            let of_arm = |(at, arm): (usize, &&str)| ((*arm).to_owned(), known.iter().map(|bug| bug[at]).collect());
            let arms = names.iter().enumerate().map(of_arm).collect();
            Self { unit, arms, bugs: known.len(), left_out: shared.len() - known.len() }
        };
        [Unit::Rounds, Unit::Tokens, Unit::Dollars].map(curves).into()
    }

    /// Round amounts at even steps, of which the last covers all that any bug cost.
    pub fn budgets(&self) -> Vec<f64> {
        let most = self.arms.iter().flat_map(|(_, bugs)| bugs).map(|spent| spent.in_all).fold(0.0, f64::max);
        let least_step = if self.unit == Unit::Dollars { 1e-6 } else { 1.0 };
        let step = round_step((most / STEPS).max(least_step));
        let steps = if self.bugs == 0 { 0.0 } else { (without_noise(most / step).ceil()).clamp(1.0, STEPS) };
        (1..=steps as u32).map(|n| without_noise(f64::from(n) * step)).collect()
    }

    pub fn table(&self) -> Table {
        let unit = self.unit.name();
        let per_bug = format!("{unit} per bug");
        let columns = [(unit, per_bug.as_str()), ("arm", "arm"), ("plausible", "plausible"), ("correct", "correct")];
        let mut table = Table::new(unit, format!("At equal {unit}, on {}", count(self.bugs, "bug")), &columns);
        for budget in self.budgets() {
            for (arm, bugs) in &self.arms {
                let within = |cost: fn(&Spent) -> Option<f64>| {
                    bugs.iter().filter_map(cost).filter(|cost| without_noise(*cost) <= budget).count()
                };
                let correct = Cell::Range(within(|spent| spent.correct), within(|spent| spent.not_ruled_out));
                let plausible = Cell::Count(within(|spent| spent.plausible));
                table.rows.push(vec![self.unit.cell(budget), Cell::text(arm), plausible, correct]);
            }
        }
        if self.bugs > 0 {
            table = table.note("A bug's samples draw on its budget one after another.");
        }
        match self.left_out {
            0 => table,
            n => table.note(format!("Left out of every arm: {} with a round of unknown {unit}.", count(n, "bug"))),
        }
    }
}

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no less than `rough`.
pub(super) fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|n| n * power).find(|step| *step >= rough).unwrap_or(10.0 * power)
}

/// Makes 0.1 + 0.2 equal 0.3.
fn without_noise(amount: f64) -> f64 {
    (amount * 1e9).round() / 1e9
}

/// `None` where the cost of a round is unknown.
fn spent(board: &Board, bug: &Bug, arm: &str, unit: Unit) -> Option<Spent> {
    let mut spent = Spent::default();
    for round in counting::samples(bug, arm).flat_map(counting::counted) {
        spent.in_all += unit.cost(round)?;
        let best = counting::best_of(board, bug, [round]);
        let first = |so_far: Option<f64>, least| so_far.or((best >= least).then_some(spent.in_all));
        spent = Spent {
            plausible: first(spent.plausible, Best::Incorrect),
            not_ruled_out: first(spent.not_ruled_out, Best::Unsure),
            correct: first(spent.correct, Best::Correct),
            in_all: spent.in_all,
        };
    }
    Some(spent)
}
