//! A local Java project, given by source folders, a classpath and trigger tests.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};

use super::checkout::Facts;
use super::mirror::Mirror;
use super::{Built, Oracle, Unbuildable};
use crate::config::{Catalog, LocalBug, SubjectSettings, UsageError};
use crate::jvm::{Build, Jars, Javac, Target, Toolchain};
use crate::patch::{self, Options, Patch, Tree};
use crate::record::{BugId, Status};
use crate::store::paths;
use crate::{process, text};

const MAIN_OUTPUT: &str = ".patchdeck-build/classes";
const TEST_OUTPUT: &str = ".patchdeck-build/test-classes";

pub struct Local {
    settings: SubjectSettings,
    /// The experiment folder.
    dir: PathBuf,
}

impl Local {
    pub fn new(settings: &SubjectSettings, dir: &Path) -> Self {
        Self { settings: settings.clone(), dir: dir.to_owned() }
    }

    pub fn catalog(&self) -> Catalog {
        Catalog { active: self.settings.bugs.keys().map(BugId::new).collect(), deprecated: Vec::new() }
    }

    /// The jars on the project's classpath.
    pub fn jars(&self) -> Vec<PathBuf> {
        let first_root = self.settings.bugs.values().find_map(|bug| bug.root.as_ref());
        let root = self.dir.join(self.settings.root.as_ref().or(first_root).cloned().unwrap_or_default());
        self.classpath(&root).iter().map(|entry| root.join(entry)).collect()
    }

    fn bug(&self, bug: &BugId) -> Result<&LocalBug> {
        self.settings.bugs.get(bug.as_str()).with_context(|| format!("the settings have no [subject.bugs.{bug}]"))
    }

    /// The bug's project, without the experiment's own files where they lie inside it.
    fn project(&self, bug: &BugId) -> Result<(PathBuf, Mirror)> {
        let given = self.bug(bug)?.root.as_ref().or(self.settings.root.as_ref()).cloned().unwrap_or_default();
        let root = self.dir.join(&given).canonicalize().map_err(|error| {
            UsageError(format!("cannot open {}, the root of {bug}: {error}. Set subject.root", given.display()))
        })?;
        for folder in self.settings.sources.iter().chain(&self.settings.tests) {
            if !root.join(folder).is_dir() {
                bail!(UsageError(format!(
                    "the project of {bug} has no folder {folder}; mend subject.sources or subject.tests"
                )));
            }
        }
        let dir = self.dir.canonicalize()?;
        let own = [paths::SETTINGS, paths::MANIFEST, paths::PLAN, paths::RESULTS, paths::PROMPTS, paths::PATCHES];
        let more = [paths::RECEIPTS, paths::LOGS, paths::BUGS, paths::REVIEWS, paths::EVENTS, paths::LIVE];
        let mut excluded: Vec<PathBuf> = own.into_iter().chain(more).map(|name| dir.join(name)).collect();
        excluded.push(dir);
        let mirror = Mirror::without(&root, &excluded)?;
        Ok((root, mirror))
    }

    /// Changes with any byte of the project, and with nothing else, so that a moved folder keeps its cache.
    pub fn fingerprint(&self, bug: &BugId) -> Result<String> {
        let (root, project) = self.project(bug)?;
        let own = self.bug(bug)?;
        let SubjectSettings { sources, tests, classpath, source_level, encoding, .. } = &self.settings;
        let mut identity = format!("{own:?} {sources:?} {tests:?} {classpath:?} {source_level:?} {encoding}");
        let outside = self.classpath(&root).into_iter().filter(|entry| Path::new(entry).is_absolute());
        let files = project.files().into_iter().chain(outside).map(|file| (root.join(&file), file));
        let diffs = own.inject.iter().chain(&own.fix).map(|diff| (self.dir.join(diff), String::new()));
        for (path, name) in files.chain(diffs) {
            write!(identity, " {name} {:?}", fs::read(path).ok().map(text::sha256))?;
        }
        Ok(identity)
    }

    /// Copies the project to `to`, and puts the bug in.
    pub fn checkout(&self, bug: &BugId, to: &Path) -> Result<Oracle> {
        let own = self.bug(bug)?;
        self.project(bug)?.1.restore(to)?;
        let injected = own.inject.as_ref().map(|diff| self.read_diff(diff, to)).transpose()?;
        if let Some(patch) = &injected {
            patch.write_to(to)?;
        }
        let fix = own.fix.as_ref().map(|diff| self.read_diff(diff, to)).transpose()?;
        let of_triggers = || Target::group(&own.triggers).into_iter().map(|target| target.class).collect();
        Ok(Oracle {
            fix: fix.or(injected.map(|patch| patch.reversed())),
            relevant: own.relevant.clone().unwrap_or_else(of_triggers),
        })
    }

    fn read_diff(&self, diff: &Path, project: &Path) -> Result<Patch> {
        let usage = |why: String| UsageError(format!("cannot use {}: {why}", diff.display()));
        let bytes = fs::read(self.dir.join(diff)).map_err(|error| usage(error.to_string()))?;
        let tree = Tree::open(project, &[String::new()], &self.settings.encoding)?;
        let reading = patch::apply(&tree, &bytes, Options { truncated: false, methods: false })?;
        Ok(reading.result.map_err(|refusal| usage(refusal.message))?)
    }

