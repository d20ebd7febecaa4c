//! One bug's folders in the cache.
//!
//! `pristine` is the buggy version as checked out, and `built` the same after its build. Neither changes, so any
//! number of runs share them. Workspaces are copies of them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use super::bug_source::Oracle;
use super::build::{Project, Unbuildable};
use super::defects4j::PROPERTIES;
use super::facts::Facts;
use super::mirror::Mirror;
use super::open::Subject;
use super::roles::is_in;
use super::scrub::scrub;
use super::vault::Vault;
use crate::failure::{Frame, Source};
use crate::jvm::{Cache, Toolchain};
use crate::patch::{FileChange, Patch, Tree};
use crate::record::BugId;
use crate::store::{self, Lock};
use crate::{process, text};

/// Raise it whenever a checkout's folders, or the results beside them, come to hold something else.
const CACHE_VERSION: u32 = 5;

const PRISTINE: &str = "pristine";
const BUILT: &str = "built";
const ORACLE: &str = "oracle.sealed";

/// Called once, where another run must first be waited for.
pub type OnWait<'a> = &'a mut dyn FnMut();

/// The use of a bug's folders. They are not removed meanwhile.
pub struct Checkout {
    pub bug: BugId,
    pub subject: Arc<Subject>,
    pub facts: Facts,
    /// A hash of all that went into it, wherever it lies.
    pub identity: String,
    /// The pristine sources, for applying patches.
    pub tree: Tree,
    pub pristine: Mirror,
    pub built: Mirror,
    pub vault: Vault,
    key: String,
    _in_use: Lock,
}

/// A checkout's folder, read and found whole.
struct Stored {
    facts: Facts,
    oracle: Oracle,
    pristine: Mirror,
    built: Mirror,
}

impl Checkout {
    /// Checks the bug out and builds it, unless the cache has it.
    pub fn open(subject: &Arc<Subject>, bug: &BugId, on_wait: OnWait) -> Result<(Self, Oracle)> {
        let tools = &subject.tools;
        let secret = subject.source.identity(bug)?;
        let identity = text::sha256(format!("{CACHE_VERSION} {secret} {}", tools.identity()));
        let home = subject.source.installation().map(|installation| installation.home);
        let name = if subject.source.has_telling_names() { "bug" } else { bug.as_str() };
        let key = format!("{name}.{:.12}", text::sha256(format!("{identity} {} {home:?}", tools.location())));
        let in_use = Lock::share(&tools.cache.lock_path(&key))?;

        let dir = tools.cache.checkout(&key);
        let vault = Vault::new(&secret)?;
        let Stored { facts, oracle, pristine, built } = match Stored::read(&dir, &vault) {
            Some(stored) => stored,
            None => {
                let _writing = lock_for_writing(&tools.cache, &key, on_wait)?;
                Stored::read(&dir, &vault).map_or_else(|| Stored::create(subject, bug, &dir, &vault), Ok)?
            }
        };
        fs::File::open(&dir)?.set_modified(SystemTime::now())?;
        tools.cache.trim()?;

        let tree = source_tree(&dir.join(PRISTINE), &facts.project)?;
        let subject = Arc::clone(subject);
        Ok((
            Self { bug: bug.clone(), subject, facts, identity, tree, pristine, built, vault, key, _in_use: in_use },
            oracle,
        ))
    }

    pub fn tools(&self) -> &Toolchain {
        &self.subject.tools
    }

    /// For small results that hold for this bug in this environment. It may not exist yet.
    pub fn results_dir(&self) -> PathBuf {
        self.tools().cache.results(&self.key)
    }

    /// Whoever makes a result holds this, so that no two runs do the same work.
    pub fn lock_results(&self, on_wait: OnWait) -> Result<Lock> {
        lock_for_writing(&self.tools().cache, &self.key, on_wait)
    }

