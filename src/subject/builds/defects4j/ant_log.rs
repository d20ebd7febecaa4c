//! Reading what Defects4J prints in debug mode: the output of `ant -v`.

use std::path::Path;

use crate::jvm::{Javac, Layout};

/// Tasks that can run the patched code, or turn its classes into others.
const PROGRAM_TASKS: [&str; 3] = ["java", "exec", "apply"];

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

/// One call of javac, as the log has it.
#[derive(Default)]
struct LoggedCall<'a> {
    arguments: Vec<&'a str>,
    files: Vec<String>,
    /// The first task after it, and before the next call, that runs a program.
    program_after: Option<&'a str>,
}

/// How a clean build in `dir` called javac, and why calling it again would not repeat that build.
pub fn read_build(log: &str, dir: &Path, main_dir: &str, test_dir: &str) -> (Layout, Option<String>) {
    let calls = logged_calls(log, dir);
    let calls_on = |folder: &str| -> Vec<usize> {
        (0..calls.len()).filter(|&n| calls[n].files.iter().any(|file| Path::new(file).starts_with(folder))).collect()
    };
    let mains = calls_on(main_dir);
    let tests = calls_on(test_dir);

    let obstacle = match (&mains[..], &tests[..]) {
        (&[main], &[test]) if main != test => calls[main..]
            .iter()
            .find_map(|call| call.program_after)
            .map(|task| format!("the build runs a program of its own (Ant's {task} task) on the compiled sources")),
        _ => Some("the build is not one call of javac for the sources and one for the tests".to_owned()),
    };
    let first = |found: &[usize]| found.first().map(|&n| javac(&calls[n].arguments, &calls[n].files, dir));
    let main = first(&mains).unwrap_or_default();
    let test = first(&tests).unwrap_or_default();
    (Layout { main, test, ..Layout::default() }, obstacle)
}

fn logged_calls<'a>(log: &'a str, dir: &Path) -> Vec<LoggedCall<'a>> {
    let mut calls: Vec<LoggedCall> = Vec::new();
    for (task, text) in log.lines().filter_map(task_line) {
        match (task, calls.last_mut()) {
            ("javac", _) if text == "Compilation arguments:" => calls.push(LoggedCall::default()),
            ("javac", Some(call)) => {
                call.arguments.extend(text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')));
                if text.starts_with("    /") && text.ends_with(".java") {
                    call.files.push(inside(text.trim_start(), dir));
                }
            }
            (_, Some(call)) if PROGRAM_TASKS.contains(&task) => call.program_after = call.program_after.or(Some(task)),
            _ => {}
        }
    }
    calls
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
    fn two_calls_of_javac_can_be_repeated() {
        let log = call("/w/out", "/w/src/A.java") + &call("/w/test-out", "/w/test/ATest.java");
        let (layout, obstacle) = read_build(&log, Path::new("/w"), "src", "test");
        let main = Javac {
            output: "out".into(),
            options: vec!["-source".into(), "1.6".into()],
            classpath: vec!["/".into()],
            files: vec!["src/A.java".into()],
        };
        assert_eq!((layout.main, layout.test.output.as_str(), obstacle), (main, "test-out", None));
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
