//! One bug's whole receipts, for the tables that need more than a board holds.

use anyhow::Result;

use crate::record::{BugRecord, Receipt};
use crate::report::study::{BugRow, Entry, Experiment};

pub struct BugReceipts {
    /// In order, each with the place of its experiment.
    receipts: Vec<(usize, Receipt)>,
    /// From each experiment in which the controls have run.
    pub records: Vec<BugRecord>,
}

impl BugReceipts {
    pub fn read(experiments: &[Experiment], bug: &BugRow) -> Result<Self> {
        let mut receipts = Vec::new();
        let mut records = Vec::new();
        for &(at, _) in &bug.places {
            let folder = &experiments[at].folder;
            receipts.extend(folder.receipts(bug.id)?.into_iter().map(|receipt| (at, receipt)));
            records.extend(folder.bug(bug.id)?);
        }
        Ok(Self { receipts, records })
    }

    pub fn all(&self) -> impl Iterator<Item = (usize, &Receipt)> {
        self.receipts.iter().map(|(experiment, receipt)| (*experiment, receipt))
    }

    pub fn counted_for(&self, entry: &Entry) -> impl Iterator<Item = &Receipt> {
        let own = self.all().filter(|(experiment, receipt)| *experiment == entry.experiment && entry.counts(receipt));
        own.map(|(_, receipt)| receipt)
    }
}
