//! What the controls learnt, and every patch is held to.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::expected::Expected;
use super::timeouts::RungTimes;
use super::warm_suite::WarmSuite;
use crate::failure::TestFailure;
use crate::record::{Runner, TestId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expectations {
    /// In the order that `plain` runs them.
    pub(super) relevant_classes: Vec<String>,
    pub(super) on_plain: EarlyRungs,
    pub(super) on_warm: WarmUse,
    /// Of the full rung on `plain`.
    pub(super) full: Expected,
    /// Only for `full = "warm"`; or why the full rung stays on `plain` nonetheless.
    pub(super) warm_suite: Option<Result<WarmSuite, String>>,
    /// The suite leaves its core idle for most of its time.
    pub suite_sleeps: bool,
    /// The tests that passed on the developer's fix only at a second try.
    pub(super) flaky_on_fix: BTreeSet<TestId>,
    pub(super) passing_times: RungTimes,
    /// How the buggy version fails its triggers.
    pub trigger_failures: Vec<TestFailure>,
    pub failure_summary: String,
}

/// Runners name some tests differently, so each is held to what it saw itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EarlyRungs {
    pub trigger: Expected,
    /// How long the triggers take to pass. On `plain`, most of it is the start of the build tool.
    pub trigger_time: Duration,
    /// None where the relevant tests are most of a large suite, so that the full rung's runs stand for theirs.
    pub relevant: Option<Expected>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum WarmUse {
    NotAsked,
    /// With the reason.
    Refused(String),
    Agrees(EarlyRungs),
}

impl Expectations {
    /// The runner that this bug's patches use.
    pub fn runner(&self) -> Runner {
        if matches!(self.on_warm, WarmUse::Agrees(_)) { Runner::Warm } else { Runner::Plain }
    }

    /// Why that is not the runner asked for.
    pub fn runner_note(&self) -> Option<String> {
        match &self.on_warm {
            WarmUse::Refused(reason) => Some(reason.clone()),
            WarmUse::NotAsked | WarmUse::Agrees(_) => None,
        }
    }

    /// Why the full rung is not on `warm`, where that was asked for, and the other rungs are.
    pub fn full_note(&self) -> Option<String> {
        self.warm_suite.as_ref()?.as_ref().err().cloned()
    }

    /// The tests that fail whatever the patch.
    pub fn excused(&self) -> Vec<TestId> {
        let all: BTreeSet<&TestId> =
            self.on_plain.relevant.iter().chain([&self.full]).flat_map(Expected::excused).collect();
        all.into_iter().cloned().collect()
    }
}
