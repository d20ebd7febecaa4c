//! The sources of bugs: one for each `subject.kind`.

mod defects4j;
mod git;
mod listed;
mod local;
mod local_build;

use std::path::Path;

use anyhow::Result;

use super::bug_source::BugSource;
use crate::config::{SubjectKind, SubjectSettings};

/// `dir` is the experiment folder.
pub fn open(settings: &SubjectSettings, dir: &Path) -> Result<Box<dyn BugSource>> {
    Ok(match settings.kind {
        SubjectKind::Defects4j => Box::new(defects4j::Defects4jBugs::find(settings, dir)?),
        SubjectKind::Local => Box::new(local::LocalBugs::new(settings, dir)),
        SubjectKind::Git => Box::new(git::GitBugs::new(settings, dir)),
    })
}
