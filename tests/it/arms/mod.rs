//! The arms, with real javac and JUnit: what their prompts hold, and what they must not.

mod editions;
mod leaks;
mod spectrum;
mod tracing;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

struct Experiment {
    dir: TempDir,
}

impl Experiment {
    /// A copy of the folder `source` of this repository.
    fn copy_of(source: &str) -> Self {
        let experiment = Self { dir: tempfile::tempdir().unwrap() };
        crate::support::cache::seed(&experiment.dir.path().join("cache"));
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(source);
        for file in files(&source) {
            experiment.write(file.strip_prefix(&source).unwrap().to_str().unwrap(), fs::read(&file).unwrap());
        }
        experiment
    }

    fn path(&self, relative: &str) -> PathBuf {
        self.dir.path().join("experiment").join(relative)
    }

    fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), contents).unwrap();
    }

    fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    fn json(&self, relative: &str) -> Value {
        serde_json::from_str(&self.read(relative)).unwrap()
    }

    /// `patchdeck COMMAND DIR ARGS`.
    fn command(&self, command: &[&str], args: &[&str]) -> Command {
        let mut patchdeck = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
        patchdeck.args(command).arg(self.path("")).args(args).env("PATCHDECK_CACHE", self.dir.path().join("cache"));
        patchdeck
    }

    fn run(&self, command: &[&str], args: &[&str]) -> String {
        succeed(&mut self.command(command, args))
    }

    /// The first prompts, without the controls.
    fn survey(&self, bug: &str) -> Value {
        serde_json::from_str(&self.run(&["debug", "context"], &[bug])).unwrap()
    }
}

fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = walkdir::WalkDir::new(dir).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path).collect()
}

fn succeed(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{command:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}
