//! One bug's folders in the cache.
//!
//! `pristine` is the buggy version as checked out, and `built` the same after its build; neither
//! changes. The runners work in `plain` and `warm`, which are restored from them for each patch.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::mirror::Mirror;
use super::{Kind, Subject};
use crate::failure::{Frame, Source};
use crate::jvm::{Build, Cache, Jvm, Toolchain};
use crate::patch::{FileChange, Patch, Tree};
use crate::record::{BugId, TestId};
use crate::store::{self, Lock};
use crate::{process, text};

/// What is known of a bug without its fix.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Facts {
    pub main_dirs: Vec<String>,
    pub test_dirs: Vec<String>,
    pub triggers: Vec<TestId>,
    pub test_classes: Vec<String>,
    pub report_url: Option<String>,
    pub build: Build,
    /// Why the warm runner cannot repeat the project's build, if it cannot.
    pub unmirrored: Option<String>,
    /// How long the clean build of the buggy version took.
    pub build_ms: u64,
}

/// What is known only from the developer's fix.
#[derive(Clone, Debug, Default)]
pub struct Oracle {
    pub fix: Option<Patch>,
    /// The test classes of the relevant rung.
    pub relevant: Vec<String>,
}

/// The oracle as cached. The fixed files are in `fixed`.
#[derive(Serialize, Deserialize)]
struct StoredOracle {
    fixed_files: Option<Vec<String>>,
    relevant: Vec<String>,
}

/// The buggy version does not build here.
#[derive(Debug, thiserror::Error)]
#[error("the buggy version does not compile")]
pub struct Unbuildable {
    pub log: String,
}

/// The use of a bug's folders, which no one else has meanwhile.
pub struct Checkout {
    pub bug: BugId,
    pub facts: Facts,
    /// The pristine sources, for applying patches.
    pub tree: Tree,
    pub subject: Arc<Subject>,
    pub(super) built: Mirror,
    dir: PathBuf,
    results: PathBuf,
    _lock: Lock,
}

impl Subject {
    /// Checks the bug out and builds it, unless the cache has it. Waits while another run uses it.
    pub fn checkout(self: &Arc<Self>, bug: &BugId) -> Result<(Checkout, Oracle)> {
        let identity = match &self.kind {
            Kind::Defects4j(defects4j) => defects4j.fingerprint(),
            Kind::Local(local) => local.fingerprint(bug)?,
        };
        let key = format!("{bug}.{:.12}", text::sha256(identity + &self.tools.fingerprint()));
        let cache = &self.tools.cache;
        let lock = loop {
            if let Some(lock) = Lock::attempt(&cache.lock_path(&key))? {
                break lock;
            }
            process::check_stop()?;
            std::thread::sleep(process::TICK);
        };
        let dir = cache.checkout(&key);
        let facts = match store::read_json::<Facts>(&dir.join(Cache::WHOLE)) {
            Ok(Some(facts)) => facts,
            _ => self.create(bug, &dir)?,
        };
        fs::File::open(&dir)?.set_modified(SystemTime::now())?;
        cache.trim()?;

        let mut tree = Tree::open(
            &dir.join("pristine"),
            &facts.main_dirs,
            facts.build.main.option("-encoding").unwrap_or("UTF-8"),
        )?;
        tree.protect(&facts.test_dirs);
        let (built, oracle) = (Mirror::of(&dir.join("built"))?, read_oracle(&dir)?);
        let results = cache.results(&key);
        Ok((
            Checkout { bug: bug.clone(), facts, tree, subject: Arc::clone(self), built, dir, results, _lock: lock },
            oracle,
        ))
    }

    fn create(&self, bug: &BugId, dir: &Path) -> Result<Facts> {
        if dir.exists() {
            fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))?;
        }
        fs::create_dir_all(dir)?;
        let plain = dir.join("plain");
        let oracle = match &self.kind {
            Kind::Defects4j(defects4j) => defects4j.checkout(&self.tools, bug, &plain)?,
            Kind::Local(local) => local.checkout(bug, &plain)?,
        };
        fs::create_dir_all(plain.join(Toolchain::TEMPORARY))?;
        Mirror::of(&plain)?.restore(&dir.join("pristine"))?;
        let facts = match &self.kind {
            Kind::Defects4j(defects4j) => defects4j.survey(&self.tools, bug, &plain),
            Kind::Local(local) => local.survey(&self.tools, bug, &plain),
        };
        self.tools.cache.check_room()?;
        let facts = facts.map_err(|error| match error.downcast::<Unbuildable>() {
            Ok(Unbuildable { log }) => Unbuildable { log: relative(&log, dir, self) }.into(),
            Err(other) => other,
        })?;
        Mirror::of(&plain)?.restore(&dir.join("built"))?;
        write_oracle(dir, oracle)?;
        store::replace(&dir.join(Cache::WHOLE), &serde_json::to_vec(&facts)?)?;
        Ok(facts)
    }
}

fn write_oracle(dir: &Path, Oracle { fix, relevant }: Oracle) -> Result<()> {
    for change in fix.iter().flat_map(|fix| &fix.changes) {
        if let Some(after) = &change.after {
            store::replace(&dir.join("fixed").join(&change.path), after)?;
        }
    }
    let fixed_files = fix.map(|fix| fix.changes.into_iter().map(|change| change.path).collect());
    store::replace(&dir.join("oracle.json"), &serde_json::to_vec(&StoredOracle { fixed_files, relevant })?)
}

