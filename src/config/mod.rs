//! The user's settings and manifest.

mod arms;
mod bugs;
mod check;
mod inherit;
mod load;
mod manifest;
mod model;
mod portable;
mod resume;
mod settings;
mod subject;
mod text_file;
mod validation;
mod warnings;

pub use arms::BUILT_IN_ARMS;
pub use bugs::{find_bug, select_bugs};
pub use load::{load, parse};
pub use manifest::manifest;
pub use model::*;
pub use resume::check_resume;
pub use settings::*;
pub use subject::*;
pub use validation::*;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::record::BugId;

pub const SETTINGS_FILE: &str = "experiment.toml";
pub const MANIFEST_FILE: &str = "manifest.csv";

/// Wrong usage or settings, as opposed to a job that could not be done. It ends in exit code 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct UsageError(pub String);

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
