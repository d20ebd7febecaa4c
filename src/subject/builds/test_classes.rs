//! Which of a project's test sources are classes that a runner would run.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::jvm::Javac;
use crate::{java, text};

/// After `@`, these make a method or a class a test.
const ANNOTATIONS: [&str; 8] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Nested", "RunWith", "Suite"];

/// The top-level class of a test source.
pub struct TestClass {
    /// With its package.
    pub name: String,
    pub file: String,
    pub source: String,
}

/// Those of a call's sources, in order.
pub fn test_classes_in(tree: &Path, call: &Javac) -> Result<Vec<TestClass>> {
    let mut classes = Vec::new();
    for file in &call.files {
        let bytes = fs::read(tree.join(file)).with_context(|| format!("cannot read {file}"))?;
        classes.push(TestClass::new(file, text::decode(&bytes).into_owned()));
    }
    classes.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(classes)
}

impl TestClass {
    pub fn new(file: &str, source: String) -> Self {
        let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
        let name = java::package_of(&source).map_or_else(|| stem.to_string(), |package| format!("{package}.{stem}"));
        Self { name, file: file.to_owned(), source }
    }

    pub fn simple_name(&self) -> &str {
        java::simple_name(&self.name)
    }

    pub fn is_run_by_maven(&self) -> bool {
        self.is_named_as_test() && self.is_concrete()
    }

    /// Whatever its name, it has tests of its own or inherits some.
    pub fn has_tests(&self) -> bool {
        let tokens = java::tokens(&self.source);
        let is_test = |pair: &[&str]| ["@", "."].contains(&pair[0]) && ANNOTATIONS.contains(&pair[1]);
        let inherits = |pair: &[&str]| {
            ["extends", "implements"].contains(&pair[0]) && (pair[1].contains("Test") || self.is_named_as_test())
        };
        self.is_concrete() && tokens.windows(2).any(|pair| is_test(pair) || inherits(pair))
    }

    /// Whether it names something below a package, such as `org.testng.`.
    pub fn imports(&self, package: &str) -> bool {
        let imported = self.source.lines().filter_map(|line| line.trim_start().strip_prefix("import "));
        imported.map(|name| name.trim_start_matches("static ")).any(|name| name.starts_with(package))
    }

    fn is_named_as_test(&self) -> bool {
        let name = self.simple_name();
        name.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end))
    }

    fn is_concrete(&self) -> bool {
        let tokens = java::tokens(&self.source);
        let declaration = tokens.windows(2).position(|pair| pair == ["class", self.simple_name()]);
        declaration.is_some_and(|at| !tokens[at.saturating_sub(2)..at].contains(&"abstract"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn maven_goes_by_the_name_and_gradle_by_the_content() {
        let kinds = |name: &str, rest: &str| {
            let class = TestClass::new(&format!("t/{name}.java"), format!("/* x */ package a . b;\n{rest}"));
            assert_eq!(class.name, format!("a.b.{name}"));
            (class.is_run_by_maven(), class.has_tests())
        };
        assert_eq!(kinds("ATest", "class ATest { @Test void a() {} }"), (true, true));
        assert_eq!(kinds("ASpec", "class ASpec { @org.junit.Test void a() {} }"), (false, true));
        assert_eq!(kinds("TestData", "class TestData { int size; }"), (true, false));
        assert_eq!(kinds("BTest", "class BTest extends junit.framework.TestCase {}"), (true, true));
        assert_eq!(kinds("BaseTest", "abstract class BaseTest { @Test void a() {} }"), (false, false));
    }
}
