//! The one environment in which everything is built and tested.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use include_dir::{Dir, File, include_dir};

use super::cache::Cache;
use super::jars::Jars;
use super::jdk::Jdk;
use crate::config::ValidationSettings;
use crate::store::Lock;
use crate::{process, text};

static SOURCES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/src/jvm/java");

/// Defects4J forces this one, so every runner uses it.
pub const TIME_ZONE: &str = "America/Los_Angeles";

/// All that a child inherits. Keys and Java options stay out, and a build or a test gets another home.
const INHERITED: [&str; 6] = ["HOME", "USER", "LOGNAME", "PERL5LIB", "LD_LIBRARY_PATH", "XDG_RUNTIME_DIR"];

#[derive(Debug)]
pub struct Toolchain {
    pub jdk: Jdk,
    pub jars: Jars,
    pub cache: Cache,
    pub validation: ValidationSettings,
    /// `en_US.UTF-8` where the system has it. Java is told en_US and UTF-8 in any case.
    pub locale: &'static str,
}

impl Toolchain {
    /// The temporary folder and the home of each build and test. They lie in its tree, and are emptied with it.
    const TEMPORARY: &str = ".patchdeck-tmp";
    const HOME: &str = ".patchdeck-home";

    /// For a JVM that ends before the optimising compiler would pay off.
    pub const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

    pub fn new(jdk: Jdk, jars: Jars, validation: &ValidationSettings) -> Result<Self> {
        let mut list = Command::new("locale");
        list.arg("-a");
        let locales = process::output(list, Duration::from_secs(60), "locale").unwrap_or_default();
        let has_en_us = locales.lines().any(|name| name.to_lowercase().replace('-', "") == "en_us.utf8");
        let locale = if has_en_us { "en_US.UTF-8" } else { "C.UTF-8" };
        Ok(Self { jdk, jars, cache: Cache::open()?, validation: validation.clone(), locale })
    }

    /// All of the toolchain that a build or an outcome depends on. It says nothing of where things are installed.
    pub fn identity(&self) -> String {
        let junit: Vec<_> = self.jars.junit.iter().map(|jar| fs::read(jar).ok().map(text::sha256)).collect();
        let ValidationSettings { heap, wrap, .. } = &self.validation;
        format!("{} {} {junit:?} {heap} {wrap:?} {}", env!("CARGO_PKG_VERSION"), self.jdk.version, self.locale)
    }

    /// Where things are installed. A cached build names these paths.
    pub fn location(&self) -> String {
        format!("{:?} {:?} {:?}", self.jdk.home, self.jars.junit, self.cache.root())
    }

    /// Gives a tree the folders that its builds and tests take for their home and their temporary files.
    pub fn furnish(tree: &Path) -> Result<()> {
        fs::create_dir_all(tree.join(Self::TEMPORARY))?;
        Ok(fs::create_dir_all(tree.join(Self::HOME))?)
    }

    pub fn setup_timeout(&self) -> Duration {
        Duration::from_secs_f64(self.validation.setup_timeout)
    }

    /// The options of every JVM that runs tests in `checkout`.
    pub fn java_options(&self, checkout: &Path) -> Vec<String> {
        let fixed = [
            // Otherwise a hot JVM drops stack traces, and a summary would depend on earlier patches.
            "-XX:-OmitStackTraceInFastThrow",
            "-XX:-UsePerfData",
            "-Djava.awt.headless=true",
            "-Dfile.encoding=UTF-8",
            "-Duser.language=en",
            "-Duser.country=US",
        ];
        let own = [
            format!("-Xmx{}", self.validation.heap),
            format!("-Djava.io.tmpdir={}", checkout.join(Self::TEMPORARY).display()),
            format!("-Duser.home={}", checkout.join(Self::HOME).display()),
        ];
        fixed.map(String::from).into_iter().chain(own).collect()
    }

