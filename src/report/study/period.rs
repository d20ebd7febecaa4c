//! The bugs on either side of the models' training cut-offs.

use std::collections::HashSet;

use anyhow::{Context, Result, ensure};

use super::experiments::Experiments;
use crate::config::UsageError;
use crate::record::{BugId, Day};

#[derive(Clone, Copy)]
pub enum Period {
    /// Every model's.
    BeforeCutoff,
    AfterCutoff,
}

impl Period {
    pub fn named(word: &str) -> Option<Self> {
        match word.trim().to_lowercase().replace(['-', '_'], "").as_str() {
            "beforecutoff" => Some(Self::BeforeCutoff),
            "aftercutoff" => Some(Self::AfterCutoff),
            _ => None,
        }
    }

    fn holds(self, date: Day, cutoff: Day) -> bool {
        (date > cutoff) == matches!(self, Self::AfterCutoff)
    }
}

impl Experiments {
    /// A bug of unknown date is in neither period.
    pub fn bugs_fixed(&self, period: Period) -> Result<HashSet<BugId>> {
        let cutoffs = self.cutoffs()?;
        let mut bugs = HashSet::new();
        for experiment in self.all() {
            for bug in self.bugs() {
                let date = experiment.folder.bug(&bug)?.and_then(|record| record.date);
                bugs.extend(date.filter(|date| cutoffs.iter().all(|cutoff| period.holds(*date, *cutoff))).map(|_| bug));
            }
        }
        ensure!(!bugs.is_empty(), UsageError("no bug was fixed on that side of the cut-off".into()));
        Ok(bugs)
    }

    fn cutoffs(&self) -> Result<Vec<Day>> {
        let mut cutoffs = Vec::new();
        for settings in self.all().iter().filter_map(|experiment| experiment.board.settings.as_ref()) {
            for arm in settings.arms.iter().filter(|arm| settings.has_trials(arm)) {
                let advice =
                    || UsageError(format!("the model of `{arm}` has no `training_cutoff`. Set it, and `run` again"));
                cutoffs.push(settings.model_of(arm).and_then(|model| model.training_cutoff).with_context(advice)?);
            }
        }
        Ok(cutoffs)
    }
}
