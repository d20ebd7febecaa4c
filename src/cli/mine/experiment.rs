//! The folder that `mine` fills: its settings, its manifest, and the record of the candidates that were tried.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::walk::Trial;
use crate::cli::new_experiment;
use crate::config::{self, BugSettings, Settings, SubjectKind, SubjectSettings, UsageError};
use crate::record::{BugId, Day, TestId};
use crate::store::{self, Lock, paths};
use crate::subject::{Commit, Finding};
use crate::text;

const MERGE: &str = "merge commit: the commits that it merges are tried instead";

/// A line of `--json`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub commit: String,
    pub date: Option<Day>,
    pub bug_id: Option<BugId>,
    pub reason: String,
    pub millis: u64,
    #[serde(skip)]
    pub is_machine_error: bool,
}

/// A line of the record.
#[derive(Serialize, Deserialize)]
struct Tried {
    #[serde(flatten)]
    candidate: Candidate,
    /// A hash of the settings that it was built with. Under others, it is tried again.
    build: String,
}

pub struct Experiment {
    pub dir: PathBuf,
    pub settings: Settings,
    /// How the names of its bugs start.
    project: String,
    build: String,
    tried: BTreeMap<String, Candidate>,
    record: File,
    _lock: Lock,
}

impl Experiment {
    /// `given` is what the command line says of the build.
    pub fn open(dir: &Path, repo: &Path, given: &SubjectSettings) -> Result<Self> {
        let dir = std::path::absolute(dir)?;
        let repo = repo.canonicalize()?;
        if !dir.join(paths::SETTINGS).exists() {
            let subject = SubjectSettings { repo: Some(repo.clone()), ..given.clone() };
            new_experiment::write(&dir, Some(&subject), &[])?;
        }
        let lock = Lock::attempt(&dir.join(paths::LIVE).join("mine.lock"))?;
        let lock = lock.with_context(|| format!("another `mine` is at work in {}", dir.display()))?;
        let settings = config::load(&dir)?;
        check_subject(&settings.subject, &dir, &repo, given)?;

        let build = text::sha256(format!("{:?} {:?}", settings.subject.of_build(), settings.subject.java_home))[..12]
            .to_owned();
        let path = dir.join(paths::CANDIDATES);
        let tried = read_record(&path, &build)?;
        let record = File::options().create(true).append(true).open(&path)?;
        Ok(Self { dir, settings, project: project_name(&repo), build, tried, record, _lock: lock })
    }

    pub fn known(&self) -> BTreeSet<String> {
        self.tried.keys().cloned().collect()
    }

    /// A bug is in the settings and the manifest before it is on record, so that no interruption loses one.
    pub fn record(&mut self, commit: &Commit, trial: Trial) -> Result<Candidate> {
        let candidate = |bug_id, reason: String, millis| Candidate {
            commit: commit.hash.clone(),
            date: commit.date,
            bug_id,
            reason,
            millis,
            is_machine_error: false,
        };
        let candidate = match trial {
            Trial::Known => return self.tried.get(&commit.hash).cloned().context("a candidate is not on record"),
            Trial::Merge => candidate(None, MERGE.to_owned(), 0),
            Trial::Done(Err(error), took) => {
                let untried = candidate(None, format!("does not build: {error:#}"), took.as_millis() as u64);
                return Ok(Candidate { is_machine_error: true, ..untried });
            }
            Trial::Done(Ok(finding), took) => {
                let bug =
                    if let Finding::Bug(triggers) = &finding { Some(self.add_bug(commit, triggers)?) } else { None };
                candidate(bug, finding.to_string(), took.as_millis() as u64)
            }
        };
        let line = serde_json::to_string(&Tried { candidate: candidate.clone(), build: self.build.clone() })?;
        self.record.write_all(format!("{line}\n").as_bytes())?;
        Ok(candidate)
    }

    fn add_bug(&mut self, commit: &Commit, triggers: &[TestId]) -> Result<BugId> {
        let bugs = &mut self.settings.subject.bugs;
        let is_of_commit = |bug: &BugSettings| bug.fix_commit.as_ref().is_some_and(|own| commit.hash.starts_with(own));
        let listed = bugs.iter().find(|(_, bug)| is_of_commit(bug)).map(|(name, _)| name.clone());
        let name = match listed {
            Some(name) => name,
            None => {
                let mut names =
                    (7..=commit.hash.len()).map(|length| format!("{}-{}", self.project, &commit.hash[..length]));
                let name = names.find(|name| !bugs.contains_key(name)).context("every name for the bug is taken")?;
                let fix_commit = Some(commit.hash.clone());
                let bug = BugSettings {
                    fix_commit,
                    date: commit.date,
                    triggers: triggers.to_vec(),
                    ..BugSettings::default()
                };
                new_experiment::add_bug(&self.dir, &name, &bug)?;
                bugs.insert(name.clone(), bug);
                name
            }
        };
        new_experiment::add_to_manifest(&self.dir, &name)?;
        Ok(BugId::new(name))
    }
}

fn check_subject(subject: &SubjectSettings, dir: &Path, repo: &Path, given: &SubjectSettings) -> Result<()> {
    let file = dir.join(paths::SETTINGS);
    let own_repo = subject.repo.as_ref().and_then(|own| dir.join(own).canonicalize().ok());
    ensure!(
        subject.kind == SubjectKind::Git && own_repo.as_deref() == Some(repo),
        UsageError(format!(
            "{} is not of this repository. Name another folder, or put kind = \"git\" and repo = {:?} in its [subject]",
            file.display(),
            repo
        ))
    );
    let has_other_build = given.build.is_some() && given.build != subject.build;
    if has_other_build || (!given.classpath.is_empty() && given.classpath != subject.classpath) {
        bail!(UsageError(format!(
            "{} builds otherwise. Change `build` and `classpath` in its [subject]",
            file.display()
        )));
    }
    Ok(())
}

/// The candidates that need no further trial. A line that an interruption has cut is dropped.
fn read_record(path: &Path, build: &str) -> Result<BTreeMap<String, Candidate>> {
    let mut bytes = store::read(path)?.unwrap_or_default();
    if bytes.last().is_some_and(|last| *last != b'\n') {
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1));
        fs::write(path, &bytes)?;
    }
    let lines = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Tried>(line).ok());
    let standing = lines.filter(|tried| tried.build == build || tried.candidate.bug_id.is_some());
    Ok(standing.map(|tried| (tried.candidate.commit.clone(), tried.candidate)).collect())
}

/// The repository's folder, as far as a bug's name can hold it.
fn project_name(repo: &Path) -> String {
    let folder = if repo.ends_with(".git") { repo.parent().unwrap_or(repo) } else { repo };
    let folder = folder.file_name().unwrap_or_default().to_string_lossy();
    let words =
        folder.trim_end_matches(".git").split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name: String = Vec::from_iter(words).join("-").chars().take(40).collect();
    if name.is_empty() { "bug".to_owned() } else { name }
}
