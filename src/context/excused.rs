//! Which lines the excused tests run. A patch that changes one of them might have been caught by such a test.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use similar::{DiffTag, TextDiff};

use super::cache::measured;
use super::tracer::{Traced, Tracer};
use crate::patch::{FileChange, Patch};
use crate::record::TestId;
use crate::text;
use crate::workspace::Workspace;

/// By the file's path below its source folder.
type Lines = BTreeMap<String, BTreeSet<u32>>;

/// On the buggy version. It is empty where the bug has no coverage.
#[derive(Default, Serialize, Deserialize)]
pub struct ExcusedCoverage(BTreeMap<TestId, Lines>);

impl ExcusedCoverage {
    pub fn measure(workspace: &mut Workspace, excused: &[TestId], trigger_timeout: Duration) -> Result<Self> {
        if excused.is_empty() {
            return Ok(Self::default());
        }
        let trace_all = |tracer: &mut Tracer| {
            let mut of_test = |case: &TestId| Ok((case.clone(), lines_of(tracer.trace(&case.without_parameters())?)));
            excused.iter().map(&mut of_test).collect::<Result<_>>().map(Self)
        };
        let mut tracer = Tracer::new(workspace, trigger_timeout);
        Ok(measured(&mut tracer, "excused", &excused, trace_all)?.unwrap_or_default())
    }

    /// The excused tests that run a line which the patch changes.
    pub fn covering(&self, patch: &Patch) -> Vec<TestId> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let changed: Vec<_> =
            patch.changes.iter().map(|change| (Path::new(&change.path), touched_lines(change))).collect();
        let is_changed = |(file, run): (&String, &BTreeSet<u32>)| {
            changed.iter().any(|(path, touched)| path.ends_with(file) && !run.is_disjoint(touched))
        };
        self.0.iter().filter(|(_, lines)| lines.iter().any(is_changed)).map(|(test, _)| test.clone()).collect()
    }
}

fn lines_of(traced: Traced) -> Lines {
    let mut lines = Lines::new();
    for usage in traced.usages {
        lines.entry(usage.file).or_default().extend(usage.lines.into_keys());
    }
    lines
}

/// The original's lines that are replaced or removed, and those on either side of an insertion. They count from 1.
fn touched_lines(change: &FileChange) -> BTreeSet<u32> {
    let before = text::decode(change.before.as_deref().unwrap_or_default());
    let after = text::decode(change.after.as_deref().unwrap_or_default());
    let mut touched = BTreeSet::new();
    for op in TextDiff::from_lines(&*before, &*after).ops() {
        let old = op.old_range();
        match op.tag() {
            DiffTag::Equal => {}
            DiffTag::Insert => touched.extend([old.start as u32, old.start as u32 + 1]),
            DiffTag::Delete | DiffTag::Replace => touched.extend(old.map(|index| index as u32 + 1)),
        }
    }
    touched
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_covers_a_changed_line_and_the_place_of_an_insertion() {
        let runs = |line| Lines::from([("a/A.java".to_owned(), BTreeSet::from([line]))]);
        let coverage =
            ExcusedCoverage(BTreeMap::from([(TestId::new("first"), runs(1)), (TestId::new("third"), runs(3))]));
        let covering = |path: &str, after: &str| {
            let change = FileChange { path: path.into(), before: Some(b"a\nb\nc\n".into()), after: Some(after.into()) };
            coverage.covering(&Patch { changes: vec![change], repairs: Vec::new() })
        };
        assert_eq!(covering("src/a/A.java", "x\nb\nc\n"), [TestId::new("first")]);
        assert_eq!(covering("src/a/A.java", "a\nb\nx\nc\n"), [TestId::new("third")]);
        assert_eq!(covering("src/a/A.java", "a\nx\nc\n"), []);
        assert_eq!(covering("src/ba/A.java", "x\nb\nc\n"), []);
    }
}
