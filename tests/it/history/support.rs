use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

use crate::support::ladder::edit;
use crate::support::tiny::{Tiny, said};

pub const SPAN: &str = "src/main/java/org/tally/core/Span.java";

pub struct History {
    pub experiment: Tiny,
    pub repo: PathBuf,
}

impl History {
    /// The experiment's folder does not exist yet.
    pub fn built_with(tool: &str) -> Self {
        let experiment = Tiny::new(0, "");
        fs::remove_dir_all(&experiment.dir).unwrap();
        let repo = experiment.dir.with_file_name("my tally");
        let make = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/history/make");
        said(&Command::new(make).arg(tool).arg(&repo).output().unwrap(), 0);
        Self { experiment, repo }
    }

    pub fn git(&self, words: &str) -> String {
        said(&Command::new("git").args(words.split(' ')).current_dir(&self.repo).output().unwrap(), 0).trim().to_owned()
    }

    /// The name that `mine` gives the commit with this tag.
    pub fn bug(&self, tag: &str) -> String {
        format!("my-tally-{:.7}", self.git(&format!("rev-parse {tag}")))
    }

    pub fn mine_command(&self, options: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_patchdeck"));
        command.arg("mine").arg(&self.repo).arg(&self.experiment.dir).args(options.split_whitespace());
        command.env("PATCHDECK_CACHE", &self.experiment.cache);
        command
    }

    /// Each candidate's line of JSON.
    pub fn mine(&self, options: &str) -> Vec<Value> {
        let output = self.mine_command(options).arg("--json").output().unwrap();
        said(&output, 0);
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn assert_finds_the_bugs_and_no_decoy(&self, candidates: &[Value]) {
        let expected = [
            ("broken", "does not build"),
            ("flaky", "flaky"),
            ("bug-across-modules", "bug"),
            ("merge", "merge commit"),
            ("refactoring", "refactoring"),
            ("feature", "new feature"),
            ("bug-in-core", "bug"),
        ];
        assert_eq!(candidates.len(), expected.len(), "{candidates:#?}");
        for (candidate, (tag, kind)) in candidates.iter().zip(expected) {
            assert_eq!(candidate["commit"], self.git(&format!("rev-parse {tag}")));
            assert!(candidate["reason"].as_str().unwrap().starts_with(&format!("{kind}: ")), "{candidate}");
            assert_eq!(candidate["bug_id"].as_str(), (kind == "bug").then(|| self.bug(tag)).as_deref());
        }
    }

    /// Settings for these bugs, each a name and a revision.
    pub fn list_by_hand(&self, settings: &str, bugs: &[(&str, &str)]) {
        let tables: String =
            bugs.iter().map(|(name, commit)| format!("bugs.{name}.fix_commit = '{commit}'\n")).collect();
        let subject = format!("[subject]\nkind = 'git'\nrepo = '../my tally'\n{tables}");
        self.experiment.write("experiment.toml", &format!("{settings}\n{subject}"));
        let rows: String = bugs.iter().map(|(name, _)| format!("{name}\n")).collect();
        self.experiment.write("manifest.csv", &rows);
    }
}

/// A reply that repairs the bug which the prompt is about.
pub fn fix_for(prompt: &str) -> String {
    match prompt.contains("countsBothEnds") && !prompt.contains("chargesTheLastDay") {
        true => edit(SPAN, "        return lastDay - firstDay;", "        return 1 + lastDay - firstDay;"),
        false => holds_when("firstDay <= day && lastDay >= day"),
    }
}

pub fn holds_when(condition: &str) -> String {
    edit(SPAN, "        return firstDay <= day && day < lastDay;", &format!("        return {condition};"))
}
