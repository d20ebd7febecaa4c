//! The arms, compared on the bugs that all of them finished. It needs no more than a board holds,
//! so that the cockpit can show it live.

use super::counting::{self, Best, Tally};
use crate::board::{Board, TrialState};
use crate::record::BugId;
use crate::stats::{self, ALPHA};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparison {
    /// How many bugs every arm finished.
    pub bugs: usize,
    /// Trials are still to run, or verdicts still to come.
    pub provisional: bool,
    pub arms: Vec<(String, Tally)>,
    /// Each pair of arms, by bugs with a plausible patch.
    pub plausible: Vec<Pair>,
    /// Likewise by bugs with a correct patch; empty while reviews are open.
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
    /// After Holm's correction over all pairs.
    pub p_holm: f64,
    /// Not even a one-sided split of so few discordant bugs would be significant.
    pub too_few: bool,
}

impl Pair {
    pub fn conclusion(&self) -> String {
        match self.p_holm < ALPHA {
            true => format!("{} is ahead", self.arms[usize::from(self.only[1] > self.only[0])]),
            false if self.too_few => "too few bugs".to_owned(),
            false => "no significant difference".to_owned(),
        }
    }
}

impl Comparison {
    pub fn of(board: &Board) -> Self {
        let names = counting::arms(board);
        let shared = counting::shared_bugs(board);
        let tally = |at: usize| shared.iter().map(|(_, results)| results[at]).collect::<Tally>();
        let arms: Vec<_> = names.iter().enumerate().map(|(at, arm)| ((*arm).to_owned(), tally(at))).collect();
        let is_reviewed = arms.iter().all(|(_, tally)| tally.open == 0);
        let is_running = board.bugs.iter().flat_map(|bug| &bug.trials).any(|trial| {
            trial.planned
                && matches!(trial.state, TrialState::Pending | TrialState::Error)
                && !counting::has_ended(board, trial)
        });
        let results: Vec<&[Best]> = shared.iter().map(|(_, results)| results.as_slice()).collect();
        let only_one = shared.iter().filter_map(|(bug, results)| {
            let mut fixers = names.iter().zip(results).filter(|(_, best)| **best != Best::NotPlausible);
            let (arm, _) = fixers.next()?;
            (names.len() > 1 && fixers.next().is_none()).then(|| (bug.id.clone(), (*arm).to_owned()))
        });
        Self {
            bugs: shared.len(),
            provisional: is_running || !is_reviewed || board.unread > 0,
            plausible: pairs(&names, &results, Best::Incorrect),
            correct: if is_reviewed { pairs(&names, &results, Best::Correct) } else { Vec::new() },
            only_one: only_one.collect(),
            arms,
        }
    }

    /// What to say where no pair of arms could have come out as different.
    pub fn warning(&self) -> Option<String> {
        let needed = (1..64).find(|&n| can_decide(n, self.plausible.len()))?;
        let is_hopeless = self.plausible.iter().chain(&self.correct).all(|pair| pair.too_few);
        (!self.plausible.is_empty() && is_hopeless).then(|| {
            format!("Too few bugs for any conclusion: that takes two arms that differ on at least {needed} bugs.")
        })
    }
}

fn can_decide(discordant: usize, pairs: usize) -> bool {
    stats::mcnemar(discordant, 0) * (pairs as f64) < ALPHA
}

/// A bug counts as fixed from `least` up.
fn pairs(names: &[&str], results: &[&[Best]], least: Best) -> Vec<Pair> {
    let only = |a: usize, b: usize| results.iter().filter(|bug| bug[a] >= least && bug[b] < least).count();
    let indices = (0..names.len()).flat_map(|a| (a + 1..names.len()).map(move |b| [a, b]));
    let counts: Vec<_> = indices.map(|[a, b]| ([a, b], [only(a, b), only(b, a)])).collect();
    let p_values: Vec<f64> = counts.iter().map(|(_, [a, b])| stats::mcnemar(*a, *b)).collect();
    let tests = p_values.iter().zip(stats::holm(&p_values));
    let pairs = counts.iter().zip(tests).map(|((arms, only), (&p, p_holm))| Pair {
        arms: arms.map(|at| names[at].to_owned()),
        only: *only,
        p,
        p_holm,
        too_few: p_holm >= ALPHA && !can_decide(only[0] + only[1], counts.len()),
    });
    pairs.collect()
}
