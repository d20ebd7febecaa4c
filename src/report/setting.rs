//! What every table must say of how its figures came about: the model, what it was told of the
//! fix, and the version of Defects4J. They are taken from the receipts, and not from the settings.

use std::collections::{BTreeMap, BTreeSet};

use super::study::{BugRow, Study};
use super::tables::{BugReceipts, one_line};
use crate::config::SubjectKind;
use crate::record::{Origin, Receipt};

/// What some receipts say of their setting.
#[derive(Default)]
pub struct Observed {
    /// The arms of each model.
    models: BTreeMap<String, BTreeSet<String>>,
    fault_locations: BTreeSet<String>,
    defects4j: BTreeSet<String>,
    /// How many plausible patches there are, and how many of them by the warm runner's word.
    plausible: usize,
    plausible_on_warm: usize,
    /// The arms whose agent ran without the sandbox.
    unconfined: BTreeSet<String>,
}

impl Observed {
    pub fn of(study: &Study, bug: &BugRow, receipts: &BugReceipts) -> Self {
        let mut observed = Self::default();
        observed.defects4j.extend(receipts.all().filter_map(|(_, receipt)| receipt.versions.defects4j.clone()));
        observed.plausible = receipts.all().filter(|(_, receipt)| receipt.plausible).count();
        observed.plausible_on_warm = receipts.all().filter(|(_, receipt)| receipt.is_plausible_on_warm()).count();
        for (at, arm) in study.model_arms() {
            for receipt in bug.entries[at].iter().flat_map(|entry| receipts.counted_for(entry)) {
                observed.models.entry(model_of(receipt)).or_default().insert(arm.name.clone());
                observed.fault_locations.insert(receipt.fault_location.to_string());
                observed
                    .unconfined
                    .extend(receipt.agent.iter().filter(|run| run.is_unconfined()).map(|_| arm.name.clone()));
            }
        }
        observed
    }

    pub fn merge(&mut self, other: Self) {
        for (model, arms) in other.models {
            self.models.entry(model).or_default().extend(arms);
        }
        self.fault_locations.extend(other.fault_locations);
        self.defects4j.extend(other.defects4j);
        self.unconfined.extend(other.unconfined);
        self.plausible += other.plausible;
        self.plausible_on_warm += other.plausible_on_warm;
    }
}

pub struct Setting {
    model: String,
    fault_location: String,
    defects4j: String,
    /// Only where some full rung was not the project's own suite.
    full_rung: Option<String>,
    /// Only where an agent ran without the sandbox: its arms.
    no_sandbox: Option<String>,
}

impl Setting {
    pub fn new(study: &Study, observed: &Observed) -> Self {
        let with_arms = |(model, arms): (&String, &BTreeSet<String>)| match observed.models.len() {
            1 => model.clone(),
            _ => format!("{model} for {}", Vec::from_iter(arms.iter().cloned()).join(" and ")),
        };
        let mut settings = study.boards.iter().filter_map(|board| board.settings.as_ref());
        let is_local = settings.any(|settings| settings.subject.kind != SubjectKind::Defects4j);
        Self {
            model: listed(&observed.models.iter().map(with_arms).collect(), "none called"),
            fault_location: listed(&observed.fault_locations, "n/a"),
            defects4j: listed(&observed.defects4j, if is_local { "not used (a local project)" } else { "unknown" }),
            no_sandbox: (!observed.unconfined.is_empty()).then(|| listed(&observed.unconfined, "")),
            full_rung: (observed.plausible_on_warm > 0).then(|| {
                let Observed { plausible, plausible_on_warm, .. } = observed;
                format!("warm, on the affected test classes, for {plausible_on_warm} of {plausible} plausible patches")
            }),
        }
    }

    /// As JSON and CSV name them.
    pub fn fields(&self) -> Vec<(&'static str, &str)> {
        let always = [("model", &self.model), ("fault_location", &self.fault_location), ("defects4j", &self.defects4j)];
        let full_rung = self.full_rung.as_ref().map(|how| ("full_rung", how));
        let no_sandbox = self.no_sandbox.as_ref().map(|arms| ("no_sandbox", arms));
        always.into_iter().chain(full_rung).chain(no_sandbox).map(|(name, value)| (name, value.as_str())).collect()
    }

    pub fn sentence(&self) -> String {
        let Self { model, fault_location, defects4j, full_rung, no_sandbox } = self;
        let no_sandbox = no_sandbox.as_ref().map(|arms| format!("; no sandbox, so the fix was within reach: {arms}"));
        let no_sandbox = no_sandbox.unwrap_or_default();
        let full_rung = full_rung.as_ref().map(|how| format!("; full rung: {how}")).unwrap_or_default();
        one_line(&format!(
            "Model: {model}; fault_location: {fault_location}; Defects4J: {defects4j}{full_rung}{no_sandbox}."
        ))
    }
}

fn model_of(receipt: &Receipt) -> String {
    let provider = receipt.call.as_ref().map(|call| call.provider.as_str());
    let name = receipt.model.as_deref().or(provider).unwrap_or("unnamed");
    match receipt.origin {
        Origin::Scripted => "none (scripted replies)".to_owned(),
        Origin::Replay => format!("{name} (replayed)"),
        _ => name.to_owned(),
    }
}

fn listed(items: &BTreeSet<String>, if_none: &str) -> String {
    if items.is_empty() { if_none.to_owned() } else { Vec::from_iter(items.iter().cloned()).join(", ") }
}
