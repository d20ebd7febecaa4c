//! The `warm` runner: one long-lived JVM that compiles each patch and runs its triggers. It is replaced whenever a
//! patch has left something in it. A run that it cannot be trusted with gets a JVM of its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};

use super::programs;
use super::runner::{JvmNeed, Runner};
use crate::jvm::{Changes, Condition, End, Event, Footprint, Jvm, Recording, Request, TestRun};
use crate::patch::Patch;
use crate::process::Capture;
use crate::record::Status;
use crate::subject::{Built, Checkout, Mirror, Selection};

/// After so many runs in a row that spoiled their JVM, the tests themselves are taken to do that.
const SPOILING_STREAK: u32 = 2;
/// javac gets no faster after so many.
const MOST_REHEARSALS: usize = 25;

pub struct Warm {
    checkout: Arc<Checkout>,
    tree: PathBuf,
    jvm: Option<WarmJvm>,
    /// The tree being restored, and the JVM being replaced, between patches.
    readying: Option<JoinHandle<Result<WarmJvm>>>,
    /// The patch that the tree holds.
    latest: Option<Compiled>,
    spoiled_in_a_row: u32,
}

struct WarmJvm {
    jvm: Jvm,
    has_run_tests: bool,
    /// What the programs of the build use, if it has any.
    of_programs: Option<Footprint>,
}

#[derive(Default)]
struct Compiled {
    files: Vec<PathBuf>,
    bytecode_hash: Option<String>,
    /// The tree, where a program of the build has written other files than for the buggy version.
    with_new_data: Option<Mirror>,
    /// It adds a call that could leave something in the JDK.
    is_risky: bool,
    has_been_tested: bool,
}

impl Warm {
    pub fn new(checkout: Arc<Checkout>, tree: PathBuf) -> Self {
        Self { checkout, tree, jvm: None, readying: None, latest: None, spoiled_in_a_row: 0 }
    }

    /// Gets ready for the next patch, in the background.
    pub fn get_ready(&mut self) {
        self.settle();
        self.latest = None;
        let checkout = Arc::clone(&self.checkout);
        let tree = self.tree.clone();
        let kept = self.jvm.take().filter(|warm| warm.jvm.condition() < Condition::Spoiled);
        self.readying = Some(thread::spawn(move || {
            checkout.built.restore(&tree)?;
            kept.map_or_else(|| WarmJvm::start(&checkout, &tree), Ok)
        }));
    }

    /// Ends the JVM, and leaves the tree as the buggy version's build.
    pub fn close(&mut self) {
        self.settle();
        self.jvm = None;
        if self.latest.take().is_some() {
            let _ = self.checkout.built.restore(&self.tree);
        }
    }

    /// A JVM on the built buggy version, for the caller alone.
    pub fn lend_jvm(&mut self) -> Result<Jvm> {
        self.settle();
        self.checkout.built.restore(&self.tree)?;
        self.latest = Some(Compiled { has_been_tested: true, ..Compiled::default() });
        self.new_jvm()
    }

    /// Of the latest patch. Two with the same hash have the same classes, line numbers aside.
    pub fn bytecode_hash(&self) -> Option<String> {
        self.latest.as_ref()?.bytecode_hash.clone()
    }

    /// How the latest patch differs from the buggy version. It must be asked before any test has run.
    pub fn changes(&mut self) -> Result<Changes> {
        let latest = self.latest.as_ref().context("nothing is built")?;
        if latest.is_risky || latest.with_new_data.is_some() || self.checkout.tools().jars.asm.is_err() {
            return Ok(Changes::Anything);
        }
        self.jvm.as_mut().context("the warm JVM is gone")?.jvm.changes(self.checkout.tools().setup_timeout())
    }

    /// Waits for the background work.
    fn settle(&mut self) {
        if let Some(readying) = self.readying.take() {
            self.jvm = readying.join().ok().and_then(Result::ok);
        }
    }

    fn new_jvm(&self) -> Result<Jvm> {
        Jvm::start(self.checkout.tools(), &self.tree, &self.checkout.facts.project.layout)
    }

    /// Runs the programs of the build, if it has any, and the latest patch changes code that they use.
    fn run_programs(&mut self, limit: Duration) -> Result<End> {
        let Some(used) = self.jvm.as_ref().and_then(|warm| warm.of_programs.clone()) else { return Ok(End::Finished) };
        if !self.changes()?.reach(&used) {
            return Ok(End::Finished);
        }
        let checkout = Arc::clone(&self.checkout);
        let tree = self.tree.clone();
        let run = |jvm: &mut Jvm| programs::run(jvm, &checkout, &tree, Recording::Off, limit);
        let (end, _) = match self.fit_jvm(JvmNeed::Unspoiled) {
            Some(warm) => run(&mut warm.jvm)?,
            None => run(&mut self.new_jvm()?)?,
        };
        if let Some(latest) = &mut self.latest
            && !programs::have_written_as_before(&checkout, &tree)?
        {
            latest.with_new_data = Some(checkout.built.snapshot(&tree)?);
        }
        Ok(end)
    }

    /// Removes what an earlier run of this patch has left.
    fn clean_tree(&mut self) -> Result<()> {
        let latest = self.latest.as_mut().context("nothing is built")?;
        if !std::mem::replace(&mut latest.has_been_tested, true) {
            return Ok(());
        }
        if let Some(tree) = &latest.with_new_data {
            return tree.restore(&self.tree);
        }
        let outputs: Vec<PathBuf> = self.checkout.facts.project.layout.outputs().map(|it| self.tree.join(it)).collect();
        let is_compiled = |path: &Path| {
            path.extension().is_some_and(|end| end == "class") && outputs.iter().any(|output| path.starts_with(output))
        };
        let is_patched = |path: &Path| latest.files.iter().any(|file| file == path);
        self.checkout.built.restore_sparing(&self.tree, &|path| is_compiled(path) || is_patched(path))
    }

