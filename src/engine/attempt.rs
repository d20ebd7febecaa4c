//! How far a trial has come, read from the folder alone.

use anyhow::Result;

use crate::config::Settings;
use crate::record::{AttemptProgress, BugId, EventKind, HaltCause, Receipt, RoundKey, TrialKey};
use crate::store::{EventReader, Folder, paths};

/// A trial's latest attempt.
pub struct Attempt {
    pub trial: TrialKey,
    pub number: u32,
    pub receipts: Vec<Receipt>,
}

impl Attempt {
    /// An attempt exists from the moment that its first prompt does.
    pub fn latest(folder: &Folder, trial: &TrialKey) -> Result<Self> {
        let exists = |path: String| folder.path(&path).exists();
        let has_begun =
            |number: &u32| [paths::prompt, paths::receipt].iter().any(|path| exists(path(&trial.round(*number, 1))));
        let number = (2..).take_while(has_begun).last().unwrap_or(1);

        let mut receipts = Vec::new();
        for round in 1.. {
            let key = trial.round(number, round);
            // A damaged receipt that was moved away leaves a gap, which its saved reply fills again. A gap that
            // nothing can fill is an error.
            let is_lost = || !exists(paths::reply(&key)) && exists(paths::receipt(&trial.round(number, round + 1)));
            if !exists(paths::receipt(&key)) && !is_lost() {
                break;
            }
            receipts.push(folder.receipt(&key)?);
        }
        Ok(Self { trial: trial.clone(), number, receipts })
    }

    /// The bug's trials that have a round to come. Samples come before arms, so that arms advance together.
    pub fn unfinished(folder: &Folder, settings: &Settings, bug: &BugId) -> Result<Vec<TrialKey>> {
        let mut trials = Vec::new();
        for sample in 1..=settings.samples {
            for arm in &settings.arms {
                let attempt = Self::latest(folder, &TrialKey { bug_id: bug.clone(), arm: arm.clone(), sample })?;
                if attempt.has_round_to_come(settings) {
                    trials.push(attempt.trial);
                }
            }
        }
        Ok(trials)
    }

    /// A limit that it reached may have been raised since, so its next call finds that out again.
    pub fn has_round_to_come(&self, settings: &Settings) -> bool {
        self.progress().end(settings.max_rounds).is_none()
    }

    /// Whether the cockpit and the report show it as ended.
    pub fn has_ended(&self, folder: &Folder, settings: &Settings) -> Result<bool> {
        let progress = AttemptProgress { reached_limit: self.reached_limit(folder)?, ..self.progress() };
        Ok(progress.end(settings.max_rounds).is_some())
    }

    pub fn next_round(&self) -> RoundKey {
        self.trial.round(self.number, self.receipts.len() as u32 + 1)
    }

    fn progress(&self) -> AttemptProgress {
        AttemptProgress {
            rounds: self.receipts.len() as u32,
            is_plausible: self.receipts.iter().any(|receipt| receipt.plausible),
            reached_limit: false,
        }
    }

    fn reached_limit(&self, folder: &Folder) -> Result<bool> {
        let events = EventReader::default().read_new(folder)?;
        let last_word = events.iter().rev().find_map(|event| match &event.kind {
            EventKind::Started { trial: Some(trial), .. } if *trial == self.trial => Some(false),
            EventKind::Halted { trial: Some(trial), cause, .. } if *trial == self.trial => {
                Some(*cause == HaltCause::Limit)
            }
            _ => None,
        });
        Ok(last_word.unwrap_or(false))
    }
}
