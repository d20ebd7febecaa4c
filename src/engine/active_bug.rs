//! A prepared bug for as long as an engine works on it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::Result;

use super::context::EngineContext;
use super::prepare::PreparedBug;
use super::prompter::Prompter;
use super::reuse::KnownOutcomes;
use crate::record::{RoundKey, Stage, TrialKey};
use crate::store::{Folder, Lock, paths};

pub struct ActiveBug {
    pub prepared: PreparedBug,
    pub outcomes: KnownOutcomes,
    /// A bug that was opened for a given patch has none, until a trial needs it.
    prompter: Mutex<Option<Arc<Prompter>>>,
    /// The last sample that was handed to a given patch, by arm.
    samples: Mutex<HashMap<String, u32>>,
    _lock: Option<Lock>,
}

impl ActiveBug {
    pub fn new(folder: &Folder, prepared: PreparedBug, prompter: Option<Prompter>, lock: Option<Lock>) -> Result<Self> {
        Ok(Self {
            outcomes: KnownOutcomes::new(&prepared.fingerprint, folder.receipts(prepared.id())?),
            prepared,
            prompter: Mutex::new(prompter.map(Arc::new)),
            samples: Mutex::default(),
            _lock: lock,
        })
    }

    pub fn prompter(&self, context: &EngineContext) -> Result<Arc<Prompter>> {
        let mut known = self.prompter.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(prompter) = &*known {
            return Ok(Arc::clone(prompter));
        }
        let work = context.activities.begin(self.prepared.id(), None, Stage::Queued);
        let mut lease = context.lease(self.prepared.id(), &work)?;
        Ok(Arc::clone(known.insert(Arc::new(self.prepared.prompter(context, &mut lease, &work)?))))
    }

    /// Round 1 of the arm's first sample that has no receipt and is not under way. So a gap that a kill left is filled.
    pub fn next_given_round(&self, folder: &Folder, arm: &str) -> RoundKey {
        let mut samples = self.samples.lock().unwrap_or_else(PoisonError::into_inner);
        let sample = samples.entry(arm.to_owned()).or_default();
        loop {
            *sample += 1;
            let key = TrialKey { bug_id: self.prepared.id().clone(), arm: arm.to_owned(), sample: *sample }.round(1, 1);
            if !folder.path(&paths::receipt(&key)).exists() {
                return key;
            }
        }
    }
}
