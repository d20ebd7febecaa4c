//! The build of a source tree that keeps changing. Each version is compiled from the last one that built, in a warm JVM,
//! and the build tool is asked again only when its own files have changed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::jvm::{Condition, End, Event, Jvm, Layout, Request, TestJvm, Toolchain};
use crate::store::{self, Lock};
use crate::subject::build::{Build, Project, Unbuildable};
use crate::subject::builds::{BrokenTests, ProjectBuild, tests_to_leave_out};
use crate::subject::mirror::Mirror;
use crate::subject::roles::is_in;

/// Each version leaves some open jars behind in the JVM.
const VERSIONS_PER_JVM: usize = 40;
/// No build reads these.
const DOCUMENTS: [&str; 5] = [".github/", "src/changes/", "src/site/", "docs/", "doc/"];

pub struct RollingBuild<'a> {
    pub tools: &'a Toolchain,
    pub build: &'a ProjectBuild,
    /// Where it builds, and where tests run.
    pub tree: PathBuf,
    scratch: PathBuf,
    base: Option<Base>,
    /// The files in which the sources differ from the base.
    pending: BTreeSet<String>,
    compiler: Option<Jvm>,
    /// It runs the tests of any version, each class in a loader of its own, until one leaves something in it.
    tester: Option<(Jvm, TestJvm)>,
    versions: usize,
    _lock: Lock,
}

/// The last version that built.
struct Base {
    project: Project,
    mirror: Mirror,
}

impl<'a> RollingBuild<'a> {
    pub fn new(tools: &'a Toolchain, build: &'a ProjectBuild) -> Result<Self> {
        let (scratch, lock) = tools.cache.claim_scratch()?;
        Mirror::empty().restore(&scratch)?;
        let tree = scratch.join("tree");
        Ok(Self {
            tools,
            build,
            tree,
            scratch,
            base: None,
            pending: BTreeSet::new(),
            compiler: None,
            tester: None,
            versions: 0,
            _lock: lock,
        })
    }

    /// A folder for the caller's sources, which goes when this does.
    pub fn spare_dir(&self) -> PathBuf {
        self.scratch.join("sources")
    }

    pub fn note_changed(&mut self, paths: impl IntoIterator<Item = String>) {
        self.pending.extend(paths);
    }

    /// Builds what `sources` holds now. The `wanted` tests are tried again if they were left out.
    pub fn update(&mut self, sources: &Path, wanted: &[String]) -> Result<Result<Project, Unbuildable>> {
        let built = match self.base.as_ref().map(|base| base.project.clone()).filter(|project| self.can_go_on(project))
        {
            Some(project) => self.compile_changes(project, sources, wanted),
            None => self.survey(sources),
        };
        let project = match built {
            Ok(project) => project,
            Err(error) => {
                let Unbuildable { log } = error.downcast().inspect_err(|_| self.compiler = None)?;
                return Ok(Err(Unbuildable { log: log.replace(&format!("{}/", self.tree.display()), "") }));
            }
        };
        let kept = self.scratch.join("base");
        Mirror::of(&self.tree)?.restore(&kept)?;
        self.base = Some(Base { project: project.clone(), mirror: Mirror::of(&kept)? });
        self.pending.clear();
        Ok(Ok(project))
    }

    pub fn test_jvm(&mut self, layout: &Layout) -> Result<&mut Jvm> {
        let wanted = &layout.tested_module().test_jvm;
        let running = self.tester.take().filter(|(jvm, of)| of == wanted && jvm.condition() < Condition::Spoiled);
        let jvm = running.map_or_else(|| Jvm::start(self.tools, &self.tree, layout), |(jvm, _)| Ok(jvm))?;
        Ok(&mut self.tester.insert((jvm, wanted.clone())).0)
    }

    /// Whether javac alone brings the base up to date.
    fn can_go_on(&self, project: &Project) -> bool {
        let is_harmless = |path: &String| match project.tool {
            None => !path.ends_with(".jar"),
            Some(_) if path.ends_with(".java") => is_source(path, project),
            Some(_) => {
                path.ends_with(".md") || DOCUMENTS.iter().any(|folder| path.starts_with(folder)) || is_note(path)
            }
        };
        project.warm_obstacle.is_none() && self.pending.iter().all(is_harmless)
    }

    fn survey(&mut self, sources: &Path) -> Result<Project> {
        self.compiler = None;
        self.tester = None;
        Mirror::of(sources)?.restore(&self.tree)?;
        Toolchain::furnish(&self.tree)?;
        self.build.survey(self.tools, &self.tree, &[])
    }

