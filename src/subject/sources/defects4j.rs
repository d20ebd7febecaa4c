//! The bugs of Defects4J.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::config::{Catalog, SubjectSettings, UsageError};
use crate::jvm::{Jars, Toolchain};
use crate::patch::{FileChange, Patch};
use crate::record::{BugId, Day, TestId};
use crate::subject::bug_source::{BugSource, Exported, Installation, Oracle};
use crate::subject::build::Build;
use crate::subject::builds::Defects4jBuild;
use crate::subject::defects4j::{Defects4j, PROPERTIES, explain, property};
use crate::{java, process, text};

/// Each project's folders that tell what a fix changes, and that no build or test reads.
const TELLING_FOLDERS: [&str; 3] = ["patches", "modified_classes", "loaded_classes"];

pub struct Defects4jBugs {
    defects4j: Defects4j,
    build: Defects4jBuild,
}

impl Defects4jBugs {
    pub fn find(settings: &SubjectSettings, dir: &Path) -> Result<Self> {
        let defects4j = Defects4j::find(settings.home.as_ref().map(|home| dir.join(home)))?;
        Ok(Self { build: Defects4jBuild(defects4j.clone()), defects4j })
    }

    fn projects_dir(&self) -> PathBuf {
        self.defects4j.home.join("framework/projects")
    }

    fn report_url(&self, bug: &BugId) -> Option<String> {
        let urls = self.column(bug.project(), "active-bugs.csv", "report.url")?;
        urls.into_iter().find(|(n, url)| Some(*n) == bug.number() && url.starts_with("http")).map(|(_, url)| url)
    }

    /// Each bug's number, with its value in a column of one of its project's tables.
    fn column(&self, project: &str, table: &str, name: &str) -> Option<Vec<(u32, String)>> {
        let path = self.projects_dir().join(project).join(table);
        let mut reader = csv::ReaderBuilder::new().flexible(true).from_path(path).ok()?;
        let at = reader.headers().ok()?.iter().position(|header| header == name)?;
        let entry = |row: csv::StringRecord| Some((row.get(0)?.parse().ok()?, row.get(at)?.to_owned()));
        Some(reader.records().flatten().filter_map(entry).collect())
    }

    fn triggers(&self, tools: &Toolchain, tree: &Path) -> Result<Vec<TestId>> {
        let names = self.listed(tools, tree, "tests.trigger", property(tree, "d4j.tests.trigger").ok())?;
        for name in &names {
            let is_safe = name.chars().all(|c| c.is_alphanumeric() || "._:".contains(c));
            ensure!(is_safe, "the name of the trigger {name} would not survive Defects4J's shell");
        }
        Ok(names.into_iter().map(TestId::new).collect())
    }

    fn relevant(&self, tools: &Toolchain, bug: &BugId, tree: &Path) -> Result<Vec<String>> {
        let path = self.projects_dir().join(format!("{}/relevant_tests/{}", bug.project(), number_of(bug)?));
        self.listed(tools, tree, "tests.relevant", fs::read_to_string(path).ok())
    }

    /// The buggy version is the fixed one with only the fault put back, so it keeps comments that the project did not
    /// have before the fix. None are known where the checkout lacks that revision.
    fn fix_comments(&self, tools: &Toolchain, bug: &BugId, tree: &Path, fix: &Patch) -> Vec<String> {
        let revisions = self.column(bug.project(), "active-bugs.csv", "revision.id.buggy").unwrap_or_default();
        let Some((_, revision)) = revisions.iter().find(|(n, _)| Some(*n) == bug.number()) else { return Vec::new() };
        let new_in = |change: &FileChange| {
            let earlier = git(tools, tree, &["cat-file", "blob", &format!("{revision}:{}", change.path)]).ok()??;
            let earlier: HashSet<String> = java::comment_lines(&text::decode(&earlier)).into_iter().collect();
            let mut comments = java::comment_lines(&text::decode(change.before.as_ref()?));
            comments.retain(|line| !earlier.contains(line));
            Some(comments)
        };
        fix.changes.iter().filter(|change| change.path.ends_with(".java")).filter_map(new_in).flatten().collect()
    }

