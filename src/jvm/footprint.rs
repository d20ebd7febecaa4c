//! Which parts of a project a run uses, and which a patch changes. `java/trace/Parts.java` says what a part is.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::event::{Event, Part};
use super::request::Request;
use super::server::{End, Jvm};

/// The parts that a run has used, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footprint(pub Vec<Part>);

/// How a patch's classes differ from the buggy version's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Changes {
    Parts(BTreeSet<Part>),
    Anything,
}

impl Changes {
    pub fn none() -> Self {
        Self::Parts(BTreeSet::new())
    }

    /// Whether a run with this footprint may go otherwise now.
    pub fn reach(&self, footprint: &Footprint) -> bool {
        match self {
            Self::Parts(parts) => parts.iter().any(|part| footprint.0.binary_search(part).is_ok()),
            Self::Anything => true,
        }
    }
}

impl Jvm {
    /// Of the patch that it compiled last. This needs ASM.
    pub fn changes(&mut self, limit: Duration) -> Result<Changes> {
        let mut changes = Changes::Anything;
        let end = self.request(&Request::Changes, limit, &mut |event| {
            if let Event::Changed { parts: Some(parts) } = event {
                changes = Changes::Parts(parts);
            }
        })?;
        ensure!(end == End::Finished, "the patch's classes could not be compared in time");
        Ok(changes)
    }
}