    /// A folder for a `purpose`, such as a workspace, which is the caller's alone while it keeps the lock.
    pub fn claim_dir(&self, purpose: &str) -> Result<(PathBuf, Lock)> {
        let mut number = 1;
        loop {
            let name = format!("{purpose}-{number}");
            if let Some(lock) = Lock::attempt(&self.tools().cache.lock_path(&format!("{}.{name}", self.key)))? {
                return Ok((self.dir().join(name), lock));
            }
            number += 1;
        }
    }

    /// An error where the machine, and not a patch, may be why something failed.
    pub fn check_intact(&self) -> Result<()> {
        ensure!(
            self.dir().join(Cache::WHOLE).exists() && self.tools().cache.tools().exists(),
            "the cache was emptied while it was in use. Run it again; `patchdeck clean` is safe at any time"
        );
        if let Some(lost) = self.facts.project.lost_file() {
            bail!(
                "{} was removed while it was in use. Run it again, so that the build tool fetches it",
                lost.display()
            );
        }
        self.tools().cache.check_room()
    }

    /// The files of the buggy version that an agent may see, in order. The others name the bug and its tests.
    pub fn project_files(&self) -> Vec<String> {
        let mut files = self.pristine.files();
        files.retain(|path| ![PROPERTIES, ".defects4j.config"].contains(&path.as_str()));
        files
    }

    /// Its main and its test sources.
    pub fn java_sources(&self) -> Vec<String> {
        let Project { main_dirs, test_dirs, .. } = &self.facts.project;
        let mut files = self.pristine.files();
        files.retain(|path| path.ends_with(".java") && (is_in(path, main_dirs) || is_in(path, test_dirs)));
        files
    }

    /// A file of the buggy version.
    pub fn original(&self, path: &str) -> std::io::Result<Vec<u8>> {
        fs::read(self.pristine.source().join(path))
    }

    /// The path of the source of a top-level or nested class.
    pub fn source_of(&self, class: &str) -> Option<String> {
        let name = class.rsplit('.').next()?;
        let ends = name.match_indices('$').map(|(at, _)| at).chain([name.len()]);
        let places = ends.rev().flat_map(|end| self.facts.source_paths(class, &format!("{}.java", &name[..end])));
        places.map(|place| place.path).find(|path| self.pristine.source().join(path).is_file())
    }

    /// The project's side of a stack frame, with `patch` applied.
    pub fn source_at(&self, frame: &Frame, patch: &Patch) -> Option<Source> {
        self.facts.source_paths(&frame.class, frame.file.as_deref()?).into_iter().find_map(|place| {
            let bytes = match patch.changes.iter().find(|change| change.path == place.path) {
                Some(change) => change.after.clone()?,
                None => self.original(&place.path).ok()?,
            };
            let index = frame.line.and_then(|line| line.checked_sub(1));
            let line = index.and_then(|index| text::decode(&bytes).lines().nth(index as usize).map(String::from));
            Some(Source { is_test: place.is_test, line })
        })
    }

    fn dir(&self) -> PathBuf {
        self.tools().cache.checkout(&self.key)
    }
}

fn lock_for_writing(cache: &Cache, key: &str, on_wait: OnWait) -> Result<Lock> {
    let path = cache.lock_path(&format!("{key}.writing"));
    let mut on_wait = Some(on_wait);
    loop {
        if let Some(lock) = Lock::attempt(&path)? {
            return Ok(lock);
        }
        if let Some(tell) = on_wait.take() {
            tell();
        }
        process::check_stop()?;
        std::thread::sleep(process::TICK);
    }
}

fn source_tree(pristine: &Path, project: &Project) -> Result<Tree> {
    let encoding = project.layout.main_option("-encoding").unwrap_or("UTF-8");
    let mut tree = Tree::open(pristine, &project.main_dirs, encoding)?;
    tree.protect(&project.test_dirs);
    Ok(tree)
}