    /// Of the developer's commit. It is unknown where the checkout lacks that, as Chart's do.
    fn date(&self, tools: &Toolchain, bug: &BugId, tree: &Path) -> Option<Day> {
        let revisions = self.column(bug.project(), "active-bugs.csv", "revision.id.fixed")?;
        let (_, revision) = revisions.iter().find(|(n, _)| Some(*n) == bug.number())?;
        let time = git(tools, tree, &["log", "-1", "--format=%at", revision, "--"]).ok()??;
        Day::of_unix_time(text::decode(&time).trim().parse().ok()?)
    }

    /// What `defects4j export` gives. That starts three JVMs, so the text that it would copy is taken where known.
    fn listed(&self, tools: &Toolchain, tree: &Path, name: &str, known: Option<String>) -> Result<Vec<String>> {
        let Some(text) = known else { return self.defects4j.export(tools, tree, name) };
        Ok(text.split([',', ';', '\n']).map(str::trim).filter(|item| !item.is_empty()).map(String::from).collect())
    }
}

impl BugSource for Defects4jBugs {
    /// From the tables that `defects4j bids` prints. Starting it for each project would take seconds.
    fn catalog(&self) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        for entry in fs::read_dir(self.projects_dir())? {
            let project = entry?.file_name().to_string_lossy().into_owned();
            let bugs = |table: &str| {
                let rows = self.column(&project, table, "bug.id").unwrap_or_default();
                rows.into_iter().map(|(number, _)| BugId::new(format!("{project}-{number}")))
            };
            catalog.active.extend(bugs("active-bugs.csv"));
            catalog.deprecated.extend(bugs("deprecated-bugs.csv"));
        }
        catalog.active.sort();
        catalog.deprecated.sort();
        Ok(catalog)
    }

    fn identity(&self, bug: &BugId) -> Result<String> {
        let number = number_of(bug)?;
        let project = self.projects_dir().join(bug.project());
        let files = [
            format!("patches/{number}.src.patch"),
            format!("trigger_tests/{number}"),
            format!("relevant_tests/{number}"),
            format!("{}.build.xml", bug.project()),
        ];
        let hashes = files.map(|file| fs::read(project.join(file)).ok().map(text::sha256));
        Ok(format!("{bug} {} {:?} {hashes:?}", self.defects4j.version, self.defects4j.relocations))
    }

    fn export(&self, tools: &Toolchain, bug: &BugId, tree: &Path) -> Result<Exported> {
        if let Some(missing) = self.missing_for(bug) {
            bail!(missing);
        }
        let number = number_of(bug)?;
        let mut command = self.defects4j.bare_command(tools, tree.parent().unwrap_or(tree));
        command.args(["checkout", "-p", bug.project(), "-v", &format!("{number}b"), "-w"]).arg(tree);
        process::output(command, tools.setup_timeout(), &format!("`defects4j checkout` of {bug}")).map_err(explain)?;
        Toolchain::furnish(tree)?;

        let fix = read_fix(tools, tree, &format!("D4J_{}_{number}", bug.project()))?;
        let relevant = self.relevant(tools, bug, tree)?;
        let triggers = self.triggers(tools, tree)?;
        let date = self.date(tools, bug, tree);
        hide_modified_classes(tree)?;
        let oracle = Oracle { fix_comments: self.fix_comments(tools, bug, tree, &fix), fix: Some(fix), relevant };
        Ok(Exported { triggers, report_url: self.report_url(bug), date, oracle })
    }

    fn build(&self) -> &dyn Build {
        &self.build
    }

    /// These hold the JUnit that Ant runs every project's tests with, whichever they were compiled against.
    fn jars(&self) -> Vec<PathBuf> {
        Jars::list(&self.projects_dir().join("lib"))
    }

    fn secrets(&self) -> Vec<PathBuf> {
        let projects = fs::read_dir(self.projects_dir()).into_iter().flatten().flatten();
        let of_projects = projects.flat_map(|project| TELLING_FOLDERS.map(|name| project.path().join(name)));
        of_projects.chain([self.defects4j.home.join(".git"), self.defects4j.repositories()]).collect()
    }

    /// Defects4J does not start without the README of its repositories.
    fn needed_paths(&self) -> Vec<PathBuf> {
        let installed = |name| Some(process::find_program(name)?.canonicalize().ok()?.ancestors().nth(2)?.to_owned());
        let moved = self.defects4j.relocations.iter().map(|(_, path)| PathBuf::from(path));
        let own = [self.defects4j.home.clone(), self.defects4j.repositories().join("README")];
        own.into_iter().chain(moved).chain(["perl", "git", "ant"].into_iter().filter_map(installed)).collect()
    }

    fn java_major(&self) -> Option<u32> {
        Some(if self.defects4j.version.starts_with('2') { 8 } else { 11 })
    }

    fn installation(&self) -> Option<Installation<'_>> {
        Some(Installation { home: &self.defects4j.home, version: &self.defects4j.version })
    }

    /// Defects4J hands paths to a shell unquoted.
    fn check_tools(&self, tools: &Toolchain) -> Result<()> {
        check_plain(tools.cache.root(), "the cache folder", "Set PATCHDECK_CACHE to a path")?;
        check_plain(&self.defects4j.home, "its own folder", "Move it to a path")
    }

    fn preflight(&self, tools: &Toolchain) -> Result<()> {
        let mut command = self.defects4j.bare_command(tools, tools.cache.root());
        command.arg("pids");
        process::output(command, tools.setup_timeout(), "`defects4j pids`").map(drop).map_err(explain)
    }

    fn missing_for(&self, bug: &BugId) -> Option<String> {
        let advice =
            "Chart's bugs need svn, which is not on PATH. Install it, as with `sudo apt-get install subversion`";
        (bug.project() == "Chart" && process::find_program("svn").is_none()).then(|| advice.to_owned())
    }
}

