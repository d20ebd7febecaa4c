//! Reading what Defects4J prints in debug mode: the output of `ant -v`.

use std::path::Path;

use crate::jvm::{Build, Javac};

/// Tasks that can run the patched code, or turn its classes into others.
const PROGRAM_TASKS: [&str; 3] = ["java", "exec", "apply"];

/// The task and the text of a line such as `    [javac] text`.
fn task_line(line: &str) -> Option<(&str, &str)> {
    let (task, text) = line.trim_start().strip_prefix('[')?.split_once(']')?;
    Some((task, text.strip_prefix(' ').unwrap_or(text)))
}

/// Whether each call of Ant ran to its end. What tests print cannot pass for this, as Ant puts
/// `[junit]` before it.
pub fn succeeded(log: &str) -> bool {
    let count = |start: &str| log.lines().filter(|line| line.starts_with(start)).count();
    count("Running ant (") > 0 && count("BUILD SUCCESSFUL") >= count("Running ant (")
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

fn inside(path: &str, dir: &Path) -> String {
    Path::new(path).strip_prefix(dir).unwrap_or(Path::new(path)).display().to_string()
}

/// How a clean build in `dir` called javac, and why calling it again would not repeat that build.
pub fn read_build(log: &str, dir: &Path, main_dir: &str, test_dir: &str) -> (Build, Option<String>) {
    let mut calls: Vec<(Vec<&str>, Vec<String>)> = Vec::new();
    let mut programs = Vec::new();
    for (task, text) in log.lines().filter_map(task_line) {
        match (task, calls.last_mut()) {
            ("javac", _) if text == "Compilation arguments:" => calls.push(Default::default()),
            ("javac", Some((arguments, files))) => {
                arguments.extend(text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')));
                if text.starts_with("    /") && text.ends_with(".java") {
                    files.push(inside(text.trim_start(), dir));
                }
            }
            _ if PROGRAM_TASKS.contains(&task) => programs.push((calls.len(), task)),
            _ => {}
        }
    }
    let calls_on = |folder: &str| -> Vec<usize> {
        (0..calls.len()).filter(|&n| calls[n].1.iter().any(|file| Path::new(file).starts_with(folder))).collect()
    };
    let (mains, tests) = (calls_on(main_dir), calls_on(test_dir));
    let first = |found: &[usize]| found.first().map(|&n| javac(&calls[n].0, &calls[n].1, dir)).unwrap_or_default();
    let unmirrored = match (&mains[..], &tests[..]) {
        ([main], [test]) if main != test => {
            programs.iter().find(|(calls_before, _)| calls_before > main).map(|(_, task)| {
                format!("the build runs a program of its own (Ant's {task} task) on the compiled sources")
            })
        }
        _ => Some("the build is not one call of javac for the sources and one for the tests".to_owned()),
    };
    (Build { main: first(&mains), test: first(&tests), test_classpath: Vec::new() }, unmirrored)
}

fn javac(arguments: &[&str], files: &[String], dir: &Path) -> Javac {
    let mut call = Javac { files: files.to_vec(), ..Javac::default() };
    let mut arguments = arguments.iter().copied();
    while let Some(argument) = arguments.next() {
        match argument {
            "-d" => call.output = inside(arguments.next().unwrap_or_default(), dir),
            "-classpath" => call.classpath = classpath(arguments.next().unwrap_or_default(), dir),
            "-sourcepath" => drop(arguments.next()),
            _ => call.options.push(argument.to_owned()),
        }
    }
    call
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(output: &str, file: &str) -> String {
        let arguments = ["-d", output, "-classpath", "/:/no/such.jar", "-sourcepath", "/w/src", "-source", "1.6"];
        let arguments: String = arguments.iter().map(|argument| format!("    [javac] '{argument}'\n")).collect();
        format!(
            "    [javac] Compilation arguments:\n{arguments}    [javac] File to be compiled:\n    [javac]     {file}\n"
        )
    }

    #[test]
    fn two_calls_of_javac_can_be_mirrored() {
        let log = call("/w/out", "/w/src/A.java") + &call("/w/test-out", "/w/test/ATest.java");
        let (build, unmirrored) = read_build(&log, Path::new("/w"), "src", "test");
        let main = Javac {
            output: "out".into(),
            options: vec!["-source".into(), "1.6".into()],
            classpath: vec!["/".into()],
            files: vec!["src/A.java".into()],
        };
        assert_eq!((build.main, build.test.output.as_str(), unmirrored), (main, "test-out", None));
    }

    #[test]
    fn a_program_run_on_the_classes_cannot() {
        let log = call("/w/out", "/w/src/A.java") + "     [java] Writing zones\n" + &call("/w/t", "/w/test/ATest.java");
        assert!(read_build(&log, Path::new("/w"), "src", "test").1.unwrap().contains("java task"));
        assert!(read_build("     [exec] :compileJava\n", Path::new("/w"), "src", "test").1.is_some());
    }

    #[test]
    fn a_test_cannot_print_its_way_to_success() {
        let start = "Running ant (compile.tests)... OK\nBUILD SUCCESSFUL\nRunning ant (run.dev.tests)... OK\n";
        assert!(!succeeded(&format!("{start}    [junit] BUILD SUCCESSFUL\n")));
        assert!(succeeded(&format!("{start}BUILD SUCCESSFUL\n")));
    }
}
