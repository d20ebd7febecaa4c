//! All that patchdeck asks of a JVM. `java/host/Server.java` and `java/trace/AsmTracer.java` serve it.

use std::fmt::Display;
use std::path::Path;

use super::layout::{Javac, Layout, Program, TREE};
use crate::record::TestId;

pub enum Request<'a> {
    /// The first request. The two paths are those of the class loaders of JUnit and of the tracer.
    Setup { mark: &'a str, layout: &'a Layout, junit: &'a [String], tracer: &'a [String] },
    /// Reads the buggy version's classes, before any `Compile`. While idle, the JVM then practises on the source.
    Ready { source: &'a str, rehearsals: usize },
    /// Brings the class files up to date with these changed, new or deleted sources.
    Compile { changed: &'a [&'a str] },
    /// Asks how the classes of the latest `Compile` differ from the originals.
    Changes,
    /// Asks which names the JDK and the project's jars have in these packages.
    Names { packages: &'a [String] },
    /// Runs a step of the build.
    Program { program: &'a Program, recording: Recording },
    /// Each target is `Class` or `Class::method,method`.
    Test { targets: &'a [String], skipped: &'a [TestId] },
    /// Runs test classes, and tells what each leaves for the next.
    Suite { classes: &'a [String], skipped: &'a [TestId], recording: Recording },
    /// Runs a test alone, and tells which methods it used.
    Trace { test: &'a TestId, most_lines: u64 },
    /// Runs the test just traced again, and tells the values of some calls.
    Values { test: &'a TestId, most_lines: u64 },
    /// Names the lines of the spectrum, each as `file:line`, and asks which test classes can get to one.
    Watch { lines: &'a [String], test_classes: &'a [String] },
    /// Runs a test class, and tells which of the watched lines each test runs.
    Cover { class: &'a str, skipped: &'a [TestId] },
    /// Looks for a counterexample. The JVM is of no more use afterwards.
    Refute(Search<'a>),
}

#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The folder of the search's own classes.
    pub classes: &'a Path,
    /// It holds the folders `fix` and `patch`, each with what that version's build makes otherwise.
    pub scratch: &'a Path,
    /// Of the test that is to be written.
    pub class_name: &'a str,
    /// A test class, whose package and whose JUnit that test takes.
    pub pattern: &'a str,
    pub seed: u64,
    pub seconds: f64,
    /// The source files of tests that are tried first.
    pub earlier: &'a [String],
    /// The tests from which inputs are taken next.
    pub triggers: &'a [TestId],
    /// The test classes from which further ones may be.
    pub suite: &'a [String],
}

/// Whether footprints are taken, which needs ASM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recording {
    On,
    Off,
}

impl Recording {
    fn field(self) -> String {
        (self == Self::On).to_string()
    }
}

impl Request<'_> {
    /// The fields with tabs between them. A list is one field, with an item a line.
    pub(super) fn line(&self, tree: &Path) -> String {
        let fields: Vec<String> = self.fields(tree).iter().map(|field| escape(field)).collect();
        fields.join("\t") + "\n"
    }

    fn fields(&self, tree: &Path) -> Vec<String> {
        match *self {
            Self::Setup { mark, layout, junit, tracer } => {
                let test_path = paths(&layout.tested_module().test_jvm.classpath, tree);
                let root = tree.display().to_string();
                let mut fields = vec!["setup".to_owned(), mark.to_owned(), root, test_path, list(junit), list(tracer)];
                fields.extend(layout.main_calls().flat_map(|call| javac_fields("main", call, layout, tree)));
                fields.extend(layout.test_calls().flat_map(|call| javac_fields("test", call, layout, tree)));
                fields
            }
            Self::Ready { source, rehearsals } => vec!["ready".into(), paths(&[source], tree), rehearsals.to_string()],
            Self::Compile { changed } => vec!["compile".into(), paths(changed, tree)],
            Self::Names { packages } => vec!["names".into(), list(packages)],
            Self::Changes => vec!["changes".into()],
            Self::Program { program, recording } => {
                let Program { class, arguments, properties, .. } = program;
                vec!["program".into(), recording.field(), class.clone(), list(arguments), list(properties)]
            }
            Self::Suite { classes, skipped, recording } => {
                vec!["suite".into(), list(classes), list(skipped), recording.field()]
            }
            Self::Test { targets, skipped } => vec!["test".into(), list(targets), list(skipped)],
            Self::Trace { test, most_lines } => vec!["trace".into(), test.to_string(), most_lines.to_string()],
            Self::Values { test, most_lines } => vec!["values".into(), test.to_string(), most_lines.to_string()],
            Self::Watch { lines, test_classes } => vec!["watch".into(), list(lines), list(test_classes)],
            Self::Cover { class, skipped } => vec!["cover".into(), class.into(), list(skipped)],
            Self::Refute(search) => vec![
                "refute".into(),
                search.classes.display().to_string(),
                search.scratch.display().to_string(),
                search.class_name.into(),
                search.pattern.into(),
                search.seed.to_string(),
                search.seconds.to_string(),
                list(search.earlier),
                list(search.triggers),
                list(search.suite),
            ],
        }
    }
}

fn javac_fields(kind: &str, call: &Javac, layout: &Layout, tree: &Path) -> [String; 7] {
    let is_loaded = layout.modules.len() == 1 || layout.tested_module().test_jvm.classpath.contains(&call.output);
    [
        kind.to_owned(),
        is_loaded.to_string(),
        paths(&[&call.output], tree),
        list(&call.options).replace(TREE, &tree.to_string_lossy()),
        paths(&call.classpath, tree),
        paths(&call.roots, tree),
        paths(&call.files, tree),
    ]
}

/// They are absolute, since the JVM may run in a module's folder.
fn paths(relative: &[impl AsRef<Path>], tree: &Path) -> String {
    list(relative.iter().map(|path| tree.join(path).display().to_string()))
}

fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("\n")
}

fn escape(field: &str) -> String {
    field.replace('\\', "\\\\").replace('\t', "\\t").replace('\n', "\\n").replace('\r', "\\r")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_is_one_line_whatever_its_fields_hold() {
        let skipped = ["A::a[x\ty]", "B::b[\\\r]"].map(TestId::new);
        let line = Request::Cover { class: "A", skipped: &skipped }.line(Path::new("/"));
        assert_eq!(line, "cover\tA\tA::a[x\\ty]\\nB::b[\\\\\\r]\n");
    }
}
