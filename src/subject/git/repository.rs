//! The commits and the files of a repository, through the `git` command.

use std::collections::BTreeMap;
use std::io::{Seek, Write};
use std::path::{Component, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

use crate::config::UsageError;
use crate::record::Day;
use crate::text::clip;

/// A commit's hash, its parents, its two times and its subject.
const COMMIT_FORMAT: &str = "--format=%x01%H%x02%P%x02%at%x02%ct%x02%s%x02";
const SUBMODULE: u32 = 0o160_000;

/// With these, git would look at another repository than the one in its folder.
const REDIRECTIONS: [&str; 5] =
    ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"];

pub struct Repository {
    dir: PathBuf,
    /// Takes the objects that applying a diff makes.
    scratch: tempfile::TempDir,
    /// The repository's own `.git`, wherever that lies.
    pub git_dir: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub hash: String,
    pub parents: Vec<String>,
    /// The earlier of its two dates: a commit that was rebased is older than it looks.
    pub date: Option<Day>,
    pub subject: String,
    /// Those that it changes, against its first parent.
    pub files: Vec<String>,
}

/// The files of one revision, by path.
pub type Version = BTreeMap<String, Blob>;

#[derive(Clone, Debug, PartialEq)]
pub struct Blob {
    pub mode: u32,
    pub hash: String,
}

impl Repository {
    pub fn open(dir: &Path) -> Result<Self> {
        let usage =
            |why: String| UsageError(format!("{} is no git repository: {why}. Clone the project there", dir.display()));
        let dir = dir.canonicalize().map_err(|error| usage(error.to_string()))?;
        let mut command = git_in(&dir);
        command.args(["rev-parse", "--git-common-dir"]);
        let said = run(command)?.map_err(usage)?;
        let git_dir = dir.join(String::from_utf8_lossy(&said).trim_end_matches('\n'));
        Ok(Self { dir, scratch: tempfile::tempdir()?, git_dir })
    }

    pub fn is_shallow(&self) -> bool {
        self.git_dir.join("shallow").exists()
    }

    /// What to say of a commit that a shallow clone may have cut off.
    pub fn advice_to_deepen(&self) -> String {
        format!("{} is a shallow clone. Run `git fetch --unshallow` there", self.dir.display())
    }

    pub fn commit(&self, revision: &str) -> Result<Commit> {
        let mut command = self.log();
        command.args(["-1", "--end-of-options", &format!("{revision}^{{commit}}"), "--"]);
        let found = run(command)?.ok().and_then(|said| commits(&said).pop());
        found.with_context(|| {
            let advice =
                if self.is_shallow() { self.advice_to_deepen() } else { "Check it, or run `git fetch`".into() };
            UsageError(format!("the repository has no commit {}, or several. {advice}", clip(revision, 80)))
        })
    }

    /// The commits that lead to HEAD, the newest first.
    pub fn history(&self, since: Option<Day>) -> Result<Vec<Commit>> {
        let mut command = self.log();
        command.arg("--date-order").args(since.map(|day| format!("--since={day}T00:00:00Z"))).args(["HEAD", "--"]);
        let mut commits = commits(&self.expect(command)?);
        commits.retain(|commit| commit.date >= since);
        Ok(commits)
    }

    /// A submodule's files are not among them.
    pub fn version(&self, revision: &str) -> Result<Version> {
        let mut command = self.git();
        command.args(["ls-tree", "-r", "-z", revision]);
        let said = self.expect(command)?;
        let entry = |line: &str| {
            let (about, path) = line.split_once('\t')?;
            let mode = u32::from_str_radix(about.split(' ').next()?, 8).ok().filter(|mode| *mode != SUBMODULE)?;
            let is_plain = |part| matches!(part, Component::Normal(name) if !name.eq_ignore_ascii_case(".git"));
            let hash = about.rsplit(' ').next()?.to_owned();
            Path::new(path).components().all(is_plain).then(|| (path.to_owned(), Blob { mode, hash }))
        };
        Ok(String::from_utf8_lossy(&said).split('\0').filter_map(entry).collect())
    }

    /// The revision that a diff makes of another. It lasts as long as this value.
    pub fn apply(&self, revision: &str, diff: &Path) -> Result<String> {
        let with_index = |arguments: &[&str]| {
            let mut command = self.git();
            command.env("GIT_INDEX_FILE", self.scratch.path().join("index")).args(arguments);
            command
        };
        self.expect(with_index(&["read-tree", revision]))?;
        let mut apply = with_index(&["apply", "--cached", "--whitespace=nowarn", "--ignore-whitespace"]);
        apply.arg(diff);
        run(apply)?
            .map_err(|why| UsageError(format!("{} does not apply to its base_commit: {why}", diff.display())))?;
        Ok(String::from_utf8(self.expect(with_index(&["write-tree"]))?)?.trim().to_owned())
    }

    /// The bytes of each, exactly as they were committed.
    pub fn contents<'a>(&self, blobs: impl IntoIterator<Item = &'a Blob>) -> Result<Vec<Vec<u8>>> {
        let mut names = tempfile::tempfile()?;
        names.write_all(String::from_iter(blobs.into_iter().map(|blob| format!("{}\n", blob.hash))).as_bytes())?;
        names.rewind()?;
        let mut command = self.git();
        command.args(["cat-file", "--batch"]).stdin(names);
        let said = self.expect(command)?;

        let mut contents = Vec::new();
        let mut rest = &said[..];
        while let Some(end) = rest.iter().position(|byte| *byte == b'\n') {
            let header = String::from_utf8_lossy(&rest[..end]);
            let Some(size) = header.rsplit(' ').next().and_then(|size| size.parse::<usize>().ok()) else {
                bail!("the clone lacks a file's content ({header}). Clone it whole, with no `--filter`");
            };
            ensure!(rest.len() >= end + size + 2, "git broke off in the middle of a file");
            contents.push(rest[end + 1..][..size].to_vec());
            rest = &rest[end + size + 2..];
        }
        Ok(contents)
    }

    fn log(&self) -> Command {
        let mut command = self.git();
        command.args(["log", COMMIT_FORMAT, "--name-only", "-z", "--no-renames", "--relative"]);
        command.args(["--diff-merges=first-parent", "--no-show-signature", "--no-color"]);
        command
    }

    fn git(&self) -> Command {
        let mut command = git_in(&self.dir);
        // The quotes let its path hold a colon.
        let own_objects = format!("\"{}\"", self.git_dir.join("objects").display());
        command.env("GIT_OBJECT_DIRECTORY", self.scratch.path()).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", own_objects);
        command
    }

    fn expect(&self, command: Command) -> Result<Vec<u8>> {
        run(command)?.map_err(|why| anyhow::anyhow!("git cannot read {}: {why}", self.dir.display()))
    }
}