fn number_of(bug: &BugId) -> Result<u32> {
    bug.number().with_context(|| format!("{bug} is no Defects4J bug"))
}

fn check_plain(path: &Path, what: &str, advice: &str) -> Result<()> {
    let path = path.to_string_lossy();
    match path.chars().find(|c| !c.is_ascii_alphanumeric() && !"/._-+@".contains(*c)) {
        None => Ok(()),
        Some(bad) => bail!(UsageError(format!(
            "Defects4J cannot take {what}, {path}, because of the {bad:?} in it. \
             {advice} of ASCII letters, digits and / . _ - only"
        ))),
    }
}

/// Only coverage and mutation read the list, and patchdeck runs neither.
fn hide_modified_classes(tree: &Path) -> Result<()> {
    const KEY: &str = "d4j.classes.modified=";
    let path = tree.join(PROPERTIES);
    let properties = fs::read_to_string(&path)?;
    let lines: Vec<&str> = properties.lines().map(|line| if line.starts_with(KEY) { KEY } else { line }).collect();
    Ok(fs::write(path, lines.join("\n") + "\n")?)
}

/// What it printed; `None` where it failed.
fn git(tools: &Toolchain, dir: &Path, arguments: &[&str]) -> Result<Option<Vec<u8>>> {
    let output = tools.bare_command(Path::new("git"), dir).args(arguments).output().context("cannot start git")?;
    Ok(output.status.success().then_some(output.stdout))
}

/// The difference between the tags of the buggy and the fixed version, as bytes. The patches that
/// Defects4J ships go the other way, and some do not reverse cleanly.
fn read_fix(tools: &Toolchain, dir: &Path, tag: &str) -> Result<Patch> {
    let git = |arguments: &[&str]| git(tools, dir, arguments);
    let buggy = format!("{tag}_BUGGY_VERSION");
    let fixed = format!("{tag}_FIXED_VERSION");
    let differing = |filter: &str| -> Result<Vec<String>> {
        let names = git(&["diff", "--name-only", "--no-renames", "-z", filter, &buggy, &fixed])?;
        let names = names.with_context(|| format!("the checkout has no tag {fixed}"))?;
        let names = String::from_utf8_lossy(&names);
        let is_projects = |path: &&str| !["", ".defects4j.config", PROPERTIES].contains(path);
        Ok(names.split('\0').filter(is_projects).map(String::from).collect())
    };

    let mut changes = Vec::new();
    for path in differing("--diff-filter=d")? {
        let after = git(&["cat-file", "--filters", &format!("{fixed}:{path}")])?;
        let after = after.with_context(|| format!("git cannot read the fixed {path}"))?;
        changes.push(FileChange { before: fs::read(dir.join(&path)).ok(), after: Some(after), path });
    }
    for path in differing("--diff-filter=D")? {
        changes.push(FileChange { before: fs::read(dir.join(&path)).ok(), after: None, path });
    }
    changes.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(Patch { changes, repairs: Vec::new() })
}
