//! What an external agent sees of this machine: its files, and its variables.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::config::{ArmSettings, UsageError};
use crate::process::Sandbox;
use crate::store::paths;
use crate::subject::Subject;

/// A system's libraries may be later versions of the very project.
const LIBRARIES: [&str; 5] =
    ["/usr/share/java", "/usr/local/share/java", "/usr/share/maven-repo", "/usr/share/maven", "/usr/src"];

pub fn sandbox_for(arm: &ArmSettings, dir: &Path, subject: &Subject) -> Result<Sandbox> {
    let mut sandbox = Sandbox::of_system();
    LIBRARIES.iter().for_each(|path| sandbox.hide(path.as_ref()));
    sandbox.show(&subject.tools.jdk.home);
    for given in arm.agent_paths.iter().flatten() {
        let path = from_experiment(given, dir);
        if !path.exists() {
            bail!(UsageError(format!("`agent_paths` names {}, which does not exist", given.display())));
        }
        if tells_of_fixes(&path, dir, subject) {
            bail!(UsageError(format!(
                "`agent_paths` names {}, which may hold a fix. Remove it there",
                given.display()
            )));
        }
        sandbox.show(&path);
    }
    subject.secrets().for_each(|path| sandbox.hide(path));
    Ok(sandbox)
}

/// The experiment folder and the home are hidden as a whole, but an agent may well be kept in one of them.
pub fn tells_of_fixes(path: &Path, dir: &Path, subject: &Subject) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let home = env::home_dir().map(|home| real(&home));
    let secrets =
        subject.secrets().map(real).filter(|secret| !real(dir).starts_with(secret) && Some(secret) != home.as_ref());
    secrets.chain(paths::OUTPUT.map(|name| real(dir).join(name))).any(|secret| real(path).starts_with(secret))
}

/// A leading `~` is the user's home.
pub fn from_experiment(path: &Path, dir: &Path) -> PathBuf {
    let in_home = path.strip_prefix("~").ok().zip(env::home_dir());
    in_home.map_or_else(|| dir.join(path), |(rest, home)| home.join(rest)).components().collect()
}

/// Its PATH: the `bin` folders of `agent_paths`, and then the JDK's and the user's.
pub fn search_dirs(arm: &ArmSettings, dir: &Path, subject: &Subject) -> Vec<PathBuf> {
    let installed = arm.agent_paths.iter().flatten().map(|path| from_experiment(path, dir).join("bin"));
    installed.filter(|bin| bin.is_dir()).chain(env::split_paths(&subject.tools.search_path())).collect()
}

pub fn base_variables(
    subject: &Subject,
    search: &[PathBuf],
    sandbox: Option<&Sandbox>,
) -> Result<BTreeMap<String, OsString>> {
    let visible = search.iter().filter(|dir| sandbox.is_none_or(|sandbox| sandbox.shows(dir)));
    let variables = [
        ("PATH", env::join_paths(visible)?),
        ("JAVA_HOME", subject.tools.jdk.home.clone().into()),
        ("LANG", subject.tools.locale.into()),
        ("USER", "agent".into()),
    ];
    Ok(variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect())
}
