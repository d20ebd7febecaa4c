//! The smallest experiment that runs real javac and JUnit: one class, and a one-line bug for each of its methods.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

use super::cache;

pub const BUGS: [&str; 3] = ["ant", "bee", "cow"];
const SOURCE: &str = "src/main/java/Farm.java";

pub struct Tiny {
    /// Holds the experiment, and whatever else a test needs.
    pub top: TempDir,
    pub dir: PathBuf,
    pub cache: PathBuf,
    pub bugs: usize,
}

impl Tiny {
    /// An experiment on the first `bugs` of [`BUGS`], in a folder whose name would trip a shell.
    pub fn new(bugs: usize, settings: &str) -> Self {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().canonicalize().unwrap();
        let tiny = Self { dir: root.join("Zoë's 実験 1"), cache: cache::SHARED.clone(), top, bugs };
        let methods = BUGS.map(|bug| format!("{}\n", method(bug, "return 1;"))).concat();
        tiny.write(&format!("farm/{SOURCE}"), &format!("public class Farm {{\n{methods}}}\n"));
        let test = |bug| {
            format!("    @org.junit.Test public void {bug}() {{ org.junit.Assert.assertEquals(1, Farm.{bug}()); }}\n")
        };
        tiny.write(
            "farm/src/test/java/FarmTest.java",
            &format!("public class FarmTest {{\n{}}}\n", BUGS.map(test).concat()),
        );
        for bug in BUGS {
            tiny.write(&format!("{bug}.diff"), &diff(bug, "return 1;", "return 0;"));
        }
        tiny.write("manifest.csv", &format!("bug_id\n{}\n", BUGS[..bugs].join("\n")));
        tiny.set(settings);
        tiny
    }

    /// For a test that looks at the cache, or at the work of filling it.
    pub fn with_own_cache(self) -> Self {
        let own = self.dir.with_file_name("cache");
        cache::seed(&own);
        Self { cache: own, ..self }
    }

    /// Replaces all settings but the subject. `arms` defaults to `vanilla` alone.
    pub fn set(&self, settings: &str) {
        let arms = if settings.starts_with("arms") { "" } else { "arms = ['vanilla']\n" };
        let bug = |bug| format!("bugs.{bug} = {{ triggers = ['FarmTest::{bug}'], inject = '{bug}.diff' }}\n");
        let subject = format!("[subject]\nkind = 'local'\nroot = 'farm'\n{}", BUGS.map(bug).concat());
        self.write("experiment.toml", &format!("{arms}{settings}\n{subject}"));
    }

    /// An experiment on one bug of the real Defects4J.
    pub fn of_defects4j(bug: &str, settings: &str) -> Self {
        let experiment = Self::new(1, "");
        experiment.write("manifest.csv", &format!("bug_id\n{bug}\n"));
        experiment.write("experiment.toml", settings);
        experiment
    }

    /// Another experiment on the same bugs, with the same cache.
    pub fn sibling(&self, settings: &str) -> Self {
        Self { cache: self.cache.clone(), ..Self::new(self.bugs, settings) }
    }

    pub fn write(&self, name: &str, text: &str) {
        let path = self.dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// `patchdeck COMMAND DIR REST...`
    pub fn command(&self, words: &str) -> Command {
        let mut words = words.split(' ');
        let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
        command.args(words.next()).arg(&self.dir).args(words).env("PATCHDECK_CACHE", &self.cache).stdin(Stdio::null());
        command
    }

    /// All that a command printed, once its exit code is checked.
    pub fn expect(&self, words: &str, code: i32) -> String {
        said(&self.command(words).output().unwrap(), code)
    }

    pub fn read_json(&self, path: &str) -> Value {
        serde_json::from_slice(&fs::read(self.dir.join(path)).unwrap()).unwrap()
    }

    /// Every receipt, in the order of bug and file name.
    pub fn receipts(&self) -> Vec<Value> {
        let is_receipt = |path: &PathBuf| path.extension().is_some_and(|end| end == "json");
        let paths = files(&self.dir.join("receipts")).into_iter().filter(is_receipt);
        paths.map(|path| serde_json::from_slice(&fs::read(path).unwrap()).unwrap()).collect()
    }
}

pub fn said(output: &Output, code: i32) -> String {
    let text = String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned();
    assert_eq!(output.status.code(), Some(code), "{text}");
    text
}

fn method(bug: &str, body: &str) -> String {
    format!("    public static int {bug}() {{ {body} }}")
}

fn diff(bug: &str, from: &str, to: &str) -> String {
    let line = BUGS.iter().position(|other| *other == bug).unwrap() + 2;
    format!("--- a/{SOURCE}\n+++ b/{SOURCE}\n@@ -{line} +{line} @@\n-{}\n+{}\n", method(bug, from), method(bug, to))
}

/// The bug that a first prompt is about.
pub fn bug_of(prompt: &str) -> &'static str {
    BUGS.into_iter().find(|bug| prompt.contains(&method(bug, "return 0;")[4..])).expect(prompt)
}

/// A reply that gives the bug's method this body. `return 1;` fixes it.
pub fn reply(bug: &str, body: &str) -> String {
    format!("```diff\n{}```\n", diff(bug, "return 0;", body))
}

/// Every file under `dir`, sorted.
pub fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(900), "waited in vain until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// A process that ends with the test, however that ends.
pub struct Running(pub Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.stdout(Stdio::null()).spawn().unwrap())
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        wait_until("the process ends", || self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