impl Stored {
    fn read(dir: &Path, vault: &Vault) -> Option<Self> {
        let facts: Facts = store::read_json(&dir.join(Cache::WHOLE)).ok()??;
        let pristine = Mirror::of(&dir.join(PRISTINE)).ok()?;
        let built = Mirror::of(&dir.join(BUILT)).ok()?;
        let oracle = vault.read::<SealedOracle>(&dir.join(ORACLE))?.open(pristine.source())?;
        let is_whole =
            pristine.files().len() + built.files().len() == facts.file_count && facts.project.lost_file().is_none();
        is_whole.then_some(Self { facts, oracle, pristine, built })
    }

    fn create(subject: &Subject, bug: &BugId, dir: &Path, vault: &Vault) -> Result<Self> {
        tracing::info!(%bug, "checking out");
        if dir.exists() {
            fs::remove_dir_all(dir).with_context(|| format!("cannot remove {}", dir.display()))?;
        }
        fs::create_dir_all(dir)?;
        let created = thread::scope(|scope| {
            // They are soon needed. Should this fail, so will their first use, which says why.
            scope.spawn(|| subject.tools.classes());
            Self::fill(subject, bug, dir, vault)
        });
        if created.is_err() {
            // What is there may still have its history.
            let _ = fs::remove_dir_all(dir);
        }
        created
    }

    fn fill(subject: &Subject, bug: &BugId, dir: &Path, vault: &Vault) -> Result<Self> {
        let tools = &subject.tools;
        let tree = dir.join(BUILT);
        let exported = subject.source.export(tools, bug, &tree)?;
        scrub(&tree)?;
        Toolchain::furnish(&tree)?;
        Mirror::of(&tree)?.restore(&dir.join(PRISTINE))?;

        let surveyed = subject.build().survey(tools, &tree, &exported.triggers);
        tools.cache.check_room()?;
        let project = surveyed.map_err(|error| match error.downcast() {
            Ok(Unbuildable { log }) => Unbuildable { log: subject.relative_to(&tree, &log) }.into(),
            Err(other) => other,
        })?;

        let pristine = Mirror::of(&dir.join(PRISTINE))?;
        let built = Mirror::of(&tree)?;
        let file_count = pristine.files().len() + built.files().len();
        let facts = Facts {
            triggers: exported.triggers,
            report_url: exported.report_url,
            date: exported.date,
            project,
            file_count,
        };
        vault.write(&dir.join(ORACLE), &SealedOracle::of(&exported.oracle))?;
        store::replace(&dir.join(Cache::WHOLE), &serde_json::to_vec(&facts)?)?;
        Ok(Self { facts, oracle: exported.oracle, pristine, built })
    }
}

/// The oracle as cached.
#[derive(Serialize, Deserialize)]
struct SealedOracle {
    /// Each path, and what the fix leaves there, in Base64.
    fixed_files: Option<Vec<(String, Option<String>)>>,
    relevant: Vec<String>,
    fix_comments: Vec<String>,
}

impl SealedOracle {
    fn of(oracle: &Oracle) -> Self {
        let file =
            |change: &FileChange| (change.path.clone(), change.after.as_ref().map(|it| BASE64_STANDARD.encode(it)));
        let fixed_files = oracle.fix.as_ref().map(|fix| fix.changes.iter().map(file).collect());
        Self { fixed_files, relevant: oracle.relevant.clone(), fix_comments: oracle.fix_comments.clone() }
    }

    fn open(self, pristine: &Path) -> Option<Oracle> {
        let change = |(path, after): (String, Option<String>)| {
            let after = after.map(|it| BASE64_STANDARD.decode(it)).transpose().ok()?;
            Some(FileChange { before: fs::read(pristine.join(&path)).ok(), after, path })
        };
        let fix = match self.fixed_files {
            Some(files) => {
                Some(Patch { changes: files.into_iter().map(change).collect::<Option<_>>()?, repairs: Vec::new() })
            }
            None => None,
        };
        Some(Oracle { fix, relevant: self.relevant, fix_comments: self.fix_comments })
    }
}
