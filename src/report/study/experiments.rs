//! The experiments of a report: reading them, and joining their arms and verdicts.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Result, bail};

use super::arms::Arm;
use super::comparable;
use super::grid::Study;
use crate::board::Board;
use crate::config::{Plan, Settings, UsageError};
use crate::record::BugId;
use crate::review::Reviews;
use crate::store::Folder;

pub struct Experiment {
    /// Its folder's, with a number where an earlier one has that name too.
    pub name: String,
    pub folder: Folder,
    pub board: Board,
    plan: Plan,
}

/// One or more, which can be compared.
pub struct Experiments(Vec<Experiment>);

impl Experiment {
    /// A file that cannot be read is an error, since leaving it out would change the figures.
    fn load(name: String, folder: &Folder) -> Result<Self> {
        let board = Board::load(folder)?;
        if let Some(problem) = board.problems.values().next() {
            bail!("{problem}\n`patchdeck verify` lists all that is damaged");
        }
        let Some(plan) = folder.plan()? else {
            bail!("{name} has nothing to report yet; start it with `patchdeck run`");
        };
        Ok(Self { name, folder: folder.clone(), board, plan })
    }
}

impl Experiments {
    pub fn load(folders: &[Folder]) -> Result<Self> {
        let mut all: Vec<Experiment> = Vec::new();
        for folder in folders {
            if all.iter().any(|earlier| earlier.folder.root() == folder.root()) {
                bail!(UsageError(format!("{} is named twice, and would count twice", folder.name())));
            }
            let is_taken = all.iter().any(|earlier| earlier.name == folder.name());
            let name = if is_taken { format!("{}-{}", folder.name(), all.len() + 1) } else { folder.name() };
            all.push(Experiment::load(name, folder)?);
        }

        if all.len() > 1 {
            check_comparable(&all)?;
            share_reviews(&mut all);
        }
        Ok(Self(all))
    }

    pub(in crate::report) fn all(&self) -> &[Experiment] {
        &self.0
    }

    pub fn bugs(&self) -> Vec<BugId> {
        let bugs = self.0.iter().flat_map(|experiment| experiment.board.bugs.iter());
        bugs.map(|bug| bug.id.clone()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// The first experiment's settings and folder, which tell where its subject is.
    pub fn subject(&self) -> (&Settings, &Folder) {
        (&self.0[0].plan.settings, &self.0[0].folder)
    }

    pub(in crate::report) fn study(&self, is_wanted: impl Fn(&BugId) -> bool) -> Result<Study<'_>> {
        let boards = self.0.iter().map(|experiment| &experiment.board).collect();
        let study = Study::new(boards, self.arms(), is_wanted);

        let has_common_bug = study.bugs.iter().any(|bug| bug.entries.iter().all(Option::is_some));
        if self.0.len() > 1 && !has_common_bug {
            let names: Vec<&str> = study.arms.iter().map(|arm| arm.name.as_str()).collect();
            bail!(UsageError(format!(
                "these experiments cannot be compared: no bug is common to {}. Experiments on different bugs add up \
                 only if they have the same arms, models and tools. Report on each alone",
                names.join(", ")
            )));
        }
        Ok(study)
    }

    /// Model by model, and then the tools.
    fn arms(&self) -> Vec<Arm> {
        let mut arms: Vec<Arm> = Vec::new();
        for (at, experiment) in self.0.iter().enumerate() {
            for arm in Arm::all_of(&experiment.board, at) {
                match arms.iter_mut().find(|earlier| self.continues(earlier, &arm, at)) {
                    Some(earlier) => earlier.experiments.push(at),
                    None => arms.push(arm),
                }
            }
        }
        if self.0.len() == 1 {
            return arms;
        }

        let mut named: Vec<Arm> = arms.iter().map(|arm| self.told_apart(arm, &arms)).collect();
        named.sort_by_key(|arm| (arm.is_imported(), arms.iter().position(|first| first.kind == arm.kind)));
        named
    }

    /// Whether `arm`, of experiment `at`, is an earlier arm at work on other bugs, or an earlier tool.
    fn continues(&self, earlier: &Arm, arm: &Arm, at: usize) -> bool {
        let plan = &self.0[at].plan;
        let adds_up_with = |&other: &usize| {
            let other = &self.0[other].plan;
            let other_bugs: BTreeSet<&BugId> = other.bugs.iter().collect();
            comparable::arm_definition(other, &arm.own_name) == comparable::arm_definition(plan, &arm.own_name)
                && !plan.bugs.iter().any(|bug| other_bugs.contains(bug))
        };
        let is_namesake = earlier.own_name == arm.own_name && earlier.kind == arm.kind;
        is_namesake && (arm.is_imported() || earlier.experiments.iter().all(adds_up_with))
    }

    /// The arm, with its experiment's name added wherever its own is not enough.
    fn told_apart(&self, arm: &Arm, all: &[Arm]) -> Arm {
        let experiment = &self.0[arm.experiments[0]].name;
        let unique = |name: &str, uses: usize| if uses > 1 { format!("{name}@{experiment}") } else { name.to_owned() };
        let namesakes = all.iter().filter(|other| other.name == arm.name).count();
        let on_its_model = all.iter().filter(|other| other.kind == arm.kind && other.short_name == arm.short_name);
        Arm {
            name: unique(&arm.name, namesakes),
            short_name: unique(&arm.short_name, on_its_model.count()),
            ..arm.clone()
        }
    }
}

fn check_comparable(all: &[Experiment]) -> Result<()> {
    let settings: Vec<_> = all.iter().map(|experiment| (experiment.name.as_str(), &experiment.plan.settings)).collect();
    comparable::check_settings(&settings)?;

    let mut records = Vec::new();
    for experiment in all {
        for bug in experiment.board.bugs.iter() {
            records.extend(experiment.folder.bug(&bug.id)?.map(|record| (experiment.name.as_str(), record)));
        }
    }
    comparable::check_bugs(&records.iter().map(|(name, record)| (*name, record)).collect::<Vec<_>>())
}

/// A patch stands the same in all experiments, in whichever of them it was judged.
fn share_reviews(all: &mut [Experiment]) {
    let mut reviews = Reviews::default();
    for Experiment { board, .. } in all.iter() {
        for candidate in board.candidates.iter() {
            for review in board.reviews.standing(&candidate.bug_id, &candidate.tokens_hash) {
                reviews.add(review.clone());
            }
        }
    }
    let reviews = Arc::new(reviews);
    for experiment in all {
        experiment.board.reviews = Arc::clone(&reviews);
    }
}
