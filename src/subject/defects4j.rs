//! An installation of Defects4J 2 or 3: finding it, and running its command.

use std::env;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};

use crate::config::UsageError;
use crate::jvm::Toolchain;
use crate::process::{self, Finished};
use crate::store;

const PROGRAM: &str = "framework/bin/defects4j";
/// A file at the top of each checkout.
pub const PROPERTIES: &str = "defects4j.build.properties";

/// In debug mode Defects4J asks svn for its version, and dies where there is none. Only Chart
/// needs the real one, which comes earlier on PATH.
const SVN_STAND_IN: &str = "#!/bin/sh\necho 'svn is not installed'\nexit 1\n";

#[derive(Clone)]
pub struct Defects4j {
    pub home: PathBuf,
    pub version: String,
    /// The variables by which the user has moved parts of the installation.
    pub relocations: Vec<(&'static str, String)>,
}

impl Defects4j {
    pub fn find(home: Option<PathBuf>) -> Result<Self> {
        let home = match home {
            Some(home) if home.join(PROGRAM).is_file() => home.canonicalize()?,
            Some(home) => bail!(UsageError(format!(
                "subject.home, {}, has no {PROGRAM}. Point it at the top folder of Defects4J",
                home.display()
            ))),
            None => home_on_path().context(
                "found no defects4j on PATH. Install it from https://github.com/rjust/defects4j and put its \
                 framework/bin on PATH, or set subject.home",
            )?,
        };
        let readme = fs::read_to_string(home.join("README.md")).unwrap_or_default();
        let version = readme.split_once("version ").and_then(|(_, rest)| rest.split_whitespace().next());
        let Some(version) = version.filter(|version| version.starts_with(['2', '3'])) else {
            bail!("the README.md in {} names neither version 2 nor 3 of Defects4J; install one of them", home.display())
        };
        Ok(Self { version: version.to_owned(), home, relocations: relocations() })
    }

    pub fn repositories(&self) -> PathBuf {
        let moved = self.relocations.iter().find(|(name, _)| *name == "REPO_DIR");
        moved.map_or_else(|| self.home.join("project_repos"), |(_, path)| path.into())
    }

    /// For a command that runs no code of the project.
    pub fn bare_command(&self, tools: &Toolchain, dir: &Path) -> Command {
        let mut command = tools.bare_command(&self.home.join(PROGRAM), dir);
        command.envs(self.relocations.clone());
        command
    }

    /// For a command that builds or tests in `tree`. Debug mode shows Ant's output, which alone tells how it ended.
    pub fn debug_command(&self, tools: &Toolchain, tree: &Path) -> Result<Command> {
        let bin = tools.cache.tools().join("bin");
        let svn = bin.join("svn");
        if !svn.exists() {
            store::replace(&svn, SVN_STAND_IN.as_bytes())?;
        }
        fs::set_permissions(&svn, Permissions::from_mode(0o755))?;

        let mut variables = self.variables(tools, tree);
        variables.push(("D4J_DEBUG", "1".to_owned()));
        variables.push(("PATH", format!("{}:{}", tools.search_path(), bin.display())));
        Ok(tools.command(&self.home.join(PROGRAM), tree, &variables))
    }

    pub fn run_build(&self, tools: &Toolchain, tree: &Path, arguments: &[&str], limit: Duration) -> Result<Finished> {
        let mut command = self.debug_command(tools, tree)?;
        command.args(arguments);
        process::run(command, limit)
    }

    /// The text of its own build file for the project in `tree`; empty where there is none.
    pub fn build_file(&self, tree: &Path) -> String {
        let project = property(tree, "d4j.project.id").unwrap_or_default();
        fs::read_to_string(self.home.join(format!("framework/projects/{project}/{project}.build.xml")))
            .unwrap_or_default()
    }

    /// The lines of `defects4j export`.
    pub fn export(&self, tools: &Toolchain, tree: &Path, property: &str) -> Result<Vec<String>> {
        let mut command = tools.command(&self.home.join(PROGRAM), tree, &self.variables(tools, tree));
        command.args(["export", "-p", property]);
        let said = process::output(command, tools.setup_timeout(), &format!("`defects4j export -p {property}`"))?;
        Ok(exported_lines(&said))
    }

    fn variables(&self, tools: &Toolchain, tree: &Path) -> Vec<(&'static str, String)> {
        let mut options = tools.java_options(tree);
        options.push(Toolchain::COLLECTOR.into());
        [&self.relocations[..], &[("JAVA_TOOL_OPTIONS", options.join(" "))]].concat()
    }
}

pub fn exported_lines(said: &str) -> Vec<String> {
    said.lines().map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

/// A value from a checkout's properties.
pub fn property(tree: &Path, name: &str) -> Result<String> {
    let properties = fs::read_to_string(tree.join(PROPERTIES))?;
    let value = properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='));
    Ok(value.with_context(|| format!("the checkout has no {name}"))?.trim().to_owned())
}

fn home_on_path() -> Option<PathBuf> {
    let program = process::find_program("defects4j")?.canonicalize().ok()?;
    program.ancestors().nth(3).map(Path::to_owned)
}

/// Other programs set `REPO_DIR` too, so a variable counts only where it names what Defects4J would look for there.
fn relocations() -> Vec<(&'static str, String)> {
    let holds_repositories = |dir: &Path| {
        fs::read_to_string(dir.join("README")).is_ok_and(|readme| readme.contains("Defects4J"))
            || dir.join("commons-lang.git").exists()
    };
    let holds_major = |dir: &Path| dir.join("bin/ant").exists();
    let given = |name: &'static str, fits: &dyn Fn(&Path) -> bool| {
        let dir = std::path::absolute(env::var_os(name)?).ok()?;
        fits(&dir).then(|| (name, dir.display().to_string()))
    };
    given("REPO_DIR", &holds_repositories).into_iter().chain(given("MAJOR_ROOT", &holds_major)).collect()
}

/// Says how to fix an error that a missing Perl module caused.
pub fn explain(error: anyhow::Error) -> anyhow::Error {
    let said = error.to_string();
    match said.split_once("Can't locate ").and_then(|(_, rest)| rest.split_once(".pm")) {
        Some((module, _)) => anyhow!(
            "Defects4J needs the Perl module {}. Run `cpanm --installdeps .` in its folder, or set PERL5LIB",
            module.replace('/', "::")
        ),
        None => error,
    }
}
