//! QuixBugs and HumanEval-Java. Each program becomes a project of its own, so that none sees another, or its fix.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use super::benchmark::Benchmark;
use crate::config::{BugSettings, BuildTool, SubjectKind, UsageError};
use crate::patch::{FileChange, Patch};
use crate::record::BugId;
use crate::{java, store, text};

/// Where a benchmark keeps a program, its fix and its test. `NAME` stands for the program's.
pub struct Suite {
    buggy: &'static str,
    fixed: &'static str,
    test: &'static str,
    /// Classes that a program or its test may name.
    shared: &'static [&'static str],
    shared_by_tests: &'static [&'static str],
}

impl Suite {
    pub const ALL: [Self; 2] = [
        Self {
            buggy: "java_programs/NAME.java",
            fixed: "correct_java_programs/NAME.java",
            test: "java_testcases/junit/NAME_TEST.java",
            shared: &["java_programs/Node.java", "java_programs/WeightedEdge.java"],
            shared_by_tests: &["java_testcases/junit/QuixFixOracleHelper.java"],
        },
        Self {
            buggy: "src/main/java/humaneval/buggy/NAME.java",
            fixed: "src/main/java/humaneval/correct/NAME.java",
            test: "src/test/java/humaneval/TEST_NAME.java",
            shared: &[],
            shared_by_tests: &[],
        },
    ];

    pub fn is_in(&self, top: &Path) -> bool {
        top.join(self.buggy).parent().is_some_and(Path::is_dir)
    }

    pub fn read(&self, top: &Path) -> Result<Benchmark> {
        let mut benchmark = Benchmark::default();
        benchmark.subject.kind = SubjectKind::Local;
        benchmark.subject.build = Some(BuildTool::Javac);
        let files = store::list(&top.join(self.buggy).with_file_name(""))?;
        let names = files.iter().filter_map(|file| file.strip_suffix(".java"));
        for name in names.filter(|name| top.join(self.test.replace("NAME", name)).is_file()) {
            self.add(&mut benchmark, top, name)?;
        }
        Ok(benchmark)
    }

    fn add(&self, benchmark: &mut Benchmark, top: &Path, name: &str) -> Result<()> {
        let read = |pattern: &str| Source::read(&top.join(pattern.replace("NAME", name)));
        let buggy = read(self.buggy)?;
        let fixed = read(self.fixed)?;
        let test = read(self.test)?;
        let program_path = buggy.path_in("main");
        let change = FileChange {
            path: program_path,
            before: Some(buggy.text.clone().into_bytes()),
            after: Some(fixed.in_place_of(&buggy).into_bytes()),
        };

        let root = format!("projects/{name}");
        let mut sources = vec![("main", buggy), ("test", test)];
        let shared = self
            .shared_by_tests
            .iter()
            .map(|path| ("test", path))
            .chain(self.shared.iter().rev().map(|path| ("main", path)));
        for (set, path) in shared {
            let class = Path::new(path).file_stem().unwrap_or_default().to_string_lossy();
            if sources.iter().any(|(_, source)| java::tokens(&source.text).contains(&&*class)) {
                sources.push((set, read(path)?));
            }
        }
        benchmark
            .files
            .extend(sources.into_iter().map(|(set, it)| (format!("{root}/{}", it.path_in(set)), it.text.into_bytes())));

        let fix = format!("fixes/{name}.diff");
        benchmark.files.insert(fix.clone(), Patch { changes: vec![change], repairs: Vec::new() }.diff());
        let bug = BugSettings { root: Some(root.into()), fix: Some(fix.into()), ..BugSettings::default() };
        benchmark.subject.bugs.insert(name.to_owned(), bug);
        benchmark.bugs.push(BugId::new(name));
        Ok(())
    }
}

struct Source {
    file_name: String,
    package: String,
    text: String,
}

impl Source {
    fn read(path: &Path) -> Result<Self> {
        let lacking = || UsageError(format!("cannot read {}. Is the benchmark's clone whole?", path.display()));
        let text =
            text::decode(&fs::read(path).with_context(lacking)?).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let file_name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { file_name, package: java::package_of(&text).unwrap_or_default(), text })
    }

    /// `set` is `main` or `test`.
    fn path_in(&self, set: &str) -> String {
        let folders: String = self.package.split_terminator('.').map(|part| format!("{part}/")).collect();
        format!("src/{set}/java/{folders}{}", self.file_name)
    }

    /// The fixed program in the buggy one's package, from which it then need import nothing.
    fn in_place_of(&self, buggy: &Self) -> String {
        let own_import = format!("import {}.", buggy.package);
        let is_needed = |line: &&str| !line.starts_with(&own_import) || buggy.text.contains(line.trim_end());
        String::from_iter(self.text.split_inclusive('\n').filter(is_needed)).replace(&self.package, &buggy.package)
    }
}
