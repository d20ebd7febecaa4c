//! An experiment's source of bugs, with the toolchain that builds them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::bug_source::BugSource;
use super::build::Build;
use super::sources;
use crate::config::{Catalog, Settings, UsageError};
use crate::jvm::{Jars, Jdk, Toolchain};
use crate::process::Sandbox;
use crate::record::{BugId, Versions};

pub struct Subject {
    pub tools: Toolchain,
    pub(super) source: Box<dyn BugSource>,
    secrets: Vec<PathBuf>,
}

impl Subject {
    /// Finds what the subject needs: Defects4J, a JDK and JUnit. `dir` is the experiment folder.
    pub fn open(settings: &Settings, dir: &Path) -> Result<Arc<Self>> {
        let source = sources::open(&settings.subject, dir)?;
        let java_home = settings.subject.java_home.as_ref().map(|home| dir.join(home));
        let jdk = Jdk::find(java_home.as_deref(), source.java_major())?;
        let mut tools = Toolchain::new(jdk, Jars::find(&source.jars())?, &settings.validation)?;
        source.check_tools(&tools)?;

        let mut secrets = source.secrets();
        secrets.extend([dir.to_owned(), tools.cache.root().to_owned()]);
        secrets.extend(std::env::home_dir());
        if settings.confines_builds() {
            Sandbox::check().map_err(|error| UsageError(format!("{error:#}\n{}", advice_without_sandbox(settings))))?;
            tools.confine(&source.needed_paths(), &secrets);
        }
        Ok(Arc::new(Self { tools, source, secrets }))
    }

    /// What an agent must not see: all that a build must not, and the installation that the bugs come from.
    pub fn secrets(&self) -> impl Iterator<Item = &Path> {
        self.secrets.iter().map(PathBuf::as_path).chain(self.source.installation().map(|it| it.home))
    }

    /// The subject's bugs. This needs no Java.
    pub fn catalog(settings: &Settings, dir: &Path) -> Result<Catalog> {
        sources::open(&settings.subject, dir)?.catalog()
    }

    /// The top folder of Defects4J. This needs no Java.
    pub fn defects4j_home(settings: &Settings, dir: &Path) -> Result<PathBuf> {
        let source = sources::open(&settings.subject, dir)?;
        let installation = source.installation().context(UsageError("the subject is not Defects4J".into()))?;
        Ok(installation.home.to_owned())
    }

    pub fn build(&self) -> &dyn Build {
        self.source.build()
    }

    /// Runs the subject's own program once, to see that it starts.
    pub fn preflight(&self) -> Result<()> {
        self.source.preflight(&self.tools)
    }

    /// What this machine lacks to check the bug out, and how to get it.
    pub fn missing_for(&self, bug: &BugId) -> Option<String> {
        self.source.missing_for(bug)
    }

    pub fn versions(&self) -> Versions {
        Versions {
            patchdeck: env!("CARGO_PKG_VERSION").into(),
            defects4j: self.source.installation().map(|installation| installation.version.to_owned()),
            jdk: self.tools.jdk.version.clone(),
        }
    }

    /// Takes the paths of the cache, the JDK and Defects4J out of a message.
    pub fn without_paths(&self, text: &str) -> String {
        let mut names = vec![(self.tools.cache.root(), "$PATCHDECK_CACHE"), (&self.tools.jdk.home, "$JAVA_HOME")];
        names.extend(self.source.installation().map(|installation| (installation.home, "$DEFECTS4J")));
        names.into_iter().fold(text.to_owned(), |text, (path, name)| text.replace(&*path.to_string_lossy(), name))
    }

    /// As [`Self::without_paths`], for what was printed in `tree`: paths inside it become relative.
    pub fn relative_to(&self, tree: &Path, text: &str) -> String {
        let tree = tree.to_string_lossy();
        self.without_paths(&text.replace(&format!("{tree}/"), "").replace(&*tree, "."))
    }
}

fn advice_without_sandbox(settings: &Settings) -> &'static str {
    if settings.validation.sandbox {
        "To build and test with your own rights instead, set `sandbox = false` in [validation]"
    } else {
        "To run an agent that could read the developer's fix, set `agent_sandbox = false` in its arm"
    }
}
