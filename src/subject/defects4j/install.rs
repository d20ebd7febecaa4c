//! An installation of Defects4J: finding it, and what it says of itself.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};

use super::Defects4j;
use crate::config::{Catalog, UsageError};
use crate::jvm::{Jars, Toolchain};
use crate::process;
use crate::record::BugId;

const PROGRAM: &str = "framework/bin/defects4j";

impl Defects4j {
    pub fn find(home: Option<PathBuf>) -> Result<Self> {
        let home = match home {
            Some(home) if home.join(PROGRAM).is_file() => home.canonicalize()?,
            Some(home) => bail!(UsageError(format!(
                "subject.home, {}, has no {PROGRAM}. Point it at the top folder of Defects4J",
                home.display()
            ))),
            None => on_path().context(
                "found no defects4j on PATH. Install it from https://github.com/rjust/defects4j and put its \
                 framework/bin on PATH, or set subject.home",
            )?,
        };
        let readme = fs::read_to_string(home.join("README.md")).unwrap_or_default();
        let version = readme.split_once("version ").and_then(|(_, rest)| rest.split_whitespace().next());
        match version.filter(|version| version.starts_with(['2', '3'])) {
            Some(version) => Ok(Self { version: version.to_owned(), home }),
            None => bail!(
                "the README.md in {} names neither version 2 nor 3 of Defects4J; install one of them",
                home.display()
            ),
        }
    }

    pub(super) fn program(&self) -> PathBuf {
        self.home.join(PROGRAM)
    }

    pub fn java_major(&self) -> u32 {
        if self.version.starts_with('2') { 8 } else { 11 }
    }

    /// Holds the JUnit that Ant runs every project's tests with, whichever they were compiled against.
    pub fn jars(&self) -> Vec<PathBuf> {
        Jars::list(&self.home.join("framework/projects/lib"))
    }

    pub fn fingerprint(&self) -> String {
        format!("{} {}", self.home.display(), self.version)
    }

    /// Defects4J hands paths to a shell unquoted.
    pub fn check_paths(&self, tools: &Toolchain) -> Result<()> {
        let mends = [
            (tools.cache.root(), "the cache folder", "Set PATCHDECK_CACHE to a path"),
            (self.home.as_path(), "its own folder", "Move it to a path"),
        ];
        for (path, what, mend) in mends {
            if let Some(bad) =
                path.to_string_lossy().chars().find(|c| !c.is_ascii_alphanumeric() && !"/._-+@".contains(*c))
            {
                bail!(UsageError(format!(
                    "Defects4J cannot take {what}, {}, because of the {bad:?} in it. \
                     {mend} of ASCII letters, digits and / . _ - only",
                    path.display()
                )));
            }
        }
        Ok(())
    }

    pub fn preflight(&self, tools: &Toolchain) -> Result<()> {
        let mut command = tools.bare_command(&self.program(), tools.cache.root());
        command.arg("pids");
        process::output(command, tools.setup_timeout(), "`defects4j pids`").map(drop).map_err(explain)
    }

    /// From the tables that `defects4j bids` prints. Starting it for each project would take seconds.
    pub fn catalog(&self) -> Result<Catalog> {
        let mut catalog = Catalog::default();
        for entry in fs::read_dir(self.home.join("framework/projects"))? {
            let project = entry?.file_name().to_string_lossy().into_owned();
            let bugs = |table: &str| {
                self.column(&project, table, "bug.id").into_iter().map(|(n, _)| BugId::new(format!("{project}-{n}")))
            };
            catalog.active.extend(bugs("active-bugs.csv"));
            catalog.deprecated.extend(bugs("deprecated-bugs.csv"));
        }
        catalog.active.sort();
        catalog.deprecated.sort();
        Ok(catalog)
    }

    pub(super) fn report_url(&self, bug: &BugId) -> Option<String> {
        let urls = self.column(bug.project(), "active-bugs.csv", "report.url");
        urls.into_iter().find(|(n, url)| Some(*n) == bug.number() && url.starts_with("http")).map(|(_, url)| url)
    }

    /// Each bug's number, with its value in a column of one of its project's tables.
    fn column(&self, project: &str, table: &str, name: &str) -> Vec<(u32, String)> {
        let read = || {
            let path = self.home.join("framework/projects").join(project).join(table);
            let mut reader = csv::ReaderBuilder::new().flexible(true).from_path(path).ok()?;
            let at = reader.headers().ok()?.iter().position(|header| header == name)?;
            Some(
                reader
                    .records()
                    .flatten()
                    .filter_map(|row| Some((row.get(0)?.parse().ok()?, row.get(at)?.to_owned())))
                    .collect(),
            )
        };
        read().unwrap_or_default()
    }
}

fn on_path() -> Option<PathBuf> {
    let program = env::split_paths(&env::var_os("PATH")?).find_map(|dir| dir.join("defects4j").canonicalize().ok())?;
    program.ancestors().nth(3).map(Path::to_owned)
}

/// Adds the mend to an error that a missing Perl module caused.
pub fn explain(error: anyhow::Error) -> anyhow::Error {
    let said = error.to_string();
    match said.split_once("Can't locate ").and_then(|(_, rest)| rest.split_once(".pm")) {
        Some((module, _)) => anyhow::anyhow!(
            "Defects4J needs the Perl module {}. Run `cpanm --installdeps .` in its folder, or set PERL5LIB",
            module.replace('/', "::")
        ),
        None => error,
    }
}
