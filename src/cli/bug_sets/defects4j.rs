//! Reads the developers' fixes from an installation of Defects4J, with no checkout and no Java.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

use super::fix::Fix;
use crate::record::BugId;
use crate::text;

pub struct Installation {
    home: PathBuf,
}

impl Installation {
    pub fn at(home: PathBuf) -> Self {
        Self { home }
    }

    pub fn fix(&self, bug: &BugId) -> Result<Fix> {
        let number = bug.number().context("it is no bug of Defects4J")?;
        Ok(Fix::parse(&read(&self.project_dir(bug).join(format!("patches/{number}.src.patch")))?))
    }

    /// A patch shows too little of its file to tell, so this reads the project's repository too.
    pub fn is_single_function(&self, bug: &BugId) -> Result<bool> {
        let fix = self.fix(bug)?;
        let Some(file) = fix.only_java_file() else { return Ok(false) };
        file.changes_one_method(&self.fixed_source(bug, &file.path)?)
    }

    fn project_dir(&self, bug: &BugId) -> PathBuf {
        self.home.join("framework/projects").join(bug.project())
    }

    fn fixed_source(&self, bug: &BugId, path: &str) -> Result<String> {
        let revision = self.fixed_revision(bug)?;
        let repositories = std::env::var_os("REPO_DIR").map_or(self.home.join("project_repos"), PathBuf::from);
        let name = self.repository_name(bug)?;
        let git = repositories.join(format!("{name}.git"));
        let svn = repositories.join(&name);

        if git.is_dir() {
            return read_from_git(&git, &revision, path);
        }
        ensure!(svn.is_dir(), "{} has no repository {name}; run init.sh in Defects4J's folder", repositories.display());
        output(Command::new("svn").arg("cat").arg(format!("file://{}/trunk/{path}@{revision}", svn.display())))
    }

    fn fixed_revision(&self, bug: &BugId) -> Result<String> {
        let table = read(&self.project_dir(bug).join("active-bugs.csv"))?;
        let mut rows = table.lines().map(|line| line.split(',').collect::<Vec<_>>());
        let row = rows.find(|row| row[0].parse().ok() == bug.number());
        Ok((*row.as_ref().and_then(|row| row.get(2)).context("it is not in active-bugs.csv")?).to_owned())
    }

    /// Only the project's Perl module knows it: `my $name = "commons-lang";`.
    fn repository_name(&self, bug: &BugId) -> Result<String> {
        let path = self.home.join(format!("framework/core/Project/{}.pm", bug.project()));
        let module = read(&path)?;
        let name = module.lines().find(|line| line.contains("my $name")).and_then(|line| line.split('"').nth(1));
        Ok(name.with_context(|| format!("{} names no repository", path.display()))?.to_owned())
    }
}

fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text::decode(&bytes).into_owned())
}

/// Early revisions of Time keep the project in a folder, which Defects4J's paths leave out.
fn read_from_git(repository: &Path, revision: &str, path: &str) -> Result<String> {
    let git = |words: &[&str]| output(Command::new("git").arg("--git-dir").arg(repository).args(words));
    let read = |path: &str| git(&["cat-file", "blob", &format!("{revision}:{path}")]);
    read(path).or_else(|error| {
        let files = git(&["ls-tree", "-r", "--name-only", revision])?;
        read(files.lines().find(|file| Path::new(file).ends_with(path)).ok_or(error)?)
    })
}

fn output(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run {program}; install it"))?;
    ensure!(output.status.success(), "{program} says: {}", text::decode(&output.stderr).trim());
    Ok(text::decode(&output.stdout).into_owned())
}