    /// The long-lived JVM, if it will do.
    fn fit_jvm(&mut self, need: JvmNeed) -> Option<&mut WarmJvm> {
        let worst = match need {
            JvmNeed::Unspoiled => Condition::Suspect,
            JvmNeed::Sound => Condition::Sound,
            JvmNeed::New | JvmNeed::Optimising => return None,
        };
        let would_spoil = self.latest.as_ref()?.is_risky || self.spoiled_in_a_row >= SPOILING_STREAK;
        self.jvm.as_mut().filter(|warm| !would_spoil && warm.jvm.condition() <= worst)
    }

    fn note_condition(&mut self, condition: Condition) {
        self.spoiled_in_a_row = if condition == Condition::Spoiled { self.spoiled_in_a_row + 1 } else { 0 };
    }
}

impl Runner for Warm {
    fn tree(&self) -> &Path {
        &self.tree
    }

    fn build(&mut self, patch: &Patch, limit: Duration) -> Result<Built> {
        if self.readying.is_none() {
            self.get_ready();
        }
        let readying = self.readying.take().context("the warm JVM was not made ready")?;
        let warm = self.jvm.insert(readying.join().map_err(|_| anyhow!("starting the warm JVM panicked"))??);
        let files = patch.changes.iter().map(|change| self.tree.join(&change.path)).collect();
        let latest = self.latest.insert(Compiled { files, ..Compiled::default() });
        patch.write_to(&self.tree)?;

        let changed: Vec<&str> = patch.changes.iter().map(|change| change.path.as_str()).collect();
        let mut log = Capture::default();
        let mut has_passed = false;
        let end = warm.jvm.request(&Request::Compile { changed: &changed }, limit, &mut |event| match event {
            Event::Log { text } if !text.is_empty() => log.push(text.trim_end()),
            Event::Compiled { passed, risky, bytecode_hash } => {
                has_passed = passed;
                latest.bytecode_hash = passed.then_some(bytecode_hash);
                latest.is_risky = risky;
            }
            _ => {}
        })?;

        let log = log.finish();
        // javac reports its own crashes, such as a full heap, as a failed compilation.
        ensure!(end != End::Finished || has_passed || log.contains(": error: "), "javac failed without an error");
        let end = if has_passed && end == End::Finished { self.run_programs(limit)? } else { end };
        let status = match end {
            End::TimedOut => Status::Timeout,
            _ if has_passed => Status::Pass,
            _ => Status::Fail,
        };
        Ok(Built { status, log })
    }

    fn test(
        &mut self,
        selection: Selection,
        need: JvmNeed,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let checkout = Arc::clone(&self.checkout);
        let project = &checkout.facts.project;
        self.clean_tree()?;
        if let Some(warm) = self.fit_jvm(need) {
            let was_new = !std::mem::replace(&mut warm.has_run_tests, true);
            let run = selection.run_in(&mut warm.jvm, project, limit, progress)?;
            let condition = warm.jvm.condition();
            // Code that changes the JDK's state may also depend on finding it untouched.
            if was_new || condition != Condition::Spoiled {
                self.note_condition(condition);
                return Ok(run);
            }
            self.clean_tree()?;
        }

        let mut jvm = match need {
            JvmNeed::Optimising => Jvm::start_optimising(checkout.tools(), &self.tree, &project.layout)?,
            _ => self.new_jvm()?,
        };
        let run = selection.run_in(&mut jvm, project, limit, progress)?;
        if matches!(need, JvmNeed::Unspoiled | JvmNeed::Sound) {
            self.note_condition(jvm.condition());
        }
        Ok(run)
    }

    fn tidy(&mut self) {
        match (&self.latest, &self.jvm) {
            (None, _) => {}
            (Some(_), Some(_)) => self.get_ready(),
            // The tree was only lent.
            (Some(_), None) => self.close(),
        }
    }
}

impl Drop for Warm {
    /// The next user of the folder must find no work under way in it.
    fn drop(&mut self) {
        self.close();
    }
}

impl WarmJvm {
    fn start(checkout: &Checkout, tree: &Path) -> Result<Self> {
        let layout = &checkout.facts.project.layout;
        let mut jvm = Jvm::start(checkout.tools(), tree, layout)?;
        let source = source_to_rehearse(checkout);
        // A small project compiles quickly enough without much practice.
        let rehearsals = layout.main_files().count().min(MOST_REHEARSALS);
        let ready = Request::Ready { source: &source.unwrap_or_default(), rehearsals };
        jvm.request(&ready, checkout.tools().setup_timeout(), &mut |_| ())?;

        let has_programs = !layout.programs.is_empty();
        let of_programs = has_programs.then(|| programs::learn(&mut jvm, checkout, tree)).transpose()?;
        Ok(Self { jvm, has_run_tests: false, of_programs })
    }
}

/// The class that a trigger's class is named after, or else a source of more than common length.
fn source_to_rehearse(checkout: &Checkout) -> Option<String> {
    let mut files: Vec<String> = checkout.facts.project.layout.main_files().cloned().collect();
    let mut tested =
        checkout.facts.triggers.iter().filter_map(|test| checkout.source_of(&test.class().replace("Test", "")));
    tested.find(|path| files.contains(path)).or_else(|| {
        files.sort_by_cached_key(|file| checkout.pristine.source().join(file).metadata().map_or(0, |it| it.len()));
        files.get(files.len() * 9 / 10).cloned()
    })
}
