//! What `defects4j test` says of each test: its files `all_tests` and `failing_tests`, and Ant's counts.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::ant_log::task_line;
use crate::failure::{self, TestFailure};
use crate::record::TestId;
use crate::text;

/// How much of each file is read.
const RESULTS_LIMIT: u64 = 24 << 20;

/// A run starts from a tree that has neither.
pub struct ResultFiles {
    started: PathBuf,
    failing: PathBuf,
}

impl ResultFiles {
    pub fn in_tree(tree: &Path) -> Self {
        Self { started: tree.join("all_tests"), failing: tree.join("failing_tests") }
    }

    /// They appear with the first test class.
    pub fn have_begun(&self) -> bool {
        self.started.exists()
    }

    pub fn count_started(&self) -> u32 {
        read(&self.started).lines().count() as u32
    }

    pub fn started(&self, test_classes: &[String]) -> Vec<TestId> {
        read(&self.started).lines().filter_map(|name| started_test(name, test_classes)).collect()
    }

    /// Version 2 keeps a test's `[parameters]` in its name, and version 3 drops them.
    pub fn failures(&self) -> Vec<TestFailure> {
        failure::parse_failing_tests(&read(&self.failing))
    }
}

fn read(path: &Path) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(path).and_then(|file| file.take(RESULTS_LIMIT).read_to_end(&mut bytes));
    text::decode(&bytes).into_owned()
}

/// Reads JUnit's `method(Class)` and `method[parameters](Class)`. Other names vary from run to run.
fn started_test(name: &str, test_classes: &[String]) -> Option<TestId> {
    let (case, owner) = name.trim_end().strip_suffix(')')?.rsplit_once('(')?;
    let method = case.split('[').next()?;
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_$.".contains(c));
    (is_name(method) && is_name(owner))
        .then(|| TestId::new(format!("{}::{case}", class_of(owner, method, test_classes))))
}

/// Defects4J takes a JUnit 3 test's class from its object, whatever its name says. A suite of Collections calls its
/// tests `method(SimpleName.method)`, so that class is looked up.
fn class_of<'a>(owner: &'a str, method: &str, test_classes: &'a [String]) -> &'a str {
    let Some(path) = owner.strip_suffix(method).and_then(|rest| rest.strip_suffix('.')) else { return owner };
    let simple_name = path.split('.').next().unwrap_or(path);
    let known = test_classes.iter().find(|class| class.rsplit('.').next() == Some(simple_name));
    known.map_or(owner, String::as_str)
}

/// Neither file tells of a test that an assumption aborted. Ant counts them for each class, with the ignored ones.
#[derive(Default)]
pub struct SkipCounter {
    class: String,
    /// A class is here once for each of its skipped tests.
    pub skipped: Vec<TestId>,
}

impl SkipCounter {
    pub fn read(&mut self, line: &str) {
        let Some(("junit", text)) = task_line(line) else { return };
        if let Some(class) = text.strip_prefix("Running ").filter(|class| !class.contains(' ')) {
            class.clone_into(&mut self.class);
        } else if let Some((_, rest)) = text.strip_prefix("Tests run: ").and_then(|it| it.split_once("Skipped: ")) {
            let count: u16 = rest.split(',').next().and_then(|count| count.parse().ok()).unwrap_or(0);
            self.skipped.extend(std::iter::repeat_n(TestId::new(&self.class), count.into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_started_test_is_named_as_its_failure_would_be() {
        let classes = ["a.map.FlatTest".to_owned()];
        let named = |name| started_test(name, &classes).map(|test| test.to_string());
        assert_eq!(named("adds[0: f(1)](a.B$C)").unwrap(), "a.B$C::adds[0: f(1)]");
        assert_eq!(named("adds(a.B) ").unwrap(), "a.B::adds");
        assert_eq!(named("testPut(FlatTest.testPut) ").unwrap(), "a.map.FlatTest::testPut");
        assert_eq!(named("testPut(FlatTest.bulkTestKeys.testPut) ").unwrap(), "a.map.FlatTest::testPut");
        assert_eq!(named("case 7 at 12:00 (fast)"), None);
    }

    #[test]
    fn skipped_tests_are_counted_for_their_class() {
        let mut counter = SkipCounter::default();
        for (class, skipped) in [("a.ATest", 2), ("a.BTest", 0)] {
            counter.read(&format!("    [junit] Running {class}"));
            counter.read("    [junit] Running a query now");
            counter.read(&format!(
                "    [junit] Tests run: 3, Failures: 0, Errors: 0, Skipped: {skipped}, Time elapsed: 1 sec"
            ));
        }
        assert_eq!(counter.skipped, ["a.ATest", "a.ATest"].map(TestId::new));
    }
}
