//! One workspace: both runners behind one face, with this machine's paths taken out of all that they say.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::plain::Plain;
use super::runner::{JvmNeed, Runner};
use super::warm::Warm;
use crate::jvm::{Changes, End, Jvm, TestRun};
use crate::patch::Patch;
use crate::record::{Runner as RunnerKind, Status, TestId};
use crate::store::Lock;
use crate::subject::{Built, Checkout, Selection};

pub struct Workspace {
    plain: Plain,
    warm: Warm,
    pub checkout: Arc<Checkout>,
    _lock: Lock,
}

impl Workspace {
    /// A runner's tree is copied, and its JVM started, at first need.
    pub fn new(checkout: Arc<Checkout>) -> Result<Self> {
        let (dir, lock) = checkout.claim_dir("workspace")?;
        let plain = Plain::new(Arc::clone(&checkout), dir.join("plain"));
        let warm = Warm::new(Arc::clone(&checkout), dir.join("warm"));
        Ok(Self { plain, warm, checkout, _lock: lock })
    }

    /// Starts the warm JVM in the background, so that it warms up while the controls run or the model thinks.
    pub fn warm_up(&mut self) {
        self.warm.get_ready();
    }

    pub fn close_warm_jvm(&mut self) {
        self.warm.close();
    }

    /// Why this patch needs the project's own build, if it does.
    pub fn warm_obstacle(&self, patch: &Patch) -> Option<String> {
        let facts = &self.checkout.facts;
        let foreign = patch.changes.iter().find(|change| match change.before {
            Some(_) => !facts.project.layout.main_files().any(|file| *file == change.path),
            None => !change.path.ends_with(".java") || facts.package_folder(&change.path).is_none(),
        })?;
        Some(format!("the patch changes {}, which is not among the sources that javac gets", foreign.path))
    }

    pub fn build(&mut self, kind: RunnerKind, patch: &Patch, limit: Duration) -> Result<Built> {
        let built = self.runner(kind).build(patch, limit);
        if !built.as_ref().is_ok_and(|built| built.status == Status::Pass) {
            self.checkout.check_intact()?;
        }
        let built = built?;
        Ok(Built { log: self.relative(&built.log), ..built })
    }

    /// Stands for `plain`'s build of the empty patch: that very build was made at checkout.
    pub fn use_buggy_build(&mut self) {
        self.plain.use_buggy_build();
    }

    /// Has `plain`'s next tests compile the patch themselves, if they can. Returns whether they will.
    pub fn leave_build_to_tests(&mut self, patch: &Patch) -> Result<bool> {
        self.plain.leave_build_to_tests(patch)
    }

    /// Of what `warm` compiled last.
    pub fn bytecode_hash(&self) -> Option<String> {
        self.warm.bytecode_hash()
    }

    /// The classes and resources that a runner's latest build has made otherwise, each by its path on the classpath.
    pub fn new_on_classpath(&mut self, kind: RunnerKind) -> Result<Vec<(PathBuf, Vec<u8>)>> {
        let tree = self.runner(kind).tree().to_owned();
        let built = &self.checkout.built;
        let classpath = &self.checkout.facts.project.layout.tested_module().test_jvm.classpath;
        let mut files = Vec::new();
        for path in built.snapshot(&tree)?.rewritten_files() {
            let Some(inside) = classpath.iter().find_map(|dir| Path::new(&path).strip_prefix(dir).ok()) else {
                continue;
            };
            let bytes = fs::read(tree.join(&path))?;
            if fs::read(built.source().join(&path)).ok().as_ref() != Some(&bytes) {
                files.push((inside.to_owned(), bytes));
            }
        }
        Ok(files)
    }

    /// Of what `warm` compiled last, before any test of it has run.
    pub fn changes(&mut self) -> Result<Changes> {
        self.warm.changes()
    }

    pub fn test(
        &mut self,
        kind: RunnerKind,
        selection: Selection,
        need: JvmNeed,
        limit: Duration,
        progress: &mut dyn FnMut(u32),
    ) -> Result<TestRun> {
        let run = self.runner(kind).test(selection, need, limit, progress);
        if !run.as_ref().is_ok_and(|run| run.end == End::Finished && run.failures.is_empty()) {
            self.checkout.check_intact()?;
        }
        let mut run = run?;
        run.log = self.relative(&run.log);
        for failure in &mut run.failures {
            failure.trace = self.relative(&failure.trace);
        }
        // A parameter may be a file, and must read the same in every workspace.
        let failed = run.failures.iter_mut().map(|failure| &mut failure.test);
        let by_class = run.classes.iter_mut().flat_map(|class| &mut class.cases);
        let all = run.started.iter_mut().chain(&mut run.skipped).chain(failed).chain(by_class);
        for test in all.filter(|test| test.as_str().contains('/')) {
            *test = TestId::new(self.relative(test.as_str()));
        }
        Ok(run)
    }

    /// Tests the buggy version in a new JVM of patchdeck's own. Both runners keep the patch that they have built.
    pub fn test_unpatched(&mut self, selection: Selection, limit: Duration) -> Result<TestRun> {
        let project = &self.checkout.facts.project;
        let mut jvm = Jvm::start(self.checkout.tools(), self.plain.lend_tree()?, &project.layout)?;
        selection.run_in(&mut jvm, project, limit, &mut |_| ())
    }

    /// A JVM on the built buggy version, for coverage or a search. It must end before the workspace is used otherwise.
    pub fn lend_jvm(&mut self) -> Result<Jvm> {
        self.warm.lend_jvm()
    }

    /// Takes the latest patch out, and gets ready for the next.
    pub fn tidy(&mut self) {
        self.plain.tidy();
        self.warm.tidy();
    }

    /// Takes this machine's paths out of a log or a trace.
    pub fn relative(&self, text: &str) -> String {
        let tree =
            if text.contains(&*self.plain.tree().to_string_lossy()) { self.plain.tree() } else { self.warm.tree() };
        self.checkout.subject.relative_to(tree, text)
    }

    fn runner(&mut self, kind: RunnerKind) -> &mut dyn Runner {
        match kind {
            RunnerKind::Warm => &mut self.warm,
            RunnerKind::Plain => &mut self.plain,
        }
    }
}
