//! What a climb tells: while it lasts, and at its end.

use serde::{Deserialize, Serialize};

use crate::record::{ControlKind, Rung, RungRecord, Status, TestId};

/// Where the ladder stopped a patch, and how.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub rungs: Vec<Climbed>,
    /// Empty where every rung passed.
    pub summary: String,
    /// Why `plain` stood in for `warm`.
    pub runner_note: Option<String>,
    /// Tests that failed in some runs only, or that fail now and then on the developer's fix.
    pub flaky_tests: Vec<TestId>,
    /// Of its classes, line numbers aside, where `warm` compiled them.
    pub bytecode_hash: Option<String>,
}

impl Outcome {
    /// The rung that failed or timed out, if one did.
    pub fn stopped_at(&self) -> Option<(Rung, Status)> {
        let stop = self.rungs.iter().find(|rung| rung.record.status != Status::Pass)?;
        Some((stop.record.rung, stop.record.status))
    }

    pub fn statuses(&self) -> Vec<Status> {
        self.rungs.iter().map(|rung| rung.record.status).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Climbed {
    pub record: RungRecord,
    pub log: String,
}

pub enum LadderEvent<'a> {
    /// A control begins.
    Control(ControlKind),
    /// A patch starts from the first rung.
    Begin,
    /// `total` is 0 where it is not known.
    Climbing {
        rung: Rung,
        done: u32,
        total: u32,
    },
    Climbed(&'a RungRecord),
}

pub type Observer<'a> = &'a mut dyn FnMut(LadderEvent);
