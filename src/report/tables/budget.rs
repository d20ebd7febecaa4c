//! Bugs fixed against what each was allowed to cost, so that arms compare at an equal budget.

use super::table::{Cell, Table};
use crate::board::Round;
use crate::report::study::counting::Best;
use crate::report::study::{BugRow, Entry, Study};
use crate::text::count;

/// A table has at most this many budgets.
const MAX_STEPS: f64 = 10.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Rounds,
    Tokens,
    Dollars,
    TestRuns,
}

impl Unit {
    /// Of its table and its column.
    pub fn key(self) -> &'static str {
        if self == Self::TestRuns { "test_runs" } else { self.name() }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::TestRuns => "test runs",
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
            Self::TestRuns => Some(f64::from(round.test_runs)),
        }
    }

    pub fn cell(self, amount: f64) -> Cell {
        if self == Self::Dollars { Cell::Dollars(amount) } else { Cell::Count(amount as usize) }
    }
}

/// What an arm had spent on a bug when it first had a patch of each kind.
#[derive(Clone, Copy)]
pub struct Spent {
    pub plausible: Option<f64>,
    not_ruled_out: Option<f64>,
    correct: Option<f64>,
    in_all: f64,
}

impl Spent {
    /// `None` where the cost of a round is unknown.
    fn of(entry: &Entry, unit: Unit) -> Option<Self> {
        let mut in_all = 0.0;
        let mut steps = Vec::new();
        for round in entry.counted_rounds() {
            in_all += unit.cost(round)?;
            steps.push((entry.best_of([round]), in_all));
        }

        let until = |is_fixed: fn(Best) -> bool| steps.iter().find(|(best, _)| is_fixed(*best)).map(|(_, cost)| *cost);
        Some(Self {
            plausible: until(Best::is_plausible),
            not_ruled_out: until(Best::may_be_correct),
            correct: until(Best::is_correct),
            in_all,
        })
    }
}

pub struct Curves {
    pub unit: Unit,
    /// The spending of each arm that calls a model, on each bug whose every cost is known.
    pub arms: Vec<(String, Vec<Spent>)>,
    bugs: usize,
    left_out: usize,
}

impl Curves {
    /// Without agents, a round is one test run at most, so that those say nothing new.
    pub fn all(study: &Study, has_agents: bool) -> Vec<Self> {
        let has_models = study.model_arms().next().is_some();
        let shared: Vec<&BugRow> = study.shared_bugs().into_iter().map(|(bug, _)| bug).filter(|_| has_models).collect();
        let units = [Unit::Rounds, Unit::Tokens, Unit::Dollars].into_iter().chain(has_agents.then_some(Unit::TestRuns));
        units.map(|unit| Self::of(study, &shared, unit)).collect()
    }

    fn of(study: &Study, shared: &[&BugRow], unit: Unit) -> Self {
        let by_arm = |bug: &&BugRow| -> Option<Vec<Spent>> {
            study.model_arms().map(|(at, _)| Spent::of(bug.entries[at].as_ref()?, unit)).collect()
        };
        let known: Vec<Vec<Spent>> = shared.iter().filter_map(by_arm).collect();
        let names = study.model_arms().map(|(_, arm)| arm.name.clone());
        let arms = names.enumerate().map(|(at, name)| (name, known.iter().map(|bug| bug[at]).collect())).collect();
        Self { unit, arms, bugs: known.len(), left_out: shared.len() - known.len() }
    }

    /// Round amounts at even steps, of which the last covers all that any bug cost.
    pub fn budgets(&self) -> Vec<f64> {
        if self.bugs == 0 {
            return Vec::new();
        }
        let most = self.arms.iter().flat_map(|(_, bugs)| bugs).map(|spent| spent.in_all).fold(0.0, f64::max);
        let least_step = if self.unit == Unit::Dollars { 1e-6 } else { 1.0 };
        let step = round_step((most / MAX_STEPS).max(least_step));
        let steps = without_noise(most / step).ceil().clamp(1.0, MAX_STEPS);
        (1..=steps as u32).map(|n| without_noise(f64::from(n) * step)).collect()
    }

    pub fn table(&self, study: &Study) -> Table {
        let mut rows = Vec::new();
        for budget in self.budgets() {
            for (arm, bugs) in &self.arms {
                let within = |cost: fn(&Spent) -> Option<f64>| {
                    bugs.iter().filter_map(cost).filter(|cost| without_noise(*cost) <= budget).count()
                };
                let plausible = Cell::Count(within(|spent| spent.plausible));
                let correct = Cell::Range(within(|spent| spent.correct), within(|spent| spent.not_ruled_out));
                rows.push(vec![self.unit.cell(budget), study.arm_cell_named(arm), plausible, correct]);
            }
        }

        let unit = self.unit.name();
        let per_bug = format!("{unit} per bug");
        let columns =
            [(self.unit.key(), per_bug.as_str()), ("arm", "arm"), ("plausible", "plausible"), ("correct", "correct")];
        let left_out =
            format!("Left out of every arm: {} with a round of unknown {unit}.", count(self.left_out, "bug"));
        Table::new(self.unit.key(), format!("At equal {unit}, on {}", count(self.bugs, "bug")), &columns, rows)
            .note_if_any((self.bugs > 0).then_some("A bug's samples draw on its budget one after another."))
            .note_if_any((self.left_out > 0).then_some(left_out))
    }
}

/// The least of 1, 2, 5, 10, 20 and so on, or of their tenths, that is no less than `rough`.
pub fn round_step(rough: f64) -> f64 {
    let power = 10f64.powf(rough.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|n| n * power).find(|step| *step >= rough).unwrap_or(10.0 * power)
}

/// Makes 0.1 + 0.2 equal 0.3.
fn without_noise(amount: f64) -> f64 {
    (amount * 1e9).round() / 1e9
}
