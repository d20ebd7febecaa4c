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

/// An error where the log of a failed build blames the JDK, or a dependency that cannot be had.
pub fn check_machine(log: &str, tools: &Toolchain) -> Result<()> {
    match advice(log, tools.jdk.major) {
        Some(advice) => bail!(advice),
        None => Ok(()),
    }
}

fn advice(log: &str, jdk: u32) -> Option<String> {
    // javac quotes a patch's source, which may say anything, in the line before a caret.
    let lines: Vec<&str> = log.lines().chain([""]).collect();
    let own_words = || lines.windows(2).filter(|pair| pair[1].trim() != "^").map(|pair| pair[0]);
    let saying = |signs: &[&str]| {
        let line = own_words().find(|line| signs.iter().any(|sign| line.contains(sign)))?;
        Some(clip(line.trim_start_matches("[ERROR]").trim_start_matches("[FATAL]").trim(), 400).into_owned())
    };
    let of_jdk = saying(&OF_THE_JDK).map(|line| {
        format!("the project cannot be built with JDK {jdk}: {line}\nSet subject.java_home, or JAVA_HOME, to a JDK that it supports")
    });
    of_jdk.or_else(|| {
        Some(format!(
            "a dependency of the project cannot be had: {}\nBuild and test the project once by hand, with a network. \
             Or set build = \"javac\" in [subject], with a `classpath` of jars that you have",
            saying(&OF_A_DEPENDENCY)?
        ))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_jdk_and_a_dependency_are_named_with_their_fix() {
        let of_jdk = advice("[ERROR] Fatal error compiling: error: release version 25 not supported", 17).unwrap();
        assert!(of_jdk.contains("JDK 17") && of_jdk.contains("version 25") && of_jdk.contains("java_home"), "{of_jdk}");
        let of_jar = advice("> Could not resolve org.example:gone:1.0.", 17).unwrap();
        assert!(of_jar.contains("org.example:gone") && of_jar.contains("classpath"), "{of_jar}");
    }

    #[test]
    fn what_a_patch_says_does_not_blame_the_machine() {
        let log = "A.java:3: error: ';' expected\n  fail(\"Could not resolve it\")\n                 ^\n1 error";
        assert_eq!(advice(log, 17), None);
    }
}
