//! What every table must say of how its figures came about: the model, what it was told of the
//! fix, and the version of Defects4J. They are taken from the receipts, and not from the settings.

use std::collections::{BTreeMap, BTreeSet};

use super::counting;
use super::table::one_line;
use crate::board::{Board, Bug};
use crate::config::SubjectKind;
use crate::record::{Origin, Receipt};

#[derive(Default)]
pub(super) struct Setting {
    /// The arms of each model.
    models: BTreeMap<String, BTreeSet<String>>,
    fault_locations: BTreeSet<String>,
    defects4j: BTreeSet<String>,
    is_local: bool,
}

impl Setting {
    pub fn new(board: &Board) -> Self {
        let is_local = board.settings.as_ref().is_some_and(|settings| settings.subject.kind == SubjectKind::Local);
        Self { is_local, ..Self::default() }
    }

    pub fn add(&mut self, bug: &Bug, receipts: &[Receipt]) {
        for receipt in receipts {
            self.defects4j.extend(receipt.versions.defects4j.clone());
            if counting::counts(bug, receipt) {
                let provider = receipt.call.as_ref().map(|call| call.provider.as_str());
                let name = receipt.model.as_deref().or(provider).unwrap_or("unnamed");
                let model = match receipt.origin {
                    Origin::Scripted => "none (scripted replies)".to_owned(),
                    Origin::Replay => format!("{name} (replayed)"),
                    _ => name.to_owned(),
                };
                self.models.entry(model).or_default().insert(receipt.arm.clone());
                self.fault_locations.insert(receipt.fault_location.to_string());
            }
        }
    }

    pub fn fields(&self) -> [(&'static str, String); 3] {
        let list = |items: &BTreeSet<String>, none: &str| match items.is_empty() {
            true => none.to_owned(),
            false => items.iter().map(String::as_str).collect::<Vec<_>>().join(", "),
        };
        let models = self.models.iter().map(|(model, arms)| match self.models.len() {
            1 => model.clone(),
            _ => format!("{model} for {}", list(arms, "").replace(", ", " and ")),
        });
        [
            ("model", list(&models.collect(), "none called")),
            ("fault_location", list(&self.fault_locations, "n/a")),
            ("defects4j", list(&self.defects4j, if self.is_local { "not used (a local project)" } else { "unknown" })),
        ]
    }

    pub fn sentence(&self) -> String {
        let [model, fault_location, defects4j] = self.fields().map(|(_, value)| one_line(&value));
        format!("Model: {model}; fault_location: {fault_location}; Defects4J: {defects4j}.")
    }
}
