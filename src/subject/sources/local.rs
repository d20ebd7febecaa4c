//! The bugs of a local Java project, as `[subject.bugs]` lists them.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use walkdir::WalkDir;

use crate::config::{Catalog, LocalBug, SubjectSettings, UsageError};
use crate::jvm::{Target, Toolchain};
use crate::patch::{self, Options, Patch, Tree};
use crate::record::BugId;
use crate::store::paths;
use crate::subject::bug_source::{BugSource, Exported, Oracle};
use crate::subject::build::Build;
use crate::subject::builds::JavacBuild;
use crate::subject::mirror::Mirror;
use crate::text;

/// What Maven and Gradle leave. It may be compiled from the fixed version.
const OLD_CLASSES: [&str; 3] = ["target/classes", "target/test-classes", "build/classes"];

pub struct LocalBugs {
    settings: SubjectSettings,
    /// The experiment folder.
    dir: PathBuf,
    build: JavacBuild,
}

impl LocalBugs {
    pub fn new(settings: &SubjectSettings, dir: &Path) -> Self {
        Self { settings: settings.clone(), dir: dir.to_owned(), build: JavacBuild::new(settings) }
    }

    fn bug(&self, bug: &BugId) -> Result<&LocalBug> {
        self.settings.bugs.get(bug.as_str()).with_context(|| format!("the settings have no [subject.bugs.{bug}]"))
    }

    fn root(&self, bug: &BugId) -> Result<PathBuf> {
        let given = self.bug(bug)?.root.as_ref().or(self.settings.root.as_ref()).cloned().unwrap_or_default();
        let root = self.dir.join(&given).canonicalize().map_err(|error| {
            UsageError(format!("cannot open {}, the root of {bug}: {error}. Set subject.root", given.display()))
        })?;
        let mut folders = self.settings.sources.iter().chain(&self.settings.tests);
        if let Some(folder) = folders.find(|folder| !root.join(folder).is_dir()) {
            bail!(UsageError(format!(
                "the project of {bug} has no folder {folder}; fix subject.sources or subject.tests"
            )));
        }
        Ok(root)
    }

    /// The bug's project, without what may lie inside it and tell of a fix: the experiment, the diffs, old classes.
    fn project(&self, bug: &BugId) -> Result<Mirror> {
        let root = self.root(bug)?;
        let dir = self.dir.canonicalize()?;
        let own_files = [paths::SETTINGS, paths::MANIFEST].into_iter().chain(paths::OUTPUT);
        let mut excluded: Vec<PathBuf> = own_files.map(|name| dir.join(name)).collect();

        let diffs = self.settings.bugs.values().flat_map(|bug| bug.inject.iter().chain(&bug.fix));
        excluded.extend(diffs.filter_map(|diff| dir.join(diff).canonicalize().ok()));

        let is_on_classpath =
            |folder: &PathBuf| self.settings.classpath.iter().any(|it| root.join(it).starts_with(folder));
        excluded.extend(OLD_CLASSES.iter().map(|folder| root.join(folder)).filter(|folder| !is_on_classpath(folder)));
        excluded.push(dir);
        Mirror::without(&root, &excluded)
    }

    fn read_diff(&self, diff: &Path, tree: &Path) -> Result<Patch> {
        let usage = |why: String| UsageError(format!("cannot use {}: {why}", diff.display()));
        let bytes = patch::read_file(&self.dir.join(diff)).map_err(|error| usage(error.to_string()))?;
        let tree = Tree::open(tree, &[String::new()], &self.settings.encoding)?;
        let reading = patch::apply(&tree, &bytes, Options::default())?;
        Ok(reading.result.map_err(|refusal| usage(refusal.message))?)
    }