    /// A command that runs no patched code, in a clean environment.
    pub fn bare_command(&self, program: &Path, dir: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).current_dir(dir);
        command
    }

    /// A command that builds or tests in `checkout`, under the user's `wrap`.
    pub fn command(&self, program: &Path, checkout: &Path, variables: &[(&str, String)]) -> Command {
        let variables = variables.iter().map(|(name, value)| (*name, OsString::from(value)));
        let variables = variables
            .chain([("HOME", checkout.join(Self::HOME).into()), ("TMPDIR", checkout.join(Self::TEMPORARY).into())]);
        let Some((wrapper, arguments)) = self.validation.wrap.split_first() else {
            let mut command = self.bare_command(program, checkout);
            command.envs(variables);
            return command;
        };
        let fill = |word: &String| {
            word.replace("{checkout}", &checkout.to_string_lossy())
                .replace("{cache}", &self.cache.root().to_string_lossy())
        };
        let mut command = self.bare_command(Path::new(wrapper), checkout);
        // A container starts with an environment of its own, so ours is set inside it.
        command.args(arguments.iter().map(fill)).arg("env");
        for (name, value) in self.environment().into_iter().chain(variables) {
            command.arg([OsString::from(name), value].join("=".as_ref()));
        }
        command.arg(program);
        command
    }

    /// PATH with this JDK first.
    pub fn search_path(&self) -> String {
        format!(
            "{}:{}",
            self.jdk.home.join("bin").display(),
            env::var("PATH").unwrap_or_else(|_| "/usr/bin:/bin".into())
        )
    }

    fn environment(&self) -> Vec<(&'static str, OsString)> {
        let pinned = [
            ("PATH", self.search_path().into()),
            ("JAVA_HOME", self.jdk.home.clone().into()),
            ("LANG", self.locale.into()),
            ("LC_ALL", self.locale.into()),
            ("TZ", TIME_ZONE.into()),
        ];
        INHERITED.into_iter().filter_map(|name| Some((name, env::var_os(name)?))).chain(pinned).collect()
    }

    /// Our Java classes, compiled at first use, in the folders `host`, `junit` and `trace`: one
    /// for each class loader.
    pub fn classes(&self) -> Result<PathBuf> {
        let sources: Vec<_> =
            SOURCES.dirs().filter(|dir| self.jars.asm.is_ok() || dir.path() != "trace").flat_map(Dir::files).collect();
        let mut identity = format!("{:?} {:?}", self.jdk, self.jars).into_bytes();
        identity.extend(sources.iter().flat_map(|file| file.contents()));
        let classes = self.cache.tools().join(&text::sha256(identity)[..16]);
        let _lock = Lock::wait(&self.cache.lock_path("tools"))?;
        if classes.exists() {
            return Ok(classes);
        }
        self.compile_classes(&sources, &classes)?;
        Ok(classes)
    }

    fn compile_classes(&self, sources: &[&File], classes: &Path) -> Result<()> {
        let staging = self.cache.tools().join("staging");
        let _ = fs::remove_dir_all(&staging);
        fs::create_dir_all(staging.join("host"))?;
        SOURCES.extract(staging.join("src"))?;

        let libraries = self.jars.junit.iter().chain(self.jars.asm.iter().flatten());
        let mut javac = self.bare_command(&self.jdk.tool("javac"), &staging);
        javac.args(Self::QUICK_START.map(|option| format!("-J{option}")));
        javac
            .args(["-nowarn", "-proc:none", "-encoding", "UTF-8", "-d", "host", "-cp"])
            .arg(env::join_paths(libraries)?);
        javac.args(sources.iter().map(|file| Path::new("src").join(file.path())));
        process::output(javac, self.setup_timeout(), "compiling patchdeck's own Java sources")?;

        for package in ["junit", "trace"] {
            let compiled = staging.join("host/patchdeck").join(package);
            if compiled.exists() {
                fs::create_dir_all(staging.join(package).join("patchdeck"))?;
                fs::rename(compiled, staging.join(package).join("patchdeck").join(package))?;
            }
        }
        fs::rename(&staging, classes).with_context(|| format!("cannot write {}", classes.display()))
    }
}
