//! The user's settings and manifest.

mod agents;
mod allowance;
mod arms;
mod bugs;
mod check;
mod disguise;
mod edition;
mod error;
mod explain;
mod inherit;
mod load;
mod manifest;
mod model;
mod plan;
mod portable;
mod resume;
mod settings;
mod subject;
mod text_file;
mod validation;
mod warnings;

pub use agents::SolverKind;
pub use arms::{BUILT_IN_ARMS, built_in_guidance};
pub use bugs::{find_bug, select_bugs};
pub use edition::Edition;
pub use error::UsageError;
pub use load::{PLAN_FILE, SETTINGS_FILE, load, parse};
pub use manifest::{MANIFEST_FILE, manifest};
pub use model::*;
pub use plan::{Catalog, Plan};
pub use resume::check_resume;
pub use settings::*;
pub use subject::*;
pub use text_file::decode_text;
pub use validation::*;
