//! What Ant's log of a clean build says of it: how it calls javac, and which programs it runs on the classes.

use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::ant_log::{classpath, inside, task_line};
use crate::jvm::{Javac, Layout, Module, Program};

/// One call of javac or of a program, as the log has it.
#[derive(Default, PartialEq)]
struct LoggedCall<'a> {
    task: &'a str,
    /// The class or the executable, if it is no call of javac.
    program: &'a str,
    arguments: Vec<&'a str>,
    files: Vec<String>,
}

/// Where a build ran, and what it was made from.
pub struct Sources<'a> {
    pub tree: &'a Path,
    pub main_dir: &'a str,
    pub test_dir: &'a str,
    /// The text of Defects4J's build file for the project.
    pub build_file: &'a str,
}

pub fn shows_javac(log: &str) -> bool {
    log.lines().filter_map(task_line).any(|line| line == ("javac", "Compilation arguments:"))
}

/// The build's layout, and why the warm runner cannot repeat that build, if it cannot.
pub fn read(log: &str, sources: &Sources) -> (Layout, Option<String>) {
    let calls = logged_calls(log, sources.tree);
    let first_on = |folder| calls.iter().position(|call| call.compiles(folder));
    let main_at = first_on(sources.main_dir);
    let test_at = first_on(sources.test_dir);
    let javac_at = |at: Option<usize>| at.map(|at| calls[at].javac(sources.tree)).unwrap_or_default();
    let mut layout = Layout::of_one(Module { main: javac_at(main_at), test: javac_at(test_at), ..Module::default() });

    let obstacle = match main_at.zip(test_at) {
        Some((main_at, test_at)) if main_at < test_at => {
            let later = calls.iter().enumerate().filter(|(at, _)| *at > main_at && *at != test_at);
            later.map(|(_, call)| add(&mut layout, call, sources)).find_map(Result::err)
        }
        _ => Some("the build does not compile the sources and then the tests, each with a call of javac".to_owned()),
    };
    (layout, obstacle)
}

/// Takes in a call that comes after the sources were compiled.
fn add(layout: &mut Layout, call: &LoggedCall, sources: &Sources) -> Result<(), String> {
    let refusal = || format!("the build runs {} on the compiled sources, in a way that is not known", call.program);
    let module = &mut layout.modules[0];
    match call.task {
        "javac" => add_among_tests(module, call.javac(sources.tree)),
        "java" => {
            layout.programs.push(call.program_of(&module.main.output, sources).ok_or_else(refusal)?);
            Ok(())
        }
        _ if call.may_use(&module.main.output) => Err(refusal()),
        _ => Ok(()),
    }
}

/// Closure compiles its sources once more with its tests, and some that only the tests use.
fn add_among_tests(module: &mut Module, mut call: Javac) -> Result<(), String> {
    if call.output != module.test.output || call.options != module.test.options {
        return Err("the build has a further call of javac".to_owned());
    }
    call.files.retain(|file| !module.main.files.contains(file));
    module.test.files.extend(call.files);
    // The warm runner does not keep the second classes up to date, so the first must hide them.
    module.test.classpath.insert(0, module.main.output.clone());
    Ok(())
}

/// Each once, in order: a target may run many times.
fn logged_calls<'a>(log: &'a str, tree: &Path) -> Vec<LoggedCall<'a>> {
    let mut calls: Vec<LoggedCall> = Vec::new();
    for (task, text) in log.lines().filter_map(task_line) {
        let executed = text.split_once("Executing '").and_then(|(_, rest)| rest.split('\'').next());
        match (task, executed, calls.last_mut()) {
            ("javac", ..) if text == "Compilation arguments:" => calls.push(LoggedCall { task, ..Default::default() }),
            ("java" | "exec" | "apply", Some(program), _) => {
                calls.push(LoggedCall { task, program, ..Default::default() });
            }
            (_, _, Some(call)) if call.task == task => call.read(text, tree),
            _ => {}
        }
    }
    let mut distinct = Vec::new();
    for call in calls {
        if !distinct.contains(&call) {
            distinct.push(call);
        }
    }
    distinct
}

