//! How long each rung took in the controls, and how long it may take.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::config::ValidationSettings;
use crate::record::Rung;

/// The floor of the compile rung's timeout.
const LEAST_COMPILE_TIMEOUT: Duration = Duration::from_secs(120);
/// It takes the place of a longer `min_timeout` after a run that has spun.
const LEAST_AFTER_SPIN: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct RungTimes {
    pub compile: Duration,
    pub trigger: Duration,
    pub relevant: Duration,
    pub full: Duration,
}

impl RungTimes {
    pub fn all(time: Duration) -> Self {
        Self { compile: time, trigger: time, relevant: time, full: time }
    }

    pub fn of(&self, rung: Rung) -> Duration {
        match rung {
            Rung::Compile => self.compile,
            Rung::Trigger => self.trigger,
            Rung::Relevant => self.relevant,
            Rung::Full => self.full,
        }
    }

    /// The timeouts, where these are the times of passing runs. They are the same on both runners, so that the two
    /// agree on what is too slow.
    pub fn timeouts(&self, settings: &ValidationSettings) -> Self {
        let scaled =
            |time: Duration| time.mul_f64(settings.timeout_factor).max(Duration::from_secs_f64(settings.min_timeout));
        Self {
            compile: scaled(self.compile).max(LEAST_COMPILE_TIMEOUT),
            trigger: scaled(self.trigger),
            relevant: scaled(self.relevant),
            full: scaled(self.full),
        }
    }
}

/// The timeout of the triggers' second run, where the first computed for the whole of its own. `min_timeout` allows
/// for a machine that stalls, which that was not.
pub fn after_spin(passing_time: Duration, settings: &ValidationSettings) -> Duration {
    let least = Duration::from_secs_f64(settings.min_timeout).min(LEAST_AFTER_SPIN);
    passing_time.mul_f64(settings.timeout_factor).max(least)
}
