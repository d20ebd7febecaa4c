//! The one environment in which everything is built and tested.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, anyhow};

use super::cache::Cache;
use super::jars::Jars;
use super::jdk::Jdk;
use super::own_classes::OwnClasses;
use crate::config::ValidationSettings;
use crate::process::{self, Sandbox};
use crate::store::Lock;
use crate::text;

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
    own_classes: OwnClasses,
    /// Around every build and test, where the settings ask for it.
    sandbox: Option<Sandbox>,
}

impl Toolchain {
    /// The temporary folder and the home of each build and test. They lie in its tree, and are emptied with it.
    pub(super) const TEMPORARY: &str = ".patchdeck-tmp";
    const HOME: &str = ".patchdeck-home";

    /// The cheapest where each JVM has one core. A project's own options may choose another.
    pub const COLLECTOR: &str = "-XX:+UseSerialGC";

    /// After the usual options, these turn the optimising compiler on again, for the hottest methods alone.
    pub(super) const OPTIMISING: [&str; 5] = [
        "-XX:TieredStopAtLevel=4",
        "-XX:Tier4InvocationThreshold=300000",
        "-XX:Tier4MinInvocationThreshold=30000",
        "-XX:Tier4CompileThreshold=1000000",
        "-XX:Tier4BackEdgeThreshold=2000000",
    ];

    pub fn new(jdk: Jdk, jars: Jars, validation: &ValidationSettings) -> Result<Self> {
        let mut list = Command::new("locale");
        list.arg("-a");
        let locales = process::output(list, Duration::from_secs(60), "locale").unwrap_or_default();
        let has_en_us = locales.lines().any(|name| name.to_lowercase().replace('-', "") == "en_us.utf8");
        let locale = if has_en_us { "en_US.UTF-8" } else { "C.UTF-8" };
        let cache = Cache::open()?;
        let own_classes = OwnClasses::in_folder(&cache.tools(), &jdk, &jars);
        Ok(Self { jdk, jars, cache, validation: validation.clone(), locale, own_classes, sandbox: None })
    }

    /// Has builds and tests see only the system, these tools, their own tree and what is `needed`.
    pub fn confine(&mut self, needed: &[PathBuf], secrets: &[PathBuf]) {
        let mut sandbox = Sandbox::of_system();
        let lists = ["PERL5LIB", "LD_LIBRARY_PATH"].into_iter().filter_map(env::var_os);
        let libraries: Vec<PathBuf> = lists.flat_map(|list| Vec::from_iter(env::split_paths(&list))).collect();
        let own = [self.jdk.home.clone(), self.cache.tools()];
        let jars = self.jars.junit.iter().chain(self.jars.asm.iter().flatten());
        for path in own.iter().chain(jars).chain(&libraries).chain(needed).filter(|path| path.is_absolute()) {
            sandbox.show(path);
        }
        secrets.iter().for_each(|path| sandbox.hide(path));
        self.sandbox = Some(sandbox);
    }

    /// The program that builds and tests run under, if there is one.
    pub fn wrapper(&self) -> Option<&str> {
        self.sandbox.as_ref().map(|_| Sandbox::PROGRAM).or(self.validation.wrap.first().map(String::as_str))
    }

    /// All of the toolchain that a build or an outcome depends on. It says nothing of where things are installed.
    pub fn identity(&self) -> String {
        let junit: Vec<_> = self.jars.junit.iter().map(|jar| fs::read(jar).ok().map(text::sha256)).collect();
        let ValidationSettings { heap, wrap, .. } = &self.validation;
        let sandbox = if self.sandbox.is_some() { " sandbox" } else { "" };
        format!("{} {} {junit:?} {heap} {wrap:?} {}{sandbox}", env!("CARGO_PKG_VERSION"), self.jdk.version, self.locale)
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
            // The optimising compiler seldom pays off, since each test class loads the project anew.
            "-XX:TieredStopAtLevel=1",
            "-XX:ReservedCodeCacheSize=240m",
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
        fixed.map(String::from).into_iter().chain(own).chain(self.own_classes.archive_options()).collect()
    }

