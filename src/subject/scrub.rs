//! Taking out of a buggy tree what may tell of its fix: history, backups and changelogs.

use std::fs;
use std::path::Path;

use anyhow::Result;
use walkdir::WalkDir;

const HISTORIES: [&str; 3] = [".git", ".svn", ".hg"];
const BACKUP_ENDINGS: [&str; 3] = [".bak", ".orig", "~"];
/// How their names start, in lower case and without separators.
const CHANGELOGS: [&str; 4] = ["changes", "changelog", "releasenotes", "news"];
const PROSE_ENDINGS: [&str; 8] = ["", "txt", "md", "html", "xml", "rst", "adoc", "apt"];

pub fn scrub(tree: &Path) -> Result<()> {
    let mut entries = WalkDir::new(tree).min_depth(1).into_iter();
    while let Some(entry) = entries.next() {
        let entry = entry?;
        let path = entry.path();
        let inside = path.strip_prefix(tree)?;
        if entry.file_type().is_dir() && HISTORIES.iter().any(|name| entry.file_name() == *name) {
            entries.skip_current_dir();
            fs::remove_dir_all(path)?;
        } else if entry.file_type().is_file() && is_backup(path) {
            fs::remove_file(path)?;
        } else if entry.file_type().is_file() && is_changelog(inside) {
            // A build may copy it, so an empty one stays.
            fs::write(path, "")?;
        }
    }
    Ok(())
}

/// An earlier or later version of a Java source.
fn is_backup(path: &Path) -> bool {
    let path = path.to_string_lossy();
    BACKUP_ENDINGS.iter().any(|ending| path.strip_suffix(ending).is_some_and(|rest| rest.ends_with(".java")))
}

/// A file at the top, or in a folder of documents. One that lies elsewhere may be a test's data.
fn is_changelog(inside: &Path) -> bool {
    const DOCUMENT_FOLDERS: [&str; 7] = ["doc", "docs", "xdocs", "src/changes", "src/site", "src/docs", "src/xdocs"];
    let is_at_top = inside.components().count() == 1;
    if !is_at_top && !DOCUMENT_FOLDERS.iter().any(|folder| inside.starts_with(folder)) {
        return false;
    }
    let name = inside.file_name().unwrap_or_default().to_string_lossy().to_lowercase().replace(['-', '_'], "");
    let ending = inside.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    CHANGELOGS.iter().any(|start| name.starts_with(start)) && PROSE_ENDINGS.contains(&ending.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn history_and_backups_go_changelogs_are_emptied_and_test_data_stays() {
        let tree = tempfile::tempdir().unwrap();
        let gone = [".git/HEAD", "src/.svn/entries", "src/A.java.bak"];
        let emptied = ["RELEASE-NOTES.txt", "CHANGES", "src/changes/changes.xml"];
        let kept = ["src/A.java", "Changes.java", "src/test/resources/changes.xml", "src/test/resources/old.bak"];
        for name in gone.iter().chain(&emptied).chain(&kept) {
            crate::store::replace(&tree.path().join(name), b"text").unwrap();
        }
        scrub(tree.path()).unwrap();
        let read = |name: &str| fs::read_to_string(tree.path().join(name)).ok();
        assert_eq!(gone.map(read), [None, None, None]);
        assert_eq!(emptied.map(read).map(Option::unwrap), [""; 3]);
        assert_eq!(kept.map(read).map(Option::unwrap), ["text"; 4]);
    }
}
