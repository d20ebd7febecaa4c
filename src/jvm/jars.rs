//! Finding JUnit and ASM.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail, ensure};

/// What runs tests on the JUnit Platform, in JUnit 5 and later.
const PLATFORM: [&str; 9] = [
    "junit-jupiter-api",
    "junit-jupiter-params",
    "junit-jupiter-engine",
    "junit-platform-commons",
    "junit-platform-engine",
    "junit-platform-launcher",
    "opentest4j",
    "apiguardian-api",
    "univocity-parsers",
];
/// It holds all of them.
const STANDALONE: &str = "junit-platform-console-standalone";
const JUNIT_4: [&str; 2] = ["junit4", "junit-4"];
const HAMCREST: [&str; 4] = ["hamcrest", "hamcrest-all", "hamcrest-core", "hamcrest-library"];

/// The libraries that patchdeck's own Java code needs.
#[derive(Clone, Debug)]
pub struct Jars {
    /// JUnit 4 and Hamcrest. JUnit 4 runs JUnit 3 tests too.
    pub junit: Vec<PathBuf>,
    /// The system's JUnit 5, as far as it has one.
    platform: Vec<PathBuf>,
    /// ASM, which only coverage needs; or how to get it.
    pub asm: Result<Vec<PathBuf>, String>,
}

impl Jars {
    /// `own` are the subject's jars. Its JUnit 4 is preferred, as its tests were written for it.
    pub fn find(own: &[PathBuf]) -> Result<Self> {
        let mut dirs: Vec<PathBuf> = env::var_os("PATCHDECK_JARS").iter().flat_map(env::split_paths).collect();
        dirs.extend(["/usr/share/java", "/usr/share/java/objectweb-asm", "/usr/local/share/java"].map(PathBuf::from));
        let system: Vec<PathBuf> = dirs.iter().flat_map(|dir| Self::list(dir)).collect();
        let all = [own, &system].concat();
        let Some(junit) = named(&all, &JUNIT_4) else {
            bail!(
                "found no JUnit 4. Install it with `sudo apt-get install junit4`, \
                 or set PATCHDECK_JARS to a folder that holds junit-4.*.jar and hamcrest-core-*.jar"
            );
        };
        let mut junit = vec![junit];
        if !junit[0].to_string_lossy().contains("hamcrest") {
            let hamcrest = |jars: &[PathBuf]| each_named(jars, &HAMCREST);
            junit.extend(Some(hamcrest(own)).filter(|jars| !jars.is_empty()).unwrap_or_else(|| hamcrest(&system)));
        }
        let asm = ["asm", "asm-tree", "asm-commons", "asm-analysis"].iter().map(|part| named(&system, &[part]));
        let asm = asm.collect::<Option<Vec<PathBuf>>>().ok_or_else(|| {
            "found no ASM. Install it with `sudo apt-get install libasm-java`, or set PATCHDECK_JARS to a folder \
             that holds asm, asm-tree, asm-commons and asm-analysis, version 9 or later"
                .to_owned()
        });
        Ok(Self { junit, platform: each_named(&system, &PLATFORM), asm })
    }

    /// The jars of JUnit on a project's classpath. What JUnit 5 lacks there is taken from `spare`, or the system.
    pub fn junit_of(&self, classpath: &[PathBuf], spare: &[PathBuf]) -> Vec<PathBuf> {
        let mut jars = Vec::from_iter(named(classpath, &JUNIT_4));
        jars.extend(each_named(classpath, &HAMCREST));
        if let Some(standalone) = named(classpath, &[STANDALONE]) {
            jars.push(standalone);
        } else if Self::has_jupiter(classpath) {
            jars.extend(each_named(&[classpath, spare, &self.platform].concat(), &PLATFORM));
        }
        jars
    }

    /// The system's JUnit 5, for a project that brings none.
    pub fn platform(&self) -> Result<&[PathBuf]> {
        ensure!(
            Self::has_jupiter(&self.platform) && Self::has_launcher(&self.platform),
            "the tests use JUnit 5, which is not on their classpath. Install it with `sudo apt-get install junit5`, \
             or add junit-platform-console-standalone.jar to subject.classpath"
        );
        Ok(&self.platform)
    }

    pub fn has_jupiter(jars: &[PathBuf]) -> bool {
        named(jars, &["junit-jupiter-api", STANDALONE]).is_some()
    }

    pub fn has_launcher(jars: &[PathBuf]) -> bool {
        named(jars, &["junit-platform-launcher", STANDALONE]).is_some()
    }

    /// The jars in a folder, the latest version first.
    pub fn list(dir: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut jars: Vec<PathBuf> = entries.filter(|path| path.extension().is_some_and(|end| end == "jar")).collect();
        jars.sort_by(|a, b| b.cmp(a));
        jars
    }
}

fn each_named(jars: &[PathBuf], names: &[&str]) -> Vec<PathBuf> {
    names.iter().filter_map(|name| named(jars, &[name])).collect()
}

/// The first jar that bears one of the names, with or without a version after it.
fn named(jars: &[PathBuf], names: &[&str]) -> Option<PathBuf> {
    let bears = |jar: &Path, name: &str| {
        let rest = jar.file_stem()?.to_str()?.strip_prefix(name)?;
        // Debian's Maven repository has a word for a version.
        let is_version =
            |version: &str| version.starts_with(|c: char| c.is_ascii_digit()) || ["debian", "x"].contains(&version);
        Some(rest.is_empty() || is_version(rest.strip_prefix(['-', '.'])?))
    };
    jars.iter().find(|jar| names.iter().any(|name| bears(jar, name) == Some(true)) && jar.is_file()).cloned()
}
