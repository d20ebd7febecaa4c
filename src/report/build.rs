//! Gathers all that a report says, before it takes a format.

use std::collections::HashSet;

use anyhow::{Result, bail};

use super::setting::{Observed, Setting};
use super::study::{BugRow, Comparison, Experiments, Study};
use super::tables::agents::{self, AgentRound};
use super::tables::budget::Curves;
use super::tables::doubts::{self, Excused, FlakyRound};
use super::tables::losses::{BugLosses, Losses};
use super::tables::memory::{self, BugMemory};
use super::tables::overlap::Overlap;
use super::tables::refuted::{self, Suspect};
use super::tables::{BugReceipts, Table, answer, apart, pairs, samples, scores};
use crate::config::UsageError;
use crate::record::BugId;
use crate::store::{Folder, map_in_parallel};
use crate::text;

/// What the user narrowed a report to.
#[derive(Default)]
pub struct Scope {
    /// The words that chose some of the bugs, and those bugs.
    pub bugs: Option<(String, HashSet<BugId>)>,
    /// The pairs of arms to test. If there is none, all are.
    pub pairs: Vec<[String; 2]>,
}

/// The same folders always give the same report: it holds no date and no path.
pub struct Report {
    pub(super) experiments: Experiments,
    pub(super) bugs: Vec<BugId>,
    /// The words that chose the bugs, where these are not all.
    pub(super) bug_set: Option<String>,
    pub(super) setting: Setting,
    pub(super) comparison: Comparison,
    /// The result, in one sentence.
    pub(super) answer: String,
    /// What a reader must know before trusting the figures.
    pub(super) warnings: Vec<String>,
    pub(super) curves: Vec<Curves>,
    pub(super) losses: Losses,
    pub(super) overlap: Overlap,
    /// In the order in which people read them.
    pub(super) tables: Vec<Table>,
}

/// What only whole receipts can tell.
#[derive(Default)]
struct Details {
    observed: Observed,
    /// For each bug, for each arm that finished it.
    losses: Vec<Vec<Option<BugLosses>>>,
    excused: Vec<Excused>,
    flaky: Vec<FlakyRound>,
    agents: Vec<AgentRound>,
    memory: Vec<BugMemory>,
    suspects: Vec<Suspect>,
}

impl Report {
    /// Of all that one folder holds.
    pub fn of(folder: &Folder) -> Result<Self> {
        Self::build(Experiments::load(std::slice::from_ref(folder))?, Scope::default())
    }

    pub fn build(experiments: Experiments, scope: Scope) -> Result<Self> {
        let (bug_set, chosen) = scope.bugs.unzip();
        let study = experiments.study(|bug| chosen.as_ref().is_none_or(|chosen| chosen.contains(bug)))?;
        let named_pairs = find_pairs(&study, &scope.pairs)?;
        let details = Details::read(&experiments, &study)?;

        let comparison = Comparison::testing(&study, &named_pairs);
        let overlap = Overlap::of(&study);
        let curves = Curves::all(&study, !details.agents.is_empty());
        let losses = Losses::of(&study, &details.losses);

        let mut tables = vec![
            answer::summary(&study, &comparison),
            scores::by_arm(&study),
            scores::by_project(&study),
            scores::shares(&study, &comparison),
            pairs::table(&study, &comparison, named_pairs.len()),
            overlap.table(&study),
            pairs::only_one(&study, &comparison),
        ];
        tables.extend(curves.iter().map(|curves| curves.table(&study)));
        tables.extend((!details.agents.is_empty()).then(|| agents::table(&study, &details.agents)));
        tables.extend(Some(refuted::table(&study, &details.suspects)).filter(|table| !table.is_empty()));
        tables.extend(memory::tables(&study, &details.memory));
        tables.extend([
            samples::pass_at_k(&study),
            losses.table(&study),
            losses.fault_table(&study),
            doubts::flaky_table(&details.flaky),
            doubts::excused_table(&details.excused),
            apart::agreement(&study),
            apart::other_rounds(&study),
            apart::halts(&study),
            samples::by_bug(&study),
        ]);

        Ok(Self {
            bugs: study.bugs.iter().map(|bug| bug.id.clone()).collect(),
            bug_set,
            setting: Setting::new(&study, &details.observed),
            answer: answer::sentence(&comparison),
            warnings: doubts::warnings(&details.excused, &details.flaky),
            comparison,
            curves,
            losses,
            overlap,
            tables,
            experiments,
        })
    }

    /// How the figures came about.
    pub(super) fn conditions(&self) -> String {
        let bugs = self.bug_set.as_ref().map(|words| format!(" Bugs: {words}.")).unwrap_or_default();
        format!("{}{bugs}", self.setting.sentence())
    }

    pub(super) fn provisional_note(&self) -> Option<&'static str> {
        self.comparison.provisional.then_some("Provisional: trials or reviews are still open.")
    }

    /// The line that goes with a table that may be read alone.
    pub(super) fn caption(&self) -> String {
        let provisional = self.provisional_note().map(|note| format!(" {note}")).unwrap_or_default();
        format!("{}{provisional}", self.conditions())
    }
}

impl Details {
    fn read(experiments: &Experiments, study: &Study) -> Result<Self> {
        let of_bug = |bug: &BugRow| -> Result<Self> {
            let receipts = BugReceipts::read(experiments.all(), bug)?;
            Ok(Self {
                observed: Observed::of(study, bug, &receipts),
                losses: vec![BugLosses::by_arm(bug, &receipts)],
                excused: Excused::of(bug, &receipts).into_iter().collect(),
                flaky: FlakyRound::all_of(study, &receipts),
                agents: agents::rounds_of(study, bug, &receipts),
                memory: vec![BugMemory::of(study, bug, &receipts)],
                suspects: Suspect::all_of(study, bug, &receipts),
            })
        };

        let mut all = Self::default();
        for details in map_in_parallel(&study.bugs, of_bug) {
            let details = details?;
            all.observed.merge(details.observed);
            all.losses.extend(details.losses);
            all.excused.extend(details.excused);
            all.flaky.extend(details.flaky);
            all.agents.extend(details.agents);
            all.suspects.extend(details.suspects);
            all.memory.extend(details.memory);
        }
        Ok(all)
    }
}

/// The places of the named arms. A pair counts once, however often and in whichever order it is named.
fn find_pairs(study: &Study, pairs: &[[String; 2]]) -> Result<Vec<[usize; 2]>> {
    let mut found = Vec::new();
    for [first, second] in pairs {
        let a = find_arm(study, first)?;
        let b = find_arm(study, second)?;
        if a == b {
            bail!(UsageError(format!("{first}:{second} pairs an arm with itself; name two different ones")));
        }
        if !found.contains(&[a, b]) && !found.contains(&[b, a]) {
            found.push([a, b]);
        }
    }
    Ok(found)
}

fn find_arm(study: &Study, name: &str) -> Result<usize> {
    let names: Vec<&str> = study.arms.iter().map(|arm| arm.name.as_str()).collect();
    let exact = names.iter().position(|known| *known == name);
    exact.or_else(|| names.iter().position(|known| known.eq_ignore_ascii_case(name))).ok_or_else(|| {
        let known = text::clip(&names.join(", "), 400).into_owned();
        UsageError(format!("there is no arm or tool `{name}` to pair; the report has {known}")).into()
    })
}