impl<'a> LoggedCall<'a> {
    fn read(&mut self, text: &'a str, tree: &Path) {
        self.arguments.extend(text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')));
        if text.starts_with("    /") && text.ends_with(".java") {
            self.files.push(inside(text.trim_start(), tree));
        }
    }

    fn compiles(&self, folder: &str) -> bool {
        self.task == "javac" && self.files.iter().any(|file| Path::new(file).starts_with(folder))
    }

    /// Whether it is a JVM, or is told where the classes are.
    fn may_use(&self, output: &str) -> bool {
        Path::new(self.program).ends_with("java") || self.arguments.iter().any(|argument| argument.contains(output))
    }

    fn javac(&self, tree: &Path) -> Javac {
        let mut call = Javac { files: self.files.clone(), ..Javac::default() };
        let mut arguments = self.arguments.iter().copied();
        while let Some(argument) = arguments.next() {
            match argument {
                "-d" => call.output = inside(arguments.next().unwrap_or_default(), tree),
                "-classpath" => call.classpath = classpath(arguments.next().unwrap_or_default(), tree),
                "-sourcepath" => drop(arguments.next()),
                _ => call.options.push(argument.to_owned()),
            }
        }
        call
    }

    /// `None` unless it runs in Ant's own JVM, and is given a folder among the classes to write to.
    fn program_of(&self, classes: &str, sources: &Sources) -> Option<Program> {
        let arguments: Vec<String> = self.arguments.iter().map(|argument| inside(argument, sources.tree)).collect();
        let is_output = |argument: &&String| Path::new(argument).starts_with(classes) && *argument != classes;
        let output = arguments.iter().find(is_output).filter(|_| !self.program.contains('/'))?.clone();
        let properties = system_properties(sources.build_file, self.program);
        Some(Program { class: self.program.to_owned(), arguments, properties, output })
    }
}

/// The log does not show them, so they are read from the task that names the class.
fn system_properties(build_file: &str, class: &str) -> Vec<String> {
    static PROPERTY: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"<sysproperty\s+key\s*=\s*"([^"]*)"\s+value\s*=\s*"([^"]*)""#).unwrap());
    let task =
        build_file.split_once(&format!("classname=\"{class}\"")).and_then(|(_, rest)| rest.split("</java>").next());
    PROPERTY.captures_iter(task.unwrap_or_default()).map(|found| format!("{}={}", &found[1], &found[2])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quoted(task: &str, arguments: &[&str]) -> String {
        arguments.iter().map(|argument| format!("    [{task}] '{argument}'\n")).collect()
    }

    fn javac(output: &str, files: &[&str]) -> String {
        let arguments = ["-d", output, "-classpath", "/:/no/such.jar", "-sourcepath", "/w/src", "-source", "1.6"];
        let files: String = files.iter().map(|file| format!("    [javac]     {file}\n")).collect();
        format!("    [javac] Compilation arguments:\n{}{files}", quoted("javac", &arguments))
    }

    fn program(task: &str, name: &str, arguments: &[&str]) -> String {
        format!("    [{task}] Executing '{name}' with arguments:\n{}", quoted(task, arguments))
    }

    /// Of a build that compiles the sources, does something, and compiles the tests.
    fn read_with(between: &str) -> (Layout, Option<String>) {
        let log = javac("/w/out", &["/w/src/A.java"]) + between + &javac("/w/test-out", &["/w/test/ATest.java"]);
        let build_file = r#"<java classname="a.Zones"> <sysproperty key="zone" value ="UTC" /> </java>"#;
        read(&log, &Sources { tree: Path::new("/w"), main_dir: "src", test_dir: "test", build_file })
    }

    #[test]
    fn two_calls_of_javac_can_be_repeated_however_often_they_ran() {
        let (layout, obstacle) =
            read_with(&(program("exec", "svnversion", &[]) + &javac("/w/out", &["/w/src/A.java"])));
        let main = Javac {
            output: "out".into(),
            options: vec!["-source".into(), "1.6".into()],
            classpath: vec!["/".into()],
            roots: Vec::new(),
            files: vec!["src/A.java".into()],
        };
        assert_eq!(
            (&layout.modules[0].main, layout.modules[0].test.output.as_str(), obstacle),
            (&main, "test-out", None)
        );
    }

    #[test]
    fn sources_that_are_compiled_only_with_the_tests_count_as_tests() {
        let (layout, obstacle) = read_with(&javac("/w/test-out", &["/w/src/A.java", "/w/src/Fake.java"]));
        assert_eq!(layout.modules[0].test.files, ["test/ATest.java", "src/Fake.java"]);
        assert_eq!((layout.modules[0].test.classpath[0].as_str(), obstacle), ("out", None));
    }

    #[test]
    fn a_program_that_fills_a_folder_among_the_classes_can_be_repeated() {
        let (layout, obstacle) = read_with(&program("java", "a.Zones", &["-dst", "/w/out/data"]));
        let zones = Program {
            class: "a.Zones".into(),
            arguments: vec!["-dst".into(), "out/data".into()],
            properties: vec!["zone=UTC".into()],
            output: "out/data".into(),
        };
        assert_eq!((layout.programs, obstacle), (vec![zones], None));
    }

    #[test]
    fn any_other_use_of_the_classes_cannot() {
        for step in [
            program("java", "a.Weaver", &["/w/out"]),
            program("exec", "weave", &["/w/out"]),
            program("exec", "/jdk/bin/java", &["a.Weaver"]),
            javac("/w/elsewhere", &["/w/src/B.java"]),
        ] {
            assert!(read_with(&step).1.is_some(), "{step}");
        }
    }
}
