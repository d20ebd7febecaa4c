//! A checkout for Defects4J's own commands, with no part of patchdeck.

use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

/// Most systems have it. The options make Java take it for en_US, as Defects4J's tests expect.
const LOCALE: &str = "C.UTF-8";
const JAVA_OPTIONS: &str = "-Duser.language=en -Duser.country=US";

pub struct Checkout(TempDir);

impl Checkout {
    /// `version` is `b` for the buggy one, and `f` for the fixed.
    pub fn new(bug: &str, version: char) -> Self {
        let (project, number) = bug.rsplit_once('-').expect("a bug is named as Lang-1 is");
        let checkout = Self(tempfile::tempdir().unwrap());
        let version = format!("{number}{version}");
        let made = checkout.run("defects4j", &["checkout", "-p", project, "-v", &version, "-w", "."]);
        assert!(made.status.success(), "{bug}: {}", String::from_utf8_lossy(&made.stderr));
        checkout
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn with_patch<T>(&self, diff: &[u8], work: impl FnOnce() -> T) -> T {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, diff).unwrap();
        let path = file.path().to_str().unwrap();
        assert!(self.run("git", &["apply", "--allow-empty", path]).status.success(), "git refuses a patch");
        let result = work();
        assert!(self.run("git", &["apply", "--allow-empty", "-R", path]).status.success());
        result
    }

    pub fn run(&self, program: &str, arguments: &[&str]) -> Output {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(self.dir()).env("LC_ALL", LOCALE).env("JAVA_TOOL_OPTIONS", JAVA_OPTIONS);
        command.output().expect(program)
    }
}
