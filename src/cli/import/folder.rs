//! Reads a folder of published patches: diffs and bare methods, each with its bug in its path.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::bug_names::{BugNames, is_named_after};
use super::row::{Entry, Row};
use crate::{java, patch, text};

/// What a file's name says of its content.
#[derive(Clone, Copy, PartialEq)]
enum Naming {
    Patch,
    /// `.java`, or no extension: it may as well be a copy of the sources, or a licence.
    Unclear,
    Other,
}

pub fn read(folder: &Path, bugs: &BugNames) -> io::Result<Vec<Entry>> {
    let folder = folder.canonicalize()?;
    let is_shown = |file: &DirEntry| !file.file_name().as_encoded_bytes().starts_with(b".");
    let walk = WalkDir::new(&folder).min_depth(1).follow_links(true).sort_by_file_name();

    let mut entries = Vec::new();
    for file in walk.into_iter().filter_entry(is_shown) {
        match file {
            Ok(file) if file.file_type().is_file() => entries.extend(read_file(&folder, file.path(), bugs)),
            Ok(_) => {}
            Err(error) => {
                let place = relative(&folder, error.path().unwrap_or(&folder));
                entries.push(Entry { place, row: Err(error.to_string()) });
            }
        }
    }
    Ok(without_copies_of_sources(entries))
}

/// `None` for a file that holds no patch.
fn read_file(folder: &Path, file: &Path, bugs: &BugNames) -> Option<Entry> {
    let naming = naming(file);
    if naming == Naming::Other {
        return None;
    }

    let place = relative(folder, file);
    let patch = match patch::read_file(file) {
        Ok(patch) => patch,
        Err(error) => return Some(Entry { place, row: Err(error.to_string()) }),
    };
    if naming == Naming::Unclear && !patch::may_hold_edit(&patch) {
        return None;
    }

    let folder_name = folder.file_name().unwrap_or_default().to_string_lossy();
    let bug = bugs.only_one_in(&place, &folder_name);
    if bug.is_err() && is_source_file(&place, &patch) {
        return None;
    }
    let row = bug.map(|bug| {
        let parents = place.rsplit_once('/').into_iter().flat_map(|(parents, _)| parents.split('/'));
        let tool = parents.chain([&*folder_name]).find(|name| !is_named_after(name, bug));
        Row { bug: bug.to_string(), tool: tool.map(str::to_owned), patch, label: None }
    });
    Some(Entry { place, row })
}

fn naming(file: &Path) -> Naming {
    match file.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "diff" | "patch" | "txt" => Naming::Patch,
        "java" | "" => Naming::Unclear,
        // The dot of `Lang-7.1` or `Lang-7_gpt-3.5_first` starts no extension.
        extension if extension.starts_with(|c: char| c.is_ascii_digit()) => Naming::Unclear,
        _ => Naming::Other,
    }
}

/// Tools often leave the original or the patched file beside its diff. That is no second patch.
fn without_copies_of_sources(mut entries: Vec<Entry>) -> Vec<Entry> {
    let is_whole = |entry: &Entry| entry.row.as_ref().is_ok_and(|row| is_source_file(&entry.place, &row.patch));
    let bug_of = |entry: &Entry| entry.row.as_ref().ok().map(|row| row.bug.clone());
    let with_patches: HashSet<_> = entries.iter().filter(|entry| !is_whole(entry)).map(bug_of).collect();
    entries.retain(|entry| !(is_whole(entry) && with_patches.contains(&bug_of(entry))));
    entries
}

/// Whether a `.java` file is a whole class, and not bare methods.
fn is_source_file(path: &str, bytes: &[u8]) -> bool {
    let source = text::decode(bytes);
    let mut head = java::tokens(&source).into_iter().take_while(|token| !matches!(*token, "{" | "(" | "-"));
    path.ends_with(".java") && head.any(|token| matches!(token, "package" | "class" | "interface" | "enum"))
}

fn relative(folder: &Path, path: &Path) -> String {
    path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Catalog;
    use crate::record::BugId;

    const DIFF: &str = "--- a/A.java\n+++ b/A.java\n@@\n-a;\n+b;\n";
    const METHOD: &str = "int size() {\n    return 1;\n}\n";
    const CLASS: &str = "package p;\nclass A {\n    int size() {\n        return 1;\n    }\n}\n";

    fn taken(files: &[(&str, &str)]) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for (name, content) in files {
            let path = root.path().join("Tool").join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, content).unwrap();
        }
        let catalog = Catalog { active: ["Lang-3", "Lang-39"].map(BugId::new).to_vec(), deprecated: Vec::new() };
        let entries = read(&root.path().join("Tool"), &BugNames::new(&catalog)).unwrap();
        entries.into_iter().map(|entry| format!("{} {}", entry.place, entry.row.unwrap().bug)).collect()
    }

    #[test]
    fn methods_and_names_with_no_extension_are_patches() {
        let files = [("Lang-3.2", DIFF), ("Lang-3.java", METHOD), ("Lang-3.txt", METHOD), ("Lang39b_Patch20", DIFF)];
        let expected = ["Lang-3.2 Lang-3", "Lang-3.java Lang-3", "Lang-3.txt Lang-3", "Lang39b_Patch20 Lang-39"];
        assert_eq!(taken(&files), expected);
    }

    #[test]
    fn what_lies_beside_the_patches_is_passed_over() {
        let files = [
            ("LICENSE", "Free to use (as is).\n"),
            ("Main.java", CLASS),
            ("Lang-3/README", "Found in 3 minutes.\n"),
            ("Lang-3/diff", DIFF),
            ("Lang-3/patched/A.java", CLASS),
            ("Lang-39/A.java", CLASS),
        ];
        assert_eq!(taken(&files), ["Lang-3/diff Lang-3", "Lang-39/A.java Lang-39"]);
    }
}