fn read_oracle(dir: &Path) -> Result<Oracle> {
    let stored: StoredOracle =
        store::read_json(&dir.join("oracle.json"))?.context("the cache is damaged; run `patchdeck clean`")?;
    let change = |path: String| {
        let [before, after] = ["pristine", "fixed"].map(|version| fs::read(dir.join(version).join(&path)).ok());
        FileChange { path, before, after }
    };
    let fix =
        stored.fixed_files.map(|paths| Patch { changes: paths.into_iter().map(change).collect(), repairs: Vec::new() });
    Ok(Oracle { fix, relevant: stored.relevant })
}

impl Checkout {
    pub fn tools(&self) -> &Toolchain {
        &self.subject.tools
    }

    /// For small results that hold for this bug in this environment. It may not exist yet.
    pub fn cache_dir(&self) -> &Path {
        &self.results
    }

    /// The buggy version, without version control. Not to be written to.
    pub fn pristine(&self) -> PathBuf {
        self.dir.join("pristine")
    }

    pub(super) fn plain_dir(&self) -> PathBuf {
        self.dir.join("plain")
    }

    /// Where the warm JVM works.
    pub fn warm_dir(&self) -> PathBuf {
        self.dir.join("warm")
    }

    /// Makes [`Self::warm_dir`] hold the built buggy version, and nothing else.
    pub fn restore_warm(&self) -> Result<()> {
        self.built.restore(&self.warm_dir())
    }

    /// A JVM on the built buggy version.
    pub fn start_jvm(&self) -> Result<Jvm> {
        self.restore_warm()?;
        Jvm::start(self.tools(), &self.warm_dir(), &self.facts.build)
    }

    /// The path of the source `file` in the package of `class`, and whether it is a test's.
    pub fn locate(&self, class: &str, file: &str) -> Option<(String, bool)> {
        let pristine = self.pristine();
        self.candidates(class, file).find(|(path, _)| pristine.join(path).is_file())
    }

    /// The path of the source of a top-level or nested class.
    pub fn source_of(&self, class: &str) -> Option<String> {
        let name = class.rsplit('.').next()?;
        let ends = name.match_indices('$').map(|(at, _)| at).chain([name.len()]);
        ends.rev().find_map(|end| self.locate(class, &format!("{}.java", &name[..end]))).map(|(path, _)| path)
    }

    fn candidates(&self, class: &str, file: &str) -> impl Iterator<Item = (String, bool)> {
        let package = class.rsplit_once('.').map_or(String::new(), |(package, _)| package.replace('.', "/"));
        let Facts { main_dirs, test_dirs, .. } = &self.facts;
        let dirs = test_dirs.iter().map(|dir| (dir, true)).chain(main_dirs.iter().map(|dir| (dir, false)));
        // A frame is the patched program's word, so it names nothing outside the source folders.
        let is_plain = !file.contains('/') && !package.starts_with('/');
        dirs.filter(move |_| is_plain)
            .map(move |(dir, is_test)| (Path::new(dir).join(&package).join(file).display().to_string(), is_test))
    }

    /// The project's side of a stack frame, with `patch` applied.
    pub fn source_at(&self, frame: &Frame, patch: &Patch) -> Option<Source> {
        self.candidates(&frame.class, frame.file.as_deref()?).find_map(|(path, is_test)| {
            let bytes = match patch.changes.iter().find(|change| change.path == path) {
                Some(change) => change.after.clone()?,
                None => fs::read(self.pristine().join(path)).ok()?,
            };
            let line =
                frame.line.and_then(|n| Some(text::decode(&bytes).lines().nth(n.checked_sub(1)? as usize)?.to_owned()));
            Some(Source { is_test, line })
        })
    }

    /// Takes this machine's paths out of a log or a trace.
    pub fn relative(&self, text: &str) -> String {
        relative(text, &self.dir, &self.subject)
    }
}

/// Takes this machine's paths out of what was printed in or under the checkout folder `dir`.
fn relative(text: &str, dir: &Path, subject: &Subject) -> String {
    let mut text = text.to_owned();
    let mut hide = |path: &Path, name: &str| {
        let path = path.to_string_lossy();
        if text.contains(&*path) {
            text = text
                .replace(&format!("{path}/"), &if name == "." { String::new() } else { format!("{name}/") })
                .replace(&*path, name);
        }
    };
    hide(&dir.join("plain"), ".");
    hide(&dir.join("warm"), ".");
    hide(subject.tools.cache.root(), "$PATCHDECK_CACHE");
    hide(&subject.tools.jdk.home, "$JAVA_HOME");
    if let Kind::Defects4j(defects4j) = &subject.kind {
        hide(&defects4j.home, "$DEFECTS4J");
    }
    text
}

impl Subject {
    /// Takes the paths of the cache, the JDK and Defects4J out of a message.
    pub fn relative(&self, text: &str) -> String {
        relative(text, self.tools.cache.root(), self)
    }
}
