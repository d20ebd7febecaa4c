//! How far each trial of a bug has come, read from the folder alone.

use anyhow::Result;

use crate::config::Settings;
use crate::record::{BugId, Receipt, RoundKey, TrialKey};
use crate::store::{Folder, paths};

/// A trial's latest attempt.
pub struct Attempt {
    pub trial: TrialKey,
    pub number: u32,
    pub receipts: Vec<Receipt>,
}

impl Attempt {
    /// An attempt exists from the moment that its first prompt does.
    pub fn latest(folder: &Folder, trial: &TrialKey) -> Result<Self> {
        let rounds = folder.rounds(&trial.bug_id)?;
        Self::among(folder, trial.clone(), &rounds, &folder.prompted_rounds(&trial.bug_id)?)
    }

    fn among(folder: &Folder, trial: TrialKey, rounds: &[RoundKey], prompted: &[RoundKey]) -> Result<Self> {
        let is_own = |key: &&RoundKey| key.arm == trial.arm && key.sample == trial.sample;
        let number = rounds.iter().chain(prompted).filter(is_own).map(|key| key.attempt).max().unwrap_or(1);
        let count =
            rounds.iter().filter(is_own).filter(|key| key.attempt == number).map(|key| key.round).max().unwrap_or(0);
        // A damaged receipt that was moved away leaves a gap, which its saved reply fills again.
        let is_gap =
            |key: &RoundKey| !folder.path(&paths::receipt(key)).exists() && folder.path(&paths::reply(key)).exists();
        let keys = (1..=count).map(|round| trial.round(number, round)).take_while(|key| !is_gap(key));
        let receipts = keys.map(|key| folder.receipt(&key)).collect::<Result<_>>()?;
        Ok(Self { trial, number, receipts })
    }

    /// The bug's unfinished trials. Samples come before arms, so that arms advance together.
    pub fn unfinished(folder: &Folder, settings: &Settings, bug: &BugId) -> Result<Vec<TrialKey>> {
        let (rounds, prompted) = (folder.rounds(bug)?, folder.prompted_rounds(bug)?);
        let mut trials = Vec::new();
        for sample in 1..=settings.samples {
            for arm in &settings.arms {
                let attempt = Self::among(
                    folder,
                    TrialKey { bug_id: bug.clone(), arm: arm.clone(), sample },
                    &rounds,
                    &prompted,
                )?;
                if !attempt.is_finished(settings) {
                    trials.push(attempt.trial);
                }
            }
        }
        Ok(trials)
    }

    pub fn is_finished(&self, settings: &Settings) -> bool {
        self.receipts.len() >= settings.max_rounds as usize || self.receipts.iter().any(|receipt| receipt.plausible)
    }

    /// Takes a new receipt, and those beyond the gap that it fills, if it fills one.
    pub fn push(&mut self, folder: &Folder, receipt: Receipt) -> Result<()> {
        self.receipts.push(receipt);
        while folder.path(&paths::receipt(&self.next_round())).exists() {
            self.receipts.push(folder.receipt(&self.next_round())?);
        }
        Ok(())
    }

    pub fn next_round(&self) -> RoundKey {
        self.trial.round(self.number, self.receipts.len() as u32 + 1)
    }
}
