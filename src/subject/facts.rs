//! What is known of a bug without its fix.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::build::Project;
use crate::record::{Day, TestId};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Facts {
    pub triggers: Vec<TestId>,
    pub report_url: Option<String>,
    pub date: Option<Day>,
    pub project: Project,
    /// How many files the checkout has. A cleaner of old files may have taken some since.
    pub file_count: usize,
}

/// A place where the source of a class may be.
pub struct SourcePath {
    pub path: String,
    pub is_test: bool,
}

impl Facts {
    /// Where the source `file` in the package of `class` would be, in each source folder.
    pub fn source_paths(&self, class: &str, file: &str) -> Vec<SourcePath> {
        let package = class.rsplit_once('.').map_or(String::new(), |(package, _)| package.replace('.', "/"));
        // A frame is the patched program's word, so it names nothing outside the source folders.
        if file.contains('/') || package.starts_with('/') {
            return Vec::new();
        }
        let under = |dir: &String, is_test| SourcePath {
            path: Path::new(dir).join(&package).join(file).display().to_string(),
            is_test,
        };
        let tests = self.project.test_dirs.iter().map(|dir| under(dir, true));
        tests.chain(self.project.main_dirs.iter().map(|dir| under(dir, false))).collect()
    }

    /// `a/b` of `src/a/b/C.java`; `None` outside the main source folders.
    pub fn package_folder(&self, path: &str) -> Option<String> {
        let inside = self.project.main_dirs.iter().find_map(|dir| Path::new(path).strip_prefix(dir).ok())?;
        Some(inside.parent()?.display().to_string())
    }
}
