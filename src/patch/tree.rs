//! The files of a pristine tree, and the rule for which of them a patch may touch.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::refusal::Refusal;

/// Forbidden even where the sources are at the top of the project, among them.
const BUILD_FILES: [&str; 12] = [
    "pom.xml",
    "build.xml",
    "maven-build.xml",
    "project.xml",
    "ivy.xml",
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
    "gradlew",
    "mvnw",
    "Makefile",
];

/// A class added to one of these packages would stand in for the test framework's own.
const FRAMEWORK_PACKAGES: [&str; 3] = ["junit", "org/junit", "org/hamcrest"];

/// An index of a tree that does not change while the index is in use. Paths are relative, with `/`.
#[derive(Clone, Debug)]
pub struct Tree {
    root: PathBuf,
    files: BTreeSet<String>,
    folders: BTreeSet<String>,
    links: BTreeSet<String>,
    editable: Vec<String>,
    protected: Vec<String>,
    /// How to write new text to a file that has only ASCII so far.
    pub(super) latin1: bool,
}

impl Tree {
    /// `editable` are the main source folders; `""` stands for the whole tree.
    pub fn open(root: &Path, editable: &[String], encoding: &str) -> Result<Self> {
        let mut files = BTreeSet::new();
        let mut folders = BTreeSet::new();
        let mut links = BTreeSet::new();
        let is_history = |entry: &walkdir::DirEntry| entry.file_name() == ".git" || entry.file_name() == ".svn";
        for entry in WalkDir::new(root).min_depth(1).into_iter().filter_entry(|entry| !is_history(entry)) {
            let entry = entry.with_context(|| format!("cannot list {}", root.display()))?;
            let Some(path) = entry.path().strip_prefix(root)?.to_str() else { continue };
            let set = match entry.file_type() {
                kind if kind.is_file() => &mut files,
                kind if kind.is_dir() => &mut folders,
                _ => &mut links,
            };
            set.insert(path.to_owned());
        }

        let encoding = encoding.to_ascii_lowercase().replace(['-', '_'], "");
        Ok(Self {
            root: root.to_owned(),
            files,
            folders,
            links,
            editable: editable.iter().map(|folder| tidy(folder)).collect(),
            protected: Vec::new(),
            latin1: matches!(encoding.as_str(), "iso88591" | "latin1" | "cp1252" | "windows1252"),
        })
    }

    /// Forbids folders even inside an editable one.
    pub fn protect(&mut self, folders: &[String]) {
        self.protected.extend(folders.iter().map(|folder| tidy(folder)));
    }

    pub(super) fn read(&self, path: &str) -> Result<Vec<u8>> {
        let file = self.root.join(path);
        std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &str> {
        self.files.iter().map(String::as_str)
    }

    /// The Java files that a patch may change.
    pub(super) fn java_sources(&self) -> impl Iterator<Item = &str> {
        self.files().filter(|path| path.ends_with(".java") && self.is_editable(path))
    }

    pub(super) fn folders(&self) -> impl Iterator<Item = &str> {
        self.folders.iter().map(String::as_str)
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.files.contains(path)
    }

    pub(super) fn has_folder(&self, path: &str) -> bool {
        self.folders.contains(path)
    }

    pub(super) fn crosses_link(&self, path: &str) -> bool {
        self.links.iter().any(|link| within(path, link))
    }

    /// The innermost of the folders that hold `path` decides, so sources may lie inside a test folder too.
    pub(super) fn is_test(&self, path: &str) -> bool {
        let depth = |folders: &[String]| folders.iter().filter(|folder| within(path, folder)).map(String::len).max();
        depth(&self.protected).is_some_and(|protected| Some(protected) >= depth(&self.editable))
    }

    pub(super) fn is_editable(&self, path: &str) -> bool {
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_build_file = BUILD_FILES.contains(&name) || (name == path && name.ends_with(".properties"));
        // Some checkouts hold a backup of the fixed source, which a refusal must not quote.
        let is_backup = [".bak", ".orig", "~"].iter().any(|end| name.ends_with(end));
        let hidden = |rest: &str| rest.split('/').any(|part| part.starts_with('.'));
        self.editable.iter().any(|folder| within(path, folder) && !hidden(&path[folder.len()..]))
            && !is_build_file
            && !is_backup
            && !self.is_test(path)
            && !self.crosses_link(path)
    }

    /// Whether a new file would take the place of a test, or of the test framework, on the classpath.
    pub(super) fn shadows_tests(&self, path: &str) -> bool {
        let mut inner = self.editable.iter().filter(|folder| within(path, folder));
        inner.any(|folder| {
            let class = path[folder.len()..].trim_start_matches('/');
            let ours = |package: &str| self.has_folder(&tidy(&format!("{folder}/{package}")));
            FRAMEWORK_PACKAGES.iter().any(|package| within(class, package) && !ours(package))
                || self.protected.iter().any(|tests| self.has_file(&format!("{tests}/{class}")))
        })
    }

    /// Whether a patch may write or remove this file.
    pub fn may_change(&self, path: &str) -> bool {
        self.is_editable(path) && (self.has_file(path) || !self.shadows_tests(path))
    }

    pub(super) fn forbid(&self, path: &str) -> Refusal {
        let why = if self.crosses_link(path) {
            "is behind a link"
        } else if self.is_test(path) {
            "belongs to the tests"
        } else {
            "is not one of the main sources"
        };
        self.forbid_because(path, why)
    }

    pub(super) fn forbid_because(&self, path: &str, why: &str) -> Refusal {
        let folders: Vec<&str> = self.editable.iter().map(String::as_str).filter(|name| !name.is_empty()).collect();
        let place = if folders.is_empty() { String::new() } else { format!(" under {}", folders.join(", ")) };
        let path = crate::text::clip(path, 300);
        Refusal::forbidden(format!("{path} {why}, and may not be changed. Edit only the main sources{place}."))
    }
}

/// Without empty and `.` parts.
pub(super) fn tidy(path: &str) -> String {
    path.split('/').filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

pub(super) fn within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
