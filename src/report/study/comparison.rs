//! The arms, compared on the bugs that all of them finished. It needs no more than a board holds,
//! so that the cockpit can show it live.

use super::arms::Arm;
use super::counting::{Best, Tally};
use super::grid::{BugRow, Study};
use crate::board::Board;
use crate::record::BugId;
use crate::stats::{self, ALPHA};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// How many bugs every arm finished.
    pub bugs: usize,
    /// Trials are still to run, or verdicts still to come.
    pub provisional: bool,
    /// The arms that call a model, then the imported tools.
    pub arms: Vec<(String, Tally)>,
    /// Which of `arms` are imported tools.
    pub imported: Vec<String>,
    /// Each pair that is tested, by bugs with a plausible patch.
    pub plausible: Vec<Pair>,
    /// Likewise by bugs with a correct patch; empty while reviews of those arms are open.
    pub correct: Vec<Pair>,
    /// The bugs for which just one arm has a plausible patch, with that arm.
    pub only_one: Vec<(BugId, String)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub arms: [String; 2],
    /// The bugs that each arm fixed and the other did not.
    pub only: [usize; 2],
    /// Of the exact McNemar test.
    pub p: f64,
    /// After Holm's correction over the pairs that are tested.
    pub p_holm: f64,
    /// Not even a one-sided split of so few discordant bugs would be significant.
    pub too_few: bool,
}

impl Pair {
    /// The arm that is ahead and the one behind, where the difference is significant.
    pub fn ranking(&self) -> Option<[&str; 2]> {
        let [a, b] = self.arms.each_ref().map(String::as_str);
        (self.p_holm < ALPHA).then_some(if self.only[0] > self.only[1] { [a, b] } else { [b, a] })
    }

    pub fn conclusion(&self) -> String {
        match self.ranking() {
            Some([ahead, _]) => format!("{ahead} is ahead"),
            None if self.too_few => "too few bugs".to_owned(),
            None => "no significant difference".to_owned(),
        }
    }
}

impl Comparison {
    /// Tests every pair.
    pub fn of(board: &Board) -> Self {
        Self::testing(&Study::new(vec![board], Arm::all_of(board, 0), |_| true), &[])
    }

    /// Tests the pairs of arms at these places, or every pair if none is given.
    pub(in crate::report) fn testing(study: &Study, named_pairs: &[[usize; 2]]) -> Self {
        let shared = study.shared_bugs();
        let tally = |at: usize| shared.iter().map(|(_, results)| results[at]).collect::<Tally>();
        let arms: Vec<_> = study.arms.iter().enumerate().map(|(at, arm)| (arm.name.clone(), tally(at))).collect();

        let pairs = if named_pairs.is_empty() { all_pairs(arms.len()) } else { named_pairs.to_vec() };
        let test = |is_fixed| test_pairs(&study.arms, &pairs, &shared, is_fixed);
        let are_pairs_reviewed = pairs.iter().flatten().all(|&at| arms[at].1.open == 0);

        Self {
            bugs: shared.len(),
            provisional: study.is_running() || arms.iter().any(|(_, tally)| tally.open > 0),
            imported: study.arms.iter().filter(|arm| arm.is_imported()).map(|arm| arm.name.clone()).collect(),
            plausible: test(Best::is_plausible),
            correct: if are_pairs_reviewed { test(Best::is_correct) } else { Vec::new() },
            only_one: only_one(&study.arms, &shared),
            arms,
        }
    }

    /// An arm's name, which for a tool says that it is imported.
    pub fn label(&self, arm: &str) -> String {
        if self.imported.iter().any(|tool| tool == arm) { format!("{arm} (imported)") } else { arm.to_owned() }
    }

    /// What to say where no pair of arms could have come out as different.
    pub fn warning(&self) -> Option<String> {
        let needed = (1..64).find(|&discordant| can_decide(discordant, self.plausible.len()))?;
        let is_hopeless = self.plausible.iter().chain(&self.correct).all(|pair| pair.too_few);
        (!self.plausible.is_empty() && is_hopeless).then(|| {
            format!("Too few bugs for any conclusion: that takes two arms that differ on at least {needed} bugs.")
        })
    }
}

fn all_pairs(arms: usize) -> Vec<[usize; 2]> {
    (0..arms).flat_map(|a| (a + 1..arms).map(move |b| [a, b])).collect()
}

fn can_decide(discordant: usize, pairs: usize) -> bool {
    stats::mcnemar(discordant, 0) * (pairs as f64) < ALPHA
}

fn test_pairs(
    arms: &[Arm],
    pairs: &[[usize; 2]],
    shared: &[(&BugRow, Vec<Best>)],
    is_fixed: fn(Best) -> bool,
) -> Vec<Pair> {
    let only = |a: usize, b: usize| shared.iter().filter(|(_, best)| is_fixed(best[a]) && !is_fixed(best[b])).count();
    let discordant: Vec<[usize; 2]> = pairs.iter().map(|&[a, b]| [only(a, b), only(b, a)]).collect();
    let p_values: Vec<f64> = discordant.iter().map(|&[a, b]| stats::mcnemar(a, b)).collect();
    let adjusted = stats::holm(&p_values);

    let pair = |at: usize| Pair {
        arms: pairs[at].map(|arm| arms[arm].name.clone()),
        only: discordant[at],
        p: p_values[at],
        p_holm: adjusted[at],
        too_few: adjusted[at] >= ALPHA && !can_decide(discordant[at].iter().sum(), pairs.len()),
    };
    (0..pairs.len()).map(pair).collect()
}

fn only_one(arms: &[Arm], shared: &[(&BugRow, Vec<Best>)]) -> Vec<(BugId, String)> {
    let sole_fixer = |(bug, results): &(&BugRow, Vec<Best>)| {
        let mut fixers = arms.iter().zip(results).filter(|(_, best)| best.is_plausible());
        let (arm, _) = fixers.next()?;
        (arms.len() > 1 && fixers.next().is_none()).then(|| (bug.id.clone(), arm.name.clone()))
    };
    shared.iter().filter_map(sole_fixer).collect()
}
