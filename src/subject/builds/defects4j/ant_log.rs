//! Reading what Defects4J prints in debug mode: the output of `ant -v`.

use std::path::Path;

use anyhow::{Result, bail};

use crate::process::Finished;
use crate::record::Status;

/// The task and the text of a line such as `    [javac] text`.
pub fn task_line(line: &str) -> Option<(&str, &str)> {
    let (task, text) = line.trim_start().strip_prefix('[')?.split_once(']')?;
    Some((task, text.strip_prefix(' ').unwrap_or(text)))
}

/// Whether each call of Ant ran to its end. What tests print cannot pass for this, as Ant puts
/// `[junit]` before it.
pub fn succeeded(log: &str) -> bool {
    let count = |start: &str| log.lines().filter(|line| line.starts_with(start)).count();
    count("Running ant (") > 0 && count("BUILD SUCCESSFUL") >= count("Running ant (")
}

pub fn has_run(log: &str) -> bool {
    log.contains("Running ant (")
}

pub fn has_failed(log: &str) -> bool {
    log.contains("\nBUILD FAILED")
}

/// Of a command that only builds.
pub fn status_of_build(finished: &Finished) -> Result<Status> {
    let log = &finished.stderr;
    Ok(match finished.code {
        None => Status::Timeout,
        // Time's build runs the patched code, which can end Ant early and with success.
        Some(0) if succeeded(log) => Status::Pass,
        Some(0) => Status::Fail,
        Some(_) if has_failed(log) => Status::Fail,
        Some(_) => bail!("Defects4J's build broke off: {}", ending(log)),
    })
}

/// The log without Ant's bookkeeping.
pub fn readable(log: &str) -> String {
    const CHATTER: [&str; 9] = [
        "Using System properties",
        ", java.",
        "Implicitly adding",
        "Using CLASSPATH",
        "Using modern compiler",
        "Compilation arguments:",
        "The ' characters",
        "not part of the command",
        "Files to be compiled",
    ];
    let is_chatter = |text: &str| {
        CHATTER.iter().any(|start| text.starts_with(start))
            || text.contains(" added as ")
            || text.contains(" omitted as ")
            || text.ends_with("don't know how to handle it")
            || (text.starts_with('\'') && text.ends_with('\''))
            || (text.starts_with("    /") && text.ends_with(".java"))
    };
    let mut has_failed = false;
    let mut kept = String::new();
    for line in log.lines() {
        has_failed |= line.starts_with("BUILD FAILED");
        let keep = match task_line(line) {
            Some(("javac" | "junit" | "java" | "exec", text)) => !is_chatter(text),
            Some((task, _)) => task.starts_with("patchdeck"),
            None if has_failed => !line.starts_with("\tat ") && !line.is_empty(),
            None => line.starts_with("Running ant (") || line.starts_with("BUILD "),
        };
        if keep {
            kept.push_str(line);
            kept.push('\n');
        }
    }
    kept
}

/// The last lines, for an error message.
pub fn ending(log: &str) -> String {
    let lines: Vec<&str> = log.lines().filter(|line| !line.is_empty() && !line.starts_with("\tat ")).collect();
    lines[lines.len().saturating_sub(6)..]
        .iter()
        .map(|line| crate::text::clip(line, 300))
        .collect::<Vec<_>>()
        .join("\n")
}

/// The entries that exist, relative where they are inside `dir`. Exported classpaths hold missing
/// jars and unexpanded properties.
pub fn classpath(joined: &str, dir: &Path) -> Vec<String> {
    joined
        .split(':')
        .filter(|entry| !entry.is_empty() && dir.join(entry).exists())
        .map(|entry| inside(entry, dir))
        .collect()
}

pub fn inside(path: &str, dir: &Path) -> String {
    Path::new(path).strip_prefix(dir).unwrap_or(Path::new(path)).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_test_cannot_print_its_way_to_success() {
        let start = "Running ant (compile.tests)... OK\nBUILD SUCCESSFUL\nRunning ant (run.dev.tests)... OK\n";
        assert!(!succeeded(&format!("{start}    [junit] BUILD SUCCESSFUL\n")));
        assert!(succeeded(&format!("{start}BUILD SUCCESSFUL\n")));
    }
}
