//! Instances in the form of SWE-bench, Multi-SWE-bench or GitBug-Java: a repository, a commit and two diffs.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::benchmark::Benchmark;
use crate::config::{self, BugSettings, SubjectKind, UsageError};
use crate::record::{BugId, Day, TestId, is_safe_name};
use crate::text::{clip, shell_word};

const MOST_MIB: u64 = 512;

#[derive(Deserialize)]
struct Instance {
    instance_id: Option<String>,
    org: Option<String>,
    #[serde(alias = "repository")]
    repo: String,
    number: Option<u64>,
    commit_hash: Option<String>,
    #[serde(alias = "previous_commit_hash")]
    base_commit: Option<String>,
    #[serde(default)]
    base: Value,
    #[serde(alias = "fix_patch", alias = "bug_patch")]
    patch: String,
    test_patch: Option<String>,
    #[serde(default, alias = "commit_timestamp")]
    created_at: Value,
    /// A list, or a string that holds one.
    #[serde(default, rename = "FAIL_TO_PASS")]
    fail_to_pass: Value,
}

pub fn read(file: &Path) -> Result<Benchmark> {
    let mut benchmark = Benchmark::default();
    benchmark.subject.kind = SubjectKind::Git;
    let mut to_clone = BTreeSet::new();
    for (number, value) in (1..).zip(values_in(file)?) {
        let wrong = |why: &dyn std::fmt::Display| UsageError(format!("{}, instance {number}: {why}", file.display()));
        let instance = Instance::deserialize(value).map_err(|error| wrong(&error))?;
        let clone = instance.clone_near(file).unwrap_or_else(|| {
            let clone = format!("repos/{}", instance.full_repo().replace('/', "__"));
            to_clone.insert((format!("https://github.com/{}", instance.full_repo()), clone.clone()));
            clone.into()
        });
        instance.add_to(&mut benchmark, clone).map_err(|error| wrong(&error))?;
    }
    benchmark.steps =
        to_clone.iter().map(|(url, to)| format!("git clone {} {}", shell_word(url), shell_word(to))).collect();
    Ok(benchmark)
}

/// A line for each, or one list of them.
fn values_in(file: &Path) -> Result<Vec<Value>> {
    let wrong = |why: &str| UsageError(format!("{} {why}", file.display()));
    ensure!(
        file.metadata()?.len() <= MOST_MIB << 20,
        wrong(&format!("is larger than the limit of {MOST_MIB} MiB. Split it"))
    );
    let bytes = fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    ensure!(!bytes.starts_with(b"PAR1"), wrong("is a Parquet file. Save it as JSON Lines first"));
    let text = config::decode_text(&bytes).context(wrong("is not text. Save it as JSON Lines, in UTF-8"))?;

    let mut values = Vec::new();
    for value in serde_json::Deserializer::from_str(text.trim_end_matches('\x1a')).into_iter() {
        match value.map_err(|error| wrong(&format!("is not JSON: {error}. Give one instance to a line")))? {
            Value::Array(list) => values.extend(list),
            one => values.push(one),
        }
    }
    Ok(values)
}

impl Instance {
    /// `owner/name`, or a path.
    fn full_repo(&self) -> String {
        self.org.as_ref().map_or_else(|| self.repo.clone(), |org| format!("{org}/{}", self.repo))
    }

    fn clone_near(&self, file: &Path) -> Option<PathBuf> {
        let repo = self.full_repo();
        let names = [repo.clone(), repo.replace('/', "__"), repo.rsplit('/').next()?.to_owned()];
        let folders = [file.with_file_name(""), file.with_file_name("repos")];
        let mut places = folders.iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
        places.find(|place| place.join(".git").exists() || place.join("HEAD").is_file())?.canonicalize().ok()
    }

    fn name(&self) -> Option<String> {
        let of_pull_request = self.number.map(|number| format!("{}-{number}", self.full_repo().replace('/', "__")));
        let of_commit = self.commit_hash.as_ref().map(|hash| format!("{}-{hash:.12}", self.repo.replace('/', "-")));
        self.instance_id.clone().or(of_pull_request).or(of_commit)
    }

    fn add_to(self, benchmark: &mut Benchmark, clone: PathBuf) -> Result<()> {
        let name = self.name().context("it has no `instance_id`")?;
        ensure!(
            is_safe_name(&name),
            "`{}` cannot name a bug: use up to 64 letters, digits and _ - . +",
            clip(&name, 70)
        );
        if benchmark.subject.bugs.contains_key(&name) {
            bail!("{name} comes twice. Remove one");
        }
        let base_commit = self.base_commit.or(self.base["sha"].as_str().map(String::from));

        let mut add_diff = |kind: &str, diff: String| {
            let path = format!("fixes/{name}.{kind}.diff");
            let ending = if diff.ends_with('\n') { "" } else { "\n" };
            benchmark.files.insert(path.clone(), (diff + ending).into_bytes());
            PathBuf::from(path)
        };
        let bug = BugSettings {
            repo: Some(clone),
            base_commit: Some(base_commit.context("it has no `base_commit`")?),
            fix: Some(add_diff("fix", self.patch)),
            test_patch: self.test_patch.filter(|diff| !diff.trim().is_empty()).map(|diff| add_diff("tests", diff)),
            date: day_of(&self.created_at),
            triggers: triggers(&self.fail_to_pass).unwrap_or_default(),
            ..BugSettings::default()
        };
        benchmark.bugs.push(BugId::new(&name));
        benchmark.subject.bugs.insert(name, bug);
        Ok(())
    }
}

/// pandas writes a time as milliseconds.
fn day_of(time: &Value) -> Option<Day> {
    time.as_i64().map_or_else(|| time.as_str()?.parse().ok(), |millis| Day::of_unix_time(millis / 1000))
}

/// `None` unless each names a method and its class in full. They are then found by running the tests.
fn triggers(listed: &Value) -> Option<Vec<TestId>> {
    let names: Vec<String> = match listed {
        Value::String(list) => serde_json::from_str(list).ok()?,
        list => Vec::deserialize(list).ok()?,
    };
    let tests: Option<BTreeSet<TestId>> = names.iter().map(|name| test_id(name)).collect();
    Some(tests?.into_iter().collect())
}

fn test_id(name: &str) -> Option<TestId> {
    const CLASS: &str = r"(?<class>(?:[a-z_]\w*\.)+[A-Z][\w$]*)";
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let forms = [
            format!(r"^{CLASS}(?:#|::|\.)(?<method>[a-z_]\w*)(?:[(\[{{].*)?$"),
            format!(r"^(?<method>\w+)(?:\[.*\])?\({CLASS}\)$"),
        ];
        forms.map(|form| Regex::new(&form).unwrap())
    });
    let found = FORMS.iter().find_map(|form| form.captures(name.trim()))?;
    Some(TestId::new(format!("{}::{}", &found["class"], &found["method"])))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn tests_are_taken_only_if_each_is_a_method() {
        let spellings = ["a.b.CTest#m", "a.b.CTest.m", "a.b.CTest::m", "m[2](a.b.CTest)", "a.b.CTest#m(String)[1]"];
        assert_eq!(triggers(&json!(spellings)), Some(vec![TestId::new("a.b.CTest::m")]));
        assert_eq!(triggers(&json!("[\"a.CTest$In#m\"]")), Some(vec![TestId::new("a.CTest$In::m")]));
        assert_eq!(triggers(&json!(["a.CTest#m", "a.DTest"])), None);
    }
}
