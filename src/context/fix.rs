//! Where the developer's fix lies. This is oracle: it may shape a prompt only as `fault_location` allows.

use std::collections::BTreeSet;
use std::rc::Rc;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::sources::{Located, SourceFile, Sources};
use crate::patch::Patch;
use crate::record::{FaultLocation, MethodKey};
use crate::{java, text};

pub struct FixPlace {
    pub files: Vec<ChangedFile>,
}

/// An existing Java file that the fix changes.
pub struct ChangedFile {
    pub file: Rc<SourceFile>,
    /// Those whose code the fix changes or removes.
    pub methods: Vec<Located>,
    /// The lines of code that it changes or removes, and those before which it inserts.
    pub changed: BTreeSet<u32>,
    pub insertions: BTreeSet<u32>,
}

impl FixPlace {
    pub fn new(fix: &Patch, sources: &Sources) -> Self {
        let files = fix.changes.iter().filter_map(|change| {
            let after = text::decode(change.after.as_deref().unwrap_or_default());
            Some(ChangedFile::new(sources.at(&change.path)?, &after))
        });
        Self { files: files.filter(|file| file.lines().next().is_some()).collect() }
    }

    pub fn methods(&self) -> impl Iterator<Item = MethodKey> {
        self.files.iter().flat_map(|file| &file.methods).map(Located::key)
    }

    /// What the model is told at `level`.
    pub fn describe(&self, level: FaultLocation) -> String {
        if self.files.is_empty() {
            return "the fix changes no existing Java code".into();
        }
        self.files.iter().map(|file| file.describe(level)).collect()
    }
}

impl ChangedFile {
    fn new(file: Rc<SourceFile>, after: &str) -> Self {
        let methods = changed_methods(&file, after);

        let old = code_lines(&file.lines.join("\n"));
        let new = code_lines(after);
        let code = |lines: &[(u32, String)]| lines.iter().map(|(_, code)| code.clone()).collect::<Vec<_>>();
        let mut changed = BTreeSet::new();
        let mut insertions = BTreeSet::new();
        for operation in capture_diff_slices(Algorithm::Myers, &code(&old), &code(&new)) {
            let range = operation.old_range();
            match operation.tag() {
                DiffTag::Equal => {}
                DiffTag::Insert => insertions.extend(old.get(range.start).or(old.last()).map(|(line, _)| line)),
                DiffTag::Delete | DiffTag::Replace => changed.extend(old[range].iter().map(|(line, _)| line)),
            }
        }
        Self { file, methods, changed, insertions }
    }

    pub fn lines(&self) -> impl Iterator<Item = u32> {
        self.changed.union(&self.insertions).copied()
    }

    fn describe(&self, level: FaultLocation) -> String {
        let mut places: Vec<String> = match level {
            FaultLocation::None | FaultLocation::Class => Vec::new(),
            FaultLocation::Method => self.methods.iter().map(|changed| changed.method().label()).collect(),
            FaultLocation::Line => self.lines().map(|line| self.describe_line(line)).collect(),
        };
        if places.is_empty() && level == FaultLocation::Method {
            places.push("outside its existing methods".into());
        }
        format!("\n  {}{}", self.file.path, places.iter().map(|place| format!("\n    {place}")).collect::<String>())
    }

    fn describe_line(&self, line: u32) -> String {
        let what = if self.changed.contains(&line) { "line" } else { "code is missing before line" };
        format!("{what} {line}, in {}: {}", self.file.label_at(line), text::clip(self.file.line(line).trim(), 160))
    }
}

/// The methods of which `after` has no twin, token for token.
fn changed_methods(file: &Rc<SourceFile>, after: &str) -> Vec<Located> {
    let kept: Vec<_> =
        java::methods(after).into_iter().map(|method| (method.class, java::tokens(&after[method.bytes]))).collect();
    let survives = |old: &Located| {
        let tokens = java::tokens(old.source());
        kept.iter().any(|(class, kept)| *class == old.method().class && *kept == tokens)
    };
    file.methods().filter(|old| !survives(old)).collect()
}

/// Each line that has code, with its tokens. Comments and layout are no part of a fault.
fn code_lines(source: &str) -> Vec<(u32, String)> {
    let mut lines: Vec<(u32, String)> = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for token in java::tokens(source) {
        let at = token.as_ptr().addr() - source.as_ptr().addr();
        line += source[counted..at].matches('\n').count() as u32;
        counted = at;
        match lines.last_mut().filter(|(last, _)| *last == line) {
            Some((_, code)) => code.extend([" ", token]),
            None => lines.push((line, token.to_owned())),
        }
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: &str = "class A {\n  int f() {\n    return 1;\n  }\n  void g() {\n    f();\n  }\n  void h() {}\n}\n";

    fn changed(after: &str) -> ChangedFile {
        ChangedFile::new(Rc::new(SourceFile::new("A.java", false, BEFORE)), after)
    }

    #[test]
    fn each_level_tells_no_more_than_its_own() {
        let file =
            changed(&BEFORE.replace('1', "2").replace("    f();", "    h();\n    f();").replace("{}", "{ /* */ }"));
        assert_eq!(file.describe(FaultLocation::Class), "\n  A.java");
        assert_eq!(file.describe(FaultLocation::Method), "\n  A.java\n    A.f()\n    A.g()");
        let lines = "\n  A.java\n    line 3, in A.f(): return 1;\n    code is missing before line 6, in A.g(): f();";
        assert_eq!(file.describe(FaultLocation::Line), lines);
    }

    #[test]
    fn an_added_method_changes_no_existing_one() {
        let file = changed(&BEFORE.replace("  void g", "  void added() {\n  }\n  void g"));
        assert_eq!(file.describe(FaultLocation::Method), "\n  A.java\n    outside its existing methods");
    }
}
