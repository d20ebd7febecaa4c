//! The baseline: Defects4J's own commands, as a lab's script would use them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A script must end a hang somehow. In seconds.
const TRIGGER_LIMIT: &str = "30";
const SUITE_LIMIT: &str = "900";

pub struct Checkout {
    dir: PathBuf,
}

impl Checkout {
    /// `version` is `b` for the buggy one, and `f` for the fixed.
    pub fn new(scratch: &Path, bug: &str, version: char) -> Self {
        let dir = scratch.join(bug);
        let (project, number) = bug.rsplit_once('-').expect("a bug is named as Lang-1 is");
        fs::create_dir_all(&dir).unwrap();
        let checkout = Self { dir };
        let version = format!("{number}{version}");
        let made = checkout.run("defects4j", &["checkout", "-p", project, "-v", &version, "-w", "."]);
        assert!(made.status.success(), "{bug}: {}", String::from_utf8_lossy(&made.stderr));
        checkout
    }

    pub fn compiles(&self) -> bool {
        self.run("defects4j", &["compile"]).status.success()
    }

    pub fn triggers(&self) -> Vec<String> {
        let listed = self.run("defects4j", &["export", "-p", "tests.trigger"]).stdout;
        String::from_utf8_lossy(&listed).lines().map(String::from).collect()
    }

    pub fn passes(&self, trigger: &str) -> bool {
        let tested = self.run("timeout", &[TRIGGER_LIMIT, "defects4j", "test", "-t", trigger]);
        tested.stdout.starts_with(b"Failing tests: 0")
    }

    /// `None` where the suite did not end.
    pub fn failing_tests(&self) -> Option<Vec<String>> {
        let tested = self.run("timeout", &[SUITE_LIMIT, "defects4j", "test"]);
        let said = String::from_utf8_lossy(&tested.stdout);
        let names = said.lines().filter_map(|line| line.strip_prefix("  - ")).map(String::from);
        tested.status.success().then(|| names.collect())
    }

    pub fn with_patch<T>(&self, diff: &str, work: impl FnOnce() -> T) -> T {
        let path = self.dir.with_extension("diff");
        fs::write(&path, diff).unwrap();
        let path = path.to_str().unwrap();
        assert!(self.run("git", &["apply", "--allow-empty", path]).status.success(), "git refuses {diff}");
        let result = work();
        assert!(self.run("git", &["apply", "--allow-empty", "-R", path]).status.success());
        result
    }

    fn run(&self, program: &str, arguments: &[&str]) -> Output {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.dir).env("LC_ALL", "en_US.UTF-8");
        command.output().expect(program)
    }
}