    /// A command that runs no patched code, in a clean environment.
    pub fn bare_command(&self, program: &Path, dir: &Path) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).current_dir(dir);
        command
    }

    /// A command that builds or tests in `checkout`, under the sandbox or the user's `wrap`.
    pub fn command(&self, program: &Path, checkout: &Path, variables: &[(&str, String)]) -> Command {
        self.command_reading(&[], program, checkout, variables)
    }

    /// Likewise for one that must read what only the project's build has told of.
    pub fn command_reading(
        &self,
        needed: &[&Path],
        program: &Path,
        checkout: &Path,
        variables: &[(&str, String)],
    ) -> Command {
        let variables = variables.iter().map(|(name, value)| (*name, OsString::from(value)));
        let variables = variables
            .chain([("HOME", checkout.join(Self::HOME).into()), ("TMPDIR", checkout.join(Self::TEMPORARY).into())]);
        let Some(wrapper) = self.wrapper() else {
            let mut command = self.bare_command(program, checkout);
            command.envs(variables);
            return command;
        };
        let mut command = self.bare_command(Path::new(wrapper), checkout);
        // A container starts with an environment of its own, so ours is set inside it.
        command.args(self.wrapper_arguments(needed, checkout)).arg("env");
        for (name, value) in self.environment().into_iter().chain(variables) {
            command.arg([OsString::from(name), value].join("=".as_ref()));
        }
        command.arg(program);
        command
    }

    fn wrapper_arguments(&self, needed: &[&Path], checkout: &Path) -> Vec<OsString> {
        if let Some(mut sandbox) = self.sandbox.clone() {
            needed.iter().for_each(|path| sandbox.show(path));
            let own_tree = ["--bind".into(), checkout.into(), checkout.into(), "--chdir".into(), checkout.into()];
            return [sandbox.arguments(), own_tree.into()].concat();
        }
        let fill = |word: &String| {
            word.replace("{checkout}", &checkout.to_string_lossy())
                .replace("{cache}", &self.cache.root().to_string_lossy())
        };
        self.validation.wrap.iter().skip(1).map(|word| fill(word).into()).collect()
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

    /// The folder of our Java classes, which are compiled at first use.
    pub fn classes(&self) -> Result<PathBuf> {
        let _lock = Lock::wait(&self.cache.lock_path("tools"))?;
        if !self.own_classes.dir.exists() {
            self.own_classes
                .make(&self.jdk, &self.jars, &|tool, dir, arguments| self.run_tool(tool, dir, arguments))?;
        }
        Ok(self.own_classes.dir.clone())
    }

    /// The path of JUnit's class loader: our drivers, the project's `own` jars of JUnit, and then ours.
    pub fn junit_path(&self, own: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let jars = [own, &self.jars.junit].concat();
        let mut drivers = vec![self.classes()?.join("junit")];
        if Jars::has_launcher(own) {
            let _lock = Lock::wait(&self.cache.lock_path("tools"))?;
            let run = |tool: &str, dir: &Path, arguments| self.run_tool(tool, dir, arguments);
            drivers.push(self.own_classes.platform_driver(&jars, &run)?);
        }
        Ok([drivers, jars].concat())
    }

    /// The folder of the classes that look for counterexamples.
    pub fn refuter(&self) -> Result<PathBuf> {
        let asm = self.jars.asm.as_ref().map_err(|why| anyhow!("{why}"))?;
        let _lock = Lock::wait(&self.cache.lock_path("tools"))?;
        self.own_classes.refuter(asm, &|tool, dir, arguments| self.run_tool(tool, dir, arguments))
    }

    fn run_tool(&self, tool: &str, dir: &Path, arguments: Vec<String>) -> Result<()> {
        let mut command = self.bare_command(&self.jdk.tool(tool), dir);
        command.args(arguments);
        process::output(command, self.setup_timeout(), "building patchdeck's own Java classes").map(drop)
    }
}