    /// Builds the buggy version in `dir`, and describes it.
    pub fn survey(&self, tools: &Toolchain, bug: &BugId, dir: &Path) -> Result<Facts> {
        let began = Instant::now();
        let Built { status, log } = self.compile(tools, dir, tools.setup_timeout())?;
        if status != Status::Pass {
            bail!(Unbuildable { log });
        }
        let build = self.build(tools, dir)?;
        let triggers = self.bug(bug)?.triggers.clone();
        let mut test_classes: Vec<String> =
            build.test.files.iter().filter_map(|file| self.test_class(dir, file)).collect();
        test_classes.extend(triggers.iter().map(|trigger| trigger.class().to_owned()));
        test_classes.sort();
        test_classes.dedup();
        Ok(Facts {
            main_dirs: self.settings.sources.iter().map(|folder| normal(folder)).collect(),
            test_dirs: self.settings.tests.iter().map(|folder| normal(folder)).collect(),
            triggers,
            test_classes,
            build,
            build_ms: began.elapsed().as_millis() as u64,
            ..Facts::default()
        })
    }

    /// The class of a test source, if Maven would run it: `Test*`, `*Test`, `*Tests` or `*TestCase`, and not abstract.
    fn test_class(&self, dir: &Path, file: &str) -> Option<String> {
        let inside = self.settings.tests.iter().find_map(|folder| Path::new(file).strip_prefix(normal(folder)).ok())?;
        let class = inside.to_str()?.strip_suffix(".java")?.replace('/', ".");
        let name = class.rsplit('.').next()?;
        let is_named = name.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end));
        let source = fs::read(dir.join(file)).ok()?;
        let source = text::decode(&source);
        let tokens = crate::java::tokens(&source);
        let at = tokens.windows(2).position(|pair| pair == ["class", name])?;
        (is_named && !tokens[at.saturating_sub(2)..at].contains(&"abstract")).then_some(class)
    }

    /// The settings' classpath, with each `folder/*` spelled out.
    fn classpath(&self, root: &Path) -> Vec<String> {
        let expand = |entry: &PathBuf| match entry.parent().filter(|_| entry.ends_with("*")) {
            Some(folder) => {
                Jars::list(&root.join(folder)).iter().filter_map(|jar| Some(folder.join(jar.file_name()?))).collect()
            }
            None => vec![entry.clone()],
        };
        self.settings.classpath.iter().flat_map(expand).map(|entry| entry.display().to_string()).collect()
    }

    fn build(&self, tools: &Toolchain, dir: &Path) -> Result<Build> {
        let SubjectSettings { sources, tests, source_level, encoding, .. } = &self.settings;
        let all = Mirror::of(dir)?.files();
        let is_in =
            |file: &str, folders: &[String]| folders.iter().any(|folder| Path::new(file).starts_with(normal(folder)));
        let java = all.into_iter().filter(|file| file.ends_with(".java") && !file.ends_with("module-info.java"));
        let (test_files, main_files) =
            java.filter(|file| is_in(file, sources) || is_in(file, tests)).partition(|file| is_in(file, tests));

        let mut options = ["-g", "-nowarn", "-Xlint:none", "-encoding", encoding].map(String::from).to_vec();
        options.extend(source_level.iter().flat_map(|level| ["-source", level, "-target", level]).map(String::from));
        let libraries = self.classpath(dir);
        if let Some(missing) = libraries.iter().find(|entry| !dir.join(entry).exists()) {
            bail!(UsageError(format!(
                "subject.classpath names {missing}, which is neither inside the project nor an absolute path that exists"
            )));
        }
        let junit: Vec<String> = tools.jars.junit.iter().map(|jar| jar.display().to_string()).collect();
        let main_path = [&[MAIN_OUTPUT.to_owned()], &libraries[..]].concat();
        let test_path = [&[TEST_OUTPUT.to_owned()], &main_path[..], &junit].concat();
        Ok(Build {
            // The source folders serve the resources that lie among the sources.
            test_classpath: [&test_path[..], tests, sources].concat(),
            main: Javac {
                output: MAIN_OUTPUT.into(),
                options: options.clone(),
                classpath: main_path,
                files: main_files,
            },
            test: Javac { output: TEST_OUTPUT.into(), options, classpath: test_path, files: test_files },
        })
    }

    /// Compiles the main sources in `dir`, then the tests.
    pub fn compile(&self, tools: &Toolchain, dir: &Path, limit: Duration) -> Result<Built> {
        let build = self.build(tools, dir)?;
        let mut javac = tools.command(&tools.jdk.tool("java"), dir, &[]);
        javac.args(tools.java_options(dir)).args(Toolchain::QUICK_START).arg("-cp").arg(tools.classes()?.join("host"));
        javac.arg("patchdeck.Javac");
        for call in [build.main, build.test] {
            fs::create_dir_all(dir.join(&call.output))?;
            let paths =
                ["-d", &call.output, "-sourcepath", &call.output, "-cp", &call.classpath.join(":")].map(String::from);
            let quote = |word: &String| format!("\"{}\"\n", word.replace('\\', "\\\\").replace('"', "\\\""));
            let arguments = format!("{}.arguments", call.output);
            fs::write(
                dir.join(&arguments),
                call.options.iter().chain(&paths).chain(&call.files).map(quote).collect::<String>(),
            )?;
            javac.arg(arguments);
        }
        let finished = process::run(javac, limit, &mut || ())?;
        let log = finished.stdout + &finished.stderr;
        match finished.code {
            Some(0) => Ok(Built { status: Status::Pass, log }),
            None => Ok(Built { status: Status::Timeout, log }),
            Some(code) if code <= 2 && log.contains("error: ") => Ok(Built { status: Status::Fail, log }),
            Some(code) => bail!("javac itself failed, with exit code {code}: {}", text::clip(log.trim(), 1000)),
        }
    }
}

/// `./src/` as `src`, and `.` as nothing.
fn normal(folder: &str) -> String {
    folder.split('/').filter(|part| !["", "."].contains(part)).collect::<Vec<_>>().join("/")
}
