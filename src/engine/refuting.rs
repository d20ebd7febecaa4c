//! Looking for a counterexample to a plausible round's patch, and putting what came of it into the folder.

use std::collections::HashSet;

use anyhow::{Context, Result};
use jiff::Timestamp;

use super::context::EngineContext;
use super::prepare::PreparedBug;
use crate::ladder::Freshness;
use crate::process::{self, Stopped};
use crate::record::{Counterexample, FORMAT, Finding, Receipt, Refutation, RoundKey, Stage, Tried};
use crate::refute::{self, Found, Order, Source, Versions};
use crate::store::{Folder, paths};
use crate::text;

/// Of the plausible ones among `receipts`, one for each patch that is still to be searched.
pub fn due(folder: &Folder, receipts: &[Receipt], searches: Freshness) -> Vec<RoundKey> {
    let mut seen = HashSet::new();
    let distinct = receipts.iter().filter(|receipt| receipt.plausible && seen.insert(&receipt.tokens_hash));
    distinct.filter(|receipt| standing(folder, receipt, searches).is_none()).map(Receipt::key).collect()
}

/// An earlier search that need not be made again. A counterexample stays for good, since a verdict may cite it. A
/// damaged record counts as none.
fn standing(folder: &Folder, receipt: &Receipt, searches: Freshness) -> Option<Refutation> {
    let known = folder.refutation_of(receipt).ok()??;
    (known.counterexample().is_some() || (searches == Freshness::Cached && !known.is_error())).then_some(known)
}

pub struct Refuting<'a> {
    pub context: &'a EngineContext<'a>,
    pub bug: &'a PreparedBug,
    pub receipt: &'a Receipt,
}

impl Refuting<'_> {
    /// A search that fails is put on record as such, since it is no reason to halt the bug's trials.
    pub fn run(&self, searches: Freshness) -> Result<Refutation> {
        let folder = self.context.folder();
        if let Some(known) = standing(folder, self.receipt, searches) {
            return Ok(known);
        }

        let (finding, tried) = match self.search() {
            Err(error) if !error.is::<Stopped>() => (self.failure(&error), Tried::default()),
            searched => searched?,
        };
        process::check_stop()?;
        let refutation = Refutation {
            format: FORMAT,
            bug_id: self.bug.id().clone(),
            tokens_hash: self.tokens_hash()?.to_owned(),
            finding,
            seed: self.context.settings().refute.seed,
            tried,
            at: Timestamp::now(),
        };
        folder.write_json(&paths::refutation(self.bug.id(), &refutation.tokens_hash), &refutation)?;
        tracing::info!(round = %self.receipt.key(), "counterexample: {}", refutation.summary());
        Ok(refutation)
    }

    fn search(&self) -> Result<(Finding, Tried)> {
        let Some(fix) = self.bug.fix() else { return Ok((Finding::NoKnownFix, Tried::default())) };
        let patch = self.bug.stored_patch(self.context.folder(), self.receipt)?;
        let stage = Stage::Refuting { of: self.receipt.key() };
        let _work = self.context.activities.begin(self.bug.id(), None, stage);
        let mut lease = self.context.pool.lease(self.bug.id())?;
        let workspace = lease.workspace(&self.bug.checkout)?;

        let versions = Versions::build(workspace, self.bug.record.runner, fix, &patch)?;
        if versions.are_the_same() {
            return Ok((Finding::SameAsFix, Tried::default()));
        }
        let order = Order {
            versions: &versions,
            class_name: &paths::counterexample_class(self.tokens_hash()?),
            earlier: &self.earlier_counterexamples()?,
            settings: &self.context.settings().refute,
        };
        let searched = refute::search(workspace, &order)?;
        let finding = searched.found.map_or(Ok(Finding::NothingFound), |found| self.keep(found))?;
        Ok((finding, searched.tried))
    }

    fn earlier_counterexamples(&self) -> Result<Vec<Source>> {
        let folder = self.context.folder();
        let dir = paths::counterexamples(self.bug.id());
        let mut sources = Vec::new();
        for file_name in folder.list(&dir)?.into_iter().filter(|name| name.ends_with(".java")) {
            let text = folder.read(&format!("{dir}/{file_name}"))?;
            sources.extend(text.map(|text| Source { file_name, text }));
        }
        Ok(sources)
    }

    fn keep(&self, found: Found) -> Result<Finding> {
        let file = paths::counterexample(self.bug.id(), self.tokens_hash()?);
        self.context.folder().write(&file, found.source.as_bytes())?;
        let counterexample = Counterexample { file, hash: text::sha256(&found.source), evidence: found.evidence };
        Ok(Finding::Refuted { counterexample })
    }

    fn failure(&self, error: &anyhow::Error) -> Finding {
        Finding::Error { message: self.context.without_paths(&format!("{error:#}")) }
    }

    fn tokens_hash(&self) -> Result<&str> {
        self.receipt.tokens_hash.as_deref().with_context(|| format!("{} has no patch", self.receipt.key()))
    }
}
