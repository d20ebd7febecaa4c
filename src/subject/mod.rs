//! Where bugs come from, and the `plain` runner of each source: Defects4J, or a local project.

mod checkout;
mod defects4j;
mod local;
mod mirror;
mod plain;

pub use checkout::{Checkout, Oracle, Unbuildable};
pub use plain::{Built, Plain, Selection};

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::config::{Catalog, Settings, SubjectKind};
use crate::jvm::{Jars, Jdk, Toolchain};
use crate::record::Versions;
use defects4j::Defects4j;
use local::Local;

pub struct Subject {
    pub tools: Toolchain,
    kind: Kind,
}

enum Kind {
    Defects4j(Defects4j),
    Local(Local),
}

impl Subject {
    /// Finds what the subject needs: Defects4J, a JDK and JUnit. `dir` is the experiment folder.
    pub fn open(settings: &Settings, dir: &Path) -> Result<Arc<Self>> {
        let kind = Kind::open(settings, dir)?;
        let (needed, own_jars) = match &kind {
            Kind::Defects4j(defects4j) => (Some(defects4j.java_major()), defects4j.jars()),
            Kind::Local(local) => (None, local.jars()),
        };
        let java_home = settings.subject.java_home.as_ref().map(|home| dir.join(home));
        let jdk = Jdk::find(java_home.as_deref(), needed)?;
        let tools = Toolchain::new(jdk, Jars::find(&own_jars)?, &settings.validation)?;
        if let Kind::Defects4j(defects4j) = &kind {
            defects4j.check_paths(&tools)?;
        }
        Ok(Arc::new(Self { tools, kind }))
    }

    /// The subject's bugs. This needs no Java.
    pub fn catalog(settings: &Settings, dir: &Path) -> Result<Catalog> {
        match Kind::open(settings, dir)? {
            Kind::Defects4j(defects4j) => defects4j.catalog(),
            Kind::Local(local) => Ok(local.catalog()),
        }
    }

    /// Runs the subject's own program once, to see that it starts.
    pub fn preflight(&self) -> Result<()> {
        match &self.kind {
            Kind::Defects4j(defects4j) => defects4j.preflight(&self.tools),
            Kind::Local(_) => Ok(()),
        }
    }

    pub fn versions(&self) -> Versions {
        let defects4j = match &self.kind {
            Kind::Defects4j(defects4j) => Some(defects4j.version.clone()),
            Kind::Local(_) => None,
        };
        Versions { patchdeck: env!("CARGO_PKG_VERSION").into(), defects4j, jdk: self.tools.jdk.version.clone() }
    }

    /// The top folder of Defects4J. This needs no Java.
    pub fn defects4j_home(settings: &Settings, dir: &Path) -> Result<std::path::PathBuf> {
        match Kind::open(settings, dir)? {
            Kind::Defects4j(defects4j) => Ok(defects4j.home),
            Kind::Local(_) => anyhow::bail!("this experiment's subject is a local project"),
        }
    }
}

impl Kind {
    fn open(settings: &Settings, dir: &Path) -> Result<Self> {
        let subject = &settings.subject;
        Ok(match subject.kind {
            SubjectKind::Defects4j => {
                Self::Defects4j(Defects4j::find(subject.home.as_ref().map(|home| dir.join(home)))?)
            }
            SubjectKind::Local => Self::Local(Local::new(subject, dir)),
        })
    }
}
