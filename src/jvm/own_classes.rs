//! patchdeck's own Java classes, and an archive of the JDK's with which every JVM starts sooner. Both are made at
//! first use, for each JDK.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};

use super::jars::Jars;
use super::jdk::Jdk;
use crate::{process, text};

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/jvm/java");

const PLATFORM: &str = "platform";
const REFUTE: &str = "refute";
const CLASS_LIST: &str = "jdk.classlist";
const ARCHIVE: &str = "jdk.jsa";
const FIRST_WITH_ARCHIVE: u32 = 11;
/// Before this JDK, an archive with javac in it serves no program that has a classpath.
const FIRST_TO_ARCHIVE_JAVAC: u32 = 13;

/// Runs a tool of the JDK in a folder, with arguments.
pub type RunTool<'a> = &'a dyn Fn(&str, &Path, Vec<String>) -> Result<()>;

/// It has the folders `host`, `junit` and `trace`: one for each class loader.
#[derive(Debug)]
pub struct OwnClasses {
    pub dir: PathBuf,
}

impl OwnClasses {
    pub fn in_folder(tools: &Path, jdk: &Jdk, jars: &Jars) -> Self {
        let mut identity = format!("{jdk:?} {jars:?}").into_bytes();
        identity.extend(SOURCES.dirs().flat_map(Dir::files).flat_map(File::contents));
        Self { dir: tools.join(&text::sha256(identity)[..16]) }
    }

    /// None until the archive is made. A JVM that cannot use it starts without.
    pub fn archive_options(&self) -> Vec<String> {
        let archive = self.dir.join(ARCHIVE);
        let options = ["-Xshare:auto".to_owned(), format!("-XX:SharedArchiveFile={}", archive.display())];
        if archive.exists() { options.into() } else { Vec::new() }
    }

    pub fn make(&self, jdk: &Jdk, jars: &Jars, run: RunTool) -> Result<()> {
        let staging = self.dir.with_file_name("staging");
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir_all(staging.join("host"))?;
        SOURCES.extract(staging.join("src"))?;

        run("javac", &staging, javac_arguments(jars, jdk.major >= FIRST_TO_ARCHIVE_JAVAC)?)?;
        part_by_loader(&staging)?;
        if jdk.major >= FIRST_WITH_ARCHIVE {
            make_archive(&staging, run)?;
        }
        fs::rename(&staging, &self.dir).with_context(|| format!("cannot write {}", self.dir.display()))
    }

    /// The folder of the driver for JUnit 5. It is compiled against each project's own `jars`, at first use.
    pub fn platform_driver(&self, jars: &[PathBuf], run: RunTool) -> Result<PathBuf> {
        let stamps: Vec<_> = jars.iter().map(|jar| (jar.file_name(), jar.metadata().ok().map(|it| it.len()))).collect();
        let name = format!("{PLATFORM}-{:.16}", text::sha256(format!("{stamps:?}")));
        self.compiled_at_first_use(PLATFORM, &name, jars, run)
    }

    /// The folder of the search for counterexamples. Those who never search do not wait for it to compile.
    pub fn refuter(&self, asm: &[PathBuf], run: RunTool) -> Result<PathBuf> {
        self.compiled_at_first_use(REFUTE, REFUTE, asm, run)
    }

    /// Compiles a folder of `sources` into the folder `name`.
    fn compiled_at_first_use(&self, sources: &str, name: &str, jars: &[PathBuf], run: RunTool) -> Result<PathBuf> {
        let dir = self.dir.join(name);
        if dir.exists() {
            return Ok(dir);
        }

        let staging = tempfile::tempdir_in(&self.dir)?;
        let classpath = env::join_paths([&["host", "junit"].map(PathBuf::from), jars].concat())?;
        let options = ["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-XDstringConcat=inline", "-cp"];
        let mut arguments = Vec::from(options.map(String::from));
        arguments.extend([classpath.display().to_string(), "-d".into(), staging.path().display().to_string()]);
        arguments.extend(SOURCES.get_dir(sources).into_iter().flat_map(Dir::files).map(extracted));
        run("javac", &self.dir, arguments)?;
        fs::rename(staging.keep(), &dir).with_context(|| format!("cannot write {}", dir.display()))?;
        Ok(dir)
    }
}

fn sources(jars: &Jars) -> impl Iterator<Item = &'static File<'static>> {
    let can_wait = |dir: &Dir| dir.path() == PLATFORM || dir.path() == REFUTE;
    let can_compile = |dir: &Dir| jars.asm.is_ok() || dir.path() != "trace";
    SOURCES.dirs().filter(move |dir| !can_wait(dir) && can_compile(dir)).flat_map(Dir::files)
}

fn extracted(file: &File) -> String {
    format!("src/{}", file.path().display())
}

/// The classes that this call of javac loads are the ones to archive.
fn javac_arguments(jars: &Jars, lists_classes: bool) -> Result<Vec<String>> {
    let libraries = env::join_paths(jars.junit.iter().chain(jars.asm.iter().flatten()))?;
    let options = ["-J-XX:TieredStopAtLevel=1", "-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", "host", "-cp"];
    let mut arguments = Vec::from(options.map(String::from));
    arguments.push(libraries.display().to_string());
    // Otherwise each JVM links every `+` of strings at its start.
    arguments.push("-XDstringConcat=inline".to_owned());
    arguments.extend(lists_classes.then(|| format!("-J-XX:DumpLoadedClassList={CLASS_LIST}")));
    arguments.extend(sources(jars).map(extracted));
    Ok(arguments)
}

fn part_by_loader(staging: &Path) -> Result<()> {
    for package in ["junit", "trace"] {
        let compiled = staging.join("host/patchdeck").join(package);
        if compiled.exists() {
            fs::create_dir_all(staging.join(package).join("patchdeck"))?;
            fs::rename(compiled, staging.join(package).join("patchdeck").join(package))?;
        }
    }
    Ok(())
}

/// Nothing rests on the archive, so a JDK that cannot make one goes without.
fn make_archive(staging: &Path, run: RunTool) -> Result<()> {
    let mut arguments = vec!["-Xshare:dump".to_owned(), format!("-XX:SharedArchiveFile={ARCHIVE}")];
    arguments.extend(staging.join(CLASS_LIST).exists().then(|| format!("-XX:SharedClassListFile={CLASS_LIST}")));
    if let Err(error) = run("java", staging, arguments) {
        tracing::warn!("no class archive: {error:#}");
        let _ = fs::remove_file(staging.join(ARCHIVE));
    }
    process::check_stop()
}
