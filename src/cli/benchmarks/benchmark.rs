//! What is made of any benchmark, before anything is written.

use std::collections::BTreeMap;

use crate::config::SubjectSettings;
use crate::record::BugId;

#[derive(Default)]
pub struct Benchmark {
    pub subject: SubjectSettings,
    /// In the benchmark's order.
    pub bugs: Vec<BugId>,
    /// What the subject names, by its path in the experiment folder.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Commands that the user must run there first.
    pub steps: Vec<String>,
}