    /// Tests that a fix adds or changes belong to the bug's suite, for every patch alike. Returns the rest of the fix.
    fn adopt_tests(&self, fix: Patch, tree: &Path) -> Result<Patch> {
        let (of_tests, changes) = fix.changes.into_iter().partition(|change| self.build.belongs_to_tests(&change.path));
        Patch { changes: of_tests, repairs: Vec::new() }.write_to(tree)?;
        Ok(Patch { changes, repairs: Vec::new() })
    }
}

impl BugSource for LocalBugs {
    fn catalog(&self) -> Result<Catalog> {
        Ok(Catalog { active: self.settings.bugs.keys().map(BugId::new).collect(), deprecated: Vec::new() })
    }

    /// Any byte of the project counts, and its place does not, so that a moved folder keeps its cache.
    fn identity(&self, bug: &BugId) -> Result<String> {
        let own = self.bug(bug)?;
        let bearing =
            SubjectSettings { root: None, java_home: None, bugs: Default::default(), ..self.settings.clone() };
        let mut identity = format!("{bearing:?} {:?} {:?}", own.triggers, own.relevant);

        let project = self.project(bug)?;
        let outside = self.build.libraries(project.source()).into_iter().filter(|entry| entry.starts_with('/'));
        for name in project.files().into_iter().chain(project.links()).chain(outside) {
            write!(identity, " {name} {}", content_hash(&project.source().join(&name)))?;
        }
        for diff in [&own.inject, &own.fix] {
            write!(identity, " {:?}", diff.as_ref().map(|diff| content_hash(&self.dir.join(diff))))?;
        }
        Ok(identity)
    }

    fn export(&self, _tools: &Toolchain, bug: &BugId, tree: &Path) -> Result<Exported> {
        let own = self.bug(bug)?;
        self.project(bug)?.restore(tree)?;
        let injected = own.inject.as_ref().map(|diff| self.read_diff(diff, tree)).transpose()?;
        if let Some(patch) = &injected {
            patch.write_to(tree)?;
        }

        let given = own.fix.as_ref().map(|diff| self.read_diff(diff, tree)).transpose()?;
        let whole_fix = given.or(injected.map(|patch| patch.reversed()));
        let fix = whole_fix.map(|fix| self.adopt_tests(fix, tree)).transpose()?;
        let classes_of_triggers = || Target::group(&own.triggers).into_iter().map(|target| target.class).collect();
        let relevant = own.relevant.clone().unwrap_or_else(classes_of_triggers);
        Ok(Exported {
            triggers: own.triggers.clone(),
            report_url: None,
            oracle: Oracle { fix, relevant, fix_comments: Vec::new() },
        })
    }

    fn build(&self) -> &dyn Build {
        &self.build
    }

    /// A project that a bug is injected into is the fixed version.
    fn secrets(&self) -> Vec<PathBuf> {
        let of_bugs = self.settings.bugs.values().flat_map(|bug| [&bug.root, &bug.inject, &bug.fix]);
        of_bugs.chain([&self.settings.root]).flatten().map(|path| self.dir.join(path)).collect()
    }

    fn jars(&self) -> Vec<PathBuf> {
        let first_root = self.settings.bugs.values().find_map(|bug| bug.root.as_ref());
        let root = self.dir.join(self.settings.root.as_ref().or(first_root).cloned().unwrap_or_default());
        // In a sandbox, no path leads through the experiment folder.
        let root = root.canonicalize().unwrap_or(root);
        self.build.libraries(&root).iter().map(|entry| root.join(entry)).collect()
    }
}

/// A hash of a file, or of all that a folder holds, through any link.
fn content_hash(path: &Path) -> String {
    let mut listing = String::new();
    for entry in WalkDir::new(path).follow_links(true).sort_by_file_name().into_iter().flatten() {
        if entry.file_type().is_file() {
            let hash = fs::read(entry.path()).ok().map(text::sha256);
            let _ = write!(listing, "{:?} {hash:?}", entry.path().strip_prefix(path).ok());
        }
    }
    text::sha256(listing)
}
