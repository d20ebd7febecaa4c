//! Finding JUnit and ASM.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Result, bail};

/// The libraries that patchdeck's own Java code needs.
#[derive(Clone, Debug)]
pub struct Jars {
    /// JUnit 4 and Hamcrest. JUnit 4 runs JUnit 3 tests too.
    pub junit: Vec<PathBuf>,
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
        let Some(junit) = named(&all, &["junit4", "junit-4"]) else {
            bail!(
                "found no JUnit 4. Install it with `sudo apt-get install junit4`, \
                 or set PATCHDECK_JARS to a folder that holds junit-4.*.jar and hamcrest-core-*.jar"
            );
        };
        let mut junit = vec![junit];
        if !junit[0].to_string_lossy().contains("hamcrest") {
            let hamcrest = |jars: &[PathBuf]| -> Vec<PathBuf> {
                let parts = ["hamcrest", "hamcrest-all", "hamcrest-core", "hamcrest-library"];
                parts.iter().filter_map(|part| named(jars, &[part])).collect()
            };
            junit.extend(Some(hamcrest(own)).filter(|jars| !jars.is_empty()).unwrap_or_else(|| hamcrest(&system)));
        }
        let asm = ["asm", "asm-tree", "asm-commons", "asm-analysis"].iter().map(|part| named(&system, &[part]));
        let asm = asm.collect::<Option<Vec<PathBuf>>>().ok_or_else(|| {
            "found no ASM. Install it with `sudo apt-get install libasm-java`, or set PATCHDECK_JARS to a folder \
             that holds asm, asm-tree, asm-commons and asm-analysis, version 9 or later"
                .to_owned()
        });
        Ok(Self { junit, asm })
    }

    /// The jars in a folder, the latest version first.
    pub fn list(dir: &Path) -> Vec<PathBuf> {
        let entries = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
        let mut jars: Vec<PathBuf> = entries.filter(|path| path.extension().is_some_and(|end| end == "jar")).collect();
        jars.sort_by(|a, b| b.cmp(a));
        jars
    }
}

/// The first jar that bears one of the names, with or without a version after it.
fn named(jars: &[PathBuf], names: &[&str]) -> Option<PathBuf> {
    let bears = |jar: &Path, name: &str| {
        let rest = jar.file_stem()?.to_str()?.strip_prefix(name)?;
        Some(rest.is_empty() || rest.strip_prefix(['-', '.'])?.starts_with(|c: char| c.is_ascii_digit()))
    };
    jars.iter().find(|jar| names.iter().any(|name| bears(jar, name) == Some(true)) && jar.is_file()).cloned()
}
