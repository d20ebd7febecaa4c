//! Tells a build that this machine cannot do from one whose sources are wrong.

use anyhow::{Result, bail};

use crate::jvm::Toolchain;
use crate::text::clip;

/// What javac, Maven and Gradle say under a JDK that is too old or too new.
const OF_THE_JDK: [&str; 12] = [
    "invalid target release",
    "invalid source release",
    "error: release version ",
    "invalid flag: --release",
    "is no longer supported. Use",
    "class file has wrong version",
    "Unsupported class file major version",
    "UnsupportedClassVersionError",
    "Gradle requires JVM",
    "Cannot find a Java installation",
    "No matching toolchains",
    "Cannot find matching toolchain",
];

const OF_A_DEPENDENCY: [&str; 7] = [
    "Could not resolve ",
    "could not be resolved",
    "Non-resolvable ",
    "in offline mode",
    "No cached version",
    "was not found in any of the following sources",
    "Could not transfer artifact",
];

/// An error where the log of a failed build blames the JDK.
pub fn check_jdk(log: &str, tools: &Toolchain) -> Result<()> {
    let Some(line) = line_saying(&OF_THE_JDK, log) else { return Ok(()) };
    bail!(
        "the project cannot be built with JDK {}: {line}\nSet subject.java_home, or JAVA_HOME, to a JDK that it supports",
        tools.jdk.major
    )
}

/// An error where it blames a dependency.
pub fn check_dependencies(log: &str) -> Result<()> {
    let Some(line) = line_saying(&OF_A_DEPENDENCY, log) else { return Ok(()) };
    bail!(
        "a dependency of the project cannot be had: {line}\nBuild and test the project once by hand, with a network. \
         Or set build = \"javac\" in [subject], with a `classpath` of jars that you have"
    )
}

fn line_saying(signs: &[&str], log: &str) -> Option<String> {
    // javac quotes a source, which may say anything, in the line before a caret.
    let lines: Vec<&str> = log.lines().chain([""]).collect();
    let own_words = lines.windows(2).filter(|pair| pair[1].trim() != "^").map(|pair| pair[0]);
    let mut errors = own_words.filter(|line| !line.starts_with("[WARNING]"));
    let line = errors.find(|line| signs.iter().any(|sign| line.contains(sign)))?;
    Some(clip(line.trim_start_matches("[ERROR]").trim_start_matches("[FATAL]").trim(), 400).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_tools_own_error_blames_a_dependency() {
        let said = check_dependencies("> Could not resolve org.example:gone:1.0.").unwrap_err().to_string();
        assert!(said.contains("org.example:gone") && said.contains("classpath"), "{said}");
        check_dependencies("A.java:3: error: ';' expected\n  fail(\"Could not resolve it\")\n       ^\n1 error")
            .unwrap();
        check_dependencies("[WARNING] Could not transfer artifact a:b").unwrap();
    }
}
