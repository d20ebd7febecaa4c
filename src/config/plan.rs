//! An experiment as resolved: its settings, templates and bugs.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::settings::Settings;
use crate::record::BugId;

/// `settings.json`: the experiment as resolved when work last started.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub format: u32,
    pub settings: Settings,
    /// The text of each template in use, by name.
    pub templates: BTreeMap<String, String>,
    pub bugs: Vec<BugId>,
}

/// The bugs that a subject has.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    pub active: Vec<BugId>,
    pub deprecated: Vec<BugId>,
}
