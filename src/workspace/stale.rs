//! What a patch outdates of the buggy version's build. The project's own build then makes only that again.

use std::fs;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

use crate::java;
use crate::patch::{FileChange, Patch};
use crate::subject::Checkout;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stale {
    /// The classes of the changed files.
    OwnClasses,
    /// The classes of all main and test sources. What the build does before it compiles those stands.
    AllClasses,
    WholeBuild,
}

impl Stale {
    pub fn by(patch: &Patch, checkout: &Checkout) -> Self {
        let facts = &checkout.facts;
        let is_main_source =
            |change: &FileChange| change.path.ends_with(".java") && facts.package_folder(&change.path).is_some();
        let is_understood = checkout.subject.build().is_incremental() && facts.project.warm_obstacle.is_none();
        if !is_understood || !patch.changes.iter().all(is_main_source) {
            Self::WholeBuild
        } else if patch.changes.iter().all(stays_inside_bodies) {
            Self::OwnClasses
        } else {
            Self::AllClasses
        }
    }

    /// `tree` is a copy of the buggy version's build.
    pub fn remove(self, tree: &Path, patch: &Patch, checkout: &Checkout) -> Result<()> {
        let layout = &checkout.facts.project.layout;
        for program in &layout.programs {
            remove_files(&tree.join(&program.output), usize::MAX, |_| true)?;
        }
        for output in layout.outputs().map(|output| tree.join(output)) {
            if self != Self::OwnClasses {
                remove_files(&output, usize::MAX, |name| name.ends_with(".class"))?;
                continue;
            }
            for change in &patch.changes {
                let package = output.join(checkout.facts.package_folder(&change.path).unwrap_or_default());
                remove_files(&package, 1, |name| is_class_of(name, &change.path))?;
            }
        }
        Ok(())
    }
}

fn stays_inside_bodies(change: &FileChange) -> bool {
    // A character for each byte, so that no two edits look alike in any encoding.
    let text = |bytes: &Option<Vec<u8>>| Some(bytes.as_ref()?.iter().copied().map(char::from).collect::<String>());
    text(&change.before).zip(text(&change.after)).is_some_and(|(old, new)| java::differ_only_in_bodies(&old, &new))
}

fn is_class_of(file_name: &str, source: &str) -> bool {
    let class = Path::new(source).file_stem().unwrap_or_default().to_string_lossy();
    let rest = file_name.strip_prefix(&*class).and_then(|rest| rest.strip_suffix(".class"));
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('$'))
}

/// The folders stay.
pub fn remove_files(dir: &Path, depth: usize, is_stale: impl Fn(&str) -> bool) -> Result<()> {
    for entry in WalkDir::new(dir).max_depth(depth).into_iter().flatten() {
        if !entry.file_type().is_dir() && is_stale(&entry.file_name().to_string_lossy()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