    fn compile_changes(&mut self, mut project: Project, sources: &Path, wanted: &[String]) -> Result<Project> {
        let mut changed = self.pending.clone();
        let is_retried = |file: &mut String| self.pending.contains(file) || wanted.contains(file);
        changed.extend(project.left_out_tests.extract_if(.., is_retried));
        self.load_base()?;

        let may_leave_out = project.tool.is_none() && self.build.broken_tests() == BrokenTests::AreLeftOut;
        while let Err(log) = self.compile(&project, sources, &changed)? {
            let broken = tests_to_leave_out(&log, &self.tree, &project.test_dirs).filter(|_| may_leave_out);
            let broken = broken.context(Unbuildable { log })?;
            changed.extend(broken.clone());
            project.left_out_tests.extend(broken);
        }

        let exists = |file: &String| self.tree.join(file).is_file();
        let calls = project.layout.modules.iter_mut().flat_map(|module| [&mut module.test, &mut module.main]);
        let mut new: Vec<String> = changed.into_iter().filter(|file| is_java(file) && exists(file)).collect();
        for call in calls {
            call.files.retain(|file| exists(file) && !new.contains(file));
            call.files.extend(new.extract_if(.., |file| is_in(file, &call.roots)));
        }
        Ok(project)
    }

    /// Has the compiler take the base for the version that changes start from.
    fn load_base(&mut self) -> Result<()> {
        let Base { project, mirror } = self.base.as_ref().context("nothing is built")?;
        mirror.restore(&self.tree)?;
        self.versions += 1;
        let mut compiler = match self.compiler.take().filter(|_| !self.versions.is_multiple_of(VERSIONS_PER_JVM)) {
            Some(mut compiler) => compiler.set_up(self.tools, &project.layout).map(|()| compiler)?,
            None => Jvm::start(self.tools, &self.tree, &project.layout)?,
        };
        compiler.request(&Request::Ready { source: "", rehearsals: 0 }, self.tools.setup_timeout(), &mut |_| ())?;
        self.compiler = Some(compiler);
        Ok(())
    }

    /// Lays the changed files over the base, and compiles them. The inner error is javac's log.
    fn compile(&mut self, project: &Project, sources: &Path, changed: &BTreeSet<String>) -> Result<Result<(), String>> {
        self.base.as_ref().context("nothing is built")?.mirror.restore(&self.tree)?;
        for path in changed {
            let source = Some(sources.join(path)).filter(|it| it.is_file() && !project.left_out_tests.contains(path));
            copy_or_remove(source.as_deref(), &self.tree.join(path)).with_context(|| format!("cannot copy {path}"))?;
        }
        let changed: Vec<&str> = changed.iter().filter(|path| is_source(path, project)).map(String::as_str).collect();
        if changed.is_empty() {
            return Ok(Ok(()));
        }

        let mut log = String::new();
        let mut has_passed = false;
        let compiler = self.compiler.as_mut().context("the compiler is gone")?;
        let end =
            compiler.request(&Request::Compile { changed: &changed }, self.tools.setup_timeout(), &mut |event| {
                match event {
                    Event::Log { text } => log += &text,
                    Event::Compiled { passed, .. } => has_passed = passed,
                    _ => {}
                }
            })?;
        ensure!(end == End::Finished, "javac did not come to an end");
        Ok(if has_passed { Ok(()) } else { Err(log) })
    }
}

impl Drop for RollingBuild<'_> {
    fn drop(&mut self) {
        self.compiler = None;
        self.tester = None;
        let _ = Mirror::empty().restore(&self.scratch).and_then(|()| Ok(fs::remove_dir(&self.scratch)?));
    }
}

fn is_java(path: &str) -> bool {
    path.ends_with(".java") && !path.ends_with("module-info.java")
}

fn is_source(path: &str, project: &Project) -> bool {
    is_java(path) && (is_in(path, &project.main_dirs) || is_in(path, &project.test_dirs))
}

/// A text at the top, such as release notes.
fn is_note(path: &str) -> bool {
    !path.contains('/') && path.ends_with(".txt")
}

fn copy_or_remove(source: Option<&Path>, target: &Path) -> Result<()> {
    let _ = fs::remove_dir_all(target);
    store::remove(target)?;
    if let Some(source) = source {
        target.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::copy(source, target)?;
    }
    Ok(())
}
