//! Lays a bug's stored diffs over its stored originals, to see what they make of them.

use std::cell::RefCell;
use std::collections::HashMap;

use super::inspector::Inspector;
use super::tokens::Lexed;
use crate::patch::{FileChange, Patch};
use crate::record::BugId;
use crate::store::paths;
use crate::text;

/// What a receipt says of its patch, worked out afresh.
pub struct Replayed {
    pub result_hash: String,
    pub tokens_hash: String,
    /// Sorted.
    pub changed_files: Vec<String>,
    pub changed_lines: u32,
}

/// Reads and lexes each original once.
pub struct Replayer<'a> {
    bug: &'a BugId,
    originals: RefCell<HashMap<String, Option<Vec<u8>>>>,
    lexed: HashMap<String, Lexed>,
}

impl<'a> Replayer<'a> {
    pub fn new(bug: &'a BugId) -> Self {
        Self { bug, originals: RefCell::default(), lexed: HashMap::new() }
    }

    /// A diff that does not fit is a fault of `path`.
    pub fn replay(&mut self, inspector: &mut Inspector, path: &str, diff: &[u8]) -> Option<Replayed> {
        let original = |file: &str| {
            let read = || inspector.folder.read(&paths::original(self.bug, file)).ok()?;
            self.originals.borrow_mut().entry(file.to_owned()).or_insert_with(read).clone()
        };
        let patch = match Patch::from_canonical(diff, original) {
            Ok(patch) => patch,
            Err(error) => {
                let originals = paths::original(self.bug, "");
                inspector.fault(path, format_args!("does not fit the files in {originals}: {error:#}"));
                return None;
            }
        };

        let mut changed_files: Vec<String> = patch.changes.iter().map(|change| change.path.clone()).collect();
        changed_files.sort();
        Some(Replayed {
            result_hash: patch.result_hash(),
            tokens_hash: self.tokens_hash(patch),
            changed_files,
            changed_lines: changed_lines(diff),
        })
    }

    /// The same as [`Patch::tokens_hash`], which is the `result_hash` of the patch's changes in tokens.
    fn tokens_hash(&mut self, patch: Patch) -> String {
        let is_java_edit =
            |change: &FileChange| change.path.ends_with(".java") && change.before.is_some() && change.after.is_some();
        if !patch.changes.iter().all(is_java_edit) {
            return patch.tokens_hash();
        }

        let in_tokens = |change: FileChange| {
            let before = change.before?;
            let lex = || Lexed::new(text::decode(&before).into_owned());
            let lexed = self.lexed.entry(change.path.clone()).or_insert_with(lex);
            let tokens = lexed.changed_tokens(&text::decode(&change.after?))?;
            Some(FileChange { path: change.path, before: None, after: Some(tokens.into_bytes()) })
        };
        Patch { changes: patch.changes.into_iter().filter_map(in_tokens).collect(), ..Patch::default() }.result_hash()
    }
}

/// Lines added plus lines removed, in a canonical diff.
fn changed_lines(diff: &[u8]) -> u32 {
    let mut is_in_hunk = false;
    let mut changed = 0;
    for line in diff.split(|&byte| byte == b'\n') {
        match line.first() {
            Some(b'@') => is_in_hunk = true,
            Some(b'd') => is_in_hunk = false,
            Some(b'+' | b'-') if is_in_hunk => changed += 1,
            _ => {}
        }
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn change(path: &str, before: Option<&str>, after: Option<&str>) -> FileChange {
        FileChange { path: path.into(), before: before.map(Vec::from), after: after.map(Vec::from) }
    }

    #[test]
    fn the_short_cuts_agree_with_the_patch_itself() {
        let edit = change("B.java", Some("int a;\n-- x\n"), Some("int b;\n++ y"));
        let layout = change("A.java", Some("int a;\n"), Some("int\n  a; // why\n"));
        let added = change("C.java", None, Some("class C {}\n"));
        let resource = change("d.txt", Some("a\n"), Some("a \n"));
        for changes in [vec![], vec![edit.clone(), layout.clone()], vec![layout], vec![edit, added], vec![resource]] {
            let patch = Patch { changes, ..Patch::default() };
            assert_eq!(Replayer::new(&BugId::new("Lang-1")).tokens_hash(patch.clone()), patch.tokens_hash());
            assert_eq!(changed_lines(&patch.diff()), patch.changed_lines());
        }
    }
}