fn git_in(dir: &Path) -> Command {
    let mut command = Command::new("git");
    REDIRECTIONS.iter().for_each(|name| _ = command.env_remove(name));
    command.current_dir(dir).stdin(Stdio::null()).env("GIT_NO_LAZY_FETCH", "1").env("LC_ALL", "C");
    command.args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"]);
    command
}

/// What it printed, or else its complaint.
fn run(mut command: Command) -> Result<Result<Vec<u8>, String>> {
    let output = command.output().context("cannot start git. Install it, as with `sudo apt-get install git`")?;
    let complaint = || clip(String::from_utf8_lossy(&output.stderr).trim(), 500).into_owned();
    Ok(if output.status.success() { Ok(output.stdout) } else { Err(complaint()) })
}

fn commits(log: &[u8]) -> Vec<Commit> {
    let commit = |text: &str| {
        let [hash, parents, written, committed, rest] =
            <[&str; 5]>::try_from(Vec::from_iter(text.splitn(5, '\x02'))).ok()?;
        let (subject, files) = rest.rsplit_once('\x02')?;
        let time = [written, committed].into_iter().filter_map(|time| time.parse().ok()).min();
        Some(Commit {
            hash: hash.to_owned(),
            parents: parents.split_whitespace().map(String::from).collect(),
            date: time.and_then(Day::of_unix_time),
            subject: subject.to_owned(),
            files: files.split(['\0', '\n']).filter(|file| !file.is_empty()).map(String::from).collect(),
        })
    };
    String::from_utf8_lossy(log).split('\x01').filter_map(commit).collect()
}
