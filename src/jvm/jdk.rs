//! Finding a JDK.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Result, bail};

use crate::config::UsageError;
use crate::process;

#[derive(Clone, Debug)]
pub struct Jdk {
    pub home: PathBuf,
    /// As `java -version` spells it, such as `11.0.30` or `1.8.0_402`.
    pub version: String,
    pub major: u32,
}

impl Jdk {
    /// The JDK of the settings; else the first fitting one of `JAVA_HOME`, PATH and the system's.
    /// `needed` is the only major version that will do, if only one will.
    pub fn find(java_home: Option<&Path>, needed: Option<u32>) -> Result<Self> {
        let fits = |jdk: &Self| needed.map_or(jdk.major >= 8, |major| jdk.major == major);
        let candidates = java_home.map_or_else(system_homes, |home| vec![home.to_owned()]);
        let mut others = Vec::new();
        for home in candidates {
            match Self::at(&home)? {
                Some(jdk) if fits(&jdk) => return Ok(jdk),
                Some(jdk) => others.push(format!("{} is JDK {}", home.display(), jdk.major)),
                None => {}
            }
        }
        others.dedup();
        let found = if others.is_empty() { String::new() } else { format!(" ({})", others.join("; ")) };
        let (what, package) = match needed {
            Some(major) => {
                (format!("JDK {major}, which this Defects4J needs"), format!("openjdk-{major}-jdk-headless"))
            }
            None => ("JDK 8 or later".to_owned(), "default-jdk-headless".to_owned()),
        };
        match java_home {
            Some(home) => bail!(UsageError(format!(
                "subject.java_home, {}, has no bin/javac of {what}{found}. Point it at one, or remove it",
                home.display()
            ))),
            None => bail!(
                "found no {what}{found}. Install one, as with `sudo apt-get install {package}`, \
                 or set JAVA_HOME or subject.java_home"
            ),
        }
    }

    fn at(home: &Path) -> Result<Option<Self>> {
        let Ok(javac) = home.join("bin/javac").canonicalize() else { return Ok(None) };
        let Some(home) = javac.ancestors().nth(2) else { return Ok(None) };
        let mut java = Command::new(home.join("bin/java"));
        java.env_clear().args(["-Xmx32m", "-version"]);
        let said = process::run(java, Duration::from_secs(120))?.stderr;
        Ok(parse_version(&said).map(|(version, major)| Self { home: home.to_owned(), version, major }))
    }

    pub fn tool(&self, name: &str) -> PathBuf {
        self.home.join("bin").join(name)
    }
}

fn parse_version(said: &str) -> Option<(String, u32)> {
    let version = said.split_once("version \"")?.1.split('"').next()?;
    let major = version.strip_prefix("1.").unwrap_or(version).split(|c: char| !c.is_ascii_digit()).next()?;
    Some((version.to_owned(), major.parse().ok()?))
}

fn system_homes() -> Vec<PathBuf> {
    let mut homes: Vec<PathBuf> = env::var_os("JAVA_HOME").map(PathBuf::from).into_iter().collect();
    let path = env::var_os("PATH").unwrap_or_default();
    // macOS has a javac on PATH that only forwards, so that its folder is no JDK.
    let on_path = env::split_paths(&path).filter_map(|dir| dir.join("javac").canonicalize().ok());
    homes.extend(on_path.filter_map(|javac| Some(javac.ancestors().nth(2)?.to_owned())).filter(|home| home != "/usr"));
    for (dir, inside) in [("/usr/lib/jvm", ""), ("/Library/Java/JavaVirtualMachines", "Contents/Home")] {
        let mut found: Vec<PathBuf> =
            fs::read_dir(dir).into_iter().flatten().flatten().map(|jdk| jdk.path().join(inside)).collect();
        found.sort();
        homes.extend(found);
    }
    homes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_and_new_version_numbers_are_read() {
        assert_eq!(parse_version("openjdk version \"1.8.0_402\"\n"), Some(("1.8.0_402".into(), 8)));
        assert_eq!(parse_version("java version \"21\" 2023-09-19"), Some(("21".into(), 21)));
        assert_eq!(parse_version("no runtime present"), None);
    }
}
